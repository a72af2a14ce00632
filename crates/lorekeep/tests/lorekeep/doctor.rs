//! `doctor`.

use serde_json::Value;

use crate::support::Home;

/// The check and the fix of each fault.
fn faults(home: &Home) -> Vec<String> {
    let output = home.command(&["doctor", "--json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let faults = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["verdict"] == "fault");
    let faults = Vec::from_iter(faults.map(|fault| {
        format!("{}: {}", fault["check"].as_str().unwrap(), fault["fix"].as_str().unwrap())
    }));
    assert_eq!(output.status.success(), faults.is_empty());
    faults
}

#[test]
fn a_damaged_store_and_one_that_is_gone_are_faults() {
    let home = Home::with_model();
    home.run(&["remember", "Oaks shed late"]);
    assert_eq!(faults(&home), [""; 0]);
    home.run(&["stop"]);
    let file = home.data().join("lorekeep.db");
    rusqlite::Connection::open(&file)
        .unwrap()
        .execute("UPDATE memories SET fields = x'00'", [])
        .unwrap();
    assert!(
        faults(&home)
            .iter()
            .any(|fault| fault.starts_with("Store") && fault.contains("lorekeep restore"))
    );
    home.run(&["stop"]);
    std::fs::remove_file(file).unwrap();
    assert!(faults(&home)[0].starts_with("Server"));
}

#[test]
fn providers_that_do_not_answer_are_faults() {
    let closed = format!(
        "http://{}",
        std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
    );
    let home = Home::new();
    let home = [
        ("LOREKEEP_EMBEDDER", "ollama:e"),
        ("LOREKEEP_EMBEDDER_URL", &closed),
        ("LOREKEEP_LLM", "ollama:l"),
        ("LOREKEEP_LLM_URL", &closed),
    ]
    .into_iter()
    .fold(home, |home, (name, value)| home.with(name, value));
    let faults = faults(&home);
    assert!(faults[0].contains("embedder_url") && faults[1].contains("llm_url"), "{faults:?}");
}
