//! A finding under construction.

use super::code::Code;
use super::evidence::{Ailment, Certainty, Scene, Symptom};
use super::known_names::is_unit_id;
use crate::model::Name;
use crate::model::{ImageId, Inventory};
use crate::report::{Finding, Severity};
use crate::text::{agree, distinct};

/// What a cause leads to, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    LinkFails,
    ProgramBreaks,
    LinkMayFail,
    ProgramMayBreak,
    /// The program works, and may not be the one that was meant.
    Surprise,
    None,
}

impl Effect {
    pub fn lead_in(self) -> &'static str {
        match self {
            Self::LinkFails => "The link fails: ",
            Self::ProgramBreaks => "The program breaks: ",
            Self::LinkMayFail => "The link may fail: ",
            Self::ProgramMayBreak => "The program may break: ",
            Self::Surprise | Self::None => "",
        }
    }

    pub fn severity(self) -> Severity {
        match self {
            Self::LinkFails | Self::ProgramBreaks => Severity::Error,
            Self::LinkMayFail | Self::ProgramMayBreak | Self::Surprise => Severity::Warning,
            Self::None => Severity::Note,
        }
    }

    fn of(symptom: &Symptom) -> Self {
        let stops_link = !matches!(symptom.ailment, Ailment::Absent | Ailment::Unloadable);
        match (symptom.certainty, stops_link) {
            (Certainty::Certain, true) => Self::LinkFails,
            (Certainty::Certain, false) => Self::ProgramBreaks,
            (Certainty::Possible, true) => Self::LinkMayFail,
            (Certainty::Possible, false) => Self::ProgramMayBreak,
            (Certainty::Harmless, _) => Self::None,
        }
    }
}

#[derive(Debug)]
pub struct Draft {
    pub code: Code,
    pub effect: Effect,
    /// A clause that follows the effect's lead-in.
    what: String,
    why: Vec<String>,
    fix: String,
    images: Vec<ImageId>,
    jobs: Vec<usize>,
    symbols: Vec<Name>,
}

impl Draft {
    pub fn new(code: Code, effect: Effect, what: impl Into<String>) -> Self {
        Self {
            code,
            effect,
            what: what.into(),
            why: Vec::new(),
            fix: String::new(),
            images: Vec::new(),
            jobs: Vec::new(),
            symbols: Vec::new(),
        }
    }

    /// A finding that leads with the worst of its symptoms.
    pub fn of(code: Code, scene: &Scene, symptoms: &[Symptom]) -> Self {
        let Some(worst) = symptoms.iter().min_by_key(|symptom| (Effect::of(symptom), symptom.ailment)) else {
            return Self::new(code, Effect::None, "");
        };
        let alike: Vec<&Symptom> = symptoms
            .iter()
            .filter(|symptom| (symptom.ailment, symptom.certainty) == (worst.ailment, worst.certainty))
            .collect();
        Self::new(code, Effect::of(worst), describe(scene, &alike))
            .symbols(alike.iter().copied().chain(symptoms).map(|symptom| symptom.name))
            .jobs(symptoms.iter().filter_map(|symptom| symptom.job))
            .images(
                symptoms.iter().flat_map(|symptom| symptom.images.iter().chain(&symptom.culprit)).copied(),
            )
    }

    /// Leads with this effect instead, if it is worse or there is no other.
    pub fn at_least(mut self, effect: Effect, what: impl Into<String>) -> Self {
        if effect < self.effect || self.what.is_empty() {
            (self.effect, self.what) = (effect, what.into());
        }
        self
    }

    /// Leads with this effect, whatever the symptoms say.
    pub fn only(self, effect: Effect, what: impl Into<String>) -> Self {
        Self { effect, what: what.into(), ..self }
    }

    /// Adds whole sentences, or nothing for empty text.
    pub fn why(mut self, sentences: impl Into<String>) -> Self {
        self.why.extend(Some(sentences.into()).filter(|text| !text.is_empty()));
        self
    }

    pub fn fix(mut self, sentences: impl Into<String>) -> Self {
        self.fix = sentences.into();
        self
    }

    pub fn images(mut self, images: impl IntoIterator<Item = ImageId>) -> Self {
        self.images.extend(images);
        self
    }

    pub fn jobs(mut self, jobs: impl IntoIterator<Item = usize>) -> Self {
        self.jobs.extend(jobs);
        self
    }

    pub fn symbols(mut self, symbols: impl IntoIterator<Item = Name>) -> Self {
        self.symbols.extend(symbols);
        self
    }

    pub fn finish(self, inventory: &Inventory) -> Finding {
        let sorted = |mut indices: Vec<usize>| {
            indices.sort_unstable();
            indices.dedup();
            indices
        };
        let headline = format!("{}{}.", self.effect.lead_in(), self.what);
        Finding {
            code: self.code.name().into(),
            severity: self.effect.severity(),
            message: [headline].into_iter().chain(self.why).collect::<Vec<_>>().join(" "),
            fix: self.fix,
            images: sorted(self.images.into_iter().map(ImageId::index).collect()),
            jobs: sorted(self.jobs),
            symbols: distinct(self.symbols).into_iter().map(|name| inventory.names[name].into()).collect(),
        }
    }
}

/// A clause for symptoms of one ailment and one certainty.
fn describe(scene: &Scene, alike: &[&Symptom]) -> String {
    let mut names = distinct(alike.iter().map(|symptom| symptom.name));
    // The compiler's own symbols say less than the user's.
    let is_users = |name: &Name| !is_unit_id(&scene.inventory.names[*name]);
    if names.iter().any(is_users) {
        names.retain(is_users);
    }
    let (symbols, is) = (scene.symbols(names.iter().copied()), agree(&names, "is", "are"));
    let targets = scene.targets(alike.iter().filter_map(|symptom| symptom.job));
    match (alike[0].ailment, alike[0].certainty) {
        (Ailment::Undefined, Certainty::Harmless) => {
            format!("{symbols} {is} undefined for {targets}, which should not stop the link")
        }
        (Ailment::Undefined, _) => format!("{symbols} {is} undefined for {targets}"),
        (Ailment::Duplicate, _) => format!("{symbols} {is} defined twice for {targets}"),
        (Ailment::HostUndefined, _) => format!("{symbols} {is} undefined in the host link"),
        (Ailment::Unloadable, _) => format!("{symbols} {is} still undefined when the library is loaded"),
        (Ailment::Absent, _) if targets.is_empty() => format!("it has no device code for {symbols}"),
        (Ailment::Absent, _) => format!("on {targets} it has no device code for {symbols}"),
    }
}
