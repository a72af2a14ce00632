//! Tells which new file is an old one under another name.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const SKETCH_SIZE: usize = 16;
/// As in git, a file that keeps half of its text is the same file.
const MIN_SIMILARITY: f64 = 0.5;
/// Past this many pairs of a new and a missing file, only unchanged files are followed.
const MAX_PAIRS: usize = 1_000_000;

/// Stands for a file's words, whatever its encoding, line endings and spacing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Signature {
    hash: u64,
    /// The least hashes of its pairs of words, in order, from which similarity is estimated.
    sketch: Vec<u32>,
}

impl Signature {
    pub(super) fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let words = texts.flat_map(str::split_whitespace).collect_vec();
        let hash = |words: &[&str]| xxh3_64(words.join(" ").as_bytes());
        let pairs = words.windows(2).map(|pair| hash(pair) as u32);
        Self { hash: hash(&words), sketch: pairs.unique().k_smallest(SKETCH_SIZE).collect() }
    }

    fn similarity(&self, other: &Self) -> f64 {
        let sample = self.sketch.iter().merge(&other.sketch).dedup_with_count().take(SKETCH_SIZE);
        let (shared, all) = sample
            .fold((0, 0), |(shared, all), (count, _)| (shared + u32::from(count > 1), all + 1));
        f64::from(shared) / f64::from(all.max(1))
    }
}

pub(super) type Named<'a> = (&'a str, &'a Signature);

/// Returns the former path of each `new` file that has one. A `missing` file was there at the last sync,
/// and a `deleted` one before that.
pub(super) fn former_paths(
    new: &[Named<'_>],
    missing: &[Named<'_>],
    deleted: &[Named<'_>],
) -> HashMap<String, String> {
    let old = || missing.iter().chain(deleted);
    let (by_path, by_hash) =
        (old().copied().collect::<HashMap<_, _>>(), old().into_group_map_by(|(_, own)| own.hash));
    let is_back =
        |(path, own): &&Named<'_>| by_path.get(path).is_some_and(|known| known.hash == own.hash);
    let returned = new.iter().filter(is_back).map(|(path, _)| (*path, *path));
    let copies = || {
        new.iter().flat_map(|(path, own)| {
            by_hash.get(&own.hash).into_iter().flatten().map(|(former, _)| (*path, *former))
        })
    };
    let name = |path: &str| path.rsplit('/').next().map(str::to_owned);
    let moved = copies().filter(|(path, former)| name(path) == name(former));
    let pairs = new
        .iter()
        .cartesian_product(missing)
        .take(if new.len() * missing.len() > MAX_PAIRS { 0 } else { MAX_PAIRS });
    let edited = pairs
        .map(|((path, own), (former, known))| (own.similarity(known), (*path, *former)))
        .filter(|(similarity, _)| *similarity >= MIN_SIMILARITY)
        .sorted_by(|one, other| other.0.total_cmp(&one.0))
        .map(|(_, pair)| pair);
    let rewritten =
        new.iter().filter(|(path, _)| by_path.contains_key(path)).map(|(path, _)| (*path, *path));

    let (mut found, mut taken) = (HashMap::new(), HashSet::new());
    for (path, former) in returned.chain(moved).chain(copies()).chain(edited).chain(rewritten) {
        if !found.contains_key(path) && taken.insert(former) {
            found.insert(path.to_owned(), former.to_owned());
        }
    }
    found
}
