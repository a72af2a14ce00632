//! A list of hits.

use lorekeep_types::{GLOBAL, Hit, Recalled};

use super::{Audience, Render, date, indented, one_line};

impl Render for Recalled {
    fn render(&self, audience: Audience) -> String {
        let mut lines = Vec::new();
        if self.hits.is_empty() {
            lines.push("No good match: nothing was found.".to_owned());
        } else if self.hits.iter().all(|hit| hit.weak) {
            lines.push("No good match. These are only the nearest:".to_owned());
        }
        lines.extend(self.hits.iter().map(hit));
        if audience == Audience::Agent && self.hits.iter().any(|hit| hit.partial) {
            lines.push("inspect gives the rest of a part.".to_owned());
        }
        if self.omitted > 0 {
            lines.push(format!("{} more did not fit; raise budget.", self.omitted));
        }
        lines.extend(self.notes.iter().cloned());
        lines.join("\n")
    }
}

fn hit(hit: &Hit) -> String {
    let mut facts = vec![format!("[{}] {} {}", hit.id, date(hit.at), hit.kind)];
    facts.push(one_line(hit.project.as_deref().unwrap_or(GLOBAL), 60));
    facts.extend(hit.author.as_ref().map(|author| format!("by {}", one_line(author, 60))));
    let repeated = hit
        .repeated_at
        .map(|time| date(time).to_string())
        .filter(|day| *day != date(hit.at).to_string());
    facts.extend(repeated.map(|day| format!("said again {day}")));
    let flags = [(hit.pinned, "pinned"), (hit.partial, "part"), (hit.weak, "weak")];
    facts.extend(flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_owned()));
    facts.extend(hit.outdated_by.as_ref().map(|later| format!("possibly outdated, see {later}")));
    if !hit.tags.is_empty() {
        facts.push(one_line(&format!("#{}", hit.tags.join(" #")), 120));
    }
    let title =
        hit.title.as_ref().map(|title| format!("  {}\n", one_line(title, 160))).unwrap_or_default();
    format!("{}\n{title}{}{}", facts.join(" · "), indented(&hit.excerpt), explanation(hit))
}

/// The signals that matter; JSON has them all.
fn explanation(hit: &Hit) -> String {
    let shown = hit
        .signals
        .iter()
        .enumerate()
        .filter(|(index, signal)| *index == 0 || signal.points.abs() >= 0.05);
    let shares: Vec<_> =
        shown.map(|(_, signal)| format!("{} {:+.2}", signal.name, signal.points)).collect();
    if shares.is_empty() {
        String::new()
    } else {
        format!("\nscore {:.2}: {}", hit.score, shares.join(", "))
    }
}
