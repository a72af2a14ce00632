//! Lists the notes in a linked folder, without reading them.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use ignore::{DirEntry, WalkBuilder};
use jiff::{SignedDuration, Timestamp};
use lorekeep_transfer::{FileType, is_a_note};
use lorekeep_types::LinkMode;
use serde::{Deserialize, Serialize};

use super::registry::Link;

/// Some file systems keep times only to two seconds, so an edit this soon after another may not show.
const TIME_RESOLUTION: SignedDuration = SignedDuration::from_secs(2);

/// A file's size and the time of its last change.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp(pub(super) u64, pub(super) Timestamp);

impl Stamp {
    fn of(metadata: &Metadata) -> Result<Self> {
        Ok(Self(metadata.len(), metadata.modified()?.try_into()?))
    }

    /// Returns `None` if the file could change after `time` and still have this stamp.
    pub(super) fn settled_by(self, time: Timestamp) -> Option<Self> {
        (time.duration_since(self.1).abs() > TIME_RESOLUTION).then_some(self)
    }
}

#[derive(Default)]
pub(super) struct Scan {
    pub(super) files: Vec<(PathBuf, Stamp)>,
    pub(super) folders: Vec<PathBuf>,
    /// While there are any, a file that was not found may still be there.
    pub(super) problems: Vec<String>,
}

/// Symbolic links are passed over, since one in a clone could lead to any file of the user's.
pub(super) fn scan(Link { folder, mode, .. }: &Link) -> Result<Scan> {
    let real = folder.canonicalize().map_err(|error| {
        anyhow!("it cannot be opened ({error}), so its memories stay as they are")
    })?;
    ensure!(
        real == *folder,
        "it has become a symbolic link to {}. Link that, if you mean to",
        real.display()
    );
    let mut walk = WalkBuilder::new(folder);
    // A mirror must find the files that it has written, even if git ignores them.
    walk.standard_filters(*mode == LinkMode::Follow)
        .hidden(true)
        .ignore(false)
        .filter_entry(|entry| entry.file_name() != "node_modules");
    let mut found = Scan::default();
    for entry in walk.build() {
        if let Err(error) = entry.map_err(Into::into).and_then(|entry| found.add(entry, *mode)) {
            found.problems.push(error.to_string());
        }
    }
    Ok(found)
}

impl Scan {
    fn add(&mut self, entry: DirEntry, mode: LinkMode) -> Result<()> {
        // A mirror's files are written too, which a document cannot be.
        let is_wanted = |file: &Path| {
            is_a_note(file)
                && (mode == LinkMode::Follow || FileType::of(file) != FileType::Document)
        };
        match entry.file_type() {
            Some(sort) if sort.is_dir() => self.folders.push(entry.into_path()),
            Some(sort) if sort.is_file() && is_wanted(entry.path()) => {
                let stamp = Stamp::of(&entry.metadata()?)?;
                self.files.push((entry.into_path(), stamp));
            }
            _ => {}
        }
        Ok(())
    }
}
