//! `offlink shim`.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use offlink_core::RuleSet;
use offlink_core::internal::command::Command;
use offlink_core::internal::text::{directory_of, printable, shell_line, shell_word};

use super::link::Choices;
use crate::link::Llvm;
use crate::terminal;

/// The name that Clang looks for in a `-B` folder.
const WRAPPER: &str = "clang-linker-wrapper";

const HEADING: &str =
    "#!/bin/sh\n# Written by `offlink shim`: `clang -B` with this folder links through offlink.\n";

/// Sets up a folder so that `clang -B DIR` links through offlink
#[derive(clap::Args)]
pub struct Args {
    /// The folder, which is made if need be
    dir: PathBuf,

    #[command(flatten)]
    choices: Choices,
}

/// A path that means the same wherever the build runs.
fn absolute(path: &Path) -> Result<String> {
    let path = path::absolute(path)?;
    path.to_str().map(String::from).with_context(|| format!("{} is not UTF-8", path.display()))
}

fn script(choices: &Choices, llvm: &Llvm) -> Result<String> {
    choices.launcher_words()?;
    let remembered = [
        ("llvm-bin", Some(absolute(llvm.folder())?)),
        ("rules", choices.rules.map(|rules| rules.to_string())),
        ("cache-dir", choices.cache_dir().map(|folder| absolute(folder)).transpose()?),
        ("cache-size", choices.cache_size.map(|size| size.to_string())),
        ("launcher", choices.launcher.clone()),
        ("temp-dir", choices.temp_dir.as_deref().map(absolute).transpose()?),
    ];
    let options = remembered.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?)));
    let offlink = absolute(&env::current_exe().context("cannot tell where offlink is")?)?;
    Ok(format!("{HEADING}exec {} link {} -- {WRAPPER} \"$@\"\n", shell_word(&offlink), shell_line(options)))
}

/// The rules of the shim that a command links through, if that shim was given any.
pub fn remembered_rules(command: &Command) -> Option<RuleSet> {
    let after_flag =
        command.args.iter().filter(|arg| !arg.via_driver).filter_map(|arg| match &arg.words[..] {
            [flag, folder] if flag == "-B" => Some(folder.as_str()),
            [joined] => joined.strip_prefix("-B"),
            _ => None,
        });
    let own_folder = command.program_path.as_deref().filter(|path| path.ends_with(WRAPPER)).map(directory_of);
    let mut paths =
        after_flag.chain(own_folder).map(|folder| Path::new(&command.locate(folder)).join(WRAPPER));
    let script = fs::read_to_string(paths.find(|path| path.is_file())?).ok()?;
    shlex::split(script.strip_prefix(HEADING)?)?
        .iter()
        .find_map(|word| word.strip_prefix("--rules=")?.parse().ok())
}

/// By a rename, so that a build that is running never sees half a script.
fn install(script: &str, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o777)).tempfile_in(folder)?;
    file.write_all(script.as_bytes())?;
    file.persist(folder.join(WRAPPER))?;
    Ok(())
}

pub fn run(args: Args) -> Result<ExitCode> {
    let llvm = Llvm::find(args.choices.llvm_bin.as_deref(), None)?;
    let path = args.dir.join(WRAPPER);
    let is_ours = || fs::read(&path).is_ok_and(|bytes| bytes.starts_with(HEADING.as_bytes()));
    ensure!(
        path.symlink_metadata().is_err() || is_ours(),
        "{} exists and is no shim of offlink's; choose another folder",
        path.display()
    );
    install(&script(&args.choices, &llvm)?, &args.dir)
        .with_context(|| format!("cannot write {}", path.display()))?;
    let flag = shell_line(["-B", &absolute(&args.dir)?]);
    let advice = format!("Add {flag} to the link flags of clang {} ({}).", llvm.major, llvm.clang);
    terminal::print(&format!("{}\n", printable(&advice)))?;
    Ok(ExitCode::SUCCESS)
}
