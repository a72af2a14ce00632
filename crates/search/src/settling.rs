//! Which conflicts are clear enough to settle with nobody looking. In any doubt, none is.
//!
//! A small word can turn a sentence round ("at least", "at most"), and no measure of similarity
//! sees that. So these compare every word, and let only a few be missing.

use lorekeep_types::Memory;

use crate::MemoryKey;
use crate::sentences::{Piece, pieces, sentences};
use crate::statements::{Said, Telling, claims, timeline, topic};

const IDLE_WORDS: &str = "the a an please";
const SYNONYMS: [(&str, &str); 10] = [
    ("each", "every"),
    ("are", "is"),
    ("nightly", "every night"),
    ("daily", "every day"),
    ("hourly", "every hour"),
    ("weekly", "every week"),
    ("monthly", "every month"),
    ("don't", "do not"),
    ("doesn't", "does not"),
    ("isn't", "is not"),
];
/// What follows one of these gives a reason, and takes nothing back.
const REASONS: [&str; 2] = ["because", "since"];

/// Whether `kept` says word for word what `other` does, and at most adds why.
pub fn restates(kept: &str, other: &str) -> bool {
    let is_prose = |text: &str| sentences(text).count() == 1 && !text.trim().contains('\n');
    if !is_prose(kept) || !is_prose(other) {
        return kept.trim().trim_end_matches('.') == other.trim().trim_end_matches('.');
    }
    let (ours, theirs) = (essence(kept), essence(other));
    let gives_a_reason = |rest: &[String]| {
        REASONS.contains(&rest[0].as_str()) && !rest.concat().contains(char::is_numeric)
    };
    ours.strip_prefix(&theirs[..]).is_some_and(|rest| rest.is_empty() || gives_a_reason(rest))
}

fn essence(sentence: &str) -> Vec<String> {
    let pieces = pieces(sentence.trim());
    let mut words = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        // "10 MB" is not "10 Mb", nor "plan A" a plan.
        let follows_a_number = index > 0 && pieces[index - 1].text.ends_with(char::is_numeric);
        let is_exact = |piece: &Piece<'_>| {
            piece.is_technical() || follows_a_number || (index > 0 && piece.text == "A")
        };
        match SYNONYMS.iter().find(|(word, _)| *word == piece.lower) {
            _ if is_exact(piece) => words.push(piece.text.to_owned()),
            Some((_, synonym)) => words.extend(synonym.split(' ').map(str::to_owned)),
            None => words.extend((!piece.is(IDLE_WORDS)).then(|| piece.lower.clone())),
        }
        let is_a_pause = matches!(piece.punctuation, "" | "," | "." | ";" | ":")
            || (piece.punctuation == "!" && index + 1 == pieces.len());
        words.extend((!is_a_pause).then(|| piece.punctuation.to_owned()));
    }
    // `pieces` drops a sign that stands alone at the start.
    words.extend(
        sentence
            .trim_start()
            .starts_with(['!', '-'])
            .then(|| sentence.trim_start()[..1].to_owned()),
    );
    words
}

/// Whether all that the earlier says is one statement, to which the later puts an end.
pub fn replaces(later: &Memory, earlier: &Memory) -> bool {
    let [old] = &claims(earlier)[..] else { return false };
    let is_all_it_says = Telling::of_question(&earlier.text.content)
        .broadly()
        .share_in(&Telling::of(&old.statement()).broadly())
        == 1.0;
    let ends_it = |new| {
        let said = [(old, 0), (new, 1)].map(|(claim, key)| Said {
            claim,
            memory: MemoryKey(key),
            at: earlier.at,
        });
        topic(old) == topic(new)
            && timeline(&said, |_, _| None).first().is_some_and(|held| held.ended_by.is_some())
    };
    is_all_it_says && !old.is_denial && claims(later).iter().any(ends_it)
}
