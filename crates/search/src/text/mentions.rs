//! Finds what a text mentions: known names, and the paths and identifiers that need no introducing.

use itertools::Itertools;

use super::query::Phrase;
use super::words::{Class, camel_parts, lower_words, words};
use crate::language::is_stop_word;

/// A name as texts mention it: whole words in order, in any case.
pub struct Name(Phrase);

impl Name {
    /// Returns `None` for a name like "it", which nearly every text would seem to mention.
    pub fn new(name: &str) -> Option<Self> {
        lower_words(name).any(|word| !is_stop_word(&word)).then(|| Self(Phrase::new(name)))
    }

    pub fn phrase(&self) -> &Phrase {
        &self.0
    }
}

/// Finds words like `src/db.rs` and `Cargo.toml`.
pub fn file_names(text: &str) -> impl Iterator<Item = &str> {
    words(text).filter(|word| word.class == Class::Word && is_a_file(word.text)).map(|word| {
        // A hidden file's dot is not part of the word.
        let is_hidden = text[..word.start].ends_with('.')
            && !text[..word.start - 1].ends_with(|c: char| c.is_alphanumeric() || c == '.');
        &text[word.start - usize::from(is_hidden)..word.span().end]
    })
}

fn is_a_file(word: &str) -> bool {
    let has_extension = word.rsplit_once('.').is_some_and(|(stem, extension)| {
        stem.len() > 1 && extension.len() <= 6 && extension.starts_with(char::is_lowercase)
    });
    word.contains(char::is_alphabetic)
        && !word.contains('@')
        && (has_extension || word.contains(['/', '\\']))
}

/// Finds file names, and words like `parseOrderId` and `MAX_RETRIES`, each once.
pub fn identifiers(text: &str) -> Vec<&str> {
    let is_identifier = |word: &&str| {
        word.contains('_')
            || word.contains("::")
            || (word.starts_with(char::is_lowercase)
                && camel_parts(word)[0].len() > 1
                && camel_parts(word).len() > 1)
    };
    // "and/or" is no path.
    let paths = file_names(text).filter(|name| name.contains('.') || name.matches('/').count() > 1);
    let code = words(text).filter(|word| word.class == Class::Word).map(|word| word.text);
    paths.chain(code.filter(is_identifier)).unique().collect()
}
