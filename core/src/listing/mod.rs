//! What device code some files hold, as data: by target, by kernel, and for one GPU. `offlink list`
//! and the page both render this.

mod files;
mod gpu;
mod json;
mod kernels;
mod naming;
mod targets;
mod terminal;

pub use files::*;
pub use gpu::*;
pub use json::Listing;
pub use kernels::*;
pub use naming::*;
pub use targets::*;
pub use terminal::text;

use crate::model::Depth;

/// What to show besides the summary.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub images: bool,
    pub symbols: bool,
    pub kernels: bool,
    pub gpu: Option<Gpu>,
}

impl Options {
    /// How deeply every image has to be read.
    pub fn depth(&self) -> Depth {
        match (self.kernels, self.images || self.symbols) {
            (true, _) => Depth::Details,
            (false, true) => Depth::Symbols,
            (false, false) => Depth::Containers,
        }
    }
}
