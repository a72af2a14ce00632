//! A conflict, a finding about code or an overdue task, with the buttons that settle it.

use std::fmt::Display;

use askama::Template;
use jiff::ToSpan;
use lorekeep_engine::InboxItem;
use lorekeep_server::deadline;
use lorekeep_types::details::{DUE, Progress, due};
use lorekeep_types::requests::Keep;
use lorekeep_types::{CodeState, Conflict, Finding, Hit, Relation};
use serde_json::{Value, json};

use crate::diff::{Diff, escaped};
use crate::page_request::PageRequest;
use crate::words;

/// The card writes itself as HTML.
pub(crate) fn card<'a>(v: &'a PageRequest<'a>, item: InboxItem) -> Box<dyn Display + 'a> {
    match item {
        InboxItem::Conflict(conflict) => Box::new(ConflictCard { v, conflict: *conflict }),
        InboxItem::Finding(finding) => Box::new(FindingCard { v, finding: *finding }),
        InboxItem::Overdue(task) => Box::new(TaskCard { v, task: *task }),
    }
}

#[derive(Template)]
#[template(path = "conflict_card.html")]
pub(crate) struct ConflictCard<'a> {
    pub(crate) v: &'a PageRequest<'a>,
    pub(crate) conflict: Conflict,
}

impl ConflictCard<'_> {
    /// In a mirror's collision, the store's wording is copied to a new memory as the conflict opens.
    /// Returns the side that has that copy.
    fn copy_of_collision(&self) -> Option<Keep> {
        let Conflict { earlier, later, relation, created_at, .. } = &self.conflict;
        let is_the_copy =
            |hit: &Hit| self.v.memory(&hit.id).is_ok_and(|own| own.created_at == *created_at);
        let sides = [(Keep::Earlier, earlier), (Keep::Later, later)].into_iter();
        let mut possible =
            sides.filter(|_| *relation == Relation::Contradiction && !self.was_measured());
        possible.find(|(_, hit)| is_the_copy(hit)).map(|(side, _)| side)
    }

    /// A contradiction that the judge did not find is stored with a similarity of 1.
    fn was_measured(&self) -> bool {
        self.conflict.similarity < 1.0 || self.conflict.relation != Relation::Contradiction
    }

    /// Each side has its key, and its text as HTML, in which what the other lacks is marked.
    fn sides(&self) -> [(Keep, &'static str, &Hit, String); 2] {
        let Conflict { earlier, later, .. } = &self.conflict;
        // Two long texts may differ only after their excerpts.
        let whole = |hit: &Hit| match hit.partial.then(|| self.v.memory(&hit.id)) {
            Some(Ok(memory)) => memory.text.content,
            _ => hit.excerpt.clone(),
        };
        let diff = Diff::new(&whole(earlier), &whole(later));
        let opening = |hit: &Hit| escaped(&hit.excerpt) + if hit.partial { "…" } else { "" };
        let [before, after] = match diff.is_slight() {
            true => diff.apart(),
            false => [earlier, later].map(opening),
        };
        [(Keep::Earlier, "e", earlier, before), (Keep::Later, "l", later, after)]
    }
}

#[derive(Template)]
#[template(path = "finding_card.html")]
struct FindingCard<'a> {
    v: &'a PageRequest<'a>,
    finding: Finding,
}

impl FindingCard<'_> {
    fn heading(&self) -> &'static str {
        match self.finding.check.state {
            CodeState::Gone => "Its code is gone",
            CodeState::Moved => "Its code has moved",
            _ => "Its code has changed",
        }
    }

    /// The finding is about the memory's own path, and not only one that its text names.
    fn is_of_its_path(&self) -> bool {
        let Finding { memory, check, .. } = &self.finding;
        memory.path.is_some() && memory.path == check.path
    }

    fn new_path(&self) -> Option<&str> {
        self.finding.check.moved_to.as_deref().filter(|_| self.is_of_its_path())
    }

    /// A memory that kept such a path would stay out of briefings.
    fn has_lost_its_path(&self) -> bool {
        let check = &self.finding.check;
        self.is_of_its_path() && check.state == CodeState::Gone && check.symbol.is_none()
    }
}

#[derive(Template)]
#[template(path = "task_card.html")]
struct TaskCard<'a> {
    v: &'a PageRequest<'a>,
    task: Hit,
}

impl TaskCard<'_> {
    fn due(&self) -> String {
        due(&self.task.details).map(deadline).unwrap_or_default()
    }

    /// Each has a label, a key, the details that it sets, and what is said afterwards.
    fn actions(&self) -> [(&'static str, &'static str, Value, String); 3] {
        let today = self.v.who.labels().timezone.day(self.v.engine.now());
        let next_week = today.saturating_add(1.week());
        [
            ("Done", "d", json!({"status": Progress::Done}), "Marked as done.".to_owned()),
            ("Due in a week", "w", json!({DUE: next_week}), format!("Now due on {next_week}.")),
            ("Cancel it", "c", json!({"status": Progress::Cancelled}), "Cancelled.".to_owned()),
        ]
    }
}
