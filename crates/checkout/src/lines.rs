//! Compares texts by their lines. Line endings, trailing spaces and blank lines never count.

use itertools::Itertools;
use lorekeep_types::Fingerprint;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text);
    text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end).filter(|line| !line.is_empty())
}

pub(crate) fn short_hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

/// Ties are stored with this, so the recipe may never change.
pub(crate) fn fingerprint(text: &[u8]) -> Fingerprint {
    let (mut hash, mut count) = (Xxh3::new(), 0);
    for line in lines(text) {
        hash.update(line);
        hash.update(b"\n");
        count += 1;
    }
    Fingerprint { hash: format!("{:016x}", hash.digest()), lines: count }
}

/// Ties are stored with this too. It is short, so that many lines have the same and none can be read back.
pub(crate) fn line_hash(line: &[u8]) -> u32 {
    xxh3_64(line.trim_ascii_start()) as u32
}

/// Lists the lines of `text` that `other` lacks, or has fewer of, wherever they stand.
pub(crate) fn only_in<'a>(text: &'a [u8], other: &[u8]) -> Vec<&'a [u8]> {
    let mut left = lines(other).map(<[u8]>::trim_ascii_start).counts();
    let mut is_matched = |line: &[u8]| match left.get_mut(line) {
        Some(count @ 1..) => {
            *count -= 1;
            true
        }
        _ => false,
    };
    lines(text).map(<[u8]>::trim_ascii_start).filter(|line| !is_matched(line)).collect()
}

/// The lines of a text in a form that is quick to compare: each one's hash and length, sorted.
pub(crate) struct Signature(Vec<(u64, usize)>);

impl Signature {
    pub(crate) fn of(text: &[u8]) -> Self {
        let lines = lines(text).map(<[u8]>::trim_ascii_start);
        Self(lines.map(|line| (xxh3_64(line), line.len())).sorted_unstable().collect())
    }

    /// The share of their bytes that lie in lines which both texts have, from 0 to 1.
    pub(crate) fn similarity(&self, other: &Self) -> f32 {
        let (mut shared, mut total) = (0, 0);
        for line in self.0.iter().merge_join_by(&other.0, |one, other| one.cmp(other)) {
            let (is_shared, (_, length)) = (line.is_both(), line.into_left());
            let bytes = if is_shared { 2 * length } else { *length };
            (shared, total) = (shared + if is_shared { bytes } else { 0 }, total + bytes);
        }
        if total == 0 { 1.0 } else { shared as f32 / total as f32 }
    }
}
