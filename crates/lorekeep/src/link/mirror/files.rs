//! Reads the files of a mirror that may have changed, and finds the memory that each file is of.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_checkout::{FolderHistory, path_text};
use lorekeep_transfer::MirrorFile;
use lorekeep_types::MemoryId;
use xxhash_rust::xxh3::xxh3_64;

use super::state::{SeenFile, State};
use crate::link::registry::Link;
use crate::link::renames::{Signature, former_paths};
use crate::link::scan::{Scan, Stamp};

/// This leaves room for the largest memory in UTF-16.
const MAX_FILE_BYTES: u64 = 2 << 20;

#[derive(Default)]
pub(super) struct Files {
    pub(super) by_id: BTreeMap<MemoryId, FoundFile>,
    /// The files of these cannot be read now, so neither side of them is touched.
    pub(super) unreadable: HashSet<MemoryId>,
    pub(super) problems: Vec<String>,
    /// Without this, a file that was not found may still be there.
    pub(super) is_whole: bool,
}

pub(super) struct FoundFile {
    pub(super) seen: SeenFile,
    /// There is none if the file's stamp shows that it is unchanged.
    pub(super) parsed: Option<MirrorFile>,
}

pub(super) struct Folder<'a> {
    pub(super) link: &'a Link,
    pub(super) history: &'a FolderHistory,
    pub(super) started_at: Timestamp,
}

impl Folder<'_> {
    pub(super) fn files(&self, scan: Scan, state: &State, reads_all: bool) -> Files {
        let mut files = Files {
            is_whole: scan.problems.is_empty(),
            problems: scan.problems,
            ..Files::default()
        };
        let known: HashMap<_, _> = state
            .notes
            .iter()
            .map(|(id, note)| (note.file.path.as_str(), (id, &note.file)))
            .collect();
        let (mut claims, mut new) = (Vec::new(), Vec::new());
        for (file, stamp) in scan.files {
            let path =
                path_text(file.strip_prefix(&self.link.folder).unwrap_or(&file)).replace('\\', "/");
            let (id, before) = known.get(path.as_str()).copied().unzip();
            let found = match before.filter(|before| !reads_all && before.stamp == Some(stamp)) {
                Some(before) => Ok(FoundFile { seen: before.clone(), parsed: None }),
                None => self.read(&path, Some(stamp)),
            };
            match found {
                Ok(found) => {
                    let is_unchanged = before.is_some_and(|before| before.hash == found.seen.hash);
                    let stated = found
                        .parsed
                        .as_ref()
                        .and_then(|parsed| parsed.id.clone())
                        .filter(|_| !is_unchanged);
                    match stated.or(id.cloned()) {
                        Some(id) => claims.push((id, found)),
                        None => new.push(found),
                    }
                }
                Err(error) => {
                    files.problems.push(format!("{path}: {error}"));
                    files.unreadable.extend(id.cloned());
                }
            }
        }
        claims.extend(self.identify(new, &claims, state));
        // Of several files with one id, such as a synchroniser's conflict copies, the first by name has it.
        claims.sort_by(|(_, one), (_, other)| {
            (one.seen.path.len(), &one.seen.path).cmp(&(other.seen.path.len(), &other.seen.path))
        });
        for (mut id, mut found) in claims {
            while files.by_id.contains_key(&id) || files.unreadable.contains(&id) {
                id = derived_id(id.as_str(), &found.seen.path);
            }
            if found.parsed.is_none()
                && state.notes.get(&id).is_none_or(|known| known.file.hash != found.seen.hash)
            {
                found.parsed =
                    self.read(&found.seen.path, None).ok().and_then(|again| again.parsed);
            }
            files.by_id.insert(id, found);
        }
        files
    }

    /// Gives each new file that states no id that of the file which it was renamed from, or else one that
    /// every machine derives alike.
    fn identify(
        &self,
        new: Vec<FoundFile>,
        claims: &[(MemoryId, FoundFile)],
        state: &State,
    ) -> Vec<(MemoryId, FoundFile)> {
        if new.is_empty() {
            return Vec::new();
        }
        fn named(file: &SeenFile) -> Option<(&str, &Signature)> {
            Some((&file.path, file.signature.as_ref()?))
        }
        let claimed: HashSet<_> = claims.iter().map(|(id, _)| id).collect();
        let missing = state.notes.iter().filter(|(id, _)| !claimed.contains(id));
        let ids: HashMap<_, _> = missing.clone().map(|(id, note)| (&note.file.path, id)).collect();
        let missing = missing.filter_map(|(_, note)| named(&note.file)).collect_vec();
        let renames = former_paths(
            &new.iter().filter_map(|found| named(&found.seen)).collect_vec(),
            &missing,
            &[],
        );
        let id = |path: &String| match renames.get(path) {
            Some(former) => ids[former].clone(),
            None => derived_id(&self.link.project.to_lowercase(), path),
        };
        new.into_iter().map(|found| (id(&found.seen.path), found)).collect()
    }

    pub(super) fn read(&self, path: &str, stamp: Option<Stamp>) -> Result<FoundFile> {
        ensure!(
            stamp.is_none_or(|stamp| stamp.0 <= MAX_FILE_BYTES),
            "it is too large for one memory. Split it"
        );
        let bytes = fs::read(self.link.folder.join(Path::new(path)))?;
        let parsed = MirrorFile::read(&bytes, path).map_err(|cause| anyhow!(cause))?;
        let signature = parsed
            .id
            .is_none()
            .then(|| Signature::of(parsed.fields["content"].as_str().into_iter()));
        let stamp = stamp.and_then(|stamp| stamp.settled_by(self.started_at));
        Ok(FoundFile {
            seen: SeenFile { stamp, signature, ..seen(self.history, path, &bytes) },
            parsed: Some(parsed),
        })
    }
}

pub(super) fn seen(history: &FolderHistory, path: &str, bytes: &[u8]) -> SeenFile {
    SeenFile {
        path: path.to_owned(),
        stamp: None,
        hash: xxh3_64(bytes),
        sighting: history.sighting(bytes),
        was_behind: false,
        signature: None,
    }
}

fn derived_id(origin: &str, path: &str) -> MemoryId {
    MemoryId::from_random(xxh3_64(format!("{origin}/{path}").as_bytes()))
}
