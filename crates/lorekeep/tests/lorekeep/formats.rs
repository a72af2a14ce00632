//! What a release has stored opens whole in this one.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde_json::{Value, json};

use crate::support::{Home, Http};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats/1").join(name)
}

/// Whether `now` has all that `then` had. A later format may add fields.
fn keeps(now: &Value, then: &Value) -> bool {
    match then {
        Value::Object(fields) => {
            fields.iter().all(|(name, value)| name == "sum" || keeps(&now[name], value))
        }
        _ => now == then,
    }
}

fn assert_is_whole(home: &Home) {
    let records = |text: String| {
        Vec::from_iter(
            text.lines().skip(1).map(|line| serde_json::from_str::<Value>(line).unwrap()),
        )
    };
    let now = records(home.run(&["export", "--out", "-"]));
    for then in records(fs::read_to_string(fixture("export.ndjson")).unwrap()) {
        assert!(then["type"] == "end" || now.iter().any(|record| keeps(record, &then)), "{then}");
    }
    let hits = home.json(&["recall", "greased winch", "--project", "harbour", "--tags", "deck"]);
    assert_eq!(hits["hits"][0]["excerpt"], "Winches are greased every second Friday");
}

#[test]
fn a_store_of_format_1_opens_with_its_vectors_tokens_and_log() {
    let home = Home::with_model().with("LOREKEEP_MAINTENANCE", "off");
    home.write_config("");
    let mut packed = GzDecoder::new(File::open(fixture("lorekeep.db.gz")).unwrap());
    std::io::copy(&mut packed, &mut File::create(home.data().join("lorekeep.db")).unwrap())
        .unwrap();
    let http = home.start();
    home.wait_until_embedded();
    assert_is_whole(&home);
    let reader = Http::new(&http.url, fs::read_to_string(fixture("token.txt")).unwrap().trim());
    let found =
        reader.api("POST", "/search", json!({"query": "lubricating the hoists", "mode": "vector"}));
    assert_eq!(found["hits"][0]["excerpt"], "Winches are greased every second Friday");
    assert_eq!(http.get("/defaults")["device"], "quay");
    assert!(http.get("/audit/verify")["entries"].as_u64() > Some(20));
}

#[test]
fn an_export_of_format_1_imports() {
    let home = Home::new().with("LOREKEEP_MAINTENANCE", "off");
    home.run(&["import", fixture("export.ndjson").to_str().unwrap()]);
    assert_is_whole(&home);
}
