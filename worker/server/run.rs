//! One link that the page asked for, run as `offlink link` in a child process.

use crate::os::native;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use crate::server::protocol::{LinkEvent, LinkRequest};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::reply::Refusal;
use super::{Given, lock, upload};

pub struct Run {
    folder: TempDir,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    has_started: bool,
    /// Set until the child has been waited for, so that its ID cannot belong to another process.
    child: Option<Pid>,
    watcher: Option<JoinHandle<()>>,
    events: Vec<LinkEvent>,
    output: Option<PathBuf>,
}

/// A command that is ready to run.
pub struct Launch {
    pub words: Vec<String>,
    pub directory: PathBuf,
    pub output: PathBuf,
    /// What to show before the link's own messages.
    pub preamble: String,
}

impl Launch {
    fn of(given: &Given) -> Self {
        let command = &given.saved.link.command;
        let directory = native(command.directory.as_deref().unwrap_or("."));
        let output = native(&given.saved.link.output());
        Self { words: command.words().to_vec(), directory, output, preamble: String::new() }
    }
}

impl Run {
    pub fn new(folder: TempDir) -> Self {
        Self { folder, state: Mutex::default() }
    }

    pub fn receive(&self, number: usize, body: &mut dyn Read) -> Result<(), Refusal> {
        // A file gets its name only when it is whole, and never once the checks have begun.
        let mut file = tempfile::NamedTempFile::new_in(self.folder.path())?;
        io::copy(body, &mut file)?;
        let state = lock(&self.state);
        if state.has_started {
            return Err(Refusal::new(409, "this link has started already"));
        }
        file.persist(upload::path_of(self.folder.path(), number)).map_err(|error| error.error)?;
        Ok(())
    }

    pub fn start(self: Arc<Self>, request: &LinkRequest, given: Option<&Given>) -> Result<(), Refusal> {
        let mut state = lock(&self.state);
        if std::mem::replace(&mut state.has_started, true) {
            return Err(Refusal::new(409, "this link has started already"));
        }
        let launch = match (&request.command, given) {
            (Some(words), _) => upload::prepare(self.folder.path(), words, &request.files)
                .map_err(|reason| Refusal(400, reason))?,
            (None, Some(given)) => Launch::of(given),
            (None, None) => return Err(Refusal::new(400, "offlink serve was given no command to run")),
        };
        let log = self.folder.path().join("log");
        let child = Command::new(std::env::current_exe()?)
            .args(["link", "--events"])
            .args(request.rules.map(|rules| format!("--rules={rules}")))
            .arg("--")
            .args(launch.words.iter().map(|word| native(word)))
            .current_dir(&launch.directory)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(File::create(&log)?)
            .spawn()?;
        state.child = Some(Pid::from_child(&child));
        let run = Arc::clone(&self);
        state.watcher = Some(thread::spawn(move || run.watch(child, launch, log)));
        Ok(())
    }

    fn watch(&self, mut child: Child, launch: Launch, log: PathBuf) {
        let lines = child
            .stdout
            .take()
            .into_iter()
            .flat_map(|stdout| BufReader::new(stdout).split(b'\n').map_while(Result::ok));
        for event in lines.filter_map(|line| serde_json::from_slice(&line).ok()) {
            lock(&self.state).events.push(event);
        }
        lock(&self.state).child = None;
        let succeeded = child.wait().is_ok_and(|status| status.success());
        let log = launch.preamble + &String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default());
        let output = Some(launch.output).filter(|output| succeeded && output.is_file());
        let output_name = output.as_ref().and_then(|path| Some(path.file_name()?.to_string_lossy().into()));
        let mut state = lock(&self.state);
        state.output = output;
        state.events.push(LinkEvent::Finished { succeeded, log, output_name });
    }

    pub fn events(&self) -> Vec<LinkEvent> {
        lock(&self.state).events.clone()
    }

    pub fn output(&self) -> Result<File, Refusal> {
        let output = lock(&self.state).output.clone();
        Ok(File::open(output.ok_or_else(|| Refusal::new(404, "this link has no output"))?)?)
    }

    /// Ends the link if it is running, and waits until it has cleaned up.
    pub fn stop(&self) {
        let watcher = {
            let mut state = lock(&self.state);
            if let Some(child) = state.child {
                let _ = kill_process(child, Signal::TERM);
            }
            state.watcher.take()
        };
        if let Some(watcher) = watcher {
            let _ = watcher.join();
        }
    }
}
