//! What the files hold, whether or not there is a link.

mod gpu;
mod kernels;
mod sizes;

pub use gpu::Gpu;
pub use kernels::Kernels;
pub use sizes::Sizes;
