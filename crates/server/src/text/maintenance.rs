//! Maintenance runs and retention policies.

use itertools::Itertools;
use lorekeep_types::requests::Disposal;
use lorekeep_types::{
    Change, Policies, Policy, Run, Runs, Supersession, Supersessions, Tally, Undone,
};

use super::layout::{Recipient, Render, counted, date, dotted, lines, minute, one_line, page_of};
use super::recalled::hit;

fn changes(changes: &[Change]) -> impl Iterator<Item = String> {
    changes.iter().map(|change| format!("[{}] {}", change.id, change.reason))
}

impl Render for Run {
    fn render(&self, _: Recipient) -> String {
        let Tally { demoted, consolidated, resolved, reflected, trashed, purged } = self.tally;
        let counts = [
            (demoted, "demoted"),
            (consolidated, "consolidated"),
            (resolved, "resolved"),
            (reflected, "reflected"),
            (trashed, "trashed"),
            (purged, "purged"),
        ];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let said = counts.map(|(count, what)| format!("{count} {what}")).join(", ");
        let name = match self.id {
            Some(id) => format!("Run {id}"),
            None if self.dry_run => "Dry run".to_owned(),
            None => "Run".to_owned(),
        };
        let mut facts = vec![format!("{name} {}", minute(self.started_at))];
        facts.extend(self.scheduled.then(|| "scheduled".to_owned()));
        facts.extend((self.now != self.started_at).then(|| format!("as of {}", date(self.now))));
        facts.push(if said.is_empty() { "nothing to do".to_owned() } else { said });
        facts.extend(self.undone_at.map(|time| format!("undone {}", minute(time))));
        let lines = [dotted(&facts)].into_iter().chain(changes(&self.changes));
        page_of(lines, "", self.next_cursor.as_deref())
    }
}

impl Render for Runs {
    fn render(&self, recipient: Recipient) -> String {
        let runs = self.runs.iter().map(|run| run.render(recipient));
        page_of(runs, "No run has changed anything.", self.next_cursor.as_deref())
    }
}

impl Render for Undone {
    fn render(&self, _: Recipient) -> String {
        let undone = counted(self.undone, "change", "changes");
        let head = format!("Undid {undone} of run {}, and skipped {}.", self.run, self.skipped);
        lines([head].into_iter().chain(changes(&self.skipped_changes)), "")
    }
}

impl Render for Supersessions {
    fn render(&self, _: Recipient) -> String {
        let entry = |Supersession { superseded, by, recorded_at, is_a_copy }: &Supersession| {
            let verdict = if *is_a_copy { "a copy" } else { "they differ" };
            let day = date(*recorded_at);
            format!("{day} · {verdict}\nsuperseded {}\nby {}", hit(superseded), hit(by))
        };
        let none = "Maintenance has superseded nothing.";
        page_of(self.supersessions.iter().map(entry), none, self.next_cursor.as_deref())
    }
}

impl Render for Policy {
    fn render(&self, _: Recipient) -> String {
        let mut which = vec![format!("project {}", one_line(&self.project, 80))];
        which.extend(self.kind.map(|kind| format!("kind {kind}")));
        which.extend(self.source.as_ref().map(|source| format!("source {}", one_line(source, 80))));
        which.extend(self.tier.map(|tier| format!("tier {tier}")));
        let what = match self.action {
            Disposal::Trash => "trash what has been idle",
            Disposal::Purge => "erase what has been in the trash",
        };
        let days = counted(self.days.into(), "day", "days");
        format!("Policy {}: {what} for {days} · {}", self.id, which.join(", "))
    }
}

impl Render for Policies {
    fn render(&self, recipient: Recipient) -> String {
        let policies = self.policies.iter().map(|policy| policy.render(recipient));
        lines(policies, "No policies, so nothing is ever deleted by itself.")
    }
}
