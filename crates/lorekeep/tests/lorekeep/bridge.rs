use std::collections::HashSet;
use std::fs;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, RwLock};
use std::time::Duration;

use lorekeep_testkit::{Mock, Response, eventually};
use serde_json::{Value, json};

use crate::support::{Bridge, Home, TOKEN, first_id, initialize, rpc, succeed, text_of, tool_call};

#[test]
fn a_note_is_found_in_other_words_after_a_restart() {
    let home = Home::with_model();
    let mut bridge = Bridge::new(&home);
    let saved = bridge.tool("remember", json!({"content": "Invoices are archived each Friday"}));
    bridge.tool("remember", json!({"content": "Nadia prefers tabs to spaces"}));
    bridge.close();
    home.wait_until_embedded();
    home.run(&["stop"]);
    let mut bridge = Bridge::new(&home);
    bridge.ask(initialize("2025-06-18"));
    home.wait_until_embedded();
    assert_eq!(
        first_id(&bridge.tool("recall", json!({"query": "when do bills get filed away"}))),
        first_id(&saved)
    );
}

#[test]
fn clients_that_start_at_once_share_one_daemon() {
    let (home, together) = (Home::new(), Barrier::new(2));
    std::thread::scope(|scope| {
        for client in ["oak", "elm"] {
            let (home, together) = (&home, &together);
            scope.spawn(move || {
                together.wait();
                let mut bridge = Bridge::new(home);
                for number in 0..50 {
                    bridge.tool("remember", json!({"content": format!("{client} {number}")}));
                }
            });
        }
    });
    assert_eq!(home.json(&["status"])["memories"], 100);
    assert_eq!(
        fs::read_to_string(home.data().join("daemon.log"))
            .unwrap()
            .matches("\"listening\"")
            .count(),
        1
    );
}

#[test]
fn closed_connections_leave_only_the_daemon() {
    let home = Home::new();
    for _ in 0..30 {
        let mut bridge = Bridge::new(&home);
        bridge.ask(initialize("2025-11-25"));
        assert!(bridge.close().is_empty());
    }
    if let Ok(processes) = fs::read_dir("/proc") {
        let marker = format!("LOREKEEP_DATA_DIR={}\0", home.data().display());
        let is_ours = |entry: &fs::DirEntry| {
            fs::read(entry.path().join("environ"))
                .is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(&marker))
        };
        let ours: Vec<_> =
            processes.flatten().filter(is_ours).map(|entry| entry.file_name()).collect();
        assert_eq!(ours, [home.pid().to_string().as_str()]);
    }
}

#[test]
fn the_bridge_carries_on_after_the_daemon_is_killed_or_stopped() {
    let home = Home::new();
    let mut bridge = Bridge::new(&home);
    bridge.tool("remember", json!({"content": "oak"}));
    home.kill_server();
    bridge.tool("remember", json!({"content": "elm"}));
    home.run(&["stop"]);
    home.start();
    assert!(bridge.tool("status", json!({})).starts_with("2 memories"));
}

#[test]
fn a_first_start_offline_answers_and_says_that_recall_is_by_keyword() {
    // It never answers, so a reply here shows that nothing waited for the download.
    let hub = Mock::new(|_| {
        loop {
            std::thread::park()
        }
    });
    let home =
        Home::with_model().with("HF_ENDPOINT", &hub.url).with("LOREKEEP_MODEL_DIR", "models");
    let mut bridge = Bridge::new(&home);
    assert_eq!(bridge.ask(initialize("2025-06-18"))["result"]["serverInfo"]["name"], "lorekeep");
    bridge.tool("remember", json!({"content": "The kettle is descaled monthly"}));
    let recalled = bridge.tool("recall", json!({"query": "kettle"}));
    assert!(
        recalled.contains("descaled") && recalled.contains("Keyword search only"),
        "{recalled}"
    );
    assert!(bridge.tool("status", json!({})).contains("1 pending"));
}

#[test]
fn with_debug_logging_stdout_is_only_json_rpc_and_logs_hold_no_text() {
    let home = Home::new().with("LOREKEEP_LOG", "trace").with("RUST_LOG", "trace");
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let calls = [
        tool_call("remember", json!({"content": "zebrafinch"})),
        tool_call("recall", json!({"query": "zebrafinch"})),
    ];
    let script =
        format!("{}\n{notification}\n\n{}\r\n{}", initialize("2025-06-18"), calls[0], calls[1]);
    fs::write(home.path().join("script"), script).unwrap();
    let output = home
        .command(&["mcp"])
        .stdin(fs::File::open(home.path().join("script")).unwrap())
        .output()
        .unwrap();
    let replies: Vec<Value> = String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(replies.len() == 3 && replies.iter().all(|reply| reply["jsonrpc"] == "2.0"));
    assert!(text_of(&replies[2]).contains("zebrafinch"));
    for log in [
        String::from_utf8(output.stderr).unwrap(),
        fs::read_to_string(home.data().join("daemon.log")).unwrap(),
    ] {
        assert!(log.contains("DEBUG") && !log.contains("zebrafinch"), "{log}");
        assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
    }
}

#[test]
fn no_input_ends_the_connection() {
    let home = Home::new();
    let mut bridge = Bridge::new(&home);
    let with_content = |content: &str| {
        tool_call("remember", json!({"content": "@"}))
            .to_string()
            .replace("\"@\"", content)
            .into_bytes()
    };
    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    let inputs = [
        (b"junk".to_vec(), Value::Null, "JSON"),
        (b"\xff\xfe".to_vec(), Value::Null, "JSON"),
        (b"42".to_vec(), Value::Null, "not a JSON-RPC request"),
        (b"[]".to_vec(), Value::Null, "batch"),
        (with_content(r#""half an emoji \ud83d""#), json!(1), "hex escape"),
        (with_content(&deep), json!(1), "nested"),
        (with_content(&format!("\"{}\"", "x".repeat(17 << 20))), json!(1), "16 MiB"),
        (
            rpc("tools/call", json!({"name": "recall", "arguments": [1]})).to_string().into(),
            json!(1),
            "object",
        ),
        (tool_call("remembr", json!({})).to_string().into(), json!(1), "Did you mean"),
    ];
    for (input, id, cause) in inputs {
        bridge.tell(input);
        let reply = bridge.hear();
        assert!(
            reply["id"] == id && reply["error"]["message"].as_str().unwrap().contains(cause),
            "{reply}"
        );
    }
    assert!(bridge.tool("status", json!({})).starts_with("0 memories"));
}

#[test]
fn the_newest_revision_needs_no_initialize() {
    let home = Home::new();
    let mut bridge = Bridge::new(&home);
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let discovered = bridge.ask(rpc("server/discover", json!({"_meta": meta})));
    assert_eq!(discovered["result"]["supportedVersions"].as_array().unwrap().len(), 5);
    let reply = bridge.ask(rpc("tools/call", json!({"_meta": meta, "name": "status"})));
    assert_eq!(reply["result"]["resultType"], "complete");
    let unknown = bridge.ask(rpc("tools/call", json!({"_meta": meta, "name": "é\r\nx: y"})));
    assert!(unknown["error"]["message"].as_str().unwrap().starts_with("Unknown tool"), "{unknown}");
}

#[test]
fn a_daemon_that_cannot_start_is_explained_to_the_client() {
    let home = Home::new();
    fs::create_dir(home.data()).unwrap();
    fs::write(home.data().join("lorekeep.db"), "not a database, but long enough to be read as one")
        .unwrap();
    let reply = Bridge::new(&home).ask(initialize("2025-06-18"));
    assert!(
        reply["error"]["message"].as_str().unwrap().contains("not a Lorekeep database"),
        "{reply}"
    );
}

#[test]
fn url_and_token_point_the_bridge_at_a_remote_server() {
    let server = Home::new();
    let http = server.start();
    let laptop =
        Home::new().with("LOREKEEP_URL", format!("{}/mcp", http.url)).with("LOREKEEP_TOKEN", TOKEN);
    Bridge::new(&laptop).tool("remember", json!({"content": "from afar"}));
    assert_eq!(http.get("/stats")["memories"], 1);
    assert!(!laptop.data().join("lorekeep.db").exists() && !laptop.has_on_disk("from afar"));
    let stranger = laptop.with("LOREKEEP_TOKEN", "wrong");
    assert!(
        Bridge::new(&stranger).ask(initialize("2025-06-18"))["error"]["message"]
            .as_str()
            .unwrap()
            .contains("token")
    );
    let proxy = Mock::new(|_| Response::new(502, "<html>Bad Gateway</html>"));
    assert!(stranger.with("LOREKEEP_URL", &proxy.url).fail(&["recall", "x"]).contains("502"));
}

#[test]
fn a_project_is_its_repository_from_any_clone_worktree_or_subfolder() {
    let home = Home::new();
    let git = |folder: &str, arguments: &str| {
        fs::create_dir_all(home.path().join(folder)).unwrap();
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.com",
            "-c",
            "commit.gpgsign=false",
        ]);
        succeed(
            git.args(arguments.split(' '))
                .current_dir(home.path().join(folder))
                .stdin(Stdio::null()),
        )
    };
    for arguments in ["init", "commit --allow-empty -m first", "worktree add ../api-feature"] {
        git("a/api", arguments);
    }
    for (folder, remote) in [
        ("one", "https://me:hunter2@example.com/Acme/Shop.git"),
        ("two", "git@example.com:acme/shop"),
    ] {
        git(folder, "init");
        git(folder, &format!("remote add origin {remote}"));
    }
    let project_of = |folder: &str| {
        fs::create_dir_all(home.path().join(folder)).unwrap();
        let mut bridge =
            Bridge::spawn(home.command(&["mcp"]).current_dir(home.path().join(folder)));
        bridge
            .tool("remember", json!({"content": "note"}))
            .lines()
            .next()
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned()
    };
    let projects =
        ["a/api", "a/api-feature", "a/api/src", "a/api-old", "b/api", "one", "two", "京都", "."]
            .map(project_of);
    assert_eq!(
        projects,
        ["api.", "api.", "api.", "api-old.", "b-api.", "shop.", "shop.", "京都.", "globally."]
    );
    assert!(!home.has_on_disk("hunter2"));
    let in_folder = |folder: &str, arguments: &[&str]| {
        succeed(home.command(arguments).current_dir(home.path().join(folder)))
    };
    in_folder("a/api/src", &["remember", "zebrafinch", "--path", "db.rs"]);
    let finds = |folder| in_folder(folder, &["recall", "zebrafinch"]).contains("src/db.rs");
    assert_eq!(
        ["a/api-feature", "a/api/src", "a/api-old", "b/api"].map(finds),
        [true, true, false, false]
    );
}

fn numbered(id: u64, content: &str) -> Value {
    let mut call = tool_call("remember", json!({"content": content}));
    call["id"] = id.into();
    call
}

fn cancellation(id: u64) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}

#[test]
fn every_call_is_answered_after_stdin_closes_however_slow_the_first_is() {
    let home = Home::new();
    let http = home.start();
    let database = rusqlite::Connection::open(home.data().join("lorekeep.db")).unwrap();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut bridge = Bridge::new(&home);
    (1..=5).for_each(|id| bridge.tell(numbered(id, &format!("note {id}")).to_string()));
    let closing = std::thread::spawn(|| bridge.close());
    std::thread::sleep(Duration::from_secs(11));
    database.execute_batch("COMMIT").unwrap();
    let replies = closing.join().unwrap().into_iter().map(|line| line.parse::<Value>().unwrap());
    let ids = replies.inspect(|reply| drop(text_of(reply))).map(|reply| reply["id"].clone());
    assert_eq!(Vec::from_iter(ids), [1, 2, 3, 4, 5]);
    assert_eq!(http.get("/stats")["memories"], 5);
}

#[test]
fn a_cancelled_call_is_not_answered_and_not_sent_if_it_was_waiting() {
    let gate = Arc::new(RwLock::new(()));
    let (for_server, closed) = (Arc::clone(&gate), gate.write().unwrap());
    let server = Mock::new(move |request| {
        drop(for_server.read());
        let reply = |call: &Value| json!({"jsonrpc": "2.0", "id": call["id"], "result": {}});
        let message = request.json();
        let batch = message.as_array().map(|calls| calls.iter().map(reply).collect());
        Response::new(200, batch.unwrap_or_else(|| reply(&message)).to_string())
    });
    let home = Home::new().with("LOREKEEP_URL", &server.url).with("LOREKEEP_TOKEN", TOKEN);
    let mut bridge = Bridge::new(&home);
    bridge.tell(numbered(1, "under way").to_string());
    eventually("the first call is sent", || server.requests().pop());
    let batch = json!([numbered(3, "cancelled in a batch"), numbered(4, "kept")]);
    for message in [numbered(2, "waiting"), batch].into_iter().chain([1, 2, 3, 9].map(cancellation))
    {
        bridge.tell(message.to_string());
    }
    // It is more than a pipe holds, so the cancellations have been read once it is written.
    bridge.tell(numbered(2, &"x".repeat(2 << 20)).to_string());
    drop(closed);
    let replies = Vec::from_iter(bridge.close().iter().map(|line| line.parse::<Value>().unwrap()));
    let reply = |id| json!({"jsonrpc": "2.0", "id": id, "result": {}});
    assert_eq!(replies, [json!([reply(4)]), reply(2)]);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn each_write_has_a_key_of_its_own_which_it_keeps_when_its_reply_is_lost() {
    let tries = AtomicUsize::new(0);
    let server = Mock::new(move |_| {
        let reply = Response::new(200, r#"{"jsonrpc": "2.0", "id": 1, "result": {}}"#);
        if tries.fetch_add(1, Ordering::SeqCst).is_multiple_of(2) {
            reply.cut_after(5)
        } else {
            reply
        }
    });
    let home = Home::new().with("LOREKEEP_URL", &server.url).with("LOREKEEP_TOKEN", TOKEN);
    let mut bridge = Bridge::new(&home);
    for _ in 0..2 {
        assert_eq!(bridge.ask(numbered(1, "yes"))["result"], json!({}));
        home.json(&["remember", "yes"]);
    }
    let requests = server.requests();
    let keys = Vec::from_iter(requests.iter().map(|sent| sent.header("idempotency-key").unwrap()));
    assert!(keys.len() == 8 && keys.chunks(2).all(|tries| tries[0] == tries[1]), "{keys:?}");
    assert_eq!(HashSet::<_>::from_iter(keys).len(), 4);
}
