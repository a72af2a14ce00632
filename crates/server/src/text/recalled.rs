//! A list of hits.

use itertools::Itertools;
use lorekeep_types::details::{DUE, due};
use lorekeep_types::{Choice, GLOBAL, Hit, Kind, MemoryId, Recalled};

use super::code::{advice, code_facts};
use super::layout::{
    Recipient, Render, date, deadline, dotted, indented, indented_whole, one_line, when,
};

impl Render for Recalled {
    fn render(&self, recipient: Recipient) -> String {
        let mut lines = Vec::new();
        if self.hits.is_empty() {
            lines.push("No good match: nothing was found.".to_owned());
        } else if self.hits.iter().all(|hit| hit.weak) {
            lines.push("No good match. These are only the nearest:".to_owned());
        }
        lines.extend(self.hits.iter().map(hit));
        if recipient == Recipient::Agent && self.hits.iter().any(|hit| hit.partial) {
            lines.push("inspect gives the rest of a part.".to_owned());
        }
        lines.extend(advice(&self.hits, recipient));
        if self.omitted > 0 {
            lines.push(format!("{} more did not fit; raise budget.", self.omitted));
        }
        if self.weaker > 0 {
            lines.push(format!("{} more match less well; pass limit to see them.", self.weaker));
        }
        lines.extend(self.notes.iter().cloned());
        lines.join("\n")
    }
}

pub(super) fn hit(hit: &Hit) -> String {
    shown(hit, Some(hit.project.as_deref().unwrap_or(GLOBAL)))
}

/// Leaves out the hit's project, for a reply that is all about one.
pub(crate) fn brief_hit(hit: &Hit) -> String {
    shown(hit, hit.project.is_none().then_some(GLOBAL))
}

fn shown(hit: &Hit, project: Option<&str>) -> String {
    let mut facts = vec![format!("[{}] {} {}", hit.id, when(hit.kind, hit.at), hit.kind)];
    let mut details = hit.details.iter().filter_map(|(name, value)| {
        let value = value.as_str().filter(|value| *value != hit.kind.name())?;
        if name == DUE {
            return None;
        }
        let until = if name == "permission_expires" { "until " } else { "" };
        Some(format!("{until}{}", one_line(value, 40)))
    });
    facts.extend(Some(details.join(", ")).filter(|details| !details.is_empty()));
    facts.extend(due(&hit.details).map(|time| {
        format!("{} {}", if hit.overdue { "overdue, was due" } else { "due" }, deadline(time))
    }));
    facts.extend(project.map(|name| one_line(name, 60)));
    facts.extend(hit.path.as_ref().map(|path| one_line(path, 120)));
    facts
        .extend(hit.checked().into_iter().flat_map(|check| code_facts(check, hit.path.as_deref())));
    facts.extend(hit.author.as_ref().map(|author| format!("by {}", one_line(author, 60))));
    facts.extend(hit.user.as_ref().map(|user| format!("saved by {}", one_line(user, 60))));
    let repeated = hit.repeated_at.map(|time| date(time).to_string());
    let repeated = repeated.filter(|day| *day != date(hit.at).to_string());
    facts.extend(repeated.map(|day| format!("last stated {day}")));
    let flags = [
        (!hit.audience.is_shared(), "private"),
        (hit.pinned, "pinned"),
        (hit.partial, "part"),
        (hit.weak, "weak"),
    ];
    facts.extend(flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_owned()));
    let outdated =
        |later| if hit.superseded { format!("superseded by {later}") } else { doubt(later) };
    facts.extend(hit.outdated_by.as_ref().map(outdated));
    facts.extend(hit.via.as_ref().map(|via| format!("via {}", one_line(via, 120))));
    if !hit.tags.is_empty() {
        facts.push(one_line(&format!("#{}", hit.tags.join(" #")), 120));
    }
    let title =
        hit.title.as_ref().map(|title| format!("  {}\n", one_line(title, 160))).unwrap_or_default();
    let indent = if hit.kind == Kind::Snippet { indented_whole } else { indented };
    format!("{}\n{title}{}{}", dotted(&facts), indent(&hit.excerpt), explanation(hit))
}

pub(super) fn doubt(later: &MemoryId) -> String {
    format!("possibly outdated, see {later}")
}

/// The signals that matter; JSON has them all.
fn explanation(hit: &Hit) -> String {
    let Some((first, rest)) = hit.signals.split_first() else { return String::new() };
    let shown = [first].into_iter().chain(rest.iter().filter(|signal| signal.points.abs() >= 0.05));
    let shares = shown.map(|signal| format!("{} {:+.2}", signal.name, signal.points)).join(", ");
    format!("\nscore {:.2}: {shares}", hit.score)
}
