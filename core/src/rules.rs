//! The names of the rule sets. `plan/releases.rs` has the table of how they differ.

use crate::text::and_list;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One way of assigning images to jobs: an LLVM release's, or another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
#[non_exhaustive]
pub enum RuleSet {
    /// The wrapper of LLVM 16.
    Llvm16,
    /// The wrapper of LLVM 17.
    Llvm17,
    /// The wrapper of LLVM 18.
    Llvm18,
    /// The wrapper of LLVM 19.
    Llvm19,
    /// The wrapper of LLVM 20.
    Llvm20,
    /// The wrapper of LLVM 21.
    Llvm21,
    /// The wrapper of LLVM 22.
    Llvm22,
    /// The wrapper on LLVM's development branch, known from source only.
    LlvmTrunk,
    /// The review that first let one image join several jobs.
    D152882,
    /// The older HIP driver, which links through `clang-offload-bundler`.
    HipBundler,
    /// offlink's own rules.
    Offlink,
}

impl RuleSet {
    /// Every rule set.
    pub const ALL: &[Self] = &[
        Self::Llvm16,
        Self::Llvm17,
        Self::Llvm18,
        Self::Llvm19,
        Self::Llvm20,
        Self::Llvm21,
        Self::Llvm22,
        Self::LlvmTrunk,
        Self::D152882,
        Self::HipBundler,
        Self::Offlink,
    ];

    /// The value that `--rules` takes, such as `llvm-22`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Llvm16 => "llvm-16",
            Self::Llvm17 => "llvm-17",
            Self::Llvm18 => "llvm-18",
            Self::Llvm19 => "llvm-19",
            Self::Llvm20 => "llvm-20",
            Self::Llvm21 => "llvm-21",
            Self::Llvm22 => "llvm-22",
            Self::LlvmTrunk => "llvm-trunk",
            Self::D152882 => "d152882",
            Self::HipBundler => "hip-bundler",
            Self::Offlink => "offlink",
        }
    }

    /// The major version of LLVM, for the rule sets that model one release.
    pub fn llvm_release(self) -> Option<u32> {
        self.name().strip_prefix("llvm-")?.parse().ok()
    }

    /// The rule set of a major version of LLVM, if there is one.
    pub fn of_llvm_release(major: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|rules| rules.llvm_release() == Some(major))
    }
}

impl fmt::Display for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no rule set's.
#[derive(Debug, thiserror::Error)]
#[error("there is no rule set `{0}`; choose from {all}", all = and_list(RuleSet::ALL.iter().map(|rules| rules.name()), usize::MAX))]
pub struct UnknownRuleSet(String);

impl FromStr for RuleSet {
    type Err = UnknownRuleSet;

    fn from_str(name: &str) -> Result<Self, UnknownRuleSet> {
        let known = Self::ALL.iter().copied().find(|rules| rules.name() == name);
        known.ok_or_else(|| UnknownRuleSet(name.into()))
    }
}

impl TryFrom<String> for RuleSet {
    type Error = UnknownRuleSet;

    fn try_from(name: String) -> Result<Self, UnknownRuleSet> {
        name.parse()
    }
}

impl From<RuleSet> for &str {
    fn from(rules: RuleSet) -> Self {
        rules.name()
    }
}
