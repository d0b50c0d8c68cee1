//! Finds the link command in text pasted from a terminal or a build log.

use std::collections::{HashMap, HashSet};

use super::shell::{logical_lines, shell_line};
use crate::command::{CommandError, Dialect, Meaning, Program, is_tool, recognise};
use crate::text::{file_name, join_path};

/// One command, without whatever a shell or a build tool put before its program.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub directory: Option<String>,
    pub words: Vec<String>,
    has_open_quote: bool,
}

impl Invocation {
    fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    fn values<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.words.iter().filter_map(move |word| word.strip_prefix(prefix))
    }

    fn output(&self) -> Option<&str> {
        self.words.iter().skip_while(|word| *word != "-o").nth(1).map(String::as_str)
    }

    fn program(&self) -> Option<Program> {
        self.words.first().and_then(|word| recognise(word)).map(|known| known.program)
    }

    fn runs(&self, tool: &str) -> bool {
        self.words.first().is_some_and(|word| is_tool(word, tool))
    }

    /// Not a compilation, and not a step that the wrapper or a driver takes for one device.
    fn links_the_host(&self) -> bool {
        let not_links = ["-c", "-S", "-E", "-cc1", "-cc1as", "--emit-fatbin-only", "elf64_amdgpu"];
        let is_device_step = self.has("--no-default-config") && self.values("--target=").next().is_some();
        // `Debian clang version 22` and `ld returned 1 exit status` only mention a program.
        let names_files =
            self.words.iter().skip(1).any(|word| word.starts_with(['-', '@']) || word.contains('.'));
        let is_prose = self.words.get(1).is_some_and(|word| word == "version") || !names_files;
        self.program().is_some()
            && !is_prose
            && !is_device_step
            && !not_links.iter().any(|word| self.has(word))
    }
}

/// The last link in the text, since a build stops at its failure. Text with no link in it is
/// taken as bare arguments.
pub fn find_link(text: &str) -> Result<Invocation, CommandError> {
    let mut all = Vec::new();
    let mut directories = Vec::new();
    for line in logical_lines(text) {
        if let Some((_, directory)) = line.split_once(": Entering directory ") {
            directories.push(directory.trim().trim_matches(['\'', '`', '"', '‘', '’']).to_owned());
        } else if line.contains(": Leaving directory ") {
            directories.pop();
        } else {
            let line = shell_line(&line);
            let invocations = invocations(line.commands, directories.last().cloned());
            all.extend(
                invocations
                    .into_iter()
                    .map(|found| Invocation { has_open_quote: line.has_open_quote, ..found }),
            );
        }
    }
    let found = choose(all);
    if found.has_open_quote { Err(CommandError::OpenQuote) } else { Ok(found) }
}

/// The link among commands that a shell has split already.
pub fn find_link_in_words(words: Vec<String>) -> Invocation {
    let commands = words.split(|word| word == "&&" || word == ";").map(<[String]>::to_vec).collect();
    choose(invocations(commands, None))
}

fn invocations(commands: Vec<Vec<String>>, mut directory: Option<String>) -> Vec<Invocation> {
    let mut found = Vec::new();
    for mut words in commands {
        let preamble = words.iter().take_while(|word| is_preamble(word)).count();
        let launched = words.iter().skip(preamble).position(|word| recognise(word).is_some());
        // A launcher may have options of its own, as in `nice -n 5 clang`.
        let has_launcher = words[..preamble].iter().any(|word| is_launcher(word));
        words.drain(..preamble + launched.filter(|_| has_launcher).unwrap_or(0));
        match words.as_slice() {
            [] => {}
            [cd, .., target] if cd == "cd" => {
                directory = Some(join_path(&directory.unwrap_or_default(), target))
            }
            _ => found.push(Invocation { directory: directory.clone(), words, has_open_quote: false }),
        }
    }
    found
}

fn is_launcher(word: &str) -> bool {
    let launchers = ["bash", "env", "exec", "libtool", "nice", "sh", "srun", "sudo", "time"];
    is_compiler_cache(word) || launchers.contains(&file_name(word))
}

/// These pass a link on to the compiler unchanged.
pub fn is_compiler_cache(word: &str) -> bool {
    ["ccache", "distcc", "sccache"].contains(&file_name(word))
}

/// Prompts, progress counters, time stamps, labels, variables and launchers.
fn is_preamble(word: &str) -> bool {
    let is_variable = word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    });
    let is_counter = word.chars().all(|c| c.is_ascii_digit() || "[]/%#$>+:.-TZ".contains(c))
        && !word.starts_with(['-', '.']);
    is_variable
        || is_counter
        || is_launcher(word)
        || matches!(word, "libtool:" | "link:")
        || (word.ends_with('$') && !word.starts_with('-'))
}

fn choose(all: Vec<Invocation>) -> Invocation {
    let links = || all.iter().rev().filter(|invocation| invocation.links_the_host());
    // With `-v` a driver prints the host linker's line after its own.
    if let Some(link) = links().find(|link| link.program() != Some(Program::HostLinker)) {
        return link.clone();
    }
    if let Some(host_link) = links().next() {
        return older_hip_driver_line(&all, host_link).unwrap_or_else(|| host_link.clone());
    }
    Invocation {
        directory: all.first().and_then(|first| first.directory.clone()),
        has_open_quote: all.iter().any(|invocation| invocation.has_open_quote),
        words: all.into_iter().flat_map(|invocation| invocation.words).collect(),
    }
}

/// `clang++ --hip-link -###` prints only the steps, which name temporary files. This gives back a
/// driver line that would take those steps.
fn older_hip_driver_line(steps: &[Invocation], host_link: &Invocation) -> Option<Invocation> {
    let bundler_steps = || steps.iter().filter(|step| step.runs("clang-offload-bundler"));
    let targets = bundler_steps().rfind(|step| !step.has("-unbundle"))?.values("-targets=").next()?;
    let archs: Vec<&str> = targets.split(',').filter_map(|id| Some(id.split_once("amdhsa--")?.1)).collect();
    let originals: HashMap<&str, &str> = bundler_steps()
        .filter(|step| step.has("-unbundle"))
        .filter_map(|step| step.values("-output=").next().zip(step.values("-input=").next()))
        .collect();
    let unbundled: HashSet<&str> = bundler_steps().flat_map(|step| step.values("-input=")).collect();
    let is_assembler = |step: &&Invocation| step.words.iter().any(|word| word.ends_with(".mcin"));
    let fat_binary = steps.iter().rfind(is_assembler).and_then(Invocation::output);

    let mut words = ["clang++", "--hip-link", "-fgpu-rdc"].map(String::from).to_vec();
    words.push(format!("--offload-arch={}", archs.join(",")));
    words.push(format!("--ld-path={}", host_link.words[0]));
    let rest = host_link.words[1..].iter().filter(|word| Some(word.as_str()) != fat_binary);
    let rest = rest.map(|word| originals.get(word.as_str()).copied().unwrap_or(word));
    for arg in Dialect::Linker.parse(rest).iter() {
        let via_driver = match arg.meaning {
            Meaning::Input => !unbundled.contains(arg.value()),
            Meaning::Library
            | Meaning::SearchDir
            | Meaning::Output
            | Meaning::Relocatable
            | Meaning::Shared => false,
            _ => true,
        };
        words.extend(arg.clone().through_driver(via_driver).written());
    }
    Some(Invocation { words, ..host_link.clone() })
}
