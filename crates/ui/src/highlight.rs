//! Colours code, by classes that the style sheet knows.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use syntect::html::{ClassStyle, ClassedHTMLGenerator};
use syntect::parsing::SyntaxSet;

use crate::diff::escaped;

/// Grammars are regular expressions, which can take very long over a long line.
const MAX_LINE_BYTES: usize = 1000;
/// All the code of one text shares this time. What is left then is shown plain.
const TIMEOUT: Duration = Duration::from_secs(3);

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

pub(crate) struct Highlighter {
    deadline: Instant,
}

impl Highlighter {
    pub(crate) fn new() -> Self {
        Self { deadline: Instant::now() + TIMEOUT }
    }

    pub(crate) fn block(&self, code: &str, language: &str) -> String {
        let html = self.coloured(code, language).unwrap_or_else(|| escaped(code));
        format!(r#"<pre tabindex="0"><code>{html}</code></pre>"#)
    }

    fn coloured(&self, code: &str, language: &str) -> Option<String> {
        let syntax = match language.to_lowercase().as_str() {
            "" => return None,
            "shell" | "console" => SYNTAXES.find_syntax_by_token("sh"),
            "csharp" => SYNTAXES.find_syntax_by_token("cs"),
            other => SYNTAXES.find_syntax_by_token(other),
        };
        let style = ClassStyle::SpacedPrefixed { prefix: "s-" };
        let mut html = ClassedHTMLGenerator::new_with_class_style(syntax?, &SYNTAXES, style);
        for line in code.split_inclusive('\n') {
            if line.len() > MAX_LINE_BYTES || Instant::now() > self.deadline {
                return None;
            }
            html.parse_html_for_line_which_includes_newline(line).ok()?;
        }
        Some(html.finalize())
    }
}
