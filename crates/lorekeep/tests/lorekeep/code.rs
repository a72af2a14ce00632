//! Notes that know the code, through the bridge and the command line.

use lorekeep_testkit::{Mock, Repo, Response};
use serde_json::{Value, json};

use crate::support::{Bridge, Folder, Home, first_id, heading, rpc, succeed, tool_call};

fn states(folder: &Folder<'_>) -> Vec<String> {
    let notes = folder.json(&["check"])["notes"].take();
    let words = |note: &Value| {
        Vec::from_iter(["state", "path", "moved_to"].iter().filter_map(|name| note[name].as_str()))
            .join(" ")
    };
    notes.as_array().unwrap().iter().map(words).collect()
}

#[test]
fn every_reply_says_what_became_of_a_notes_code() {
    let home = Home::new();
    let shop = home.repository("shop", &["src/a.rs", "src/b.rs", "src/c.rs", "src/d.rs"]);
    let mut agent = shop.agent();
    let [same, changed, moved, gone] = [("a", "tax"), ("b", "stock"), ("c", "mail"), ("d", "cache")].map(|(name, what)| {
        let save = json!({"content": format!("Ledger: {what} is handled in src/{name}.rs"), "kind": "decision", "about": "Ledger"});
        first_id(&agent.tool("remember", save)).to_owned()
    });
    shop.remember(&["Ledger entries are never edited"]);
    shop.edit("src/b.rs", ", 3);", ", 33);");
    shop.rename("src/c.rs", "lib/mail.rs");
    shop.git("rm --quiet src/d.rs");
    shop.commit();

    let replies = [
        agent.tool("recall", json!({"query": "ledger", "limit": 10})),
        agent.tool("explore", json!({"entity": "Ledger"})),
        shop.run(&["recall", "ledger", "--limit", "10"]),
        shop.run(&["check", "--all"]),
    ];
    for reply in &replies {
        assert!(
            heading(reply, &changed)
                .ends_with("src/b.rs changed (+1 -1 of 20 lines) since 2026-01-02"),
            "{reply}"
        );
        assert!(heading(reply, &moved).ends_with("src/c.rs moved to lib/mail.rs on 2026-01-02"));
        assert!(heading(reply, &gone).ends_with("src/d.rs gone since 2026-01-02"));
        assert!(
            !["changed", "moved", "gone"].iter().any(|word| heading(reply, &same).contains(word))
        );
    }
    assert!(heading(&agent.tool("inspect", json!({"id": gone})), &gone).contains("gone"));
    assert_eq!(
        states(&shop),
        ["gone src/d.rs", "moved src/c.rs lib/mail.rs", "changed src/b.rs", "current src/a.rs"]
    );
    let reply = agent.ask(tool_call("recall", json!({"query": "ledger"})));
    assert!(reply["result"].get("structuredContent").is_none(), "{reply}");
    assert_eq!(shop.json(&["recall", "cache"])["hits"][0]["code"]["state"], "gone");
    assert!(!home.run(&["recall", "cache"]).contains("gone"), "outside the working tree");

    let start = shop.hook("claude-code", "SessionStart", json!({}));
    for briefing in [
        &agent.tool("session_start", json!({"full": true})),
        &shop.run(&["briefing"]),
        crate::hooks::context(&start),
    ] {
        assert!(
            heading(briefing, &changed).contains("changed") && !briefing.contains(&gone),
            "{briefing}"
        );
        assert!(briefing.contains("Left out 1 note on code that is no longer here"));
    }
    let prompt = agent.ask(rpc("prompts/get", json!({"name": "check"})));
    let prompt = prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap();
    assert!(
        prompt.contains("still_holds")
            && heading(prompt, &gone).contains("gone")
            && !prompt.contains(&same)
    );
}

#[test]
fn notes_on_what_is_gone_make_room_in_a_briefing() {
    let home = Home::new();
    let paths = Vec::from_iter((0..30).map(|number| format!("old/f{number}.rs")));
    let shop = home.repository("shop", &Vec::from_iter(paths.iter().map(String::as_str)));
    let mut agent = shop.agent();
    let lasting = shop.remember(&["Prices are kept in cents", "--kind", "decision"]);
    for path in &paths {
        agent.tool("remember", json!({"content": format!("{path} {}", "is as it is. ".repeat(20)), "kind": "decision"}));
    }
    let briefing = |agent: &mut Bridge| agent.tool("session_start", json!({"budget": 300}));
    assert!(!briefing(&mut agent).contains(&lasting));
    shop.git("rm --quiet -r old");
    shop.commit();
    let after = briefing(&mut agent);
    assert!(
        after.contains(&lasting) && after.contains("Left out 30 notes") && after.len() <= 1200,
        "{after}"
    );
    assert_eq!(shop.json(&["stats"])["memories"], 31);
}

#[test]
fn saying_that_a_note_still_holds_ties_it_afresh() {
    let home = Home::new();
    let shop = home.repository("shop", &["a.rs", "b.rs"]);
    let (content, mut agent) = ("Use the read pool", shop.agent());
    let id = shop.remember(&[content, "--path", "a.rs"]);
    let ways = [
        ("revise", json!({"id": id, "still_holds": true}), 1),
        ("remember", json!({"content": content, "path": "a.rs"}), 1),
        ("revise", json!({"id": id, "content": content}), 1),
        ("revise", json!({"id": id, "content": "Use the read pool, always"}), 3),
    ];
    for (line, (tool, arguments, version)) in ways.into_iter().enumerate() {
        shop.edit("a.rs", &format!(", {line});"), ", 99);");
        shop.commit();
        if version > 1 {
            agent.tool("revise", json!({"id": id, "tags": ["db"]}));
        }
        assert_eq!(states(&shop), ["changed a.rs"]);
        agent.tool(tool, arguments);
        assert_eq!(states(&shop), ["current a.rs"], "{tool}");
        assert_eq!(shop.json(&["inspect", &id])["current_version"], version);
    }

    let mention = shop.remember(&["Retries are in b.rs"]);
    shop.rename("a.rs", "src/pool.rs");
    shop.rename("b.rs", "src/retry.rs");
    shop.commit();
    assert!(
        heading(&shop.run(&["recall", "--path", "src/pool.rs"]), &id)
            .contains("moved to src/pool.rs")
    );
    assert!(shop.run(&["revise", &id, "--still-holds"]).contains("for src/pool.rs. Changed: path"));
    for _ in 0..2 {
        shop.run(&["revise", &mention, "--still-holds"]);
        assert_eq!(states(&shop), ["current src/pool.rs", "current src/retry.rs"]);
    }
}

#[test]
fn a_path_that_is_not_there_is_saved_with_the_nearest_file() {
    let home = Home::new();
    let shop = home.repository("shop", &["src/orders.rs"]);
    let save = json!({"content": "Ids have leading zeros", "path": "src/order.rs"});
    let hint = r#"Nothing is at "src/order.rs". The nearest file is "src/orders.rs"."#;
    let reply = shop.agent().tool("remember", save.clone());
    assert!(reply.starts_with("Saved") && reply.contains(hint), "{reply}");
    assert!(
        !shop.run(&["revise", first_id(&reply), "--path", "src/orders.rs"]).contains("Nothing")
    );
    assert_eq!(states(&shop), ["current src/orders.rs"]);
    assert!(
        !shop
            .run(&["remember", "Elsewhere", "--path", "a.rs", "--project", "blog"])
            .contains("Nothing")
    );

    std::fs::remove_dir_all(shop.root.join(".git")).unwrap();
    assert!(shop.agent().tool("remember", save).contains(hint));
    let report = shop.json(&["check"]);
    assert_eq!((&report["notes"], &report["unknown"][0]["state"]), (&json!([]), &json!("unknown")));
}

#[test]
fn only_the_folders_own_project_is_tied_or_checked() {
    let home = Home::new();
    let (shop, blog) =
        (home.repository("shop", &["README.md"]), home.repository("blog", &["README.md"]));
    let notes = [
        shop.remember(&["Keep README.md short", "--scope", "global"]),
        shop.remember(&["README.md is long here", "--project", "other"]),
        blog.remember(&["README.md is generated"]),
    ];
    shop.git("rm --quiet README.md");
    shop.commit();
    let reply = shop.run(&["recall", "README.md", "--project", "*", "--limit", "9"]);
    assert!(notes.iter().all(|id| !heading(&reply, id).contains("gone")), "{reply}");
    assert_eq!(
        notes.map(|id| shop.json(&["inspect", &id])["memory"]["tie"].is_object()),
        [false, false, true]
    );
}

#[test]
fn a_note_that_was_saved_without_a_working_tree_is_tied_by_its_date() {
    let home = Home::new();
    let (shop, http) = (home.repository("shop", &["src/a.rs", "src/b.rs"]), home.start());
    let save = |content: &str| {
        http.api(
            "POST",
            "/memories",
            json!({"content": content, "project": "shop", "at": "2026-01-01T20:00:00Z"}),
        )["id"]
            .take()
    };
    let (_, kept) = (save("Tax is in src/a.rs"), save("Stock is in src/b.rs"));
    shop.rename("src/a.rs", "src/tax.rs");
    shop.commit();
    assert_eq!(states(&shop), ["moved src/a.rs src/tax.rs", "current src/b.rs"]);
    assert_eq!(
        shop.json(&["briefing", "--path", "src/b.rs", "--section", "path"])["sections"][0]["hits"]
            [0]["id"],
        kept
    );
}

#[test]
fn a_branch_labels_its_notes_and_gets_its_own_handoff_first() {
    let home = Home::new();
    let shop = home.repository("shop", &["a.rs"]);
    let on_main = shop.remember(&["Retries must be idempotent", "--path", "a.rs"]);
    let root = home.path().join("retry");
    shop.git(&format!("worktree add --quiet -b retry {}", root.display()));
    let retry = Folder { home: &home, repo: Repo::at(&root, 5) };
    retry.write_source("retry.rs");
    retry.commit();
    let on_branch = retry.remember(&["Retries wait a second"]);
    retry.run(&["revise", &on_main, "--still-holds"]);
    retry
        .agent()
        .tool("session_end", json!({"summary": "Added retries", "handoff": "Test the retries"}));
    shop.agent().tool("session_end", json!({"summary": "Released", "handoff": "Write the notes"}));

    let briefing = retry.run(&["briefing"]);
    assert!(
        briefing.find("Test the retries").unwrap() < briefing.find("Write the notes").unwrap(),
        "{briefing}"
    );
    assert!(briefing.contains("Added retries") && !briefing.contains("unmerged"));
    assert!(!shop.run(&["briefing"]).contains("Test the retries"));
    let recall = || shop.run(&["recall", "retries", "--limit", "9"]);
    assert!(heading(&recall(), &on_branch).ends_with("from unmerged branch retry"));
    assert!(!heading(&recall(), &on_main).contains("branch"), "it was only confirmed there");
    shop.git("merge --quiet --squash retry");
    shop.commit();
    assert!(!recall().contains("unmerged"));
}

#[test]
fn a_path_in_another_worktree_is_stored_and_tied_as_it_is_there() {
    let home = Home::new();
    let shop = home.repository("shop", &["src/db.rs"]);
    for (branch, root) in [
        ("inner", shop.root.join(".claude/worktrees/inner")),
        ("beside", home.path().join("beside")),
    ] {
        shop.git(&format!("worktree add --quiet -b {branch} {}", root.display()));
        let saved = shop
            .agent()
            .tool("remember", json!({"content": branch, "path": root.join("src/db.rs")}));
        let memory = shop.json(&["inspect", first_id(&saved)])["memory"].take();
        assert_eq!([&memory["path"], &memory["tie"]["branch"]], ["src/db.rs", branch]);
    }
}

#[test]
fn ties_last_through_an_export_and_saves_in_a_batch_get_them_too() {
    let (home, other) = (Home::new(), Home::new());
    let shop = home.repository("shop", &["db.rs"]);
    shop.agent().ask(json!([
        tool_call("remember", json!({"content": "Tax is in db.rs"})),
        tool_call("status", json!({})),
    ]));
    shop.remember(&["Mind the pool", "--path", "db.rs"]);
    let file = home.path().join("all.ndjson");
    home.run(&["export", "--out", file.to_str().unwrap()]);
    other.run(&["import", file.to_str().unwrap()]);
    shop.edit("db.rs", ", 3);", ", 33);");
    shop.commit();
    assert_eq!(
        states(&Folder { home: &other, repo: Repo::at(&shop.root, 5) }),
        ["changed db.rs"; 2]
    );
}

#[test]
fn no_source_goes_to_a_remote_server_and_a_tie_fits_in_a_header() {
    let home = Home::new();
    let shop = home.repository("shop", &["a.rs"]);
    shop.git("switch --quiet --create retry");
    let paths =
        Vec::from_iter((0..30).map(|number| format!("{}/f{number}.rs", "ордер".repeat(20))));
    paths.iter().for_each(|path| shop.write(path, "fn parse_id() {\n    secret_recipe();\n}\n"));
    let server = Mock::new(|_| Response::new(200, "{}"));
    succeed(&mut shop.command(&[
        "remember",
        &format!("parse_id is in {}", paths.join(" ")),
        "--url",
        &server.url,
        "--token",
        "a-long-enough-token",
    ]));
    let request = server.requests().pop().unwrap();
    let tie = request.header("lorekeep-checkout").unwrap();
    assert!(tie.contains("parse_id") && tie.len() <= 6000, "{}", tie.len());
    assert!(!format!("{request:?}").contains("secret_recipe"));
}

#[test]
fn a_broken_repository_fails_no_call() {
    let home = Home::new();
    let shop = home.repository("shop", &["a.rs"]);
    let id = shop.remember(&["Mind the pool", "--path", "a.rs"]);
    for (file, content) in
        [(".git/refs/heads/main", "1".repeat(40)), (".git/HEAD", "nonsense".to_owned())]
    {
        shop.write(file, content);
        shop.remember(&["Mind the cache", "--path", "a.rs"]);
        assert!(
            heading(&shop.agent().tool("recall", json!({"query": "pool"})), &id).ends_with("a.rs")
        );
        assert_eq!(shop.json(&["check"])["unknown"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_commit_is_recalled_by_its_first_digits() {
    let home = Home::new();
    let commit = "4f9a2c71e0b3d5867a1c9e2f0b4d6a8c1e3f5a7b";
    let id = first_id(&home.run(&["remember", &format!("The leak came with {commit}")])).to_owned();
    home.run(&["remember", "The crash came with 9c1d2e3"]);
    for query in
        [&commit[..7], &commit[..10], commit, &commit[..7].to_uppercase(), "what came with 4f9a2c7"]
    {
        let hit = &home.json(&["recall", query])["hits"][0];
        assert_eq!(
            (hit["id"].as_str(), &hit["weak"]),
            (Some(id.as_str()), &json!(false)),
            "{query}"
        );
    }
    assert!(home.run(&["recall", &format!("9c1d2e3{}", "a".repeat(33))]).contains("The crash"));
}
