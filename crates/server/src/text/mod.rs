//! Replies as compact text, for agents and for the terminal.
//!
//! Our own words start at the margin. Stored text is indented or on a hit's own line, so that it
//! cannot pass itself off as another hit or as the server.

mod memory;
mod recalled;
mod stats;

use jiff::Timestamp;
use lorekeep_types::{Forgotten, SaveStatus, Saved};

pub(crate) use memory::page;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Agent,
    Person,
}

pub trait Render {
    fn render(&self, audience: Audience) -> String;
}

impl Render for Saved {
    fn render(&self, _: Audience) -> String {
        let verb = if self.status == SaveStatus::Created { "Saved" } else { "Already saved as" };
        let place = self
            .project
            .as_ref()
            .map_or_else(|| "globally".to_owned(), |name| format!("in {}", one_line(name, 80)));
        let mut lines = vec![format!("{verb} [{}] {} {place}.", self.id, date(self.at))];
        lines.extend(self.notes.iter().cloned());
        if !self.similar.is_empty() {
            lines.push("Similar, and also kept:".to_owned());
        }
        for similar in &self.similar {
            lines.push(format!(
                "[{}] {}\n{}",
                similar.id,
                date(similar.at),
                indented(&similar.excerpt)
            ));
        }
        lines.join("\n")
    }
}

impl Render for Forgotten {
    fn render(&self, _: Audience) -> String {
        let state = if self.already_deleted { "was already" } else { "is now" };
        format!(
            "[{}] {} {state} in the trash. Recall skips it; inspect still shows it.",
            self.id,
            date(self.at)
        )
    }
}

fn date(time: Timestamp) -> impl std::fmt::Display {
    time.strftime("%Y-%m-%d")
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{B}' | '\u{C}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Without control characters, with which stored text could take over a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\t' | '\n'), "\u{FFFD}")
}

fn indented(text: &str) -> String {
    let lines = text.split(is_line_break).filter(|line| !line.trim().is_empty());
    lines.map(|line| format!("  {}", printable(line.trim_end()))).collect::<Vec<_>>().join("\n")
}

fn one_line(text: &str, bytes: usize) -> String {
    let shown = printable(&text[..text.floor_char_boundary(bytes)].replace(is_line_break, " "));
    if text.len() > bytes { shown + "…" } else { shown }
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
