//! `export` and `import`.

use std::fs;

use serde_json::{Value, json};

use crate::support::Home;

fn path(home: &Home, name: &str) -> String {
    home.path().join(name).display().to_string()
}

#[test]
fn links_pins_versions_and_times_come_through_and_what_was_purged_does_not() {
    let (source, target) = (Home::new(), Home::new());
    let http = source.start();
    let save =
        |memory: Value| http.api("POST", "/memories", memory)["id"].as_str().unwrap().to_owned();
    let first =
        save(json!({"content": "First", "at": "2020-02-29", "project": "oak", "about": ["cart"]}));
    let second =
        save(json!({"content": "Second", "project": "oak", "supersedes": first, "pinned": true}));
    let third = save(
        json!({"content": "Third", "project": "oak", "supersedes": second, "about": ["cart"]}),
    );
    source.run(&["revise", &third, "Third, reworded"]);
    source.run(&["relate", "cart", "calls", "ledger", "--project", "oak"]);
    source.run(&[
        "purge",
        &save(json!({"content": "zebrafinch", "project": "oak", "about": ["cart"]})),
    ]);
    assert_eq!(source.json(&["export", "--out", "all.ndjson"])["memories"], 3);
    let file = path(&source, "all.ndjson");
    assert!(!fs::read_to_string(&file).unwrap().contains("zebrafinch"));

    assert_eq!(target.json(&["import", &file, "--dry-run"])["memories"], 3);
    assert_eq!(target.json(&["import", &file])["memories_created"], 3);
    assert_eq!(target.json(&["import", &file])["memories_existing"], 3);
    for id in [&first, &second, &third] {
        for command in ["inspect", "history"] {
            assert_eq!(target.run(&[command, id]), source.run(&[command, id]));
        }
    }
    assert_eq!(target.run(&["explore", "cart"]), source.run(&["explore", "cart"]));
}

#[test]
fn a_part_holds_nothing_of_the_rest_and_imports_by_itself() {
    let source = Home::new();
    let http = source.start();
    let save = |memory: Value| http.api("POST", "/memories", memory)["id"].take();
    let old =
        save(json!({"content": "Old", "project": "oak", "at": "2020-02-29", "about": ["cart"]}));
    save(
        json!({"content": "New", "project": "oak", "supersedes": old, "tags": ["ship"], "about": ["cart"]}),
    );
    save(json!({"content": "Global", "tags": ["ship"]}));
    save(json!({"content": "zebrafinch", "project": "zebrafinch", "about": ["zebrafinch"]}));
    source.run(&["relate", "cart", "calls", "ledger", "--project", "oak"]);
    source.run(&["relate", "zebrafinch", "eats", "seed", "--project", "zebrafinch"]);
    source.run(&["relate", "zebrafinch one", "eats", "seed", "--project", "global"]);
    let part = |filters: &[&str]| {
        let (target, text) =
            (Home::new(), source.run(&[&["export", "--out", "-"], filters].concat()));
        assert!(!text.contains("zebrafinch"), "{text}");
        fs::write(target.path().join("part"), text).unwrap();
        target.run(&["import", "part"]);
        target
    };
    let oak = part(&["--project", "oak"]);
    let old = old.as_str().unwrap();
    for command in [&["inspect", old][..], &["explore", "cart", "--project", "oak"]] {
        assert_eq!(oak.run(command), source.run(command));
    }
    assert_eq!(oak.texts(), ["New", "Old"]);
    assert_eq!(part(&["--tags", "ship"]).texts(), ["Global", "New"]);
    assert_eq!(part(&["--project", "oak", "--until", "2021-01-01"]).texts(), ["Old"]);
    let markdown = ["export", "--format", "markdown", "--out", "notes", "--project", "global"];
    assert_eq!(source.json(&markdown)["memories"], 1);

    assert!(source.fail(&["export", "--out", "none", "--project", "elm"]).contains("elm"));
    assert!(source.fail(&["export", "--out", "none", "--project", ""]).contains("project"));
    assert!(!source.path().join("none").exists());
}

#[test]
fn an_export_from_a_repository_is_still_of_the_whole_store() {
    let home = Home::new();
    home.run(&["remember", "Elsewhere", "--project", "elm"]);
    let folder = home.repository("oak", &["cart.rs"]);
    folder.remember(&["Here"]);
    assert_eq!(folder.json(&["export", "--out", "all"])["memories"], 2);
}

#[test]
fn a_cut_or_altered_file_is_refused_at_its_line_and_nothing_changes() {
    let (source, target) = (Home::new(), Home::new());
    source.load(1100);
    let whole = source.run(&["export", "--out", "-"]);
    let cut: Vec<_> = whole.lines().take(1050).collect();
    for (text, line) in
        [(whole.replace("Parcel1090 ", "Packet1090 "), 1092), (cut.join("\n"), 1051)]
    {
        fs::write(target.path().join("bad"), text).unwrap();
        assert!(target.fail(&["import", "bad"]).contains(&format!("line {line}:")));
    }
    assert_eq!(target.contents(), [""; 0]);
}

#[test]
fn an_imported_policy_never_reaches_memories_that_were_there() {
    let [source, empty, used] = [(); 3].map(|()| Home::new());
    source.run(&["policy", "create", "--project", "*", "--days", "1"]);
    source.run(&["export", "--out", "all"]);
    used.load(1);
    for (target, policies) in [(empty, 1), (used, 0)] {
        assert_eq!(
            target.json(&["import", &path(&source, "all")])["policies_skipped"],
            1 - policies
        );
        assert_eq!(
            target.json(&["policy", "list"])["policies"].as_array().unwrap().len(),
            policies
        );
    }
}

#[test]
fn sixty_thousand_notes_are_counted_exactly_after_a_kill_midway() {
    const BATCHES: usize = 60;
    let home = Home::new();
    let batch = |number: usize| {
        let notes = (1000 * number..1000 * (number + 1))
            .map(|n| json!({"content": format!("Parcel{n}"), "kind": "message"}));
        json!({"memories": notes.collect::<Vec<_>>()})
    };
    let http = home.start();
    let acknowledged = std::thread::scope(|scope| {
        let send = |number: &usize| {
            http.open("POST", "/api/v1/memories/batch", batch(*number).to_string().as_bytes())
                .is_ok_and(|reply| reply.status() == 200)
        };
        let loader = scope.spawn(move || (0..BATCHES).take_while(send).count());
        lorekeep_testkit::eventually("half is loaded", || {
            std::thread::sleep(std::time::Duration::from_millis(200));
            (http.get("/stats")["memories"].as_u64() >= Some(30_000)).then_some(())
        });
        home.kill_server();
        loader.join().unwrap()
    });
    let http = home.start();
    let count = || http.get("/stats")["memories"].as_u64().unwrap() as usize;
    // The kill may come between a commit and its reply. Sent again, those messages would be said twice.
    let stored = count();
    assert!([acknowledged, acknowledged + 1].map(|batches| 1000 * batches).contains(&stored));
    (stored / 1000..BATCHES)
        .for_each(|number| drop(http.api("POST", "/memories/batch", batch(number))));
    for n in [0, 29_999, 59_999] {
        assert_eq!(
            http.api("POST", "/search", json!({"query": format!("Parcel{n}")}))["hits"][0]["excerpt"],
            format!("Parcel{n}")
        );
    }
    let file = home.run(&["export", "--out", "-"]);
    let numbers = file
        .lines()
        .filter_map(|line| line.split_once("\"Parcel")?.1.split_once('"')?.0.parse::<usize>().ok());
    assert_eq!(count(), 60_000);
    assert!(numbers.eq(0..60_000));
}

#[test]
fn an_event_on_two_days_is_imported_as_two() {
    let home = Home::new();
    fs::write(
        home.path().join("log.csv"),
        "content,kind,date\nWent rowing,event,202401151230\nWent rowing,event,2024-01-22\n",
    )
    .unwrap();
    assert_eq!(home.json(&["import", "log.csv"])["memories_created"], 2);
    assert_eq!(home.json(&["list"])["memories"][1]["at"], "2024-01-15T12:30:00Z");
}

#[test]
fn a_backup_does_not_replace_another_program_s_database() {
    let home = Home::new();
    let other = rusqlite::Connection::open(home.path().join("other.db")).unwrap();
    other.execute_batch("CREATE TABLE notes (text)").unwrap();
    assert!(home.fail(&["backup", "--out", "other.db"]).contains("is there already"));
}
