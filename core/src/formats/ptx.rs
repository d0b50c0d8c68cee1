//! PTX, NVIDIA's assembly text. Declarations lie outside all braces and may span lines, so it is
//! read as tokens. Any word of a body or an initializer that names a symbol is a use of it.

use foldhash::HashMap;

use super::graph::Graph;
use super::image::{Context, producer_in};
use super::region::{string_at, text};
use super::{Result, fault};
use crate::model::{Binding, Definition, ImageFacts, Symbol, SymbolKind};

pub fn triple(is_64_bit: bool) -> &'static str {
    if is_64_bit { "nvptx64-nvidia-cuda" } else { "nvptx-nvidia-cuda" }
}

/// Words, directives and single marks, without comments and strings.
struct Tokens<'a>(&'a [u8]);

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%')
}

fn is_name(token: &[u8]) -> bool {
    is_in_word(token[0]) && !token[0].is_ascii_digit()
}

impl<'a> Tokens<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self(string_at(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), 0))
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        loop {
            let rest = self.0.trim_ascii_start();
            self.0 = &[];
            self.0 = match rest {
                [] => return None,
                [b'/', b'/', comment @ ..] => &comment[memchr::memchr(b'\n', comment)?..],
                [b'/', b'*', comment @ ..] => &comment[memchr::memmem::find(comment, b"*/")? + 2..],
                [b'"', string @ ..] => &string[memchr::memchr2(b'"', b'\n', string)? + 1..],
                [first, others @ ..] => {
                    let is_word = *first == b'.' || is_in_word(*first);
                    let length = others.iter().take_while(|&&byte| is_word && is_in_word(byte)).count();
                    let (token, rest) = rest.split_at(1 + length);
                    self.0 = rest;
                    return Some(token);
                }
            };
        }
    }
}

pub fn target(bytes: &[u8]) -> Result<(String, String)> {
    let head: Vec<&[u8]> = Tokens::new(bytes).take(32).collect();
    let arch = head.iter().find(|token| token.starts_with(b"sm_") || token.starts_with(b"compute_"));
    let is_64_bit = head.windows(2).any(|pair| pair[0] == b".address_size" && pair[1] == b"64");
    Ok((triple(is_64_bit).into(), arch.map(|arch| text(arch).replace("compute_", "sm_")).unwrap_or_default()))
}

pub fn starts(bytes: &[u8]) -> bool {
    Tokens::new(bytes).next() == Some(b".version")
}

struct Parser<'a, 'b, 'c> {
    tokens: Tokens<'a>,
    context: &'b mut Context<'c>,
    symbols: Vec<Symbol>,
    indices: HashMap<&'a [u8], u32>,
    /// PTX declares a name before any use, so a word is looked up as it is met.
    edges: Vec<(u32, u32)>,
}

impl<'a> Parser<'a, '_, '_> {
    fn next(&mut self) -> Result<&'a [u8]> {
        self.tokens.next().ok_or_else(|| fault!("the PTX ends in the middle of a declaration"))
    }

    fn read_all(&mut self) -> Result<()> {
        let mut linkage: &[u8] = b"";
        while let Some(token) = self.tokens.next() {
            match token {
                b".visible" | b".weak" | b".common" | b".extern" => {
                    linkage = token;
                    continue;
                }
                b".entry" => self.function(linkage, SymbolKind::Kernel)?,
                b".func" => self.function(linkage, SymbolKind::Function)?,
                b".global" | b".const" | b".tex" => self.variables(linkage, SymbolKind::Variable)?,
                b".shared" => self.variables(linkage, SymbolKind::SharedMemory)?,
                b".alias" => self.alias()?,
                b"{" => self.group(None)?,
                _ => {}
            }
            linkage = b"";
        }
        Ok(())
    }

    /// Reads to the bracket that closes the one just read.
    fn group(&mut self, user: Option<u32>) -> Result<()> {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.next()? {
                b"{" | b"(" | b"[" => depth += 1,
                b"}" | b")" | b"]" => depth -= 1,
                token => self.note_use(user, token),
            }
        }
        Ok(())
    }

    fn note_use(&mut self, user: Option<u32>, token: &[u8]) {
        if let Some(user) = user.filter(|_| self.context.wants_details() && is_name(token)) {
            self.edges.extend(self.indices.get(token).map(|&used| (user, used)));
        }
    }

    /// The next name, past result lists, attributes and types.
    fn name(&mut self) -> Result<&'a [u8]> {
        loop {
            match self.next()? {
                b"(" => self.group(None)?,
                token if is_name(token) => return Ok(token),
                _ => {}
            }
        }
    }

    fn declare(&mut self, name: &'a [u8], linkage: &[u8], kind: SymbolKind, is_defined: bool) -> u32 {
        let (definition, binding) = match linkage {
            b".extern" => (Definition::Undefined, Binding::Global),
            b".common" => (Definition::Common, Binding::Global),
            b".visible" => (Definition::Defined, Binding::Global),
            b".weak" => (Definition::Defined, Binding::Weak),
            _ => (Definition::Defined, Binding::Local),
        };
        let definition = if is_defined { definition } else { Definition::Undefined };
        let symbol = Symbol::new(self.context.name(name), definition, binding, kind);
        let index = *self.indices.entry(name).or_insert(self.symbols.len() as u32);
        match self.symbols.get_mut(index as usize) {
            None => self.symbols.push(symbol),
            Some(earlier) if definition != Definition::Undefined => *earlier = symbol,
            Some(_) => {}
        }
        index
    }

    fn function(&mut self, linkage: &[u8], kind: SymbolKind) -> Result<()> {
        let name = self.name()?;
        loop {
            match self.next()? {
                b"(" => self.group(None)?,
                // A pragma before the body has a semicolon of its own.
                b".pragma" => while self.next()? != b";" {},
                b";" => {
                    self.declare(name, linkage, kind, false);
                    return Ok(());
                }
                b"{" => {
                    let index = self.declare(name, linkage, kind, true);
                    return self.group(Some(index));
                }
                _ => {}
            }
        }
    }

    fn variables(&mut self, linkage: &[u8], kind: SymbolKind) -> Result<()> {
        loop {
            let name = self.name()?;
            let index = Some(self.declare(name, linkage, kind, true));
            loop {
                match self.next()? {
                    b";" => return Ok(()),
                    b"," => break,
                    b"{" | b"(" | b"[" => self.group(index)?,
                    token => self.note_use(index, token),
                }
            }
        }
    }

    fn alias(&mut self) -> Result<()> {
        let (alias, target) = (self.name()?, self.name()?);
        if let Some(&index) = self.indices.get(alias) {
            self.symbols[index as usize].definition = Definition::Defined;
            self.note_use(Some(index), target);
        }
        Ok(())
    }
}

pub fn facts(bytes: &[u8], context: &mut Context) -> Result<ImageFacts> {
    let tokens = Tokens::new(bytes);
    let mut parser =
        Parser { tokens, context, symbols: Vec::new(), indices: HashMap::default(), edges: Vec::new() };
    parser.read_all()?;
    let mut graph = Graph::new(parser.symbols.len());
    parser.edges.iter().for_each(|&(user, used)| graph.add(user, used));
    let banner = &bytes[..bytes.len().min(1024)];
    let is_from_llvm = memchr::memmem::find(banner, b"Generated by LLVM").is_some();
    Ok(ImageFacts {
        relocatable: true,
        producer: producer_in(banner).or_else(|| is_from_llvm.then(|| "LLVM".into())),
        uses: if parser.context.wants_details() { graph.finish() } else { None },
        symbols: parser.symbols,
        ..ImageFacts::default()
    })
}
