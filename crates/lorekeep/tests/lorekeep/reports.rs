//! Session logs, findings about code, and the state of linked folders.

use std::fs;

use lorekeep_testkit::eventually;
use serde_json::{Value, json};

use crate::hooks::context;
use crate::support::{Home, Http, TOKEN, first_id, heading, tool_call};

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn logs(reader: &Http) -> Vec<Value> {
    list(&reader.get("/session-logs?project=*")["logs"]).to_vec()
}

fn entries(reader: &Http, log: &Value) -> Vec<Value> {
    let page = reader.get(&format!("/session-logs/{}?limit=200", log["id"]));
    list(&page["entries"]).iter().rev().cloned().collect()
}

/// Words each entry as its event and its ids, the oldest first.
fn events(reader: &Http, log: &Value) -> Vec<String> {
    let words = |entry: &Value| {
        let ids = list(&entry["memories"]).iter().map(|memory| &memory["id"]);
        let words = [&entry["event"]].into_iter().chain(ids).map(|word| word.as_str().unwrap());
        Vec::from_iter(words).join(" ")
    };
    entries(reader, log).iter().map(words).collect()
}

fn token(admin: &Http, request: Value) -> Http {
    Http::new(&admin.url, admin.api("POST", "/tokens", request)["token"].as_str().unwrap())
}

#[test]
fn a_conversations_hooks_and_tools_share_one_log_of_what_it_was_really_given() {
    let home = Home::new();
    let http = home.start();
    let shop = home.repository("shop", &["src/db.rs", "src/old.rs"]);
    let pin = shop.remember(&["Prices are in cents", "--pinned"]);
    let on_file = shop.remember(&["Use the read pool", "--path", "src/db.rs"]);
    let gone = shop.remember(&["Flush src/old.rs first", "--kind", "decision"]);
    shop.git("rm --quiet src/old.rs");
    shop.commit();

    let briefing = shop.hook("claude-code", "SessionStart", json!({}));
    let read =
        json!({"tool_name": "Read", "tool_input": {"file_path": shop.root.join("src/db.rs")}});
    shop.hook("claude-code", "PreToolUse", read.clone());
    shop.hook("claude-code", "PreToolUse", read);
    shop.hook("claude-code", "SubagentStart", json!({"agent_id": "helper"}));
    let mut agent = shop.agent();
    let recalled = agent.tool("recall", json!({"query": "flush zebrafinch"}));
    agent.tool("recall", json!({"query": "cents"}));
    let saved = agent.tool("remember", json!({"content": "Refunds take a week"}));
    let saved = first_id(&saved);
    agent.tool("forget", json!({"id": saved}));

    let log = &logs(&http)[0];
    let expected = [
        format!("briefing {pin}"),
        format!("file_hook {on_file}"),
        format!("subagent_hook {pin}"),
        format!("recall {gone}"),
        format!("recall {pin}"),
        format!("save {saved}"),
        format!("deletion {saved}"),
    ];
    assert_eq!((events(&http, log), &log["project"]), (expected.to_vec(), &json!("shop")));
    let tokens = Vec::from_iter(entries(&http, log).iter().map(|entry| entry["tokens"].clone()));
    assert_eq!(
        [&tokens[0], &tokens[3]],
        [context(&briefing), &recalled].map(|text| json!(text.len().div_ceil(4))).each_ref()
    );
    assert!(!home.has_on_disk("zebrafinch"), "a query was stored");

    shop.hook("claude-code", "SessionStart", json!({"session_id": "two"}));
    assert_eq!(events(&http, &logs(&http)[0]), expected[..1]);
}

#[test]
fn a_session_begins_a_log_and_takes_it_along_when_it_is_erased() {
    let home = Home::new();
    let http = home.start();
    let quiet = http.with("lorekeep-log", "off");
    let id = quiet.tool("remember", json!({"content": "Moor at pier four", "project": "oak"}));
    quiet.tool("recall", json!({"query": "pier"}));
    assert!(logs(&http).is_empty());

    let start = |task| {
        http.api("POST", "/sessions", json!({"project": "oak", "task": task}))["session"].take()
    };
    let [first, second] = ["Dock", "Undock"].map(start);
    http.send(
        "POST",
        "/compat/chatgpt/mcp",
        tool_call("search", json!({"query": "pier"})).to_string(),
    );
    let of = |session: &Value| {
        http.get(&format!("/session-logs?session={}", session.as_str().unwrap()))["logs"][0].take()
    };
    let [briefing, recall] =
        ["briefing", "recall"].map(|event| format!("{event} {}", first_id(&id)));
    assert_eq!(events(&http, &of(&first)), std::slice::from_ref(&briefing));
    assert_eq!(
        (events(&http, &of(&second)), &of(&second)["task"]),
        (vec![briefing, recall], &json!("Undock"))
    );

    http.api("DELETE", &format!("/sessions/{}", first.as_str().unwrap()), Value::Null);
    assert_eq!(logs(&http).len(), 1);
}

#[test]
fn a_log_keeps_its_latest_entries_and_a_project_its_latest_logs() {
    let home = Home::new().with("LOREKEEP_RATE_LIMIT", "0");
    let http = home.start();
    let report = |name: &str, tokens: usize| {
        http.with("lorekeep-conversation", name).api(
            "POST",
            "/reports",
            json!({"event": "recall", "tokens": tokens}),
        );
    };
    (0..101).for_each(|number| report(&number.to_string(), 1));
    (1..=502).for_each(|tokens| report("long", tokens));
    let all = list(&http.get("/session-logs?limit=200")["logs"]).to_vec();
    let (mut kept, mut cursor) = (Vec::new(), json!(""));
    while let Some(after) = cursor.as_str() {
        let mut page =
            http.get(&format!("/session-logs/{}?limit=200&cursor={after}", all[0]["id"]));
        kept.extend(list(&page["entries"]).iter().map(|entry| entry["tokens"].as_u64().unwrap()));
        cursor = page["next_cursor"].take();
    }
    assert_eq!((all.len(), kept), (100, Vec::from_iter((3..=502).rev())));
}

#[test]
fn a_log_shows_its_reader_only_what_they_could_read_anyway() {
    let home = Home::new();
    let admin = home.start();
    let ana = token(&admin, json!({"name": "ana", "user": "ana"}));
    let shared =
        home.json(&["remember", "The ferry leaves at noon", "--project", "oak"])["id"].take();
    home.run(&[
        "remember",
        "The ferry makes me seasick",
        "--project",
        "oak",
        "--audience",
        "private",
    ]);
    assert_eq!(list(&home.json(&["recall", "ferry", "--project", "oak"])["hits"]).len(), 2);
    ana.tool("recall", json!({"query": "ferry"}));

    let ([owners], shared) = (<[_; 1]>::try_from(logs(&admin)).unwrap(), shared.as_str().unwrap());
    assert_eq!(events(&admin, &owners), [format!("save {shared}"), format!("recall {shared}")]);
    let anas = &logs(&ana)[0];
    assert_eq!(
        (&anas["by"]["user"], events(&ana, anas)),
        (&json!("ana"), vec![format!("recall {shared}")])
    );
    assert_eq!(admin.send("GET", &format!("/api/v1/session-logs/{}", anas["id"]), "").0, 404);

    admin.api("DELETE", "/users/ana", Value::Null);
    admin.api("POST", "/projects", json!({"name": "elm"}));
    admin.api("POST", "/projects/oak/merge", json!({"into": "elm"}));
    assert_eq!(logs(&admin)[0]["project"], "elm");
    admin.api("DELETE", "/projects/elm?purge=true", Value::Null);
    assert!(logs(&admin).is_empty());
}

/// Words each open finding as its memory's id and its state.
fn findings(reader: &Http) -> Vec<String> {
    let words = |own: &Value| {
        [&own["memory"]["id"], &own["check"]["state"]].map(|word| word.as_str().unwrap()).join(" ")
    };
    let mut all =
        Vec::from_iter(list(&reader.get("/findings?project=*")["findings"]).iter().map(words));
    all.sort_by_key(|words| words.split(' ').nth(1).map(str::to_owned));
    all
}

#[test]
fn a_finding_waits_until_its_note_or_its_code_is_put_right() {
    let home = Home::new();
    let http = home.start();
    let shop = home.repository("shop", &["a.rs", "b.rs", "c.rs", "d.rs"]);
    let [reverted, confirmed, reworded, replaced] = ["a.rs", "b.rs", "c.rs", "d.rs"]
        .map(|path| shop.remember(&[&format!("Mind {path}"), "--path", path]));
    ["a.rs", "b.rs", "c.rs", "d.rs"].iter().for_each(|path| shop.edit(path, ", 3);", ", 33);"));
    shop.commit();
    assert!(findings(&http).is_empty(), "the server reads no working tree");
    shop.agent().tool("inspect", json!({"id": reverted}));
    assert_eq!(findings(&http), [format!("{reverted} changed")]);
    shop.run(&["check"]);
    assert_eq!(findings(&http).len(), 4);
    assert!(
        findings(&token(&http, json!({"name": "ana", "user": "ana"}))).is_empty(),
        "her checkout is her own"
    );

    shop.edit("a.rs", ", 33);", ", 3);");
    shop.run(&["inspect", &reverted]);
    shop.run(&["revise", &confirmed, "--still-holds"]);
    http.tool("revise", json!({"id": reworded, "content": "Leave it"}));
    http.tool("remember", json!({"content": "No more", "project": "shop", "supersedes": replaced}));
    assert_eq!(findings(&http), [""; 0]);
    let (status, refusal) = http.send("POST", &format!("/api/v1/findings/{reworded}/reopen"), "");
    assert_eq!(status, 409, "{refusal}");
}

#[test]
fn saying_from_afar_that_a_note_holds_clears_its_mark_and_can_be_taken_back() {
    let home = Home::new();
    let http = home.start();
    let shop = home.repository("shop", &["a.rs", "b.rs", "c.rs"]);
    let ids = ["a.rs", "b.rs", "c.rs"].map(|path| shop.remember(&["Mind the gap", "--path", path]));
    let [changed, gone, moved] = &ids;
    shop.edit("a.rs", ", 3);", ", 33);");
    shop.git("rm --quiet b.rs");
    shop.rename("c.rs", "lib/c.rs");
    shop.commit();
    shop.run(&["check"]);
    let (before, found) = (shop.run(&["check"]), findings(&http));
    assert_eq!(
        found,
        [format!("{changed} changed"), format!("{gone} gone"), format!("{moved} moved")]
    );

    for (id, path, clear) in
        [(changed, None, None), (gone, None, Some("path")), (moved, Some("lib/c.rs"), None)]
    {
        http.api(
            "PATCH",
            &format!("/memories/{id}"),
            json!({"still_holds": true, "path": path, "clear": clear}),
        );
    }
    let after = shop.run(&["check", "--all"]);
    assert!([changed, moved].iter().all(|id| heading(&after, id).ends_with("current")), "{after}");
    assert_eq!(findings(&http), [""; 0], "{after}");

    for id in &ids {
        http.api("POST", &format!("/findings/{id}/reopen"), Value::Null);
    }
    assert_eq!((findings(&http), shop.run(&["check"])), (found, before));
    assert_eq!(http.get(&format!("/memories/{gone}"))["scope"], "file");
}

#[test]
fn a_note_with_two_findings_is_settled_one_after_the_other() {
    let home = Home::new();
    let http = home.start();
    let shop = home.repository("shop", &["a.rs", "b.rs"]);
    let id = shop.remember(&["Coupons are validated with b.rs", "--path", "a.rs"]);
    shop.rename("a.rs", "lib/a.rs");
    shop.git("rm --quiet b.rs");
    shop.commit();
    for (state, change) in
        [("gone", json!({"still_holds": true})), ("moved", json!({"path": "lib/a.rs"}))]
    {
        shop.run(&["check"]);
        assert_eq!(findings(&http), [format!("{id} {state}")]);
        http.api("PATCH", &format!("/memories/{id}"), change);
        assert_eq!(findings(&http), [""; 0]);
    }
    assert!(heading(&shop.run(&["check", "--all"]), &id).ends_with("lib/a.rs current"));
}

#[test]
fn a_linked_folder_reports_its_state_until_it_is_unlinked() {
    let server = Home::new();
    let http = server.start();
    let laptop = Home::new().with("LOREKEEP_URL", &http.url).with("LOREKEEP_TOKEN", TOKEN);
    let notes = ["a", "b"].map(|name| laptop.path().join(format!("vault/{name}.md")));
    fs::create_dir(laptop.path().join("vault")).unwrap();
    notes.iter().for_each(|file| fs::write(file, file.to_str().unwrap()).unwrap());
    let folders = || http.get("/linked-folders")["folders"].take();
    // A report that the server is slow to take is given up.
    let after_a_sync = |is_expected: fn(&Value) -> bool| {
        eventually("the state is reported", || {
            laptop.command(&["sync"]).output().unwrap();
            Some(folders()[0].take()).filter(is_expected)
        })
    };

    laptop.run(&["link", "vault", "--project", "oak"]);
    let folder = after_a_sync(|own| own["summary"] == "2 unchanged");
    assert_eq!(
        [&folder["project"], &folder["mode"], &folder["warnings"]],
        [&json!("oak"), &json!("follow"), &json!([])]
    );
    assert!(logs(&http).is_empty(), "a sync is no agent");
    notes.iter().for_each(|file| fs::remove_file(file).unwrap());
    let folder = after_a_sync(|own| own["warnings"] != json!([]));
    assert!(folder["warnings"][0].as_str().unwrap().starts_with("2 files are missing"));

    laptop.run(&["unlink", "vault"]);
    eventually("it leaves the list", || (folders() == json!([])).then_some(()));
}
