//! One file for each code, with its explanation, its causes and their wording.

use foldhash::HashSet;

use super::symptoms::{SymbolError, Symptom, Symptoms, Whereabouts};
use super::wording::{Message, few, pasteable};
use super::{Cause, Code, Finding, Impact, Turn};
use crate::model::{FileId, ImageId, Name, UnitId};
use crate::plan::{Absence, DeviceLinker, Exclusion, PlannedLink, Unseen};
use crate::resolve::{Certainty, Resolution};
use crate::text::{agree, distinct, grouped, quoted_name};

macro_rules! codes {
    ($($module:ident,)*) => {
        $(pub mod $module;)*

        /// A cause that others follow from comes before them.
        pub static CODES: &[&Code] = &[$(&$module::CODE,)*];
    };
}

codes! {
    link_failed,
    damaged_input,
    library_not_scanned,
    offload_format_mismatch,
    toolchain_version_skew,
    ptx_not_linkable,
    target_id_conflict,
    partial_link_boundary,
    device_code_never_linked,
    unused_member_linked,
    device_abi_mismatch,
    symbol_in_skipped_image,
    host_only_extern,
    no_device_definition,
    duplicate_device_symbol,
    kernel_missing_from_image,
    fatbin_too_large,
    target_narrowed,
    strong_definition_skipped,
    no_ptx_fallback,
}
