//! Syncs a folder that is only read: its memories follow its files.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_checkout::path_text;
use lorekeep_transfer::{FileType, LinkedFile};
use lorekeep_types::{Object, limits};

use super::calls::{Refused, trash};
use super::choices::Choices;
use super::memories::Memories;
use super::registry::Link;
use super::renames::{Signature, former_paths};
use super::report::Report;
use super::scan::{Scan, Stamp, scan};
use super::state::{KnownFile, KnownNote, State, hashes, pair_up};
use crate::client::Client;
use crate::folder::write_json;

/// A file's memories must fit in one request, even if JSON doubles its size.
const MAX_TEXT_BYTES: u64 = 4 << 20;
const MAX_DOCUMENT_BYTES: u64 = 64 << 20;
const BATCH_FILES: usize = 500;
const BATCH_BYTES: u64 = 1 << 20;

/// A file that was read since it may have changed.
struct ReadFile {
    path: String,
    stamp: Stamp,
    /// A document can have more text than its size, since it is packed.
    bytes: u64,
    signature: Signature,
    notes: Vec<Object>,
}

struct Syncer<'a> {
    memories: Memories<'a>,
    choices: Choices,
    report: &'a mut Report,
    state: State,
    state_file: PathBuf,
    is_state_changed: bool,
    started_at: Timestamp,
}

pub(super) fn run(
    client: &mut Client,
    link: &Link,
    choices: Choices,
    report: &mut Report,
) -> Result<()> {
    let (started_at, found) = (Timestamp::now(), scan(link)?);
    let working = link
        .working_folder
        .iter()
        .flat_map(|folder| folder.ancestors())
        .find(|folder| folder.is_dir());
    let repository = client.enter(working.map(Path::to_owned))?.repository;
    let root = repository.map(|git| git.root).filter(|root| link.folder.starts_with(root));

    let state_file = link.state_file(client.folder());
    let state = link.state(client.folder())?;
    let memories = Memories { client, project: &link.project, root: root.as_deref() };
    let mut syncer = Syncer {
        memories,
        choices,
        report,
        state,
        state_file,
        is_state_changed: false,
        started_at,
    };
    let outcome = syncer.apply(found, root.as_deref().unwrap_or(link.parent()));
    outcome.and(syncer.store())
}

impl Syncer<'_> {
    fn apply(&mut self, found: Scan, top: &Path) -> Result<()> {
        let is_whole = found.problems.is_empty();
        self.report.problems = found.problems;
        let (present, read) = self.read_changed(found.files, top);
        let known_count = self.state.values().filter(|known| !known.is_deleted).count();

        let absent = self
            .state
            .iter()
            .filter(|(path, known)| known.is_deleted || is_whole && !present.contains(*path));
        let (deleted, missing): (Vec<_>, Vec<_>) = absent
            .map(|(path, known)| (path.as_str(), &known.signature))
            .partition(|(path, _)| self.state[*path].is_deleted);
        let new = read.iter().filter(|file| self.live(&file.path).is_none());
        let new = new.map(|file| (file.path.as_str(), &file.signature)).collect_vec();
        let mut renames = former_paths(&new, &missing, &deleted);
        let renamed: HashSet<_> = renames.values().map(String::as_str).collect();
        let missing = missing
            .iter()
            .filter(|(path, _)| !renamed.contains(path))
            .map(|(path, _)| (*path).to_owned())
            .collect_vec();

        // Each former file is looked up first, since another may take its path.
        let (mut added, mut updates) = (Vec::new(), Vec::new());
        for file in read {
            match renames
                .remove(&file.path)
                .or_else(|| self.live(&file.path).map(|_| file.path.clone()))
            {
                Some(former) => updates.push((self.state[&former].clone(), former, file)),
                None => added.push(file),
            }
        }
        for (known, former, file) in updates {
            let outcome = self.update(known, &former, &file);
            self.tolerate(&file.path, outcome)?;
        }
        self.add_all(&added)?;
        self.delete_all(&missing, known_count)
    }

    fn live(&self, path: &str) -> Option<&KnownFile> {
        self.state.get(path).filter(|known| !known.is_deleted)
    }

    /// Returns the paths of all the files, and those files that may have changed.
    fn read_changed(
        &mut self,
        files: Vec<(PathBuf, Stamp)>,
        top: &Path,
    ) -> (HashSet<String>, Vec<ReadFile>) {
        let (mut present, mut read) = (HashSet::new(), Vec::new());
        for (file, stamp) in files {
            let path = path_text(file.strip_prefix(top).unwrap_or(&file));
            if !self.choices.sends_all
                && self.live(&path).is_some_and(|known| known.stamp == Some(stamp))
            {
                self.report.unchanged += 1;
            } else {
                match self.read(&file, &path, stamp) {
                    Ok(file) => read.push(file),
                    Err(error) => self.report.problems.push(format!("{path}: {error}")),
                }
            }
            present.insert(path);
        }
        read.sort_by(|one, other| one.path.cmp(&other.path));
        (present, read)
    }

    fn read(&self, file: &Path, path: &str, stamp: Stamp) -> Result<ReadFile> {
        let most = if FileType::of(file) == FileType::Document {
            MAX_DOCUMENT_BYTES
        } else {
            MAX_TEXT_BYTES
        };
        ensure!(stamp.0 <= most, "it is over {} MiB. Split it", most >> 20);
        let linked = LinkedFile {
            path,
            is_in_repository: self.memories.root.is_some(),
            project: self.memories.project,
        };
        let notes = linked.read(&fs::read(file)?).map_err(|cause| anyhow!(cause))?;
        let texts = || notes.iter().filter_map(|note| note["content"].as_str());
        let (signature, bytes) =
            (Signature::of(texts()), texts().map(|text| text.len() as u64).sum::<u64>());
        ensure!(
            bytes <= MAX_TEXT_BYTES && notes.len() <= limits::BATCH,
            "it has over {} MiB of text, or over {} pages or sections. Split it",
            MAX_TEXT_BYTES >> 20,
            limits::BATCH
        );
        Ok(ReadFile { path: path.to_owned(), stamp, bytes: bytes.max(stamp.0), signature, notes })
    }

    fn update(&mut self, known: KnownFile, former: &str, file: &ReadFile) -> Result<()> {
        let (partners, left_over) = pair_up(known.notes, &file.notes);
        let (mut notes, mut new, mut is_changed) = (Vec::new(), Vec::new(), !left_over.is_empty());
        for (fields, partner) in file.notes.iter().zip(partners) {
            let now = hashes(fields);
            let is_same = partner.as_ref().is_some_and(|partner| partner.fields == now);
            is_changed |= !is_same;
            let Some(mut partner) = partner else {
                new.push((fields, self.time_of(file)));
                continue;
            };
            if self.choices.sends_all {
                partner.fields.values_mut().for_each(|hash| *hash = 0);
            }
            let is_current = is_same && !known.is_deleted && !self.choices.sends_all;
            if is_current || self.memories.revise(&partner, fields)? {
                notes.push(KnownNote { id: partner.id, fields: now });
            } else {
                new.push((fields, self.time_of(file)));
            }
        }
        left_over.iter().try_for_each(|note| trash(self.memories.client, &note.id))?;
        notes.extend(self.memories.create(&new)?);
        *match () {
            () if known.is_deleted => &mut self.report.added,
            () if former != file.path => &mut self.report.renamed,
            () if is_changed || !new.is_empty() => &mut self.report.changed,
            () => &mut self.report.unchanged,
        } += 1;
        if self.state.get(former).is_some_and(|own| own.is_deleted == known.is_deleted) {
            self.state.remove(former);
        }
        self.record(file, notes);
        Ok(())
    }

    fn add_all(&mut self, mut files: &[ReadFile]) -> Result<()> {
        while !files.is_empty() {
            let sizes = files
                .iter()
                .take(BATCH_FILES)
                .scan(0, |sum, file| Some(std::mem::replace(sum, *sum + file.bytes)));
            let (batch, rest) =
                files.split_at(sizes.take_while(|before| *before < BATCH_BYTES).count());
            match self.add(batch) {
                // One file refuses its whole batch.
                Err(error) if error.is::<Refused>() => {
                    for file in batch {
                        let outcome = self.add(std::slice::from_ref(file));
                        self.tolerate(&file.path, outcome)?;
                    }
                }
                outcome => outcome?,
            }
            self.store()?;
            files = rest;
        }
        Ok(())
    }

    fn add(&mut self, files: &[ReadFile]) -> Result<()> {
        let dated = |file| (file, self.time_of(file));
        let notes = files
            .iter()
            .map(dated)
            .flat_map(|(file, time): (&ReadFile, _)| {
                file.notes.iter().map(move |note| (note, time))
            })
            .collect_vec();
        let mut created = self.memories.create(&notes)?.into_iter();
        for file in files {
            self.record(file, created.by_ref().take(file.notes.len()).collect());
        }
        self.report.added += files.len();
        Ok(())
    }

    fn delete_all(&mut self, missing: &[String], known_count: usize) -> Result<()> {
        let count = missing.len();
        if !self.choices.allows_deleting(count, known_count) {
            self.report.held_back = count;
            return Ok(());
        }
        for path in missing {
            let Some(known) = self.state.get_mut(path) else { continue };
            known.notes.iter().try_for_each(|note| trash(self.memories.client, &note.id))?;
            (known.is_deleted, self.is_state_changed) = (true, true);
            self.report.deleted += 1;
        }
        Ok(())
    }

    fn time_of(&self, file: &ReadFile) -> Timestamp {
        file.stamp.1.min(self.started_at)
    }

    fn record(&mut self, file: &ReadFile, notes: Vec<KnownNote>) {
        let (stamp, signature) = (file.stamp.settled_by(self.started_at), file.signature.clone());
        self.state
            .insert(file.path.clone(), KnownFile { stamp, signature, notes, is_deleted: false });
        self.is_state_changed = true;
    }

    /// A file that the server refuses is only reported, and is tried again by the next sync.
    fn tolerate(&mut self, path: &str, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if error.is::<Refused>() => {
                self.report.problems.push(format!("{path}: {error}"))
            }
            outcome => outcome?,
        }
        Ok(())
    }

    fn store(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_state_changed) {
            write_json(&self.state_file, &self.state)
        } else {
            Ok(())
        }
    }
}
