//! The findings of real links. Wherever LLVM can run a link, it judges what a finding predicts.

mod cases;
mod healthy;
mod inputs;
mod lab;
mod output;
mod random;
mod symbols;
mod targets;
mod toolchains;
