//! The explorer page and its scanner. What they show is worked out in `offlink_core`.

mod examples;
mod explorer;
mod platform;
/// The server owns what it says, and the page reads the same file.
#[path = "../../worker/server/protocol.rs"]
mod protocol;
pub mod scanner;
mod server;
mod state;
mod views;

#[cfg(test)]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

/// Draws the page into the document's body.
pub fn start_page() {
    std::panic::set_hook(Box::new(|panic| platform::show_fatal(&panic.to_string())));
    yew::Renderer::<state::App>::new().render();
}
