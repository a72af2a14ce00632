//! The calls by which a mirror reads and changes its project.

use anyhow::Result;
use itertools::Itertools;
use lorekeep_types::{
    LinkMode, Manifest, Memories, Memory, MemoryId, NoteMirrored, NotesMirrored, Object,
};
use serde_json::{Value, json};

use crate::client::{Client, encode};
use crate::link::calls::{checked, send};
use crate::link::registry::Link;

pub(super) fn manifest(client: &mut Client, link: &Link) -> Result<Manifest> {
    list(client, link, false)
}

/// Returns a number that changes whenever the project does.
pub(in crate::link) fn revision(client: &mut Client, link: &Link) -> Result<Option<u64>> {
    Ok(list(client, link, true)?.revision)
}

fn list(client: &mut Client, link: &Link, revision_only: bool) -> Result<Manifest> {
    let (project, private) = (encode(&link.project), link.mode == LinkMode::PrivateMirror);
    let route =
        format!("/mirror?project={project}&private={private}&revision_only={revision_only}");
    send(client, "GET", &route, &Value::Null)?.parsed()
}

pub(super) fn put(client: &mut Client, link: &Link, notes: &[Object]) -> Result<Vec<NoteMirrored>> {
    let body = json!({"project": link.project, "private": link.mode == LinkMode::PrivateMirror, "notes": notes});
    Ok(checked(send(client, "POST", "/mirror", &body)?)?.parsed::<NotesMirrored>()?.results)
}

/// There may be up to a page of `ids`.
pub(super) fn memories(client: &mut Client, ids: &[MemoryId]) -> Result<Vec<Memory>> {
    let route = format!("/memories?limit={}&ids={}", ids.len(), ids.iter().join(","));
    Ok(send(client, "GET", &route, &Value::Null)?.parsed::<Memories>()?.memories)
}
