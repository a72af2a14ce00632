//! Holds the records until they are sent, and knows which file and row is being read.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::SyncSender;

use lorekeep_types::export::{EntityRef, Exported};
use lorekeep_types::{Imported, MemoryId, quoted};

use crate::contents::Contents;
use crate::error::Result;
use crate::input::claude_code::ClaudeCodeFolders;
use crate::input::meter::Meter;
use crate::input::rows::Row;
use crate::ledger::{Outcome, Owner};
use crate::options::{Options, Role};
use crate::private::has_private;
use crate::projects::Projects;

/// The records are sent once they take about this much memory.
const PART_BYTES: usize = 8 << 20;
const PART_RECORDS: usize = 4000;
const RECORD_BYTES: usize = 1 << 10;

/// Some of an import's records, each after those that it refers to.
pub struct Part {
    pub records: Vec<Exported>,
    /// This share of the input, from 0 to 1, has been imported once these are.
    pub progress: f64,
}

/// What is known of the file that is being read.
#[derive(Default)]
pub(crate) struct FileState {
    /// An upload or an archive's entry is not from the disk, so its name must lead to nothing on this machine.
    pub(crate) is_from_disk: bool,
    /// Its path from the top of the worktree that the import is run in, if it lies there.
    pub(crate) path_here: Option<String>,
    /// A later import knows the file again by this.
    pub(crate) identity: Option<String>,
    pub(crate) role: Option<Role>,
    /// How often it has had each message or event. What a second file says again is a copy, and was not said twice.
    pub(crate) occurrences: HashMap<MemoryId, u32>,
    /// How many memories it has had at each place, such as under one heading.
    pub(crate) places: HashMap<String, u32>,
}

/// It has the ledger's entries that were open, and work that needs every file to have been read.
type Deferred = (Vec<usize>, Box<dyn FnOnce(&mut ImportBatch) -> Result<()>>);

pub struct ImportBatch {
    pub(crate) contents: Contents,
    pub(crate) options: Options,
    pub(crate) projects: Projects,
    pub(crate) file: FileState,
    /// With several files, one that cannot be read is only reported.
    pub(crate) has_several_files: bool,
    /// Files refer to each other by these keys, such as a decision's number or a note's slug.
    pub(crate) names: HashMap<String, String>,
    /// The decisions whose successor is still to come, by the successor's key.
    pub(crate) superseded_by: HashMap<String, Vec<MemoryId>>,
    /// These are the columns of the first table that was read, even if it was then refused.
    pub columns: Vec<String>,
    pub(crate) claude_code: ClaudeCodeFolders,
    /// It counts what has been read of `total_bytes`.
    pub(crate) progress: Meter,
    pub(crate) total_bytes: u64,
    /// Without this, the batch holds every record.
    pub(crate) parts: Option<SyncSender<Part>>,
    pub(super) records: Vec<(Exported, Option<Owner>)>,
    /// These go last, since they may refer to any memory or entity.
    links: Vec<(Exported, Option<Owner>)>,
    deferred: Vec<Deferred>,
    held_bytes: usize,
    sent_progress: f64,
    sent_projects: HashSet<String>,
    is_cancelled: bool,
    /// Each entity's name as written, by its name in lower case.
    pub(super) entities: HashMap<EntityRef, String>,
    /// Each memory's id, with the id that is derived from what it says.
    pub(super) ids: HashMap<MemoryId, MemoryId>,
}

impl ImportBatch {
    pub fn new(options: Options) -> Self {
        Self {
            contents: Contents::default(),
            projects: Projects::new(&options),
            options,
            file: FileState::default(),
            has_several_files: false,
            names: HashMap::new(),
            deferred: Vec::new(),
            superseded_by: HashMap::new(),
            columns: Vec::new(),
            claude_code: ClaudeCodeFolders::default(),
            progress: Meter::unlimited(),
            total_bytes: 0,
            parts: None,
            records: Vec::new(),
            links: Vec::new(),
            held_bytes: 0,
            sent_progress: 0.0,
            sent_projects: HashSet::new(),
            is_cancelled: false,
            entities: HashMap::new(),
            ids: HashMap::new(),
        }
    }

    /// Returns the report as for a dry run, and the records that were not sent as parts.
    pub fn finish(mut self) -> Result<(Contents, Vec<Exported>)> {
        for (open, work) in std::mem::take(&mut self.deferred) {
            self.contents.ledger.open = open;
            work(&mut self).unwrap_or_else(|why| self.remark(why));
        }
        self.records.append(&mut self.links);
        let records = self.take_records();
        let mut contents = self.contents;
        if let Some(first) = contents.unreadable.first().filter(|_| contents.records == 0) {
            return Err(format!("nothing in it can be read ({first})"));
        }
        if self.options.skips_policies {
            contents.skip_policies();
        }
        contents.settle(&mut Imported::default());
        Ok((contents, records))
    }

    fn take_records(&mut self) -> Vec<Exported> {
        let projects = self
            .projects
            .records(self.records.iter().flat_map(|(record, _)| record.projects()).collect());
        let all = projects.into_iter().map(|project| (project, None)).chain(self.records.drain(..));
        let mut records = Vec::new();
        for (record, owner) in all {
            // A project is sent again with each part, since it may have gained a folder.
            if !matches!(&record, Exported::Project { project, .. } if !self.sent_projects.insert(project.name.clone()))
            {
                self.contents.count(&record);
            }
            if !(self.options.skips_policies && matches!(record, Exported::Policy { .. })) {
                self.contents.ledger.owners.push(owner);
                records.push(record);
            }
        }
        self.held_bytes = 0;
        records
    }

    /// Sends the records if there are many. It fails once nobody takes them, so that reading stops.
    pub(crate) fn send_if_full(&mut self) -> Result<()> {
        if self.held_bytes >= PART_BYTES
            && let Some(parts) = self.parts.clone()
        {
            let (records, reached) = (
                self.take_records(),
                self.progress.count() as f64 / self.total_bytes.max(1) as f64,
            );
            let span = (std::mem::replace(&mut self.sent_progress, reached), reached);
            self.is_cancelled |= !Part::split(records, span).all(|part| parts.send(part).is_ok());
        }
        if self.is_cancelled { Err("the import has stopped".into()) } else { Ok(()) }
    }

    pub(crate) fn sent_progress(&self) -> f64 {
        self.sent_progress
    }

    pub(super) fn push(&mut self, record: Exported, is_a_copy: bool) {
        let content =
            if let Exported::Memory(own) = &record { Some(&own.memory.text.content) } else { None };
        self.held_bytes += RECORD_BYTES + content.map_or(0, String::len);
        let owner = self.contents.ledger.owner(content.is_some(), is_a_copy);
        self.records.push((record, owner));
    }

    pub(super) fn push_link(&mut self, record: Exported) {
        self.links.push((record, self.contents.ledger.owner(false, false)));
    }

    /// Adds a record that may refer to any memory or entity, and so must come after them.
    pub(crate) fn link(&mut self, record: Exported) -> Result<()> {
        record.check().map_err(|error| error.message)?;
        self.push_link(record);
        Ok(())
    }

    /// Does `work` once every file has been read. It counts for the file or the row that is being read now.
    pub(crate) fn defer(&mut self, work: impl FnOnce(&mut Self) -> Result<()> + 'static) {
        self.deferred.push((self.contents.ledger.open.clone(), Box::new(work)));
    }

    /// Accounts for one file. If it is the only one, its failure is the import's.
    pub(crate) fn read_file(
        &mut self,
        name: String,
        file: FileState,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.file = file;
        self.contents.ledger.open_file(name.clone());
        match read(self) {
            Err(why) if !self.has_several_files => return Err(why),
            Err(why) => self.fail(&name, &why),
            Ok(()) => {}
        }
        self.contents.ledger.close();
        self.send_if_full()
    }

    /// Accounts for one row. If it cannot be read, that is reported, and the rest go on.
    pub(crate) fn read_row(&mut self, name: String, read: impl FnOnce(&mut Self) -> Result<()>) {
        self.contents.ledger.open_row(name.clone());
        if let Err(why) = read(self) {
            let file = self.contents.ledger.file_name();
            let name = if self.has_several_files { format!("{file}: {name}") } else { name };
            self.fail(&name, &why);
        }
        self.contents.ledger.close();
    }

    pub(crate) fn read_rows<'a>(
        &mut self,
        what: &str,
        rows: impl IntoIterator<Item = &'a Row>,
        mut read: impl FnMut(&mut Self, &Row) -> Result<()>,
    ) {
        for (number, row) in (1..).zip(rows) {
            let name = row.text("id").map_or_else(|| format!("number {number}"), |id| quoted(&id));
            self.read_row(format!("{what} {name}"), |batch| read(batch, row));
        }
    }

    fn fail(&mut self, name: &str, why: &str) {
        let why = why.trim_end_matches('.');
        self.contents.ledger.decide(Outcome::Failed, why);
        self.contents.unreadable.push(format!("{name}: {why}"));
    }

    /// Leaves out the file or the row that is being read, on purpose.
    pub(crate) fn skip(&mut self, why: &str) -> Result<()> {
        self.contents.ledger.decide(Outcome::Skipped, why);
        Ok(())
    }

    /// Says something of the file or the row that is being read.
    pub(crate) fn remark(&mut self, remark: String) {
        self.contents.ledger.remark(remark);
    }

    pub(crate) fn remark_on_private(&mut self, text: &str) {
        if has_private(text) {
            self.remark("what is marked <private> is left out".to_owned());
        }
    }

    /// Says something of the whole import.
    pub(crate) fn note(&mut self, note: String) {
        self.contents.notes.push(note);
    }

    pub(crate) fn found(&mut self, format: &'static str) {
        self.contents.formats.insert(format);
    }
}

impl Part {
    /// Spreads the progress from `start` to `end` over the parts, since a large table is read all at once.
    pub(crate) fn split(
        records: Vec<Exported>,
        (start, end): (f64, f64),
    ) -> impl Iterator<Item = Self> {
        let (count, mut left) = (records.len().div_ceil(PART_RECORDS), records.into_iter());
        (1..=count).map(move |number| Self {
            records: left.by_ref().take(PART_RECORDS).collect(),
            progress: (start + (end - start) * number as f64 / count as f64).min(1.0),
        })
    }
}
