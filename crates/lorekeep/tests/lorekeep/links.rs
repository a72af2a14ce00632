//! Linked folders. The server is remote unless a test is about watching, so that only `sync` acts.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use lorekeep_testkit::eventually;
use serde_json::{Value, json};

use crate::support::{Bridge, Home, Http, TOKEN, heading};

const LONG: &str = "The cart keeps prices in cents and rounds once, after the tax of every line has been added to the total";

struct Vault {
    laptop: Home,
    http: Http,
    server: Home,
}

impl Vault {
    fn linked(files: &[(&str, &str)]) -> Self {
        let server = Home::new();
        let http = server.start();
        let laptop = Home::new().with("LOREKEEP_URL", &http.url).with("LOREKEEP_TOKEN", TOKEN);
        let vault = Self { laptop, http, server };
        fs::create_dir(vault.file("")).unwrap();
        files.iter().for_each(|(name, text)| vault.write(name, text));
        vault.link();
        vault
    }

    fn link(&self) -> Value {
        self.laptop.json(&["link", "vault", "--project", "oak"])
    }

    fn file(&self, name: &str) -> PathBuf {
        self.laptop.path().join("vault").join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.file(name).parent().unwrap()).unwrap();
        fs::write(self.file(name), text).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.file(from), self.file(to)).unwrap();
    }

    fn sync(&self) -> Value {
        let output = self.laptop.command(&["sync", "--json"]).output().unwrap();
        let report = serde_json::from_slice::<Value>(&output.stdout).unwrap()["links"][0].take();
        assert_eq!(output.status.success(), report["error"].is_null() && report["held_back"] == 0);
        report
    }

    /// The live memories, by title.
    fn memories(&self) -> BTreeMap<String, Value> {
        let all = self.http.get("/memories?project=*&limit=200")["memories"].take();
        let all = all.as_array().unwrap();
        let by_title = BTreeMap::from_iter(
            all.iter().map(|own| (own["title"].as_str().unwrap().to_owned(), own.clone())),
        );
        assert_eq!(by_title.len(), all.len(), "{all:?}");
        by_title
    }

    fn titles(&self) -> Vec<String> {
        self.memories().into_keys().collect()
    }

    fn route(&self, title: &str) -> String {
        format!("/memories/{}", self.memories()[title]["id"].as_str().unwrap())
    }
}

#[test]
fn an_edit_is_a_version_a_rename_keeps_the_id_and_a_deleted_file_can_come_back() {
    let vault = Vault::linked(&[("Cart.md", "Prices are in euros"), ("Other.md", "Unrelated")]);
    let route = vault.route("Cart");
    let current = || {
        let memory = vault.http.get(&route);
        json!([memory["title"], memory["content"], memory["version"], memory["project"]])
    };
    vault.write("Cart.md", "Prices are in cents");
    assert_eq!(vault.sync()["changed"], 1);
    assert_eq!(current(), json!(["Cart", "Prices are in cents", 2, "oak"]));
    assert_eq!(vault.sync()["unchanged"], 2);

    vault.rename("Cart.md", "Basket.md");
    assert_eq!(vault.sync()["renamed"], 1);
    assert_eq!(current(), json!(["Basket", "Prices are in cents", 3, "oak"]));
    assert_eq!(vault.http.get(&route)["metadata"], json!({"linked_file": "vault/Basket.md"}));

    vault.rename("Basket.md", "../Basket.md");
    assert_eq!(vault.sync()["deleted"], 1);
    assert_eq!(vault.http.get("/stats")["trashed"], 1);
    vault.rename("../Basket.md", "Basket.md");
    vault.sync();
    assert_eq!(vault.route("Basket"), route);
}

#[test]
fn a_file_that_is_renamed_and_edited_is_followed_but_an_unrelated_one_is_new() {
    let vault =
        Vault::linked(&[("Cart.md", LONG), ("Old.md", "The office closes at six on Fridays")]);
    let (cart, old) = (vault.route("Cart"), vault.route("Old"));
    ["Cart.md", "Old.md"].iter().for_each(|name| fs::remove_file(vault.file(name)).unwrap());
    vault.write("shop/Basket.md", format!("{LONG} so far"));
    vault.write("New.md", "Staging listens on port 8081");
    vault.sync();
    assert_eq!(
        (vault.titles(), vault.route("Basket")),
        (vec!["Basket".to_owned(), "New".to_owned()], cart)
    );
    assert_ne!(vault.route("New"), old);
}

#[test]
fn the_sections_of_a_rule_file_keep_their_ids() {
    let vault =
        Vault::linked(&[("AGENTS.md", "# Build\nUse make\n# Test\nUse nextest\n# Ship\nTag it\n")]);
    let (build, test) = (vault.route("Build"), vault.route("Test"));
    vault.write("AGENTS.md", "# Testing\nUse nextest\n# Build\nUse just\n");
    vault.sync();
    assert_eq!(vault.titles(), ["Build", "Testing"]);
    assert_eq!((vault.route("Build"), vault.route("Testing")), (build.clone(), test));
    assert_eq!(vault.http.get(&build)["content"], "Use just");
}

#[test]
fn a_file_changes_only_the_fields_that_it_gives() {
    let vault = Vault::linked(&[("Cart.md", "---\ntags: [shop]\ndate: 2020-02-29\n---\nOne")]);
    let route = vault.route("Cart");
    vault.http.api("PATCH", &route, json!({"pinned": true, "kind": "decision"}));
    vault.write("Cart.md", "Two");
    vault.sync();
    let memory = vault.http.get(&route);
    let fields = ["content", "tags", "pinned", "kind", "at"].map(|name| &memory[name]);
    assert_eq!(json!(fields), json!(["Two", [], true, "decision", "2020-02-29T00:00:00Z"]));
}

#[test]
fn saving_a_file_in_another_encoding_changes_nothing() {
    let vault = Vault::linked(&[("Cart.md", "---\ntags: [shop]\n---\nGrüße\naus Köln\n")]);
    let text = "\u{FEFF}---\r\ntags: [shop]\r\n---\r\nGrüße\r\naus Köln\r\n";
    for bytes in
        [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        vault.write("Cart.md", bytes);
        assert_eq!(vault.sync()["unchanged"], 1);
    }
    assert_eq!(vault.memories()["Cart"]["version"], 1);
}

#[test]
fn a_file_that_cannot_be_read_is_reported_and_costs_nothing() {
    let vault = Vault::linked(&[("Merge.md", "One"), ("Latin.md", "Two"), ("Huge.md", "Three")]);
    let before = vault.memories();
    vault.write("Merge.md", "Both\n<<<<<<< HEAD\nmine\n=======\nyours\n>>>>>>> main\n");
    vault.write("Latin.md", b"Gr\xfc\xdfe");
    vault.write("Huge.md", "x".repeat(5 << 20));
    vault.write("Sound.md", "Four");
    let problems = vault.sync()["problems"].to_string();
    for cause in [
        "Merge.md: line 2 has a conflict marker",
        "Latin.md: it is not text",
        "Huge.md: it is over 4 MiB",
    ] {
        assert!(problems.contains(cause), "{problems}");
    }
    let mut after = vault.memories();
    assert!(after.remove("Sound").is_some());
    assert_eq!(after, before);
    let doctor = vault.laptop.command(&["doctor"]).output().unwrap().stdout;
    assert!(String::from_utf8(doctor).unwrap().contains("Left as it was"));
}

#[test]
fn a_missing_or_emptied_folder_loses_nothing_until_the_user_says_so() {
    let vault = Vault::linked(&[("A.md", "One"), ("B.md", "Two"), ("C.md", "Three")]);
    fs::remove_dir_all(vault.file("")).unwrap();
    assert!(vault.sync()["error"].as_str().unwrap().contains("cannot be opened"));
    fs::create_dir(vault.file("")).unwrap();
    assert_eq!(vault.sync()["held_back"], 3);
    assert_eq!(vault.titles(), ["A", "B", "C"]);
    assert!(vault.laptop.run(&["sync", "--yes"]).contains("3 deleted"));
    assert_eq!(vault.titles(), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_folder_reaches_neither_another_project_nor_a_file_outside_itself() {
    let vault = Vault::linked(&[]);
    let other = vault.http.api(
        "POST",
        "/memories",
        json!({"content": "Mine", "title": "Mine", "project": "elm"}),
    );
    let outside = vault.laptop.path().join("outside");
    fs::create_dir(&outside).unwrap();
    fs::write(outside.join("Secret.md"), "zebrafinch").unwrap();
    std::os::unix::fs::symlink(outside.join("Secret.md"), vault.file("Secret.md")).unwrap();
    std::os::unix::fs::symlink(&outside, vault.file("folder")).unwrap();
    vault.write(".obsidian/Hidden.md", "zebrafinch");
    vault.write(
        "Elm.md",
        format!(
            "---\nproject: elm\ntitle: Elm\nlorekeep: {0}\nsupersedes: {0}\n---\nOne",
            other["id"]
        ),
    );
    vault.write(
        "Global.md",
        "---\nproject: global\nscope: global\n---\nTwo <private>zebrafinch</private>",
    );
    vault.sync();
    let all = vault.memories();
    assert_eq!(
        json!([all["Elm"]["project"], all["Global"]["project"], all["Elm"]["supersedes"]]),
        json!(["oak", "oak", []])
    );
    assert_eq!((all.len(), &all["Mine"]["version"]), (3, &json!(1)));

    fs::remove_dir_all(vault.file("")).unwrap();
    std::os::unix::fs::symlink(&outside, vault.laptop.path().join("vault")).unwrap();
    assert!(vault.sync()["error"].as_str().unwrap().contains("symbolic link"));
    assert!(!vault.server.has_on_disk("zebrafinch"));
    vault.laptop.run(&["unlink", "vault"]);
}

#[test]
fn an_edit_brings_back_what_was_trashed_and_linking_again_what_was_purged() {
    let vault = Vault::linked(&[("A.md", "One"), ("B.md", "Two")]);
    let trashed = vault.route("A");
    vault.http.api("DELETE", &trashed, Value::Null);
    vault.http.api("POST", &format!("{}/purge", vault.route("B")), Value::Null);
    vault.sync();
    assert_eq!(vault.titles(), [""; 0]);
    vault.write("A.md", "One more");
    vault.sync();
    assert_eq!((vault.titles(), vault.route("A")), (vec!["A".to_owned()], trashed));
    vault.link();
    assert_eq!(vault.titles(), ["A", "B"]);
}

#[test]
fn unlinking_keeps_the_memories_and_linking_again_goes_on_with_them() {
    let vault = Vault::linked(&[("notes/A.md", "One")]);
    let route = vault.route("A");
    for (folder, project, cause) in [
        ("vault", "elm", "Unlink it first"),
        ("vault/notes", "oak", "overlaps"),
        ("missing", "oak", "cannot link missing"),
        ("vault", "*", "one project"),
    ] {
        assert!(vault.laptop.fail(&["link", folder, "--project", project]).contains(cause));
    }
    vault.laptop.run(&["unlink", "vault/"]);
    assert!(vault.laptop.fail(&["unlink", "vault"]).contains("is not linked"));
    vault.write("notes/A.md", "Two");
    assert!(vault.laptop.run(&["sync"]).contains("No folder is linked"));
    assert_eq!(vault.http.get(&route)["content"], "One");
    assert_eq!(vault.link()["changed"], 1);
    assert_eq!(vault.http.get(&route)["content"], "Two");
}

#[test]
fn a_link_follows_its_project_through_a_rename_and_goes_to_no_other_server() {
    let vault = Vault::linked(&[("A.md", "One")]);
    vault.server.run(&["project", "rename", "oak", "ash"]);
    vault.write("B.md", "Two");
    let other = Home::new();
    assert!(
        vault.laptop.run(&["sync", "--url", &other.start().url]).contains("No folder is linked")
    );
    vault.sync();
    assert_eq!(vault.memories()["B"]["project"], "ash");
}

#[test]
fn the_local_server_watches_and_catches_up_when_it_starts() {
    let home = Home::new();
    let folder = home.repository("oak", &["src/cart.rs"]);
    let write = |name: &str, text: &str| {
        let file = folder.root.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    };
    write("docs/cart.md", "Prices are in euros");
    write("docs/built/page.md", "zebrafinch");
    write(".gitignore", "built/");
    folder.commit();
    folder.run(&["init", "--yes"]);
    assert!(folder.run(&["link", "docs"]).contains("1 added"));
    let reaches = |texts: &[&str]| {
        eventually("the folder is synced", || (home.texts() == texts).then_some(()))
    };
    write("docs/cart.md", "Prices are in cents");
    reaches(&["Prices are in cents"]);
    write("docs/new/deep/tax.md", "Tax is added last");
    reaches(&["Prices are in cents", "Tax is added last"]);
    home.run(&["stop"]);
    write("docs/new/deep/tax.md", "Tax is added first");
    reaches(&["Prices are in cents", "Tax is added first"]);

    folder.commit();
    let hit = folder.json(&["recall", "prices"])["hits"][0].take();
    assert_eq!((&hit["project"], &hit["path"]), (&json!("oak"), &json!("docs/cart.md")));
    assert!(
        !heading(&folder.run(&["recall", "prices"]), hit["id"].as_str().unwrap())
            .contains("changed")
    );
}

#[test]
fn the_bridge_watches_for_a_remote_server() {
    let vault = Vault::linked(&[("A.md", "One")]);
    let (route, _agent) = (vault.route("A"), Bridge::new(&vault.laptop));
    for text in ["Two", "Three"] {
        vault.write("A.md", text);
        eventually("the edit arrives", || {
            (vault.http.get(&route)["content"] == text).then_some(())
        });
    }
}

#[test]
fn after_random_edits_the_memories_are_what_the_files_say() {
    let (vault, mut random, mut files) =
        (Vault::linked(&[]), fastrand::Rng::with_seed(17), BTreeMap::new());
    for _ in 0..40 {
        for _ in 0..random.usize(1..4) {
            let [one, other] = [(); 2].map(|()| format!("N{}", random.usize(..8)));
            let file = |title: &str| format!("{title}.md");
            match (random.usize(..4), files.remove(&one)) {
                (0, Some(_)) => fs::remove_file(vault.file(&file(&one))).unwrap(),
                (1, Some(text)) => {
                    vault.rename(&file(&one), &file(&other));
                    files.insert(other, text);
                }
                _ => {
                    let text = [
                        format!("{LONG} {}", random.usize(..3)),
                        format!("Short {}", random.usize(..3)),
                    ];
                    let text = random.choice(text).unwrap();
                    vault.write(&file(&one), &text);
                    files.insert(one, text);
                }
            }
        }
        vault.laptop.run(&["sync", "--yes"]);
        let stored = vault
            .memories()
            .into_iter()
            .map(|(title, own)| (title, own["content"].as_str().unwrap().to_owned()));
        assert_eq!(BTreeMap::from_iter(stored), files);
    }
}
