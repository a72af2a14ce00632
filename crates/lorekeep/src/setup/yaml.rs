//! Edits Continue's YAML, keeping its comments. A second parser checks that nothing else has changed.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use yaml_edit::{Document, Sequence, YamlFile};
use yaml_rust2::{Yaml, YamlLoader};

use super::wanted::{NAME, Server};

const KEY: &str = "mcpServers";
pub(super) const EMPTY: &str = "name: Local Config\nversion: 1.0.0\nschema: v1\n";

/// Splits a file into our entry, the other servers, and all else.
fn parts(text: &str) -> Result<(Option<Yaml>, Vec<Yaml>, Yaml)> {
    let Ok([Yaml::Hash(mut fields)]) = <[Yaml; 1]>::try_from(YamlLoader::load_from_str(text)?)
    else {
        bail!("it is not one YAML document of fields");
    };
    let servers = match fields.remove(&Yaml::String(KEY.to_owned())) {
        None | Some(Yaml::Null) => Vec::new(),
        Some(Yaml::Array(servers)) => servers,
        Some(_) => bail!("its {KEY} is not a list"),
    };
    let (mut ours, others): (Vec<_>, _) =
        servers.into_iter().partition(|server| server["name"].as_str() == Some(NAME));
    Ok((ours.pop(), others, Yaml::Hash(fields)))
}

pub(super) fn entry(text: &str) -> Result<Value> {
    let own = if text.trim().is_empty() { None } else { parts(text)?.0 };
    let Some(own) = own else { return Ok(Value::Null) };
    let arguments = Vec::from_iter(own["args"].as_vec().into_iter().flatten().map(Yaml::as_str));
    Ok(json!({"command": own["command"].as_str(), "args": arguments}))
}

pub(super) fn with_server(original: &str, server: Option<&Server>) -> Result<String> {
    let text = if original.trim().is_empty() { EMPTY } else { original };
    let (own, others, rest) = parts(text)?;
    if own.is_none() && server.is_none() {
        return Ok(original.to_owned());
    }
    let edited = edited(text, server).unwrap_or_default();
    let is_safe = parts(&edited).is_ok_and(|(now, same_others, same_rest)| {
        now.is_some() == server.is_some() && same_others == others && same_rest == rest
    });
    ensure!(is_safe, "its {KEY} is written in a way that cannot be edited safely");
    Ok(edited)
}

fn edited(text: &str, server: Option<&Server>) -> Result<String> {
    let file: YamlFile = text.parse()?;
    let document = file.document().context("it has no document")?;
    if document.get_sequence(KEY).is_none() {
        document.set(KEY, Sequence::new_pending_block());
    }
    let servers = document.get_sequence(KEY).context("it has no list")?;
    let ours = servers.values().enumerate().find_map(|(index, entry)| {
        let entry = entry.as_mapping()?;
        (entry.get("name")?.as_scalar()?.as_string() == NAME).then(|| (index, entry.clone()))
    });
    let Some(Server { program, arguments }) = server else {
        ours.and_then(|(index, _)| servers.remove(index));
        if servers.is_empty() {
            document.remove(KEY);
        }
        return Ok(file.to_string());
    };
    // JSON is YAML too.
    let wanted = format!("name: {NAME}\ncommand: {}\nargs: {}\n", json!(program), json!(arguments));
    let wanted = wanted.parse::<Document>()?.as_mapping().context("it has no entry")?;
    match ours {
        // The other fields of an entry, such as its `env`, stay.
        Some((_, ours)) => wanted.iter().for_each(|(name, value)| ours.set(name, value)),
        None => servers.push(wanted),
    }
    Ok(file.to_string())
}
