//! Every ranking signal, with its name and how it is worked out. docs/recall.md describes them.

use std::cmp::Ordering;
use std::sync::LazyLock;

use lorekeep_types::{Choice, Kind};

use super::candidate::{Candidate, Measured};
use super::comparison::Comparison;
use super::context::WINDOW;
use super::question::Question;
use crate::language::{cues, is_stop_word};
use crate::text::{Reach, Term, lower_words, word_term};
use Signal::{Compared, Own};

enum Signal {
    /// The signal looks at one chunk alone.
    Own(fn(&Question<'_>, &Candidate<'_>, &Measured) -> f32),
    /// The signal sets the chunks against each other, and gives a value for each.
    Compared(fn(&Comparison<'_>) -> Vec<f32>),
}

/// `explain` shows these names, and `weights.txt` has a row for each.
const SIGNALS: &[(&str, Signal)] = &[
    ("tokens", Compared(|all| all.tokens())),
    ("meaning", Compared(|all| all.meaning())),
    ("keywords", Compared(|all| all.keywords())),
    ("coverage", Own(|_, _, measured| measured.coverage)),
    ("identifier", Own(identifier)),
    ("verbatim", Own(verbatim)),
    ("kind_named", Own(kind_named)),
    // With no conversation to vouch for a chunk, its own match counts for more.
    ("lone_tokens", Compared(|all| all.outside_threads(all.tokens()))),
    ("lone_meaning", Compared(|all| all.outside_threads(all.meaning()))),
    ("long_memory", Own(long_memory)),
    ("window_keywords", Compared(|all| all.window_keywords())),
    ("exchange_tokens", Compared(|all| all.nearby_tokens(1, 0))),
    ("window_tokens", Compared(|all| all.nearby_tokens(WINDOW, WINDOW))),
    ("thread_tokens", Compared(|all| all.thread_tokens())),
    ("thread_keywords", Compared(|all| all.thread_keywords())),
    ("thread_best", Compared(|all| all.thread_best())),
    ("answers_question", Compared(|all| all.question_before(|strength| strength))),
    ("follows_question", Compared(|all| all.question_before(|_| 1.0))),
    // In a conversation, the turns worth finding are those in which someone tells something.
    ("is_question", Own(is_question)),
    ("opens_thread", Own(|_, chunk, _| chunk.place.is_some_and(|at| at.position == 0).into())),
    ("first_person", Own(first_person)),
    ("author_named", Own(author_named)),
    ("author_implied", Own(author_implied)),
    ("in_period", Own(|_, _, measured| measured.nearness(Ordering::Equal))),
    ("after_period", Own(|_, _, measured| measured.nearness(Ordering::Greater))),
    ("before_period", Own(|_, _, measured| measured.nearness(Ordering::Less))),
    ("in_reach", Own(in_reach)),
    ("mentions_period", Own(mentions_period)),
    ("tells_when", Own(tells_when)),
];

pub const NAMES: &[&str] = &{
    let (mut names, mut index) = ([""; SIGNALS.len()], 0);
    while index < names.len() {
        names[index] = SIGNALS[index].0;
        index += 1;
    }
    names
};

/// A number for each signal, in the order of [`NAMES`].
pub(super) type Values = [f32; SIGNALS.len()];

impl Question<'_> {
    /// Does all the work that one chunk needs alone, so that ranking again with more chunks is cheap.
    pub fn measure(&self, chunk: &Candidate<'_>) -> Measured {
        let measured = Measured::new(self, chunk);
        let value = |(_, signal): &(&str, Signal)| match signal {
            Own(value) => value(self, chunk, &measured),
            Compared(_) => 0.0,
        };
        Measured { own_signals: SIGNALS.iter().map(value).collect(), ..measured }
    }
}

/// The values of all signals, for each chunk.
pub(super) fn values(all: &Comparison<'_>) -> Vec<Values> {
    let own = |chunk: &Measured| std::array::from_fn(|index| chunk.own_signals[index]);
    let mut rows: Vec<Values> = all.measured.iter().map(own).collect();
    for (index, (_, signal)) in SIGNALS.iter().enumerate() {
        if let Compared(column) = signal {
            rows.iter_mut().zip(column(all)).for_each(|(row, value)| row[index] = value);
        }
    }
    rows
}

fn identifier(question: &Question<'_>, chunk: &Candidate<'_>, _: &Measured) -> f32 {
    let found = question.identifiers.iter().filter(|term| chunk.terms.count(**term) > 0);
    found.count() as f32 / question.identifiers.len().max(1) as f32
}

fn verbatim(question: &Question<'_>, chunk: &Candidate<'_>, measured: &Measured) -> f32 {
    (measured.has_every_term() && chunk.passage.to_lowercase().contains(&question.text)).into()
}

fn kind_named(question: &Question<'_>, chunk: &Candidate<'_>, _: &Measured) -> f32 {
    let kind = chunk.memory.kind;
    let is_distinctive = !matches!(kind, Kind::Fact | Kind::Message);
    (is_distinctive && question.sequence.contains(&word_term(kind.name()))).into()
}

/// Each chunk of a long memory is another chance to match by luck.
fn long_memory(_: &Question<'_>, chunk: &Candidate<'_>, _: &Measured) -> f32 {
    const CHUNK_BYTES: usize = 500;
    const MAX_CHANCES: f32 = 8.0;
    let chunk_bytes = chunk.passage.len().max(CHUNK_BYTES);
    (chunk.memory.text.content.len() as f32 / chunk_bytes as f32).clamp(1.0, MAX_CHANCES).ln()
}

fn is_question(_: &Question<'_>, chunk: &Candidate<'_>, _: &Measured) -> f32 {
    (chunk.place.is_some() && chunk.passage.ends_with(['?', '？'])).into()
}

fn first_person(_: &Question<'_>, chunk: &Candidate<'_>, _: &Measured) -> f32 {
    static TERMS: LazyLock<Vec<Term>> =
        LazyLock::new(|| cues(|cues| cues.first_person).map(word_term).collect());
    (chunk.place.is_some() && TERMS.iter().any(|term| chunk.terms.count(*term) > 0)).into()
}

/// Chat APIs give these names to the two sides of a conversation.
const USER_ROLES: &[&str] = &["user", "human"];
const ASSISTANT_ROLES: &[&str] = &["assistant", "ai", "model"];

fn is_by(chunk: &Candidate<'_>, roles: &[&str]) -> bool {
    let author = chunk.memory.text.author.as_deref().unwrap_or_default();
    roles.iter().any(|role| role.eq_ignore_ascii_case(author))
}

fn author_named(question: &Question<'_>, chunk: &Candidate<'_>, _: &Measured) -> f32 {
    let is_named = |part: String| question.words.contains(&part) && !is_stop_word(&part);
    f32::from(match &chunk.memory.text.author {
        _ if is_by(chunk, USER_ROLES) => question.intent.names_the_user,
        _ if is_by(chunk, ASSISTANT_ROLES) => question.intent.names_the_assistant,
        author => author.iter().any(|author| lower_words(author).any(is_named)),
    })
}

/// In a chat with an assistant, "I" and "you" name the two roles.
fn author_implied(question: &Question<'_>, chunk: &Candidate<'_>, _: &Measured) -> f32 {
    f32::from(match question.intent.says_you {
        true => is_by(chunk, ASSISTANT_ROLES),
        false => question.intent.says_i && is_by(chunk, USER_ROLES),
    })
}

fn in_reach(question: &Question<'_>, _: &Candidate<'_>, measured: &Measured) -> f32 {
    let reaches = question.periods.iter().map(|period| period.reach);
    let mut sides = reaches.zip(&measured.days_past);
    sides.any(|side| matches!(side, (Reach::Before, ..0) | (Reach::After, 1..))).into()
}

fn mentions_period(question: &Question<'_>, _: &Candidate<'_>, measured: &Measured) -> f32 {
    measured.mentions_any(question.periods).into()
}

fn tells_when(question: &Question<'_>, _: &Candidate<'_>, measured: &Measured) -> f32 {
    (question.intent.asks_when && !measured.mentioned.is_empty()).into()
}
