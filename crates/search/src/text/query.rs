//! Query syntax: words, `"phrases"` and `-words`. Any other character is text, so no query is
//! ever malformed.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::slice;

use itertools::Itertools;
use lorekeep_types::Text;

use super::analyser::{
    Role, Term, Token, analyse, analyse_as, joined, language_term, stem_term, word_term,
};
use super::script::is_han;
use super::words::{Class, characters, is_connector, without_clitic, words};
use crate::language::{Detected, Lexicon, fold};

#[derive(Debug, Clone, Default)]
pub struct Query {
    /// The model reads this text, which is the query without its exclusions.
    pub text: String,
    pub required: Vec<Phrase>,
    pub excluded: Vec<Phrase>,
    /// Whether there is anything to look for besides the phrases.
    pub has_loose_words: bool,
    tokens: Vec<Token>,
    /// Maps the term of a word to all that it is looked for by, if that includes a stem. The stem is first.
    stems: HashMap<Term, Vec<Term>>,
    /// The store has settled what the text alone could not.
    language: Option<Detected>,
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
        self.tokens = most_meaningful(self.analysed());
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
        let own = self.tokens.iter().map(|token| {
            self.stems.get(&token.term).map_or(slice::from_ref(&token.term), Vec::as_slice)
        });
        own.flatten().copied().unique().collect()
    }

    /// Returns all of the tokens, with stop words and punctuation.
    pub(crate) fn analysed(&self) -> Vec<Token> {
        analyse_as(&self.text, self.language.unwrap_or_else(|| Detected::of(&self.text)))
    }

    /// Returns the term by which a word with this one is best looked for.
    pub(crate) fn best_term(&self, term: Term) -> Term {
        self.stems.get(&term).map_or(term, |terms| terms[0])
    }

    /// Has each word looked for by its stem too, in whichever of the store's languages that finds most. A query is
    /// too short to tell its own. `count` gives the number of chunks with each term.
    ///
    /// Returns the counts of the words, unless the query is in a language that the store lacks.
    pub fn add_stems<E>(
        &mut self,
        count: impl Fn(&[Term]) -> Result<HashMap<Term, u64>, E>,
    ) -> Result<Option<HashMap<Term, u64>>, E> {
        let mut own = Detected::of(&self.text);
        let mut counts =
            count(&[self.terms(), Lexicon::all().map(language_term).collect()].concat())?;
        let in_store = Lexicon::all()
            .filter(|lexicon| counts.contains_key(&language_term(*lexicon)))
            .collect_vec();
        // A guess that is one of the store's languages is good enough to go by its stop words.
        if !own.is_foreign && own.lexicon.is_some_and(|lexicon| in_store.contains(&lexicon)) {
            own.is_foreign = true;
            self.language = Some(own);
            self.tokens = most_meaningful(self.analysed());
        }
        let mut candidates = Vec::new();
        for &lexicon in in_store.iter().filter(|lexicon| lexicon.stemmer().is_some()) {
            let tokens =
                analyse_as(&self.text, Detected { lexicon: Some(lexicon), is_foreign: false });
            let is_own = own.is_foreign && own.lexicon == Some(lexicon);
            for Token { term, stem, span, .. } in tokens {
                // A stemmer may cut a word that is itself the stem of its other forms.
                let whole = stem.map(|_| stem_term(lexicon, &fold(&self.text[span])));
                candidates.extend(stem.into_iter().chain(whole).map(|stem| (term, stem, is_own)));
            }
        }
        let found = if candidates.is_empty() {
            HashMap::new()
        } else {
            count(&candidates.iter().map(|(_, stem, _)| *stem).collect_vec())?
        };
        let words = counts.clone();
        let candidates = candidates
            .into_iter()
            .filter_map(|(word, stem, is_own)| Some((is_own, *found.get(&stem)?, word, stem)));
        // The best comes last, and so stays.
        for (is_own, chunks, word, stem) in candidates.sorted() {
            if is_own || Some(&chunks) >= words.get(&word) {
                self.stems.insert(
                    word,
                    [stem].into_iter().chain(words.contains_key(&word).then_some(word)).collect(),
                );
                counts.insert(word, chunks);
            }
        }
        Ok((!own.is_foreign || own.lexicon.is_none_or(|lexicon| in_store.contains(&lexicon)))
            .then_some(counts))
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
