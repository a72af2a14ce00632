//! Edits Continue's YAML. No library keeps its comments, so lines are edited, and the outcome is parsed
//! to see that nothing else has changed.

use anyhow::{Result, bail};
use serde_json::{Value, json};
use yaml_rust2::{Yaml, YamlLoader};

use super::{NAME, Server};

const KEY: &str = "mcpServers";
pub(super) const EMPTY: &str = "name: Local Config\nversion: 1.0.0\nschema: v1\n";

/// Our entry, the other servers, and all else.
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
    Ok(own.map_or(Value::Null, |own| {
        let arguments =
            Vec::from_iter(own["args"].as_vec().into_iter().flatten().map(Yaml::as_str));
        json!({"command": own["command"].as_str(), "args": arguments})
    }))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub(super) fn with_server(original: &str, server: Option<&Server>) -> Result<String> {
    let text = if original.trim().is_empty() { EMPTY } else { original };
    let (own, others, rest) = parts(text)?;
    if own.is_none() && server.is_none() {
        return Ok(original.to_owned());
    }
    let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
    let key =
        lines.iter().position(|line| line.starts_with(&format!("{KEY}:"))).unwrap_or_else(|| {
            lines.push(format!("{KEY}:"));
            lines.len() - 1
        });
    lines[key] = lines[key].replacen(" []", "", 1);
    let is_filled = |line: &String| !line.trim().is_empty() && !line.trim().starts_with('#');
    let first = lines[key + 1..]
        .iter()
        .find(|line| is_filled(line))
        .filter(|line| line.trim().starts_with('-'));
    let depth = first.map_or(2, |line| indent(line));
    let is_ours = |line: &String| line.replace(['"', '\''], "").trim() == format!("- name: {NAME}");
    let found = (key..lines.len()).find(|index| is_ours(&lines[*index])).filter(|_| own.is_some());
    let start = found.unwrap_or(key + 1);
    let length = found.map_or(0, |_| {
        1 + lines[start + 1..]
            .iter()
            .take_while(|line| is_filled(line) && indent(line) > depth)
            .count()
    });
    // JSON is YAML too.
    let entry = server.into_iter().flat_map(|Server { program, arguments }| {
        [
            format!("- name: {NAME}"),
            format!("  command: {}", json!(program)),
            format!("  args: {}", json!(arguments)),
        ]
    });
    let is_ours_to_set =
        |line: &&String| ["command:", "args: ["].iter().any(|field| line.trim().starts_with(field));
    let kept = Vec::from_iter(
        lines[start..start + length]
            .iter()
            .skip(1)
            .filter(|line| server.is_some() && !is_ours_to_set(line))
            .cloned(),
    );
    lines.splice(start..start + length, entry.map(|line| " ".repeat(depth) + &line).chain(kept));
    if server.is_none() && others.is_empty() && lines[key] == format!("{KEY}:") {
        lines.remove(key);
    }
    let edited = lines.join("\n") + "\n";
    match parts(&edited) {
        Ok((now, same_others, same_rest))
            if now.is_some() == server.is_some() && same_others == others && same_rest == rest =>
        {
            Ok(edited)
        }
        _ => bail!("its {KEY} is written in a way that cannot be edited safely"),
    }
}
