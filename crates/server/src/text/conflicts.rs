//! Conflicts, each with its two sides.

use itertools::Itertools;
use lorekeep_types::{Conflict, Conflicts};

use super::layout::{Recipient, Render, page_of};
use super::recalled::hit;
use super::saved::relation;

impl Render for Conflict {
    fn render(&self, _: Recipient) -> String {
        let state =
            self.kept.map(|kept| format!(", resolved by keeping {kept}")).unwrap_or_default();
        let head = format!("Conflict {}: {}{state}", self.id, relation(self.relation));
        let sides = format!("earlier {}\nlater {}", hit(&self.earlier), hit(&self.later));
        [head, sides].iter().chain(&self.notes).join("\n")
    }
}

impl Render for Conflicts {
    fn render(&self, recipient: Recipient) -> String {
        let conflicts = self.conflicts.iter().map(|conflict| conflict.render(recipient));
        page_of(conflicts, "No conflicts.", self.next_cursor.as_deref())
    }
}
