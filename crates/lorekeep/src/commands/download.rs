//! `export`, and `backup --out`: files that the server sends. Each appears only once it is whole.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use lorekeep_store::files::write_whole;
use lorekeep_transfer::ExportReader;
use lorekeep_types::Backup;
use lorekeep_types::export::Exported;
use serde_json::json;

use super::{print, progress};
use crate::cli::Format;
use crate::client::{Client, encode};

pub(super) fn export(mut client: Client, out: &Path, format: Format) -> Result<()> {
    if out == "-" {
        return Ok(io::copy(&mut client.download("/export")?, &mut io::stdout().lock()).map(drop)?);
    }
    check_target(out)?;
    let (memories, records) = save(client.download("/export")?, out, |file| {
        ExportReader::new(File::open(file)?)?.try_fold((0, 0), |(memories, records), record| {
            Ok((memories + u64::from(matches!(record?, Exported::Memory(_))), records + 1))
        })
    })?;
    print(format, &json!({"path": out, "memories": memories, "records": records}), |_| {
        format!(
            "Exported {memories} memories ({records} records) to {}. It is not encrypted.",
            out.display()
        )
    })
}

pub(super) fn backup(mut client: Client, out: Option<&Path>, format: Format) -> Result<()> {
    out.map(check_target).transpose()?;
    let mut backup: Backup = client.call("POST", "/backups", None)?;
    if let Some(out) = out {
        let route = format!("/backups/{}", encode(&backup.name));
        let check = |file: &Path| match fs::metadata(file)?.len() {
            bytes if bytes == backup.bytes => Ok(()),
            bytes => bail!("{bytes} of its {} bytes arrived", backup.bytes),
        };
        let saved = client.download(&route).and_then(|body| save(body, out, check));
        saved.with_context(|| format!("the backup is on the server only, as {}", backup.path))?;
        client.call::<Backup>("DELETE", &route, None)?;
        backup.path = std::path::absolute(out)?.display().to_string();
    }
    print(format, &backup, |Backup { path, bytes, .. }| {
        format!("Backed up to {path} ({:.1} MB).", *bytes as f64 / 1e6)
    })
}

/// A file there is replaced, as a nightly job wants; but never a store, a folder or a device.
fn check_target(out: &Path) -> Result<()> {
    if fs::metadata(out).is_ok_and(|there| !there.is_file()) {
        bail!("{} is not a file. Name the file to write", out.display());
    }
    if out.with_file_name("store.json").exists() && out.ends_with("lorekeep.db") {
        bail!("{} is a data folder's own database. Name another file", out.display());
    }
    Ok(())
}

fn save<T>(body: impl Read, out: &Path, check: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    write_whole(out, |draft| {
        io::copy(
            &mut progress::bar().wrap_read(body),
            &mut File::options().write(true).open(draft)?,
        )?;
        check(draft)
    })
    .with_context(|| format!("cannot write {}", out.display()))
}
