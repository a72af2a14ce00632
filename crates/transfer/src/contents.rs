//! What a file was found to hold, and the report of that.

use lorekeep_types::Stats;
use lorekeep_types::export::Exported;
use serde::Serialize;

use crate::batch::ImportBatch;
use crate::error::Result;

const MAX_LINES_SHOWN: usize = 20;

#[derive(Default, Serialize)]
pub struct Contents {
    formats: Vec<&'static str>,
    pub records: u64,
    /// This count includes the memories in the trash.
    memories: u64,
    trashed: u64,
    versions: u64,
    projects: u64,
    sessions: u64,
    entities: u64,
    edges: u64,
    pub policies: u64,
    unreadable: Vec<String>,
    notes: Vec<String>,
}

impl Contents {
    /// The caller counts an export's records as it reads them.
    pub fn of_export() -> Self {
        Self { formats: vec!["a Lorekeep export"], ..Self::default() }
    }

    pub fn of_batch(mut batch: ImportBatch) -> Result<(Self, Vec<Exported>)> {
        let records = batch.records();
        if let Some(first) = batch.unreadable.first().filter(|_| records.is_empty()) {
            return Err(format!("nothing in it can be read ({first})"));
        }
        let ImportBatch { formats, unreadable, notes, .. } = batch;
        let mut contents =
            Self { formats: Vec::from_iter(formats), unreadable, notes, ..Self::default() };
        records.iter().for_each(|record| contents.count(record));
        Ok((contents, records))
    }

    /// Another store's policy could delete what this one has, so only an empty one takes them.
    pub fn skips_policies<E>(
        &mut self,
        stats: impl FnOnce() -> Result<Stats, E>,
    ) -> Result<bool, E> {
        let skips = self.policies > 0 && stats().map(|stats| stats.memories + stats.trashed > 0)?;
        let note = "Its retention policies were left out, as the store had memories already. `lorekeep policy list` shows those in force.";
        self.notes.extend(skips.then(|| note.to_owned()));
        Ok(skips)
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
        let counts = counts.iter().filter(|(_, count)| *count > 0);
        let counts = String::from_iter(counts.map(|(name, count)| format!(", {name}: {count}")));
        let (formats, memories) = (self.formats.join(", "), self.memories);
        let mut lines =
            vec![format!("Read as {formats}. Memories: {memories}{counts}.\n{outcome}")];
        for (heading, list) in [("Could not be read:", &self.unreadable), ("Notes:", &self.notes)] {
            lines.extend((!list.is_empty()).then(|| heading.to_owned()));
            let (shown, more) = list.split_at(list.len().min(MAX_LINES_SHOWN));
            lines.extend(shown.iter().map(|line| format!("  {}", line.replace('\n', " "))));
            if !more.is_empty() {
                lines
                    .push(format!("  and {} more; `lorekeep import --json` lists all", more.len()));
            }
        }
        lines.join("\n")
    }
}
