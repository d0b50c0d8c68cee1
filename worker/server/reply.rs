//! HTTP answers, all with the headers that keep the page to itself.

use std::fs::File;
use std::io::Read;

use tiny_http::{Header, Response, ResponseBox};

const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; \
                      img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub type Reply = Result<ResponseBox, Refusal>;

/// A status and a sentence for the user.
pub struct Refusal(pub u16, pub String);

impl Refusal {
    pub fn new(status: u16, reason: &str) -> Self {
        Self(status, reason.into())
    }

    pub fn into_response(self) -> ResponseBox {
        bytes(self.1.into_bytes(), "text/plain; charset=utf-8").with_status_code(self.0)
    }
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Self {
        Self(500, error.to_string())
    }
}

pub fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("headers are ASCII constants")
}

fn finish<R: Read + Send + 'static>(response: Response<R>, media_type: &str) -> ResponseBox {
    let headers = [
        ("Content-Type", media_type),
        ("Content-Security-Policy", POLICY),
        ("X-Content-Type-Options", "nosniff"),
        ("Referrer-Policy", "no-referrer"),
        // Another release may serve the same port tomorrow, and the page's files have fixed names.
        ("Cache-Control", "no-store"),
    ];
    let response = response.with_chunked_threshold(usize::MAX);
    headers
        .into_iter()
        .fold(response, |response, (name, value)| response.with_header(header(name, value)))
        .boxed()
}

pub fn bytes(body: Vec<u8>, media_type: &str) -> ResponseBox {
    finish(Response::from_data(body), media_type)
}

pub fn file(file: File) -> ResponseBox {
    finish(Response::from_file(file), "application/octet-stream")
}

pub fn json(value: &impl serde::Serialize) -> Reply {
    Ok(bytes(serde_json::to_vec(value).map_err(std::io::Error::from)?, "application/json"))
}
