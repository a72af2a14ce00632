//! Reads and edits `config.toml`. Errors name a line but never quote it, since it may hold a token.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use lorekeep_types::{did_you_mean, quoted};
use toml::Value;
use toml_edit::DocumentMut;

use super::table::{Overrides, SETTINGS};
use crate::folder::write_private;

pub(super) fn read(path: &Path) -> Result<Overrides> {
    let settings = match std::fs::read(path) {
        Ok(bytes) => read_toml(&bytes, r#"addr = "127.0.0.1:7411""#).and_then(parse),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Overrides::new())
        }
        Err(error) => Err(error.into()),
    };
    settings.with_context(|| format!("cannot use {}", path.display()))
}

/// Keeps the file's other settings and its comments.
pub(crate) fn set(path: &Path, settings: &[(&str, &str)]) -> Result<()> {
    let text = if path.exists() { decode(&std::fs::read(path)?)? } else { String::new() };
    let mut document: DocumentMut = text.parse()?;
    for (name, value) in settings {
        document.retain(|key, _| key == *name || !key.eq_ignore_ascii_case(name));
        document[name] = toml_edit::value(*value);
    }
    write_private(path, document.to_string().as_bytes())
}

/// Windows editors and PowerShell save UTF-16, or UTF-8 with a byte-order mark.
pub(super) fn decode(bytes: &[u8]) -> Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!is_malformed && !text.contains('\0'), "it is not UTF-8 text. Save it as UTF-8");
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// `example` is a line that the file could have.
pub(crate) fn read_toml(bytes: &[u8], example: &str) -> Result<toml::Table> {
    let text = decode(bytes)?;
    text.parse().map_err(|error: toml::de::Error| {
        let before = &text[..text.floor_char_boundary(error.span().map_or(0, |span| span.start))];
        let line = before.matches('\n').count() + 1;
        anyhow!(
            "line {line} is not valid TOML ({}). A setting looks like: {example}",
            error.message()
        )
    })
}

fn parse(table: toml::Table) -> Result<Overrides> {
    let mut settings = Overrides::new();
    for (key, value) in table {
        let name = key.to_lowercase().replace('-', "_");
        let names = || SETTINGS.iter().map(|setting| setting.name);
        ensure!(
            !value.is_table(),
            "it has the section [{key}], but settings stand at the top level. Remove that line"
        );
        ensure!(
            name != "data_dir",
            "data_dir cannot be set inside the data folder. Use --data-dir or LOREKEEP_DATA_DIR"
        );
        if !names().any(|known| known == name) {
            let hint = did_you_mean(&name, names());
            bail!("{} is not a setting.{hint} `lorekeep settings` lists them", quoted(&key));
        }
        let text = flatten(value)
            .with_context(|| format!("{name} must be a string, a number or a list of strings"))?;
        ensure!(settings.insert(name.clone(), text).is_none(), "{name} is set twice. Remove one");
    }
    Ok(settings)
}

/// Writes a value as it would be given in a flag.
fn flatten(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Integer(number) => Some(number.to_string()),
        Value::Boolean(flag) => Some(flag.to_string()),
        Value::Array(items) => {
            Some(items.into_iter().map(flatten).collect::<Option<Vec<_>>>()?.join(","))
        }
        Value::Float(_) | Value::Datetime(_) | Value::Table(_) => None,
    }
}
