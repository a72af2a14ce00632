//! Conflicts, each with its two sides.

use lorekeep_types::{Conflict, Conflicts};

use super::layout::{Audience, Render, page_of};
use super::recalled::hit;
use super::saved::relation;

impl Render for Conflict {
    fn render(&self, _: Audience) -> String {
        let state =
            self.kept.map(|kept| format!(", resolved by keeping {kept}")).unwrap_or_default();
        format!(
            "Conflict {}: {}{state}\nearlier {}\nlater {}{}",
            self.id,
            relation(self.relation),
            hit(&self.earlier),
            hit(&self.later),
            self.notes.iter().flat_map(|note| ["\n", note]).collect::<String>()
        )
    }
}

impl Render for Conflicts {
    fn render(&self, audience: Audience) -> String {
        let conflicts = self.conflicts.iter().map(|conflict| conflict.render(audience));
        page_of(conflicts, "No conflicts.", self.next_cursor.as_deref())
    }
}
