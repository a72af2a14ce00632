//! Finds where a source file defines a name, in any language that indents its blocks.
//!
//! Ties are stored with the hash of what this returns, so a change to where a definition ends would flag
//! untouched code.

use itertools::Itertools;

/// A name that follows one of these is being defined.
const KEYWORDS: [&str; 24] = [
    "class",
    "def",
    "define",
    "defmodule",
    "defp",
    "enum",
    "fn",
    "fun",
    "func",
    "function",
    "impl",
    "interface",
    "macro_rules!",
    "message",
    "module",
    "object",
    "protocol",
    "record",
    "struct",
    "sub",
    "table",
    "trait",
    "type",
    "union",
];
/// These also declare local variables, which no note is about.
const VARIABLES: [&str; 5] = ["const", "let", "static", "val", "var"];
/// After one of these, `name(…) {` is a call.
const STATEMENTS: [&str; 14] = [
    "assert", "await", "case", "else", "for", "if", "in", "match", "new", "return", "switch",
    "throw", "while", "yield",
];
const PROSE: [&str; 6] = ["adoc", "md", "mdc", "mdx", "rst", "txt"];
const LONG_QUOTES: [&str; 3] = ["\"\"\"", "'''", "`"];
/// A longer line is generated or minified.
const MAX_LINE_BYTES: usize = 500;
const MAX_SIGNATURE_LINES: usize = 20;

pub(crate) fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

pub(crate) fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

pub(crate) fn can_define(path: &str) -> bool {
    !path.rsplit_once('.').is_some_and(|(_, end)| PROSE.contains(&end.to_lowercase().as_str()))
}

/// Returns the source of all the definitions of `symbol`, without the indentation that they stand at.
/// A symbol like `Order::parse` has only those within `Order`.
pub(crate) fn definition(source: &[u8], symbol: &str) -> Option<Vec<u8>> {
    let (outer, name) = symbol.rsplit_once("::").unwrap_or(("", symbol));
    let source = String::from_utf8_lossy(source);
    if !source.contains(name) {
        return None;
    }
    let lines = source.trim_start_matches('\u{FEFF}').lines().map(str::trim_end);
    let lines = Vec::from_iter(lines.filter(|line| !line.is_empty()));
    let starts_of =
        |name| Vec::from_iter((0..lines.len()).filter(|start| defines(&lines[*start..], name)));
    let block_at = |start: usize| start..start + block_length(&lines[start..]);
    let outer_blocks = starts_of(outer).into_iter().map(block_at).collect_vec();
    let is_within = |start: &usize| {
        // Go and C++ name the type on the method's own line.
        let is_named = |(before, _)| occurrences(before, outer).next().is_some();
        outer_blocks.iter().any(|block| block.contains(start))
            || occurrences(lines[*start], name).any(is_named)
    };
    let mut starts = starts_of(name);
    starts.retain(|start| outer.is_empty() || is_within(start));
    let blocks = starts.iter().flat_map(|&start| {
        let depth = indent(lines[start]);
        let is_an_attribute =
            |line: &&&str| ["@", "#["].iter().any(|mark| line.trim_start().starts_with(mark));
        let first = start - lines[..start].iter().rev().take_while(is_an_attribute).count();
        let block = &lines[first..block_at(start).end];
        block.iter().map(move |line| &line[depth.min(indent(line))..])
    });
    Some(blocks.collect_vec().join("\n").into_bytes()).filter(|text| !text.is_empty())
}

/// Whether each part of the symbol occurs outside comments.
pub(crate) fn is_used(source: &[u8], symbol: &str) -> bool {
    let source = String::from_utf8_lossy(source);
    let is_in = |line: &str, name| !is_comment(line) && occurrences(line, name).next().is_some();
    symbol.split("::").all(|name| source.lines().any(|line| is_in(line, name)))
}

/// What a note writes before a name may be a module or a variable, and not a type that the name is in.
pub(crate) fn spellings(symbol: &str) -> impl Iterator<Item = &str> {
    [symbol].into_iter().chain(symbol.split_once("::").map(|(_, name)| name))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "--", "#", ";"].iter().any(|mark| line.starts_with(mark))
        && !line.starts_with("#define")
}

/// Yields what stands before and after each place where the line has the whole name.
fn occurrences<'a>(line: &'a str, name: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let places =
        line.match_indices(name).map(move |(at, _)| (&line[..at], &line[at + name.len()..]));
    places.filter(move |(before, after)| {
        !name.is_empty() && !before.ends_with(is_name_part) && !after.starts_with(is_name_part)
    })
}

/// Whether the first of the lines begins a definition of the name.
fn defines(lines: &[&str], name: &str) -> bool {
    let line = lines[0];
    if line.len() > MAX_LINE_BYTES || is_comment(line) {
        return false;
    }
    occurrences(line, name).any(|(before, after)| {
        let (before, after) = (before.trim(), after.trim_start());
        if before.replace("\"C\"", "").contains(['"', '\'', '`', '=']) {
            return false;
        }
        let words = Vec::from_iter(
            before.split(|c| !is_name_part(c) && c != '!').filter(|word| !word.is_empty()),
        );
        let words = words
            .strip_suffix(&["self"])
            .or(words.strip_suffix(&["IF", "NOT", "EXISTS"]))
            .unwrap_or(&words);
        let last = words.last().copied().unwrap_or_default();
        // In a sentence, more words would follow the name.
        let is_code = !after.starts_with(char::is_alphabetic)
            || words.len() <= 3 && !line.ends_with(['.', ',']);
        let is_declared = (is_keyword(last) || last == "TABLE")
            && is_code
            && !before.ends_with([':', '(', ',', '<']);
        // Go's methods and Rust's implementations have more words between keyword and name.
        let is_introduced = before.starts_with("func (") && before.ends_with(')')
            || before.starts_with("impl") && (last == "for" || before.ends_with('>'));
        let is_assigned =
            after.starts_with(['=', ':']) && !after.starts_with("==") && !after.starts_with("::");
        let is_variable = VARIABLES.contains(&last)
            || before.is_empty()
            || VARIABLES.iter().any(|word| words.contains(word)) && !before.contains('(');
        let is_lasting = indent(line) == 0
            || !name.contains(char::is_lowercase)
            || after.contains("=>")
            || after.contains("function");
        let is_a_signature = after.starts_with('(')
            && !before.contains('(')
            && !before.ends_with(['.', '!', '|', ','])
            && !words.iter().any(|word| STATEMENTS.contains(word));
        is_declared
            || is_introduced
            || is_assigned && is_variable && is_lasting
            || is_a_signature && has_body(after, &lines[1..])
    })
}

/// Whether a block follows the list of parameters that `start` opens.
fn has_body(start: &str, more: &[&str]) -> bool {
    let text = [start].iter().chain(more.iter().take(MAX_SIGNATURE_LINES)).join("\n");
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    let mut rest = end.map_or("", |end| &text[end + 1..]).lines().map(str::trim);
    match rest.next().unwrap_or_default() {
        "" => rest
            .next()
            .is_some_and(|next| next.starts_with(['{', ':']) || next.starts_with("throws ")),
        same_line => same_line.split_once('{').is_some_and(|(between, _)| {
            !between.contains([';', '=', ')']) && !between.starts_with('.')
        }),
    }
}

/// A block goes on while its lines are indented more than the first, and takes in the line that closes it.
fn block_length(lines: &[&str]) -> usize {
    let (depth, mut open_quote, mut open_braces) = (indent(lines[0]), None, 0);
    let mut belongs = |next: &usize| {
        let (before, line) = (lines[next - 1], lines[*next]);
        let is_unpaired = |quote: &&str| before.matches(quote).count() % 2 == 1;
        open_quote = match open_quote {
            Some(quote) => Some(quote).filter(|quote| !is_unpaired(quote)),
            None => LONG_QUOTES
                .into_iter()
                .find(is_unpaired)
                .filter(|quote| opens_a_string(before, quote)),
        };
        // Braces in strings upset the count, so the block's own first and last lines set it.
        open_braces = match indent(before) == depth {
            true if before.ends_with('{') && open_braces == 0 => 1,
            true if before.trim_start().starts_with('}') => usize::from(before.ends_with('{')),
            _ if open_braces == 0 => 0,
            _ => (open_braces + before.matches('{').count())
                .saturating_sub(before.matches('}').count()),
        };
        let text = line.trim_start();
        let word = text.split(|c| !is_name_part(c)).next().unwrap_or_default();
        let continues = text.starts_with([')', ']', '}', '{', '>'])
            || ["end", "where", "rescue", "ensure"].contains(&word);
        let code = lines[*next..].iter().find(|line| !is_comment(line) || indent(line) > depth);
        // Long strings, labels and comments may stand at any indentation.
        open_quote.is_some()
            || open_braces > 0
            || code.is_some_and(|code| indent(code) > depth)
            || indent(line) == depth && continues
    };
    1 + (1..lines.len()).take_while(&mut belongs).count()
}

/// A quote opens nothing in a comment, or within other quotes.
fn opens_a_string(line: &str, quote: &str) -> bool {
    let before = line.rsplit_once(quote).map_or("", |(before, _)| before);
    let is_quoted = ['"', '\''].into_iter().any(|other| before.matches(other).count() % 2 == 1);
    !is_comment(line) && !is_quoted && !before.contains(" // ") && !before.contains(" # ")
}
