//! Pamie: its database, and its NDJSON backup.

use lorekeep_types::export::Exported;
use lorekeep_types::requests::Disposal;
use lorekeep_types::{Choice, Tier, quoted};
use sha2::{Digest, Sha256};

use crate::input::rows::{Row, Tables, grouped, json_lines};
use crate::{Haul, Result};

/// Idle days after which Pamie archives, unless a policy says otherwise.
const ARCHIVED_AFTER: f64 = 90.0;

pub(crate) fn read_backup(text: &str, haul: &mut Haul) -> Result<()> {
    let mut tables = Tables::default();
    for (line, row) in json_lines(text) {
        let row = row.map_err(|why| format!("line {line}: {why}"))?;
        let sort = row.text("type").unwrap_or_default();
        tables.add(&sort, row.inner(&sort));
    }
    let lines = text.split('\n').map(str::trim).filter(|line| !line.is_empty()).skip(1);
    let sum = lines.fold(Sha256::new(), |sum, line| sum.chain_update(line).chain_update("\n"));
    let manifest = tables.take(&["manifest"]).pop().unwrap_or_default();
    if !manifest.inner("checksums").is("records_sha256", &hex::encode(sum.finalize())) {
        return Err("its checksum is wrong, so it was cut short or altered. Make the backup again, or import pamie.db".into());
    }
    read(tables, haul)
}

pub(super) fn read(mut tables: Tables, haul: &mut Haul) -> Result<()> {
    haul.formats.insert("Pamie");
    let mut keywords = tables.take(&["memory_keywords", "memory_keyword"]);
    keywords.sort_by_key(|row| row.number("keyword_index").map(|index| index as u64));
    let (keywords, accesses) =
        (grouped(keywords, "memory_id"), grouped(tables.take(&["access_log"]), "memory_id"));
    let mut items = tables.take(&["memory_items", "memory_item"]);
    items.sort_by_key(|row| row.time("created_at").ok());
    haul.each("memory", &items, |haul, row| {
        let (id, mut draft) = (row.require("id")?, haul.draft(row.require("body")?));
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
        draft.dated(row.time("created_at")?, row.time("updated_at")?);
        draft.formerly(&id);
        haul.add(draft).map(drop)
    });
    let policies = tables.take(&["retention_policies", "retention_policy"]);
    haul.each("policy", policies.iter().filter(|row| row.flag("enabled")), policy);
    Ok(())
}

/// Only its rule for deleting has a counterpart.
fn policy(haul: &mut Haul, row: &Row) -> Result<()> {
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
    haul.notes.push(format!(
        "The policy {name} becomes one that trashes archived memories after {days} idle days."
    ));
    sources.into_iter().try_for_each(|source| {
        let home = haul.default_home();
        haul.link(Exported::Policy {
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
