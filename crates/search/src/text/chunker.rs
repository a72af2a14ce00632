//! Cuts a memory into the passages that are indexed, ranked and shown.

use std::collections::HashMap;
use std::ops::Range;

use lorekeep_types::Text;
use unicode_segmentation::UnicodeSegmentation;

use super::analyser::{Term, plain_terms};
use super::term_counts::TermCounts;

const TARGET_CHARS: usize = 500;
/// A text a little over the target stays whole, rather than leave a scrap.
const WHOLE_CHARS: usize = 600;
/// Headings beyond this are indexed with the first chunk only, or they would outweigh the text.
const REPEATED_HEADING_BYTES: usize = 1024;
/// A line with fewer content words has no subject of its own.
const SUBJECT_TERMS: usize = 3;
/// This many related lines in a row make a subject.
const SUBJECT_LINES: usize = 2;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chunk {
    /// The span is in bytes of the memory's content.
    pub span: Range<usize>,
    /// The terms come from the passage, and from the memory's author, title, tags and keywords. The
    /// first chunk has those of its cues too.
    pub terms: TermCounts,
}

pub fn chunks(text: &Text) -> Vec<Chunk> {
    let chunk = |(index, span): (usize, Range<usize>)| {
        let mut bytes = 0;
        let headings = text.headings().take_while(|heading| {
            bytes += heading.len();
            index == 0 || bytes <= REPEATED_HEADING_BYTES
        });
        let cues = cues_of(text, &span).iter().map(String::as_str);
        let passage = &text.content[span.clone()];
        Chunk { terms: TermCounts::of(headings.chain(cues).chain([passage])), span }
    };
    let mut spans = Vec::new();
    split(&text.content, 0..text.content.len(), Cut::Lines, &mut spans);
    spans.into_iter().enumerate().map(chunk).collect()
}

/// What the embedder reads for one chunk.
pub fn embedding_input(text: &Text, span: Range<usize>) -> String {
    let author = text.author.as_ref().map(|author| format!("{author}: ")).unwrap_or_default();
    let title = text.title.as_ref().map(|title| format!("{title}\n")).unwrap_or_default();
    let cues = cues_of(text, &span).iter().flat_map(|cue| ["\n", cue]).collect::<String>();
    format!("{author}{title}{}{cues}", text.content.get(span).unwrap_or_default())
}

/// Cues go with the first chunk alone, or they would make all of a long text's chunks alike.
pub fn cues_of<'a>(text: &'a Text, span: &Range<usize>) -> &'a [String] {
    let is_first = text.content.get(..span.start).is_some_and(|before| before.trim().is_empty());
    if is_first { &text.cues } else { &[] }
}

#[derive(Clone, Copy)]
enum Cut {
    Lines,
    Sentences,
    Words,
    Characters,
}

impl Cut {
    fn pieces(self, text: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        match self {
            Self::Lines => Box::new(text.split_inclusive('\n')),
            Self::Sentences if has_long_gap(text) => Self::Words.pieces(text),
            Self::Sentences => Box::new(text.split_sentence_bounds()),
            Self::Words => Box::new(text.split_inclusive(char::is_whitespace)),
            Self::Characters => Box::new(text.split_inclusive(|_| true)),
        }
    }

    fn finer(self) -> Self {
        match self {
            Self::Lines => Self::Sentences,
            Self::Sentences => Self::Words,
            Self::Words | Self::Characters => Self::Characters,
        }
    }
}

/// Finding sentences takes time quadratic in the length of a run of spaces or brackets.
fn has_long_gap(text: &str) -> bool {
    text.split(char::is_alphanumeric).any(|gap| gap.len() > 200)
}

/// Packs whole pieces up to the target. A piece too long for that is split on its own, so its
/// tail is never mixed with the next piece, which may be about something else.
fn split(text: &str, span: Range<usize>, cut: Cut, spans: &mut Vec<Range<usize>>) {
    if text[span.clone()].chars().nth(WHOLE_CHARS).is_none() {
        return push_trimmed(text, span, spans);
    }
    let (mut open, mut open_chars) = (span.start..span.start, 0);
    let mut subject = Subject::default();
    for piece in cut.pieces(&text[span]) {
        let (chars, end) = (piece.chars().count(), open.end + piece.len());
        let changes_subject = matches!(cut, Cut::Lines) && subject.ends_before(piece, open.end);
        if open_chars + chars > TARGET_CHARS || changes_subject {
            push_trimmed(text, open.clone(), spans);
            (open, open_chars) = (open.end..open.end, 0);
        }
        if chars > TARGET_CHARS {
            split(text, open.end..end, cut.finer(), spans);
            open = end..end;
        } else {
            (open.end, open_chars) = (end, open_chars + chars);
        }
    }
    push_trimmed(text, open, spans);
}

/// Follows which words the lines of a text share, to tell where it turns to something else.
#[derive(Default)]
struct Subject {
    /// Where the last line with each term ended.
    last_seen: HashMap<Term, usize>,
    /// How many lines in a row shared a term with those before them.
    run: usize,
}

impl Subject {
    /// The subject ends if `line` has nothing in common with a run of related lines before it. A
    /// list of unrelated items has no such runs, and is packed as usual.
    fn ends_before(&mut self, line: &str, offset: usize) -> bool {
        let terms: Vec<_> = plain_terms(line).collect();
        if terms.len() < SUBJECT_TERMS {
            return false;
        }
        let is_recent =
            |term| self.last_seen.get(term).is_some_and(|end| offset - end < 2 * TARGET_CHARS);
        let continues = terms.iter().any(is_recent);
        self.last_seen.extend(terms.into_iter().map(|term| (term, offset + line.len())));
        let run = self.run;
        self.run = if continues { run + 1 } else { 0 };
        !continues && run >= SUBJECT_LINES
    }
}

fn push_trimmed(text: &str, span: Range<usize>, spans: &mut Vec<Range<usize>>) {
    let passage = &text[span.clone()];
    let start = span.end - passage.trim_start().len();
    let end = span.start + passage.trim_end().len();
    if start < end {
        spans.push(start..end);
    }
}
