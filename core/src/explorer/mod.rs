//! What the page shows and edits, kept here so that the page only renders.
//!
//! The scanner turns [`DroppedFiles`] into a [`Scan`]. A [`Workbench`] joins that to a command
//! that the user can edit, and each edit gives a new [`Analysis`], from which every view is drawn.

mod analysis;
mod compare;
mod draft;

mod filter;
mod focus;
mod geometry;
mod graph;
mod notices;
mod offline;
mod row_text;
mod scan;
mod sizes;
mod svg;
#[cfg(test)]
mod tests;
mod workbench;

pub use crate::load::DroppedFiles;
pub use analysis::*;
pub use compare::*;
pub use draft::*;
pub use filter::*;
pub use focus::*;
pub use geometry::*;
pub use graph::*;
pub use notices::*;
pub use offline::*;
pub use row_text::*;
pub use scan::*;
pub use sizes::*;
pub use svg::*;
pub use workbench::*;
