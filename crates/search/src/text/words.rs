//! Cuts text into words, runs of unspaced script, and symbols.

use std::ops::Range;

use super::script::{is_mark, is_unspaced};
use crate::language::{LANGUAGES, fold, is_stop_word};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// Letters and digits, with any connectors between them: `o'clock`, `src/main.rs`, `C++`.
    Word,
    Unspaced,
    Symbol,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Word<'a> {
    pub(crate) class: Class,
    pub(crate) text: &'a str,
    pub(crate) start: usize,
}

impl Word<'_> {
    pub(crate) fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

pub(crate) fn is_connector(c: char) -> bool {
    matches!(c, '_' | '-' | '.' | '/' | '\\' | ':' | '@' | '\'' | '’')
}

fn is_letter(c: char) -> bool {
    (c.is_alphanumeric() || is_mark(c)) && !is_unspaced(c)
}

fn is_unspaced_letter(c: char) -> bool {
    is_unspaced(c) && (c.is_alphanumeric() || is_mark(c))
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let is_visible = |c: char| !c.is_whitespace() && !c.is_control() && !is_format(c);
        let start = position + text[position..].find(is_visible)?;
        let rest = &text[start..];
        let first = rest.chars().next()?;
        let (class, length) = if is_unspaced_letter(first) {
            (Class::Unspaced, run(rest, is_unspaced_letter))
        } else if is_letter(first) {
            (Class::Word, word_length(rest))
        } else {
            (Class::Symbol, first.len_utf8())
        };
        position = start + length;
        Some(Word { class, text: &rest[..length], start })
    })
}

/// Gives the words unstemmed, as lists of cues have them: "I'm" gives `i`.
pub(crate) fn lower_words(text: &str) -> impl Iterator<Item = String> + '_ {
    let words = words(text).filter(|word| word.class != Class::Symbol);
    words.map(|word| fold(without_clitic(word.text)))
}

/// The words that pick out one thing among others like it, in lower case: those with a digit, and
/// those with a capital that neither the start of a sentence nor an acronym accounts for.
pub(crate) fn proper_names(text: &str) -> impl Iterator<Item = String> + '_ {
    let is_name = |word: &Word<'_>| {
        let before = text[..word.start].trim_end_matches([' ', '"', '“', '(', '`', '*', '#', '-']);
        let opens_sentence = before.is_empty() || before.ends_with(['.', '?', '!', ':', '\n']);
        let base = without_clitic(word.text);
        let is_capitalised =
            base.starts_with(char::is_uppercase) && base.contains(char::is_lowercase);
        base.contains(char::is_numeric)
            || (is_capitalised && (!opens_sentence || base.len() < word.text.len()))
    };
    let names = words(text).filter(move |word| word.class == Class::Word && is_name(word));
    names.map(|word| fold(without_clitic(word.text))).filter(|name| !is_stop_word(name))
}

fn is_format(c: char) -> bool {
    matches!(c, '\u{200B}'..='\u{200F}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}')
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn word_length(text: &str) -> usize {
    let mut end = run(text, is_letter);
    loop {
        let joint = &text[end..end + run(&text[end..], is_connector)];
        let joins = joint.chars().count() == 1 || matches!(joint, "::" | "__");
        let next = run(&text[end + joint.len()..], is_letter);
        if !joins || next == 0 {
            break;
        }
        end += joint.len() + next;
    }
    let rest = &text[end..];
    let is_sharp = rest.strip_prefix('#').is_some_and(|after| !after.starts_with(is_letter));
    end + if rest.starts_with("++") { "++".len() } else { usize::from(is_sharp) }
}

/// `parseHTTPHeader2` gives `parse`, `HTTP` and `Header2`.
pub(crate) fn camel_parts(piece: &str) -> Vec<&str> {
    if !piece.chars().skip(1).any(char::is_uppercase) {
        return vec![piece];
    }
    let chars: Vec<_> = piece.char_indices().collect();
    let (mut parts, mut start) = (Vec::new(), 0);
    for i in 1..chars.len() {
        let ((offset, c), previous) = (chars[i], chars[i - 1].1);
        let lower_after =
            chars[i + 1..].iter().take(2).take_while(|(_, c)| c.is_lowercase()).count();
        // Two lower-case letters must follow an acronym, or `URLs` would split.
        if c.is_uppercase() && (previous.is_lowercase() || lower_after == 2) {
            parts.push(&piece[start..offset]);
            start = offset;
        }
    }
    parts.push(&piece[start..]);
    parts
}

/// Splits an unspaced run into characters, each with its marks.
pub(crate) fn characters(run: &str) -> Vec<&str> {
    let starts: Vec<_> =
        run.char_indices().filter(|&(i, c)| i == 0 || !is_mark(c)).map(|(i, _)| i).collect();
    let ends = starts.iter().skip(1).copied().chain([run.len()]);
    starts.iter().zip(ends).map(|(&start, end)| &run[start..end]).collect()
}

/// `Mira's` is about Mira, and `we've` about us.
pub(crate) fn without_clitic(mut word: &str) -> &str {
    let clitics = || LANGUAGES.iter().flat_map(|language| language.clitics.split_whitespace());
    while let Some((base, end)) = word.rsplit_once(['\'', '’'])
        && clitics().any(|clitic| clitic.eq_ignore_ascii_case(end))
    {
        word = base;
    }
    word
}
