//! Response files: `@file`, `-Wl,@file` and nvcc's `--options-file`.

use std::io;

use super::options::{Dialect, DriverOption, Meaning};
use super::{CommandError, Program, recognise};
use crate::load::Resolver;
use crate::text::{decode_words, join_path};

const MAX_DEPTH: usize = 32;
const MAX_BYTES: u64 = 64 << 20;

/// A response file that is missing stays in the command, as an input that was not found.
pub fn expand(
    words: Vec<String>,
    directory: &str,
    files: &dyn Resolver,
) -> Result<Vec<String>, CommandError> {
    let is_nvcc =
        words.first().and_then(|first| recognise(first)).is_some_and(|known| known.program == Program::Nvcc);
    let mut expander = Expander { files, directory, is_nvcc, budget: MAX_BYTES, words: Vec::new() };
    expander.add(words, 0)?;
    Ok(expander.words)
}

struct Expander<'a> {
    files: &'a dyn Resolver,
    directory: &'a str,
    is_nvcc: bool,
    /// Bytes that may still be read, so that files which name each other cannot grow without end.
    budget: u64,
    words: Vec<String>,
}

impl Expander<'_> {
    fn add(&mut self, words: Vec<String>, depth: usize) -> Result<(), CommandError> {
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let names_file = |list: &&str| list.split(',').any(|part| part.starts_with('@'));
            if let Some(list) = word.strip_prefix("-Wl,").filter(names_file) {
                let parts = list.split(',').filter(|part| !part.is_empty());
                self.add_forwarded(parts.map(String::from).collect(), depth)?;
            } else if word.starts_with('@') && self.words.pop_if(|last| last == "-Xlinker").is_some() {
                self.add_forwarded(vec![word], depth)?;
            } else if let Some(list) = self.options_files(&word, &mut words) {
                self.add(list.split(',').map(|path| format!("@{path}")).collect(), depth)?;
            } else if let Some(path) = word.strip_prefix('@')
                && let Some(text) = self.read(path, depth)?
            {
                self.add(self.split(&text), depth + 1)?;
            } else {
                self.words.push(word);
            }
        }
        Ok(())
    }

    fn options_files(&self, word: &str, rest: &mut impl Iterator<Item = String>) -> Option<String> {
        let found = self.is_nvcc.then(|| Dialect::Nvcc.find(word))??;
        let is_it = found.spec.meaning == Meaning::Driver(DriverOption::OptionsFile);
        is_it.then(|| found.attached.map(String::from).or_else(|| rest.next()))?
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
        let source = match self.files.open(&join_path(self.directory, path)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened.map_err(|cause| error(cause.to_string()))?,
        };
        if depth >= MAX_DEPTH {
            return Err(error("it includes itself, directly or through another file".into()));
        }
        let too_large = || error(format!("the response files exceed {} MiB in all", MAX_BYTES >> 20));
        self.budget = self.budget.checked_sub(source.size().max(256)).ok_or_else(too_large)?;
        let mut bytes = vec![0; source.size() as usize];
        source.read_at(0, &mut bytes).map_err(|cause| error(cause.to_string()))?;
        let text = decode_words(&bytes).into_owned();
        if text.contains('\0') {
            return Err(error("it is not text".into()));
        }
        Ok(Some(text))
    }

    /// GNU quoting, unless that loses the backslashes of a path and so leads to no file. No tool
    /// escapes a letter, so such a file was written on Windows, where `/` means the same.
    fn split(&self, text: &str) -> Vec<String> {
        let exists = |path: &str| self.files.identify(&join_path(self.directory, path)).is_some();
        let is_mangled_path = |word: &String| {
            let escapes_letter = word.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric));
            escapes_letter && super::is_link_input_name(word) && !exists(&word.replace('\\', ""))
        };
        let as_on_windows = if text.contains('\\') { words_of(text, Quoting::Windows) } else { Vec::new() };
        match as_on_windows.iter().any(is_mangled_path) {
            true => as_on_windows
                .into_iter()
                .map(|word| if exists(&word) { word } else { word.replace('\\', "/") })
                .collect(),
            false => words_of(text, Quoting::Gnu),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    /// A backslash escapes any character, even inside single quotes.
    Gnu,
    /// A backslash escapes only a double quote, and single quotes are plain.
    Windows,
}

fn words_of(text: &str, quoting: Quoting) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let kept = match (c, quote) {
            // A line that ends in a backslash goes on.
            ('\\', None) if quoting == Quoting::Gnu && matches!(chars.peek(), Some('\r' | '\n')) => continue,
            ('\\', _) => chars.next_if(|&next| quoting == Quoting::Gnu || next == '"').or(Some(c)),
            (_, Some(closing)) if c == closing => quote.take().and(None),
            ('"' | '\'', None) if c == '"' || quoting == Quoting::Gnu => quote.replace(c).and(None),
            (' ' | '\t' | '\r' | '\n', None) => {
                words.extend(word.take());
                continue;
            }
            _ => Some(c),
        };
        word.get_or_insert_default().extend(kept);
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gnu_quoting_keeps_empty_words() {
        let words = words_of("a\\ b 'c d'\r\n\"e\\\"f\"g #h \\\r\n'i\\'j' \"\" ''", Quoting::Gnu);
        assert_eq!(words, ["a b", "c d", "e\"fg", "#h", "i'j", "", ""]);
    }

    #[test]
    fn windows_quoting_keeps_backslashes() {
        assert_eq!(words_of(r#"obj\a.o "my dir\it's.o""#, Quoting::Windows), [r"obj\a.o", r"my dir\it's.o"]);
    }
}
