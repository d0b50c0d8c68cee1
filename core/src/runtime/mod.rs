//! Finished code at run time: the targets that it has, and which image a GPU gets.

mod gpu;
mod targets;

pub use gpu::{Gpu, GpuChoice};
pub use targets::{by_target, image_label};
