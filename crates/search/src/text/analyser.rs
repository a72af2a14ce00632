//! Turns text into terms, in the same way for memories and for queries.
//!
//! Stored keyword entries depend on what this emits, so a change here needs a migration that
//! indexes every memory again.

use std::cell::RefCell;
use std::ops::Range;

use super::script::{is_han, stem, stem_in};
use super::words::{Class, Word, camel_parts, characters, is_connector, without_clitic, words};
use crate::language::{Detected, Lexicon, fold, is_stop_word};

/// A term is the hash of an analysed word. No vocabulary is stored, only these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub u64);

impl Term {
    pub(crate) fn of(text: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A word, a part of an identifier, or a pair of unspaced characters.
    Plain,
    /// A whole identifier, or anything else that covers the same text as other terms.
    Alternate,
    /// A word like "the".
    Stop,
    Punctuation,
}

#[derive(Debug, Clone)]
pub(crate) struct Token {
    pub(crate) term: Term,
    /// A word has this term too if its text is in a language with a stemmer of its own.
    pub(crate) stem: Option<Term>,
    pub(crate) role: Role,
    /// The span covers the whole word that the term came from.
    pub(crate) span: Range<usize>,
}

pub(crate) fn analyse(text: &str) -> Vec<Token> {
    analyse_as(text, Detected::of(text))
}

pub(crate) fn analyse_as(text: &str, language: Detected) -> Vec<Token> {
    let mut tokens = Vec::new();
    for word in words(text) {
        let mut emit_with_stem =
            |term, role, stem| tokens.push(Token { term, stem, role, span: word.span() });
        let mut emit = |term, role| emit_with_stem(term, role, None);
        match word.class {
            Class::Word => identifier(word.text, language, &mut emit_with_stem),
            Class::Unspaced => bigrams(word.text, &mut emit),
            Class::Symbol if is_pictograph(word) => emit(Term::of(word.text), Role::Plain),
            Class::Symbol => emit(Term::of(word.text), Role::Punctuation),
        }
    }
    tokens
}

/// Each language has stems of its own, so that none meets another's word by chance.
pub(super) fn stem_term(lexicon: Lexicon, stem: &str) -> Term {
    Term::of(&format!("{} {stem}", lexicon.code()))
}

/// Every chunk in the language has this term, which tells a query whose stems are worth trying.
pub(crate) fn language_term(lexicon: Lexicon) -> Term {
    stem_term(lexicon, "")
}

/// The terms of the words that carry meaning, in order.
pub(crate) fn plain_terms(text: &str) -> impl Iterator<Item = Term> + use<> {
    analyse(text).into_iter().filter(|token| token.role == Role::Plain).map(|token| token.term)
}

pub(crate) fn word_term(folded: &str) -> Term {
    const CACHE_SIZE: usize = 4096;
    thread_local! {
        // Stemming is most of the cost of analysis, and most words are common ones.
        static STEMS: RefCell<Vec<Option<(Term, Term)>>> = RefCell::new(vec![None; CACHE_SIZE]);
    }
    let word = Term::of(folded);
    STEMS.with_borrow_mut(|stems| match &mut stems[word.0 as usize % CACHE_SIZE] {
        Some((known, term)) if *known == word => *term,
        slot => slot.insert((word, Term::of(&stem(folded)))).1,
    })
}

fn is_pictograph(symbol: Word<'_>) -> bool {
    symbol.text.starts_with(|c| matches!(c, '\u{2600}'..='\u{27BF}' | '\u{1F000}'..='\u{1FAFF}'))
}

/// Emits every level of a word: `src/orderId.ts` gives `src`, `order`, `id`, `orderid`, `ts`,
/// `orderidts` and `srcorderidts`. Joined forms drop their connectors, so `parseOrderId` and
/// `parse_order_id` meet.
fn identifier(word: &str, language: Detected, emit: &mut impl FnMut(Term, Role, Option<Term>)) {
    let word = without_clitic(word);
    abbreviations(word).for_each(|start| emit(word_term(&fold(start)), Role::Alternate, None));
    match split_outermost(word) {
        Some(parts) => {
            let whole = joined(word);
            if word.contains(['\'', '’']) && is_stop_word(&whole) {
                return emit(word_term(&whole), Role::Stop, None);
            }
            parts.into_iter().for_each(|part| identifier(part, language, emit));
            emit(word_term(&whole), Role::Alternate, None);
        }
        None if word.ends_with(['+', '#']) => {
            identifier(word.trim_end_matches(['+', '#']), language, emit);
            emit(word_term(&fold(word)), Role::Alternate, None);
        }
        None => {
            let folded = fold(word);
            if language.is_stop_word(&folded) {
                return emit(word_term(&folded), Role::Stop, None);
            }
            let stem = language.lexicon.and_then(|own| Some(stem_term(own, &stem_in(own, word)?)));
            emit(word_term(&folded), Role::Plain, stem);
        }
    }
}

/// A hash, such as a commit's id, is also known by its first 7 to 12 digits.
fn abbreviations(word: &str) -> impl Iterator<Item = &str> {
    let is_a_hash = word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.contains(char::is_numeric)
        && word.contains(char::is_alphabetic);
    (7..=12)
        .take_while(move |length| is_a_hash && *length < word.len())
        .map(|length| &word[..length])
}

/// Splits at the loosest kind of joint that the word has.
fn split_outermost(word: &str) -> Option<Vec<&str>> {
    const JOINTS: [&[char]; 4] = [&['/', '\\', ':', '@'], &['.'], &['_', '-'], &['\'', '’']];
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    match JOINTS.into_iter().find(|joints| word.contains(*joints)) {
        Some(joints) => Some(word.split(joints).filter(|part| !part.is_empty()).collect()),
        None => Some(camel_parts(word)).filter(|parts| parts.len() > 1),
    }
}

/// Folds a word and drops its connectors, except between digits: `1.2` is not `12`.
pub(crate) fn joined(word: &str) -> String {
    let mut whole = String::with_capacity(word.len());
    for piece in word.split(is_connector) {
        if whole.ends_with(char::is_numeric) && piece.starts_with(char::is_numeric) {
            whole.push('.');
        }
        whole.push_str(&fold(piece));
    }
    whole
}

fn bigrams(run: &str, emit: &mut impl FnMut(Term, Role)) {
    let folded = fold(run);
    let characters = characters(&folded);
    for pair in characters.windows(2) {
        emit(Term::of(&pair.concat()), Role::Plain);
    }
    match characters[..] {
        [only] => emit(Term::of(only), Role::Plain),
        // One Han character is often a word.
        _ => (characters.iter().filter(|character| character.starts_with(is_han)))
            .for_each(|character| emit(Term::of(character), Role::Alternate)),
    }
}
