//! The job assignment of `clang-linker-wrapper` (its `getDeviceInput`), faults included.
//!
//! An object's image joins the job with its own triple and target ID, creating it if need be, and
//! every compatible job that exists at that moment. An archive member's image creates no job.

mod matching;
mod symbols;

use std::collections::BTreeSet;

use foldhash::HashMap;

use symbols::Table;

use super::board::{Board, Offer};
use super::releases::{ArchiveOrder, Matching, Release, Requests, Selection, WholeArchive};
use super::{Admission, Exclusion, Origin};
use crate::command::Command;
use crate::model::Name;
use crate::model::{ImageId, Inventory};
use crate::target::Target;

/// LLVM 18 to 21 can add a member to a job once more after every extraction, which would make a
/// plan's size quadratic. Two copies already show the fault.
pub const MAX_COPIES: usize = 64;

pub const LONGEST_SURVIVING_REQUEST: usize = 15;

/// The jobs that images with one key may join.
#[derive(Clone, Default)]
struct Reach {
    own: Option<usize>,
    others: Vec<usize>,
}

struct Wrapper<'a, 'b> {
    release: &'static Release,
    board: &'b mut Board<'a>,
    requests: Vec<String>,
    /// By key.
    reach: Vec<Reach>,
    /// By job.
    tables: Vec<Table>,
}

pub fn assign(release: &'static Release, command: &Command, offers: &[Offer], board: &mut Board) {
    let mut requests = command.requested_archs();
    requests.retain(|name| match release.requests {
        Requests::Unknown => false,
        Requests::ShortNamesOnly => name.len() <= LONGEST_SURVIVING_REQUEST,
        Requests::Honoured => true,
    });
    let reach = vec![Reach::default(); board.keys.len()];
    let mut wrapper = Wrapper { release, board, requests, reach, tables: Vec::new() };

    if release.archives == ArchiveOrder::Last {
        let (members, mut objects): (Vec<Offer>, Vec<Offer>) = offers.iter().partition(|offer| offer.lazy);
        if release.sorts_objects {
            objects.sort_by_key(|offer| {
                std::cmp::Reverse(wrapper.board.key(offer.image).arch.matches(':').count())
            });
        }
        objects.into_iter().for_each(|offer| wrapper.place(offer));
        wrapper.extract(&members);
    } else {
        for file in offers.chunk_by(|a, b| a.input == b.input) {
            match file[0].lazy {
                true => wrapper.extract(file),
                false => file.iter().for_each(|&offer| wrapper.place(offer)),
            }
        }
    }
    if release.has_bitcode_library {
        add_bitcode_libraries(command, wrapper.board);
    }
}

/// What one look at a member did to the scan.
#[derive(Default)]
struct Look {
    joined: bool,
    /// The last job tested took it. If only an earlier one did, it stays listed and can join again.
    leaves_list: bool,
    restarts_scan: bool,
}

impl Wrapper<'_, '_> {
    fn open_job(&mut self, image: ImageId, origin: Origin) {
        let own = self.board.key(image).clone();
        let job = self.board.jobs.len();
        let mut mismatches = Vec::new();
        for (key, reach) in self.board.keys.iter().zip(&mut self.reach) {
            let is_own = reach.own.is_none() && matching::is_same(self.release.matching, key, &own);
            let fits = is_own || matching::is_compatible(self.release.matching, key, &own);
            if is_own {
                reach.own = Some(job);
            } else if fits {
                reach.others.push(job);
            }
            mismatches.push((!fits).then(|| key.difference_from(own.triple, &own.target)));
        }
        self.board.open(own.triple, own.arch, origin, &mismatches);
        self.tables.push(Table::default());
    }

    fn reach(&self, image: ImageId) -> &Reach {
        &self.reach[self.board.key_index(image)]
    }

    fn candidates(&self, image: ImageId) -> Vec<usize> {
        let reach = self.reach(image);
        reach.own.iter().chain(&reach.others).copied().collect()
    }

    fn place(&mut self, offer: Offer) {
        if self.reach(offer.image).own.is_none() {
            self.open_job(offer.image, Origin::Image(offer.image));
        }
        let inventory = self.board.inventory;
        let admission = self.board.eager_admission(offer.image);
        let mut candidates = self.candidates(offer.image);
        if self.release.matching == Matching::Directional {
            candidates.truncate(1);
        }
        for job in candidates {
            self.board.join(job, offer, admission);
            let table = &mut self.tables[job];
            let is_doubted = admission == Admission::WholeArchive
                && self.release.whole_archive == WholeArchive::RecordedIfWanted;
            if !is_doubted || table.wants(self.release.selection, &inventory[offer.image]).is_some() {
                table.record(self.release.selection, inventory, offer.image, &mut |_| {});
            }
        }
        if self.release.matching == Matching::Directional {
            self.note_refusals(offer.image);
        }
    }

    /// Objects stay out of jobs that a member with the same target would join.
    fn note_refusals(&mut self, image: ImageId) {
        for job in self.reach(image).others.clone() {
            let (triple, arch) = (&self.board.jobs[job].triple, &self.board.jobs[job].arch);
            let mismatch = self.board.key(image).difference_from(triple, &Target::new(triple, arch));
            self.board.exclude(job, image, Exclusion::Target(mismatch));
        }
    }

    /// The real loop starts from the top of the list after every extraction. This one has the same
    /// result in linear time: a member that nobody wants sleeps until one of its symbols is needed.
    fn extract(&mut self, members: &[Offer]) {
        let inventory = self.board.inventory;
        let may_retry =
            self.release.selection != Selection::All && self.release.archives != ArchiveOrder::OneChance;
        let mut sleepers = Sleepers::default();
        let mut awake: BTreeSet<usize> = (0..members.len()).collect();
        let mut copies = vec![0; members.len()];
        let mut cursor = 0;
        while let Some(&position) = awake.range(cursor..).next() {
            let jobs_before = self.board.jobs.len();
            let look = self.look_at(members[position], &mut |name| awake.extend(sleepers.wake(name)));
            if self.board.jobs.len() > jobs_before {
                awake.extend(sleepers.wake_all());
            }
            copies[position] += usize::from(look.joined);
            if look.leaves_list || !look.joined || copies[position] >= MAX_COPIES {
                awake.remove(&position);
                if may_retry && !look.joined {
                    sleepers.add(position, inventory, members[position].image);
                }
            }
            cursor = if look.restarts_scan && may_retry { 0 } else { position + 1 };
        }
    }

    fn look_at(&mut self, offer: Offer, now_needed: &mut dyn FnMut(Name)) -> Look {
        let (inventory, selection) = (self.board.inventory, self.release.selection);
        let image = &inventory[offer.image];
        if self.reach(offer.image).own.is_none() && self.requests.contains(&image.arch) {
            self.open_job(offer.image, Origin::Requested);
        }
        let mut look = Look::default();
        for job in self.candidates(offer.image) {
            let wanted = self.tables[job].wants(selection, image);
            if wanted.is_some() || selection == Selection::EveryTestRecords {
                self.tables[job].record(selection, inventory, offer.image, now_needed);
            }
            let is_requested = self.requests.contains(&self.board.jobs[job].arch);
            let admission = wanted.or(is_requested.then_some(Admission::Requested));
            match admission {
                Some(admission) => self.board.join(job, offer, admission),
                None if symbols::are_read(image) => {
                    self.board.exclude(job, offer.image, Exclusion::NotNeeded)
                }
                None => self.board.exclude(job, offer.image, Exclusion::NoSymbols),
            }
            look = Look {
                joined: look.joined || admission.is_some(),
                leaves_list: admission.is_some(),
                restarts_scan: wanted.is_some(),
            };
        }
        look
    }
}

/// Members that no job wanted when they were last tested, by position in the list.
#[derive(Default)]
struct Sleepers {
    asleep: BTreeSet<usize>,
    by_definition: HashMap<Name, Vec<usize>>,
    indexed: foldhash::HashSet<usize>,
}

impl Sleepers {
    fn add(&mut self, position: usize, inventory: &Inventory, image: ImageId) {
        self.asleep.insert(position);
        if self.indexed.insert(position) {
            for symbol in inventory[image].facts.symbols.iter().filter(|symbol| symbol.is_definition()) {
                self.by_definition.entry(symbol.name).or_default().push(position);
            }
        }
    }

    fn wake(&mut self, name: Name) -> impl Iterator<Item = usize> {
        let definers = self.by_definition.get(&name).into_iter().flatten().copied();
        definers.filter(|position| self.asleep.remove(position))
    }

    fn wake_all(&mut self) -> BTreeSet<usize> {
        std::mem::take(&mut self.asleep)
    }
}

/// `--bitcode-library=KIND-TRIPLE-ARCH=FILE` adds a file to the job with that very target.
fn add_bitcode_libraries(command: &Command, board: &mut Board) {
    let inventory = board.inventory;
    for (arg, option) in command.args.iter().enumerate() {
        let value = option.words[0].strip_prefix("--bitcode-library=");
        let Some((target, path)) = value.and_then(|value| value.split_once('-')?.1.split_once('=')) else {
            continue;
        };
        let file = inventory.paths.get(&command.locate(path));
        let image = file.and_then(|&file| inventory[inventory[file].unit_ids().next()?].image_ids().next());
        let job = board.jobs.iter().position(|job| target.rsplit_once('-') == Some((&job.triple, &job.arch)));
        if let Some((job, image)) = job.zip(image) {
            board.join(job, Offer { image, input: 0, arg, lazy: false }, Admission::BitcodeLibrary);
        }
    }
}
