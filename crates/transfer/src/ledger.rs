//! Accounts for every file and row of an import.

use std::collections::HashSet;

use lorekeep_types::RecordOutcome;
use serde::Serialize;

const EMPTY: &str = "it holds nothing to remember";
const ALL_ROWS_FAILED: &str = "none of its rows can be read";
const REPEAT: &str = "another memory says the same";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    /// It was read and not sent, as in a dry run.
    Read,
    Created,
    Updated,
    Unchanged,
    Skipped,
    Failed,
}

#[derive(Default, Serialize)]
pub(crate) struct Tally {
    pub(crate) total: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) read: u64,
    pub(crate) created: u64,
    pub(crate) updated: u64,
    pub(crate) unchanged: u64,
    pub(crate) skipped: u64,
    pub(crate) failed: u64,
}

/// What became of a file, of a row in one, or of a folder that was skipped whole.
#[derive(Serialize)]
pub(crate) struct Item {
    pub(crate) file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) row: Option<String>,
    /// A folder stands for this many files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) files: Option<u64>,
    pub(crate) outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
}

#[derive(Default, Serialize)]
pub(crate) struct Account {
    #[serde(rename = "file_counts")]
    pub(crate) files: Tally,
    #[serde(rename = "row_counts")]
    pub(crate) rows: Tally,
    /// It has every file, and the rows that have a reason.
    pub(crate) items: Vec<Item>,
}

/// The entry that a record counts for.
#[derive(Clone, Copy)]
pub(crate) struct Owner {
    entry: u32,
    is_a_memory: bool,
    /// The import has had the same memory already.
    is_a_copy: bool,
}

#[derive(Default)]
struct Entry {
    name: String,
    /// A row has the index of its file.
    file: Option<usize>,
    files: Option<u64>,
    /// Without this, its records decide.
    outcome: Option<Outcome>,
    reason: Option<String>,
}

/// What became of an entry's records.
#[derive(Clone, Copy, Default)]
struct Effects {
    has_unsent: bool,
    has_created: bool,
    has_updated: bool,
    has_unchanged: bool,
    has_repeat: bool,
}

#[derive(Default)]
pub(crate) struct Ledger {
    entries: Vec<Entry>,
    /// The entries that are being read, with the innermost last.
    pub(crate) open: Vec<usize>,
    /// The owners of the records that were handed out, in order.
    pub(crate) owners: Vec<Option<Owner>>,
}

impl Ledger {
    pub(crate) fn open_file(&mut self, name: String) {
        self.open(Entry { name, ..Entry::default() });
    }

    pub(crate) fn open_row(&mut self, name: String) {
        let file = self.open.iter().copied().rfind(|index| self.entries[*index].file.is_none());
        self.open(Entry { name, file, ..Entry::default() });
    }

    fn open(&mut self, entry: Entry) {
        self.open.push(self.entries.len());
        self.entries.push(entry);
    }

    pub(crate) fn close(&mut self) {
        self.open.pop();
    }

    /// `files` is how many a folder has.
    pub(crate) fn add_skipped(&mut self, name: String, files: Option<u64>, why: &str) {
        let (outcome, reason) = (Some(Outcome::Skipped), Some(why.to_owned()));
        self.entries.push(Entry { name, file: None, files, outcome, reason });
    }

    /// Settles the innermost open entry, whatever becomes of its records.
    pub(crate) fn decide(&mut self, outcome: Outcome, why: &str) {
        if let Some(entry) = self.open.last().map(|index| &mut self.entries[*index]) {
            (entry.outcome, entry.reason) = (Some(outcome), Some(why.to_owned()));
        }
    }

    /// Says of the innermost open entry what its owner would want to know.
    pub(crate) fn remark(&mut self, remark: String) {
        let Some(entry) = self.open.last().map(|index| &mut self.entries[*index]) else { return };
        match &mut entry.reason {
            Some(reason) if reason.contains(&remark) => {}
            Some(reason) => reason.extend(["; ", &remark]),
            None => entry.reason = Some(remark),
        }
    }

    pub(crate) fn file_name(&self) -> &str {
        let mut open = self.open.iter().map(|index| &self.entries[*index]);
        open.rfind(|entry| entry.file.is_none()).map_or("", |entry| &entry.name)
    }

    pub(crate) fn owner(&self, is_a_memory: bool, is_a_copy: bool) -> Option<Owner> {
        Some(Owner { entry: *self.open.last()? as u32, is_a_memory, is_a_copy })
    }

    /// Takes what became of each record that was handed out, or nothing if none was sent.
    pub(crate) fn account(&self, outcomes: &[RecordOutcome]) -> Account {
        // An entry's other records, such as entities, count only if it has no memory.
        let mut effects = vec![[Effects::default(); 2]; self.entries.len()];
        for (index, owner) in self.owners.iter().enumerate() {
            let Some(Owner { entry, is_a_memory, is_a_copy }) = *owner else { continue };
            let outcome = outcomes
                .get(index)
                .map(|own| if is_a_copy { RecordOutcome::Repeated } else { *own });
            for entry in [entry as usize].into_iter().chain(self.entries[entry as usize].file) {
                effects[entry][usize::from(!is_a_memory)].add(outcome);
            }
        }
        let failed_rows =
            self.entries.iter().filter(|entry| entry.outcome == Some(Outcome::Failed));
        let with_failed_rows: HashSet<_> = failed_rows.filter_map(|entry| entry.file).collect();
        let mut account = Account::default();
        for (index, (entry, effects)) in self.entries.iter().zip(effects).enumerate() {
            let without_records = match with_failed_rows.contains(&index) {
                true => (Outcome::Failed, Some(ALL_ROWS_FAILED)),
                false => (Outcome::Skipped, Some(EMPTY)),
            };
            let (outcome, why) = (entry.outcome.map(|outcome| (outcome, None)))
                .or_else(|| effects.into_iter().find_map(Effects::outcome))
                .unwrap_or(without_records);
            let reason = entry.reason.clone().or(why.map(str::to_owned));
            let tally = if entry.file.is_some() { &mut account.rows } else { &mut account.files };
            tally.add(outcome, entry.files.unwrap_or(1));
            if entry.file.is_none() || reason.is_some() {
                let file = entry.file.map_or(&entry.name, |file| &self.entries[file].name).clone();
                let row = entry.file.map(|_| entry.name.clone());
                account.items.push(Item { file, row, files: entry.files, outcome, reason });
            }
        }
        account
    }
}

impl Effects {
    fn add(&mut self, outcome: Option<RecordOutcome>) {
        *match outcome {
            None => &mut self.has_unsent,
            Some(RecordOutcome::Created) => &mut self.has_created,
            Some(RecordOutcome::Updated) => &mut self.has_updated,
            Some(RecordOutcome::Unchanged) => &mut self.has_unchanged,
            Some(RecordOutcome::Repeated) => &mut self.has_repeat,
        } = true;
    }

    fn outcome(self) -> Option<(Outcome, Option<&'static str>)> {
        match self {
            Self { has_unsent: true, .. } => Some((Outcome::Read, None)),
            Self { has_updated: true, .. }
            | Self { has_created: true, has_unchanged: true, .. } => Some((Outcome::Updated, None)),
            Self { has_created: true, .. } => Some((Outcome::Created, None)),
            Self { has_unchanged: true, .. } => Some((Outcome::Unchanged, None)),
            Self { has_repeat, .. } => has_repeat.then_some((Outcome::Unchanged, Some(REPEAT))),
        }
    }
}

impl Tally {
    fn add(&mut self, outcome: Outcome, count: u64) {
        self.total += count;
        *match outcome {
            Outcome::Read => &mut self.read,
            Outcome::Created => &mut self.created,
            Outcome::Updated => &mut self.updated,
            Outcome::Unchanged => &mut self.unchanged,
            Outcome::Skipped => &mut self.skipped,
            Outcome::Failed => &mut self.failed,
        } += count;
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
