//! Real links by `offlink link` and its shim, judged by LLVM's and CUDA's own tools.

mod builds;
mod cache;
mod cases;
mod exact;
mod failures;
mod options;
mod own_rules;
mod parallel;
mod same_as_wrapper;
mod workshop;
