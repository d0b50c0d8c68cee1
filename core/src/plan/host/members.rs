//! Which archive members the host linker takes, and which names that leaves defined.
//!
//! GNU ld searches an archive, or a group, only where it stands, from its first member to its last until it
//! finds no more. lld and mold remember the first member that defines each name, and take it once it is needed.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::added::Added;
use crate::command::{Command, DriverOption, Meaning};
use crate::model::{
    Binding, Definition, FileId, Inventory, Name, Symbol, SymbolKind, UnitId, UnitKind, Visibility,
};
use crate::plan::discovery::{Discovery, Position};
use crate::plan::host_system::{HostSystem, SystemLibrary};
use crate::plan::outcome::{HostLink, HostReason, Input, Supply};
use crate::text::file_name;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Unseen,
    OnOffer(UnitId),
    NeededBy(Option<UnitId>),
    Common,
    Shared,
    Defined,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    state: State,
    /// No shared library can define it then.
    is_hidden: bool,
    is_used_by_object: bool,
    is_used_by_library: bool,
    /// A common symbol overrides it then.
    is_weak: bool,
    /// The last of its [`Linker::definers`].
    definer: Option<u32>,
}

#[derive(Clone, Copy)]
enum Operand<'a> {
    File(Input),
    System(&'a SystemLibrary),
}

struct Linker<'a> {
    inventory: &'a Inventory,
    looks_back: bool,
    entries: Vec<Entry>,
    taken: Vec<Option<HostReason>>,
    wrapped: HashMap<Name, Name>,
    /// For GNU ld: each member that defines a name, with the one before it that does too.
    definers: Vec<(UnitId, Option<u32>)>,
    /// For GNU ld: the members that have had a name that was needed.
    pending: BTreeSet<UnitId>,
    unneeded: BTreeSet<UnitId>,
    installed: BTreeSet<String>,
    /// What the shared libraries so far need.
    needed: HashSet<&'a str>,
}

/// `device_linked` are the units that nvcc's own device link refers to.
pub fn link(
    command: &Command,
    inventory: &Inventory,
    system: &HostSystem,
    view: &Discovery,
    device_linked: &[UnitId],
) -> HostLink {
    let added = Added::of(command, system);
    let mut linker = Linker {
        inventory,
        looks_back: system.linker(command).looks_back(),
        entries: vec![Entry::default(); inventory.names.len()],
        taken: vec![None; inventory.units.len()],
        wrapped: wrapped_names(command, inventory),
        definers: Vec::new(),
        pending: BTreeSet::new(),
        unneeded: BTreeSet::new(),
        installed: BTreeSet::new(),
        needed: HashSet::default(),
    };
    if !linker.looks_back {
        let lazy = BTreeSet::from_iter(view.inputs.iter().filter(|input| input.lazy).map(|input| input.file));
        lazy.into_iter().for_each(|file| linker.index(file));
    }
    // The C runtime asks for `main`, whether or not its files are in sight.
    let is_program = !command.is_shared() && !command.is_relocatable();
    if let Some(main) = inventory.names.find("main").filter(|_| is_program) {
        linker.refer(&Symbol::reference(main), None);
    }
    // `-u` takes members, and keeps no shared library under `--as-needed`.
    for name in command.args.values(Meaning::Undefined).filter_map(|root| inventory.names.find(root)) {
        linker.need(name, None);
    }
    let operands = operands(command, system, &added, view);
    // nvcc puts all that it is given in one group.
    let is_grouped = |one: &Position, next: &Position| {
        command.groups_libraries() || one.group.is_some() && one.group == next.group
    };
    for group in operands.chunk_by(|one, next| is_grouped(&one.1, &next.1)) {
        linker.read_group(group);
    }
    if !device_linked.is_empty() {
        device_linked.iter().for_each(|&unit| linker.take(unit, HostReason::DeviceLinked));
        linker.read_group(&operands);
    }
    let supply = |entry: &Entry| match entry.state {
        State::Defined | State::Common => Supply::Object,
        State::Shared => Supply::SharedLibrary,
        _ => Supply::Nothing,
    };
    HostLink {
        inputs: view.inputs.clone(),
        supplies: linker.entries.iter().map(supply).collect(),
        taken: linker.taken,
        unneeded: linker.unneeded,
        installed: linker.installed,
        wrapped: linker.wrapped,
    }
}

/// The files in order, with the system's libraries in their places.
fn operands<'a>(
    command: &Command,
    system: &'a HostSystem,
    added: &Added,
    view: &Discovery,
) -> Vec<(Operand<'a>, Position)> {
    let of_system = |word: &str, position: Position| {
        Some((Operand::System(system.library(word, position.static_only)??), position))
    };
    let (mut operands, mut missing) = (Vec::new(), view.missing.iter().peekable());
    for index in 0..=view.inputs.len() {
        while let Some(library) = missing.next_if(|missing| missing.inputs_before == index) {
            operands.extend(of_system(&library.name, library.position));
        }
        operands.extend(view.inputs.get(index).map(|&input| (Operand::File(input), view.positions[index])));
    }
    let last = Position { static_only: command.args.has(DriverOption::Static), ..Position::default() };
    operands.extend(added.libraries.iter().filter_map(|word| of_system(word, last)));
    operands
}

/// With `--wrap=name`, a reference to `name` goes to `__wrap_name`, and one to `__real_name` to `name`.
fn wrapped_names(command: &Command, inventory: &Inventory) -> HashMap<Name, Name> {
    let pair = |from: &str, to: &str| inventory.names.find(from).zip(inventory.names.find(to));
    let pairs = |name| [pair(name, &format!("__wrap_{name}")), pair(&format!("__real_{name}"), name)];
    command.args.values(Meaning::Wrap).flat_map(pairs).flatten().collect()
}

impl<'a> Linker<'a> {
    fn symbols(&self, unit: UnitId) -> &'a [Symbol] {
        &self.inventory[unit].host.symbols
    }

    fn definitions(&self, unit: UnitId) -> impl Iterator<Item = &'a Symbol> + use<'a> {
        self.symbols(unit).iter().filter(|symbol| symbol.is_definition())
    }

    fn index(&mut self, file: FileId) {
        for unit in self.inventory[file].unit_ids() {
            for symbol in self.definitions(unit) {
                let before = self.entries[symbol.name.index()].definer.replace(self.definers.len() as u32);
                self.definers.push((unit, before));
            }
        }
    }

    fn read_group(&mut self, group: &[(Operand, Position)]) {
        loop {
            let has_taken =
                group.iter().fold(false, |any, &(operand, position)| self.read(operand, position) | any);
            if !has_taken || group.len() == 1 || self.looks_back {
                return;
            }
        }
    }

    /// Gives whether it took anything.
    fn read(&mut self, operand: Operand, position: Position) -> bool {
        let is_optional = position.as_needed && !self.looks_back;
        let input = match operand {
            Operand::File(input) => input,
            Operand::System(library) => {
                self.read_system_library(library, is_optional);
                return false;
            }
        };
        let file = &self.inventory[input.file];
        if input.lazy && !self.looks_back {
            return self.search(input.file);
        }
        let mut has_taken = false;
        for unit in file.unit_ids() {
            if self.taken[unit.index()].is_some() && !self.unneeded.contains(&unit) {
                continue;
            } else if input.lazy {
                self.offer(unit);
            } else if is_optional && self.is_unneeded_library(unit) {
                self.taken[unit.index()] = Some(HostReason::Named);
                self.unneeded.insert(unit);
            } else {
                self.unneeded.remove(&unit);
                self.take(unit, if file.is_archive() { HostReason::WholeArchive } else { HostReason::Named });
                has_taken = true;
            }
        }
        has_taken
    }

    fn is_needed(&self, name: Name) -> bool {
        matches!(self.entries[name.index()].state, State::NeededBy(_))
    }

    /// Whether GNU ld drops it under `--as-needed`. What another library needs anyway counts only for objects.
    fn is_unneeded_library(&self, unit: UnitId) -> bool {
        let Some(library) = &self.inventory[unit].host.library else { return false };
        let path = &self.inventory[self.inventory[unit].file].path;
        let is_listed = self.needed.contains(library.soname.as_deref().unwrap_or(file_name(path)));
        !self.definitions(unit).any(|symbol| {
            let entry = &self.entries[symbol.name.index()];
            let is_used = entry.is_used_by_object || entry.is_used_by_library && !is_listed;
            self.is_needed(symbol.name) && !entry.is_hidden && is_used
        })
    }

    fn read_system_library(&mut self, library: &SystemLibrary, is_optional: bool) {
        if is_optional && !library.defines.iter().any(|&name| self.is_needed(name)) {
            return;
        }
        self.installed.extend(library.sonames.iter().cloned());
        for &name in &library.defines {
            match self.entries[name.index()].state {
                _ if !library.is_archive => self.define_in_library(name),
                State::NeededBy(_) => self.entries[name.index()].state = State::Defined,
                State::Unseen if self.looks_back => self.entries[name.index()].state = State::Defined,
                _ => {}
            }
        }
    }

    fn define_in_library(&mut self, name: Name) {
        let entry = &mut self.entries[name.index()];
        if !entry.is_hidden && !matches!(entry.state, State::Defined | State::Common) {
            entry.state = State::Shared;
        }
    }

    /// Why a member is taken now, if it is. Its own order picks the name, which so does not depend on numbering.
    fn reason_for(&self, unit: UnitId) -> Option<HostReason> {
        self.definitions(unit).find_map(|symbol| {
            let replaces_common = symbol.is_strong_definition() && symbol.kind != SymbolKind::Function;
            match self.entries[symbol.name.index()].state {
                State::NeededBy(by) => Some(HostReason::Needed { symbol: symbol.name, by }),
                State::Common if replaces_common && !self.looks_back => {
                    Some(HostReason::Needed { symbol: symbol.name, by: None })
                }
                _ => None,
            }
        })
    }

    /// GNU ld's passes over an archive.
    fn search(&mut self, file: FileId) -> bool {
        let (first, end) = (UnitId(self.inventory[file].units.start), UnitId(self.inventory[file].units.end));
        let (mut next, mut has_taken) = (first, false);
        while let Some(&unit) = self.pending.range(next..end).next().or(self.pending.range(first..end).next())
        {
            self.pending.remove(&unit);
            if let Some(reason) = self.reason_for(unit).filter(|_| self.taken[unit.index()].is_none()) {
                self.take(unit, reason);
                has_taken = true;
            }
            next = unit;
        }
        has_taken
    }

    fn offer(&mut self, unit: UnitId) {
        if let Some(reason) = self.reason_for(unit) {
            return self.take(unit, reason);
        }
        for symbol in self.definitions(unit) {
            let state = &mut self.entries[symbol.name.index()].state;
            if *state == State::Unseen {
                *state = State::OnOffer(unit);
            }
        }
    }

    /// lld takes what a member needs before it goes on with that member's next reference.
    fn take(&mut self, unit: UnitId, reason: HostReason) {
        let mut open = vec![(unit, self.define(unit, reason))];
        while let Some((unit, references)) = open.last_mut() {
            let by = Some(*unit);
            match references.find(|symbol| !symbol.is_definition()) {
                Some(symbol) => {
                    let reason = HostReason::Needed { symbol: self.target_of(symbol.name, by), by };
                    open.extend(self.refer(symbol, by).map(|member| (member, self.define(member, reason))));
                }
                None => {
                    // A shared library's table lists what it uses before what it defines.
                    let library = by.filter(|_| self.is_library(by)).into_iter();
                    for symbol in Vec::from_iter(library.flat_map(|unit| self.definitions(unit))) {
                        self.define_in_library(symbol.name);
                    }
                    open.pop();
                }
            }
        }
    }

    /// Adds an object's definitions, and gives a unit's symbols.
    fn define(&mut self, unit: UnitId, reason: HostReason) -> std::slice::Iter<'a, Symbol> {
        self.taken[unit.index()].get_or_insert(reason);
        let own = &self.inventory[unit];
        self.needed.extend(own.host.library.iter().flat_map(|library| &library.needed).map(String::as_str));
        for symbol in self.definitions(unit).filter(|_| own.kind != UnitKind::ElfShared) {
            let entry = &mut self.entries[symbol.name.index()];
            let is_open = entry.state != State::Defined || entry.is_weak;
            match symbol.definition {
                Definition::Common if !is_open => {}
                Definition::Common => {
                    entry.state = State::Common;
                    self.seek(symbol.name);
                }
                _ if entry.state == State::Common && !symbol.is_strong_definition() => {}
                _ => {
                    entry.is_weak = is_open && symbol.binding == Binding::Weak;
                    entry.state = State::Defined;
                }
            }
        }
        self.symbols(unit).iter()
    }

    fn is_library(&self, unit: Option<UnitId>) -> bool {
        unit.is_some_and(|unit| self.inventory[unit].kind == UnitKind::ElfShared)
    }

    fn target_of(&self, name: Name, by: Option<UnitId>) -> Name {
        self.wrapped.get(&name).copied().filter(|_| !self.is_library(by)).unwrap_or(name)
    }

    /// Gives the member on offer that the reference takes, if any.
    fn refer(&mut self, symbol: &Symbol, by: Option<UnitId>) -> Option<UnitId> {
        let (name, is_by_object) = (self.target_of(symbol.name, by), !self.is_library(by));
        let entry = &mut self.entries[name.index()];
        if is_by_object && symbol.visibility != Visibility::Default {
            entry.is_hidden = true;
            if entry.state == State::Shared {
                entry.state = if entry.is_used_by_object { State::NeededBy(by) } else { State::Unseen };
                self.seek(name);
            }
        }
        let entry = &mut self.entries[name.index()];
        if !symbol.is_strong_reference() {
            return None;
        }
        entry.is_used_by_object |= is_by_object;
        entry.is_used_by_library |= !is_by_object;
        self.need(name, by)
    }

    fn need(&mut self, name: Name, by: Option<UnitId>) -> Option<UnitId> {
        match self.entries[name.index()].state {
            State::OnOffer(member) => return Some(member),
            State::Unseen => {
                self.entries[name.index()].state = State::NeededBy(by);
                self.seek(name);
            }
            _ => {}
        }
        None
    }

    fn seek(&mut self, name: Name) {
        let before = |&at: &u32| self.definers[at as usize].1;
        let definers = std::iter::successors(self.entries[name.index()].definer, before);
        self.pending.extend(definers.map(|at| self.definers[at as usize].0));
    }
}
