//! The host link, and what makes the result of `-r` fit to be linked again.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use anyhow::{Result, anyhow};
use md5::{Digest, Md5};
use offlink_core::RuleSet;
use offlink_core::internal::command::Meaning;
use offlink_core::internal::model::{File, OffloadKind, UnitId, UnitKind};
use offlink_core::internal::protocol::LinkEvent;

use super::Session;
use super::bundle::Bundle;
use super::hip_driver::FatbinSymbols;
use super::registration::entry_table;
use super::system::output::all_or_nothing;
use super::system::runner::read;
use super::system::tool::Tool;
use super::system::toolchain::on_search_path;

impl Session<'_> {
    /// The file that an argument leads the host linker to.
    pub fn file_of_arg(&self, arg: usize) -> Option<&File> {
        let file = match &self.command.args[arg].meaning {
            Meaning::Input(path) => *self.inventory.paths.get(path)?,
            Meaning::Library(_) | Meaning::LongLibrary(_) => {
                let mut reached = self.plan.host.inputs.iter().filter(|input| input.arg == arg);
                // A linker script leads to several.
                reached.next().filter(|_| reached.next().is_none())?.file
            }
            _ => return None,
        };
        Some(&self.inventory[file])
    }

    /// The images of a unit come in a bundle, not in offload binaries.
    fn is_bundled(&self, unit: UnitId) -> bool {
        self.inventory[unit].image_ids().any(|image| {
            let format = self.inventory.container_of(image).format;
            format.is_bundle()
        })
    }

    /// Whether an argument names only device code, which no host linker can read.
    pub fn is_device_input(&self, arg: usize) -> bool {
        let is_device_code = |unit: UnitId| match self.inventory[unit].kind {
            UnitKind::BareImage => true,
            UnitKind::BareContainer => !self.is_bundled(unit),
            _ => false,
        };
        self.plan.rules == RuleSet::Offlink
            && self
                .file_of_arg(arg)
                .is_some_and(|file| !file.units.is_empty() && file.unit_ids().all(is_device_code))
    }

    fn host_linker(&self) -> Result<String> {
        if let Some(path) = self.command.wrapper_values("linker-path").next_back() {
            let missing = |_| anyhow!("cannot find the host linker {path}; name another with --linker-path=");
            return self.unless_dry_run(which::which(path).map(|_| path.into()).map_err(missing), path);
        }
        let needs_lto = self.inventory.units.iter().any(|unit| unit.kind == UnitKind::HostBitcode);
        let (ld, lld) = (on_search_path("ld"), self.llvm.tool("ld.lld").ok());
        if needs_lto { lld.or(ld) } else { ld.or(lld) }
            .ok_or_else(|| anyhow!("cannot find the host linker ld; name one with --linker-path="))
    }

    /// The host link, and where the registration object goes in it.
    fn host_command(&self) -> Result<(Tool, usize)> {
        if let Some(driver) = self.hip_driver {
            // This driver hands every `-Wl,` word to the host linker, ours included.
            let is_ours = |word: &str| word.starts_with("--wrapper-") || word == "--dry-run";
            return Ok(driver.host_link(is_ours));
        }
        let (mut args, mut place) = (Vec::new(), None);
        for (index, arg) in self.command.args.iter().enumerate() {
            match &arg.meaning {
                Meaning::Wrapper { .. } => {}
                _ if arg.words == ["--"] || self.is_device_input(index) => {}
                Meaning::LongLibrary(name) if self.plan.rules != RuleSet::Offlink => {
                    args.extend(["-L".into(), name.clone()])
                }
                _ => args.extend(arg.words.iter().cloned()),
            }
            if matches!(arg.meaning, Meaning::Output(_)) {
                place.get_or_insert(args.len());
            }
        }
        Ok((Tool::new(self.host_linker()?).args(args), place.unwrap_or(0)))
    }

    /// With `-flto`, an object of the older HIP driver is itself a bundle. This gives the file with
    /// the host code of each, or `None` if it has none.
    fn host_parts(&self) -> Result<HashMap<&str, Option<String>>> {
        let mut parts = HashMap::new();
        if self.hip_driver.is_none() {
            return Ok(parts);
        }
        for (index, arg) in self.command.args.iter().enumerate() {
            let is_bundle =
                |unit: UnitId| self.inventory[unit].kind == UnitKind::BareContainer && self.is_bundled(unit);
            let (Meaning::Input(path), Some(file)) = (&arg.meaning, self.file_of_arg(index)) else {
                continue;
            };
            if file.is_archive() || !file.unit_ids().any(is_bundle) {
                continue;
            }
            let bundler = Tool::new(self.llvm_tool("clang-offload-bundler")?)
                .args(["-type=o".into(), format!("-input={path}")]);
            let ids = self.runner.query(bundler.clone().arg("-list"))?.log;
            let part = self.runner.temporary(&format!("host-part-{index}.o"));
            if let Some(id) = ids.lines().find(|id| id.starts_with("host-")) {
                self.runner.run(bundler.args([
                    "-unbundle".into(),
                    format!("-targets={id}"),
                    format!("-output={part}"),
                ]))?;
            }
            let has_code = self.options.mode.dry_run || fs::metadata(&part).is_ok_and(|file| file.len() > 0);
            parts.insert(path.as_str(), has_code.then_some(part));
        }
        Ok(parts)
    }

    fn joined_units(&self) -> BTreeSet<UnitId> {
        let inputs = self.plan.jobs.iter().flat_map(|job| &job.inputs);
        inputs.map(|input| self.inventory[input.image].unit).collect()
    }

    fn fatbin_symbols(&self) -> FatbinSymbols {
        let joined = self.joined_units();
        // The driver itself does not look into the host part of a bundle.
        let is_read = |unit: UnitId| {
            self.plan.rules == RuleSet::Offlink || self.inventory[unit].kind != UnitKind::BareContainer
        };
        let is_linked = |unit: UnitId| self.plan.host.takes(unit) || joined.contains(&unit);
        FatbinSymbols::undefined_in(
            self.inventory,
            self.inventory.unit_ids().filter(|&unit| is_linked(unit) && is_read(unit)),
        )
    }

    pub fn link_host(&self, bundles: &[Bundle]) -> Result<()> {
        let (mut linker, place) = self.host_command()?;
        let parts = self.host_parts()?;
        if !bundles.is_empty() {
            let symbols = self.hip_driver.map(|_| self.fatbin_symbols()).unwrap_or_default();
            linker.args.insert(place, self.registration_object(bundles, &symbols)?);
        }
        let host_part = |arg: String| parts.get(arg.as_str()).cloned().unwrap_or(Some(arg));
        linker.args = linker.args.into_iter().filter_map(host_part).collect();
        linker.keeps_stdout = !self.runner.console.prints_events();
        self.runner.console.event(&LinkEvent::HostLinkStarted);
        all_or_nothing(&self.options.output, || {
            self.runner.run(linker)?;
            let is_linked_again =
                self.command.is_relocatable() || self.command.has_driver_option("emit-static-lib");
            if is_linked_again { self.seal() } else { Ok(()) }
        })
    }

    /// Removes the device code that is now linked, so that no later link takes it again, and gives
    /// the entry table a name of its own, so that no later link registers it with other images.
    fn seal(&self) -> Result<()> {
        let (output, dry_run) = (&self.options.output, self.options.mode.dry_run);
        if !dry_run && !fs::metadata(output).is_ok_and(|file| file.is_file()) {
            return Ok(());
        }
        let mut objcopy = Tool::new(self.llvm_tool("llvm-objcopy")?);
        if self.hip_driver.is_some() {
            objcopy = objcopy.args(["--wildcard", "--remove-section=__CLANG_OFFLOAD_BUNDLE__*"]);
        } else {
            let digest = Md5::digest(if dry_run { Vec::new() } else { read(output)? });
            let suffix = digest.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
            let kinds = [OffloadKind::OpenMp, OffloadKind::Cuda, OffloadKind::Hip];
            objcopy = objcopy.arg("--remove-section=.llvm.offloading");
            for table in BTreeSet::from(kinds.map(|kind| entry_table(self.llvm.major, kind))) {
                objcopy = objcopy.args([
                    format!("--rename-section={table}={table}_{suffix:x}"),
                    format!("--redefine-sym=__start_{table}=__start_{table}_{suffix:x}"),
                    format!("--redefine-sym=__stop_{table}=__stop_{table}_{suffix:x}"),
                ]);
            }
        }
        self.runner.run(objcopy.args(["--", output]))
    }
}
