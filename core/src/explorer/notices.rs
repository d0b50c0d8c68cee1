//! What the user should know about a drop, apart from the link's findings.

use std::collections::BTreeSet;

use super::{Analysis, Workbench, is_unrecognised};
use crate::model::FileId;
use crate::text::and_list;

/// More unrecognised files than this, as in a build folder, share one sentence.
const NAMED_SINGLY: usize = 3;

/// Sentences on dropped files that take no part, and on libraries that may be wanted.
pub fn notices(bench: &Workbench, analysis: &Analysis) -> Vec<String> {
    let inventory = analysis.inventory();
    let unused = bench.unused_files();
    let mut sentences = Vec::new();

    // Without a link, damage is among the findings.
    let mut untold: BTreeSet<FileId> =
        unused.iter().map(|&(_, file)| file).filter(|_| analysis.has_link()).collect();
    for damage in inventory.damage.iter().filter(|damage| untold.remove(&damage.file)) {
        let path = &inventory[damage.file].path;
        sentences.push(format!("{path} is damaged, and not in the command: {}.", damage.cause));
    }

    let mut foreign: Vec<_> =
        unused.into_iter().filter(|&(_, file)| is_unrecognised(inventory, file)).collect();
    if foreign.len() > NAMED_SINGLY {
        let examples = and_list(foreign.iter().map(|(path, _)| path), NAMED_SINGLY);
        sentences.push(format!("{} files are not objects or libraries: {examples}.", foreign.len()));
        foreign.clear();
    }
    for (path, file) in foreign.into_iter().filter(|(path, _)| !gave_arguments(bench, path)) {
        let looks_like = inventory[file].unit_ids().find_map(|unit| inventory[unit].looks_like.as_ref());
        sentences.push(match looks_like {
            Some(what) => {
                format!("{path} is {what}, not an object or a library that offlink reads, and is left out.")
            }
            None => format!("{path} is not an object or a library that offlink reads, and is left out."),
        });
    }

    let unseen = analysis.plan.unresolved.iter().filter(|name| name.assumed_harmless && !name.is_system);
    let unseen: BTreeSet<String> = unseen.map(|name| format!("`{}`", name.name)).collect();
    if !unseen.is_empty() && !bench.is_report() {
        let names = and_list(unseen, 8);
        sentences.push(format!(
            "Not dropped, and taken to hold no device code: {names}. Drop any that do hold some."
        ));
    }
    sentences
}

/// Whether a text file is where the command, or a part of it, came from.
fn gave_arguments(bench: &Workbench, path: &str) -> bool {
    let Some(own) = bench.text_of(path).and_then(|text| bench.parse(text).ok()) else { return false };
    let words: BTreeSet<String> = bench.link().command.words().into_iter().collect();
    !bench.is_assumed() && own.words().iter().any(|word| words.contains(word))
}
