//! What device code some files hold, as data. `offlink list` and the page both render this.

mod files;
mod kernels;
mod naming;

pub use files::{describe_file, is_readable};
pub use kernels::{KernelRow, kernel_matrix, resources};
pub use naming::{extraction_name, is_for_target};

use crate::model::Depth;
use crate::runtime::Gpu;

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
