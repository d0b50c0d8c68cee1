//! Finds link commands in what people have: pasted text and build logs. All forgiveness is here;
//! `command` takes words exactly as they are.

mod log;
mod shell;

use crate::command::{Command, CommandError};
use crate::load::Resolver;
use crate::load::read_text;

/// Reads a command line, or a piece of a build log that holds one.
pub fn command_in_text(text: &str, files: &dyn Resolver) -> Result<Command, CommandError> {
    let found = log::find_link(text)?;
    Command::read(found.words, found.directory, files)
}

/// Reads the link in a text file, such as a log or CMake's `link.txt`; `None` if it holds none.
pub fn command_in_file(path: &str, files: &dyn Resolver) -> Option<Result<Command, CommandError>> {
    let text = read_text(files, path)?;
    let is_link = |command: &Command| command.program_name.is_some();
    Some(command_in_text(&text, files)).filter(|read| read.as_ref().is_ok_and(is_link))
}

/// Reads words that a shell has split. They stay as they are, unless they cannot be a command as
/// they stand and are plainly a piece of text.
pub fn command_in_words(mut words: Vec<String>, files: &dyn Resolver) -> Result<Command, CommandError> {
    let exists = |word: &str| files.identify(word.strip_prefix('@').unwrap_or(word)).is_some();
    if let [text] = &words[..]
        && text.contains(char::is_whitespace)
        && !exists(text)
    {
        return command_in_text(text, files);
    }
    // `$(cat args)` leaves these behind when Windows saved the file.
    let has_line_end =
        |word: &String| word.strip_suffix('\r').is_some_and(|path| !exists(word) && exists(path));
    let is_from_windows = words.first().is_some_and(|first| first.starts_with('\u{feff}'))
        || words.last().is_some_and(|last| last.ends_with('\r') && !exists(last))
            && (words.iter().any(has_line_end) || words.first().is_some_and(|first| first.ends_with('\r')));
    if is_from_windows {
        let tidy = |word: &String| word.trim_start_matches('\u{feff}').trim_end_matches('\r').to_owned();
        words = words.iter().map(tidy).filter(|word| !word.is_empty()).collect();
    }
    if words
        .first()
        .is_some_and(|first| matches!(first.as_str(), "cd" | ":") || log::is_compiler_cache(first))
    {
        let found = log::find_link_in_words(words);
        return Command::read(found.words, found.directory, files);
    }
    Command::read(words, None, files)
}
