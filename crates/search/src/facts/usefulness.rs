//! Whether a memory says enough to be worth a place in a briefing.

use std::collections::HashSet;
use std::sync::LazyLock;

use lorekeep_types::{Admission, Kind, Text};

use crate::language::cues;
use crate::text::{Term, plain_terms, proper_names, word_term};

/// A text with this many content words, counting names and numbers twice, is fully specific.
const SPECIFIC: f64 = 4.0;
/// A text that is not specific by then is not going to be.
const MAX_READ_BYTES: usize = 2000;

/// `novelty` is from 0, for a copy of an earlier memory, to 1.
pub fn rate_usefulness(text: &Text, kind: Kind, novelty: f64) -> Admission {
    static FILLER_TERMS: LazyLock<HashSet<Term>> =
        LazyLock::new(|| cues(|cues| cues.filler).map(word_term).collect());
    let filler = &*FILLER_TERMS;
    let start = &text.content[..text.content.floor_char_boundary(MAX_READ_BYTES)];
    let parts = || text.title.as_deref().into_iter().chain([start]);
    let content: HashSet<_> =
        parts().flat_map(plain_terms).filter(|term| !filler.contains(term)).collect();
    let named =
        parts().flat_map(proper_names).filter(|name| !filler.contains(&word_term(name))).count();
    let specificity = ((content.len() + named) as f64 / SPECIFIC).min(1.0);
    let kind = match kind {
        Kind::Decision | Kind::Procedure | Kind::Preference | Kind::Issue | Kind::Task => 1.0,
        Kind::Pattern | Kind::Snippet | Kind::Agent | Kind::Checkpoint | Kind::Reflection => 0.9,
        Kind::Fact => 0.8,
        Kind::Observation | Kind::Event | Kind::Message => 0.6,
    };
    // Novelty can only halve it: the earlier memory may be forgotten, and this one then be all there is.
    Admission { score: specificity * kind * (1.0 + novelty) / 2.0, novelty, specificity, kind }
}
