//! What an import was found to hold, and the report of that.

use std::collections::BTreeSet;

use itertools::Itertools;
use lorekeep_types::Imported;
use lorekeep_types::export::Exported;
use serde::Serialize;

use crate::ledger::{Account, Item, Ledger, Outcome, Tally};

const MAX_LINES_SHOWN: usize = 20;
const MAX_NAMES_SHOWN: usize = 3;
const POLICIES_SKIPPED: &str = "Its retention policies were left out, as the store had memories already. `lorekeep policy list` shows those in force.";

#[derive(Default, Serialize)]
pub struct Contents {
    /// What the files were found to be.
    pub(crate) formats: BTreeSet<&'static str>,
    pub records: u64,
    /// This count includes the memories in the trash.
    memories: u64,
    trashed: u64,
    versions: u64,
    projects: u64,
    sessions: u64,
    entities: u64,
    edges: u64,
    policies: u64,
    policies_skipped: u64,
    /// Each entry says what failed, and why.
    pub unreadable: Vec<String>,
    /// What was changed on the way.
    pub notes: Vec<String>,
    /// An export of our own has none, since it is imported whole or not at all.
    #[serde(flatten)]
    account: Option<Account>,
    #[serde(skip)]
    pub(crate) ledger: Ledger,
}

impl Contents {
    /// The caller counts an export's records as it reads them.
    pub fn of_export() -> Self {
        Self { formats: ["a Lorekeep export"].into(), ..Self::default() }
    }

    pub fn count(&mut self, record: &Exported) {
        self.records += 1;
        match record {
            Exported::Memory(exported) => {
                self.memories += 1;
                self.trashed += u64::from(exported.memory.deleted_at.is_some());
            }
            Exported::Version { .. } => self.versions += 1,
            Exported::Project { .. } => self.projects += 1,
            Exported::Session { .. } => self.sessions += 1,
            Exported::Entity { .. } => self.entities += 1,
            Exported::Edge { .. } => self.edges += 1,
            Exported::Policy { .. } => self.policies += 1,
            _ => {}
        }
    }

    /// Notes that the policies which were counted are not imported.
    pub fn skip_policies(&mut self) {
        self.policies_skipped = self.policies;
        self.notes.extend((self.policies > 0).then(|| POLICIES_SKIPPED.to_owned()));
    }

    /// Puts each file and row under its outcome. The server's list of them is taken out of its reply.
    pub fn settle(&mut self, imported: &mut Imported) {
        self.account = Some(self.ledger.account(&std::mem::take(&mut imported.outcomes)));
    }

    pub fn report(&self, outcome: &str) -> String {
        let counts = [
            ("in the trash", self.trashed),
            ("past versions", self.versions),
            ("projects", self.projects),
            ("sessions", self.sessions),
            ("entities", self.entities),
            ("edges", self.edges),
            ("policies", self.policies),
        ];
        let counts =
            String::from_iter(listed(&counts).map(|(name, count)| format!(", {name}: {count}")));
        let (formats, memories) = (self.formats.iter().join(", "), self.memories);
        let mut lines =
            vec![format!("Read as {formats}. Memories: {memories}{counts}.\n{outcome}")];
        lines.extend(
            self.account
                .iter()
                .flat_map(|own| [sum("Files", &own.files), sum("Rows", &own.rows)])
                .flatten(),
        );
        let items = self.account.iter().flat_map(|own| &own.items);
        let (skipped, others): (Vec<_>, Vec<_>) =
            items.partition(|item| item.outcome == Outcome::Skipped);
        let remarked = others.into_iter().filter(|item| item.outcome != Outcome::Failed).collect();
        let notes = [self.notes.clone(), self.by_reason(remarked)].concat();
        for (heading, list) in [
            ("Could not be read:", &self.unreadable),
            ("Skipped:", &self.by_reason(skipped)),
            ("Notes:", &notes),
        ] {
            lines.extend((!list.is_empty()).then(|| heading.to_owned()));
            let (shown, more) = list.split_at(list.len().min(MAX_LINES_SHOWN));
            lines.extend(
                shown.iter().map(|line| format!("  {}", line.replace(char::is_control, " "))),
            );
            if !more.is_empty() {
                lines
                    .push(format!("  and {} more; `lorekeep import --json` lists all", more.len()));
            }
        }
        lines.join("\n")
    }

    /// Makes one line of all the items that share a reason.
    fn by_reason(&self, mut items: Vec<&Item>) -> Vec<String> {
        let is_one_file = self.account.as_ref().is_some_and(|own| own.files.total == 1);
        let name = |item: &&Item| match (&item.row, item.files) {
            (Some(row), _) if is_one_file => row.clone(),
            (Some(row), _) => format!("{}, {row}", item.file),
            (_, Some(files)) => format!("{}/ ({files})", item.file),
            _ => item.file.clone(),
        };
        items.sort_by_key(|item| &item.reason);
        let line = |group: &[&Item]| {
            let names = group.iter().take(MAX_NAMES_SHOWN).map(name).join("; ");
            let more = group.len().checked_sub(MAX_NAMES_SHOWN).filter(|more| *more > 0);
            let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
            Some(format!("{names}{more}: {}", group[0].reason.as_ref()?))
        };
        items.chunk_by(|one, other| one.reason == other.reason).filter_map(line).collect()
    }
}

fn listed<'a>(counts: &'a [(&'a str, u64)]) -> impl Iterator<Item = &'a (&'a str, u64)> {
    counts.iter().filter(|(_, count)| *count > 0)
}

fn sum(what: &str, tally: &Tally) -> Option<String> {
    let counts = [
        ("read", tally.read),
        ("created", tally.created),
        ("updated", tally.updated),
        ("unchanged", tally.unchanged),
        ("skipped", tally.skipped),
        ("failed", tally.failed),
    ];
    let parts = listed(&counts).map(|(name, count)| format!("{count} {name}")).join(", ");
    (tally.total > 0).then(|| format!("{what}: {} ({parts}).", tally.total))
}
