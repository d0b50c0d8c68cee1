//! The host link, and what makes the result of `-r` fit to be linked again.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use crate::server::protocol::LinkEvent;
use anyhow::{Result, anyhow};
use md5::{Digest, Md5};
use offlink_core::internal::command::{Dialect, DriverOption, Meaning, WrapperOption};
use offlink_core::internal::model::{OffloadKind, UnitId, UnitKind};

use super::Session;
use super::bundle::Bundle;
use super::system::output::all_or_nothing;
use super::system::runner::read;
use super::system::tool::Tool;
use super::system::toolchain::on_search_path;
use crate::os::native;

impl Session<'_> {
    fn host_linker(&self) -> Result<String> {
        if let Some(path) = self.command.args.last_value(WrapperOption::LinkerPath) {
            let missing = |_| anyhow!("cannot find the host linker {path}; name another with --linker-path=");
            return self
                .unless_dry_run(which::which(native(path)).map(|_| path.into()).map_err(missing), path);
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
            let is_ours = |word: &str| {
                use WrapperOption::{DryRun, Jobs, TimeTrace, TimeTraceGranularity, Verbose};
                Dialect::Wrapper.find(word).is_some_and(|found| {
                    matches!(
                        found.spec.meaning,
                        Meaning::Wrapper(DryRun | Jobs | TimeTrace | TimeTraceGranularity | Verbose)
                    )
                })
            };
            return Ok(driver.host_link(is_ours));
        }
        let (args, place) = self.host_linker_args();
        Ok((Tool::new(self.host_linker()?).args(args), place))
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
            let (Some(path), Some(file)) = (arg.path(), self.file_of_arg(index)) else {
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
            let has_code =
                self.options.mode.dry_run || fs::metadata(native(&part)).is_ok_and(|file| file.len() > 0);
            parts.insert(path, has_code.then_some(part));
        }
        Ok(parts)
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
                self.command.is_relocatable() || self.command.args.has(DriverOption::EmitStaticLib);
            if is_linked_again { self.seal() } else { Ok(()) }
        })
    }

    /// Removes the device code that is now linked, so that no later link takes it again, and gives
    /// the entry table a name of its own, so that no later link registers it with other images.
    fn seal(&self) -> Result<()> {
        let (output, dry_run) = (&self.options.output, self.options.mode.dry_run);
        if !dry_run && !fs::metadata(native(output)).is_ok_and(|file| file.is_file()) {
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
            for table in BTreeSet::from(kinds.map(|kind| self.driven.entry_table.section(kind))) {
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
