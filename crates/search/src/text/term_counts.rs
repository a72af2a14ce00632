//! How often each term occurs in a chunk.

use std::collections::BTreeMap;

use super::analyser::{Role, Term, analyse_as, language_term};
use crate::language::{Detected, Lexicon};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TermCounts {
    /// The counts are sorted by term.
    counts: Vec<(Term, u8)>,
    length: u16,
}

impl TermCounts {
    /// All of the texts are taken to be in the language of the last.
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let texts = Vec::from_iter(texts);
        let language = Detected::of(texts.last().copied().unwrap_or_default());
        let (mut counts, mut length) = (BTreeMap::<Term, u8>::new(), 0u16);
        counts.extend(
            language
                .lexicon
                .filter(|own| *own != Lexicon::ENGLISH)
                .map(|own| (language_term(own), 1)),
        );
        for token in texts.into_iter().flat_map(|text| analyse_as(text, language)) {
            for term in token.stem.into_iter().chain([token.term]) {
                let count = counts.entry(term).or_default();
                *count = count.saturating_add(1);
            }
            length = length.saturating_add(u16::from(token.role == Role::Plain));
        }
        Self { counts: counts.into_iter().collect(), length }
    }

    /// Only the words that carry meaning count towards the length.
    pub fn length(&self) -> u16 {
        self.length
    }

    pub fn count(&self, term: Term) -> u8 {
        self.counts.binary_search_by_key(&term, |(term, _)| *term).map_or(0, |i| self.counts[i].1)
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> + '_ {
        self.counts.iter().map(|(term, _)| *term)
    }

    /// The share of their terms that the two have in common, from 0 to 1.
    pub fn overlap(&self, other: &Self) -> f32 {
        let shared = self.terms().filter(|term| other.count(*term) > 0).count();
        2.0 * shared as f32 / (self.counts.len() + other.counts.len()).max(1) as f32
    }

    /// Writes the length, then each term and its count, little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.length.to_le_bytes().to_vec();
        for (term, count) in &self.counts {
            bytes.extend(term.0.to_le_bytes());
            bytes.push(*count);
        }
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (length, rest) = bytes.split_first_chunk()?;
        let (entries, []) = rest.as_chunks::<9>() else { return None };
        let counts =
            entries.iter().map(|&[term @ .., count]| (Term(u64::from_le_bytes(term)), count));
        Some(Self { counts: counts.collect(), length: u16::from_le_bytes(*length) })
    }
}
