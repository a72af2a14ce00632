//! Query syntax: words, `"phrases"` and `-words`. Any other character is text, so no query is
//! ever malformed.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;
use lorekeep_types::Text;

use super::analyser::{Role, Term, Token, analyse, joined, word_term};
use super::script::{fold, is_han};
use super::words::{Class, characters, is_connector, without_clitic, words};

#[derive(Debug, Clone, Default)]
pub struct Query {
    /// The model reads this text, which is the query without its exclusions.
    pub text: String,
    pub required: Vec<Phrase>,
    pub excluded: Vec<Phrase>,
    /// Whether there is anything to look for besides the phrases.
    pub has_loose_words: bool,
    tokens: Vec<Token>,
}

impl Query {
    pub fn parse(input: &str) -> Self {
        Self::parse_keeping(input, &[])
    }

    /// `flags` are words that are text even with a minus before them, like the `rf` of `rm -rf`.
    pub fn parse_keeping(input: &str, flags: &[String]) -> Self {
        let is_a_flag = |word: &str| flags.iter().any(|flag| flag == word);
        let mut query = Self::default();
        let mut rest = input.trim_start();
        while !rest.is_empty() {
            let (negated, unsigned) =
                rest.strip_prefix('-').map_or((false, rest), |rest| (true, rest));
            let (word, after_word) =
                rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
            let (kept, after) = match quotation(unsigned) {
                Some((phrase, after)) if negated => {
                    query.excluded.push(Phrase::new(phrase));
                    ("", after)
                }
                Some((phrase, after)) => {
                    query.required.push(Phrase::new(phrase));
                    (phrase, after)
                }
                None if negated && can_exclude(&word[1..]) && !is_a_flag(&word[1..]) => {
                    query.excluded.push(Phrase::new(&word[1..]));
                    ("", after_word)
                }
                None => {
                    query.has_loose_words |= word.contains(char::is_alphanumeric);
                    (word, after_word)
                }
            };
            query.text.push_str(kept);
            rest = after.trim_start();
            if rest.len() < after.len() && !kept.is_empty() {
                query.text.push(' ');
            }
        }
        for phrases in [&mut query.required, &mut query.excluded] {
            let mut seen = HashSet::new();
            phrases.retain(|phrase| seen.insert(phrase.text.to_lowercase()));
        }
        query.text.truncate(query.text.trim_end().len());
        query.tokens = most_meaningful(analyse(&query.text));
        query
    }

    /// Replaces parts of `text`, which must come in order.
    pub fn respell(&mut self, corrections: &[(Range<usize>, String)]) {
        for (span, correction) in corrections.iter().rev() {
            self.text.replace_range(span.clone(), correction);
        }
        self.tokens = most_meaningful(analyse(&self.text));
    }

    /// Finds the words of `text` that the query looks for. The ranges are in order and do not
    /// overlap.
    pub fn matches(&self, text: &str) -> Vec<Range<usize>> {
        let terms = self.terms();
        if terms.is_empty() {
            return Vec::new();
        }
        let found = analyse(text).into_iter().filter(|token| terms.contains(&token.term));
        found.map(|token| token.span).dedup().collect()
    }

    /// The terms come in the order written, each once.
    pub fn terms(&self) -> Vec<Term> {
        self.tokens.iter().map(|token| token.term).unique().collect()
    }
}

/// Stop words and punctuation count only in a query that has nothing better.
fn most_meaningful(mut tokens: Vec<Token>) -> Vec<Token> {
    let rank = |token: &Token| match token.role {
        Role::Plain | Role::Alternate => 0,
        Role::Stop => 1,
        Role::Punctuation => 2,
    };
    let best = tokens.iter().map(rank).min();
    tokens.retain(|token| Some(rank(token)) == best);
    tokens
}

/// The quoted text at the start of `text`, and what follows it.
fn quotation(text: &str) -> Option<(&str, &str)> {
    let (inside, after) = text.strip_prefix(['"', '“'])?.split_once(['"', '”'])?;
    words(inside).next().is_some().then_some((inside, after))
}

/// `--force`, `-5` and `-m` are things that people look for.
fn can_exclude(word: &str) -> bool {
    word.starts_with(is_han)
        || (word.starts_with(char::is_alphabetic)
            && word.chars().nth(1).is_some_and(char::is_alphanumeric))
}

/// Words that must stand together and in order. Case, accents and punctuation are ignored.
#[derive(Debug, Clone)]
pub struct Phrase {
    pub text: String,
    units: Vec<String>,
}

impl Phrase {
    pub(crate) fn new(text: &str) -> Self {
        let units = placed_units(text).into_iter().map(|(unit, _)| unit).collect();
        Self { text: text.to_owned(), units }
    }

    /// Terms that every memory with this phrase is indexed under.
    pub fn terms(&self) -> Vec<Term> {
        let mut terms = Vec::new();
        for word in words(&self.text) {
            match word.class {
                Class::Word => terms.extend(pieces(word.text).map(|piece| word_term(&piece))),
                Class::Symbol if !self.units.is_empty() => {}
                _ => terms.extend(analyse(word.text).iter().map(|token| token.term)),
            }
        }
        terms
    }

    /// A phrase of one word matches by its term alone, whatever the form of the word.
    pub fn is_one_word(&self) -> bool {
        self.units.len() == 1
    }

    /// Whether `text` has it as a command's flag: after a minus that starts a word.
    pub fn is_a_flag_in(&self, text: &str) -> bool {
        let flag = format!("-{}", self.text);
        let stands_alone = |(start, _): (usize, &str)| {
            text[..start].ends_with([' ', '`', '"', '\''])
                && !text[start + flag.len()..].starts_with(char::is_alphanumeric)
        };
        text.match_indices(&flag).any(stands_alone)
    }

    pub fn is_in(&self, text: &Text) -> bool {
        text.searched_fields().any(|field| self.find(field).is_some())
    }

    /// Where the phrase first stands in `text`.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        if self.units.is_empty() {
            return text.find(self.text.trim()).map(|start| start..start + self.text.trim().len());
        }
        let found = placed_units(text);
        let mut windows = found.windows(self.units.len());
        let window = windows.find(|window| window.iter().map(|(unit, _)| unit).eq(&self.units))?;
        Some(window.first()?.1.start..window.last()?.1.end)
    }
}

fn pieces(word: &str) -> impl Iterator<Item = String> + '_ {
    let pieces = word.split(|c| is_connector(c) && !matches!(c, '\'' | '’'));
    pieces.filter(|piece| !piece.is_empty()).map(without_clitic).map(joined)
}

fn placed_units(text: &str) -> Vec<(String, Range<usize>)> {
    let mut units = Vec::new();
    for word in words(text) {
        match word.class {
            Class::Word => units.extend(pieces(word.text).map(|piece| (piece, word.span()))),
            Class::Unspaced => {
                let place = |unit: &str| (unit.to_owned(), word.span());
                units.extend(characters(&fold(word.text)).into_iter().map(place));
            }
            Class::Symbol => {}
        }
    }
    units
}
