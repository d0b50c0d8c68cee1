//! Words as a shell wants them.

use std::borrow::Cow;

use super::to_os_bytes;

/// A word that a POSIX shell reads back unchanged.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    // The crate also quotes `=`, `,` and `+`, which would put quotes on most compiler flags.
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./=,:+@%".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.into();
    }
    match to_os_bytes(word) {
        bytes if *bytes != *word.as_bytes() => format!("$'{}'", bytes.escape_ascii()).into(),
        _ => shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or(word.into()),
    }
}

/// A command line that a POSIX shell splits back into `words`.
pub fn shell_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quoted: Vec<String> = words.into_iter().map(|word| shell_word(word.as_ref()).into_owned()).collect();
    quoted.join(" ")
}
