//! Ends a link cleanly on Ctrl-C. Each tool runs in a process group of its own, so that one signal
//! also reaches the linker that `clang` started. The link then unwinds as after any other error,
//! which removes its files, and only then dies of the signal.

use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, io, os::unix::process::CommandExt, thread};

use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// How long tools get to remove their own files before they are killed.
const GRACE: Duration = Duration::from_secs(2);

struct State {
    groups: Vec<Pid>,
    received: Option<i32>,
}

static STATE: Mutex<State> = Mutex::new(State { groups: Vec::new(), received: None });

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn signal_tools(signal: Signal) {
    for &group in &state().groups {
        let _ = kill_process_group(group, signal);
    }
}

/// Whether the link runs under `nohup`.
fn hangup_is_ignored() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok())
        .is_some_and(|mask| mask & (1 << (SIGHUP - 1)) != 0)
}

pub fn watch() -> io::Result<()> {
    let hangup = (!hangup_is_ignored()).then_some(SIGHUP);
    let mut signals =
        Signals::new([SIGINT, SIGTERM, SIGQUIT, SIGTSTP, SIGCONT, SIGXFSZ].into_iter().chain(hangup))?;
    thread::spawn(move || {
        for signal in signals.forever() {
            match signal {
                // Caught so that a write past the file size limit is an error like a full disk.
                SIGXFSZ => {}
                SIGTSTP => {
                    signal_tools(Signal::TSTP);
                    let _ = emulate_default_handler(signal);
                }
                SIGCONT => signal_tools(Signal::CONT),
                _ => {
                    state().received = Some(signal);
                    signal_tools(Signal::TERM);
                    thread::sleep(GRACE);
                    signal_tools(Signal::KILL);
                }
            }
        }
    });
    Ok(())
}

pub fn was_interrupted() -> bool {
    state().received.is_some()
}

/// Dies of the signal that interrupted the link, if one did, so that `make` and shells see it.
pub fn die_if_interrupted() {
    let received = state().received;
    if let Some(signal) = received {
        let _ = emulate_default_handler(signal);
    }
}

/// A child that signals reach until this is dropped.
pub struct Watched(pub Child);

pub fn spawn(command: &mut Command) -> io::Result<Watched> {
    // Holding the lock means that no child starts unseen between a signal and its delivery.
    let mut state = state();
    if state.received.is_some() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let child = command.process_group(0).spawn()?;
    state.groups.push(Pid::from_child(&child));
    Ok(Watched(child))
}

impl Drop for Watched {
    fn drop(&mut self) {
        let own = Pid::from_child(&self.0);
        state().groups.retain(|&group| group != own);
    }
}
