//! One text, as the judge reads it.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::rank::candidate::Candidate;
use crate::rank::question::Question;
use crate::rank::vectors::{Quantized, TokenSigns};
use crate::text::{Role, Term, analyse, plain_terms};

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub(super) term: Term,
    stem: Option<Term>,
    /// It carries meaning, unlike "the".
    pub(super) is_content: bool,
    pub(super) has_digit: bool,
    pub(super) is_capitalised: bool,
}

#[derive(Clone)]
pub struct Note<'a> {
    pub(super) words: Vec<Word>,
    terms: HashSet<Term>,
    pub(super) cue_terms: HashSet<Term>,
    /// It is one passage of a longer memory.
    pub(super) is_partial: bool,
    pub(super) vector: Option<&'a Quantized>,
    pub(super) tokens: Option<Cow<'a, TokenSigns>>,
}

impl<'a> Note<'a> {
    /// The vectors are those of the text with its cues.
    pub fn new(
        text: &str,
        cues: &[String],
        vector: Option<&'a Quantized>,
        tokens: Option<&'a TokenSigns>,
    ) -> Self {
        let words = analyse(text)
            .into_iter()
            .filter(|token| matches!(token.role, Role::Plain | Role::Stop));
        let words = Vec::from_iter(words.map(|token| Word {
            term: token.term,
            stem: token.stem,
            is_content: token.role == Role::Plain,
            has_digit: text[token.span.clone()].contains(char::is_numeric),
            is_capitalised: text[token.span].starts_with(char::is_uppercase),
        }));
        Self {
            terms: words.iter().flat_map(|word| word.stem.into_iter().chain([word.term])).collect(),
            words,
            cue_terms: cues.iter().flat_map(|cue| plain_terms(cue)).collect(),
            is_partial: false,
            vector,
            tokens: tokens.map(Cow::Borrowed),
        }
    }

    pub fn of(chunk: &Candidate<'a>) -> Self {
        let title = chunk.memory.text.title.as_deref().unwrap_or_default();
        let text = format!("{title}\n{}", chunk.passage);
        let is_partial = chunk.passage.trim() != chunk.memory.text.content.trim();
        Self { is_partial, ..Self::new(&text, chunk.cues, chunk.vector, chunk.tokens) }
    }

    pub(crate) fn of_query(question: &Question<'a>) -> Self {
        let meaning = question.meaning.as_ref();
        let tokens = meaning
            .map(|meaning| TokenSigns::new(meaning.tokens.iter().map(|(_, vector)| *vector)));
        let note = Self::new(&question.text, &[], meaning.map(|meaning| meaning.vector), None);
        Self { tokens: tokens.map(Cow::Owned), ..note }
    }

    /// A text of nothing but stop words gives those.
    pub(super) fn content(&self) -> Vec<Word> {
        let content = Vec::from_iter(self.words.iter().copied().filter(|word| word.is_content));
        if content.is_empty() { self.words.clone() } else { content }
    }

    /// Whether its text has the word, in any form.
    pub(super) fn has(&self, word: &Word) -> bool {
        self.terms.contains(&word.term) || word.stem.is_some_and(|stem| self.terms.contains(&stem))
    }

    /// Whether its text or its cues have the term.
    pub(super) fn mentions(&self, term: &Term) -> bool {
        self.terms.contains(term) || self.cue_terms.contains(term)
    }
}
