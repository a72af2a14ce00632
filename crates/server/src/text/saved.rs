//! What a write says back.

use lorekeep_types::{BatchSaved, Bulk, Forgotten, Relation, Revised, SaveStatus, Saved, Similar};

use super::layout::{Audience, Render, counted, date, indented, lines, one_line};

impl Render for Saved {
    fn render(&self, audience: Audience) -> String {
        let verb = if self.status == SaveStatus::Created { "Saved" } else { "Already saved as" };
        let place = place(self.project.as_deref(), self.path.as_deref());
        let head = format!("{verb} [{}] {} {place}.", self.id, date(self.at));
        with_remarks(head, &self.notes, &self.similar, audience)
    }
}

impl Render for BatchSaved {
    fn render(&self, audience: Audience) -> String {
        lines(self.results.iter().map(|saved| saved.render(audience)), "Nothing was saved.")
    }
}

impl Render for Revised {
    fn render(&self, audience: Audience) -> String {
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
        with_remarks(line + ".", &self.notes, &self.similar, audience)
    }
}

impl Render for Forgotten {
    fn render(&self, audience: Audience) -> String {
        let state = if self.already_deleted { "was already" } else { "is now" };
        let undo = match audience {
            Audience::Agent => format!("revise with restore {}", self.version),
            Audience::Person => format!("`lorekeep undelete {}`", self.id),
        };
        let memory = format!("[{}] {}", self.id, date(self.at));
        let line =
            format!("{memory} {state} in the trash. Recall skips it; {undo} brings it back.");
        [&[line], &self.notes[..]].concat().join("\n")
    }
}

impl Render for Bulk {
    fn render(&self, _: Audience) -> String {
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

fn with_remarks(head: String, notes: &[String], similar: &[Similar], audience: Audience) -> String {
    let mut lines = vec![head];
    lines.extend_from_slice(notes);
    lines.extend((!similar.is_empty()).then(|| "Similar, and also kept:".to_owned()));
    for other in similar {
        let (relation, excerpt) = (relation(other.relation), indented(&other.excerpt));
        lines.push(format!("[{}] {} · {relation}\n{excerpt}", other.id, date(other.at)));
    }
    if similar.iter().any(|other| other.relation != Relation::Related) {
        let advice = match audience {
            Audience::Agent => "If this replaces one of them, revise it with supersedes.",
            Audience::Person => {
                "`lorekeep conflict list` shows what is open, and `resolve` settles it."
            }
        };
        lines.push(advice.to_owned());
    }
    lines.join("\n")
}
