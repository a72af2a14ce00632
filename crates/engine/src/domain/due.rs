//! Finds tasks and issues by their due dates.

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_store::{Candidates, Label, Record};
use lorekeep_types::{Result, details};

/// Due dates are in the sealed text, so they are read from this many of the most important that have one.
const MAX_READ: usize = 500;

/// Lists those that are due before `time`, the earliest first.
pub(crate) fn due_before(among: &Candidates<'_>, time: Timestamp) -> Result<Vec<Record>> {
    let dated = among.records(among.having(&[Label::due()])?.most_important(MAX_READ)?)?;
    let due = |record: &Record| details::due(&record.memory.text.details);
    let early = dated.into_iter().filter(|record| due(record).is_some_and(|due| due < time));
    Ok(early.sorted_by_key(|record| (due(record), record.key)).collect())
}
