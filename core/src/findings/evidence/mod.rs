//! What the tools would run into, before anything is said about why.

mod blind_spots;
mod liveness;
mod need;
mod references;
mod registration;
mod scene;
mod suppliers;
mod symptom;
mod table;

pub use blind_spots::NamedFile;
pub use liveness::{Liveness, images_leading_to};
pub use need::Need;
pub use references::doubted_references;
pub use registration::{is_sealed, live_entries};
pub use scene::{Reason, Scene};
pub use symptom::*;
pub use table::Place;

/// Every symptom of a link.
pub fn symptoms(scene: &Scene) -> Symptoms {
    let mut found = Vec::new();
    for job in scene.jobs() {
        found.extend(references::undefined(scene, job));
        found.extend(references::duplicates(scene, job));
    }
    if scene.registers_code() {
        found.extend(registration::absent(scene));
        found.extend(registration::host_undefined(scene));
    }
    Symptoms::with_culprits(scene, found)
}
