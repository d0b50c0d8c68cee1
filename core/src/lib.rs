//! Reads GPU offload objects and simulates how `clang-linker-wrapper` sorts them into links.

mod command;
mod confine;
mod explorer;
mod findings;
mod formats;
mod inventory;
mod link;
mod listing;
mod names;
mod plan;
mod protocol;
mod render;
pub mod report;
mod rules;
mod share;
mod source;
mod target;
mod text;
mod why;

pub use rules::{RuleSet, UnknownRuleSet};
pub use source::{Resolver, Source};

/// The stages, for offlink's own page and worker. Not a stable interface: any release may change it.
#[doc(hidden)]
pub mod internal {
    macro_rules! expose {
        ($($stage:ident,)*) => { $(pub mod $stage { pub use crate::$stage::*; })* };
    }

    expose! {
        command,
        confine,
        explorer,
        findings,
        formats,
        inventory,
        listing,
        link,
        names,
        plan,
        protocol,
        render,
        rules,
        share,
        target,
        text,
        why,
    }
}
