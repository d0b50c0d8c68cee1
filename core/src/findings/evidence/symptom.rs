//! One thing that goes wrong with one symbol, and the image that could have prevented it.

use foldhash::HashMap;

use super::{Reason, Scene};
use crate::model::Name;
use crate::model::{ImageId, UnitId};
use crate::plan::{Exclusion, Unseen};
use crate::target::{Mismatch, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Harmless,
    /// The inputs do not settle it.
    Possible,
    Certain,
}

/// In the order in which a link meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ailment {
    /// A job gets two strong definitions.
    Duplicate,
    /// Device code refers to it and the job does not define it.
    Undefined,
    /// Host code refers to something that a device link should have generated.
    HostUndefined,
    /// The same, in a shared library that links nevertheless.
    Unloadable,
    /// The host registers it and the job does not define it.
    Absent,
}

/// Whether device code refers to an undefined symbol, apart from the list of those that host code names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceUse {
    None,
    Dead,
    Live,
    Unknown,
}

#[derive(Debug)]
pub struct Symptom {
    pub ailment: Ailment,
    pub certainty: Certainty,
    pub name: Name,
    /// `None` on the host's side, and where there is no job at all.
    pub job: Option<usize>,
    /// The unit that refers to the symbol, registers it or defines it the second time.
    pub unit: UnitId,
    /// The images that refer to it, or the two that define it.
    pub images: Vec<ImageId>,
    /// The image that has the missing code and comes closest to joining the job.
    pub culprit: Option<ImageId>,
    /// A definition that refers to it, a live one if there is any.
    pub caller: Option<(ImageId, Name)>,
    pub device_use: DeviceUse,
    /// The images that list it because their host code names it.
    pub listed_by: Vec<ImageId>,
    pub is_kernel: bool,
}

impl Symptom {
    pub fn new(ailment: Ailment, certainty: Certainty, name: Name, job: Option<usize>, unit: UnitId) -> Self {
        Self {
            ailment,
            certainty,
            name,
            job,
            unit,
            images: Vec::new(),
            culprit: None,
            caller: None,
            device_use: DeviceUse::Unknown,
            listed_by: Vec::new(),
            is_kernel: false,
        }
    }

    /// Why the culprit is not in the job.
    pub fn reason(&self, scene: &Scene) -> Option<Reason> {
        scene.reason(self.culprit?, self.job)
    }

    /// The unit that has the missing code, or else the one that shows the symptom.
    pub fn blamed_unit(&self, scene: &Scene) -> UnitId {
        self.culprit.map_or(self.unit, |image| scene.inventory[image].unit)
    }
}

/// The symptoms that no cause has claimed yet.
pub struct Symptoms(Vec<Symptom>);

impl Symptoms {
    pub fn with_culprits(scene: &Scene, mut symptoms: Vec<Symptom>) -> Self {
        let definers = definers(scene, &symptoms);
        let targets: Vec<Target> =
            scene.plan.jobs.iter().map(|job| Target::new(&job.triple, &job.arch)).collect();
        for symptom in &mut symptoms {
            let job = symptom.job;
            let closest = |images: &mut dyn Iterator<Item = ImageId>| {
                let outside = images.filter_map(|image| Some((image, scene.reason(image, job)?)));
                let distance = |&(image, reason): &(ImageId, Reason)| {
                    distance(scene, image, reason, job.map(|job| &targets[job]))
                };
                outside.min_by_key(distance).map(|(image, _)| image)
            };
            let definers = definers.get(&symptom.name).map_or(&[][..], Vec::as_slice);
            let own_images = &mut scene.linkable_images(symptom.unit);
            symptom.culprit = match symptom.ailment {
                Ailment::Duplicate => None,
                Ailment::Undefined => closest(&mut definers.iter().copied()),
                Ailment::HostUndefined | Ailment::Unloadable => own_images.next(),
                Ailment::Absent => {
                    let range = &scene.inventory[symptom.unit].images;
                    let start = definers.partition_point(|image| image.0 < range.start);
                    let mut own_definers =
                        definers[start..].iter().copied().take_while(|image| image.0 < range.end);
                    let has_joined = job.is_some_and(|job| {
                        scene.linkable_images(symptom.unit).any(|image| scene.plan.jobs[job].holds(image))
                    });
                    closest(&mut own_definers).or_else(|| if has_joined { None } else { closest(own_images) })
                }
            };
            // Compilers may register a variable that they emit for no target and that nothing uses.
            if symptom.ailment == Ailment::Absent && symptom.culprit.is_none() && !symptom.is_kernel {
                symptom.certainty = symptom.certainty.min(Certainty::Possible);
            }
        }
        Self(symptoms)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Symptom> {
        self.0.iter()
    }

    /// Takes the symptoms that a cause explains, so that no other cause reports them.
    pub fn claim(&mut self, mut explains: impl FnMut(&Symptom) -> bool) -> Vec<Symptom> {
        self.0.extract_if(.., |symptom| explains(symptom)).collect()
    }
}

/// For each missing name, the linkable images that define it, in order.
fn definers(scene: &Scene, symptoms: &[Symptom]) -> HashMap<Name, Vec<ImageId>> {
    let missing =
        symptoms.iter().filter(|symptom| matches!(symptom.ailment, Ailment::Undefined | Ailment::Absent));
    let mut definers: HashMap<Name, Vec<ImageId>> =
        missing.map(|symptom| (symptom.name, Vec::new())).collect();
    if definers.is_empty() {
        return definers;
    }
    for image in scene.inventory.unit_ids().flat_map(|unit| scene.linkable_images(unit)) {
        let symbols = scene.inventory[image].facts.symbols.iter();
        for symbol in symbols.filter(|symbol| symbol.is_definition()) {
            definers.entry(symbol.name).and_modify(|images| images.push(image));
        }
    }
    definers
}

/// How much would have to change for an image to join a job.
fn distance(scene: &Scene, image: ImageId, reason: Reason, job: Option<&Target>) -> u8 {
    let image = &scene.inventory[image];
    let fits = || {
        job.is_none_or(|job| {
            Target::new(&image.triple, &image.arch).provides_for(image.format.form(), job).is_ok()
        })
    };
    match reason {
        Reason::Excluded(Exclusion::Target(mismatch)) => match mismatch {
            Mismatch::TripleSpelling if !fits() => 5,
            Mismatch::InexactId | Mismatch::TripleSpelling | Mismatch::CoveringProcessor => 2,
            Mismatch::NarrowerFeature(_) | Mismatch::OppositeFeature(_) => 3,
            Mismatch::Processor => 5,
            Mismatch::Triple => 7,
        },
        Reason::Excluded(_) | Reason::NoJob => 0,
        Reason::Unseen(Unseen::NotInCommand) => {
            if fits() {
                4
            } else {
                8
            }
        }
        Reason::Unseen(_) => {
            if fits() {
                1
            } else {
                6
            }
        }
    }
}
