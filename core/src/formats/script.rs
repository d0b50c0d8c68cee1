//! Linker scripts, as far as they name inputs: `INPUT(…)` and `GROUP(…)`, with `AS_NEEDED(…)`
//! inside them. Distributions install such scripts under the names of libraries.

use crate::model::ScriptList;

const COMMANDS: &str = "ASSERT ENTRY EXTERN FORCE_COMMON_ALLOCATION GROUP HIDDEN INCLUDE INPUT INSERT \
    MEMORY NOCROSSREFS OUTPUT OUTPUT_ARCH OUTPUT_FORMAT OVERWRITE_SECTIONS PHDRS PROVIDE PROVIDE_HIDDEN \
    REGION_ALIAS SEARCH_DIR SECTIONS STARTUP TARGET VERSION";

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Quoted(&'a str),
    Mark(char),
}

fn tokens(mut text: &str) -> impl Iterator<Item = Token<'_>> {
    const MARKS: [char; 6] = ['(', ')', '{', '}', ',', ';'];
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start();
            match (text.strip_prefix("/*"), text.strip_prefix('#')) {
                (Some(comment), _) => text = comment.split_once("*/")?.1,
                (_, Some(comment)) => text = comment.split_once('\n')?.1,
                _ => break,
            }
        }
        let first = text.chars().next()?;
        let (token, rest) = if first == '"' {
            text[1..].split_once('"').map(|(word, rest)| (Token::Quoted(word), rest))?
        } else if MARKS.contains(&first) {
            (Token::Mark(first), &text[1..])
        } else {
            let ends = |&(at, c): &(usize, char)| {
                c.is_whitespace() || MARKS.contains(&c) || text[at..].starts_with("/*")
            };
            let (word, rest) = text.split_at(text.char_indices().find(ends).map_or(text.len(), |(at, _)| at));
            (Token::Word(word), rest)
        };
        text = rest;
        Some(token)
    })
}

/// The lists of inputs, or `None` if the text is no linker script.
pub fn parse(text: &str) -> Option<Vec<ScriptList>> {
    use Token::{Mark, Quoted, Word};

    let is_command = |word| COMMANDS.split(' ').any(|command| command == word);
    match tokens(text).take(4).collect::<Vec<_>>()[..] {
        [Word("INCLUDE"), ..] | [Word(_), Word("="), Word(_), Mark(';')] => {}
        [Word(word), Mark('(' | '{'), ..] if is_command(word) => {}
        _ => return None,
    }
    let mut tokens = tokens(text).peekable();
    let mut lists = Vec::new();
    let mut depth = 0_u32;
    while let Some(token) = tokens.next() {
        match token {
            Word(command @ ("INPUT" | "GROUP")) if depth == 0 && tokens.next_if_eq(&Mark('(')).is_some() => {
                let mut words = Vec::new();
                depth = 1;
                while depth > 0 {
                    match tokens.next()? {
                        Mark('(') => depth += 1,
                        Mark(')') => depth -= 1,
                        Word("AS_NEEDED") | Mark(_) => {}
                        Word(word) | Quoted(word) => words.push(word.to_owned()),
                    }
                }
                lists.push(ScriptList { is_group: command == "GROUP", words });
            }
            Mark('(' | '{') => depth += 1,
            Mark(')' | '}') => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    Some(lists)
}
