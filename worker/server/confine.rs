//! Rewrites a command from a page into one that is safe to run beside uploaded files.
//!
//! Many linker options run code or name paths, so nothing is passed on: the new command is built
//! from the options that the table says can touch nothing, and from names made up here.
//! Linker scripts are replaced by the files that they name, so no linker ever reads one.

use offlink_core::RuleSet;
use offlink_core::internal::command::{Arg, DeviceStep, Dialect, Meaning, Program, Reach, WrapperOption};
use offlink_core::internal::model::{FileId, FileKind, ImageFormat, Inventory, OffloadKind, Stage, UnitKind};
use offlink_core::internal::plan::Link;
use offlink_core::internal::plan::{Plan, is_system_library};
use offlink_core::internal::target::Family;
use offlink_core::internal::text::{and_list, file_name, shell_line};

/// The only libraries that a device link may name, all of which come with the compiler.
const DEVICE_LIBRARIES: &[&str] = &["c", "m", "ompdevice"];

pub struct Confined {
    pub words: Vec<String>,
    /// Where each uploaded file has to be put, relative to the folder that the command runs in.
    pub layout: Vec<(String, FileId)>,
    pub output: String,
    /// What the original had and this command does not.
    dropped: Vec<String>,
}

fn is_plain(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "_+-:,=".contains(c))
}

/// A file name that no tool takes for an option, a response file or a path.
fn safe_name(path: &str) -> String {
    let safe = |c: char| if c.is_alphanumeric() || "._+".contains(c) { c } else { '_' };
    let name: String = file_name(path).trim_start_matches('.').chars().take(100).map(safe).collect();
    if name.is_empty() { "file".into() } else { name }
}

/// `link`'s paths must be bound to the uploaded files alone. An `Err` says why it cannot be run.
pub fn confine(link: &Link) -> Result<Confined, String> {
    let (command, inventory) = (&link.command, &*link.inventory);
    let step = link.device_step(None);
    if step == DeviceStep::None {
        return Err("this command runs no device link".into());
    }
    let plan = link.plan(if step == DeviceStep::HipDriver { RuleSet::HipBundler } else { RuleSet::Offlink });
    let missing = plan.unresolved.iter().filter(|file| !file.is_system).map(|file| file.name.as_str());
    let missing = and_list(missing.chain(command.sources()), 5);
    if !missing.is_empty() {
        return Err(format!(
            "a link from the page uses only dropped objects and libraries, and lacks {missing}"
        ));
    }

    let has_main = inventory.names.find("main").is_some_and(|main| {
        let mut symbols = inventory.units.iter().flat_map(|unit| &unit.host.symbols);
        symbols.any(|symbol| symbol.name == main && symbol.is_definition())
    });
    let is_device_only = command.args.has(WrapperOption::DeviceOnly);
    let is_program = has_main && !command.is_shared() && !command.is_relocatable();
    let default_output = match () {
        () if is_device_only => "device.bin",
        () if command.is_relocatable() => "part.o",
        () if is_program => "a.out",
        () => "out.so",
    };
    let output = format!("out/{}", safe_name(command.output().unwrap_or(default_output)));
    let mut confined = Confined { words: Vec::new(), layout: Vec::new(), output, dropped: Vec::new() };

    if !is_device_only {
        confined.words.push("clang++".into());
        confined.add_implied_flags(link, &plan, step, is_program);
    }
    confined.words.extend(["-o".into(), confined.output.clone(), "-Llib".into()]);
    for (index, arg) in command.args.iter().enumerate() {
        confined.add(link, &plan, index, arg)?;
    }
    if !is_device_only && !command.is_relocatable() {
        confined.add_runtimes(inventory, is_program && !command.is_driver());
    }
    confined.layout.iter().try_for_each(|&(_, file)| check_contents(inventory, file))?;
    Ok(confined)
}

impl Confined {
    /// What to tell the user before the link's own messages.
    pub fn preamble(&self) -> String {
        let dropped = match self.dropped.is_empty() {
            true => String::new(),
            false => format!(
                "Left out, because a link from the page takes few options: {}\n",
                shell_line(&self.dropped)
            ),
        };
        format!("{dropped}$ offlink link -- {}\n", shell_line(&self.words))
    }

    /// The server's own driver supplies the start files and system libraries that nobody uploads.
    fn add_implied_flags(&mut self, link: &Link, plan: &Plan, step: DeviceStep, is_program: bool) {
        let command = &link.command;
        if command.program == Program::Hipcc {
            self.words.push("--hip-link".into());
        }
        if command.is_driver() {
            return;
        }
        if !is_program && !command.is_shared() && !command.is_relocatable() && command.output().is_none() {
            self.words.push("-shared".into());
        }
        if step == DeviceStep::HipDriver {
            self.words.extend(["--hip-link", "-fgpu-rdc", "-no-hip-rt"].map(String::from));
            self.words.extend(
                plan.jobs
                    .iter()
                    .filter(|job| is_plain(&job.arch))
                    .map(|job| format!("--offload-arch={}", job.arch)),
            );
        } else {
            self.words.push("--offload-link".into());
        }
    }

    fn add_runtimes(&mut self, inventory: &Inventory, needs_vendor_runtimes: bool) {
        let has = |kind| inventory.images.iter().any(|image| image.kind == kind);
        if has(OffloadKind::OpenMp) {
            self.words.extend(["-fopenmp", "-lomptarget", "-frtlib-add-rpath"].map(String::from));
        }
        for (kind, library) in [(OffloadKind::Hip, "-lamdhip64"), (OffloadKind::Cuda, "-lcudart")] {
            self.words.extend((needs_vendor_runtimes && has(kind)).then(|| library.into()));
        }
    }

    fn add_linker_words(&mut self, words: &[String]) {
        let via_driver = self.words[0] == "clang++";
        self.words.extend(
            Dialect::Wrapper
                .parse(words)
                .iter()
                .flat_map(|arg| arg.clone().through_driver(via_driver).written()),
        );
    }

    fn add(&mut self, link: &Link, plan: &Plan, index: usize, arg: &Arg) -> Result<(), String> {
        let inventory = &link.inventory;
        let (files, name) = (plan.host.inputs_of(index).iter().map(|input| input.file), arg.value());
        let is_script = |file: &FileId| matches!(inventory[*file].kind, FileKind::Script(_));
        let has_script = files.clone().any(|file| is_script(&file));
        let is_bare = arg.words.iter().all(|word| is_plain(word));
        match arg.meaning {
            Meaning::Library if files.clone().next().is_none() && is_bare => {
                self.words.push(format!("-l{name}"))
            }
            // Both forms of a library are laid out, since which one a link takes is part of what it shows.
            Meaning::Library if !has_script && is_bare && !name.starts_with(':') => {
                for form in [format!("lib{name}.so"), format!("lib{name}.a")] {
                    let found = link
                        .paths
                        .files
                        .iter()
                        .find(|(path, file)| file_name(path) == form && !is_script(file));
                    self.layout.extend(found.map(|(_, &file)| (format!("lib/{form}"), file)));
                }
                self.words.push(format!("-l{name}"));
            }
            Meaning::Input if is_system_library(name) => {}
            Meaning::Input | Meaning::Library | Meaning::LongLibrary => {
                if has_script {
                    self.add_linker_words(&["--start-group".into()]);
                }
                for file in files.filter(|file| !is_script(file)) {
                    let path = format!("in{}/{}", file.0, input_name(inventory, file));
                    self.words.push(path.clone());
                    self.layout.push((path, file));
                }
                if has_script {
                    self.add_linker_words(&["--end-group".into()]);
                }
            }
            Meaning::Script => {
                return Err(format!("{name}: a link from the page cannot use a linker script's layout"));
            }
            Meaning::Output | Meaning::SearchDir => {}
            Meaning::Shared => self.words.push("-shared".into()),
            Meaning::Relocatable => self.words.push("-r".into()),
            Meaning::WholeArchive(_)
            | Meaning::StaticOnly(_)
            | Meaning::PushState
            | Meaning::PopState
            | Meaning::Group(_) => {
                self.add_linker_words(&arg.words);
            }
            Meaning::Undefined if is_bare && !name.starts_with('-') => {
                self.add_linker_words(&[format!("--undefined={name}")])
            }
            // `native` would run a program that probes the GPUs.
            _ if name.contains("native") => self.dropped.extend(arg.written()),
            _ if is_bare && is_harmless(arg) && link.command.is_driver() && !arg.via_driver => {
                self.words.extend(arg.words.clone())
            }
            _ if is_bare && is_harmless(arg) && matches!(arg.meaning, Meaning::Wrapper(_)) => {
                self.add_linker_words(&arg.words)
            }
            _ if is_bare && is_harmless(arg) && is_about_symbols(arg) => self.add_linker_words(&arg.words),
            _ => self.dropped.extend(arg.written()),
        }
        Ok(())
    }
}

/// Of a linker's options only these matter to a link that brings its own start files and libraries.
fn is_about_symbols(arg: &Arg) -> bool {
    use Meaning::{AllowDuplicates, GcSections, NoUndefined, UnresolvedSymbols, WarnUnresolved};
    matches!(
        arg.meaning,
        AllowDuplicates(_) | GcSections(_) | NoUndefined | UnresolvedSymbols | WarnUnresolved(_)
    )
}

fn is_harmless(arg: &Arg) -> bool {
    let is_inert = |arg: &Arg| match arg.meaning {
        Meaning::Library => DEVICE_LIBRARIES.contains(&arg.value()),
        Meaning::Input
        | Meaning::Source
        | Meaning::Output
        | Meaning::SearchDir
        | Meaning::LongLibrary
        | Meaning::Rpath => false,
        _ => arg.spec.reach == Reach::Nothing,
    };
    match arg.forwarded() {
        // Alone, so that it cannot make the next word its value.
        Some((dialect, _, word)) => {
            dialect.parse([word]).iter().all(is_inert) && dialect.find(word).is_some()
        }
        None => is_inert(arg),
    }
}

/// A driver goes by the extension, and would compile or assemble a file with another.
fn input_name(inventory: &Inventory, file: FileId) -> String {
    let name = safe_name(&inventory[file].path);
    let is_shared = inventory[file].unit_ids().any(|unit| inventory[unit].kind == UnitKind::ElfShared);
    let extension = if inventory[file].is_archive() {
        ".a"
    } else if is_shared {
        ".so"
    } else {
        ".o"
    };
    if name.ends_with(extension) { name } else { name + extension }
}

/// A linker takes any file that it does not recognise for a script, and a script can name any path.
fn check_contents(inventory: &Inventory, file: FileId) -> Result<(), String> {
    if let Some(damage) = inventory.damage.iter().find(|damage| damage.file == file) {
        return Err(format!("{}: {}", inventory[file].path, damage.cause));
    }
    for unit in inventory[file].unit_ids() {
        let refuse = |what: &str| Err(format!("{}: {what}", inventory.unit_label(unit)));
        let is_in_regular_archive = inventory[file].kind == FileKind::Archive { thin: false };
        if inventory[unit].kind == UnitKind::Unrecognised && !is_in_regular_archive {
            return refuse("it is not an object or a library");
        }
        for image in inventory[unit].image_ids() {
            let is_linkable = inventory.container_of(image).stage == Stage::Linkable;
            let image = &inventory[image];
            let is_known = match image.format {
                ImageFormat::Unknown | ImageFormat::LtoIr => false,
                ImageFormat::Ptx => Family::of(&image.triple) == Family::Nvptx,
                _ => true,
            };
            if is_linkable && !(is_known && is_plain(&image.triple) && is_plain(&image.arch)) {
                return refuse(
                    "it holds device code of a kind or target that a link from the page does not take",
                );
            }
        }
    }
    Ok(())
}
