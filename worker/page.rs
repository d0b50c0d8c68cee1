//! The built page, which the binary carries with each file gzip-compressed.

use std::io::Read;

use include_dir::{Dir, include_dir};

static BUILT: Dir = include_dir!("$CARGO_MANIFEST_DIR/www/built");

pub fn packed(name: &str) -> Option<&'static [u8]> {
    BUILT.get_file(format!("{name}.gz")).map(|file| file.contents())
}

pub fn unpacked(name: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(packed(name)?).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

pub fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}
