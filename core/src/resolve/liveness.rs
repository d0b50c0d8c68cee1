//! Which of a job's symbols reach the linked image. A reference from anything else is harmless.
//!
//! Link-time optimisation keeps what is exported or marked as used, and all that those refer to.
//! Machine code is kept whole. `nvlink` then makes a second pass of its own, and forgives undefined
//! functions that no kernel or variable leads to, but no undefined variable.

use crate::command::Meaning;
use foldhash::{HashMap, HashSet};

use super::SymbolRef;
use super::{Certainty, Resolution};
use crate::model::Name;
use crate::model::{Binding, Definition, Image, ImageFormat, ImageId, Symbol, SymbolKind};
use crate::plan::DeviceLinker;
use crate::target::Family;

/// How sure it is that each symbol of each input is kept.
pub struct Liveness {
    /// By input: where its symbols start in `levels`.
    starts: Vec<usize>,
    levels: Vec<Certainty>,
}

struct References<'a> {
    link: &'a Resolution<'a>,
    job: usize,
    images: Vec<&'a Image>,
}

impl Liveness {
    pub fn of(link: &Resolution, job: usize) -> Self {
        let references =
            References { link, job, images: link.images(job).map(|image| &link.inventory[image]).collect() };
        let whole = if link.device_link_args(job).switch(Meaning::GcSections) == Some(true) {
            Certainty::Possible
        } else {
            Certainty::Certain
        };
        let emitted = references.reach(|place, image, symbol| match image.format {
            ImageFormat::Bitcode => references.survives_optimisation(place, image, symbol),
            _ => whole,
        });
        if link.family(job) != Family::Nvptx {
            return emitted;
        }
        references.reach(|place, image, symbol| match symbol.kind {
            SymbolKind::Kernel | SymbolKind::Variable => emitted.at(place),
            _ if image.facts.uses.is_none() => Certainty::Possible,
            _ => Certainty::Harmless,
        })
    }

    pub fn at(&self, place: SymbolRef) -> Certainty {
        self.levels[self.index(place)]
    }

    fn index(&self, place: SymbolRef) -> usize {
        self.starts[place.input as usize] + place.symbol as usize
    }
}

impl References<'_> {
    fn survives_optimisation(&self, place: SymbolRef, image: &Image, symbol: &Symbol) -> Certainty {
        let Some(uses) = &image.facts.uses else { return Certainty::Possible };
        let table = &self.link.tables[self.job];
        // The older HIP driver tells the optimiser that only kernels can be called from outside.
        let is_internalised =
            self.link.plan.linker == DeviceLinker::HipDriver && symbol.kind == SymbolKind::Function;
        let is_exported =
            table.winner(symbol.name) == Some(place) && table.exports(symbol.name) && !is_internalised;
        let is_marked = symbol.retained && symbol.definition != Definition::Undefined;
        if is_exported || is_marked || uses.roots.binary_search(&place.symbol).is_ok() {
            Certainty::Certain
        } else {
            Certainty::Harmless
        }
    }

    /// Spreads each symbol's own level along its references.
    fn reach(&self, own_level: impl Fn(SymbolRef, &Image, &Symbol) -> Certainty) -> Liveness {
        let mut reached = Liveness { starts: Vec::new(), levels: Vec::new() };
        let mut pending = Vec::new();
        for (input, image) in (0..).zip(&self.images) {
            reached.starts.push(reached.levels.len());
            for (index, symbol) in
                (0..).zip(self.link.symbols_of(self.link.plan.jobs[self.job].inputs[input as usize].image))
            {
                let place = SymbolRef { input, symbol: index };
                let level = own_level(place, image, symbol);
                reached.levels.push(level);
                pending.extend((level > Certainty::Harmless).then_some((place, level)));
            }
        }
        while let Some((place, level)) = pending.pop() {
            for next in self.successors(place) {
                let index = reached.index(next);
                if level > reached.levels[index] {
                    reached.levels[index] = level;
                    pending.push((next, level.min(self.transparency(next))));
                }
            }
        }
        reached
    }

    fn successors(&self, place: SymbolRef) -> impl Iterator<Item = SymbolRef> {
        let facts = &self.images[place.input as usize].facts;
        let symbol = &facts.symbols[place.symbol as usize];
        let winner = self.link.tables[self.job].winner(symbol.name);
        let stand_in = winner.filter(|&winner| symbol.binding != Binding::Local && winner != place);
        let edges = facts.uses.as_ref().filter(|_| stand_in.is_none()).map_or(&[][..], |uses| &uses.edges);
        let own = edges[edges.partition_point(|&(user, _)| user < place.symbol)..]
            .iter()
            .take_while(move |&&(user, _)| user == place.symbol)
            .filter(|&&(_, used)| (used as usize) < facts.symbols.len());
        own.map(move |&(_, symbol)| SymbolRef { input: place.input, symbol }).chain(stand_in)
    }

    /// The optimiser can fold the loads from an internal table, such as a vtable, and drop the rest.
    fn transparency(&self, place: SymbolRef) -> Certainty {
        let image = self.images[place.input as usize];
        let symbol = &image.facts.symbols[place.symbol as usize];
        let is_table = symbol.kind == SymbolKind::Variable && symbol.definition != Definition::Undefined;
        if is_table && image.format == ImageFormat::Bitcode {
            Certainty::Possible
        } else {
            Certainty::Certain
        }
    }
}

/// The images of a job from which a chain of references can lead to one of `names`. Their details
/// are all that it takes to tell whether those names are live.
pub fn images_leading_to(link: &Resolution, job: usize, mut names: Vec<Name>) -> Vec<ImageId> {
    if names.is_empty() {
        return Vec::new();
    }
    let global_symbols =
        |image: ImageId| link.symbols_of(image).iter().filter(|symbol| symbol.binding != Binding::Local);
    let mut mentions: HashMap<Name, Vec<ImageId>> = HashMap::default();
    for image in link.images(job) {
        global_symbols(image).for_each(|symbol| mentions.entry(symbol.name).or_default().push(image));
    }
    let mut leading = HashSet::default();
    while let Some(name) = names.pop() {
        for image in mentions.remove(&name).unwrap_or_default() {
            if leading.insert(image) {
                names.extend(
                    global_symbols(image).filter(|symbol| symbol.is_definition()).map(|symbol| symbol.name),
                );
            }
        }
    }
    leading.into_iter().collect()
}
