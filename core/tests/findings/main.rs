//! The explanations and the terminal rendering. Real links are in the root package's tests.

use std::fmt::Write;

use expect_test::{expect, expect_file};
use offlink_core::internal::findings::{EXPLANATIONS, Explanation, diagnostics};
use offlink_core::report::Finding;

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/findings.md");
const GENERATED: &str =
    "<!-- The rest is generated: UPDATE_EXPECT=1 cargo test -p offlink-core --test findings -->\n";

#[test]
fn the_manual_has_every_explanation() {
    let manual = std::fs::read_to_string(MANUAL).expect("the manual");
    let (introduction, _) = manual.split_once(GENERATED).expect("the marker");
    let mut text = format!("{introduction}{GENERATED}\n| Code | Cause |\n|---|---|\n");
    for Explanation { code, summary, .. } in EXPLANATIONS {
        writeln!(text, "| [`{code}`](#{code}) | {summary} |").unwrap();
    }
    for Explanation { code, summary, cause, example, fix } in EXPLANATIONS {
        write!(text, "\n### {code}\n\n{summary}.\n\n{cause}\n\n```sh\n{example}\n```\n\n**Fix.** {fix}\n")
            .unwrap();
    }
    expect_file![MANUAL].assert_eq(&text);
}

fn finding(code: &str, severity: &str, message: &str, fix: &str) -> Finding {
    let fields = serde_json::json!({
        "code": code, "severity": severity, "message": message, "fix": fix, "images": [], "jobs": [], "symbols": [],
    });
    serde_json::from_value(fields).expect("a finding")
}

fn without_colour(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = pieces.next().into_iter();
    first.chain(pieces.map(|piece| piece.split_once('m').expect("a colour code").1)).collect()
}

#[test]
fn diagnostics_read_like_a_compilers() {
    let findings = [
        finding(
            "damaged-input",
            "error",
            "The link fails: a.o is short. It has 9 bytes. It needs 64.",
            "Run `cp 'a. b' a.o`. Then link.",
        ),
        finding("no-ptx-fallback", "note", "No PTX in \x1b]0;title\x07\nb.o.", "Add some."),
    ];
    expect![[r#"
        error[damaged-input]: The link fails: a.o is short
          why: It has 9 bytes.
               It needs 64.
          fix: Run `cp 'a. b' a.o`.
               Then link.

        note[no-ptx-fallback]: No PTX in \u{1b}]0;title\u{7}\nb.o
          fix: Add some.

        1 error and 1 note. For more, run `offlink explain damaged-input`.
    "#]]
    .assert_eq(&without_colour(&diagnostics(&findings)));
    assert_eq!(diagnostics(&[]), "");
}
