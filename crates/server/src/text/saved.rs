//! What a write says back.

use itertools::Itertools;
use lorekeep_types::{
    BatchSaved, Bulk, Forgotten, Manifest, MemoryId, NotesMirrored, Relation, Revised, SaveStatus,
    Saved, Similar,
};

use super::layout::{Recipient, Render, counted, date, dotted, indented, lines, one_line};

impl Render for Saved {
    fn render(&self, recipient: Recipient) -> String {
        let verb = if self.status == SaveStatus::Created { "Saved" } else { "Already saved as" };
        let place = place(self.project.as_deref(), self.path.as_deref());
        let only = if self.audience.is_shared() { "" } else { ", private to you" };
        let head = format!("{verb} [{}] {} {place}{only}.", self.id, date(self.at));
        let question = near_matches(&self.id, &self.supersedes, &self.similar, recipient);
        [head].iter().chain(&self.notes).chain(&question).join("\n")
    }
}

impl Render for BatchSaved {
    fn render(&self, recipient: Recipient) -> String {
        lines(self.results.iter().map(|saved| saved.render(recipient)), "Nothing was saved.")
    }
}

impl Render for Revised {
    fn render(&self, recipient: Recipient) -> String {
        let memory = &self.memory;
        let mut line = format!("[{}] {} ", memory.id, date(memory.at));
        line += &match (self.undeleted, self.changed.is_empty()) {
            (false, true) => format!("is unchanged, at version {}", memory.version),
            (true, _) => format!("is back from the trash, as version {}", memory.version),
            (false, false) => format!("is now version {}", memory.version),
        };
        if self.changed.iter().any(|field| field == "project" || field == "path") {
            line += &format!(", {}", place(memory.project.as_deref(), memory.text.path.as_deref()));
        }
        if !self.changed.is_empty() {
            line += &format!(". Changed: {}", self.changed.join(", "));
        }
        let question = near_matches(&memory.id, &memory.supersedes, &self.similar, recipient);
        [line + "."].iter().chain(&self.notes).chain(&question).join("\n")
    }
}

impl Render for Forgotten {
    fn render(&self, recipient: Recipient) -> String {
        let state = if self.already_deleted { "was already" } else { "is now" };
        let undo = match recipient {
            Recipient::Agent => format!("revise with restore {}", self.version),
            Recipient::Person => format!("`lorekeep undelete {}`", self.id),
        };
        let memory = format!("[{}] {}", self.id, date(self.at));
        let line =
            format!("{memory} {state} in the trash. Recall skips it; {undo} brings it back.");
        [&[line], &self.notes[..]].concat().join("\n")
    }
}

impl Render for Manifest {
    fn render(&self, _: Recipient) -> String {
        lines(
            self.versions.iter().map(|(id, version)| format!("[{id}] v{version}")),
            "No memories.",
        )
    }
}

impl Render for NotesMirrored {
    fn render(&self, _: Recipient) -> String {
        lines(
            self.results.iter().map(|note| format!("[{}] v{}", note.id, note.version)),
            "No notes.",
        )
    }
}

impl Render for Bulk {
    fn render(&self, _: Recipient) -> String {
        let verb = if self.dry_run { "would change" } else { "changed" };
        format!("{} matched; {} {verb}.", counted(self.matched, "memory", "memories"), self.changed)
    }
}

fn place(project: Option<&str>, path: Option<&str>) -> String {
    let project =
        project.map_or_else(|| "globally".to_owned(), |name| format!("in {}", one_line(name, 80)));
    project + &path.map(|path| format!(", for {}", one_line(path, 200))).unwrap_or_default()
}

pub(super) fn relation(relation: Relation) -> &'static str {
    match relation {
        Relation::Contradiction => "likely contradiction",
        Relation::Duplicate => "near-duplicate",
        Relation::Related => "related",
    }
}

/// Lists apart the later memories, which the memory `id` cannot replace.
fn near_matches(
    id: &MemoryId,
    supersedes: &[MemoryId],
    similar: &[Similar],
    recipient: Recipient,
) -> Vec<String> {
    let (later, earlier): (Vec<_>, Vec<_>) = similar.iter().cloned().partition(|other| other.later);
    let mut lines = question(id, supersedes, &earlier, recipient);
    if !later.is_empty() {
        lines.push("A later memory may replace it:".to_owned());
        lines.extend(later.iter().map(entry));
    }
    lines
}

fn entry(other: &Similar) -> String {
    let mut facts = vec![format!("[{}] {}", other.id, date(other.at))];
    facts
        .extend((other.relation != Relation::Related).then(|| relation(other.relation).to_owned()));
    format!("{}\n{}", dotted(&facts), indented(&other.excerpt))
}

/// Asks whether the memory `id` replaces any of `similar`, and spells out the call that says so.
fn question(
    id: &MemoryId,
    supersedes: &[MemoryId],
    similar: &[Similar],
    recipient: Recipient,
) -> Vec<String> {
    let Some(likeliest) = similar.first() else { return Vec::new() };
    let mut lines = vec!["It may replace:".to_owned()];
    lines.extend(similar.iter().map(entry));
    // A revision sets the whole list, so the call keeps what is on it.
    let replaced = supersedes.iter().chain([&likeliest.id]).join(",");
    let (if_so, both_hold) = match recipient {
        Recipient::Agent => {
            (format!(r#"revise {{"id":"{id}","supersedes":"{replaced}"}}"#), "both_hold")
        }
        Recipient::Person => {
            (format!("`lorekeep revise {id} --supersedes {replaced}`"), "--both-hold")
        }
    };
    let is_marked = similar.iter().any(|other| other.relation == Relation::Contradiction);
    let if_not =
        if is_marked { format!("pass {both_hold} instead") } else { "do nothing".to_owned() };
    lines.push(format!("If so, {if_so}. If not, {if_not}."));
    lines
}
