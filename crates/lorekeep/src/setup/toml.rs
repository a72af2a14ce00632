//! Edits Codex's TOML, and keeps its comments and layout.

use anyhow::{Context, Result};
use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::wanted::{NAME, Server};

const KEY: &str = "mcp_servers";

pub(super) fn entry(text: &str) -> Result<Value> {
    Ok(serde_json::to_value(text.parse::<toml::Table>()?)?[KEY][NAME].clone())
}

pub(super) fn with_server(text: &str, server: Option<&Server>) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let Some(Server { program, arguments }) = server else {
        let servers = document.get_mut(KEY).and_then(Item::as_table_like_mut);
        let Some(removed) = servers.and_then(|servers| servers.remove(NAME)) else {
            return Ok(text.to_owned());
        };
        // The comments above a table go with it, and may be about what comes before.
        let above = removed.as_table().and_then(|table| table.decor().prefix()?.as_str());
        return Ok(match above.filter(|above| above.contains('#')) {
            Some(comments) => format!("{document}{}\n", comments.trim_end()),
            None => document.to_string(),
        });
    };
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document.entry(KEY).or_insert(implicit.into());
    let fresh =
        if servers.is_table() { Table::new().into() } else { value(toml_edit::InlineTable::new()) };
    let servers = servers.as_table_like_mut().context("its mcp_servers is not a table")?;
    let own = servers.entry(NAME).or_insert(fresh);
    let own = own.as_table_like_mut().context("its mcp_servers.lorekeep is not a table")?;
    own.insert("command", value(program));
    own.insert("args", value(Array::from_iter(arguments)));
    Ok(document.to_string())
}
