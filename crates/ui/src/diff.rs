//! Text with parts of it marked: what a query matches, or what differs from another text.

use std::ops::Range;
use std::time::Duration;

use askama::filters::{Escaper, Html};
use similar::{ChangeTag, TextDiff};

/// This much unchanged text is shown on each side of a change.
const CONTEXT_BYTES: usize = 240;
/// After this the diff is coarser, and still right.
const TIMEOUT: Duration = Duration::from_millis(100);

pub(crate) fn escaped(text: &str) -> String {
    let mut html = String::new();
    _ = Html.write_escaped_str(&mut html, text);
    html
}

/// The spans must be in order and apart.
pub(crate) fn marked(text: &str, spans: &[Range<usize>]) -> String {
    let (mut html, mut done) = (String::new(), 0);
    for span in spans {
        html += &escaped(&text[done..span.start]);
        html += &format!("<mark>{}</mark>", escaped(&text[span.clone()]));
        done = span.end;
    }
    html + &escaped(&text[done..])
}

/// Two texts are compared word by word.
pub(crate) struct Diff(Vec<(ChangeTag, String)>);

impl Diff {
    pub(crate) fn new(old: &str, new: &str) -> Self {
        let diff = TextDiff::configure().timeout(TIMEOUT).diff_words(old, new);
        let changes: Vec<_> = diff.iter_all_changes().collect();
        let groups: Vec<_> = changes.chunk_by(|a, b| a.tag() == b.tag()).collect();
        let (mut runs, mut removed, mut added) = (Vec::new(), String::new(), String::new());
        for (index, group) in groups.iter().enumerate() {
            let text: String = group.iter().map(|change| change.value()).collect();
            match group[0].tag() {
                ChangeTag::Delete => removed += &text,
                ChangeTag::Insert => added += &text,
                // A space that two rewritten phrases happen to share would chop them into words.
                ChangeTag::Equal if text == " " && (1..groups.len() - 1).contains(&index) => {
                    removed += &text;
                    added += &text;
                }
                ChangeTag::Equal => runs.extend([
                    (ChangeTag::Delete, std::mem::take(&mut removed)),
                    (ChangeTag::Insert, std::mem::take(&mut added)),
                    (ChangeTag::Equal, text),
                ]),
            }
        }
        runs.extend([(ChangeTag::Delete, removed), (ChangeTag::Insert, added)]);
        runs.retain(|(_, text)| !text.is_empty());
        Self(runs)
    }

    /// Unless the change is slight, marking the differences would mark nearly all of both texts.
    pub(crate) fn is_slight(&self) -> bool {
        let kept = self.0.iter().filter(|(tag, _)| *tag == ChangeTag::Equal);
        let kept: usize = kept.map(|(_, text)| text.len()).sum();
        let all: usize = self.0.iter().map(|(_, text)| text.len()).sum();
        3 * kept >= all - kept
    }

    pub(crate) fn both(&self) -> String {
        self.without(None)
    }

    /// Returns the old text and the new one, each with its own changes marked.
    pub(crate) fn apart(&self) -> [String; 2] {
        [self.without(Some(ChangeTag::Insert)), self.without(Some(ChangeTag::Delete))]
    }

    fn without(&self, hidden: Option<ChangeTag>) -> String {
        let html = |(tag, text): &(ChangeTag, String)| match tag {
            ChangeTag::Delete => format!("<del>{}</del>", escaped(text)),
            ChangeTag::Insert => format!("<ins>{}</ins>", escaped(text)),
            ChangeTag::Equal if text.len() <= 3 * CONTEXT_BYTES => escaped(text),
            ChangeTag::Equal => {
                let start = escaped(&text[..text.floor_char_boundary(CONTEXT_BYTES)]);
                let end = escaped(&text[text.floor_char_boundary(text.len() - CONTEXT_BYTES)..]);
                format!(r#"{start}<span class="gap">unchanged text</span>{end}"#)
            }
        };
        self.0.iter().filter(|(tag, _)| Some(*tag) != hidden).map(html).collect()
    }
}

#[test]
fn a_rewritten_phrase_is_one_change() {
    let diff = Diff::new("Staging uses <port> 8081 today", "Staging uses socket b today");
    assert_eq!(diff.both(), "Staging uses <del>&#60;port&#62; 8081</del><ins>socket b</ins> today");
    assert_eq!(diff.apart()[1], "Staging uses <ins>socket b</ins> today");
}
