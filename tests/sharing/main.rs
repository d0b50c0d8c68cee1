//! Shared reports, and the local server.

mod reports;
mod saved_versions;
mod server;
mod uploads;
