//! Reads a zip archive's entries as files, without writing any to disk.

use std::io::{Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use zip::ZipArchive;

use super::selection::{Selection, WORKING_FILE, why_hidden};
use crate::batch::{FileState, ImportBatch};
use crate::detect::{Input, read_input, whole};
use crate::error::Result;
use crate::input::file_type::{FileType, name_of};
use crate::input::meter::Meter;

const MAGIC: &[u8] = b"PK\x03\x04";
const MAX_ENTRIES: usize = 200_000;
/// An archive that has one of these is a document, such as a workbook.
const DOCUMENT_ENTRIES: [&str; 2] = ["[Content_Types].xml", "mimetype"];

/// `path` only names the bytes. By itself, this reads no file.
pub fn read_bytes(bytes: &[u8], path: &Path, batch: &mut ImportBatch) -> Result<()> {
    batch.total_bytes = bytes.len() as u64;
    let input = batch.progress.wrap(Cursor::new(bytes));
    read_file_or_archive(
        input,
        batch.total_bytes,
        (path, name_of(path)),
        FileState::default(),
        batch,
    )
}

/// `name` is what the report calls it.
pub(super) fn read_file_or_archive(
    mut bytes: impl Read + Seek,
    size: u64,
    (path, name): (&Path, String),
    file: FileState,
    batch: &mut ImportBatch,
) -> Result<()> {
    let meter = Meter::for_unpacking(size);
    let opened = match is_a_zip(&mut bytes) && FileType::of(path) != FileType::Document {
        true => open(&mut bytes, &meter).map(Some),
        false => Ok(None),
    };
    match opened {
        Ok(Some(mut zip))
            if !DOCUMENT_ENTRIES.iter().any(|name| zip.index_for_name(name).is_some()) =>
        {
            let prefix = if batch.has_several_files { format!("{name}/") } else { String::new() };
            Archive { prefix, identity: file.identity, meter: &meter, is_nested: false }
                .read(&mut zip, batch)
        }
        opened => {
            let refusal = opened.err();
            batch.read_file(name, file, |batch| {
                refusal.map_or(Ok(()), Err)?;
                bytes.rewind().map_err(|error| error.to_string())?;
                read_input(
                    Input { bytes: &mut bytes, path, size, meter: &meter, is_an_entry: false },
                    batch,
                )
            })
        }
    }
}

fn is_a_zip(bytes: &mut impl Read) -> bool {
    let mut start = [0; MAGIC.len()];
    bytes.read_exact(&mut start).is_ok() && start == MAGIC
}

/// Refuses by what the archive says of itself. The meter stops one that understates its size.
fn open<R: Read + Seek>(bytes: R, meter: &Meter) -> Result<ZipArchive<R>> {
    let zip = ZipArchive::new(bytes)
        .map_err(|error| format!("it is cut short, or no zip archive ({error})"))?;
    if zip.len() > MAX_ENTRIES {
        return Err(format!("it has over {MAX_ENTRIES} entries. Unpack it, and import the folder"));
    }
    let entries = zip.metadata();
    let sizes =
        (0..entries.len()).filter_map(|index| entries.entry(index).ok()).map(|entry| entry.size());
    meter.check(sizes.fold(0, u64::saturating_add))?;
    Ok(zip)
}

struct Archive<'a> {
    /// The report puts this before each entry's name.
    prefix: String,
    identity: Option<String>,
    meter: &'a Meter,
    is_nested: bool,
}

impl Archive<'_> {
    fn read<R: Read + Seek>(&self, zip: &mut ZipArchive<R>, batch: &mut ImportBatch) -> Result<()> {
        batch.has_several_files = true;
        let names = zip.file_names().map(|name| name.unwrap_or_default().replace('\\', "/"));
        let files = names.zip(0..).filter(|(name, _)| !name.ends_with('/')).sorted().collect_vec();
        let selection = Selection::among(files.iter().map(|(name, _)| PathBuf::from(name)));
        for (entry, index) in files {
            let (path, name) = (Path::new(&entry), format!("{}{entry}", self.prefix));
            let is_an_archive = FileType::of(path) == FileType::Archive;
            let skipped = (entry.split('/').filter(|part| *part != ".").find_map(why_hidden))
                .or_else(|| entry.split('/').contains("tool-results").then_some(WORKING_FILE))
                .or_else(|| {
                    (is_an_archive && self.is_nested)
                        .then_some("it is an archive within two others")
                })
                .or_else(|| selection.why_skipped(path));
            if let Some(why) = skipped {
                batch.contents.ledger.add_skipped(name, None, why);
                continue;
            }
            let identity = self.identity.as_ref().map(|own| format!("{own}/{entry}"));
            let opened =
                zip.by_index(index).map_err(|error| format!("it cannot be unpacked ({error})"));
            if is_an_archive {
                let inner =
                    Archive { prefix: format!("{name}/"), identity, is_nested: true, ..*self };
                let bytes = opened
                    .and_then(|entry| whole(Vec::new(), entry.size(), self.meter.wrap(entry)));
                match bytes.and_then(|bytes| open(Cursor::new(bytes), self.meter)) {
                    Ok(mut zip) => inner.read(&mut zip, batch)?,
                    Err(why) => batch.read_file(name, FileState::default(), |_| Err(why))?,
                }
                continue;
            }
            batch.read_file(name, FileState { identity, ..FileState::default() }, |batch| {
                let bytes = &mut opened?;
                read_input(
                    Input { size: bytes.size(), bytes, path, meter: self.meter, is_an_entry: true },
                    batch,
                )
            })?;
        }
        Ok(())
    }
}
