//! Turns what a user typed or pasted into a command.

use crate::text::decode;
use std::io;

use super::build_log::{self, Invocation};
use super::{Command, Program, driver, linker, program, words};
use crate::load::Resolver;
use crate::text::join_path;

const MAX_RESPONSE_DEPTH: usize = 32;
const MAX_RESPONSE_BYTES: u64 = 64 << 20;

/// Why a command cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// There are no words.
    #[error("the link command is empty; give input files or a whole link line")]
    Empty,
    /// Pasted text opens a quote and never closes it.
    #[error("the link command has a quote that is never closed; it may have been cut off")]
    OpenQuote,
    /// A response file exists and cannot be used.
    #[error("{path}: cannot read this response file: {cause}")]
    ResponseFile {
        /// The file, as the command names it.
        path: String,
        /// What is wrong with it.
        cause: String,
    },
}

impl Command {
    /// Reads words that a shell has split. A single word with spaces in it is pasted text, unless
    /// it names a file.
    pub fn from_words(words: &[String], resolver: &dyn Resolver) -> Result<Self, CommandError> {
        if let [text] = words
            && text.contains(char::is_whitespace)
            && resolver.identify(text.strip_prefix('@').unwrap_or(text)).is_none()
        {
            return Self::from_text(text, resolver);
        }
        // `$(cat args)` leaves these behind when Windows saved the file.
        let tidy = |word: &String| word.trim_start_matches('\u{feff}').trim_end_matches('\r').to_owned();
        let words: Vec<String> = words.iter().map(tidy).filter(|word| !word.is_empty()).collect();
        if words.iter().any(|word| word == "&&")
            || words.first().is_some_and(|word| build_log::is_compiler_cache(word))
        {
            return Self::expand(build_log::find_link_in_words(words), resolver);
        }
        Self::expand(Invocation::of(words), resolver)
    }

    /// Reads a command line, or a piece of a build log that holds one.
    pub fn from_text(text: &str, resolver: &dyn Resolver) -> Result<Self, CommandError> {
        Self::expand(build_log::find_link(text)?, resolver)
    }

    fn expand(invocation: Invocation, resolver: &dyn Resolver) -> Result<Self, CommandError> {
        let directory = invocation.directory.as_deref().unwrap_or_default();
        let mut expander = Expander { resolver, directory, budget: MAX_RESPONSE_BYTES, words: Vec::new() };
        expander.add(invocation.words, 0)?;
        if expander.words.is_empty() {
            return Err(CommandError::Empty);
        }
        Ok(Self { directory: invocation.directory.clone(), ..Self::parse(expander.words) })
    }

    /// Gives meaning to words whose response files are expanded already.
    pub fn parse(mut words: Vec<String>) -> Self {
        let recognised = words.first().and_then(|first| program::recognise(first));
        let program_path = recognised.map(|_| words.remove(0));
        let mut command = Self { program: recognised.unwrap_or_default(), program_path, ..Self::default() };
        if command.is_driver() {
            command.args = driver::parse(words);
        } else {
            let mut words = words.into_iter();
            while let Some(word) = words.next() {
                command.args.push(linker::parse(word, &mut words));
            }
        }
        let clang_only =
            ["offload-arch", "fopenmp-targets", "hip-link", "offload-link", "offload-new-driver"];
        if command.program_path.as_deref().is_some_and(program::hides_its_compiler)
            && clang_only.iter().any(|option| command.has_driver_option(option))
        {
            command.program = Program::Clang;
        }
        command
    }
}

struct Expander<'a> {
    resolver: &'a dyn Resolver,
    directory: &'a str,
    /// Bytes that may still be read, so that files which name each other cannot grow without end.
    budget: u64,
    words: Vec<String>,
}

impl Expander<'_> {
    fn add(&mut self, words: Vec<String>, depth: usize) -> Result<(), CommandError> {
        for word in words {
            if let Some(list) = word.strip_prefix("-Wl,").filter(|list| list.contains('@')) {
                self.add_forwarded(list.split(',').map(String::from).collect(), depth)?;
            } else if word.starts_with('@') && self.words.pop_if(|last| last == "-Xlinker").is_some() {
                self.add_forwarded(vec![word], depth)?;
            } else if let Some(path) = word.strip_prefix('@')
                && let Some(text) = self.read(path, depth)?
            {
                self.add(words::response_file_words(&text), depth + 1)?;
            } else {
                // A missing response file stays in the command, as an input that was not found.
                self.words.push(word);
            }
        }
        Ok(())
    }

    fn add_forwarded(&mut self, words: Vec<String>, depth: usize) -> Result<(), CommandError> {
        let before = std::mem::take(&mut self.words);
        self.add(words, depth)?;
        let forwarded = std::mem::replace(&mut self.words, before);
        self.words.extend(forwarded.into_iter().flat_map(|word| ["-Xlinker".into(), word]));
        Ok(())
    }

    fn read(&mut self, path: &str, depth: usize) -> Result<Option<String>, CommandError> {
        let error = |cause: String| CommandError::ResponseFile { path: path.into(), cause };
        let source = match self.resolver.open(&join_path(self.directory, path)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened.map_err(|cause| error(cause.to_string()))?,
        };
        if depth >= MAX_RESPONSE_DEPTH {
            return Err(error("it includes itself, directly or through another file".into()));
        }
        let too_large =
            || error(format!("the response files exceed {} MiB in all", MAX_RESPONSE_BYTES >> 20));
        self.budget = self.budget.checked_sub(source.size().max(256)).ok_or_else(too_large)?;
        let mut bytes = vec![0; source.size() as usize];
        source.read_at(0, &mut bytes).map_err(|cause| error(cause.to_string()))?;
        let text = decode(&bytes).into_owned();
        if text.contains('\0') {
            return Err(error("it is not text".into()));
        }
        Ok(Some(text))
    }
}
