#![allow(clippy::unwrap_used)]

mod archives;
mod conversations;
mod documents;
mod export;
mod ids;
mod notes;
mod products;
mod rivals;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};

use lorekeep_transfer::{Contents, ImportBatch, Options};
use serde_json::{Value, json};

struct Read {
    records: Vec<Value>,
    contents: Contents,
}

impl Read {
    fn of_type(&self, sort: &str) -> Vec<&Value> {
        self.records.iter().filter(|record| record["type"] == sort).collect()
    }

    fn texts(&self) -> Vec<&str> {
        self.of_type("memory")
            .into_iter()
            .map(|record| record["memory"]["content"].as_str().unwrap())
            .collect()
    }

    /// Each is `name: outcome: reason`, for the files and rows that have a reason.
    fn reasons(&self) -> Vec<String> {
        let line = |item: &Value| {
            let name = item["row"].as_str().or(item["file"].as_str())?;
            Some(format!("{name}: {}: {}", item["outcome"].as_str()?, item["reason"].as_str()?))
        };
        json!(self.contents)["items"].as_array().unwrap().iter().filter_map(line).collect()
    }

    #[track_caller]
    fn assert_reasons(&self, starts: &[&str]) {
        let reasons = self.reasons();
        let are_alike = reasons.len() == starts.len()
            && reasons.iter().zip(starts).all(|(reason, start)| reason.starts_with(start));
        assert!(are_alike, "{reasons:#?}");
    }

    /// These fields of each memory.
    fn memories(&self, fields: &str) -> Value {
        let chosen = |record: &Value| {
            Value::from_iter(fields.split(' ').map(|name| record["memory"][name].clone()))
        };
        self.of_type("memory").into_iter().map(chosen).collect()
    }
}

fn options() -> Options {
    Options::new("2030-01-01T00:00:00Z".parse().unwrap())
}

fn imported(
    options: Options,
    read: impl FnOnce(&mut ImportBatch) -> Result<(), String>,
) -> Result<Read, String> {
    let mut batch = ImportBatch::new(options);
    read(&mut batch)?;
    let (contents, records) = batch.finish()?;
    records.iter().for_each(|record| record.check().unwrap());
    Ok(Read { records: records.iter().map(|record| json!(record)).collect(), contents })
}

fn try_read(name: &str, bytes: impl AsRef<[u8]>, options: Options) -> Result<Read, String> {
    imported(options, |batch| lorekeep_transfer::read_bytes(bytes.as_ref(), Path::new(name), batch))
}

#[track_caller]
fn read(name: &str, bytes: impl AsRef<[u8]>) -> Read {
    try_read(name, bytes, options()).unwrap()
}

#[track_caller]
fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    try_read(name, bytes, options()).err().unwrap()
}

fn lines(rows: Value) -> String {
    rows.as_array().unwrap().iter().map(|row| format!("{row}\n")).collect()
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

#[track_caller]
fn read_path(path: &Path) -> Read {
    imported(options(), |batch| lorekeep_transfer::read(path, batch)).unwrap()
}

#[track_caller]
fn read_folder(files: &[(&str, &str)]) -> Read {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    }
    read_path(folder.path())
}
