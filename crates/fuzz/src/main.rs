//! Feeds any bytes to the parser that `FUZZ_TARGET` names. Without the fuzzing engine, it lists the
//! targets, or replays the files that it is given.

#![cfg_attr(feature = "engine", no_main)]

use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;
use lorekeep_search::text::{Query, chunks, mask_credentials, periods};
use lorekeep_transfer::{
    ExportReader, ImportBatch, Options, original_text, read_bytes, wrap_recalled,
};
use lorekeep_types::requests::{Recall, Relate, Remember, Request};
use lorekeep_types::{MemoryId, Text, path};

type Target = fn(&str);

const TARGETS: [(&str, Target); 14] = [
    ("export", |text| ExportReader::new(text.as_bytes()).into_iter().flatten().for_each(drop)),
    ("json", |text| imports("a.json", text)),
    ("csv", |text| imports("a.csv", text)),
    ("dump", |text| imports("a.sql", text)),
    ("markdown", |text| imports("CLAUDE.md", text)),
    ("note", |text| imports("0007-a.md", text)),
    ("transcript", |text| imports("a.jsonl", text)),
    ("times", |text| {
        imports("a.json", &serde_json::json!({"text": "x", "date": text}).to_string())
    }),
    ("recalled", |text| {
        original_text(text);
        assert_eq!(original_text(&wrap_recalled("", text)), None);
    }),
    ("query", |text| {
        Query::parse(text).terms();
        periods(text, jiff::civil::Date::ZERO);
    }),
    ("text", |text| {
        chunks(&Text { content: text.to_owned(), ..Text::default() });
    }),
    ("credentials", |text| {
        let mut masked = text.to_owned();
        mask_credentials(&mut masked);
        assert!(masked.len() <= text.len());
    }),
    ("paths", |text| {
        let (normal, _) = (path::normal(text), text.parse::<MemoryId>());
        path::ancestors(&normal)
            .chain(path::endings(&normal))
            .for_each(|part| _ = path::within(&normal, part));
    }),
    ("arguments", |text| {
        let json = || serde_json::from_str(text).unwrap_or_default();
        _ = (Remember::parse(json()), Recall::parse(json()), Relate::parse(json()));
    }),
];

/// Whatever a reader lets through, the server must take.
fn imports(name: &str, text: &str) {
    let mut batch = ImportBatch::new(Options::new(Timestamp::UNIX_EPOCH));
    if let Ok((_, records)) =
        read_bytes(text.as_bytes(), Path::new(name), &mut batch).and_then(|()| batch.finish())
    {
        records.iter().for_each(|record| assert_eq!(record.check(), Ok(()), "{record:?}"));
    }
}

fn feed(bytes: &[u8]) {
    static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
        let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
        TARGETS.iter().find(|(name, _)| *name == wanted).expect("FUZZ_TARGET names a target").1
    });
    CHOSEN(&String::from_utf8_lossy(bytes));
}

#[cfg(feature = "engine")]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

#[cfg(not(feature = "engine"))]
fn main() -> std::io::Result<()> {
    if std::env::args_os().len() == 1 {
        TARGETS.iter().for_each(|(name, _)| println!("{name}"));
    }
    std::env::args_os().skip(1).try_for_each(|file| std::fs::read(file).map(|bytes| feed(&bytes)))
}
