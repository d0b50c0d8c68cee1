//! What the tools would run into, before anything is said about why.

mod references;
mod registration;
mod symptom;
mod unregistered;
mod whereabouts;

pub use references::doubted_references;
pub use symptom::{DeviceUse, SymbolError, Symptom, Symptoms};
pub use unregistered::Unregistered;
pub use whereabouts::{HostUnit, Whereabouts, finished_units};

use crate::model::Name;
use crate::resolve::Resolution;

/// Every symptom of a link, and the names that are in use and that only unseen code can define.
pub fn of(link: &Resolution) -> (Symptoms, Vec<Name>) {
    let (mut found, mut unchecked) = (Vec::new(), Vec::new());
    for job in link.jobs() {
        found.extend(references::undefined(link, job, &mut unchecked));
        found.extend(references::duplicates(link, job));
    }
    if link.registers_code() {
        found.extend(registration::absent(link));
        found.extend(registration::host_undefined(link));
    }
    (Symptoms::with_culprits(link, found), unchecked)
}
