//! The processor and features that each function was compiled for. A function names a list of
//! attribute groups, and one group of the list is about the function itself.

use std::rc::Rc;

use foldhash::HashMap;

use super::module::Module;
use crate::formats::{Result, amdgpu};

const LISTS_BLOCK: u64 = 9;
const GROUPS_BLOCK: u64 = 10;
const FUNCTION_SLOT: u64 = 0xffff_ffff;

#[derive(Default)]
pub struct FunctionTarget {
    pub processor: String,
    features: String,
    pub wavefront_size: Option<u8>,
}

impl FunctionTarget {
    /// Each attribute is a tag and then numbers or NUL-ended strings.
    fn parse(mut fields: &[u64]) -> Self {
        let string = |fields: &mut &[u64]| -> String {
            let length = fields.iter().position(|&field| field == 0).unwrap_or(fields.len());
            let text = fields[..length].iter().map(|&field| char::from(field as u8)).collect();
            *fields = fields.get(length + 1..).unwrap_or_default();
            text
        };
        let mut target = Self::default();
        loop {
            match fields {
                [0 | 5, _, rest @ ..] | [1 | 6, _, _, rest @ ..] => fields = rest,
                [tag @ (3 | 4), rest @ ..] => {
                    fields = rest;
                    let key = string(&mut fields);
                    let value = if *tag == 4 { string(&mut fields) } else { String::new() };
                    match key.as_str() {
                        "target-cpu" => target.processor = value,
                        "target-features" => target.features = value,
                        _ => {}
                    }
                }
                _ => break,
            }
        }
        let asked = [(32, "wavefrontsize32"), (64, "wavefrontsize64")]
            .into_iter()
            .find_map(|(size, name)| target.feature(name)?.then_some(size));
        target.wavefront_size = asked.or_else(|| amdgpu::default_wavefront_size(&target.processor));
        target
    }

    pub fn feature(&self, name: &str) -> Option<bool> {
        let setting = self.features.rsplit(',').find(|setting| setting.get(1..) == Some(name))?;
        Some(setting.starts_with('+'))
    }
}

type Groups = HashMap<u64, Rc<FunctionTarget>>;

/// Group blocks that were read before. They spell long strings a character to a field, which makes
/// them the slowest part of a small module, and the objects of one build mostly repeat them.
#[derive(Default)]
pub struct AttributeCache(HashMap<Vec<u8>, Groups>);

impl Module<'_> {
    /// The targets of the functions that are defined here, each attribute list counted once.
    pub fn function_targets(&self, cache: &mut AttributeCache) -> Result<Vec<Rc<FunctionTarget>>> {
        const MOST_REMEMBERED: usize = 256;
        let Some(span) = self.spans(GROUPS_BLOCK).next() else { return Ok(Vec::new()) };
        let bytes = &self.bytes[span.range.clone()];
        if !cache.0.contains_key(bytes) {
            let mut groups = Groups::default();
            self.enter(span).for_each_record(|record| {
                if let [id, FUNCTION_SLOT, fields @ ..] = &record.operands[..] {
                    groups.insert(*id, Rc::new(FunctionTarget::parse(fields)));
                }
                Ok(())
            })?;
            if cache.0.len() == MOST_REMEMBERED {
                cache.0.clear();
            }
            cache.0.insert(bytes.to_vec(), groups);
        }
        let groups = &cache.0[bytes];
        let mut wanted: Vec<u64> =
            self.globals.iter().filter(|g| g.has_body()).map(|g| g.attributes).collect();
        wanted.sort_unstable();
        let mut targets = Vec::new();
        let mut list = 0;
        self.for_each_record(LISTS_BLOCK, |record| {
            list += 1;
            if wanted.binary_search(&list).is_ok() {
                targets.extend(record.operands.iter().find_map(|group| groups.get(group)).cloned());
            }
            Ok(())
        })?;
        Ok(targets)
    }
}
