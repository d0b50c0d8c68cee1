//! What a report keeps of the host link: its faults, and all that leads the linker to them.

use foldhash::{HashMap, HashSet};

use crate::findings;
use crate::model::{Definition, Name, UnitId};
use crate::plan::{HostReason, Judged, Link, Paths, PlannedLink, Rules};
use crate::resolve::{Certainty, Resolution, host};
use crate::text::OrderBy;

/// Empty for a link with no fault.
#[derive(Default)]
pub struct HostTrail {
    pub names: HashSet<Name>,
    pub units: HashSet<UnitId>,
}

impl HostTrail {
    pub fn of(link: &Link) -> Self {
        if let Judged::Only { names, .. } = &link.paths.system.judged {
            return Self::among(link, names.iter().copied().collect());
        }
        let plan = link.plan(link.choose_rules(Rules::Likeliest).0);
        let link = Resolution::new(PlannedLink::new(link, &plan));
        let unmet = host::undefined(&link, &link.blind_spots).into_iter();
        let unmet = unmet.filter(|unmet| unmet.certainty > Certainty::Harmless).map(|unmet| unmet.name);
        let mut names: HashSet<Name> =
            unmet.chain(host::duplicates(&link).into_iter().map(|(name, _)| name)).collect();
        let unusable = host::unusable(&link);
        names.extend(unusable.iter().filter_map(|it| it.lost));
        if names.is_empty() && unusable.is_empty() {
            return Self::default();
        }
        names.extend(findings::find(&link).findings.iter().flat_map(|finding| finding.namesakes()));
        names.extend(plan.host.wrapped.iter().flat_map(|(&from, &to)| [from, to]));
        let mut trail = Self::among(link.link, names);
        trail.units.extend(unusable.iter().map(|it| it.unit));
        trail.add_reasons(&link);
        trail
    }

    /// With every name that links two units, for where less would tell another story.
    pub fn widened(mut self, link: &Link) -> Self {
        let mut seen = HashSet::default();
        for symbol in link.units().flat_map(|unit| &link.inventory[unit].host.symbols) {
            let takes_members = !symbol.is_definition() || symbol.definition == Definition::Common;
            if takes_members || symbol.is_strong_definition() && !seen.insert(symbol.name) {
                self.names.insert(symbol.name);
            }
        }
        self.names.extend(link.inventory.names.find("main"));
        Self::among(link, self.names)
    }

    fn among(link: &Link, names: HashSet<Name>) -> Self {
        let mentions =
            |unit: &UnitId| link.inventory[*unit].host.symbols.iter().any(|it| names.contains(&it.name));
        Self { units: link.units().filter(mentions).collect(), names }
    }

    /// Adds what takes each member, and what keeps each shared library under `--as-needed`.
    fn add_reasons(&mut self, link: &PlannedLink) {
        let symbols = |unit: UnitId| link.inventory[unit].host.symbols.iter();
        let mut users: HashMap<Name, UnitId> = HashMap::default();
        for unit in link.taken_units() {
            symbols(unit)
                .filter(|it| it.is_strong_reference())
                .for_each(|it| _ = users.entry(it.name).or_insert(unit));
        }
        let mut waiting = Vec::from_iter(self.units.iter().copied());
        while let Some(unit) = waiting.pop() {
            let reason = match link.plan.host.taken[unit.index()] {
                Some(HostReason::Needed { symbol, by }) => Some((symbol, by)),
                Some(_) if link.inventory[unit].host.library.is_some() => {
                    let definitions = symbols(unit).filter(|symbol| symbol.is_definition());
                    let used =
                        definitions.filter_map(|symbol| Some((symbol.name, Some(*users.get(&symbol.name)?))));
                    used.min_by_key(|&(_, user)| user)
                }
                _ => None,
            };
            if let Some((name, by)) = reason {
                self.names.insert(name);
                waiting.extend(by.filter(|&user| self.units.insert(user)));
            }
        }
    }

    /// Leaves only the answers about the names that are kept, and the folders that hold a file of the link.
    pub fn narrow(&self, paths: &mut Paths, is_kept: impl Fn(Name) -> bool) {
        let (system, has_fault) = (&mut paths.system, !self.names.is_empty());
        for library in system.libraries.values_mut().flatten() {
            library.defines.retain(|&name| is_kept(name));
            library.sonames.retain(|_| has_fault);
        }
        system.libraries.retain(|(word, _), _| word.starts_with("-l") || has_fault);
        let is_used =
            |folder: &String| paths.files.keys().any(|path| path.contains(folder.trim_start_matches("./")));
        system.library_path.retain(|folder| folder == "." || is_used(folder));
        system.compiler_folders.retain(is_used);
        if system.judged == Judged::All {
            let mut names = Vec::from_iter(self.names.iter().copied());
            names.order();
            system.judged = Judged::Only { names, is_outdated: false };
        }
    }
}
