//! Pamie: its database, and its NDJSON backup.

use lorekeep_types::export::Exported;
use lorekeep_types::requests::Disposal;
use lorekeep_types::{Choice, Tier, quoted};
use sha2::{Digest, Sha256};

use super::importer::Importer;
use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::json::json_lines;
use crate::input::rows::{Row, Tables, grouped};

pub(super) const DATABASE: Importer = Importer::Tables(&["memory_items", "memory_chunks"], read);
pub(super) const BACKUP: Importer =
    Importer::JsonLines(|first| first.is("type", "manifest"), read_backup);

/// Pamie archives after this many idle days, unless a policy says otherwise.
const ARCHIVED_AFTER: f64 = 90.0;

fn read_backup(text: &str, batch: &mut ImportBatch) -> Result<()> {
    let mut tables = Tables::default();
    for (line, row) in json_lines(text) {
        let row = row.map_err(|why| format!("line {line}: {why}"))?;
        let type_name = row.text("type").unwrap_or_default();
        tables.add(&type_name, row.inner(&type_name));
    }
    let lines = text.split('\n').map(str::trim).filter(|line| !line.is_empty()).skip(1);
    let sum = lines.fold(Sha256::new(), |sum, line| sum.chain_update(line).chain_update("\n"));
    let manifest = tables.take(&["manifest"]).pop().unwrap_or_default();
    if !manifest.inner("checksums").is("records_sha256", &hex::encode(sum.finalize())) {
        return Err("its checksum is wrong, so it was cut short or altered. Make the backup again, or import pamie.db".into());
    }
    read(tables, batch)
}

fn read(mut tables: Tables, batch: &mut ImportBatch) -> Result<()> {
    batch.found("Pamie");
    let mut keywords = tables.take(&["memory_keywords", "memory_keyword"]);
    keywords.sort_by_key(|row| row.number("keyword_index").map(|index| index as u64));
    let (keywords, accesses) =
        (grouped(keywords, "memory_id"), grouped(tables.take(&["access_log"]), "memory_id"));
    let mut items = tables.take(&["memory_items", "memory_item"]);
    items.sort_by_key(|row| row.time("created_at").ok());
    batch.read_rows("memory", &items, |batch, row| {
        let (id, mut draft) = (row.require("id")?, batch.draft(row.require("body")?));
        let memory = &mut draft.memory;
        (memory.text.title, memory.text.source) = (row.text("title"), row.text("source"));
        memory.text.metadata = row.inner("metadata_json").0;
        memory.text.keywords =
            keywords.get(&id).into_iter().flatten().filter_map(|row| row.text("keyword")).collect();
        memory.tier =
            row.text("tier").and_then(|tier| Tier::from_name(&tier)).unwrap_or(Tier::Working);
        memory.importance = row.number("importance").unwrap_or_default().clamp(0.0, 100.0) / 100.0;
        (memory.pinned, memory.deleted_at) = (row.flag("pinned"), row.time("deleted_at")?);
        (draft.used_at, draft.uses) =
            (row.time("last_accessed_at")?, accesses.get(&id).map_or(0, Vec::len) as u32);
        draft.set_times(row.time("created_at")?, row.time("updated_at")?);
        draft.set_former_id(&id);
        batch.add(draft).map(drop)
    });
    let policies = tables.take(&["retention_policies", "retention_policy"]);
    batch.read_rows("policy", policies.iter().filter(|row| row.flag("enabled")), policy);
    Ok(())
}

/// Only a policy's rule for deleting is imported, since we have nothing like the others.
fn policy(batch: &mut ImportBatch, row: &Row) -> Result<()> {
    let (scope, rules) = (row.inner("scope_json"), row.inner("rules_json"));
    let days = |name| rules.number(name).filter(|days| *days > 0.0);
    let tiers = scope.list("tiers");
    let kept_for = days("delete_archived_after_days")
        .filter(|_| tiers.is_empty() || tiers.contains(&Tier::Archive.to_string()));
    let kept_for = kept_for.ok_or("it only sets the pace of demotion, which is fixed here")?;
    let days = (days("archive_cold_after_days").unwrap_or(ARCHIVED_AFTER) + kept_for).ceil() as u32;
    let mut sources: Vec<_> = scope.list("sources").into_iter().map(Some).collect();
    sources.extend(sources.is_empty().then_some(None));
    let name = quoted(&row.text("name").unwrap_or_default());
    batch.note(format!(
        "The policy {name} becomes one that trashes archived memories after {days} idle days."
    ));
    sources.into_iter().try_for_each(|source| {
        let home = batch.default_home();
        batch.link(Exported::Policy {
            home,
            every_project: false,
            kind: None,
            source,
            tier: Some(Tier::Archive),
            days,
            action: Disposal::Trash,
        })
    })
}
