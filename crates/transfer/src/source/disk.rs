//! Reads a file or a folder of this machine.

use std::fs::{self, File};
use std::path::Path;

use lorekeep_types::path::normal;

use super::archive::read_file_or_archive;
use super::folder::{Found, list};
use crate::batch::{FileState, ImportBatch};
use crate::error::Result;
use crate::importers::{IMPORTERS, Importer};
use crate::input::file_type::name_of;
use crate::options::{Here, Role};

/// In a folder or an archive, a file that cannot be read is only reported.
pub fn read(path: &Path, batch: &mut ImportBatch) -> Result<()> {
    let path = &std::path::absolute(path).map_err(|error| error.to_string())?;
    if !path.is_dir() {
        return read_only_file(path, batch);
    }
    for importer in IMPORTERS {
        if let Importer::Folder(find, read) = importer
            && let Some(data) = find(path)
        {
            return read(&data, batch, read_only_file);
        }
    }
    let found = list(path, &mut batch.claude_code);
    let sizes =
        Vec::from_iter(found.iter().filter_map(|(_, own)| {
            if let Found::File { size } = own { Some(*size) } else { None }
        }));
    if sizes.is_empty() {
        return Err("no file in it can be imported".into());
    }
    (batch.has_several_files, batch.total_bytes) = (true, sizes.iter().sum());
    for (file, own) in found {
        let name = file.strip_prefix(path).unwrap_or(&file).display().to_string();
        match own {
            Found::File { .. } => read_file(&file, name, None, batch)?,
            Found::Skipped { files, why } => batch.contents.ledger.add_skipped(name, files, why),
            Found::Failed(why) => batch.read_file(name, FileState::default(), |_| Err(why))?,
        }
    }
    Ok(())
}

/// Reads one of the files that were found for `init`, which has no role if it is a transcript.
pub fn read_found(file: &Path, role: Option<Role>, batch: &mut ImportBatch) -> Result<()> {
    let below = batch.options.here.as_ref().and_then(|here| file.strip_prefix(&here.root).ok());
    batch.has_several_files = true;
    read_file(file, below.unwrap_or(file).display().to_string(), role, batch)
}

fn read_only_file(path: &Path, batch: &mut ImportBatch) -> Result<()> {
    batch.total_bytes = path.metadata().map_or(0, |own| own.len());
    read_file(path, name_of(path), None, batch)
}

fn read_file(path: &Path, name: String, role: Option<Role>, batch: &mut ImportBatch) -> Result<()> {
    let open = || {
        Ok::<_, std::io::Error>((
            File::open(path)?,
            path.metadata()?.len(),
            fs::canonicalize(path)?,
        ))
    };
    let (bytes, size, real) = match open() {
        Ok(opened) => opened,
        Err(error) => {
            return batch.read_file(name, FileState::default(), |_| Err(error.to_string()));
        }
    };
    let below = |here: &Here| Some(normal(&real.strip_prefix(&here.root).ok()?.to_string_lossy()));
    let path_here = batch.options.here.as_ref().and_then(below);
    // A repository's file is the same in every clone.
    let identity = path_here.clone().or_else(|| Some(real.to_string_lossy().into_owned()));
    let file = FileState { is_from_disk: true, path_here, identity, role, ..FileState::default() };
    read_file_or_archive(batch.progress.wrap(bytes), size, (path, name), file, batch)
}
