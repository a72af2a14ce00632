//! Projects.

use itertools::Itertools;
use lorekeep_types::{ProjectChange, ProjectInfo, Projects};

use super::layout::{Recipient, Render, counted, date, dotted, indented, lines, one_line};

fn line(project: &ProjectInfo) -> String {
    let mut facts =
        vec![one_line(&project.name, 80), counted(project.memories, "memory", "memories")];
    facts.extend(project.persistent.then(|| "persistent".to_owned()));
    facts.extend(project.deleted_at.map(|time| format!("deleted {}", date(time))));
    dotted(&facts)
}

impl Render for ProjectInfo {
    fn render(&self, recipient: Recipient) -> String {
        let mut lines = vec![format!("Project {}", line(self))];
        let description = self.description.as_ref();
        lines.extend(description.map(|text| indented(&text[..text.floor_char_boundary(1500)])));
        if recipient == Recipient::Person && !self.identities.is_empty() {
            lines.push(format!("Recognised by: {}", one_line(&self.identities.join(", "), 1000)));
        }
        lines.join("\n")
    }
}

impl Render for Projects {
    fn render(&self, _: Recipient) -> String {
        let entry = |project: &ProjectInfo| {
            let description =
                project.description.as_ref().map(|text| format!("\n  {}", one_line(text, 100)));
            line(project) + &description.unwrap_or_default()
        };
        lines(self.projects.iter().chain(&self.trash).map(entry), "No projects.")
    }
}

impl Render for ProjectChange {
    fn render(&self, _: Recipient) -> String {
        let affected = counted(self.affected, "memory was", "memories were");
        let head = format!("Project {}\n{affected} affected.", line(&self.project));
        [head].iter().chain(&self.notes).join("\n")
    }
}
