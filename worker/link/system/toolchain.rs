//! Finds the LLVM to drive, and CUDA's tools.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::{env, path};

use anyhow::{Context, Result, anyhow};

use super::tool::Tool;
use crate::link::refuse;

const SUPPORTED: RangeInclusive<u32> = 20..=22;

pub struct Llvm {
    pub clang: String,
    pub major: u32,
    /// Where `clang` was found, then where it really is.
    folders: Vec<PathBuf>,
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

/// The program of that name in `folder`, as an absolute path.
pub fn program_in(folder: &Path, name: &str) -> Option<String> {
    let found = which::which(path::absolute(folder.join(name)).ok()?).ok()?;
    found.into_os_string().into_string().ok()
}

pub fn on_search_path(name: &str) -> Option<String> {
    search_path().iter().find_map(|folder| program_in(folder, name))
}

/// Each `clang` in `folders`: the plain name, then those with a supported version, newest first.
fn clangs_in(folders: &[PathBuf]) -> impl Iterator<Item = String> {
    let names = std::iter::once("clang".into()).chain(SUPPORTED.rev().map(|major| format!("clang-{major}")));
    names.flat_map(|name: String| folders.iter().filter_map(move |folder| program_in(folder, &name)))
}

fn major_version(banner: &str) -> Option<u32> {
    banner.split_once("clang version ")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

impl Llvm {
    /// The LLVM in the folder that the user chose, else the one that `program` belongs to, else the
    /// first supported one on `PATH`.
    pub fn find(chosen: Option<&Path>, program: Option<&str>) -> Result<Self> {
        if let Some(folder) = chosen {
            let missing = || refuse(format!("--llvm-bin {}: there is no clang in it", folder.display()));
            return Self::first_supported(clangs_in(&[folder.into()])).unwrap_or_else(|| Err(missing()));
        }
        let real_program = program.and_then(|name| which::which(name).ok()?.canonicalize().ok());
        let beside: Vec<PathBuf> =
            real_program.iter().filter_map(|path| Some(path.parent()?.into())).collect();
        let missing = || {
            refuse("cannot find clang 20, 21 or 22 on PATH; name LLVM's bin folder with --llvm-bin".into())
        };
        Self::first_supported(clangs_in(&beside))
            .or_else(|| Self::first_supported(clangs_in(&search_path())))
            .unwrap_or_else(|| Err(missing()))
    }

    /// The first that works, else why the first does not; `None` if there is no candidate.
    fn first_supported(candidates: impl Iterator<Item = String>) -> Option<Result<Self>> {
        let mut first_error = None;
        for clang in candidates {
            match Self::probe(clang) {
                Ok(llvm) => return Some(Ok(llvm)),
                Err(error) => first_error = first_error.or(Some(Err(error))),
            }
        }
        first_error
    }

    fn probe(clang: String) -> Result<Self> {
        let banner = Tool::new(&clang).arg("--version").capture()?.log;
        let advice = "name the bin folder of LLVM 20, 21 or 22 with --llvm-bin";
        let major = major_version(&banner)
            .ok_or_else(|| refuse(format!("{clang} does not say which release it is; {advice}")))?;
        if !SUPPORTED.contains(&major) {
            return Err(refuse(format!("{clang} is LLVM {major}, which offlink cannot drive; {advice}")));
        }
        let real = Path::new(&clang).canonicalize().with_context(|| format!("cannot resolve {clang}"))?;
        let mut folders: Vec<PathBuf> =
            [Path::new(&clang), &real].iter().filter_map(|path| Some(path.parent()?.into())).collect();
        folders.dedup();
        // Beside `/usr/bin/clang-22`, a plain name may belong to another release.
        if clang.ends_with(&format!("-{major}")) {
            folders.reverse();
        }
        Ok(Self { clang, major, folders })
    }

    /// The folder to pass as `--llvm-bin` to get this LLVM again.
    pub fn folder(&self) -> &Path {
        &self.folders[0]
    }

    pub fn tool(&self, name: &str) -> Result<String> {
        let versioned = format!("{name}-{}", self.major);
        let beside = |folder: &PathBuf| program_in(folder, &versioned).or_else(|| program_in(folder, name));
        let found = self.folders.iter().find_map(beside);
        found.or_else(|| on_search_path(&versioned)).or_else(|| on_search_path(name)).ok_or_else(|| {
            anyhow!(
                "cannot find {name} in {} or on PATH; install it, or name a complete LLVM with --llvm-bin",
                self.folder().display()
            )
        })
    }
}

/// Where CUDA's tools are looked for, in order.
pub struct Cuda(Vec<PathBuf>);

impl Cuda {
    pub fn new(chosen_root: Option<&str>) -> Self {
        let bin = |root: PathBuf| root.join("bin");
        let usual = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(env::var_os).map(PathBuf::from);
        let usual = usual.chain(["/usr/local/cuda".into()]).map(bin);
        Self(chosen_root.map(PathBuf::from).map(bin).into_iter().chain(search_path()).chain(usual).collect())
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.0
    }

    pub fn tool(&self, name: &str) -> Result<String> {
        self.0.iter().find_map(|folder| program_in(folder, name)).ok_or_else(|| {
            anyhow!("cannot find CUDA's {name}; put it on PATH, or add --cuda-path=DIR to the link command")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::major_version;

    #[test]
    fn the_release_is_read_from_vendors_banners() {
        assert_eq!(major_version("Debian clang version 22.1.8 (1)\nTarget: x"), Some(22));
        assert_eq!(major_version("AMD clang version 20.0.0git"), Some(20));
        assert_eq!(major_version("gcc (GCC) 12.2.0"), None);
    }
}
