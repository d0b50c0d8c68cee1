//! HTTP connections, turned into calls of one blocking function.

use std::convert::Infallible;
use std::io::{self, Read};
use std::net::TcpListener;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::runtime::{self, Handle};

pub type Request = hyper::Request<Received>;
pub type Response = hyper::Response<Sent>;

/// A request's body, which arrives as it is read.
pub struct Received {
    frames: Incoming,
    unread: Bytes,
}

impl Read for Received {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let Some(frame) = Handle::current().block_on(self.frames.frame()) else { return Ok(0) };
            self.unread = frame.map_err(io::Error::other)?.into_data().unwrap_or_default();
        }
        let length = buffer.len().min(self.unread.len());
        buffer[..length].copy_from_slice(&self.unread.split_to(length));
        Ok(length)
    }
}

/// A response's body. It is read piece by piece, since a linked file may take gigabytes.
pub struct Sent(io::Take<Box<dyn Read + Send>>);

impl Sent {
    pub fn new(source: impl Read + Send + 'static, length: u64) -> Self {
        let source: Box<dyn Read + Send> = Box::new(source);
        Self(source.take(length))
    }
}

impl Body for Sent {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let mut piece = Vec::new();
        self.0.by_ref().take(256 << 10).read_to_end(&mut piece)?;
        Poll::Ready((!piece.is_empty()).then(|| Ok(Frame::data(piece.into()))))
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.0.limit())
    }
}

/// Answers requests, each on a thread of its own, until `wait` returns.
pub fn serve(
    listener: TcpListener,
    answer: impl Fn(&mut Request) -> Response + Send + Sync + 'static,
    wait: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    listener.set_nonblocking(true)?;
    let outcome = runtime.block_on(async {
        tokio::spawn(accept(tokio::net::TcpListener::from_std(listener)?, Arc::new(answer)));
        Ok(tokio::task::spawn_blocking(wait).await?)
    });
    runtime.shutdown_background();
    outcome
}

type Answer = Arc<dyn Fn(&mut Request) -> Response + Send + Sync>;

async fn accept(listener: tokio::net::TcpListener, answer: Answer) -> Infallible {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely there are no descriptors left, until a connection closes.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let answer = answer.clone();
        let service = service_fn(move |request: hyper::Request<Incoming>| {
            let answer = answer.clone();
            let mut request = request.map(|frames| Received { frames, unread: Bytes::new() });
            tokio::task::spawn_blocking(move || {
                let response = answer(&mut request);
                // A browser that is cut off while it sends shows no answer.
                let _ = io::copy(request.body_mut(), &mut io::sink());
                response
            })
        });
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}
