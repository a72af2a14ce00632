#![allow(clippy::unwrap_used)]

mod documents;
mod export;
mod ids;
mod products;
mod tables;

use std::path::Path;

use lorekeep_transfer::{Haul, Options};
use serde_json::{Value, json};

struct Read {
    records: Vec<Value>,
    haul: Haul,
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

fn hauled(
    options: Options,
    read: impl FnOnce(&mut Haul) -> Result<(), String>,
) -> Result<Read, String> {
    let mut haul = Haul::new(options);
    read(&mut haul)?;
    let records = haul.records();
    records.iter().for_each(|record| record.check().unwrap());
    Ok(Read { records: records.iter().map(|record| json!(record)).collect(), haul })
}

fn try_read(name: &str, bytes: impl AsRef<[u8]>, options: Options) -> Result<Read, String> {
    hauled(options, |haul| lorekeep_transfer::read_bytes(bytes.as_ref(), Path::new(name), haul))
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
