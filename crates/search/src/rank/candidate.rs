//! A chunk, and what can be measured of it without looking at the others.

use jiff::Timestamp;
use lorekeep_types::{Choice, Kind, Memory};

use super::bm25::Place;
use super::question::Question;
use super::signal::{Signal, Values};
use super::vectors::{Quantized, TokenSigns};
use crate::keys::MemoryKey;
use crate::text::{Reach, TermCounts, is_stop_word, lower_words, periods, word_term};

/// People speak of things in the days after they happen, and plan them in the days before.
const NEARBY_DAYS: f32 = 7.0;
const CHUNK_BYTES: usize = 500;
const MOST_CHANCES: f32 = 8.0;
const FIRST_PERSON: [&str; 5] = ["i", "my", "me", "we", "our"];

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub key: MemoryKey,
    pub memory: &'a Memory,
    pub place: Option<Place>,
    /// `at`, or that of its latest repeat.
    pub asserted_at: Timestamp,
    pub passage: &'a str,
    pub terms: &'a TermCounts,
    /// `None` until it is embedded.
    pub vector: Option<&'a Quantized>,
    pub tokens: Option<&'a TokenSigns>,
}

pub struct Measured {
    pub(super) bm25: f32,
    pub(super) cosine: Option<f32>,
    /// For each of the query's tokens.
    pub(super) token_matches: Option<Vec<f32>>,
    /// The signals that need no comparing.
    pub(super) values: Values,
}

impl Question<'_> {
    pub fn measure(&self, chunk: &Candidate<'_>) -> Measured {
        let mut values = Values::default();
        self.measure_words(chunk, &mut values);
        self.measure_time(chunk, &mut values);
        if chunk.place.is_some() {
            measure_message(chunk, &mut values);
        }
        if let Some(author) = &chunk.memory.text.author {
            self.measure_author(author, &mut values);
        }
        let kind =
            Some(chunk.memory.kind).filter(|kind| !matches!(kind, Kind::Fact | Kind::Message));
        values[Signal::KindNamed] =
            kind.is_some_and(|kind| self.sequence.contains(&word_term(kind.name()))).into();
        // Each of its chunks is another chance to match by luck.
        values[Signal::LongMemory] = (chunk.memory.text.content.len() as f32
            / chunk.passage.len().max(CHUNK_BYTES) as f32)
            .clamp(1.0, MOST_CHANCES)
            .ln();
        let meaning = self.meaning.as_ref();
        Measured {
            bm25: self.corpus.bm25(self.terms, chunk.terms),
            cosine: meaning
                .zip(chunk.vector)
                .and_then(|(meaning, vector)| meaning.calibration.cosine(meaning.vector, vector)),
            token_matches: meaning.zip(chunk.tokens).and_then(|(meaning, signs)| {
                Some(
                    self.matcher
                        .best_matches(signs)?
                        .into_iter()
                        .map(|raw| meaning.calibration.token_match(raw))
                        .collect(),
                )
            }),
            values,
        }
    }

    fn measure_words(&self, chunk: &Candidate<'_>, values: &mut Values) {
        let has = |term| chunk.terms.count(term) > 0;
        let coverage =
            self.terms.iter().filter(|term| has(term.term)).map(|term| term.idf).sum::<f32>()
                / self.total_idf();
        values[Signal::Coverage] = coverage;
        values[Signal::Identifier] = self.identifiers.iter().filter(|term| has(**term)).count()
            as f32
            / self.identifiers.len().max(1) as f32;
        values[Signal::Verbatim] =
            (coverage > 0.99 && chunk.passage.to_lowercase().contains(&self.text)).into();
    }

    fn measure_author(&self, author: &str, values: &mut Values) {
        // In a chat with an assistant, "I" and "you" name the two roles.
        let says_you = self.has_any(&["you", "your"]);
        let (is_implied, is_named) = match author.to_lowercase().as_str() {
            "user" | "human" => (!says_you && self.has_any(&FIRST_PERSON), self.has_any(&["user"])),
            "assistant" | "ai" | "model" => (says_you, self.has_any(&["assistant"])),
            _ => (
                false,
                lower_words(author).any(|part| self.words.contains(&part) && !is_stop_word(&part)),
            ),
        };
        (values[Signal::AuthorImplied], values[Signal::AuthorNamed]) =
            (is_implied.into(), is_named.into());
    }

    fn measure_time(&self, chunk: &Candidate<'_>, values: &mut Values) {
        let at = chunk.memory.at;
        for period in self.periods {
            let days = period.days_past(at);
            let signal = match days.signum() {
                0 => Signal::InPeriod,
                1 => Signal::AfterPeriod,
                _ => Signal::BeforePeriod,
            };
            values[signal] = values[signal].max((-(days.abs() as f32) / NEARBY_DAYS).exp());
            if matches!((period.reach, days.signum()), (Reach::Before, -1) | (Reach::After, 1)) {
                values[Signal::InReach] = 1.0;
            }
        }
        let asks_when = self.words.first().is_some_and(|word| word == "when")
            || self.has_any(&["date", "ago"])
            || self.text.contains("how long");
        if asks_when || !self.periods.is_empty() {
            let mentioned = periods(chunk.passage, at);

            values[Signal::TellsWhen] = (asks_when && !mentioned.is_empty()).into();
            values[Signal::MentionsPeriod] = self
                .periods
                .iter()
                .any(|asked| mentioned.iter().any(|(told, _)| asked.overlaps(told)))
                .into();
        }
    }
}

/// In a conversation, the turns worth finding are those in which someone tells something.
fn measure_message(chunk: &Candidate<'_>, values: &mut Values) {
    values[Signal::IsQuestion] = chunk.passage.ends_with(['?', '？']).into();
    values[Signal::OpensThread] = chunk.place.is_some_and(|place| place.position == 0).into();

    values[Signal::FirstPerson] =
        FIRST_PERSON.iter().any(|word| chunk.terms.count(word_term(word)) > 0).into();
}
