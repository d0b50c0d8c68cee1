//! `offlink list`.

use crate::os::any_word;
use offlink_core::internal::load::{Loader, deepen};
use std::fs;
use std::process::ExitCode;

use crate::os::native;
use anyhow::anyhow;
use offlink_core::internal::analysis::contents::{self, Options};
use offlink_core::internal::findings::damage_diagnostics;
use offlink_core::internal::model::{Depth, Inventory};
use offlink_core::internal::report::{Listing, diagnostics, listing_text};
use offlink_core::internal::runtime::Gpu;

use crate::files::FileSystem;
use crate::terminal;

/// Shows what device code is inside files
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Show every image, with its place and producer
    #[arg(long)]
    images: bool,
    /// Show the symbols of every image
    #[arg(long)]
    symbols: bool,
    /// Show the kernels by target, with their registers and memory
    #[arg(long)]
    kernels: bool,
    /// Check that the code runs on a GPU such as gfx90a:xnack+ or sm_89, and exit 1 if not
    #[arg(long, value_name = "TARGET")]
    gpu: Option<Gpu>,
    /// Objects, archives, libraries, programs, containers or images
    #[arg(required = true, value_name = "FILE", value_parser = any_word())]
    files: Vec<String>,
}

/// Files that were named on the command line, read as far as that was possible.
pub struct Inputs {
    pub inventory: Inventory,
    all_are_readable: bool,
}

impl Inputs {
    /// Reports at once the files that are missing or of no known format.
    pub fn load(paths: &[String]) -> Self {
        let mut loader = Loader::new(&FileSystem, Depth::Containers);
        let mut all_are_readable = true;
        for path in paths {
            let (file, inventory) = (loader.load(path), &loader.inventory);
            let cause = match file {
                Some(file) if contents::is_readable(inventory, file) => continue,
                Some(file) if inventory.damage.iter().any(|damage| damage.file == file) => None,
                Some(file) => Some(contents::describe_file(inventory, file)),
                None => Some(why_absent(path)),
            };
            if let Some(cause) = cause {
                terminal::error(&anyhow!("{path}: {cause}"));
            }
            all_are_readable = false;
        }
        Self { inventory: loader.inventory, all_are_readable }
    }

    /// 2 if a whole file was unreadable, and 1 if part of one was or `has_failed` is set.
    pub fn status(&self, has_failed: bool) -> ExitCode {
        match self.all_are_readable {
            true => u8::from(has_failed || !self.inventory.damage.is_empty()).into(),
            false => 2.into(),
        }
    }
}

fn why_absent(path: &str) -> String {
    match fs::metadata(native(path)) {
        Ok(metadata) if metadata.is_dir() => "it is a directory; name the files in it".into(),
        Ok(_) => "it is not a regular file".into(),
        Err(error) => error.to_string(),
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let options =
        Options { images: args.images, symbols: args.symbols, kernels: args.kernels, gpu: args.gpu };
    let mut inputs = Inputs::load(&args.files);
    let inventory = &mut inputs.inventory;
    let images: Vec<_> = inventory.image_ids().collect();
    deepen(inventory, &FileSystem, options.depth(), &images);
    let findings = damage_diagnostics(inventory);
    if args.json {
        terminal::print_json(&Listing::new(inventory, &options, &findings))?;
    } else {
        terminal::print(&listing_text(inventory, &options))?;
        terminal::eprint(&diagnostics(&findings));
    }
    let misses_gpu = options.gpu.is_some_and(|gpu| !gpu.runs_everything(inventory));
    Ok(inputs.status(misses_gpu))
}
