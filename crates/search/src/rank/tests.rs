//! Shows what each signal measures, by a pair of memories that it tells apart.

use std::collections::HashMap;

use jiff::Timestamp;
use lorekeep_types::{Kind, Memory, MemoryId, Text};

use super::bm25::{Corpus, Place, Posting, WeightedTerm, weigh_terms};
use super::comparison::Comparison;
use super::context::Context;
use super::signals::{self, NAMES};
use super::{Calibration, Candidate, Meaning, Quantized, Question, TokenSigns, rank};
use crate::keys::{ChunkKey, MemoryKey};
use crate::text::{Query, chunks, words};

const NOW: &str = "2026-01-12";
const WIDTH: usize = 256;
/// Its tokens match "ferry timetable" in full, while its whole vector matches poorly.
const BOTH_WORDS_AMONG_MANY: &str = "Ferry timetable printed on blue paper by Ana and Ben in town";

fn day(date: &str) -> Timestamp {
    format!("{date}T12:00:00Z").parse().unwrap()
}

fn note(content: &str) -> Memory {
    let text = Text { content: content.to_owned(), ..Text::default() };
    Memory::new(MemoryId::from_random(0), text, day(NOW))
}

fn notes(contents: [&str; 2]) -> Vec<Memory> {
    contents.map(note).into()
}

fn outages(dates: [&str; 2]) -> Vec<Memory> {
    dates.map(|date| Memory { at: day(date), ..note("The gateway failed") }).into()
}

fn said_by(authors: [&str; 2]) -> Vec<Memory> {
    let mut memories = notes(["Hiking is fun"; 2]);
    for (memory, author) in memories.iter_mut().zip(authors) {
        memory.text.author = Some(author.to_owned());
    }
    memories
}

/// The messages of two threads. The last message of each is the one that is compared.
fn threads(threads: [&[&str]; 2]) -> Vec<Memory> {
    let message = |thread: usize, content: &str| {
        let mut memory = Memory { kind: Kind::Message, ..note(content) };
        memory.text.thread = Some(thread.to_string());
        memory
    };
    let messages = |thread: usize| threads[thread].iter().map(move |text| message(thread, text));
    (0..2).flat_map(messages).collect()
}

/// Different words get nearly orthogonal unit vectors, so that a test can tell what will match.
fn word_vector(word: &str) -> Vec<f32> {
    let sign =
        |index| xxhash_rust::xxh3::xxh3_64_with_seed(word.to_lowercase().as_bytes(), index) & 1;
    let value = |index| (sign(index) as f32 * 2.0 - 1.0) / (WIDTH as f32).sqrt();
    (0..WIDTH as u64).map(value).collect()
}

struct Embedded {
    vector: Vec<f32>,
    tokens: Vec<Vec<f32>>,
}

impl Embedded {
    fn new(text: &str) -> Self {
        let tokens: Vec<_> = words(text).map(|word| word_vector(word.text)).collect();
        let sum = |index| tokens.iter().map(|token| token[index]).sum::<f32>();
        let length = (0..WIDTH).map(|index| sum(index).powi(2)).sum::<f32>().sqrt();
        let vector = (0..WIDTH).map(|index| sum(index) / length).collect();
        Self { vector, tokens }
    }

    fn tokens(&self) -> Vec<&[f32]> {
        self.tokens.iter().map(Vec::as_slice).collect()
    }
}

type Postings = Vec<(WeightedTerm, Vec<Posting>)>;

/// Gives `test` the query, and the first chunk of each memory, as a recall would.
fn with_candidates<T>(
    query: &str,
    memories: &[Memory],
    test: impl FnOnce(&Question<'_>, &[Candidate<'_>], &Postings) -> T,
) -> T {
    let analyse = |memory: &Memory| {
        let chunk = chunks(&memory.text).remove(0);
        let embedded = Embedded::new(&memory.text.content[chunk.span.clone()]);
        (chunk, Quantized::new(&embedded.vector), TokenSigns::new(embedded.tokens()))
    };
    let analysed: Vec<_> = memories.iter().map(analyse).collect();
    let candidate = |index: usize| {
        let (memory, (chunk, vector, tokens)) = (&memories[index], &analysed[index]);
        let thread = &memory.text.thread;
        let earlier = memories[..index].iter().filter(|other| other.text.thread == *thread);
        let position = earlier.count() as u32;
        Candidate {
            key: MemoryKey(index as i64),
            memory,
            place: thread.as_ref().map(|name| Place { thread: name.parse().unwrap(), position }),
            asserted_at: memory.at,
            passage: &memory.text.content[chunk.span.clone()],
            cues: &[],
            terms: &chunk.terms,
            vector: Some(vector),
            tokens: Some(tokens),
        }
    };
    let candidates: Vec<_> = (0..memories.len()).map(candidate).collect();

    let postings_of = |term| {
        let posting = |chunk: &Candidate<'_>| Posting {
            chunk: ChunkKey(chunk.key.0),
            memory: chunk.key,
            place: chunk.place,
            at: chunk.memory.at,
            length: chunk.terms.length(),
        };
        Vec::from_iter(candidates.iter().filter(|chunk| chunk.terms.count(term) > 0).map(posting))
    };
    let length = candidates.iter().map(|chunk| u64::from(chunk.terms.length())).sum();
    let (corpus, parsed) =
        (Corpus { chunks: candidates.len() as u64, length }, Query::parse(query));
    let frequencies: HashMap<_, _> =
        parsed.terms().into_iter().map(|term| (term, postings_of(term).len() as u64)).collect();
    let terms = weigh_terms(&parsed.terms(), &frequencies, &corpus);
    let postings = terms.iter().map(|term| (*term, postings_of(term.term))).collect();

    let (embedded, unrelated) = (Embedded::new(query), Calibration::UNRELATED.map(Embedded::new));
    let meaning = Meaning {
        text: query,
        vector: &Quantized::new(&embedded.vector),
        tokens: words(query).map(|word| word.span()).zip(embedded.tokens()).collect(),
        legibility: 1.0,
        calibration: Calibration::measure(
            "test",
            &unrelated.each_ref().map(|text| (&text.vector[..], text.tokens())),
        ),
    };
    let periods = super::Times::named_in(query, day(NOW), lorekeep_types::Zone::UTC);
    test(&Question::new(&parsed, &terms, corpus, &periods, Some(meaning)), &candidates, &postings)
}

/// The signal must be higher for the first of two memories, or for the end of the first of two threads.
#[track_caller]
fn assert_favours_first(signal: &str, query: &str, memories: &[Memory]) {
    let signal = NAMES.iter().position(|name| *name == signal).unwrap();
    let values = with_candidates(query, memories, |question, chunks, postings| {
        let measured: Vec<_> = chunks.iter().map(|chunk| question.measure(chunk)).collect();
        let context = Context::new(question, chunks, postings);
        signals::values(&Comparison::new(&context, &measured, true))
    });
    let is_in_first_thread = |memory: &Memory| memory.text.thread.as_deref() == Some("0");
    let first = &values[memories.iter().rposition(is_in_first_thread).unwrap_or(0)];
    let (first, second) = (first[signal], values.last().unwrap()[signal]);
    assert!(first > second + 0.1, "{first} is not clearly above {second}");
}

macro_rules! signal_tests {
    ($($signal:ident: $query:literal, $memories:expr;)+) => {
        $(#[test]
        fn $signal() {
            assert_favours_first(stringify!($signal), $query, &$memories);
        })+

        #[test]
        fn every_signal_has_a_test() {
            assert_eq!(NAMES, [$(stringify!($signal)),+]);
        }
    };
}

signal_tests! {
    tokens: "ferry timetable", notes([BOTH_WORDS_AMONG_MANY, "Ferry"]);
    meaning: "ferry timetable", notes(["Ferry timetable", BOTH_WORDS_AMONG_MANY]);
    keywords: "ferry", notes(["Ferry to ferry", "Ferry to harbour"]);
    coverage: "ferry timetable", notes(["The timetable of the ferry", "Ferry after ferry"]);
    identifier: "load_config", notes(["Call load_config first", "Call config, then load"]);
    verbatim: "ferry timetable", notes(["The ferry timetable", "The timetable of the ferry"]);
    kind_named: "cache decision", [Memory { kind: Kind::Decision, ..note("Use a cache") }, note("Use a cache")];
    lone_tokens: "ferry timetable", notes([BOTH_WORDS_AMONG_MANY, "Ferry"]);
    lone_meaning: "ferry timetable", notes(["Ferry timetable", BOTH_WORDS_AMONG_MANY]);
    long_memory: "ferry", notes([&"The ferry was late. ".repeat(100), "The ferry was late."]);
    window_keywords: "puppy", threads([&["A puppy", "Oh", "Nice"], &["A puppy", "Oh", "Ah", "Nice"]]);
    exchange_tokens: "puppy", threads([&["A puppy", "Nice"], &["A puppy", "Oh", "Nice"]]);
    window_tokens: "puppy", threads([&["A puppy", "Oh", "Nice"], &["A puppy", "Oh", "Ah", "Nice"]]);
    thread_tokens: "puppy", threads([&["A puppy", "Oh", "Ah", "Nice"], &["Puppies", "Nice"]]);
    thread_keywords: "puppy", threads([&["Puppies", "Oh", "Ah", "Nice"], &["A kitten", "Nice"]]);
    thread_best: "puppy", threads([&["A puppy", "Oh", "Ah", "Nice"], &["A kitten", "Nice"]]);
    answers_question: "puppy", threads([&["Which puppy?", "This one"], &["Which kitten?", "This one"]]);
    follows_question: "puppy", threads([&["A puppy?", "Yes"], &["A puppy!", "Yes"]]);
    is_question: "puppy", threads([&["A puppy?"], &["A puppy!"]]);
    opens_thread: "puppy", threads([&["A puppy"], &["Look", "A puppy"]]);
    first_person: "puppy", threads([&["My puppy barks"], &["That puppy barks"]]);
    author_named: "what does Ana enjoy", said_by(["Ana", "Ben"]);
    author_implied: "what do I enjoy", said_by(["user", "assistant"]);
    in_period: "what failed in March 2025", outages(["2025-03-10", "2025-04-02"]);
    after_period: "what failed in March 2025", outages(["2025-04-02", "2025-06-02"]);
    before_period: "what failed in March 2025", outages(["2025-02-27", "2025-04-02"]);
    in_reach: "what failed before March 2025", outages(["2024-06-01", "2025-06-01"]);
    mentions_period: "what failed in March 2025", notes(["It failed on 3 March 2025", "It failed on 3 May 2025"]);
    tells_when: "when did it fail", notes(["It failed yesterday", "It failed badly"]);
}

#[test]
fn a_pin_settles_a_tie_but_does_not_outrank_a_match() {
    let pinned = |content| Memory { pinned: true, ..note(content) };
    let memories =
        [pinned("Lunch is at noon"), pinned("The ferry was late"), note("The ferry was late")];
    let order = with_candidates("late ferry", &memories, |question, chunks, postings| {
        let measured: Vec<_> = chunks.iter().map(|chunk| question.measure(chunk)).collect();
        let ranked = rank(question, chunks, &measured, postings);
        Vec::from_iter(ranked.iter().map(|hit| (hit.index, hit.confidence.is_weak())))
    });
    assert_eq!(order, [(1, false), (2, false), (0, true)]);
}
