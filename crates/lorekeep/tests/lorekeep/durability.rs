use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use lorekeep_testkit::eventually;
use serde_json::{Value, json};

use crate::support::{Home, Http};

/// Saves until the server dies, and returns the id and content of each save that it acknowledged.
fn write_until_cut_off(
    http: &Http,
    name: &str,
    batch: usize,
    count: &AtomicUsize,
) -> Vec<(String, String)> {
    let mut acknowledged = Vec::new();
    loop {
        let contents: Vec<_> =
            (0..batch).map(|item| format!("note {name}x{}", acknowledged.len() + item)).collect();
        let memories: Vec<_> = contents.iter().map(|content| json!({"content": content})).collect();
        let (path, body) = if batch == 1 {
            ("/api/v1/memories", memories[0].clone())
        } else {
            ("/api/v1/memories/batch", json!({"memories": memories}))
        };
        let reply = http
            .open("POST", path, body.to_string().as_bytes())
            .and_then(|mut reply| reply.body_mut().read_json::<Value>());
        let Ok(reply) = reply else { return acknowledged };
        let results = reply["results"].as_array().cloned().unwrap_or_else(|| vec![reply]);
        acknowledged.extend(
            results.iter().map(|result| result["id"].as_str().unwrap().to_owned()).zip(contents),
        );
        count.fetch_add(1, Ordering::SeqCst);
    }
}

#[test]
fn every_acknowledged_save_survives_repeated_kills() {
    let (home, mut acknowledged) = (Home::with_model(), Vec::new());
    for round in 0..8 {
        let (http, count) = (&home.start(), &AtomicUsize::new(0));
        std::thread::scope(|scope| {
            let writers = [1, 1, 1, 7].into_iter().enumerate().map(|(writer, batch)| {
                scope.spawn(move || {
                    write_until_cut_off(http, &format!("r{round}w{writer}"), batch, count)
                })
            });
            let writers: Vec<_> = writers.collect();
            eventually("the writers are under way", || {
                (count.load(Ordering::SeqCst) > 8 + 3 * round).then_some(())
            });
            home.kill_server();
            acknowledged.extend(writers.into_iter().flat_map(|writer| writer.join().unwrap()));
        });
    }
    let http = home.start();
    for (id, content) in &acknowledged {
        assert_eq!(http.get(&format!("/memories/{id}"))["content"], *content);
        assert_eq!(
            http.api("POST", "/search", json!({"query": format!("\"{content}\"")}))["hits"][0]["id"],
            *id
        );
    }
    home.wait_until_embedded();
    home.run(&["stop"]);
    let database = rusqlite::Connection::open(home.data().join("lorekeep.db")).unwrap();
    assert_eq!(
        database.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(),
        "ok"
    );
    let unembedded = "SELECT COUNT(*) FROM chunks WHERE id NOT IN (SELECT chunk_id FROM vectors)";
    assert_eq!(database.query_row(unembedded, [], |row| row.get::<_, i64>(0)).unwrap(), 0);
}

#[test]
fn a_save_waits_for_another_programs_write_lock_while_recall_goes_on() {
    let home = Home::new();
    let http = home.start();
    http.api("POST", "/memories", json!({"content": "oak"}));
    let database = rusqlite::Connection::open(home.data().join("lorekeep.db")).unwrap();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    std::thread::scope(|scope| {
        let save = scope.spawn(|| http.api("POST", "/memories", json!({"content": "elm"})));
        std::thread::sleep(Duration::from_secs(2));
        assert_eq!(
            http.api("POST", "/search", json!({"query": "oak"}))["hits"][0]["excerpt"],
            "oak"
        );
        assert!(!save.is_finished());
        database.execute_batch("COMMIT").unwrap();
        assert_eq!(save.join().unwrap()["status"], "created");
    });
}

#[cfg(target_os = "linux")]
mod at_the_file_size_limit {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
    use serde_json::json;

    use crate::support::{BINARY, Home, tool_call};

    #[test]
    fn writes_are_refused_until_there_is_room_again() {
        let home = Home::new();
        let (http, pid) = (home.start(), home.pid());
        let limit = |current| {
            let limit = Rlimit { current, ..getrlimit(Resource::Fsize) };
            prlimit(Pid::from_raw(pid as i32), Resource::Fsize, limit).unwrap();
        };
        let note = |number| json!({"content": format!("oak {number} {}", "leaf ".repeat(2000))});
        let save = |number| http.send("POST", "/api/v1/memories", note(number).to_string());
        limit(Some(2 << 20));
        let saved = (0..1000).take_while(|number| save(*number).0 == 200).count();
        // No file takes another byte, the log included.
        limit(Some(0));
        let (status, refusal) = save(saved);
        assert_eq!((status, &refusal["error"]["code"]), (503, &json!("unavailable")));
        assert_eq!(http.mcp(tool_call("remember", note(saved)))["result"]["isError"], true);
        assert_eq!(http.send("POST", "/api/v1/backups", "{}").0, 503);
        assert!(http.tool("recall", json!({"query": "oak"})).contains("leaf"));
        assert_eq!(http.get("/stats")["memories"], saved);
        limit(getrlimit(Resource::Fsize).current);
        assert_eq!(save(saved).1["status"], "created");
        assert_eq!(home.pid(), pid);
        home.kill_server();
        assert_eq!(home.start().get("/stats")["memories"], saved + 1);
    }

    #[test]
    fn a_command_fails_and_says_why() {
        let mut home = Home::new();
        home.run(&["remember", "oak"]);
        home.binary = "/bin/sh".into();
        let limited = |words: &str| format!("ulimit -f 0; exec '{BINARY}' {words}");
        for words in ["export --out all.ndjson", "backup --out all.db", "list > listed"] {
            let said = home.fail(&["-c", &limited(words)]);
            assert!(said.contains("too large"), "{words}: {said}");
        }
        home.fail(&["-c", &limited("export --out all.ndjson 2> said")]);
        home.run(&["-c", &limited("hook codex 2> said")]);
        assert!(!home.path().join("all.ndjson").exists());
    }
}
