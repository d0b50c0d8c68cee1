//! Finds the files that a device linker's command line names. An option that is not known here
//! may read or write any file, so a line that has one is not cached.

use anyhow::{Context, Result, bail};

/// Options that name no file, without their dashes. They have no value, or one after `=`.
const PLAIN: &str = "Bdynamic Bno-symbolic Bsymbolic Bsymbolic-functions ( ) E S X g s shared v x \
    allow-multiple-definition allow-shlib-undefined as-needed build-id compress-debug-sections demangle \
    discard-all discard-locals discard-none eh-frame-hdr emit-relocs enable-new-dtags disable-new-dtags \
    end-group error-limit exclude-libs export-dynamic export-dynamic-symbol fatal-warnings fix-cortex-a53-843419 \
    gc-sections hash-style icf lto-emit-llvm lto-newpm-passes lto-partitions no-as-needed no-demangle \
    no-gc-sections no-undefined no-whole-archive pop-state push-state start-group strip-all strip-debug \
    threads thinlto-jobs unresolved-symbols verbose warn-unresolved-symbols whole-archive EL EB \
    cuda-path ptxas-path";

/// Options whose value, which may be the next word, names no file that is read.
const PLAIN_WITH_VALUE: &str = "arch defsym e entry flavor h m o rpath rpath-link soname u undefined wrap z";

/// Options whose value is a file that is read and that names no other.
const DATA_FILE: &str = "dynamic-list export-dynamic-symbol-list lto-sample-profile symbol-ordering-file \
    version-script";

const STATIC: &str = "Bstatic dn non_shared static";

/// Settings of link-time optimisation whose value is no file, whatever it looks like.
const PLAIN_SETTINGS: &str = "code-model denormal-fp-math fp-contract jobs mattr mcpu pass-remarks \
    pass-remarks-analysis pass-remarks-missed debugger-tune amdgpu-sched-strategy \
    amdgpu-atomic-optimizer-strategy";

/// Parts of the names of settings that write files, or measure the run.
const SIDE_EFFECTS: &str = "dot dump emit file output save stats time";

fn is_listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

#[derive(Debug, PartialEq)]
pub enum Named {
    /// An object, library or linker script.
    Input(String),
    Library(String),
    Data(String),
    Plugin(String),
}

#[derive(Debug, Default)]
pub struct LinkerLine {
    pub named: Vec<Named>,
    pub search_path: Vec<String>,
    pub sysroot: String,
    /// Whether `-l` may pass over a shared library.
    pub may_skip_shared: bool,
}

/// Whether an option of `ptxas`, or a value of one, is sure to involve no file.
pub fn is_plain_for_ptxas(word: &str) -> bool {
    let known = "O0 O1 O2 O3 v verbose g device-debug lineinfo generate-line-info maxrregcount w \
        disable-warnings warn-spills warn-on-spills warn-lmem-usage Werror fmad dlcm dscm";
    is_number_or_truth(word) || is_listed(known, split_option(word).0)
}

fn is_number_or_truth(value: &str) -> bool {
    value.parse::<f64>().is_ok() || matches!(value, "true" | "false")
}

fn split_option(word: &str) -> (&str, Option<&str>) {
    let option = word.trim_start_matches('-');
    option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)))
}

fn is_level(name: &str) -> bool {
    is_listed("O lto-O lto-CGO", name.trim_end_matches(|c: char| c.is_ascii_digit()))
}

impl LinkerLine {
    pub fn read(args: &[String]) -> Result<Self> {
        let mut line = Self::default();
        let mut args = args.iter().map(String::as_str);
        while let Some(word) = args.next() {
            let (name, joined) = split_option(word);
            let mut value = || joined.or_else(|| args.next()).with_context(|| format!("{word} has no value"));
            match name {
                _ if word.starts_with('@') => bail!("{word} is a response file"),
                _ if !word.starts_with('-') => line.named.push(Named::Input(word.into())),
                _ if word.len() > 2 && word.starts_with("-L") => line.search_path.push(word[2..].into()),
                "L" | "library-path" => line.search_path.push(value()?.into()),
                "l" | "library" => line.named.push(Named::Library(value()?.into())),
                "sysroot" => line.sysroot = value()?.into(),
                "plugin" | "load-pass-plugin" => line.named.push(Named::Plugin(value()?.into())),
                "plugin-opt" | "mllvm" => line.read_setting(value()?)?,
                "Xptxas" if is_plain_for_ptxas(value()?) => {}
                "Xptxas" => bail!("an option of ptxas may name a file"),
                _ if is_listed(PLAIN, name) || is_level(name) => {}
                _ if is_listed(STATIC, name) => line.may_skip_shared = true,
                _ if is_listed(PLAIN_WITH_VALUE, name) => drop(value()?),
                _ if is_listed(DATA_FILE, name) => line.named.push(Named::Data(value()?.into())),
                _ if word.starts_with("-l") => line.named.push(Named::Library(word[2..].into())),
                _ => bail!("the linker option {word} may read or write files"),
            }
        }
        for folder in &mut line.search_path {
            if let Some(rest) = folder.strip_prefix('=').or_else(|| folder.strip_prefix("$SYSROOT")) {
                *folder = format!("{}/{rest}", line.sysroot);
            }
        }
        Ok(line)
    }

    /// Reads a setting of LLVM itself. There are thousands, so they are judged by their shape.
    fn read_setting(&mut self, setting: &str) -> Result<()> {
        match split_option(setting) {
            (name, _) if is_listed(PLAIN_SETTINGS, name) => {}
            (name, _)
                if name.starts_with('@')
                    || name.split(['-', '_']).any(|part| is_listed(SIDE_EFFECTS, part)) =>
            {
                bail!("the setting {setting} may read or write files")
            }
            (_, Some(value)) if !is_number_or_truth(value) => self.named.push(Named::Data(value.into())),
            // The value of the setting before it.
            (name, None) if !setting.starts_with('-') && !is_level(name) && name != "thinlto" => {
                self.named.push(Named::Data(setting.into()));
            }
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<LinkerLine> {
        LinkerLine::read(&line.split(' ').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn named_files_are_found_in_every_spelling() {
        let line = read(
            "-o out a.o -L one -Ltwo -L=/lib --sysroot=root -lm -l :x.a --version-script v.map -z now \
             -plugin-opt=O2 --lto-CGO2 -plugin-opt=-mattr=+xnack -mllvm=-unroll-count=4 -mllvm -list=names",
        )
        .unwrap();
        assert_eq!(line.search_path, ["one", "two", "root//lib"]);
        assert_eq!(
            line.named,
            [
                Named::Input("a.o".into()),
                Named::Library("m".into()),
                Named::Library(":x.a".into()),
                Named::Data("v.map".into()),
                Named::Data("names".into()),
            ]
        );
    }

    #[test]
    fn options_that_may_touch_other_files_are_refused() {
        for option in
            ["-Map=x", "-T x", "@x", "--save-temps", "-plugin-opt=save-temps", "-Xptxas -optf", "--new"]
        {
            assert!(read(option).is_err(), "{option}");
        }
    }
}
