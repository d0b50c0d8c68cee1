//! The explorer on the page's own examples, which real compilers made.

use std::rc::Rc;

use expect_test::expect;

use super::*;
use crate::model::{FileId, ImageId};
use crate::report::{Finding, Severity};
use crate::rules::RuleSet;

fn example(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../www/examples/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn scan(files: &[(&str, &[u8])]) -> Scan {
    let scan = Scan::read(&files.iter().map(|&(path, bytes)| (path.to_owned(), bytes.to_vec())).collect());
    postcard::from_bytes(&postcard::to_stdvec(&scan).unwrap()).unwrap()
}

fn two_jobs(folder: &str) -> Scan {
    let [library, program] =
        ["libmath.a", "app.o"].map(|name| (format!("{folder}{name}"), example(&format!("two-jobs/{name}"))));
    scan(&[(&library.0, &library.1), (&program.0, &program.1)])
}

fn with_command(scan: Scan, text: &str) -> Workbench {
    let mut bench = Workbench::of_scan(scan);
    bench.adopt(bench.parse(text).unwrap());
    bench
}

fn analyse(bench: &Workbench, rules: RuleSet) -> Analysis {
    Analysis::new(bench.link().clone(), Some(rules))
}

fn drawing(analysis: &Analysis, folds: &Folds, filter: &str) -> String {
    let line = |row: &Row| {
        let text = RowText::new(analysis, row);
        let edges =
            row.edges.iter().map(|edge| format!(" -{}-> {}", edge.images, analysis.plan.jobs[edge.job].arch));
        format!(
            "{}{} [{}]{}\n",
            "  ".repeat(row.depth.into()),
            text.name,
            text.fate,
            edges.collect::<String>()
        )
    };
    Graph::new(analysis, folds, &Filter::new(filter)).rows.iter().map(line).collect()
}

#[test]
fn a_bare_drop_puts_objects_before_archives() {
    let (program, library) = (example("two-jobs/app.o"), example("two-jobs/libmath.a"));
    let bench = Workbench::of_scan(scan(&[("a.a", &library), ("z.o", &program)]));
    assert_eq!((bench.command_text().as_str(), bench.is_assumed()), ("z.o a.a", true));
}

#[test]
fn libraries_alone_make_no_link() {
    for path in ["library/libalgebra.so", "two-jobs/libmath.a"] {
        let analysis = analyse(&Workbench::of_scan(scan(&[(path, &example(path))])), RuleSet::Llvm22);
        assert!(!analysis.has_link() && analysis.findings.is_empty());
        assert!(analysis.headline().title.contains("evice code for"), "{path}");
    }
}

#[test]
fn one_image_has_an_edge_to_each_of_its_jobs() {
    let analysis = analyse(&Workbench::of_scan(two_jobs("")), RuleSet::Llvm22);
    expect![[r#"
        app.o []
          gfx90a:xnack+ [] -1-> gfx90a:xnack+
          gfx90a:xnack- [] -1-> gfx90a:xnack-
        libmath.a []
          lib.o []
            gfx908 [no job for this target]
            gfx90a [2 jobs] -1-> gfx90a:xnack+ -1-> gfx90a:xnack-
    "#]]
    .assert_eq(&drawing(&analysis, &Folds::default(), ""));
    expect![[r#"
        app.o [] -1-> gfx90a:xnack+ -1-> gfx90a:xnack-
        libmath.a [1 left out] -1-> gfx90a:xnack+ -1-> gfx90a:xnack-
    "#]]
    .assert_eq(&drawing(&analysis, &Folds::all(false), ""));
    expect![[r#"
        libmath.a []
          lib.o []
            gfx908 [no job for this target]
            gfx90a [not the exact target ID]
    "#]]
    .assert_eq(&drawing(&analysis.under(RuleSet::Llvm17), &Folds::default(), "libmath"));
}

#[test]
fn the_filter_looks_in_files_targets_and_symbols() {
    let (program, library) = (example("missing-target/app.o"), example("missing-target/libmath.a"));
    let inventory = scan(&[("app.o", &program), ("libmath.a", &library)]).inventory;
    let found = |text| Filter::new(text).images(&inventory).into_iter().filter(|&found| found).count();
    let counts =
        ["", "LIB.O", "gfx90a", "scale", "scale(int*)", "scale gfx90a", "triple(int)", "nowhere"].map(found);
    assert_eq!(counts, [3, 1, 2, 2, 2, 1, 3, 0]);
}

#[test]
fn a_command_from_another_computer_finds_the_dropped_files() {
    let command = "cd /home/me/build && clang-linker-wrapper obj/app.o -L../lib -lmath -lc -o app";
    let bench = with_command(two_jobs("upload/"), command);
    let analysis = analyse(&bench, RuleSet::Llvm22);
    assert!(analysis.missing_files().is_empty() && notices(&bench, &analysis).is_empty());
    assert_eq!(analysis.plan.jobs.iter().map(|job| job.inputs.len()).collect::<Vec<_>>(), [2, 2]);
    assert_eq!(bench.command_text(), command);
    assert!(
        bench.link_command(Some(RuleSet::Llvm19)).contains("&& offlink link --rules llvm-19 -- clang-linker")
    );
}

#[test]
fn missing_files_are_asked_for_until_they_come() {
    let (program, library) = (example("two-jobs/app.o"), example("two-jobs/libmath.a"));
    let missing = |bench: &Workbench| analyse(bench, RuleSet::Llvm22).missing_files();
    let bench = with_command(Scan::default(), "clang-linker-wrapper app.o @libs.rsp");
    assert_eq!(missing(&bench), ["app.o", "@libs.rsp"]);
    let bench = bench.rescanned(scan(&[("app.o", &program), ("libs.rsp", b"libmath.a")]));
    assert_eq!(missing(&bench), ["libmath.a"]);
    let bench =
        bench.rescanned(scan(&[("app.o", &program), ("libs.rsp", b"libmath.a"), ("libmath.a", &library)]));
    assert!(missing(&bench).is_empty() && !bench.is_edited());
    assert!(notices(&bench, &analyse(&bench, RuleSet::Llvm22)).is_empty());
}

#[test]
fn linker_scripts_and_thin_members_are_found_among_the_dropped_files() {
    let (program, member) = (example("partial-link/app.o"), example("partial-link/lib.o"));
    let header =
        |name: &str, size: usize| format!("{name:<16}{:<12}{:<6}{:<6}{:<8}{size:<10}`\n", 0, 0, 0, 644);
    let thin = format!("!<thin>\n{}objs/lib.o/\n{}", header("//", 12), header("/0", member.len()));
    let files: [(&str, &[u8]); 4] = [
        ("app.o", &program),
        ("lib.o", &member),
        ("libthin.a", thin.as_bytes()),
        ("libs.so", b"INPUT(/x/libthin.a)"),
    ];
    assert_eq!(Workbench::of_scan(scan(&files)).command_text(), "app.o libthin.a");
    let bench = with_command(scan(&files), "app.o -L. -ls");
    assert_eq!(analyse(&bench, RuleSet::Offlink).plan.jobs[0].inputs.len(), 2);
    assert_eq!(bench.used_paths().len(), 4);

    let lacking = Workbench::of_scan(scan(&[files[0], files[2]]));
    assert_eq!(analyse(&lacking, RuleSet::Llvm22).missing_files(), ["objs/lib.o"]);
}

#[test]
fn bad_files_get_a_sentence_and_the_others_still_link() {
    let (program, library) = (example("two-jobs/app.o"), example("two-jobs/libmath.a"));
    let files: [(&str, &[u8]); 4] = [
        ("app.o", &program),
        ("cut.o", &program[..900]),
        ("libmath.a", &library),
        ("notes.txt", b"Hello there\n"),
    ];
    let bench = Workbench::of_scan(scan(&files));
    let analysis = analyse(&bench, RuleSet::Llvm22);
    assert_eq!(analysis.plan.jobs.len(), 2);
    expect![[r#"
        cut.o is damaged, and not in the command: the ELF section table starts at byte 9560 but there are only 900, so it seems to be cut short.
        notes.txt is text, not an object or a library that offlink reads, and is left out."#]].assert_eq(&notices(&bench, &analysis).join("\n"));
}

#[test]
fn edits_change_the_plan_and_survive_more_files() {
    let mut bench = Workbench::of_scan(two_jobs(""));
    bench.edit(&Edit::WholeArchive(1, true));
    assert_eq!(analyse(&bench, RuleSet::Llvm22).plan.jobs.len(), 4);
    bench.edit(&Edit::Enable(0, false));
    let mut bench = bench.rescanned(two_jobs(""));
    assert_eq!(bench.unused_files(), [("app.o", FileId(1))]);
    bench.reset();
    assert_eq!((bench.command_text().as_str(), bench.is_edited()), ("app.o libmath.a", false));
}

#[test]
fn a_comparison_names_the_images_that_move() {
    let newer = analyse(&Workbench::of_scan(two_jobs("")), RuleSet::Llvm22);
    assert!(Comparison::new([&newer, &newer.under(RuleSet::Offlink)]).is_empty());
    let comparison = Comparison::new([&newer, &newer.under(RuleSet::Llvm17)]);
    assert_eq!(comparison.jobs.len(), 2);
    for job in comparison.jobs {
        let [(image, [1, 0])] = job.images[..] else { panic!("{job:?}") };
        assert_eq!(target_of(newer.inventory(), image), "gfx90a");
    }
    let outcomes: Vec<Analysis> = RuleSet::ALL.iter().map(|&rules| newer.under(rules)).collect();
    assert_eq!(
        RuleSet::ALL[Comparison::most_telling(&outcomes.iter().collect::<Vec<_>>(), 6)],
        RuleSet::Llvm17
    );
}

#[test]
fn a_finding_lights_its_images_and_breaks_the_edge_that_is_lacking() {
    let mut analysis = analyse(&Workbench::of_scan(two_jobs("")), RuleSet::Llvm22);
    let link = Rc::clone(&analysis.link);
    let outside = link.inventory.image_ids().find(|&image| link.inventory[image].arch == "gfx908").unwrap();
    let inside = analysis.plan.jobs[1].inputs[0].image;
    analysis.findings = vec![Finding {
        code: String::new(),
        severity: Severity::Error,
        message: String::new(),
        fix: String::new(),
        images: [inside, outside].map(ImageId::index).into(),
        jobs: vec![1],
        symbols: Vec::new(),
    }];
    let focus = Focus::new(&analysis, Selection::Finding(0));
    assert!(
        focus.lights_edge(&analysis, Node::Image(inside), 1) && !focus.lights(&link.inventory, Node::Job(0))
    );
    for (open, row) in [(true, Node::Image(outside)), (false, Node::File(link.inventory.file_of(outside)))] {
        let graph = Graph::new(&analysis, &Folds::all(open), &Filter::default());
        let broken = graph.rows.iter().map(|row| (row.node, focus.broken_edges(&link.inventory, row)));
        assert_eq!(broken.filter(|(_, jobs)| !jobs.is_empty()).collect::<Vec<_>>(), [(row, vec![1])]);
    }
}

#[test]
fn the_picture_has_every_edge_and_keeps_names_as_text() {
    let (program, library) = (example("two-jobs/app.o"), example("two-jobs/libmath.a"));
    let bench = Workbench::of_scan(scan(&[("<b>&\u{1}.o", &program), ("libmath.a", &library)]));
    let analysis = analyse(&bench, RuleSet::Llvm22);
    let svg = graph_svg(&analysis, &Graph::new(&analysis, &Folds::default(), &Filter::default()), None);
    assert_eq!(svg.matches("<path ").count(), 4);
    assert!(svg.contains("&lt;b&gt;&amp;\\u{1}.o") && !svg.contains("<b>"));
}
