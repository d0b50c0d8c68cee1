//! `library-not-scanned`, for files that are not there: named inputs, libraries, and the members of
//! thin archives.

use foldhash::HashSet;

use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::Scene;
use crate::findings::phrases::few;
use crate::model::{UnitId, UnitKind};
use crate::plan::Stop;
use crate::text::agree;
use crate::text::distinct;
use crate::text::grouped;

pub fn find(scene: &Scene) -> Vec<Draft> {
    let mut drafts = unresolved(scene);
    drafts.extend(missing_members(scene));
    drafts
}

fn unresolved(scene: &Scene) -> Vec<Draft> {
    let stopping = |stop: &Stop| if let Stop::LibraryNotFound { arg } = *stop { Some(arg) } else { None };
    let fatal: HashSet<usize> = scene.plan.stops.iter().filter_map(stopping).collect();
    let missing = scene
        .plan
        .unresolved
        .iter()
        .filter(|missing| !missing.assumed_harmless || fatal.contains(&missing.arg));
    let groups = grouped(missing, |missing| (missing.name.starts_with("-l"), fatal.contains(&missing.arg)));
    let draft = |((is_library, is_fatal), missing): ((bool, bool), Vec<&crate::plan::Unresolved>)| {
        let names = distinct(missing.iter().map(|missing| missing.name.as_str()));
        let (list, it) = (few(&names, |name| name.to_string()), agree(&names, "it", "them"));
        let not_found = format!("{list} cannot be found");
        if !scene.inventory.sees_everything {
            let what =
                format!("The command names {list}, which {} not among the files", agree(&names, "is", "are"));
            Draft::new(Code::LibraryNotScanned, Effect::Surprise, what)
                .why(format!(
                    "The plan lacks any device code in {it}, and undefined symbols are not reported."
                ))
                .fix(format!("Add {it} to see the whole link."))
        } else if !is_library {
            Draft::new(Code::LibraryNotScanned, Effect::LinkFails, not_found).fix(format!(
                "Build {it} first, or correct the path. A path has to name a file, and starts from the directory where the link runs."
            ))
        } else {
            let why = if is_fatal {
                "The linker wrapper searches only the `-L` directories, and has none of its own."
            } else {
                ""
            };
            Draft::new(
                Code::LibraryNotScanned,
                if is_fatal { Effect::LinkFails } else { Effect::LinkMayFail },
                not_found,
            )
            .why(why)
            .fix(format!("Add `-L` with the directory that holds {it}, or name {it} by path."))
        }
    };
    groups.into_iter().map(draft).collect()
}

fn missing_members(scene: &Scene) -> Vec<Draft> {
    let inventory = scene.inventory;
    let is_missing = |&unit: &UnitId| {
        inventory[unit].kind == UnitKind::Missing && scene.blind_spots.is_read[inventory[unit].file.index()]
    };
    let is_fatal = scene.plan.stops.iter().any(|stop| matches!(stop, Stop::MissingMember(_)));
    let groups = grouped(inventory.unit_ids().filter(is_missing), |&unit| inventory[unit].file);
    let draft = |(file, units): (_, Vec<UnitId>)| {
        let archive = scene.path(file);
        let members = few(&units, |&unit| inventory[unit].member.clone().unwrap_or_default());
        let what = format!("{archive} lacks its {} {members}", agree(&units, "member", "members"));
        let (effect, fix) = match inventory.sees_everything {
            false => (Effect::Surprise, format!("Add {members} to see the whole link.")),
            true => (
                if is_fatal { Effect::LinkFails } else { Effect::ProgramBreaks },
                format!("Put {members} back, or make {archive} a regular archive, with `ar rcs` and no `T`."),
            ),
        };
        Draft::new(Code::LibraryNotScanned, effect, what)
            .why("It is a thin archive, which holds no code, only paths relative to itself.")
            .fix(fix)
    };
    groups.into_iter().map(draft).collect()
}
