//! Mirrors: a project's memories as files, carried by git or copied.

mod person;
mod random;

use std::fs;

use lorekeep_testkit::eventually;
use person::team;
use serde_json::{Value, json};

use crate::support::{Home, succeed};

#[test]
fn every_field_reaches_a_teammate_whose_sync_changes_no_byte() {
    let [ana, bob] = team();
    let old = ana.remember("Prices are in euros");
    let content = "---\n  Grüße: \"a\"\n\n<<<<<<< HEAD\n\\<<<<<<< x\n=======\n>>>>>>> main\nend";
    let id = ana.save(json!({
        "content": content, "title": "R&D: *a* *b* *c* *d* *e* \u{7f}😀", "kind": "task", "tags": ["a, b", "no"], "keywords": ["007"],
        "cues": ["Why, then?"], "path": "src", "scope": "project", "pinned": true, "importance": 0.7, "supersedes": old,
        "expires": "2200-01-01", "about": ["Paylark"], "metadata": {"Big N": [1, 2.5, null, {"x": "1"}]}, "details": {"status": "done"},
        "author": "Cem", "thread": "t", "source": "null",
    }));
    ana.publish();
    assert_eq!(bob.pull()["added"], 2);
    let [own, theirs] = [&ana, &bob].map(|person| {
        let mut memory = person.memory(&id);
        memory.as_object_mut().unwrap().retain(|name, _| {
            !["created_at", "updated_at", "device", "client"].contains(&name.as_str())
        });
        memory
    });
    assert_eq!(own, theirs);
    for person in [&ana, &bob] {
        assert_eq!(person.sync()["unchanged"], 2);
        person.link();
        assert!(person.is_clean() && person.memory(&id)["version"] == 1);
    }
}

#[test]
fn additions_edits_and_deletions_flow_both_ways_with_no_conflict_in_git() {
    let [ana, bob] = team();
    let (cart, tax) = (ana.remember("Same words"), bob.remember("Same words"));
    [&ana, &bob].iter().for_each(|person| person.publish());
    ana.pull();
    bob.pull();
    bob.revise(&cart, json!({"content": "Prices are in cents"}));
    bob.repo.edit(&bob.file_of(&tax), "Same words", "Tax is added last");
    bob.repo
        .write("memory/By hand.md", "---\ntags: [ops]\nowner: Cem\n---\nDeploy on Tuesdays\r\n");
    bob.publish();
    ana.pull();
    assert_eq!(ana.texts(), ["Deploy on Tuesdays", "Prices are in cents", "Tax is added last"]);
    assert!(
        ana.memories() == bob.memories() && ana.is_clean() && ana.memory(&cart)["version"] == 2
    );

    ana.http.api("DELETE", &format!("/memories/{cart}"), Value::Null);
    ana.repo.rename("memory/By hand.md", "memory/Deploys.md");
    ana.publish();
    assert_eq!(bob.pull()["deleted"], 1);
    assert!(bob.texts().len() == 2 && ana.memories() == bob.memories());
    ana.repo.git("revert --no-edit HEAD");
    ana.sync();
    assert_eq!(ana.memory(&cart)["content"], "Prices are in cents");
}

#[test]
fn an_edit_on_both_sides_keeps_both() {
    let [ana, _] = team();
    let [text, fields, deleted] = ["One", "Two", "Three"].map(|content| ana.remember(content));
    ana.sync();
    ana.revise(&text, json!({"content": "One by the agent"}));
    ana.repo.edit(&ana.file_of(&text), "\nOne", "\nOne by hand");
    ana.revise(&fields, json!({"tags": ["red"]}));
    ana.repo.edit(&ana.file_of(&fields), "\nTwo", "\nTwo by hand");
    ana.revise(&deleted, json!({"content": "Three again"}));
    ana.remove(&ana.file_of(&deleted));
    assert_eq!(ana.sync()["collisions"].as_array().unwrap().len(), 1);
    assert_eq!(ana.texts(), ["One by hand", "One by the agent", "Three again", "Two by hand"]);
    assert!(
        ana.files().len() == 4 && ana.files()[&ana.file_of(&fields)].contains("tags: [\"red\"]")
    );
    assert!(ana.http.get("/conflicts?project=oak").to_string().contains("One by the agent"));
}

#[test]
fn a_synchronisers_conflict_copy_is_a_memory_of_its_own() {
    let [ana, _] = team();
    let id = ana.remember("Mine");
    ana.sync();
    let file = ana.file_of(&id);
    ana.repo.write(
        &file.replace(".md", ".sync-conflict-20260101.md"),
        ana.files()[&file].replace("\nMine", "\nTheirs"),
    );
    let before = ana.files();
    for _ in 0..2 {
        ana.sync();
        assert_eq!(
            (ana.texts(), ana.files()),
            (vec!["Mine".to_owned(), "Theirs".to_owned()], before.clone())
        );
    }
    assert_eq!(ana.memory(&id)["content"], "Mine");
}

#[test]
fn a_file_that_cannot_be_read_is_reported_and_neither_stored_nor_overwritten() {
    let [ana, _] = team();
    let id = ana.remember("One");
    ana.sync();
    let (file, sound) = ana.files().pop_first().unwrap();
    for (old, new, cause) in [
        (
            "\nOne",
            "\n<<<<<<< HEAD\nmine\n=======\nyours\n>>>>>>> main",
            "line 8 has a conflict marker",
        ),
        ("kind: ", "kind: [", "not valid YAML"),
        ("\"fact\"", "rumour", "kind"),
        ("\nOne", "\n", "content"),
        ("\nOne", "\nOne <private>two</private>", "<private>"),
        ("kind: ", "audience: private\nkind: ", "does not belong in this mirror"),
    ] {
        ana.repo.write(&file, sound.replace(old, new));
        ana.revise(&id, json!({"source": cause}));
        let problems = ana.sync()["problems"].to_string();
        assert!(problems.contains(cause), "{problems}");
        assert_eq!(
            (ana.texts(), &ana.files()[&file]),
            (vec!["One".to_owned()], &sound.replace(old, new))
        );
    }
}

#[test]
fn checking_out_another_commit_or_stashing_loses_nothing_and_leaves_the_tree_clean() {
    let [ana, _] = team();
    let first = ana.remember("One");
    ana.publish();
    ana.revise(&first, json!({"content": "One again"}));
    ana.remember("Two");
    ana.publish();
    for commit in ["main~1", "main~2", "main"] {
        ana.repo.git(&format!("checkout --quiet {commit}"));
        let report = ana.sync();
        assert_eq!(
            json!([report["behind"], report["error"]]),
            json!([if commit == "main" { 0 } else { 2 }, null])
        );
        assert!(ana.texts() == ["One again", "Two"] && ana.is_clean());
    }
    ana.revise(&first, json!({"content": "One at last"}));
    ana.remember("Three");
    ana.sync();
    for step in ["stash --include-untracked", "stash pop"] {
        ana.repo.git(step);
        ana.sync();
        assert_eq!(ana.texts(), ["One at last", "Three", "Two"]);
    }
    assert_eq!(ana.memory(&first)["version"], 3);
}

#[test]
fn a_mass_deletion_on_either_side_waits_for_consent() {
    let [ana, _] = team();
    let ids = ["One", "Two", "Three"].map(|content| ana.remember(content));
    ana.publish();
    fs::remove_dir_all(ana.repo.root.join("memory")).unwrap();
    assert_eq!((&ana.sync()["held_back"], ana.texts().len()), (&json!(3), 3));
    ana.link();
    assert!(ana.is_clean());

    ana.http.api("POST", "/memories/bulk-delete", json!({"ids": ids}));
    assert_eq!((&ana.sync()["not_removed"], ana.files().len()), (&json!(3), 3));
    assert_eq!(ana.sync_with(&["--yes"])["removed"], 3);
}

#[test]
fn a_store_that_is_restored_or_has_lost_the_project_takes_nothing_from_the_folder() {
    let [ana, _] = team();
    let id = ana.remember("One");
    ana.server.run(&["backup", "--out", "backup.db"]);
    ana.revise(&id, json!({"content": "One again"}));
    ana.remember("Two");
    ana.publish();
    ana.server.run(&["restore", "backup.db"]);
    ana.restart();
    ana.sync();
    assert!(ana.texts() == ["One again", "Two"] && ana.is_clean());

    ana.http.api("DELETE", "/projects/oak", json!({"purge": true}));
    assert!(ana.sync()["error"].as_str().unwrap().contains("has been deleted") && ana.is_clean());
}

#[cfg(unix)]
#[test]
fn a_folder_from_a_clone_reaches_no_other_project_and_no_file_outside_itself() {
    use std::os::unix::fs::symlink;
    let [ana, _] = team();
    let [other, global] =
        ["elm", "global"].map(|project| ana.save(json!({"content": "Mine", "project": project})));
    ana.repo.write("memory/a.md", format!("---\nlorekeep: {other}\n---\nTaken over"));
    ana.repo.write(
        "memory/b.md",
        format!("---\nproject: elm\nscope: global\nsupersedes: [{other}, {global}]\n---\nStray"),
    );
    let (id, outside) = (ana.remember("Through"), ana.server.path().join("outside"));
    fs::create_dir(&outside).unwrap();
    fs::write(outside.join("own.md"), "Untouched").unwrap();
    for name in [format!("through-{id}.md"), ".lorekeep-draft".to_owned()] {
        symlink(outside.join("own.md"), ana.repo.root.join("memory").join(name)).unwrap();
    }
    ana.remember("Plain");
    let problems = ana.sync()["problems"].to_string();
    assert!(
        problems.contains("outside this mirror") && problems.contains("symbolic link"),
        "{problems}"
    );
    assert_eq!(ana.texts(), ["Mine", "Mine", "Plain", "Stray", "Through"]);
    assert_eq!(ana.http.get("/stats?project=oak")["memories"], 3);
    let hits =
        ana.http.api("POST", "/search", json!({"query": "mine", "project": "*"}))["hits"].take();
    assert_eq!(
        json!([hits[0]["outdated_by"], hits[1]["outdated_by"], ana.memory(&other)["version"]]),
        json!([null, null, 1])
    );

    symlink(&outside, ana.repo.root.join("notes")).unwrap();
    let refusal = ana.command(&["link", "notes/deep", "--mirror"]).output().unwrap().stderr;
    assert!(String::from_utf8(refusal).unwrap().contains("symbolic link out of its repository"));
    assert_eq!(
        (
            fs::read_dir(&outside).unwrap().count(),
            fs::read_to_string(outside.join("own.md")).unwrap()
        ),
        (1, "Untouched".to_owned())
    );
}

#[test]
fn two_machines_share_a_folder_with_private_notes_only_if_asked() {
    let (desk, laptop, shared) = (Home::new(), Home::new(), tempfile::tempdir().unwrap());
    let folder = shared.path().to_str().unwrap();
    desk.run(&["remember", "For all"]);
    desk.run(&["remember", "For me", "--audience", "private"]);
    desk.run(&["remember", "Said in passing", "--kind", "message"]);
    desk.run(&["link", folder, "--mirror"]);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    desk.run(&["unlink", folder]);
    for machine in [&desk, &laptop] {
        succeed(&mut machine.command(&["link", folder, "--mirror", "--private"]));
    }
    assert_eq!(laptop.texts(), ["For all", "For me"]);
    assert!(laptop.run(&["recall", "me"]).contains("private"));
    // From here on, only the two servers act.
    laptop.run(&["remember", "From the laptop"]);
    eventually("it arrives", || desk.texts().contains(&"From the laptop".to_owned()).then_some(()));
}

#[test]
fn an_edit_on_an_older_checkout_loses_no_newer_wording() {
    let [ana, _] = team();
    let [prices, deploys] =
        ["Prices are in cents", "We deploy on Monday"].map(|text| ana.remember(text));
    ana.publish();
    ana.revise(&prices, json!({"content": "Prices are in cents, with tax"}));
    ana.revise(&deploys, json!({"content": "We deploy on Thursday"}));
    ana.publish();
    ana.repo.git("checkout --quiet main~1");
    ana.sync();
    for (id, old, new) in [(&prices, "\"fact\"", "\"decision\""), (&deploys, "Monday", "Friday")] {
        let file = ana.file_of(id);
        ana.repo.write(&file, ana.files()[&file].replace(old, new));
    }
    ana.sync();
    assert_eq!(
        ana.texts(),
        ["Prices are in cents, with tax", "We deploy on Friday", "We deploy on Thursday"]
    );
    assert_eq!(ana.memory(&prices)["kind"], "decision");
}

#[test]
fn a_forgotten_memory_comes_back_with_a_revert_but_not_with_an_older_checkout() {
    let [ana, _] = team();
    let [id, _] = ["Monday", "Stays"].map(|text| ana.remember(text));
    ana.publish();
    ana.revise(&id, json!({"content": "Thursday"}));
    ana.publish();
    ana.http.api("DELETE", &format!("/memories/{id}"), json!({}));
    ana.publish();
    for commit in ["main~1", "main~2", "main"] {
        ana.repo.git(&format!("checkout --quiet {commit}"));
        ana.sync();
        assert!(ana.texts() == ["Stays"] && ana.is_clean(), "{commit}");
    }
    ana.repo.git("revert --no-edit HEAD");
    ana.sync();
    assert_eq!(ana.texts(), ["Stays", "Thursday"]);
}

#[test]
fn consent_for_one_folder_does_not_empty_another() {
    let [ana, _] = team();
    ana.remember("One");
    ana.remember("Two");
    ana.publish();
    ana.repo.git("mv memory notes");
    succeed(&mut ana.command(&["link", "notes", "--mirror", "--project", "oak"]));
    ana.sync_with(&["--yes"]);
    assert_eq!(fs::read_dir(ana.repo.root.join("notes")).unwrap().count(), 2);
}

#[test]
fn a_memory_with_private_text_gets_no_file() {
    let [ana, _] = team();
    let id = ana.remember("The code is <private>1234</private>");
    assert!(ana.sync()["problems"].to_string().contains(&id) && ana.files().is_empty());
    ana.revise(&id, json!({"content": "There is a code"}));
    assert_eq!(ana.sync()["written"], 1);
}

#[test]
fn a_newer_handoff_from_another_machine_comes_first() {
    let [ana, _] = team();
    succeed(&mut ana.command(&["unlink", "memory"]));
    succeed(&mut ana.command(&["link", "memory", "--mirror", "--private", "--project", "oak"]));
    succeed(&mut ana.command(&["session", "end", "--handoff", "From here", "--project", "oak"]));
    ana.repo.write(
        "memory/new.md",
        "---\nkind: checkpoint\ndetails: {stage: handoff}\n---\nFrom there",
    );
    ana.sync();
    let briefing =
        ana.command(&["briefing", "--json", "--project", "oak"]).output().unwrap().stdout;
    let briefing: serde_json::Value = serde_json::from_slice(&briefing).unwrap();
    assert_eq!(briefing["sections"][0]["hits"][0]["excerpt"], "From there");
}
