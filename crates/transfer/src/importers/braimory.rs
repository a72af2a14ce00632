//! Braimory: its table of thoughts, from a dump or as CSV, encrypted or not.

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lorekeep_types::{Kind, Object};

use crate::input::rows::{Row, Tables};
use crate::private::has_private;
use crate::{Haul, Result};

pub(super) fn read(mut tables: Tables, haul: &mut Haul) -> Result<()> {
    haul.formats.insert("Braimory");
    let mut thoughts = tables.take(&["thoughts"]);
    thoughts.sort_by_key(|row| row.time("created_at").ok());
    let cipher = haul.options.key.as_deref().map(cipher).transpose()?;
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
    haul.each("thought", &thoughts, |haul, row| {
        let (mut draft, mut metadata) = (haul.draft(open(row, "content")?), row.inner("metadata"));
        if metadata.has("summary_iv") {
            metadata.0.insert("summary".to_owned(), open(&metadata, "summary").ok().into());
            metadata.0.shift_remove("summary_iv");
        }
        // A model wrote it from the whole text, so it may tell what was private.
        if row.has_private("content") || has_private(&draft.memory.text.content) {
            metadata.0.shift_remove("summary");
        }
        let (memory, entity) = (&mut draft.memory, metadata.inner("original_entity"));
        if let Some((name, sort)) = entity.text("name").zip(entity.text("entityType")) {
            memory.text.about.push(
                haul.add_entity(
                    draft.home.clone(),
                    &name,
                    &sort,
                    Object::new(),
                    row.time("created_at")?,
                )?
                .name,
            );
        }
        memory.kind = [Kind::Preference, Kind::Decision]
            .into_iter()
            .find(|kind| metadata.is("type", &kind.to_string()))
            .unwrap_or_default();
        (memory.text.tags, memory.text.source, memory.text.metadata) =
            (row.list("tags"), row.text("source"), metadata.0);
        draft.dated(row.time("created_at")?, row.time("updated_at")?);
        draft.formerly(&row.require("id")?);
        haul.add(draft).map(drop)
    });
    haul.each("a relation of thought", &thoughts, |haul, row| {
        let (metadata, home) = (row.inner("metadata"), haul.default_home());
        metadata.rows("original_relations").iter().try_for_each(|relation| {
            let from =
                haul.entity(home.clone(), &metadata.inner("original_entity").require("name")?)?;
            let to = haul.entity(home.clone(), &relation.require("to")?)?;
            haul.add_edge(
                from,
                &relation.require("type")?,
                to,
                Object::new(),
                row.time("created_at")?,
            )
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
    String::from_utf8(
        cipher?.decrypt(&nonce.into(), &BASE64_STANDARD.decode(sealed).ok()?[..]).ok()?,
    )
    .ok()
}
