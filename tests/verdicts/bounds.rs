//! Output stays short however large the link, and says where the rest is.

use offlink_test_support::Scratch;
use offlink_test_support::synthetic::{archive, compiled};

#[test]
fn two_hundred_libraries_with_one_cause_are_one_finding() {
    let scratch = Scratch::default();
    let needs: String = (0..200).map(|number| format!(" ?.g{number}")).collect();
    scratch.write("a.o", compiled("gfx90a,gfx942", &format!("main{needs}")));
    for number in 0..200 {
        scratch
            .write(&format!("lib{number}.a"), archive(&[("m.o", compiled("gfx90a", &format!("g{number}")))]));
    }
    for format in ["", "--markdown"] {
        let shown = scratch.try_sh(&format!("offlink plan {format} a.o lib*.a")).stdout;
        assert!(shown.lines().count() < 70 && shown.contains("`--json` lists all"), "{shown}");
    }
    let all = scratch.try_sh("offlink plan --json a.o lib*.a").json();
    let length = |list: &serde_json::Value| list.as_array().unwrap().len();
    assert_eq!(
        [&all["findings"], &all["findings"][0]["symbols"], &all["jobs"][0]["inputs"]].map(length),
        [1, 200, 201]
    );
}

#[test]
fn a_long_name_is_cut_except_in_the_list_of_symbols() {
    let (scratch, name) = (Scratch::default(), "x".repeat(100_000));
    scratch.write("a.o", compiled("gfx90a", &format!("main ?.{name}")));
    for format in ["", "--markdown", "--dot"] {
        let shown = scratch.try_sh(&format!("offlink plan {format} a.o")).stdout;
        assert!(shown.len() < 5000, "{format}");
    }
    assert_eq!(scratch.offlink(["plan", "--json", "a.o"]).json()["findings"][0]["symbols"][0], name);
}
