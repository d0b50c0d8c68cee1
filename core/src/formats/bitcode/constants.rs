//! Constants. Values are numbered through the globals and on through the constants, and constants
//! refer to other values by those numbers.

use std::ops::Range;

use super::module::Module;
use super::stream::{Record, Span};
use crate::formats::Result;
use crate::model::PackedArray;

pub const CONSTANTS_BLOCK: u64 = 11;

const SET_TYPE: u32 = 1;
const NULL: u32 = 2;
const INTEGER: u32 = 4;
const AGGREGATE: u32 = 7;
const BYTES: u32 = 8;
const C_STRING: u32 = 9;
const CAST: u32 = 11;
const DATA: u32 = 22;

pub enum Constant {
    /// Null values of every type are 0.
    Integer(u64),
    Bytes(PackedArray),
    Aggregate(Range<usize>),
    /// Any other kind, with the values that it is made of.
    Expression(Range<usize>),
}

pub struct Constants {
    first_id: u64,
    list: Vec<Constant>,
    parts: Vec<u64>,
    /// Whether one is of a kind not known here, which might refer to anything.
    pub has_unknown: bool,
}

/// Decodes a number whose lowest bit is its sign.
pub fn signed(field: u64) -> u64 {
    if field & 1 == 0 { field >> 1 } else { (field >> 1).wrapping_neg() }
}

impl Constants {
    pub fn starting_at(first_id: u64) -> Self {
        Self { first_id, list: Vec::new(), parts: Vec::new(), has_unknown: false }
    }

    pub fn ids(&self) -> Range<u64> {
        self.first_id..self.first_id + self.list.len() as u64
    }

    pub fn read(&mut self, module: &Module, span: &Span) -> Result<()> {
        module.enter(span).leaving_packed(&[BYTES, C_STRING, DATA]).for_each_record(|record| {
            if record.code != SET_TYPE {
                let constant = self.constant(record);
                self.list.push(constant);
            }
            Ok(())
        })
    }

    fn constant(&mut self, record: &Record) -> Constant {
        let start = self.parts.len();
        let count = record.operands.len();
        // Where the value IDs lie among the operands: first, step and how many.
        let (first, step, most) = match (record.code, record.packed) {
            (NULL, _) => return Constant::Integer(0),
            (INTEGER, _) => return Constant::Integer(signed(record.get(0))),
            (BYTES | C_STRING, Some(array)) => return Constant::Bytes(array),
            // Undefined values, wide numbers, data and inline assembly.
            (3 | 5 | 6 | BYTES | C_STRING | 18 | DATA | 23 | 26 | 28 | 30, _) => (0, 1, 0),
            // Also select, shufflevector and signed pointers.
            (AGGREGATE | 13 | 16 | 33 | 34, _) => (0, 1, count),
            (CAST, _) => (2, 1, 1),
            // Binary operators and comparisons.
            (10 | 17, _) => (1, 1, 2),
            // Block addresses, unary operators, `dso_local_equivalent` and `no_cfi`.
            (21 | 25 | 27 | 29, _) => (1, 1, 1),
            // The generations of `getelementptr`, which all end in pairs of type and value.
            (12 | 20, _) => (count % 2 + 1, 2, count),
            (24 | 32, _) => (3, 2, count),
            (31, _) if record.get(2) <= 64 => (6, 2, count),
            _ => {
                self.has_unknown = true;
                (0, 1, 0)
            }
        };
        self.parts.extend(record.operands.iter().skip(first).step_by(step).take(most));
        let parts = start..self.parts.len();
        if record.code == AGGREGATE { Constant::Aggregate(parts) } else { Constant::Expression(parts) }
    }

    pub fn get(&self, id: u64) -> Option<&Constant> {
        self.list.get(usize::try_from(id.checked_sub(self.first_id)?).ok()?)
    }

    pub fn integer(&self, id: u64) -> Option<u64> {
        if let Constant::Integer(value) = self.get(id)? { Some(*value) } else { None }
    }

    pub fn parts(&self, id: u64) -> &[u64] {
        match self.get(id) {
            Some(Constant::Aggregate(parts) | Constant::Expression(parts)) => &self.parts[parts.clone()],
            _ => &[],
        }
    }

    /// The value ID of the global that a pointer is based on, through casts and offsets.
    pub fn base(&self, mut id: u64) -> Option<u64> {
        const DEEPEST_EXPRESSION: usize = 8;
        for _ in 0..DEEPEST_EXPRESSION {
            if id < self.first_id {
                return Some(id);
            }
            id = *self.parts(id).first()?;
        }
        None
    }
}

impl Module<'_> {
    pub fn constants(&self) -> Result<Constants> {
        let mut constants = Constants::starting_at(self.globals.len() as u64);
        self.spans(CONSTANTS_BLOCK).try_for_each(|span| constants.read(self, span))?;
        Ok(constants)
    }
}
