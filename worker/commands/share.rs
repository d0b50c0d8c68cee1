//! `offlink share`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use offlink_core::internal::share::single_html;
use offlink_core::internal::share::{SavedReport, advice};
use offlink_core::internal::text::printable;

use super::serve::DEFAULT_PORT;
use super::subject::Subject;
use crate::{page, terminal};

/// Prints a link, or writes a file, that shows this link to others without its code
#[derive(clap::Args)]
pub struct Args {
    /// Replace paths and symbols with made-up names
    #[arg(long)]
    redact: bool,

    /// The copy of the page that the link opens [default: the one that `offlink serve` runs]
    #[arg(long, value_name = "URL", conflicts_with = "output")]
    base_url: Option<String>,

    /// Write a .json report, or an .html page that works offline, in place of a link
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    subject: Subject,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let saved = args.subject.saved_report()?;
    let saved = if args.redact { saved.redacted() } else { saved };
    match &args.output {
        Some(path) => write_report(&saved, path).with_context(|| path.display().to_string())?,
        None => print_link(&saved, args.base_url)?,
    }
    let hint = if args.redact { "Its paths and symbols are made up." } else { "--redact hides the names." };
    terminal::eprint(&format!("{} {hint}\n", saved.contents().sentence()));
    Ok(ExitCode::SUCCESS)
}

fn print_link(saved: &SavedReport, base_url: Option<String>) -> anyhow::Result<()> {
    let base_url = base_url.unwrap_or_else(|| format!("http://127.0.0.1:{DEFAULT_PORT}/"));
    // The address that `offlink serve` prints has its token in the fragment.
    let base_url = base_url.split('#').next().unwrap_or_default();
    let url = format!("{}#{}", printable(base_url), saved.to_fragment());
    terminal::print(&format!("{url}\n"))?;
    if let Some(sentence) = advice(url.len()).sentence() {
        terminal::eprint(&format!("{sentence} Add `-o report.json` or `-o report.html` for one.\n"));
    }
    Ok(())
}

fn write_report(saved: &SavedReport, path: &Path) -> anyhow::Result<()> {
    let text =
        match path.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
            Some("json") => saved.to_file(),
            Some("html" | "htm") => single_html(&page::unpacked, &saved.to_file())?,
            _ => bail!("a report's name ends in .json or .html"),
        };
    // An earlier report stays whole if this one cannot be written.
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    let mut file =
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}
