//! Briefings and sessions.

use lorekeep_types::{Briefing, GLOBAL, Session, Sessions, Topic};

use super::code::advice;
use super::layout::{
    Recipient, Render, counted, date, indented, minute, one_line, page_of, written_by,
};
use super::recalled::brief_hit;

pub(crate) fn heading(topic: Topic) -> &'static str {
    match topic {
        Topic::Handoff => "Last handoff:",
        Topic::Pinned => "Pinned:",
        Topic::Path => "For this path:",
        Topic::Task => "For the task:",
        Topic::Decisions => "Decisions:",
        Topic::Open => "Open issues and tasks:",
        Topic::Preferences => "Preferences:",
        Topic::Checkpoint => "Where things stood:",
        Topic::Procedures => "Procedures and patterns:",
        Topic::Recent => "Recent:",
    }
}

impl Render for Briefing {
    fn render(&self, recipient: Recipient) -> String {
        let what =
            self.session.as_ref().map_or("Briefing".to_owned(), |id| format!("Session {id}"));
        let project = self.project.as_ref().map(|name| format!(" in {}", one_line(name, 60)));
        let path = self.path.as_ref().map(|path| format!(", at {}", one_line(path, 100)));
        let mut lines =
            vec![format!("{what}{}{}", project.unwrap_or_default(), path.unwrap_or_default())];
        lines.extend(self.description.as_deref().map(indented));
        if self.sections.is_empty() {
            lines.push("Nothing is saved that applies here yet.".to_owned());
        }
        for section in self.sections.iter().filter(|section| !section.hits.is_empty()) {
            lines.push(heading(section.topic).to_owned());
            lines.extend(section.hits.iter().map(brief_hit));
        }
        if !self.entities.is_empty() {
            let entities = self.entities.iter().map(super::graph::name_and_type);
            lines.push(format!("Key entities:\n  {}", entities.collect::<Vec<_>>().join(", ")));
        }
        if self.open_conflicts > 0 {
            lines.push(counted(self.open_conflicts, "open conflict", "open conflicts") + ".");
        }
        lines.extend(advice(self.sections.iter().flat_map(|section| &section.hits), recipient));
        if self.obsolete > 0 {
            let notes = counted(self.obsolete as u64, "note", "notes");
            lines.push(format!(
                "Left out {notes} on code that is no longer here; see `lorekeep check`."
            ));
        }
        if self.seen > 0 {
            lines.push(format!("{} shown earlier are left out; pass full for them.", self.seen));
        }
        let omitted: usize = self.sections.iter().map(|section| section.omitted).sum();
        if omitted > 0 {
            lines.push(format!("{omitted} more are saved; recall finds them, or raise budget."));
        }
        lines.extend(self.notes.iter().cloned());
        lines.join("\n")
    }
}

impl Render for Session {
    fn render(&self, recipient: Recipient) -> String {
        let project = one_line(self.project.as_deref().unwrap_or(GLOBAL), 60);
        let checkpoints = [("Handoff", &self.handoff), ("Summary", &self.summary)];
        let checkpoints =
            checkpoints.into_iter().filter_map(|(name, hit)| Some((name, hit.as_ref()?)));
        let mut lines = Vec::new();
        // An agent has only just written them.
        if recipient == Recipient::Agent {
            lines.push(format!("Ended session {} in {project}.", self.id));
            for (name, hit) in checkpoints {
                lines.push(format!("{name} kept as [{}] {}.", hit.id, date(hit.at)));
            }
        } else {
            let end =
                self.ended_at.map_or("open".to_owned(), |time| format!("ended {}", minute(time)));
            let by = written_by([&self.client, &self.user, &self.device, &self.token]);
            let start = minute(self.started_at);
            lines.push(format!("{} · {project} · {start} · {end} · {by}", self.id));
            lines.extend(self.task.as_ref().map(|task| format!("  Task: {}", one_line(task, 200))));
            lines.extend(checkpoints.map(|(name, hit)| {
                format!("  {name} [{}]: {}", hit.id, one_line(&hit.excerpt, 200))
            }));
        }
        lines.extend(self.notes.iter().cloned());
        lines.join("\n")
    }
}

impl Render for Sessions {
    fn render(&self, _: Recipient) -> String {
        let sessions = self.sessions.iter().map(|session| session.render(Recipient::Person));
        page_of(sessions, "No sessions.", self.next_cursor.as_deref())
    }
}
