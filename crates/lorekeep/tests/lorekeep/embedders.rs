use std::fs;
use std::net::TcpListener;
use std::process::Command;

use lorekeep_testkit::{Mock, Response, any_model_response, eventually, inputs, model_dir};

use crate::support::{Home, succeed};

const NOTE: &str = "The automobile needs petrol";

#[test]
fn one_setting_changes_the_model_and_backfill_waits_for_the_work() {
    let (home, mock) = (Home::with_model(), Mock::new(any_model_response));
    home.run(&["remember", NOTE]);
    let folder = model_dir().join("all-MiniLM-L6-v2");
    let settings = [
        format!("embedder = 'folder:{}'", folder.display()),
        format!("embedder = 'openai:100-0'\nembedder_url = '{}'", mock.url),
    ];
    for (setting, name) in settings.iter().zip(["folder:all-MiniLM-L6-v2", "openai:100-0"]) {
        home.run(&["stop"]);
        home.write_config(setting);
        assert_eq!(home.json(&["embeddings", "backfill"])["embedder"]["name"], name);
        assert!(home.run(&["recall", "car fuel", "--explain"]).contains("\nscore "));
    }
}

#[test]
fn a_providers_key_is_sent_but_never_written_down() {
    let mock = Mock::new(|_| {
        Response::new(401, r#"{"error": {"message": "Incorrect API key provided: sk-hunter2"}}"#)
    });
    let home = Home::with_model()
        .with("LOREKEEP_EMBEDDER", "openai:small")
        .with("LOREKEEP_EMBEDDER_URL", &mock.url);
    home.run(&["start", "--embedder-key", "sk-hunter2"]);
    assert!(home.fail(&["embeddings", "backfill"]).contains("check embedder_key"));
    assert_eq!(mock.requests()[0].header("authorization"), Some("Bearer sk-hunter2"));
    assert!(!home.has_on_disk("hunter2"));
}

#[test]
fn ollama_is_started_only_when_that_is_asked_for() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let home = Home::with_model()
        .with("LOREKEEP_EMBEDDER", "ollama:384-0")
        .with("LOREKEEP_EMBEDDER_URL", format!("http://{address}"));
    let (path, call) =
        (format!("{}:/usr/bin:/bin", home.path().display()), home.path().join("call"));
    // It stands in for Ollama by living for as long as its note exists; the mock answers for it.
    let script = "#!/bin/sh\necho \"$1 $OLLAMA_HOST\" > \"$HOME/call\"\nwhile [ -e \"$HOME/call\" ]; do sleep 1; done\n";
    fs::write(home.path().join("script"), script).unwrap();
    succeed(Command::new("install").args(["script", "ollama"]).current_dir(home.path()));
    let home = home.with("PATH", path);
    home.run(&["remember", NOTE]);
    assert!(home.fail(&["embeddings", "backfill"]).contains("unavailable") && !call.exists());

    home.run(&["stop"]);
    home.run(&["start", "--embedder-autostart", "true"]);
    let called = eventually("ollama is run", || {
        fs::read_to_string(&call).ok().filter(|line| line.ends_with('\n'))
    });
    assert_eq!(called, format!("serve http://{address}\n"));
    let _ollama = Mock::at(address, any_model_response);
    home.wait_until_embedded();
    assert!(home.run(&["recall", "car fuel"]).contains(NOTE));
}

#[test]
fn sending_only_titles_outlasts_a_start_without_the_setting() {
    let (home, mock) = (Home::with_model(), Mock::new(any_model_response));
    home.write_config(format!("embedder = 'ollama:384-0'\nembedder_url = '{}'", mock.url));
    home.run(&["remember", NOTE, "--embedder-sends", "titles"]);
    let sends_text_after = |flags: &[&str]| {
        home.run(&["stop"]);
        home.run(&[&["embeddings", "backfill"], flags].concat());
        mock.requests().iter().any(|request| inputs(request).contains(&NOTE.to_owned()))
    };
    assert!(!sends_text_after(&[]) && sends_text_after(&["--embedder-sends", "text"]));
}
