#![allow(clippy::unwrap_used)]

mod documents;
mod export;
mod ids;
mod products;
mod tables;

use std::path::Path;

use lorekeep_transfer::{ImportBatch, Options};
use serde_json::{Value, json};

struct Read {
    records: Vec<Value>,
    batch: ImportBatch,
}

impl Read {
    fn of_type(&self, sort: &str) -> Vec<&Value> {
        self.records.iter().filter(|record| record["type"] == sort).collect()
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
    let records = batch.records();
    records.iter().for_each(|record| record.check().unwrap());
    Ok(Read { records: records.iter().map(|record| json!(record)).collect(), batch })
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
