use std::fs;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use lorekeep_testkit::{Mock, Response, eventually, hub_response};
use serde_json::json;

use crate::support::{BINARY, Bridge, Home, Http, TOKEN, signal, succeed};

#[test]
fn the_first_start_prints_a_token_once_and_stores_only_its_hash() {
    let home = Home::new();
    let printed = home.run(&["start", "--token", TOKEN]);
    let token = printed.split_whitespace().find(|word| word.starts_with("lk_")).unwrap();
    assert!(!home.run(&["start"]).contains("lk_"));
    assert!(!home.has_on_disk(token) && !home.has_on_disk(TOKEN));
    home.run(&["stop"]);
    let again = home.json(&["start"]);
    assert_eq!((&again["started"], &again["token"]), (&json!(true), &json!(null)));
    assert_eq!(Http::new(again["url"].as_str().unwrap(), token).get("/stats")["memories"], 0);
}

#[test]
#[cfg(unix)]
fn the_data_folder_is_private() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    home.run(&["remember", "note"]);
    let paths =
        fs::read_dir(home.data()).unwrap().map(|entry| entry.unwrap().path()).chain([home.data()]);
    for path in paths {
        assert_eq!(
            fs::metadata(&path).unwrap().permissions().mode() & 0o077,
            0,
            "{}",
            path.display()
        );
    }
}

#[test]
fn status_and_stop_do_not_start_a_server() {
    let home = Home::new();
    assert_eq!(home.command(&["status"]).output().unwrap().status.code(), Some(3));
    assert!(home.run(&["stop"]).contains("not running"));
    assert!(!home.data().exists());
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no SIGTERM")]
fn serve_ends_cleanly_on_a_signal_even_with_a_stream_open() {
    let home = Home::new();
    let mut server =
        home.command(&["serve", "--token", TOKEN]).stderr(Stdio::null()).spawn().unwrap();
    eventually("it listens", || home.is_running().then_some(()));
    assert!(home.fail(&["serve"]).contains("already running"));
    let http = Http::new(home.json(&["status"])["url"].as_str().unwrap(), TOKEN);
    http.api("POST", "/memories", json!({"content": "note"}));
    let _stream = http.open("GET", "/sse", b"").unwrap();
    signal(server.id().into(), "TERM");
    assert!(server.wait().unwrap().success());
    assert!(
        !home.data().join("daemon.json").exists() && !home.data().join("lorekeep.db-wal").exists()
    );
}

#[test]
fn a_taken_address_is_explained() {
    let (home, taken) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = taken.local_addr().unwrap().to_string();
    let message = home.fail(&["start", "--addr", &address]);
    assert!(message.contains(&address) && message.contains("--addr"), "{message}");
}

#[test]
fn an_upgraded_binary_replaces_the_daemon_and_keeps_its_settings() {
    let mut home = Home::new();
    home.binary = home.path().join("lorekeep");
    // By another process: a file that this one had open for writing could be "busy" to run.
    let install = || {
        let draft = home.path().join("draft");
        succeed(Command::new("cp").arg(BINARY).arg(&draft));
        fs::rename(draft, &home.binary).unwrap();
    };
    install();
    home.start();
    let (old_pid, mut old_bridge) = (home.pid(), Bridge::new(&home));
    old_bridge.tool("remember", json!({"content": "before"}));

    install();
    Bridge::new(&home).tool("remember", json!({"content": "after"}));
    let status = home.json(&["status"]);
    assert_ne!(status["pid"], old_pid);
    assert_eq!(Http::new(status["url"].as_str().unwrap(), TOKEN).get("/stats")["memories"], 2);
    assert!(old_bridge.tool("status", json!({})).starts_with("2 memories"));
    assert_eq!(status["pid"], home.pid(), "the old bridge does not replace it in turn");
}

#[test]
fn a_folder_whose_store_is_missing_or_different_is_refused() {
    let home = Home::new();
    home.run(&["remember", "note"]);
    home.run(&["stop"]);
    fs::remove_file(home.data().join("lorekeep.db")).unwrap();
    assert!(home.fail(&["start"]).contains("is missing"));
    fs::write(home.data().join("store.json"), r#"{"backend": "postgres", "encrypted": false}"#)
        .unwrap();
    assert!(home.fail(&["recall"]).contains("PostgreSQL"));
    assert!(!home.data().join("lorekeep.db").exists());
}

#[test]
fn a_thousand_saves_send_nothing_out_but_the_model_download() {
    let (hub, proxy) = (Mock::new(hub_response), Mock::new(|_| Response::new(502, "")));
    let home = Home::with_model()
        .with("LOREKEEP_MODEL_DIR", "models")
        .with("HF_ENDPOINT", &hub.url)
        .with("ALL_PROXY", &proxy.url);
    let http = home.start();
    let memories: Vec<_> =
        (0..1000).map(|number| json!({"content": format!("Note {number}")})).collect();
    http.api("POST", "/memories/batch", json!({"memories": memories}));
    home.wait_until_embedded();
    assert_eq!(http.api("POST", "/search", json!({"query": "note"}))["keyword_only"], false);
    assert_eq!(
        (hub.requests().len(), proxy.requests().len()),
        (2, 0),
        "one request for each of the model's files"
    );
}
