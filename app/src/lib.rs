//! The explorer page.
