//! The page and one report in a single HTML file, which opens with no server and no network.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// The served files that [`single_html`] reads.
pub const SINGLE_HTML_FILES: &[&str] = &[
    "icon.svg",
    "page.js",
    "page_bg.wasm",
    "styles/base.css",
    "styles/frame.css",
    "styles/graph.css",
    "styles/panels.css",
    "styles/tables.css",
];

/// The ID of the element that holds the report.
pub const REPORT_ELEMENT: &str = "offlink-report";

const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; style-src 'unsafe-inline'; img-src data:";

const START: &str = r#"const packed = Uint8Array.from(atob(document.getElementById("offlink-code").textContent), (c) => c.charCodeAt(0));
const code = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
new Response(code).arrayBuffer().then((bytes) => wasm_bindgen({ module_or_path: bytes }));"#;

#[derive(Debug, thiserror::Error)]
#[error("this copy of the page lacks {0}")]
pub struct MissingPageFile(&'static str);

/// `read` gives a served file, uncompressed; `report_file` is a report's JSON.
pub fn single_html(
    read: &dyn Fn(&str) -> Option<Vec<u8>>,
    report_file: &str,
) -> Result<String, MissingPageFile> {
    let bytes = |name: &'static str| read(name).ok_or(MissingPageFile(name));
    let text = |name| bytes(name).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let sheets = SINGLE_HTML_FILES.iter().copied().filter(|name| name.ends_with(".css"));
    let styles = sheets.map(text).collect::<Result<String, _>>()?;
    let icon = STANDARD.encode(bytes("icon.svg")?);
    let script = text("page.js")?.replace("</script", "<\\/script");
    let code = STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&bytes("page_bg.wasm")?, 6));
    let report = report_file.replace('<', "\\u003c");
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>offlink report</title>
<script type="application/json" id="{REPORT_ELEMENT}">{report}</script>
<link rel="icon" href="data:image/svg+xml;base64,{icon}">
<style>{styles}</style>
<script type="text/plain" id="offlink-code">{code}</script>
</head>
<body>
<noscript><p class="fatal">This report needs JavaScript, or else: offlink plan --from FILE</p></noscript>
<script>{script}</script>
<script>{START}</script>
</body>
</html>
"#
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_cannot_close_its_element() {
        let read = |name: &str| SINGLE_HTML_FILES.contains(&name).then(Vec::new);
        let html = single_html(&read, r#"{"file":"</script><b>"}"#).unwrap();
        assert!(html.contains(r#"id="offlink-report">{"file":"\u003c/script>\u003cb>"}</script>"#));
    }

    #[test]
    fn a_missing_file_is_named() {
        let read = |name: &str| (name != "page.js").then(Vec::new);
        assert_eq!(single_html(&read, "{}").unwrap_err().to_string(), "this copy of the page lacks page.js");
    }
}
