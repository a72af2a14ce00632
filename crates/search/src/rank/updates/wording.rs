//! What a passage's words say about change.

use std::collections::HashSet;

use crate::analyser::{Role, analyse};
use crate::terms::Term;
use crate::words::lower_words;

/// Past forms, which report a change rather than describe how to make one.
const CHANGES: &str = "moved relocated migrated switched replaced replaces superseded supersedes changed updated upgraded \
    downgraded bumped raised lowered increased reduced doubled halved extended shortened renamed reverted dropped removed \
    retired deprecated discontinued stopped quit postponed rescheduled cancelled canceled anymore nowadays correction cutover";
const CHANGE_PAIRS: [[&str; 2]; 9] = [
    ["no", "longer"],
    ["now", "on"],
    ["took", "over"],
    ["given", "up"],
    ["gave", "up"],
    ["as", "of"],
    ["is", "now"],
    ["are", "now"],
    ["we", "now"],
];
const NEGATIONS: &str =
    "not no never cannot don't doesn't isn't aren't won't can't wasn't shouldn't mustn't";
const NUMBERS: &str =
    "single two three four five six seven eight nine ten eleven twelve twenty thirty hundred";
const LOOKING_BACK: &str = "originally original previously formerly initially earlier former";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(super) struct Wording {
    /// Its telling terms, in order.
    pub(super) sequence: Vec<Term>,
    pub(super) terms: HashSet<Term>,
    /// Amounts, versions, ports and the like.
    pub(super) values: HashSet<String>,
    pub(super) reports_change: bool,
    pub(super) is_negated: bool,
    /// It says "also", and reports no change.
    pub(super) adds_to_something: bool,
}

impl Wording {
    pub(super) fn of(passage: &str) -> Self {
        let words: Vec<_> = lower_words(passage).map(|word| word.replace('’', "'")).collect();
        let plain = analyse(passage).into_iter().filter(|token| token.role == Role::Plain);
        let sequence: Vec<_> = plain.map(|token| token.term).collect();
        let is_value = |word: &&String| {
            word.trim_start_matches('v').starts_with(char::is_numeric) || is_among(word, NUMBERS)
        };
        let has_any = |list| words.iter().any(|word| is_among(word, list));
        Self {
            terms: sequence.iter().copied().collect(),
            sequence,
            values: words.iter().filter(is_value).cloned().collect(),
            reports_change: has_any(CHANGES) || words.windows(2).any(|pair| CHANGE_PAIRS.iter().any(|change| pair == change)),
            is_negated: has_any(NEGATIONS),
            adds_to_something: words.iter().take(6).any(|word| is_among(word, "also additionally")) && !has_any(CHANGES),
        }
    }

    /// Whether both go on alike after their first telling word: "X listens on …".
    pub(super) fn has_frame_of(&self, other: &Self) -> bool {
        self.sequence.get(1).is_some_and(|second| other.sequence.iter().skip(1).take(2).any(|term| term == second))
    }

    /// The share of their terms that the two have in common, from 0 to 1.
    pub(super) fn overlap(&self, other: &Self) -> f32 {
        2.0 * self.terms.intersection(&other.terms).count() as f32
            / (self.terms.len() + other.terms.len()).max(1) as f32
    }

    /// Whether `other` has the words around `term` but something else in its place, as "desktop
    /// releases are signed" does for "Android releases are signed".
    pub(super) fn is_contrasted(&self, term: Term, other: &Self) -> bool {
        self.sequence.windows(3).any(|ours| {
            let Some(slot) = ours.iter().position(|word| *word == term) else { return false };
            other.sequence.windows(3).any(|theirs| {
                (0..3).all(|i| (ours[i] == theirs[i]) != (i == slot))
                    && !self.terms.contains(&theirs[slot])
            })
        })
    }
}

/// For a query: "where did she live before the move", "what did we originally use".
pub(super) fn looks_back(words: &[String]) -> bool {
    let is_before_a_change = words.iter().position(|word| word == "before").is_some_and(|before| {
        let mut after = words[before + 1..].iter().take(3).peekable();
        after.peek().is_none()
            || after.any(|word| {
                is_among(word, CHANGES)
                    || is_among(word, "move moving switch change migration upgrade that")
            })
    });
    let is_past_habit = words.windows(2).any(|pair| pair == ["use", "to"])
        && words.iter().any(|word| word == "did")
        || words.windows(3).any(|words| {
            words[1..] == ["used", "to"] && is_among(&words[0], "i we he she they it you")
        });
    is_before_a_change || is_past_habit || words.iter().any(|word| is_among(word, LOOKING_BACK))
}
