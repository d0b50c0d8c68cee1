//! `partial-link-boundary`, where the wrapper links the finished OpenMP image of its own `-r` again.

use crate::findings::code::Code;
use crate::findings::draft::{Draft, Effect};
use crate::findings::evidence::Scene;
use crate::target::Family;

pub fn find(scene: &Scene) -> Vec<Draft> {
    let harm = |job: usize| {
        let (linkable, finished): (Vec<_>, Vec<_>) =
            scene.images(job).partition(|&image| scene.is_linkable(image));
        let target = scene.targets([job]);
        let (effect, what) = match scene.family(job) {
            _ if finished.is_empty() => return None,
            Family::Nvptx => {
                (Effect::LinkFails, format!("`nvlink` cannot take a finished image for {target}"))
            }
            Family::Cpu if !linkable.is_empty() => (
                Effect::ProgramBreaks,
                format!("its {target} image depends on a temporary file and does not load"),
            ),
            _ => return None,
        };
        let units = scene.owners(finished.iter().copied());
        let draft = Draft::new(Code::PartialLinkBoundary, effect, what)
            .why(format!("{} from an offload `-r` link, which finished the device code.", scene.subject(&units, "comes", "come")))
            .why("The wrapper picks sections by type, so it hands that image to the device linker again.")
            .fix(format!("Link the objects that {} was made from, or give every other object a `-r` link too and link the parts without the wrapper.", scene.files(&units)));
        Some(draft.jobs([job]).images(finished))
    };
    let is_relinked = |job: &usize| scene.images(*job).any(|image| !scene.is_linkable(image));
    scene.jobs().filter(is_relinked).find_map(harm).into_iter().collect()
}
