//! C++ names.

use std::borrow::Cow;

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
