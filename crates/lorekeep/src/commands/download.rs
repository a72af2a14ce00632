//! `export`, and `backup --out`: files that the server sends. Each appears only once it is whole.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use lorekeep_store::files::write_atomically;
use lorekeep_transfer::{ExportReader, MarkdownFolder};
use lorekeep_types::export::Exported;
use lorekeep_types::requests::{Export, Request};
use lorekeep_types::{Audience, Backup, Object};
use serde_json::json;

use super::progress;
use crate::client::{Client, encode, query_string};
use crate::folder::create_private_folder;
use crate::output::{Format, print};

/// The filters are checked here too, so that a mistake does not start a server.
pub(super) fn export_route(filters: &Object) -> Result<String> {
    Export::parse(filters.clone().into())?;
    Ok(format!("/export{}", query_string(filters)))
}

pub(super) fn export(mut client: Client, route: &str, out: &Path, format: Format) -> Result<()> {
    if out == "-" {
        return Ok(io::copy(&mut client.download(route)?, &mut io::stdout().lock()).map(drop)?);
    }
    check_target(out, "an export", |file| Ok(ExportReader::new(file).is_ok()))?;
    let (memories, records) = save(client.download(route)?, out, |file| {
        ExportReader::new(File::open(file)?)?.try_fold((0, 0), |(memories, records), record| {
            Ok((memories + u64::from(matches!(record?, Exported::Memory(_))), records + 1))
        })
    })?;
    print(format, &json!({"path": out, "memories": memories, "records": records}), |_| {
        let out = out.display();
        format!("Exported {memories} memories ({records} records) to {out}. It is not encrypted.")
    })
}

/// The memories in the trash are left out.
pub(super) fn markdown(mut client: Client, route: &str, out: &Path, format: Format) -> Result<()> {
    let shown = out.display();
    let is_empty = || fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none());
    let is_free = out != "-" && (!out.exists() || is_empty());
    ensure!(is_free, "{shown} is not a new or empty folder. Name one that is");
    let (records, mut memories) = (ExportReader::new(client.download(route)?)?, 0);
    create_private_folder(out)?;
    let folder = MarkdownFolder(out.to_owned());
    for record in progress::bar().wrap_iter(records) {
        if let Exported::Memory(mut exported) = record?
            && exported.memory.deleted_at.is_none()
        {
            if exported.home.is_some_and(|home| home.private_to.is_some()) {
                exported.memory.audience = Audience::Private;
            }
            folder.add(&exported.memory).with_context(|| format!("cannot write to {shown}"))?;
            memories += 1;
        }
    }
    print(format, &json!({"path": out, "memories": memories}), |_| {
        format!(
            "Wrote a file for each memory to {shown}: {memories} in all. They are not encrypted."
        )
    })
}

pub(super) fn backup(mut client: Client, out: Option<&Path>, format: Format) -> Result<()> {
    out.map(|out| check_target(out, "a backup", is_a_backup)).transpose()?;
    let mut backup: Backup = client.call("POST", "/backups", &[])?;
    if let Some(out) = out {
        let route = format!("/backups/{}", encode(&backup.name));
        let check = |file: &Path| match fs::metadata(file)?.len() {
            bytes if bytes == backup.bytes => Ok(()),
            bytes => bail!("{bytes} of its {} bytes arrived", backup.bytes),
        };
        let saved = client.download(&route).and_then(|body| save(body, out, check));
        saved.with_context(|| format!("the backup is on the server only, as {}", backup.path))?;
        client.call::<Backup>("DELETE", &route, &[])?;
        backup.path = std::path::absolute(out)?.display().to_string();
    }
    print(format, &backup, |Backup { path, bytes, .. }| {
        format!("Backed up to {path} ({:.1} MB).", *bytes as f64 / 1e6)
    })
}

/// An earlier one is replaced, as a nightly job wants; but never a store, a key or any other file.
fn check_target(out: &Path, what: &str, is_one: fn(File) -> io::Result<bool>) -> Result<()> {
    let name = out.file_name().unwrap_or_default().to_string_lossy();
    let is_a_store = out.with_file_name("store.json").exists() && name.starts_with("lorekeep.db");
    ensure!(!is_a_store, "{} is a data folder's own database. Name another file", out.display());
    let Ok(there) = fs::metadata(out) else { return Ok(()) };
    ensure!(there.is_file(), "{} is not a file. Name the file to write", out.display());
    let is_free = there.len() == 0 || File::open(out).and_then(is_one).unwrap_or(false);
    ensure!(is_free, "{} is there already, and is not {what}. Name another file", out.display());
    Ok(())
}

/// An encrypted backup can be told only by being made of whole pages.
fn is_a_backup(file: File) -> io::Result<bool> {
    const SCHEMA_BYTES: u64 = 1 << 20;
    const OUR_TABLE: &[u8] = b"lorekeep_format";
    let mut start = Vec::new();
    (&file).take(SCHEMA_BYTES).read_to_end(&mut start)?;
    if start.starts_with(b"SQLite format 3\0") {
        return Ok(start.windows(OUR_TABLE.len()).any(|bytes| bytes == OUR_TABLE));
    }
    Ok(file.metadata()?.len().is_multiple_of(8192)
        && str::from_utf8(&start[..start.len().min(64)]).is_err())
}

fn save<T>(body: impl Read, out: &Path, check: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    write_atomically(out, |draft| {
        let mut file = File::options().write(true).open(draft)?;
        io::copy(&mut progress::bar().wrap_read(body), &mut file)?;
        check(draft)
    })
    .with_context(|| format!("cannot write {}", out.display()))
}
