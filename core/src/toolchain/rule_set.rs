//! The names of the rule sets.

use std::fmt;
use std::str::FromStr;

use super::RuleSet;
use crate::text::and_list;

impl RuleSet {
    /// The value that `--rules` takes, such as `llvm-22`.
    pub fn name(self) -> &'static str {
        self.toolchain().name
    }

    /// The major version of LLVM, for the rule sets that model one release.
    pub fn llvm_release(self) -> Option<u32> {
        self.toolchain().llvm.as_ref()?.release.map(|release| release.0)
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
