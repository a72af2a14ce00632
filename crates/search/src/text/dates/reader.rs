//! Chooses the languages in which a text's dates are read, and cuts the text into the words of each.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use whatlang::Lang;

use crate::language::{LANGUAGES, Language, Lexicon, StopWordCounts, fold, is_among};
use crate::text::words::{Class, Word, words};

/// No date word in a script without spaces has more characters.
const MAX_WORD_CHARS: usize = 5;
const SHORT_TEXT_WORDS: usize = 3;

pub(super) struct Reader {
    pub(super) language: &'static Language,
    openers: HashSet<&'static str>,
    vocabulary: HashSet<&'static str>,
}

impl Reader {
    /// German "hier" is no date, so a language in Latin letters is tried only if no other has more stop words in
    /// the text. English always is. Each comes with whether the text shows any sign of it.
    pub(super) fn all_for(text: &str) -> impl DoubleEndedIterator<Item = (&'static Self, bool)> {
        static READERS: LazyLock<Vec<Reader>> = LazyLock::new(|| {
            let reader = |&language: &&'static Language| Reader {
                language,
                openers: language.dates.openers().collect(),
                vocabulary: language.dates.vocabulary().collect(),
            };
            LANGUAGES.iter().map(reader).collect()
        });
        let counts = StopWordCounts::of(text);
        let count = move |lang| Lexicon::of(lang).map_or(0, |lexicon| counts.get(lexicon));
        let most = LANGUAGES.iter().map(|language| count(language.lang)).max().unwrap_or(0);
        // In a few words, one stop word may be a date word of another language.
        let least =
            most.saturating_sub(text.split_whitespace().nth(SHORT_TEXT_WORDS).is_none().into());
        let has = |first: char, last: char| {
            !text.is_ascii() && text.contains(|c| (first..=last).contains(&c))
        };
        READERS.iter().filter_map(move |reader| {
            let (has_han, has_kana) =
                (|| has('\u{3400}', '\u{9FFF}'), || has('\u{3040}', '\u{30FF}'));
            let is_evident = match reader.language.lang {
                Lang::Eng => true,
                Lang::Rus => has('а', 'я').then_some(true)?,
                Lang::Cmn => (has_han() && !has_kana()).then_some(true)?,
                Lang::Jpn => (has_han() || has_kana()).then_some(true)?,
                Lang::Kor => has('가', '힣').then_some(true)?,
                lang => (count(lang) >= least).then(|| count(lang) > count(Lang::Eng))?,
            };
            Some((reader, is_evident))
        })
    }

    /// Trying every phrase at every word of a passage would take most of the time of a dated recall.
    pub(super) fn may_open_a_date(&self, word: &str) -> bool {
        word.starts_with(|c: char| c.is_ascii_digit()) || self.openers.contains(word)
    }

    /// Returns the folded words, and the bytes of each.
    pub(super) fn words(&self, text: &str) -> (Vec<String>, Vec<Range<usize>>) {
        let mut all = (Vec::new(), Vec::new());
        for word in words(text) {
            match word.class {
                Class::Word => {
                    all.extend(self.pieces(word.text).into_iter().map(|piece| (piece, word.span())))
                }
                Class::Unspaced if !self.language.dates.counters[0].is_empty() => {
                    all.extend(self.segments(word))
                }
                _ => {}
            }
        }
        all
    }

    /// "mid-March" and "l'année" are two words, but "2026-03-14" is one.
    fn pieces(&self, word: &str) -> Vec<String> {
        let (word, dates) = (fold(word).replace('’', "'"), &self.language.dates);
        let split =
            |joint, starts| word.split_once(joint).filter(|(start, _)| is_among(start, starts));
        match split('-', dates.part_prefixes).or_else(|| split('\'', dates.elisions)) {
            Some((start, rest)) => vec![start.to_owned(), rest.to_owned()],
            None => vec![word],
        }
    }

    /// Takes the longest known word each time. Korean has spaces, so there a word is known only from its start.
    fn segments(&self, run: Word<'_>) -> Vec<(String, Range<usize>)> {
        let (mut segments, mut start) = (Vec::new(), 0);
        while let Some(first) = run.text[start..].chars().next() {
            let rest = &run.text[start..];
            let ends = rest.char_indices().take(MAX_WORD_CHARS).map(|(at, c)| at + c.len_utf8());
            let known = ends.filter(|end| self.vocabulary.contains(&rest[..*end])).last();
            let length = known.unwrap_or(if self.language.lang == Lang::Kor {
                rest.len()
            } else {
                first.len_utf8()
            });
            segments
                .push((rest[..length].to_owned(), run.start + start..run.start + start + length));
            start += length;
        }
        segments
    }
}
