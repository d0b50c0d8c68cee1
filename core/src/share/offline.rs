//! A saved report inside one HTML file, which opens with no server and no network.
//!
//! The page brings the template. Its gaps are `{{report}}`, and `{{text NAME}}`, `{{base64 NAME}}` or
//! `{{deflated NAME}}` for one of the page's files.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::text::decode;

/// The template, among the page's files.
pub const SINGLE_HTML: &str = "offline.html";
/// The ID of the element that holds the report.
pub const REPORT_ELEMENT: &str = "offlink-report";

#[derive(Debug, thiserror::Error)]
#[error("this copy of the page lacks {0}")]
pub struct MissingPageFile(String);

/// Each piece of the template, as the gap before it and its own text.
fn pieces(template: &str) -> impl Iterator<Item = (&str, &str)> {
    template.split("{{").map(|piece| piece.split_once("}}").unwrap_or(("", piece)))
}

/// The names of the files that a template takes in.
pub fn parts_of(template: &str) -> impl Iterator<Item = &str> {
    pieces(template).filter_map(|(gap, _)| Some(gap.split_once(' ')?.1))
}

/// `read` gives one of the page's files, uncompressed; `report_file` is a saved report's JSON.
pub fn single_html(
    read: &dyn Fn(&str) -> Option<Vec<u8>>,
    report_file: &str,
) -> Result<String, MissingPageFile> {
    let bytes = |name: &str| read(name).ok_or_else(|| MissingPageFile(name.into()));
    let mut html = String::new();
    for (gap, text) in pieces(&decode(&bytes(SINGLE_HTML)?)) {
        html += &match gap.split_once(' ') {
            None if gap.is_empty() => String::new(),
            None => report_file.replace('<', "\\u003c"),
            Some(("base64", name)) => STANDARD.encode(bytes(name)?),
            Some(("deflated", name)) => {
                STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&bytes(name)?, 6))
            }
            Some((_, name)) => decode(&bytes(name)?).replace("</script", "<\\/script"),
        };
        html += text;
    }
    Ok(html)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(template: &str, report: &str) -> Result<String, MissingPageFile> {
        single_html(&|name| (name == SINGLE_HTML).then(|| template.into()), report)
    }

    #[test]
    fn a_report_cannot_close_its_element_or_open_a_gap() {
        assert_eq!(filled("<p>{{report}}</p>", "</p>{{text x}}").unwrap(), r"<p>\u003c/p>{{text x}}</p>");
    }

    #[test]
    fn a_missing_file_is_named() {
        assert_eq!(
            filled("{{text page.js}}", "{}").unwrap_err().to_string(),
            "this copy of the page lacks page.js"
        );
    }
}
