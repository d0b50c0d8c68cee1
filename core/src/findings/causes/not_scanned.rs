//! `library-not-scanned`, for a library that the host linker reads and the device link does not.

use crate::command::Meaning;
use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::{Reason, Scene, Symptom, Symptoms};
use crate::findings::phrases::pasteable;
use crate::model::FileId;
use crate::model::FileKind;
use crate::plan::{DeviceLink, Unseen};
use crate::text::distinct;
use crate::text::file_name;
use crate::text::grouped;

pub fn find(scene: &Scene, symptoms: &mut Symptoms) -> Vec<Draft> {
    let inventory = scene.inventory;
    let claimed = symptoms.claim(|symptom| {
        matches!(symptom.reason(scene), Some(Reason::Unseen(Unseen::HostOnlyFile | Unseen::SharedLibrary)))
    });
    let mut groups = grouped(claimed, |symptom| inventory[symptom.blamed_unit(scene)].file);
    let host_only =
        inventory.image_ids().filter(|image| scene.plan.unseen[image.index()] == Some(Unseen::HostOnlyFile));
    let files =
        distinct(groups.iter().map(|&(file, _)| file).chain(host_only.map(|image| inventory.file_of(image))));
    groups.extend(files.into_iter().skip(groups.len()).map(|file| (file, Vec::new())));
    groups.iter().map(|(file, symptoms)| describe(scene, *file, symptoms)).collect()
}

fn describe(scene: &Scene, file: FileId, symptoms: &[Symptom]) -> Draft {
    let path = scene.path(file);
    let units = distinct(symptoms.iter().map(|symptom| symptom.blamed_unit(scene)));
    let draft = Draft::of(Code::LibraryNotScanned, scene, symptoms).at_least(
        Effect::None,
        format!("The device code in {path} is not linked, and nothing needs it so far"),
    );
    let draft = match units.as_slice() {
        [] => draft,
        units => draft.why(format!(
            "{} the code, but the device link never reads {path}.",
            scene.subject(units, "has", "have")
        )),
    };
    if symptoms.iter().any(|symptom| symptom.reason(scene) == Some(Reason::Unseen(Unseen::SharedLibrary))) {
        return draft
            .why("Device code cannot be linked from a shared library.")
            .fix(format!("Link the objects or the static archive that {path} was made from."));
    }
    let mut images = scene.inventory[file].unit_ids().flat_map(|unit| scene.linkable_images(unit));
    if images.next().is_some_and(|image| scene.is_misnamed(image)) {
        let ending = if scene.inventory[file].is_archive() { ".a" } else { ".o" };
        return draft
            .why("The older HIP driver tells objects and archives by their names.")
            .fix(format!("Give {path} a name that ends in `{ending}`."));
    }
    let by_path = format!("Name it by its path, {}.", pasteable([path]));
    let Some(arg) = scene.plan.host.inputs.iter().find(|input| input.file == file).map(|input| input.arg)
    else {
        return draft.fix(by_path);
    };
    let (words, meaning) = (pasteable(&scene.command.args[arg].words), &scene.command.args[arg].meaning);
    let reader = if scene.plan.device_link == DeviceLink::HipBundler {
        "the older HIP driver"
    } else {
        "the linker wrapper"
    };
    let instead = scene.plan.inputs.iter().find(|input| input.arg == arg).map(|input| input.file);
    let is_script = |file: FileId| matches!(scene.inventory[file].kind, FileKind::Script(_));
    match (meaning, instead) {
        (Meaning::Library(_), Some(other)) if !is_script(other) => draft
            .why(format!("{words} means {path} to the host linker, but {} to {reader}.", scene.path(other)))
            .why("It prefers a shared library even after `-Bstatic`, and takes no device code from one.")
            .fix(format!("Replace {words} with {}.", pasteable([format!("-l:{}", file_name(path))]))),
        (Meaning::LongLibrary(name), _) => draft
            .why(format!("Only the host linker takes {words} for a library."))
            .fix(format!("Replace {words} with {}.", pasteable([format!("-l{name}")]))),
        (Meaning::Library(_), None) => {
            draft.why(format!("Only the host linker finds it through {words}.")).fix(by_path)
        }
        _ => draft
            .why(format!("The host linker reaches it through {words}, which {reader} does not follow."))
            .fix(by_path),
    }
}
