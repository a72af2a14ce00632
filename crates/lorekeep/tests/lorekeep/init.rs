//! `init`, and `import` within a repository.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Folder, Home};

fn write(file: &Path, content: String) {
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(file, content).unwrap();
}

fn talk_with_claude(home: &Home, folder: &Path, said: &str) -> std::path::PathBuf {
    let project = home
        .path()
        .join(".claude/projects")
        .join(folder.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    let row = json!({"type": "user", "sessionId": said, "cwd": folder, "timestamp": "2026-03-01T10:00:00Z", "message": {"content": said}});
    write(&project.join("one.jsonl"), row.to_string());
    project
}

fn with_a_past(home: &Home) -> Folder<'_> {
    let shop = home.repository("shop", &["src/a.rs", "CHANGELOG.md", "vendor/lib/README.md"]);
    let files = [
        (
            "docs/adr/0001-mysql.md",
            "# 1. Store orders in MySQL\n\nDate: 2024-02-03\n\n## Status\n\nSuperseded by [2. Postgres](0002-postgres.md)\n",
        ),
        (
            "docs/adr/0002-postgres.md",
            "---\nstatus: accepted\ndate: 2025-05-06\n---\n# Store orders in PostgreSQL\n\nWe need transactions.\n",
        ),
        ("docs/adr/template.md", "# Title\n"),
        ("docs/deploy.md", "---\nproject: bank\npinned: true\n---\nDeploys need two approvals.\n"),
        ("AGENTS.md", "# Tests\n\nRun make test.\n"),
        (
            ".cursor/rules/web.mdc",
            "---\ndescription: Web\nglobs: web/**/*.ts,web/*.css\nalwaysApply: false\n---\nUse signals.\n",
        ),
        (".cursorrules", "Write short functions.\n"),
        (".gitignore", "build\n"),
        ("build/docs/page.md", "Generated"),
        ("hr/README.md", "Salaries"),
        ("hr/.lorekeep.toml", "enabled = false"),
    ];
    files.iter().for_each(|(path, content)| shop.write(path, content));
    #[cfg(unix)]
    std::os::unix::fs::symlink(shop.root.join("hr/README.md"), shop.root.join("docs/linked.md"))
        .unwrap();
    write(
        &talk_with_claude(home, &shop.root, "Why is checkout slow?").join("memory/pool.md"),
        "The pool has ten connections.".to_owned(),
    );
    talk_with_claude(home, &shop.root.join("hr"), "What does Mira earn?");
    talk_with_claude(home, &home.repository("blog", &[]).root, "Which theme is best?");
    let rows = [
        json!({"type": "session_meta", "payload": {"id": "two", "cwd": shop.root.join("src")}}),
        json!({"type": "event_msg", "timestamp": "2026-03-02T10:00:00Z", "payload": {"type": "user_message", "message": "Add an index"}}),
    ];
    write(
        &home.path().join(".codex/sessions/2026/03/02/rollout-two.jsonl"),
        format!("{}\n{}\n", rows[0], rows[1]),
    );
    shop
}

#[test]
fn init_shows_what_it_finds_takes_that_in_and_recalls_it() {
    let home = Home::new();
    let shop = with_a_past(&home);
    let preview = shop.run(&["init", "--dry-run"]);
    for group in [
        "Decision records (2)",
        "Rule files (3)",
        "Docs (1)",
        "own memory files (1)",
        "Past conversations (2)",
        "Nothing was taken in",
    ] {
        assert!(preview.contains(group), "{preview}");
    }
    assert_eq!(home.json(&["project", "list"])["projects"], json!([]));

    let output = shop.run(&["init"]);
    let (_, recall) =
        output.split_once("$ lorekeep recall \"Store orders in PostgreSQL\"\n").unwrap();
    assert!(recall.lines().next().unwrap().ends_with("2025-05-06 decision · shop"), "{output}");
    let memories = shop.json(&["list"])["memories"].take();
    let with = |words: &str| -> &Value {
        memories
            .as_array()
            .unwrap()
            .iter()
            .find(|own| own["content"].as_str().unwrap().contains(words))
            .unwrap()
    };
    assert_eq!(with("transactions")["supersedes"][0], with("MySQL")["id"]);
    assert_eq!(with("MySQL")["at"], "2024-02-03T00:00:00Z");
    assert_eq!(
        ["kind", "path", "content"].map(|name| &with("signals")[name]),
        ["procedure", "web", "Use signals."]
    );
    assert_eq!(
        (&with("approvals")["path"], &with("approvals")["pinned"]),
        (&json!("docs/deploy.md"), &json!(false))
    );
    assert_eq!(
        (memories.as_array().unwrap().len(), &home.json(&["stats"])["memories"]),
        (9, &json!(9))
    );
    assert_eq!(shop.json(&["init"])["memories_created"], 0);
    let briefing = shop.run(&["briefing"]);
    assert!(briefing.contains("PostgreSQL") && !briefing.contains("MySQL"), "{briefing}");
}

#[test]
fn init_honours_the_control_file_and_what_is_skipped() {
    let home = Home::new();
    let shop = with_a_past(&home);
    shop.write(".lorekeep.toml", "project = \"storefront\"\ncapture = false");
    let report = shop.json(&["init", "--skip", "docs,rules"]);
    assert_eq!(Vec::from_iter(report["files"].as_object().unwrap().keys()), ["decisions"]);
    let saved = shop.run(&["remember", "Prices are in cents"]);
    assert!(saved.ends_with("in storefront.\n"), "{saved}");
    assert!(home.fail(&["init"]).contains("not in a git repository"));
    assert!(home.repository("bare", &[]).run(&["init"]).contains("Nothing was taken in"));
}

#[test]
fn notes_and_tables_of_the_repository_that_one_is_in_go_to_its_project() {
    let home = Home::new();
    let shop = home.repository("shop", &[]);
    shop.write("docs/deploy.md", "Deploys need two approvals");
    shop.write("docs/faq.csv", "text\nRefunds take a week\n");
    write(&home.path().join("diary.md"), "I like tea".to_owned());
    shop.run(&["import", "docs"]);
    shop.run(&["import", "../diary.md"]);
    let count =
        |project| home.json(&["list", "--project", project])["memories"].as_array().unwrap().len();
    assert_eq!([count("shop"), count("global")], [2, 1]);
    assert_eq!(
        home.json(&["project", "show", "shop"])["identities"],
        json!(["example.com/acme/shop"])
    );
    shop.run(&["import", "docs", "--project", "global"]);
    assert_eq!(count("global"), 3);
}
