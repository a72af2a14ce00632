//! Real servers on one PostgreSQL, and moving a store there and back.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use lorekeep_testkit::{Cluster, TestDatabase, eventually, run_sql};
use serde_json::{Value, json};

use crate::support::{Home, Http};

const DATABASE_URL: &str = "LOREKEEP_DATABASE_URL";

/// Saves until told to stop, in batches and singly, and notes each memory that was acknowledged.
fn load(http: &Http, name: &str, acknowledged: &Mutex<Vec<(Value, Value)>>, is_over: &AtomicBool) {
    for round in (0..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
        let note = |n| json!({"content": format!("Parcel {name}{round}x{n} left the depot"), "kind": "event"});
        let notes: Vec<_> = (0..if round % 2 == 0 { 10 } else { 1 }).map(note).collect();
        let (path, body) = match &notes[..] {
            [only] => ("/api/v1/memories", only.clone()),
            all => ("/api/v1/memories/batch", json!({"memories": all})),
        };
        let answer = http.open("POST", path, body.to_string().as_bytes());
        match answer.and_then(|mut reply| {
            Ok((reply.status().as_u16(), reply.body_mut().read_json::<Value>()?))
        }) {
            Ok((200, reply)) => {
                let results = reply["results"].as_array().cloned().unwrap_or(vec![reply]);
                let pairs = results
                    .iter()
                    .zip(&notes)
                    .map(|(saved, note)| (saved["id"].clone(), note["content"].clone()));
                acknowledged.lock().unwrap().extend(pairs);
            }
            Ok((status, reply)) => assert_eq!(
                (status, &reply["error"]["code"]),
                (503, &json!("unavailable")),
                "{reply}"
            ),
            Err(_) => {}
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

/// Ends the load even if the test fails.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
#[ignore = "needs PostgreSQL's programs"]
fn own_server_and_a_replica_are_killed_under_load_and_nothing_acknowledged_is_lost() {
    let cluster = Cluster::started();
    let (url, homes) =
        (cluster.url(), [(); 2].map(|()| Home::with_model().with(DATABASE_URL, cluster.url())));
    let [doomed, survivor] = std::thread::scope(|scope| {
        homes.each_ref().map(|home| scope.spawn(|| home.start())).map(|start| start.join().unwrap())
    });
    homes.iter().for_each(Home::wait_until_embedded);
    // Unlike a count of rows, this sees a result that is applied again and comes to nothing.
    run_sql(
        &url,
        "CREATE TABLE applied (chunk_id BIGINT);
         CREATE FUNCTION note() RETURNS trigger AS 'BEGIN INSERT INTO public.applied VALUES (NEW.chunk_id); RETURN NEW; END' LANGUAGE plpgsql;
         CREATE TRIGGER noted BEFORE INSERT ON lorekeep.vectors FOR EACH ROW EXECUTE FUNCTION note()",
    );
    let first = doomed.api("POST", "/memories", json!({"content": "The bicycle has a flat tyre"}))
        ["id"]
        .clone();
    assert_eq!(
        survivor.api("POST", "/search", json!({"query": "puncture"}))["hits"][0]["id"],
        first
    );

    let (acknowledged, is_over) = (Mutex::new(Vec::new()), AtomicBool::new(false));
    let more_are_saved = || {
        let before = acknowledged.lock().unwrap().len();
        eventually("more are saved", || {
            (acknowledged.lock().unwrap().len() > before + 100).then_some(())
        });
    };
    std::thread::scope(|scope| {
        let _ending = Ending(&is_over);
        for (http, name) in [(&doomed, "a"), (&doomed, "b"), (&survivor, "c")] {
            scope.spawn(|| load(http, name, &acknowledged, &is_over));
        }
        more_are_saved();
        eventually("jobs are claimed", || {
            run_sql(&url, "SELECT 1 FROM lorekeep.jobs WHERE claim > 0 HAVING COUNT(*) > 0")
        });
        homes[0].kill_server();
        more_are_saved();
        cluster.crash();
        assert_eq!(
            (survivor.send("GET", "/ready", "").0, survivor.send("GET", "/health", "").0),
            (503, 200)
        );
        let refused = survivor.open("POST", "/api/v1/search", b"{}").unwrap();
        assert!(refused.status() == 503 && refused.headers().contains_key("retry-after"));
        cluster.start();
        more_are_saved();
    });

    assert_eq!(survivor.send("GET", "/ready", "").0, 200);
    homes[1].wait_until_embedded();
    for (id, content) in acknowledged.into_inner().unwrap() {
        assert_eq!(
            survivor.get(&format!("/memories/{}", id.as_str().unwrap()))["content"],
            content
        );
    }
    let count = |what: &str| run_sql(&url, &format!("SELECT COUNT(*) FROM {what}")).unwrap();
    let memories = count("lorekeep.memories");
    for each_once in ["lorekeep.live_chunks", "lorekeep.vectors", "lorekeep.signs", "applied"] {
        assert_eq!(count(each_once), memories, "{each_once}");
    }
    assert!(!homes[1].has_on_disk("hunter2"));
}

fn everything(http: &Http) -> Vec<Value> {
    let mut replies =
        ["/memories?state=all", "/graph", "/sessions", "/conflicts", "/projects", "/tokens"]
            .map(|path| http.get(path))
            .to_vec();
    let ids = replies[0]["memories"]
        .as_array()
        .unwrap()
        .iter()
        .map(|memory| memory["id"].as_str().unwrap().to_owned());
    let versions: Vec<_> = ids.map(|id| http.get(&format!("/memories/{id}/versions"))).collect();
    replies.extend(versions);
    replies.push(http.api(
        "POST",
        "/search",
        json!({"query": "puncture on staging", "explain": true}),
    ));
    replies
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_store_moves_to_postgresql_and_back_whole() {
    let (database, home) = (TestDatabase::postgres(), Home::with_model());
    let (url, http) = (database.url(), home.start().with("lorekeep-project", "shop"));
    home.wait_until_embedded();
    let token = home.run(&["token", "create", "ci", "--projects", "shop"]);
    for content in [
        "The bicycle has a flat tyre",
        "Staging listens on 8081",
        "Staging listens on 8082",
        "nul \0 京都",
    ] {
        let saved = http.api(
            "POST",
            "/memories",
            json!({"content": content, "about": "depot", "thread": "t", "path": "a/b.rs"}),
        );
        let path = format!("/memories/{}", saved["id"].as_str().unwrap());
        http.api("PATCH", &path, json!({"tags": "x"}));
        if content.starts_with("nul") {
            http.api("DELETE", &path, Value::Null);
        }
    }
    http.tool("relate", json!({"from": "depot", "relation": "has", "to": "van"}));
    http.tool("session_end", json!({"summary": "Done", "handoff": "Go on"}));
    home.wait_until_embedded();
    let before = everything(&home.start());

    assert!(home.run(&["migrate", "--to", &url]).starts_with("Copied 6 memories"));
    assert!(
        home.fail(&["start"]).contains("Set database_url"),
        "or an agent would open the old store"
    );
    home.write_config(format!("database_url = \"{url}&application_name=mine\""));
    let elsewhere = TestDatabase::postgres();
    assert!(home.fail(&["start", "--database-url", &elsewhere.url()]).contains("another store"));
    let on_postgres = home.start();
    home.wait_until_embedded();
    assert_eq!(everything(&on_postgres), before);
    let with_token = Http::new(&on_postgres.url, token.trim());
    assert_eq!(
        with_token.api("POST", "/memories", json!({"content": "Saved on the server"}))["project"],
        "shop"
    );
    let before = everything(&on_postgres);

    let other = Home::new();
    other.run(&["remember", "another store"]);
    assert!(other.fail(&["migrate", "--to", &url]).contains("server is running on the target"));
    assert!(other.fail(&["start", "--database-url", &url]).contains("lorekeep migrate"));

    assert!(home.run(&["migrate", "--to", "sqlite"]).contains("lorekeep.db.old-1"));
    assert!(other.fail(&["migrate", "--to", &url]).contains("already holds a store"));
    assert!(
        home.fail(&["migrate", "--to", "sqlite"]).contains("already in"),
        "or it would replace the newer store"
    );
    home.write_config("");
    let back = home.start();
    home.wait_until_embedded();
    assert_eq!(everything(&back), before);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn writes_that_wait_for_the_lock_hold_up_no_read() {
    let database = TestDatabase::postgres();
    let (url, home) = (database.url(), Home::new().with(DATABASE_URL, database.url()));
    let http = home.start();
    run_sql(&url, "CREATE TABLE released ()");
    // It holds the lock until it is told to let go.
    let holder = "DO $$ BEGIN
        PERFORM pg_advisory_xact_lock(1819243109, hashtext(current_schema()));
        WHILE NOT EXISTS (SELECT FROM released) LOOP PERFORM pg_sleep(0.02); END LOOP; END $$";
    let locks = |granted| {
        let ours = "locktype = 'advisory' AND objid = CAST(hashtext(current_schema()) AS oid)";
        run_sql(&url, &format!("SELECT 1 FROM pg_locks WHERE {ours} AND granted = {granted}"))
    };
    std::thread::scope(|scope| {
        scope.spawn(|| run_sql(&url, holder));
        eventually("the lock is held", || locks(true));
        let http = &http;
        let saves: Vec<_> = (0..60)
            .map(|n| scope.spawn(move || http.api("POST", "/memories", json!({"content": n}))))
            .collect();
        eventually("a save waits", || locks(false));
        let reads: Vec<_> = (0..20)
            .map(|_| (http.get("/stats")["memories"].clone(), http.send("GET", "/ready", "").0))
            .collect();
        let has_ended = saves.iter().any(|save| save.is_finished());
        run_sql(&url, "INSERT INTO released DEFAULT VALUES");
        assert!(!has_ended && reads.iter().all(|read| *read == (json!(0), 200)));
    });
    assert_eq!(http.get("/stats")["memories"], 60);
}

#[test]
#[ignore = "needs PostgreSQL's programs and PgBouncer"]
fn own_server_behind_pgbouncer_can_be_reindexed_and_restored() {
    let cluster = Cluster::started();
    let pooler = cluster.pooler();
    let home = Home::new()
        .with(DATABASE_URL, format!("{}?gssencmode=disable&client_encoding=UTF8", pooler.url));
    let http = home.start();
    // This makes the pooler open several connections, each of which keeps the server's name.
    std::thread::scope(|scope| {
        for number in 0..8 {
            let (http, note) =
                (&http, json!({"content": format!("Parcel {number} left the depot")}));
            scope.spawn(move || http.api("POST", "/memories", note));
        }
    });
    let backup = home.path().join("copy.db");
    home.run(&["backup", "--out", backup.to_str().unwrap()]);
    home.run(&["remember", "This one is too late"]);
    home.run(&["reindex"]);
    home.run(&["restore", backup.to_str().unwrap()]);
    assert_eq!(home.json(&["recall", "depot"])["hits"].as_array().unwrap().len(), 8);
    assert_eq!(home.json(&["status"])["memories"], 8);
}

#[test]
#[ignore = "needs PostgreSQL's programs"]
fn own_server_hears_nothing_from_an_idle_replica_which_a_call_wakes() {
    let cluster = Cluster::create();
    cluster.configure("log_statement = 'all'");
    cluster.start();
    let home = Home::with_model().with(DATABASE_URL, cluster.url());
    let http = home.start();
    http.api("POST", "/memories", json!({"content": "The bicycle has a flat tyre"}));
    home.wait_until_embedded();
    // This is longer than any background thread waits between two looks.
    let statements = || cluster.log().matches("BEGIN").count();
    eventually("the database is left alone", || {
        let before = statements();
        std::thread::sleep(std::time::Duration::from_secs(6));
        (statements() == before).then_some(())
    });
    run_sql(
        &cluster.url(),
        "INSERT INTO lorekeep.jobs (kind, memory_id, run_at) SELECT 'embed', id, 0 FROM lorekeep.memories",
    );
    home.wait_until_embedded();
}
