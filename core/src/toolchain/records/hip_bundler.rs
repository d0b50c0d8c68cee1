//! The older HIP driver, which runs lld and the bundler itself.

use super::*;

pub static TOOLCHAIN: Toolchain = Toolchain {
    name: "hip-bundler",
    checked: Checked::AgainstTheTool,
    assignment: Assignment::HipDriver,
    llvm: None,
};
