//! Tells an instruction that should outlast its conversation from a passing request.

use std::sync::LazyLock;

use itertools::Itertools;

use crate::network::Network;
use crate::text::{Role, analyse, prose, sentences};

/// The network has this many inputs, hidden units and classes. The second class is "lasting".
pub const SHAPE: [usize; 3] = [4096, 4, 2];
/// The benchmark reports how many are found, and how many wrongly, from this probability up.
pub const LIKELY: f32 = 0.75;
const MAX_SENTENCE_BYTES: usize = 300;
const MIN_WORDS: usize = 3;
/// A longer prompt is a document that was pasted, whose rules are not the user's own.
const MAX_SENTENCES: usize = 12;

static NETWORK: LazyLock<Network> =
    LazyLock::new(|| Network::from_bytes(include_bytes!("instructions.bin"), SHAPE));

/// Returns the sentences of a prompt that probably say how things are always to be done.
pub fn lasting_instructions(prompt: &str) -> Vec<&str> {
    let all = prose(prompt).into_iter().flat_map(|text| sentences(text).map(|span| &text[span]));
    let all = all.take(MAX_SENTENCES + 1).collect_vec();
    let is_lasting = |sentence: &&str| {
        sentence.len() <= MAX_SENTENCE_BYTES
            && analyse(sentence).len() >= MIN_WORDS
            && NETWORK.classify(&features(sentence))[1] >= LIKELY
    };
    if all.len() > MAX_SENTENCES {
        Vec::new()
    } else {
        all.into_iter().filter(is_lasting).collect()
    }
}

/// Each word, and each pair of words, sets the input that its hash picks.
pub fn features(sentence: &str) -> Vec<f32> {
    let tokens = analyse(sentence).into_iter().filter(|token| token.role != Role::Alternate);
    let terms = tokens.map(|token| token.term.0).collect_vec();
    let pairs = [0].iter().chain(&terms).tuple_windows().map(|(a, b)| a.rotate_left(17) ^ !b);
    let mut inputs = vec![0.0; SHAPE[0]];
    for hash in terms.iter().copied().chain(pairs) {
        inputs[(hash % SHAPE[0] as u64) as usize] = 1.0;
    }
    inputs
}
