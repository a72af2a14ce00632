//! Finds the words of a note that may name a file or a symbol. Only the repository can say which do.

use itertools::Itertools;

use crate::symbols::{is_keyword, is_name_part};

/// No more of each sort are looked for.
const MAX_MENTIONS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SymbolMention {
    /// It is `parse`, or `Order::parse` if the note says what it is in.
    pub(crate) name: String,
    /// It is spelled as only code is, so it is worth looking for in files that the note does not name.
    pub(crate) is_distinct: bool,
}

/// Lists what could be a path, in the order written.
pub(crate) fn paths(text: &str) -> Vec<&str> {
    let quoted = text.split('`').skip(1).step_by(2);
    // A path may hold brackets or any letter, and in some scripts no space sets it off.
    let spaced = text.split_whitespace().filter(|word| !word.contains("://")).flat_map(|word| {
        let trimmed = word.trim_start_matches(['(', '[', '"', '\'', '`', '*', '<']);
        let runs = word.split(|c: char| !c.is_ascii_alphanumeric() && !"_-./\\@+".contains(c));
        let runs = runs.filter(|run| !run.ends_with('/'));
        [trimmed.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '/')]
            .into_iter()
            .chain(runs)
    });
    let spaced =
        spaced.map(|word| word.trim_end_matches('.')).filter(|word| looks_like_a_path(word));
    let all = spaced.chain(quoted.filter(|span| !span.contains('\n')));
    all.filter(|word| word.contains(char::is_alphabetic)).unique().take(MAX_MENTIONS).collect()
}

fn looks_like_a_path(word: &str) -> bool {
    let is_like_makefile = word.starts_with(char::is_uppercase) && word.ends_with("file");
    word.contains(['/', '\\']) || has_extension(word) || is_like_makefile
}

pub(crate) fn has_extension(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, end)| {
        end.starts_with(|c: char| c.is_ascii_alphabetic()) && end.chars().all(char::is_alphanumeric)
    })
}

/// Lists what could be a symbol, in the order written. The `files` that the text names are not.
pub(crate) fn symbols(text: &str, files: &[&str]) -> Vec<SymbolMention> {
    let text = files.iter().fold(text.to_owned(), |text, file| text.replace(file, " "));
    let is_in_a_word = |c: char| is_name_part(c) || ".:#/".contains(c);
    let mut words = Vec::new();
    let mut rest = text.as_str();
    while let Some(start) = rest.find(is_name_part) {
        let length = rest[start..].find(|c| !is_in_a_word(c)).unwrap_or(rest.len() - start);
        let word = rest[start..start + length].trim_end_matches(|c| !is_name_part(c));
        words.push((text.len() - rest.len() + start, word));
        rest = &rest[start + word.len()..];
    }
    let (mut mentions, mut is_quoted, mut read) = (Vec::new(), false, 0);
    for (index, &(start, word)) in words.iter().enumerate() {
        let gap = &text[read..start];
        (is_quoted, read) = (is_quoted ^ (gap.matches('`').count() % 2 == 1), start + word.len());
        let parts = Vec::from_iter(word.split(['.', ':', '#']).filter(|part| !part.is_empty()));
        let Some(name) =
            parts.last().filter(|name| !name.starts_with(char::is_numeric) && !word.contains('/'))
        else {
            continue;
        };
        let is_called = text[read..].starts_with('(');
        let is_distinct = is_compound(name) || is_called || word.contains("::");
        let opens_a_sentence = index == 0 || gap.contains(['.', '!', '?', ':', '\n']);
        let neighbours = [index.wrapping_sub(1), index + 1].map(|index| words.get(index));
        let is_marked = is_quoted
            || parts.len() > 1
            || gap.ends_with([':', '#'])
            || name.starts_with(char::is_uppercase) && !opens_a_sentence
            || neighbours
                .into_iter()
                .flatten()
                .any(|(_, word)| is_keyword(word) || *word == "method");
        if is_distinct || is_marked {
            let name = parts[parts.len().saturating_sub(2)..].join("::");
            mentions.push(SymbolMention { name, is_distinct });
        }
    }
    mentions.into_iter().unique_by(|mention| mention.name.clone()).take(MAX_MENTIONS).collect()
}

/// Whether it is made of several words, like `parse_id` and `OrderBook`.
fn is_compound(name: &str) -> bool {
    let has_hump =
        name.chars().tuple_windows().any(|(one, next)| one.is_lowercase() && next.is_uppercase());
    has_hump || name.trim_matches('_').contains('_')
}
