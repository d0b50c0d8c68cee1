//! The `offlink` rules: examples from their definition, and properties over seeded random links.

mod examples;
mod properties;
