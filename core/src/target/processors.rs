//! What is known about GPU processors. The lists grow with each LLVM release, so a name that is
//! missing here is never an error.

use super::Feature;

const ALIASES: &[(&str, &[&str])] = &[
    ("gfx600", &["tahiti"]),
    ("gfx601", &["pitcairn", "verde"]),
    ("gfx602", &["hainan", "oland"]),
    ("gfx700", &["kaveri"]),
    ("gfx701", &["hawaii"]),
    ("gfx703", &["kabini", "mullins"]),
    ("gfx704", &["bonaire"]),
    ("gfx801", &["carrizo"]),
    ("gfx802", &["iceland", "tonga"]),
    ("gfx803", &["fiji", "polaris10", "polaris11"]),
    ("gfx805", &["tongapro"]),
    ("gfx810", &["stoney"]),
];

const GENERIC_FAMILIES: &[(&str, &[&str])] = &[
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx942", "gfx950"]),
    ("gfx10-1-generic", &["gfx1010", "gfx1011", "gfx1012", "gfx1013"]),
    ("gfx10-3-generic", &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"]),
    (
        "gfx11-generic",
        &["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"],
    ),
    ("gfx12-generic", &["gfx1200", "gfx1201"]),
];

const WITH_XNACK: &[&str] = &[
    "gfx801",
    "gfx810",
    "gfx900",
    "gfx902",
    "gfx904",
    "gfx909",
    "gfx90c",
    "gfx1010",
    "gfx1011",
    "gfx1012",
    "gfx1013",
    "gfx9-generic",
    "gfx10-1-generic",
];

const WITH_XNACK_AND_SRAMECC: &[&str] =
    &["gfx906", "gfx908", "gfx90a", "gfx940", "gfx941", "gfx942", "gfx950", "gfx9-4-generic"];

fn find_in(table: &'static [(&str, &[&str])], name: &str) -> Option<&'static str> {
    table.iter().find(|(_, names)| names.contains(&name)).map(|(key, _)| *key)
}

/// The `gfx` name of a processor that also has a marketing name.
pub fn canonical_processor(name: &str) -> &str {
    find_in(ALIASES, name).unwrap_or(name)
}

/// The generic processor whose code also runs on this one, such as `gfx9-generic` for `gfx900`.
pub fn generic_family(processor: &str) -> Option<&'static str> {
    find_in(GENERIC_FAMILIES, processor)
}

/// Whether a target ID of this processor may set the feature; `None` for a processor not known here.
pub fn supports_feature(processor: &str, feature: Feature) -> Option<bool> {
    if WITH_XNACK_AND_SRAMECC.contains(&processor) {
        return Some(true);
    }
    if WITH_XNACK.contains(&processor) {
        return Some(feature == Feature::Xnack);
    }
    let is_known = generic_family(processor).is_some()
        || ALIASES.iter().chain(GENERIC_FAMILIES).any(|(name, _)| *name == processor)
        || Sm::parse(processor).is_some();
    is_known.then_some(false)
}

/// An NVIDIA architecture such as `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sm {
    /// 90 for `sm_90`.
    pub number: u32,
    pub scope: SmScope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SmScope {
    Portable,
    /// The suffix `f`: features of one family.
    Family,
    /// The suffix `a`: features of this architecture alone.
    Exact,
}

impl Sm {
    pub fn parse(processor: &str) -> Option<Self> {
        let rest = processor.strip_prefix("sm_").or_else(|| processor.strip_prefix("compute_"))?;
        let (digits, scope) = match (rest.strip_suffix('a'), rest.strip_suffix('f')) {
            (Some(digits), _) => (digits, SmScope::Exact),
            (_, Some(digits)) => (digits, SmScope::Family),
            _ => (rest, SmScope::Portable),
        };
        Some(Self { number: digits.parse().ok()?, scope })
    }

    pub fn major(self) -> u32 {
        self.number / 10
    }

    /// Tegra parts, whose machine code is not interchangeable with the rest of their generation.
    pub fn is_embedded(self) -> bool {
        matches!(self.number, 32 | 53 | 62 | 72 | 87 | 88 | 101 | 110)
    }
}
