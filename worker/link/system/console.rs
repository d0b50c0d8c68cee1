//! What a link shows while it runs: tools' messages, a progress line on a terminal, and events.

use std::time::Duration;

use crate::server::protocol::LinkEvent;
use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use offlink_core::internal::text::printable;

use crate::terminal;

pub struct Console {
    progress: ProgressBar,
    prints_events: bool,
}

impl Console {
    pub fn new(prints_events: bool) -> Self {
        Self { progress: ProgressBar::hidden(), prints_events }
    }

    /// Whether standard output is taken, so that tools may not write to it.
    pub fn prints_events(&self) -> bool {
        self.prints_events
    }

    pub fn event(&self, event: &LinkEvent) {
        if let (true, Ok(line)) = (self.prints_events, serde_json::to_string(event)) {
            let _ = terminal::print(&(line + "\n"));
        }
    }

    /// Shows what a tool printed, which may quote any symbol or file name.
    pub fn log(&self, text: &str) {
        let inert = |line: &str| {
            let line = if line.contains('\x1b') { strip_str(line).to_string() } else { line.into() };
            line.split('\t').map(printable).collect::<Vec<_>>().join("\t") + "\n"
        };
        self.progress.suspend(|| terminal::eprint(&text.lines().map(inert).collect::<String>()));
    }

    pub fn warn(&self, message: &str) {
        let style = Style::new().bold().fg_color(Some(AnsiColor::Yellow.into()));
        let line = format!("offlink: {style}warning:{style:#} {}\n", printable(message));
        self.progress.suspend(|| terminal::eprint(&line));
    }

    pub fn start_progress(&self, jobs: usize) {
        self.progress.set_draw_target(ProgressDrawTarget::stderr());
        if self.progress.is_hidden() {
            return;
        }
        let template = "{spinner} {pos}/{len} device links, {elapsed} {wide_msg}";
        self.progress.set_style(ProgressStyle::with_template(template).expect("a valid template"));
        self.progress.set_length(jobs as u64);
        self.progress.enable_steady_tick(Duration::from_millis(120));
    }

    pub fn show_progress(&self, finished: usize, running: &str) {
        self.progress.set_position(finished as u64);
        self.progress.set_message(printable(running).into_owned());
    }

    pub fn end_progress(&self) {
        self.progress.finish_and_clear();
    }
}
