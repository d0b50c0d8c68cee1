//! Seeded random host links. offlink says `fails` exactly where GNU ld or lld does, and names what they name.
//! `OFFLINK_RANDOM_LINKS` sets how many seeds are tried, each with both linkers, and `OFFLINK_RANDOM_SEED` the first.

use std::collections::BTreeMap;

use fastrand::Rng;
use offlink_core::report::Verdict;

use crate::bench::{Bench, words};
use crate::random_files::{self, NAMES, chance};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

fn line(rng: &mut Rng, mut inputs: Vec<String>) -> String {
    inputs.retain(|_| chance(rng, 94));
    inputs.extend(rng.choice(inputs.clone()).filter(|_| chance(rng, 20)));
    for (library, percent) in [("-lm", 30), ("-lstdc++", 10), ("-lnowhere", 2)] {
        inputs.extend(chance(rng, percent).then(|| library.into()));
    }
    rng.shuffle(&mut inputs);
    inputs.insert(if chance(rng, 85) { 0 } else { rng.usize(..=inputs.len()) }, "main.o".into());
    let pairs = [("--start-group", "--end-group", 30), ("--whole-archive", "--no-whole-archive", 8)];
    let others = [
        ("--as-needed", "--no-as-needed", 20),
        ("--no-as-needed", "--as-needed", 20),
        ("-Bstatic", "-Bdynamic", 4),
    ];
    for (on, off, percent) in pairs.into_iter().chain(others) {
        let (one, other) = (rng.usize(..inputs.len()), rng.usize(..inputs.len()));
        let is_of_system = |word: &String| word.contains("-lm") || word.contains("-lstdc++");
        let span = one.min(other)..=one.max(other);
        if chance(rng, percent) && !(on == "--whole-archive" && inputs[span.clone()].iter().any(is_of_system))
        {
            inputs[*span.start()].insert_str(0, &format!("-Wl,{on} "));
            inputs[*span.end()] += &format!(" -Wl,{off}");
        }
    }
    let options = [
        ("-shared", 20),
        ("-Wl,--no-undefined", 15),
        ("-Wl,--allow-shlib-undefined", 8),
        ("-Wl,--allow-multiple-definition", 10),
        ("-Wl,-rpath-link,.", 10),
        ("-fopenmp", 10),
        ("-Wl,-u,s0", 5),
        ("-Wl,--gc-sections", 4),
    ];
    let options = options.into_iter().filter(|&(_, percent)| chance(rng, percent)).map(|(option, _)| option);
    let options: Vec<&str> = options.collect();
    format!(
        "{} {} -L. {}",
        rng.choice(["gcc", "gcc", "g++", "clang", "clang++"]).unwrap(),
        options.join(" "),
        inputs.join(" ")
    )
}

#[test]
#[ignore = "needs real tools"]
fn verdicts_agree_with_gnu_ld_and_lld() {
    let (first, count) = (setting("OFFLINK_RANDOM_SEED", 0), setting("OFFLINK_RANDOM_LINKS", 40));
    let (mut tally, mut wrong) = (BTreeMap::<_, usize>::new(), 0);
    let mut from_text = offlink_test_support::explained::Tally::default();
    for seed in first..first + count {
        let (rng, bench) = (&mut Rng::with_seed(seed), Bench::built(":"));
        let inputs = random_files::make(rng, &bench.0);
        let line = line(rng, inputs);
        for linker in ["bfd", "lld"] {
            let command = words(&format!("{line} -fuse-ld={linker}"));
            let (report, real) = (bench.report(&command), bench.run(&command));
            from_text.add(&report, &real);
            *tally.entry((linker, report.verdict.name(), real.succeeded())).or_default() += 1;
            let errors = || real.stderr.lines().filter(|line| !line.contains("warning: "));
            // As a whole word, since the folder's random name can hold one.
            let is_named = |name: &String| {
                errors().flat_map(|line| line.split(|c: char| !c.is_alphanumeric())).any(|word| word == name)
            };
            let named: Vec<String> = (0..NAMES).map(|number| format!("s{number}")).filter(is_named).collect();
            let symbols: Vec<&String> = report.findings.iter().flat_map(|finding| &finding.symbols).collect();
            // GNU ld stops at its first kind of error, which need not be offlink's only one.
            let names_one = named.is_empty()
                || line.contains("-lnowhere")
                || named.iter().any(|name| symbols.iter().any(|own| own.starts_with(name)));
            let is_right = match report.verdict {
                Verdict::Ok => real.succeeded(),
                Verdict::Fails => !real.succeeded() && names_one,
                _ => line.contains("--gc-sections"),
            };
            if is_right {
                bench.check_report_and_fixes(&command, &report);
            } else {
                let said: Vec<&String> = report.findings.iter().map(|finding| &finding.message).collect();
                println!(
                    "seed {seed}: {}\n{:?} {said:?}\n{}",
                    command.join(" "),
                    report.verdict,
                    real.stderr
                );
                wrong += 1;
            }
        }
    }
    from_text.conclude();
    println!("(linker, verdict, really links): {tally:?}");
    assert_eq!(wrong, 0, "links on which offlink and the linker disagree");
    assert!(count < 40 || ["ok", "fails"].iter().all(|verdict| tally.keys().any(|key| key.1 == *verdict)));
}
