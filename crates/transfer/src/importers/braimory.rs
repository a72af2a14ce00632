//! Braimory: its table of thoughts, from a dump or as CSV, encrypted or not.

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lorekeep_types::{Kind, Object};

use super::importer::Importer;
use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::rows::Row;
use crate::private::has_private;

pub(super) const DATABASE: Importer =
    Importer::Tables(&["thoughts"], |mut tables, batch| read(tables.take(&["thoughts"]), batch));
pub(super) const THOUGHTS: Importer = Importer::Rows(
    |row| ["embedding", "metadata", "id", "source"].iter().all(|name| row.has(name)),
    read,
);

fn read(mut thoughts: Vec<Row>, batch: &mut ImportBatch) -> Result<()> {
    batch.found("Braimory");
    thoughts.sort_by_key(|row| row.time("created_at").ok());
    let cipher = batch.options.key.as_deref().map(cipher).transpose()?;
    let open = |row: &Row, name: &str| match row.text(&format!("{name}_iv")) {
        Some(nonce) => decrypted(cipher.as_ref(), &row.require(name)?, &nonce)
            .ok_or_else(|| "the key does not open it".to_owned()),
        None => row.require(name),
    };
    let mut encrypted = thoughts.iter().filter(|row| row.text("content_iv").is_some()).peekable();
    if encrypted.peek().is_some() && encrypted.all(|row| open(row, "content").is_err()) {
        let cause = if cipher.is_some() { "that key does not open it" } else { "it is encrypted" };
        return Err(format!(
            "{cause}. Pass Braimory's ENCRYPTION_KEY with --key, or in a file with --key-file"
        ));
    }
    batch.read_rows("thought", &thoughts, |batch, row| {
        let (mut draft, mut metadata) = (batch.draft(open(row, "content")?), row.inner("metadata"));
        if metadata.has("summary_iv") {
            metadata.0.insert("summary".to_owned(), open(&metadata, "summary").ok().into());
            metadata.0.shift_remove("summary_iv");
        }
        // A model wrote it from the whole text, so it may tell what was private.
        if row.has_private("content") || has_private(&draft.memory.text.content) {
            metadata.0.shift_remove("summary");
        }
        let (memory, entity) = (&mut draft.memory, metadata.inner("original_entity"));
        if let Some((name, type_name)) = entity.text("name").zip(entity.text("entityType")) {
            let at = row.time("created_at")?;
            let entity =
                batch.add_entity(draft.home.clone(), &name, &type_name, Object::new(), at)?;
            memory.text.about.push(entity.name);
        }
        let is_named = |kind: &Kind| metadata.is("type", &kind.to_string());
        memory.kind =
            [Kind::Preference, Kind::Decision].into_iter().find(is_named).unwrap_or_default();
        (memory.text.tags, memory.text.source, memory.text.metadata) =
            (row.list("tags"), row.text("source"), metadata.0);
        draft.set_times(row.time("created_at")?, row.time("updated_at")?);
        draft.set_former_id(&row.require("id")?);
        batch.add(draft).map(drop)
    });
    batch.read_rows("a relation of thought", &thoughts, |batch, row| {
        let (metadata, home) = (row.inner("metadata"), batch.default_home());
        metadata.rows("original_relations").iter().try_for_each(|relation| {
            let from =
                batch.entity(home.clone(), &metadata.inner("original_entity").require("name")?)?;
            let to = batch.entity(home.clone(), &relation.require("to")?)?;
            let (name, at) = (relation.require("type")?, row.time("created_at")?);
            batch.add_edge(from, &name, to, Object::new(), at)
        })
    });
    Ok(())
}

fn cipher(digits: &str) -> Result<Aes256Gcm> {
    let mut key = [0; 32];
    hex::decode_to_slice(digits.trim(), &mut key).map_err(|_| "the key must be 64 hex digits")?;
    Ok(Aes256Gcm::new(&key.into()))
}

fn decrypted(cipher: Option<&Aes256Gcm>, sealed: &str, nonce: &str) -> Option<String> {
    let nonce: [u8; 12] = BASE64_STANDARD.decode(nonce).ok()?.try_into().ok()?;
    let sealed = BASE64_STANDARD.decode(sealed).ok()?;
    String::from_utf8(cipher?.decrypt(&nonce.into(), &sealed[..]).ok()?).ok()
}
