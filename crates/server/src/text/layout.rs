//! The pieces that all replies are made of, and the rules that keep stored text apart from our words.

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::tz::Offset;
use lorekeep_types::{Kind, Zone};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recipient {
    Agent,
    Person,
}

pub trait Render {
    fn render(&self, recipient: Recipient) -> String;
}

pub(super) fn date(time: Timestamp) -> impl std::fmt::Display {
    Zone::current().local(time).strftime("%Y-%m-%d")
}

pub(super) fn minute(time: Timestamp) -> impl std::fmt::Display {
    Zone::current().local(time).strftime("%Y-%m-%d %H:%M")
}

/// Writes RFC 3339, with the caller's offset.
pub(super) fn second(time: Timestamp) -> String {
    match Zone::current().offset_at(time) {
        Offset::UTC => format!("{time:.0}"),
        offset => format!("{:.0}", time.display_with_offset(offset)),
    }
}

/// A bare date is stored as its last instant.
pub fn deadline(time: Timestamp) -> String {
    let zone = Zone::current();
    if time == zone.end_of(zone.day(time)) {
        date(time).to_string()
    } else {
        minute(time).to_string()
    }
}

/// An event has its time of day too, unless it was given only a date.
pub(super) fn when(kind: Kind, time: Timestamp) -> String {
    let has_a_time = kind == Kind::Event && Zone::current().local(time).time() != Time::midnight();
    if has_a_time { minute(time).to_string() } else { date(time).to_string() }
}

/// Takes the client, the user, the device and the token.
pub(super) fn written_by(parts: [&Option<String>; 4]) -> String {
    let said = ["client", "user", "device", "token"].into_iter().zip(parts);
    let said =
        said.filter_map(|(name, value)| Some(format!("{name} {}", one_line(value.as_ref()?, 60))));
    said.collect::<Vec<_>>().join(", ")
}

/// No fact can pass for two.
pub(super) fn dotted(facts: &[String]) -> String {
    let facts = facts.iter().map(|fact| fact.replace(" ·", " -").replace("· ", "- "));
    facts.collect::<Vec<_>>().join(" · ")
}

pub(super) fn lines(items: impl Iterator<Item = String>, if_none: &str) -> String {
    let lines: Vec<_> = items.collect();
    if lines.is_empty() { if_none.to_owned() } else { lines.join("\n") }
}

pub(super) fn page_of(
    items: impl Iterator<Item = String>,
    if_none: &str,
    next_cursor: Option<&str>,
) -> String {
    let more = next_cursor.map(|cursor| format!("There are more: pass --cursor {cursor}"));
    lines(items.chain(more), if_none)
}

pub(super) fn bytes_in_json(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        '\0'..' ' => 6,
        _ => c.len_utf8(),
    }
}

/// Counts the bytes that a line adds to a reply on the wire, with the break before it.
pub(crate) fn weight(line: &str) -> usize {
    line.chars().chain(['\n']).map(bytes_in_json).sum()
}

pub(super) fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{B}' | '\u{C}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Replaces control characters, with which stored text could take over a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\t' | '\n'), "\u{FFFD}")
}

pub fn indented(text: &str) -> String {
    let lines = text.split(is_line_break).filter(|line| !line.trim().is_empty());
    lines.map(|line| format!("  {}", printable(line.trim_end()))).collect::<Vec<_>>().join("\n")
}

/// Keeps blank lines and trailing spaces, which may matter in code.
pub(super) fn indented_whole(text: &str) -> String {
    let lines = text.lines().flat_map(|line| line.split(is_line_break));
    lines.map(|line| format!("  {}", printable(line))).collect::<Vec<_>>().join("\n")
}

pub fn one_line(text: &str, bytes: usize) -> String {
    let shown = printable(&text[..text.floor_char_boundary(bytes)].replace(is_line_break, " "));
    if text.len() > bytes { shown + "…" } else { shown }
}

pub(super) fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
