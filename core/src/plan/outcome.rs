//! What the planner decided, and why.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Caveat;
use crate::arch::Mismatch;
use crate::arch::target_label;
use crate::model::Name;
use crate::model::{FileId, ImageId, UnitId};
use crate::toolchain::{DeviceLinker, RuleSet};

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub rules: RuleSet,
    pub linker: DeviceLinker,
    /// The files that the device link reads, in command order.
    pub inputs: Vec<Input>,
    /// Files and libraries that the command names and that could not be found.
    pub unresolved: Vec<Unresolved>,
    /// Why the real tool gives up before it links anything. The jobs show how it would go on.
    pub stops: Vec<Stop>,
    pub host: HostLink,
    pub jobs: Vec<Job>,
    /// By image: why no job was even offered it.
    pub unseen: Vec<Option<Unseen>>,
    /// What the `offlink` rules gave up to get a consistent set of jobs.
    pub narrowings: Vec<Narrowing>,
    pub caveats: Vec<Caveat>,
}

/// One use of a file. A file that is named twice is two inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    pub file: FileId,
    /// Index into the command's arguments.
    pub arg: usize,
    /// An archive without `--whole-archive`, whose members have to earn their place.
    pub lazy: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unresolved {
    pub arg: usize,
    /// `-lfoo` or a path.
    pub name: String,
    pub is_library: bool,
    /// Taken to exist out of sight and to hold no device code, as a system library does.
    pub assumed_harmless: bool,
    /// Known to come with the system or the compiler, so that nobody need be asked for it.
    pub is_system: bool,
    /// Found among the system's libraries, which stay out of the inventory.
    pub is_installed: bool,
    /// Known to be in none of the folders that the linker searches.
    pub is_absent: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The wrapper searches only `-L` directories, and none has this library.
    LibraryNotFound {
        arg: usize,
    },
    MissingMember(UnitId),
    /// Index into the inventory's damage.
    Damaged(usize),
    /// An offload binary of a later version than this release reads.
    ContainerTooNew(ImageId),
    /// Only LTO-IR fits, and nvcc is not given `-dlto`.
    NeedsLto(ImageId),
}

/// Which files and members the host linker takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HostLink {
    /// The files that it reads, in order, with linker scripts followed.
    pub inputs: Vec<Input>,
    /// By unit: why the link takes it, or `None` if it does not.
    pub taken: Vec<Option<HostReason>>,
    /// The shared libraries that GNU ld reads and drops again, under `--as-needed`.
    pub unneeded: BTreeSet<UnitId>,
    /// The system's shared libraries that it keeps, by soname.
    pub installed: BTreeSet<String>,
    /// By name: what defines it in the end.
    pub supplies: Vec<Supply>,
    /// Where `--wrap` sends an object's references.
    pub wrapped: HashMap<Name, Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supply {
    Nothing,
    SharedLibrary,
    /// Or a member of an archive.
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostReason {
    Named,
    WholeArchive,
    /// Nothing but the output of nvcc's device link refers to it.
    DeviceLinked,
    /// It defines `symbol`, which `by` needs, or else the command or the C runtime.
    Needed {
        symbol: Name,
        by: Option<UnitId>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub triple: String,
    pub arch: String,
    pub origin: Origin,
    /// In link order. A faulty release can take one image twice.
    pub inputs: Vec<JobInput>,
    /// By image. It means nothing for an image that is unseen.
    pub memberships: Vec<Membership>,
}

/// Why a job exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// This image of an object, or of a whole archive, has the job's target.
    Image(ImageId),
    /// The command names the target.
    Requested,
    /// The driver's default, when the command names no target.
    Default,
    /// The host link takes this image's member, and it fits no other job.
    HostMember(ImageId),
    /// This image needs features that the objects left open.
    Narrowed(ImageId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobInput {
    pub image: ImageId,
    /// Index of the argument that led to it.
    pub arg: usize,
    pub admission: Admission,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Membership {
    Joined(Admission),
    Excluded(Exclusion),
}

/// Why an image whose target fits a job joined it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    Object,
    WholeArchive,
    /// These rules take every member that fits, needed or not.
    AnyMember,
    /// `--should-extract` names the job's target.
    Requested,
    /// It defines `symbol`, which the image `by` needs.
    Needed {
        symbol: Name,
        by: ImageId,
    },
    /// It exports a symbol, which is enough for LLVM 16 to 21.
    Exports(Name),
    /// The host link takes its member.
    HostTakes,
    /// `--bitcode-library` adds it.
    BitcodeLibrary,
}

/// Why an image stayed out of one job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exclusion {
    Target(Mismatch),
    /// The target fits, and the job did not exist yet when the image was read.
    JobCameLater,
    /// The target fits, and nothing in the job needed the member when it was read.
    NotNeeded,
    /// The target fits, and the symbols of such a payload are not read, so it is never needed.
    NoSymbols,
    /// This image of the same source fits better.
    Alternative(ImageId),
    /// The target fits, and the older HIP driver gave the object's entry to another job.
    TakenElsewhere,
}

/// Why an image was offered to no job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unseen {
    /// The command does not lead to its file.
    NotInCommand,
    /// Only the host linker reads its file: `-Bstatic`, `--library=`, a linker script.
    HostOnlyFile,
    SharedLibrary,
    /// It is linked already.
    Finished,
    /// These rules do not read its kind of container.
    ForeignContainer,
    NoDeviceLink,
    /// `--override-image` replaces all device code.
    Overridden,
    /// An earlier `nvcc -dlink` has linked it, and the command names that link's output.
    LinkedEarlier,
    /// `ld -r` put another fatbin before its own, and `nvlink` reads only the first.
    LaterFatbin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Narrowing {
    /// `image` asks for a processor that `lacking` has no code for, so it gets no job.
    ProcessorDropped { image: ImageId, lacking: UnitId },
    /// `image` leaves a feature open and the jobs serve only some of its settings, because of `cause`.
    FeaturesFixed { image: ImageId, cause: ImageId },
    /// `image` sets a feature that `opposing` cannot match, so it gets no job although others do.
    SettingDropped { image: ImageId, opposing: UnitId },
    /// No setting of the features suits both images, so their processor has no job at all.
    Impossible { image: ImageId, opposing: ImageId },
}

impl Plan {
    /// The job that an image came closest to joining, and what kept it out; `None` if it joined one,
    /// or if none is for its processor.
    pub fn nearest_miss(&self, image: ImageId) -> Option<(usize, Exclusion)> {
        let miss = |(index, job): (usize, &Job)| match job.memberships[image.index()] {
            Membership::Excluded(exclusion) => Some((index, exclusion)),
            Membership::Joined(_) => None,
        };
        let misses =
            self.jobs.iter().enumerate().filter_map(miss).filter(|(_, exclusion)| !exclusion.is_unrelated());
        misses
            .min_by_key(|(_, exclusion)| exclusion.distance())
            .filter(|_| self.jobs_of(image).next().is_none())
    }

    /// The indices of the jobs that an image joined.
    pub fn jobs_of(&self, image: ImageId) -> impl Iterator<Item = usize> {
        (0..self.jobs.len()).filter(move |&job| self.jobs[job].holds(image))
    }
}

impl Job {
    pub fn holds(&self, image: ImageId) -> bool {
        matches!(self.memberships[image.index()], Membership::Joined(_))
    }

    /// The target ID, or the triple if there is none.
    pub fn label(&self) -> &str {
        target_label(&self.triple, &self.arch)
    }
}

impl Exclusion {
    /// How much would have to change for the image to join: the smallest is the nearest miss.
    pub fn distance(self) -> u8 {
        match self {
            Self::Target(Mismatch::Triple) => 4,
            Self::Target(Mismatch::Processor) => 3,
            Self::Target(Mismatch::OppositeFeature(_)) => 2,
            Self::Target(_) => 1,
            _ => 0,
        }
    }

    /// Whether the image is for another processor altogether, so that nobody would expect it to join.
    pub fn is_unrelated(self) -> bool {
        matches!(self, Self::Target(Mismatch::Triple | Mismatch::Processor))
    }
}

impl HostLink {
    /// The files that one argument leads to.
    pub fn inputs_of(&self, arg: usize) -> &[Input] {
        let up_to = |end: usize| self.inputs.partition_point(|input| input.arg < end);
        &self.inputs[up_to(arg)..up_to(arg + 1)]
    }

    pub fn takes(&self, unit: UnitId) -> bool {
        self.taken[unit.index()].is_some()
    }
}
