//! Reads GPU offload objects and simulates how `clang-linker-wrapper` sorts their device images
//! into links. It uses no files, processes or clock, so it also runs as WebAssembly.
//!
//! Supply the files through a [`Resolver`], read an [`OffloadLink`] from a link command, and ask it
//! for a [`report::Report`] under any [`RuleSet`].
//!
//! ```
//! use std::io;
//!
//! use offlink_core::{OffloadLink, Resolver, RuleSet, Source};
//!
//! struct TwoFiles;
//!
//! impl Resolver for TwoFiles {
//!     fn open(&self, path: &str) -> io::Result<Box<dyn Source + '_>> {
//!         let code = match path {
//!             "app.ptx" => ".extern .func f(); .visible .entry run() { call f; ret; }",
//!             "lib.ptx" => ".visible .func f() { ret; }",
//!             _ => return Err(io::ErrorKind::NotFound.into()),
//!         };
//!         Ok(Box::new(format!(".version 8.0\n.target sm_80\n.address_size 64\n{code}").into_bytes()))
//!     }
//! }
//!
//! let link = OffloadLink::read("--device-only -o out.cubin app.ptx lib.ptx", &TwoFiles)?;
//! let report = link.report(None);
//! assert_eq!(report.rules, RuleSet::Offlink);
//! assert_eq!((report.jobs[0].arch.as_str(), report.jobs[0].inputs.len()), ("sm_80", 2));
//! assert!(!report.has_errors());
//!
//! let broken = OffloadLink::read("--device-only -o out.cubin app.ptx", &TwoFiles)?;
//! let shared = OffloadLink::open_shared(&broken.share_fragment())?;
//! assert_eq!(shared.report(None).findings[0].code, "no-device-definition");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod command;
mod confine;
mod explorer;
mod findings;
mod formats;
mod link;
mod listing;
mod load;
mod model;

mod plan;
mod protocol;
mod render;
pub mod report;
mod rules;
mod share;

mod target;
mod text;
mod why;

pub use api::OffloadLink;
pub use command::CommandError;
pub use formats::Source;
pub use load::Resolver;
pub use rules::{RuleSet, UnknownRuleSet};
pub use share::ShareError;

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
        load, model, listing,
        link,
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
