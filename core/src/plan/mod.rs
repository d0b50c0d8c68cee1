//! Sorts images into jobs under one rule set, recording the reason for every decision.

mod outcome;

pub use outcome::*;
