//! The host object that embeds the bundles and registers them at start-up. It is C, so that `clang`
//! builds it for any host; the templates beside this file have `$NAME` gaps. Its own symbols are
//! local, so the objects of several `-r` links can meet in one program.

use std::collections::BTreeSet;
use std::iter::once;

use anyhow::Result;
use offlink_core::internal::model::OffloadKind;

use super::Session;
use super::bundle::Bundle;
use super::system::runner::write;
use super::system::tool::Tool;
use offlink_core::internal::command::WrapperOption;
use offlink_core::internal::steps::FatbinSymbols;
use offlink_core::internal::text::to_os_bytes;

/// A string for the assembler, whatever bytes it has.
fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'/' | b'.' | b'-' | b'_' => char::from(byte).into(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", to_os_bytes(text).iter().copied().map(escape).collect::<String>())
}

/// A C statement that assembles `lines` in a section.
fn in_section(section: &str, lines: &[String]) -> String {
    let text = format!(".pushsection {section}\n{}\n.popsection", lines.join("\n"));
    let literal = |line: &str| format!("\n  \"{}\\n\"", line.replace('\\', "\\\\").replace('"', "\\\""));
    format!("\n__asm__({});\n", text.lines().map(literal).collect::<String>())
}

/// Labels that other objects of this link, and no other library, resolve to.
fn exported(names: &BTreeSet<String>) -> impl Iterator<Item = String> {
    names.iter().map(|name| format!(".globl {name}\n.protected {name}\n.type {name},%object\n{name}:"))
}

fn filled(template: &str, gaps: &[(&str, &str)]) -> String {
    gaps.iter().fold(template.into(), |text, (gap, value)| text.replace(gap, value))
}

impl Session<'_> {
    /// Embeds a bundle, under the names that the older HIP driver's objects use too.
    fn embedding(&self, bundle: &Bundle, symbols: &FatbinSymbols) -> String {
        let (section, alignment) = match bundle.kind {
            OffloadKind::Hip => (".hip_fatbin,\"a\",%progbits", 4096),
            OffloadKind::Cuda => (".nv_fatbin,\"a\",%progbits", 16),
            _ if self.command.is_relocatable() => (".llvm.offloading.relocatable,\"a\",%llvm_offloading", 8),
            _ => (".llvm.offloading,\"a\",%llvm_offloading", 8),
        };
        let kind = bundle.kind.name();
        let mut lines = vec![format!(".balign {alignment}"), format!("offlink_{kind}_bundle:")];
        lines.extend(exported(&symbols.bundle));
        lines.push(format!(".incbin {}", quoted(&bundle.file)));
        let mut source = in_section(section, &lines);
        if !symbols.handle.is_empty() {
            let lines = once(".balign 8".into()).chain(exported(&symbols.handle)).chain([".zero 8".into()]);
            source += &in_section(".bss,\"aw\",%nobits", &lines.collect::<Vec<_>>());
        }
        source + &format!("extern HIDDEN const char offlink_{kind}_bundle[];\n")
    }

    fn constructor(&self, bundle: &Bundle) -> String {
        let table = self.driven.entry_table.section(bundle.kind);
        // The linker defines a section's bounds only if the section exists.
        let mut source = in_section(&format!("{table},\"aw\",%progbits"), &[".balign 8".into()]);
        source += &format!("extern HIDDEN struct entry __start_{table}[], __stop_{table}[];\n");
        let for_fatbin = |runtime: &str, magic, section, is_hip| {
            let gaps =
                [("$RUNTIME", runtime), ("$MAGIC", magic), ("$HEADER_SECTION", section), ("$IS_HIP", is_hip)];
            filled(include_str!("fatbin.c"), &gaps)
        };
        source += &match bundle.kind {
            OffloadKind::Hip => {
                for_fatbin(&self.driven.hip_kind.to_string(), "0x48495046", ".hipFatBinSegment", "1")
            }
            OffloadKind::Cuda => for_fatbin("2", "0x466243b1", ".nvFatBinSegment", "0"),
            _ => {
                let images: String =
                    bundle.payloads.iter().map(|(start, end)| format!("IMAGE({start}, {end})")).collect();
                filled(include_str!("openmp.c"), &[("$IMAGES", &images)])
            }
        };
        filled(&source, &[("$KIND", bundle.kind.name()), ("$TABLE", table)])
    }

    /// Builds the object and returns its path.
    pub fn registration_object(&self, bundles: &[Bundle], symbols: &FatbinSymbols) -> Result<String> {
        let mut source = String::from(include_str!("prelude.c"));
        for bundle in bundles {
            source += &self.embedding(bundle, symbols);
            // Objects of the older HIP driver have constructors of their own.
            if self.hip_driver.is_none() {
                source += &self.constructor(bundle);
            }
        }
        let stem = self.runner.intermediate(&format!("{}.registration", self.output_stem()));
        let (source_file, object) = (format!("{stem}.c"), format!("{stem}.o"));
        write(&source_file, source)?;
        let host_triple =
            self.hip_driver.and_then(|driver| driver.host_triple()).or(self.options.host_triple.as_deref());
        let clang = Tool::new(&self.llvm.clang)
            .args([
                "--no-default-config",
                "-fPIC",
                "-ffreestanding",
                "-nostdinc",
                "-fno-ident",
                "-fno-addrsig",
                "-w",
            ])
            .args(host_triple.map(|triple| format!("--target={triple}")))
            .arg(source_file);
        if self.command.args.has(WrapperOption::PrintWrappedModule) {
            let ran = self.runner.query(clang.clone().args(["-S", "-emit-llvm", "-o", "-"]))?;
            self.runner.console.log(&ran.log);
        }
        self.runner.run(clang.args(["-c", "-o", &object]))?;
        Ok(object)
    }
}
