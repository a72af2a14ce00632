//! Gathers the judge's inputs for two notes, and reads its answer.

use std::sync::LazyLock;

use lorekeep_types::Relation;

use super::meaning::Alignment;
use super::note::Note;
use super::wording;
use crate::network::Network;
use crate::rank::vectors::{Calibration, FittedModel};

/// The network has this many inputs, hidden units and classes: both hold, replaces, and repeats.
pub const SHAPE: [usize; 3] = [inputs::QUERY_REMAINDER.end, 48, 3];

// A question costs a few tokens and a wrong order little, while a wrong mark misleads. The benchmark
// reports what each threshold finds.
const ASK_FROM: f32 = 0.05;
const REORDER_FROM: f32 = 0.35;
/// With no embedder, the judge has too little to go by for that.
const REORDER_BY_WORDS_FROM: f32 = 0.65;
const MARK_FROM: f32 = 0.72;
const DUPLICATE_FROM: f32 = 0.6;
const MIN_SIMILARITY: f32 = 0.15;
/// The network was fitted on notes shorter than this, and takes two paragraphs on one topic for a change.
const MAX_FITTED_WORDS: usize = 60;
/// With this share of words in common, one long note is an edited copy of the other.
const EDITED_COPY_FROM: f32 = 0.75;

static NETWORK: LazyLock<Network> =
    LazyLock::new(|| Network::from_bytes(include_bytes!("weights.bin"), SHAPE));

static MULTILINGUAL_NETWORK: LazyLock<Network> =
    LazyLock::new(|| Network::from_bytes(include_bytes!("multilingual-weights.bin"), SHAPE));

/// Where each group of inputs lies. A group that cannot be measured is all zeros.
pub mod inputs {
    use std::ops::Range;

    use super::super::{meaning, wording};

    const fn after(before: Range<usize>, length: usize) -> Range<usize> {
        before.end..before.end + length
    }

    pub const WORDS: Range<usize> = 0..2 * wording::SIDE_INPUTS;
    pub const COSINE: Range<usize> = after(WORDS, 3);
    pub const TOKENS: Range<usize> = after(COSINE, 2 * meaning::SIDE_INPUTS);
    pub const QUERY_WORDS: Range<usize> = after(TOKENS, wording::QUERY_INPUTS);
    pub const QUERY_COSINES: Range<usize> = after(QUERY_WORDS, 2);
    pub const QUERY_TOKENS: Range<usize> = after(QUERY_COSINES, meaning::QUERY_INPUTS);
    pub const REMAINDERS: Range<usize> = after(QUERY_TOKENS, 2 * meaning::WIDTH);
    pub const QUERY_REMAINDER: Range<usize> = after(REMAINDERS, meaning::WIDTH);
}

pub struct Comparison<'a> {
    pub earlier: &'a Note<'a>,
    pub later: &'a Note<'a>,
    pub query: Option<&'a Note<'a>>,
    /// It is that of the model which made the notes' vectors.
    pub calibration: Option<Calibration>,
}

/// These are probabilities. What they leave is the probability that both notes hold.
#[derive(Debug, Clone, Copy)]
pub struct Judgement {
    pub replaces: f32,
    pub repeats: f32,
    has_vectors: bool,
    /// If it is not, the two may be asked about, but nothing is marked or moved.
    is_reliable: bool,
}

impl Judgement {
    pub fn of(network: &Network, inputs: &[f32]) -> Self {
        let classes = network.classify(inputs);
        Self {
            replaces: classes[1],
            repeats: classes[2],
            has_vectors: inputs[inputs::COSINE.start] != 0.0,
            is_reliable: true,
        }
    }

    /// Whether the later note should come first.
    pub fn is_likely_replacement(self) -> bool {
        let least = if self.has_vectors { REORDER_FROM } else { REORDER_BY_WORDS_FROM };
        self.is_reliable && self.replaces >= least
    }

    /// Returns `None` if the two are not worth asking about.
    pub fn relation(self) -> Option<Relation> {
        if self.is_reliable && self.replaces >= MARK_FROM {
            Some(Relation::Contradiction)
        } else if self.is_reliable && self.repeats >= DUPLICATE_FROM {
            Some(Relation::Duplicate)
        } else {
            (self.replaces + self.repeats >= ASK_FROM).then_some(Relation::Related)
        }
    }
}

impl Comparison<'_> {
    pub fn judge(&self) -> Judgement {
        // Most pairs have nothing in common, and need no closer look.
        if self.similarity() < MIN_SIMILARITY {
            return Judgement {
                replaces: 0.0,
                repeats: 0.0,
                has_vectors: false,
                is_reliable: true,
            };
        }
        let is_short = !self.later.is_partial && self.later.words.len() <= MAX_FITTED_WORDS;
        let is_reliable =
            is_short || wording::overlap(self.earlier, self.later) >= EDITED_COPY_FROM;
        let network = match self.calibration.and_then(|model| model.fitted) {
            Some(FittedModel::Multilingual) => &MULTILINGUAL_NETWORK,
            _ => &NETWORK,
        };
        Judgement { is_reliable, ..Judgement::of(network, &self.inputs()) }
    }

    /// Returns the cosine or the share of words in common, whichever is larger.
    pub fn similarity(&self) -> f32 {
        let cosine = self.cosine(self.earlier, self.later).unwrap_or(0.0);
        wording::overlap(self.earlier, self.later).max(cosine).min(1.0)
    }

    pub fn inputs(&self) -> Vec<f32> {
        let Self { earlier, later, query, .. } = *self;
        let mut all = vec![0.0; SHAPE[0]];
        all[inputs::WORDS].copy_from_slice(
            [wording::side(earlier, later), wording::side(later, earlier)].as_flattened(),
        );
        if let Some(cosine) = self.cosine(earlier, later) {
            all[inputs::COSINE].copy_from_slice(&[1.0, cosine, cosine * cosine]);
        }
        if let Some((old, new)) = self.align(earlier, later).zip(self.align(later, earlier)) {
            all[inputs::TOKENS].copy_from_slice([old.summary(), new.summary()].as_flattened());
            all[inputs::REMAINDERS]
                .copy_from_slice([old.remainder(), new.remainder()].as_flattened());
        }
        let Some(query) = query else { return all };
        all[inputs::QUERY_WORDS].copy_from_slice(&wording::query(query, earlier, later));
        if let Some((old, new)) = self.cosine(query, earlier).zip(self.cosine(query, later)) {
            all[inputs::QUERY_COSINES].copy_from_slice(&[old, new]);
        }
        if let Some((old, new)) = self.align(query, earlier).zip(self.align(query, later)) {
            all[inputs::QUERY_TOKENS].copy_from_slice(&old.against(&new));
            all[inputs::QUERY_REMAINDER].copy_from_slice(&new.remainder());
        }
        all
    }

    fn cosine(&self, one: &Note<'_>, other: &Note<'_>) -> Option<f32> {
        self.calibration?.cosine(one.vector?, other.vector?)
    }

    fn align<'a>(&self, own: &'a Note<'_>, other: &Note<'_>) -> Option<Alignment<'a>> {
        self.calibration?.fitted?;
        Some(Alignment::new(own.tokens.as_ref()?, other.tokens.as_ref()?))
    }
}
