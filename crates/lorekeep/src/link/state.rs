//! What the last sync knew of each file. It holds hashes, and none of the text.

use std::collections::BTreeMap;

use itertools::Itertools;
use lorekeep_types::{MemoryId, Object};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::renames::Signature;
use super::scan::Stamp;

/// The key is the file's path as its memories have it.
pub(super) type State = BTreeMap<String, KnownFile>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct KnownFile {
    /// While the file has this stamp, it is not read again.
    pub(super) stamp: Option<Stamp>,
    pub(super) signature: Signature,
    pub(super) notes: Vec<KnownNote>,
    /// Its memories are in the trash, and come back if it does.
    pub(super) is_deleted: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct KnownNote {
    pub(super) id: MemoryId,
    pub(super) fields: FieldHashes,
}

/// Only the fields that a file has changed are sent, so a pin or a tag that was set elsewhere stays.
pub(super) type FieldHashes = BTreeMap<String, u64>;

pub(super) fn hashes(fields: &Object) -> FieldHashes {
    fields
        .iter()
        .map(|(name, value)| (name.clone(), xxh3_64(value.to_string().as_bytes())))
        .collect()
}

/// Finds the known note that each of a file's notes goes on from: the one with its text, or else its title, or
/// else the only one left. Also returns the known notes that none goes on from.
pub(super) fn pair_up(
    mut known: Vec<KnownNote>,
    notes: &[Object],
) -> (Vec<Option<KnownNote>>, Vec<KnownNote>) {
    let (now, mut partners) = (Vec::from_iter(notes.iter().map(hashes)), vec![None; notes.len()]);
    for names in [&["content", "title"][..], &["content"], &["title"]] {
        for (own, partner) in now.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none())
        {
            let is_alike = |note: &KnownNote| {
                names.iter().all(|name| note.fields.get(*name) == own.get(*name))
            };
            *partner = known.iter().position(is_alike).map(|place| known.remove(place));
        }
    }
    if let (Ok(partner), 1) =
        (partners.iter_mut().filter(|partner| partner.is_none()).exactly_one(), known.len())
    {
        *partner = known.pop();
    }
    (partners, known)
}
