//! Every way in which the wrapper's releases differ. Each entry names only what changed since the
//! one before it.

use crate::rules::RuleSet;

pub struct Release {
    pub matching: Matching,
    pub selection: Selection,
    pub archives: ArchiveOrder,
    pub whole_archive: WholeArchive,
    pub requests: Requests,
    /// Whether jobs come in the order of their creation, rather than of a hash table.
    pub has_job_order: bool,
    /// Whether objects with more features are read first.
    pub sorts_objects: bool,
    /// Whether it knows `-L=dir`, `/libpath:` and `/wholearchive`.
    pub has_later_search_options: bool,
    /// How many characters `-lfoo.lib` loses from its front, if the suffix is special at all.
    pub dot_lib_loss: Option<usize>,
    pub has_bitcode_library: bool,
    pub has_override_image: bool,
    pub container_version: u32,
}

/// Which jobs an image may join besides the one with its own triple and target ID.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    None,
    /// An AMDGPU image joins a job whose ID contains its own as text.
    Substring,
    /// The same AMDGPU processor with no opposite feature, whichever is the more specific.
    Symmetric {
        generic_is_wildcard: bool,
    },
    /// Objects join only equivalent jobs; members join those that they provide for.
    Directional,
}

/// Which archive members join a job that they fit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    /// By symbols, where even a member that stays out changes the table.
    EveryTestRecords,
    /// By symbols, where a name keeps the state in which it was first seen.
    FirstSightRecords,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArchiveOrder {
    /// Where the archive stands, each member once.
    OneChance,
    /// Where the archive stands, from its top again after each extraction.
    InPlace,
    /// After all objects, with the members of all archives in one list.
    Last,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WholeArchive {
    Ignored,
    /// Members join, and their symbols count only if they would have joined anyway.
    RecordedIfWanted,
    LikeObjects,
}

/// What `--should-extract` does for the targets that it names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Requests {
    Unknown,
    /// The names are read from freed memory, where one of 16 or more characters is always lost.
    ShortNamesOnly,
    Honoured,
}

const LLVM_16: Release = Release {
    matching: Matching::None,
    selection: Selection::EveryTestRecords,
    archives: ArchiveOrder::InPlace,
    whole_archive: WholeArchive::Ignored,
    requests: Requests::Unknown,
    has_job_order: false,
    sorts_objects: false,
    has_later_search_options: false,
    dot_lib_loss: None,
    has_bitcode_library: true,
    has_override_image: false,
    container_version: 1,
};

const LLVM_17: Release = Release {
    selection: Selection::FirstSightRecords,
    whole_archive: WholeArchive::RecordedIfWanted,
    ..LLVM_16
};

const D152882: Release =
    Release { matching: Matching::Substring, archives: ArchiveOrder::OneChance, ..LLVM_17 };

const LLVM_18: Release = Release {
    matching: Matching::Symmetric { generic_is_wildcard: false },
    has_later_search_options: true,
    dot_lib_loss: Some(1),
    ..LLVM_17
};

const LLVM_19: Release = Release {
    matching: Matching::Symmetric { generic_is_wildcard: true },
    archives: ArchiveOrder::Last,
    whole_archive: WholeArchive::LikeObjects,
    has_job_order: true,
    has_override_image: true,
    ..LLVM_18
};

const LLVM_20: Release = Release { has_bitcode_library: false, ..LLVM_19 };

const LLVM_21: Release = Release { requests: Requests::ShortNamesOnly, ..LLVM_20 };

const LLVM_22: Release = Release { selection: Selection::All, ..LLVM_21 };

const TRUNK: Release = Release {
    matching: Matching::Directional,
    requests: Requests::Honoured,
    sorts_objects: true,
    dot_lib_loss: Some(0),
    container_version: 2,
    ..LLVM_22
};

impl Release {
    /// `None` for the rule sets that are not a wrapper's.
    pub fn of(rules: RuleSet) -> Option<&'static Self> {
        match rules {
            RuleSet::Llvm16 => Some(&LLVM_16),
            RuleSet::Llvm17 => Some(&LLVM_17),
            RuleSet::Llvm18 => Some(&LLVM_18),
            RuleSet::Llvm19 => Some(&LLVM_19),
            RuleSet::Llvm20 => Some(&LLVM_20),
            RuleSet::Llvm21 => Some(&LLVM_21),
            RuleSet::Llvm22 => Some(&LLVM_22),
            RuleSet::LlvmTrunk => Some(&TRUNK),
            RuleSet::D152882 => Some(&D152882),
            RuleSet::HipBundler | RuleSet::Offlink => None,
        }
    }
}
