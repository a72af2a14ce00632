//! Which writing systems a model can read. An English model has a token for each Cyrillic or Thai
//! letter, and gives confident nonsense for text made of them.

use std::borrow::Cow;
use std::collections::HashMap;

use tokenizers::Tokenizer;
use unicode_script::{Script, UnicodeScript};

/// English BERT has under 500 tokens in any other script; multilingual models have thousands.
const TOKENS_OF_A_KNOWN_SCRIPT: usize = 1000;

#[derive(Clone)]
pub(crate) enum Scripts {
    All,
    Only(Cow<'static, [Script]>),
}

impl Scripts {
    pub(super) const LATIN: Self = Self::Only(Cow::Borrowed(&[Script::Latin]));

    pub(crate) fn of_vocabulary(tokenizer: &Tokenizer) -> Self {
        let mut counts = HashMap::<Script, usize>::new();
        let ids = 0..tokenizer.get_vocab_size(false) as u32;
        // A byte-level vocabulary spells every script in Latin letters, until it is decoded.
        for token in ids.filter_map(|id| tokenizer.decode(&[id], false).ok()) {
            if let Some(letter) = token.chars().find(|c| c.is_alphabetic()) {
                *counts.entry(script(letter)).or_default() += 1;
            }
        }
        counts.retain(|_, count| *count >= TOKENS_OF_A_KNOWN_SCRIPT);
        Self::Only(counts.into_keys().collect())
    }

    /// The share is counted in bytes, so that a Han character weighs about as much as a short word.
    pub(crate) fn share_of(&self, text: &str) -> f32 {
        let Self::Only(scripts) = self else { return 1.0 };
        let letters = || text.chars().filter(|c| c.is_alphabetic());
        let all: usize = letters().map(char::len_utf8).sum();
        let known: usize =
            letters().filter(|c| scripts.contains(&script(*c))).map(char::len_utf8).sum();
        if all == 0 { 1.0 } else { known as f32 / all as f32 }
    }
}

fn script(letter: char) -> Script {
    if letter.is_ascii() { Script::Latin } else { letter.script() }
}
