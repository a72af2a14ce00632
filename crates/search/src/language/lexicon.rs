//! The stemmers and stop words that libraries have for each language.

use std::collections::HashMap;
use std::sync::LazyLock;

use rust_stemmers::Algorithm;
use whatlang::Lang;

use super::english::STOP_WORDS as ENGLISH_STOP_WORDS;
use super::folding::fold;

/// Each language has its ISO code, which is part of stored terms. Those in Latin letters have a stemmer here,
/// and the others have one for their script.
const LEXICONS: [(Lang, &str, Option<Algorithm>); 17] = [
    (Lang::Eng, "en", None),
    (Lang::Dan, "da", Some(Algorithm::Danish)),
    (Lang::Deu, "de", Some(Algorithm::German)),
    (Lang::Spa, "es", Some(Algorithm::Spanish)),
    (Lang::Fin, "fi", Some(Algorithm::Finnish)),
    (Lang::Fra, "fr", Some(Algorithm::French)),
    (Lang::Hun, "hu", Some(Algorithm::Hungarian)),
    (Lang::Ita, "it", Some(Algorithm::Italian)),
    (Lang::Nld, "nl", Some(Algorithm::Dutch)),
    (Lang::Nob, "no", Some(Algorithm::Norwegian)),
    (Lang::Por, "pt", Some(Algorithm::Portuguese)),
    (Lang::Ron, "ro", Some(Algorithm::Romanian)),
    (Lang::Swe, "sv", Some(Algorithm::Swedish)),
    (Lang::Tur, "tr", Some(Algorithm::Turkish)),
    (Lang::Ind, "id", None),
    (Lang::Rus, "ru", None),
    (Lang::Ara, "ar", None),
];

/// Maps each folded stop word to a bit for each language that has it.
static STOP_WORDS: LazyLock<HashMap<String, u32>> = LazyLock::new(|| {
    let mut all = HashMap::<String, u32>::new();
    for lexicon in Lexicon::all() {
        let words = match lexicon {
            Lexicon::ENGLISH => ENGLISH_STOP_WORDS.split(' ').collect(),
            _ => stop_words::get(lexicon.code()).to_vec(),
        };
        words.into_iter().for_each(|word| *all.entry(fold(word)).or_default() |= 1 << lexicon.0);
    }
    all
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Lexicon(usize);

impl Lexicon {
    pub(crate) const ENGLISH: Self = Self(0);

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..LEXICONS.len()).map(Self)
    }

    pub(crate) fn of(lang: Lang) -> Option<Self> {
        Self::all().find(|lexicon| lexicon.lang() == lang)
    }

    pub(crate) fn lang(self) -> Lang {
        LEXICONS[self.0].0
    }

    pub(crate) fn code(self) -> &'static str {
        LEXICONS[self.0].1
    }

    pub(crate) fn stemmer(self) -> Option<Algorithm> {
        LEXICONS[self.0].2
    }

    pub(crate) fn is_stop_word(self, folded: &str) -> bool {
        STOP_WORDS.get(folded).is_some_and(|languages| languages >> self.0 & 1 == 1)
    }
}

/// How many different stop words of each language a text has.
pub(crate) struct StopWordCounts([usize; LEXICONS.len()]);

impl StopWordCounts {
    /// Only whole words count, and no acronyms or names: `os.path`, "CI" and "Las Vegas" say nothing.
    pub(crate) fn of(text: &str) -> Self {
        let words =
            text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let is_plain = |(index, word): &(usize, &str)| {
            *word == "I" || !word.chars().skip(usize::from(*index == 0)).any(char::is_uppercase)
        };
        let words = words.enumerate().filter(is_plain).map(|(_, word)| word);
        let found: HashMap<_, _> =
            words.filter_map(|word| STOP_WORDS.get_key_value(&fold(word))).collect();
        Self(std::array::from_fn(|bit| {
            found.values().filter(|languages| **languages >> bit & 1 == 1).count()
        }))
    }

    pub(crate) fn get(&self, lexicon: Lexicon) -> usize {
        self.0[lexicon.0]
    }

    pub(crate) fn most(&self) -> usize {
        self.0.into_iter().max().unwrap_or(0)
    }
}
