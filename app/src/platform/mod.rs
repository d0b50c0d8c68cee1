//! The browser's own services, behind plain functions.

mod address;
mod dropping;
mod theme;

use gloo::timers::callback::Timeout;
use gloo::utils::{body, document, window};
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, HtmlAnchorElement, HtmlElement, RequestInit, Response, Url};

pub use address::*;
pub use dropping::*;
pub use theme::*;

/// The message of a JavaScript exception.
pub fn describe(error: JsValue) -> String {
    let message = js_sys::Reflect::get(&error, &"message".into()).unwrap_or(error);
    message.as_string().unwrap_or_else(|| "the browser gave no reason".into())
}

pub async fn settled(promise: Promise) -> Result<JsValue, String> {
    JsFuture::from(promise).await.map_err(describe)
}

/// A refusal's own text is the error.
pub async fn fetch(url: &str, request: &RequestInit) -> Result<Blob, String> {
    let answer = settled(window().fetch_with_str_and_init(url, request)).await;
    let response: Response =
        answer.map_err(|_| "The server does not answer. Is it still running?")?.unchecked_into();
    let blob: Blob = settled(response.blob().map_err(describe)?).await?.unchecked_into();
    if response.ok() {
        return Ok(blob);
    }
    let is_sentence = blob.type_().starts_with("text/plain");
    Err(if is_sentence { text_of(&blob).await? } else { format!("{url} gave status {}.", response.status()) })
}

pub async fn fetch_blob(url: &str) -> Result<Blob, String> {
    fetch(url, &RequestInit::new()).await
}

pub async fn bytes_of(blob: &Blob) -> Result<Vec<u8>, String> {
    Ok(Uint8Array::new(&settled(blob.array_buffer()).await?).to_vec())
}

pub async fn text_of(blob: &Blob) -> Result<String, String> {
    Ok(settled(blob.text()).await?.as_string().unwrap_or_default())
}

pub fn save_bytes(name: &str, bytes: &[u8]) -> Result<(), String> {
    let options = web_sys::BlobPropertyBag::new();
    options.set_type("application/octet-stream");
    let parts = Array::of1(&Uint8Array::from(bytes));
    save_blob(name, &Blob::new_with_u8_array_sequence_and_options(&parts, &options).map_err(describe)?)
}

pub fn save_blob(name: &str, blob: &Blob) -> Result<(), String> {
    let url = Url::create_object_url_with_blob(blob).map_err(describe)?;
    let anchor: HtmlAnchorElement = document().create_element("a").map_err(describe)?.unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    // The download reads the URL some time after the click.
    Timeout::new(60_000, move || drop(Url::revoke_object_url(&url))).forget();
    Ok(())
}

pub async fn copy(text: &str) -> Result<(), String> {
    let clipboard = window().navigator().clipboard();
    if clipboard.is_undefined() {
        return Err("The browser allows copying only over HTTPS or on localhost.".into());
    }
    settled(clipboard.write_text(text)).await.map(drop)
}

pub fn focus(id: &str) {
    if let Some(element) = document().get_element_by_id(id) {
        let _ = element.unchecked_into::<HtmlElement>().focus();
    }
}

/// Replaces the page, which cannot go on after a panic.
pub fn show_fatal(cause: &str) {
    if let Ok(message) = document().create_element("p") {
        message.set_class_name("fatal");
        message.set_text_content(Some(&format!(
            "offlink stopped on a fault of its own. Reload the page.\n\n{cause}"
        )));
        body().replace_children_with_node_1(&message);
    }
}
