//! Tells which language a text is in.
//!
//! Notes are short and full of code, and trigrams alone take many English ones for something else. So stop words,
//! accents or another script must first show that a text may not be English.

use whatlang::{Detector, Lang, Script};

use super::lexicon::{Lexicon, StopWordCounts};

const SAMPLE_BYTES: usize = 1000;
/// One stop word or one accent may be a loan. Each counts one, as does a reliable match of trigrams.
const MIN_EVIDENCE: usize = 2;
/// Fewer bytes in another script are a name or a symbol.
const MIN_OTHER_SCRIPT_BYTES: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Detected {
    /// There is none for a language that the libraries lack.
    pub(crate) lexicon: Option<Lexicon>,
    /// It is certainly not English. Otherwise, `lexicon` is good enough for stemming, where a mistake costs little.
    pub(crate) is_foreign: bool,
}

impl Detected {
    const ENGLISH: Self = Self { lexicon: Some(Lexicon::ENGLISH), is_foreign: false };

    pub(crate) fn of(text: &str) -> Self {
        let text = Self::sample(text);
        Self::in_another_script(text)
            .or_else(|| Self::in_latin_letters(text))
            .unwrap_or(Self::ENGLISH)
    }

    pub(crate) fn sample(text: &str) -> &str {
        &text[..text.floor_char_boundary(SAMPLE_BYTES)]
    }

    pub(crate) fn in_another_script(text: &str) -> Option<Self> {
        let bytes = |test: fn(char) -> bool| {
            text.chars().filter(|c| test(*c)).map(char::len_utf8).sum::<usize>()
        };
        let other = bytes(is_of_another_script);
        if other < MIN_OTHER_SCRIPT_BYTES || 3 * other < bytes(char::is_alphabetic) {
            return None;
        }
        let lang = match whatlang::detect_script(&text.replace(|c| !is_of_another_script(c), "")) {
            Some(Script::Cyrillic) => Some(Lang::Rus),
            Some(Script::Arabic) => Some(Lang::Ara),
            _ => None,
        };
        Some(Self { lexicon: lang.and_then(Lexicon::of), is_foreign: true })
    }

    fn in_latin_letters(text: &str) -> Option<Self> {
        let counts = StopWordCounts::of(text);
        let (most, lead) = (counts.most(), counts.most() - counts.get(Lexicon::ENGLISH));
        let is_accented = |word: &&str| word.chars().any(|c| !c.is_ascii() && c.is_lowercase());
        let accented = text.split_whitespace().filter(is_accented).count();
        let has_accents = accented > 0 && 10 * accented >= text.split_whitespace().count();
        if lead == 0 && !has_accents {
            return None;
        }
        let leaders =
            Lexicon::all().filter(|lexicon| counts.get(*lexicon) == most).map(Lexicon::lang);
        let reliable =
            whatlang::detect(text).filter(whatlang::Info::is_reliable).map(|info| info.lang());
        let lang = reliable.or_else(|| {
            Detector::with_allowlist(leaders.chain([Lang::Eng]).collect()).detect_lang(text)
        });
        let lang = lang.filter(|lang| *lang != Lang::Eng)?;
        let evidence = lead + accented.min(2) + usize::from(reliable.is_some());
        Some(Self { lexicon: Lexicon::of(lang), is_foreign: evidence >= MIN_EVIDENCE })
    }

    pub(crate) fn is_stop_word(self, folded: &str) -> bool {
        let own = self.lexicon.filter(|_| self.is_foreign);
        own.unwrap_or(Lexicon::ENGLISH).is_stop_word(folded)
    }
}

fn is_of_another_script(c: char) -> bool {
    c.is_alphabetic() && !matches!(c, '\0'..='\u{036F}' | '\u{1E00}'..='\u{1EFF}')
}
