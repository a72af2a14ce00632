//! The named signals, and what each is worth. docs/recall.md says what they measure.

use std::ops::{Index, IndexMut};
use std::sync::LazyLock;

macro_rules! signals {
    ($($variant:ident = $name:literal),+ $(,)?) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Signal { $($variant),+ }

        pub const NAMES: &[&str] = &[$($name),+];
    };
}

signals! {
    Tokens = "tokens",
    Meaning = "meaning",
    Keywords = "keywords",
    Coverage = "coverage",
    Identifier = "identifier",
    Verbatim = "verbatim",
    KindNamed = "kind_named",
    LoneTokens = "lone_tokens",
    LoneMeaning = "lone_meaning",
    LongMemory = "long_memory",
    WindowKeywords = "window_keywords",
    ExchangeTokens = "exchange_tokens",
    WindowTokens = "window_tokens",
    ThreadTokens = "thread_tokens",
    ThreadKeywords = "thread_keywords",
    ThreadBest = "thread_best",
    AnswersQuestion = "answers_question",
    FollowsQuestion = "follows_question",
    IsQuestion = "is_question",
    OpensThread = "opens_thread",
    FirstPerson = "first_person",
    AuthorNamed = "author_named",
    AuthorImplied = "author_implied",
    InPeriod = "in_period",
    AfterPeriod = "after_period",
    BeforePeriod = "before_period",
    InReach = "in_reach",
    MentionsPeriod = "mentions_period",
    TellsWhen = "tells_when",
}

/// One number for each signal.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Values(pub(super) [f32; NAMES.len()]);

impl Index<Signal> for Values {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Values {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

pub(super) struct Weights {
    /// For a query that a model has read.
    pub(super) with_model: Values,
    pub(super) by_keyword: Values,
    pub(super) cross_encoder: f32,
}

/// The signal that deep recall adds to the others.
pub const CROSS_ENCODER: &str = "cross_encoder";

const TABLE: &str = include_str!("weights.txt");

/// `lorekeep-bench fit` writes the table. A signal that it does not list yet is worth nothing.
pub(super) static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let column =
        |column| Values(std::array::from_fn(|signal| weight(NAMES[signal], column).unwrap_or(0.0)));
    Weights {
        with_model: column(1),
        by_keyword: column(2),
        cross_encoder: weight(CROSS_ENCODER, 1).unwrap_or(0.0),
    }
});

fn weight(name: &str, column: usize) -> Option<f32> {
    let row = TABLE.lines().find(|line| line.split(' ').next() == Some(name))?;
    row.split_whitespace().nth(column)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_signal_has_been_fitted() {
        assert!(WEIGHTS.cross_encoder > 0.0);
        for name in NAMES {
            assert!(weight(name, 1).is_some() && weight(name, 2).is_some(), "{name}");
        }
    }
}
