//! `import`: reads a file through once to check it, and then again to send it in batches.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, bail};
use lorekeep_server::{Audience, Render};
use lorekeep_transfer::ExportReader;
use lorekeep_types::export::Exported;
use lorekeep_types::{Imported, Stats, limits};
use serde_json::{Value, json};

use super::{print, progress};
use crate::cli::Format;
use crate::client::Client;

/// So that other writes get their turn in between.
const BATCH_BYTES: usize = 1 << 20;

#[derive(Default)]
struct Contents {
    records: u64,
    memories: u64,
    policies: u64,
}

pub(super) fn run(mut client: Client, path: &Path, dry_run: bool, format: Format) -> Result<()> {
    let Contents { records, memories, policies } = check(path)
        .with_context(|| format!("cannot import {}, and nothing was changed", path.display()))?;
    if dry_run {
        return print(
            format,
            &json!({"dry_run": true, "memories": memories, "records": records}),
            |_| {
                format!(
                    "The file is sound: {memories} memories in {records} records. Nothing was imported."
                )
            },
        );
    }
    // Another store's policy could delete what this one has.
    let skips_policies = policies > 0 && {
        let stats: Stats = client.call("GET", "/stats", None)?;
        stats.memories + stats.trashed + stats.expired > 0
    };
    let imported = send(&mut client, path, records, skips_policies).with_context(|| {
        format!("the import of {} stopped partway. Run it again to add the rest", path.display())
    })?;
    let mut data = json!(imported);
    data["policies_skipped"] = if skips_policies { policies } else { 0 }.into();
    print(format, &data, |_| {
        let note = "\nIts retention policies were left out, as the store had memories already. `lorekeep policy list` shows those in force.";
        imported.render(Audience::Person) + if skips_policies { note } else { "" }
    })
}

fn check(path: &Path) -> Result<Contents> {
    if !fs::metadata(path)?.is_file() {
        bail!("it is not a file");
    }
    let mut contents = Contents::default();
    for record in ExportReader::new(File::open(path)?)? {
        match record? {
            Exported::Memory(_) => contents.memories += 1,
            Exported::Policy { .. } => contents.policies += 1,
            _ => {}
        }
        contents.records += 1;
    }
    Ok(contents)
}

fn send(client: &mut Client, path: &Path, records: u64, skips_policies: bool) -> Result<Imported> {
    let (bar, mut total) = (progress::bar(), Imported::default());
    bar.set_length(records);
    let mut left = bar.wrap_iter(ExportReader::new(File::open(path)?)?).peekable();
    while left.peek().is_some() {
        let (mut batch, mut bytes) = (Vec::<Value>::new(), 0);
        while batch.len() < limits::BATCH
            && bytes < BATCH_BYTES
            && let Some(record) = left.next().transpose()?
        {
            if !(skips_policies && matches!(record, Exported::Policy { .. })) {
                bytes += serde_json::to_vec(&record)?.len();
                batch.push(serde_json::to_value(record)?);
            }
        }
        let done: Imported = client.call("POST", "/import", Some(&json!({"records": batch})))?;
        total.memories_created += done.memories_created;
        total.memories_existing += done.memories_existing;
        total.others_created += done.others_created;
        total.credentials_masked += done.credentials_masked;
    }
    Ok(total)
}
