//! Lists that keep the order of first appearance, so that what is shown follows the command.

use std::hash::Hash;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

/// Each item once.
pub fn distinct<T: Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    IndexSet::<T, RandomState>::from_iter(items).into_iter().collect()
}

/// The items of each key.
pub fn grouped<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key_of: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let mut groups = IndexMap::<K, Vec<T>, RandomState>::default();
    for item in items {
        groups.entry(key_of(&item)).or_default().push(item);
    }
    groups.into_iter().collect()
}
