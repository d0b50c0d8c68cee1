//! The planner against real wrappers and linkers, and against the definition of each rule set.

mod commands;
mod hip_driver;
mod host_link;
mod offlink_rules;
mod oracle;
mod random_links;
mod source_only_rules;
mod surprises;

mod terminal;
mod wrappers;
