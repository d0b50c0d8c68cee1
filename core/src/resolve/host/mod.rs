//! The host link's unusable inputs and its undefined and duplicate symbols, as GNU ld and lld judge them.

mod duplicates;
mod expected;
mod libraries;
mod scope;
mod undefined;
mod unusable;

pub use duplicates::duplicates;
pub use expected::is_well_known;
pub use libraries::{dependencies_of, lets_libraries_lack_names};
pub use scope::{is_checked, sees_all_libraries, wants_definitions};
pub use undefined::{taken_from_libgcc, undefined};
pub use unusable::{WhyUnusable, unusable};
