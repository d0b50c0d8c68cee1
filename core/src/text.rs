//! Small pieces of prose, and the escapes that keep users' text inert wherever it is shown.

use std::borrow::Cow;

use crate::target::Family;

/// The C++ spelling of a symbol, or the symbol itself if it is not mangled. Back-references let a
/// short symbol stand for gigabytes of text, so one that grows unreasonably stays as it is.
pub fn demangle(symbol: &str) -> Cow<'_, str> {
    struct Bounded(String, usize);

    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() > self.1 { Err(std::fmt::Error) } else { Ok(()) }
        }
    }

    let mut out = Bounded(String::new(), 128 * symbol.len());
    let is_demangled = symbol.starts_with("_Z")
        && cpp_demangle::Symbol::new(symbol)
            .is_ok_and(|parsed| parsed.structured_demangle(&mut out, &Default::default()).is_ok());
    if is_demangled { out.0.into() } else { symbol.into() }
}

/// `1 image`, `2 images`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`; past `most` items, `a, b and 3 more`.
pub fn and_list<S: AsRef<str>>(items: impl IntoIterator<Item = S>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).map(|item| item.as_ref().into()).collect();
    match items.count() {
        0 => {}
        rest => shown.push(format!("{rest} more")),
    }
    match shown.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

/// `512 B`, `2.4 KiB`, `1.3 GiB`.
pub fn byte_size(bytes: u64) -> String {
    match ["KiB", "MiB", "GiB", "TiB"]
        .into_iter()
        .zip(1..)
        .filter(|(_, power)| bytes >> (10 * power) > 0)
        .last()
    {
        None => format!("{bytes} B"),
        Some((unit, power)) => format!("{:.1} {unit}", bytes as f64 / 1024f64.powi(power)),
    }
}

/// One line of text with control and direction characters spelled out, so that a name cannot
/// steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if steers(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// A word that a POSIX shell reads back unchanged.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    // The crate also quotes `=`, `,` and `+`, which would put quotes on most compiler flags.
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./=,:+@%".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.into();
    }
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or(word.into())
}

/// A command line that a POSIX shell splits back into `words`.
pub fn shell_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quoted: Vec<String> = words.into_iter().map(|word| shell_word(word.as_ref()).into_owned()).collect();
    quoted.join(" ")
}

/// The last component of a path, with either kind of slash.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The directory of a path with its final slash, or nothing for a bare name.
pub fn directory_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// `path` as seen from `directory`.
pub fn join_path(directory: &str, path: &str) -> String {
    let is_absolute =
        path.starts_with(['/', '\\']) || path.get(1..3).is_some_and(|s| s == ":\\" || s == ":/");
    if is_absolute || matches!(directory, "" | "." | "./") {
        path.into()
    } else if directory.ends_with(['/', '\\']) {
        format!("{directory}{path}")
    } else {
        format!("{directory}/{path}")
    }
}

/// What to call a target: its ID, or its triple if it has none.
pub fn target_label<'a>(triple: &'a str, arch: &'a str) -> &'a str {
    match (arch, triple) {
        ("", "") => "unknown",
        ("", _) => triple,
        // Clang calls every CPU target `generic`, which says less than its triple.
        ("generic", _) if !triple.is_empty() && Family::of(triple) == Family::Cpu => triple,
        _ => arch,
    }
}
