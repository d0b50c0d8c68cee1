//! Runs tasks side by side, within a limit and within make's jobserver.

use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::{env, thread};

use jobserver::{Acquired, Client, FromEnvErrorKind};

pub enum Jobserver {
    Absent,
    /// Make has one and did not hand it to this recipe, or was told `-j1`.
    Withheld,
    Present(Client),
}

impl Jobserver {
    /// Call this before any file is opened, so that none is mistaken for the jobserver's pipe.
    pub fn from_environment() -> Self {
        #[allow(unsafe_code)]
        // SAFETY: this process has opened nothing yet, so the descriptors that `MAKEFLAGS` names
        // are inherited or closed, and the crate checks that they are pipes.
        let found = unsafe { Client::from_env_ext(true) };
        let is_serial = env::var("MAKEFLAGS").is_ok_and(|flags| flags.split(' ').any(|flag| flag == "-j1"));
        match found.client {
            Ok(client) => Self::Present(client),
            Err(error) => match error.kind() {
                _ if is_serial => Self::Withheld,
                FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver => Self::Absent,
                _ => Self::Withheld,
            },
        }
    }

    /// How many tasks may run at once when the user sets no limit.
    pub fn default_limit(&self, runs_elsewhere: bool) -> usize {
        match self {
            Self::Present(_) => usize::MAX,
            Self::Withheld => 1,
            Self::Absent if runs_elsewhere => usize::MAX,
            Self::Absent => thread::available_parallelism().map_or(1, NonZero::get),
        }
    }
}

pub enum Step<T> {
    Started(usize),
    Finished(usize, T),
}

enum Message<T> {
    Token(Option<Acquired>),
    Done(usize, thread::Result<T>),
}

/// Runs `work` on each of `tasks`, starting them in order. `report` runs on the calling thread.
pub fn run_all<T: Send + 'static>(
    tasks: &[usize],
    limit: usize,
    jobserver: &Jobserver,
    work: impl Fn(usize) -> T + Sync,
    mut report: impl FnMut(Step<T>),
) {
    let (sender, messages) = mpsc::channel();
    let mut limit = limit.min(tasks.len());
    let mut helper = None;
    if let (Jobserver::Present(client), 2..) = (jobserver, limit) {
        let sender = sender.clone();
        let deliver = move |token: std::io::Result<Acquired>| drop(sender.send(Message::Token(token.ok())));
        match client.clone().into_helper_thread(deliver) {
            Ok(thread) => helper = Some(thread),
            Err(_) => limit = 1,
        }
    }
    if let Some(helper) = &helper {
        (1..limit).for_each(|_| helper.request_token());
    }
    let mut tokens = Vec::new();
    let (mut waiting, mut running) = (tasks.iter().copied(), 0);
    thread::scope(|scope| {
        loop {
            // Make counts this process as one job already, so the first task needs no token.
            let slots = if helper.is_some() { 1 + tokens.len() } else { limit };
            while running < slots
                && let Some(task) = waiting.next()
            {
                report(Step::Started(task));
                running += 1;
                let (sender, work) = (sender.clone(), &work);
                scope.spawn(move || {
                    drop(sender.send(Message::Done(task, catch_unwind(AssertUnwindSafe(|| work(task))))));
                });
            }
            tokens.truncate(running.max(1) - 1);
            if running == 0 {
                break;
            }
            match messages.recv().expect("a sender is held here") {
                Message::Token(token) => tokens.extend(token),
                Message::Done(task, outcome) => {
                    running -= 1;
                    report(Step::Finished(task, outcome.unwrap_or_else(|panic| resume_unwind(panic))));
                }
            }
        }
    });
}
