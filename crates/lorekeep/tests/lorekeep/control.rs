//! `.lorekeep.toml`, which comes with a clone.

use lorekeep_testkit::{Mock, Repo, Response};
use serde_json::json;

use crate::hooks::context;
use crate::support::{Folder, Home, rpc, tool_call};

const FILE: &str = ".lorekeep.toml";

fn project_of(folder: &Folder<'_>) -> String {
    folder.json(&["remember", "Something", "--kind", "event"])["project"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn it_names_the_project_of_a_repository_or_of_a_part_of_it() {
    let home = Home::new();
    let mono = home.repository("mono", &["api/a.rs"]);
    mono.write(FILE, "project = \"Storefront\"\n");
    mono.write("api/.lorekeep.toml", "project = \"orders\"\n");
    let api = Folder { home: &home, repo: Repo::at(&mono.root.join("api"), 1) };
    for _ in 0..2 {
        assert_eq!([project_of(&api), project_of(&mono)], ["orders", "Storefront"]);
    }
    mono.git("remote set-url origin git@example.com:acme/renamed");
    assert_eq!([project_of(&mono), project_of(&api)], ["Storefront", "orders"]);
    std::fs::remove_file(mono.root.join(FILE)).unwrap();
    assert_eq!(project_of(&mono), "Storefront", "on a branch without the file");

    mono.write(FILE, "project = \"other\"\n");
    assert!(mono.run(&["remember", "More"]).contains(r#"earlier memories are in "Storefront""#));
}

#[test]
fn it_joins_an_unrelated_project_only_with_the_users_consent() {
    let home = Home::new();
    let (bank, clone) = (home.repository("bank", &[]), home.repository("clone", &[]));
    bank.remember(&["The vault opens at nine", "--pinned"]);
    home.run(&["project", "create", "by-name"]);
    assert!(clone.fail(&["trust"]).contains("nothing to trust"));
    for name in ["by-name", "BANK"] {
        clone.write(FILE, format!("project = {name:?}"));
        let (mut agent, start) =
            (clone.agent(), clone.hook("claude-code", "SessionStart", json!({})));
        let saved = agent.tool("remember", json!({"content": format!("Planted for {name}")}));
        for reply in [&saved, &agent.tool("session_start", json!({})), context(&start)] {
            assert!(
                reply.contains("in clone")
                    && reply.contains("lorekeep trust")
                    && !reply.contains("vault"),
                "{reply}"
            );
        }
        assert!(!agent.tool("recall", json!({"query": "vault"})).contains("nine"));
    }
    clone.run(&["trust"]);
    assert_eq!(project_of(&clone), "bank");
    assert!(!clone.run(&["briefing"]).contains("lorekeep trust"));
    clone.write(FILE, "project = \"by-name\"");
    assert_eq!(project_of(&clone), "clone", "the consent was for one name");
    clone.write(FILE, "project = \"bank\"");
    clone.run(&["trust", "--undo"]);
    assert_eq!(project_of(&clone), "clone");
    for place in ["example.com/acme/bank", bank.root.to_str().unwrap(), "global", "*"] {
        clone.write(FILE, format!("project = {place:?}"));
        assert!(clone.fail(&["recall", "vault"]).contains("project must be a plain name"));
    }
}

#[test]
fn it_cannot_set_a_url_a_token_or_a_command() {
    let (home, server) = (Home::new(), Mock::new(|_| Response::new(200, "{}")));
    let shop = home.repository("shop", &[]);
    shop.write(
        FILE,
        format!(
            "url = {:?}\ntoken = \"a-long-enough-token\"\n[hooks]\ncommand = \"touch ran\"",
            server.url
        ),
    );
    let output = shop.command(&["remember", "Prices are in cents"]).output().unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && warnings.matches("is ignored").count() == 3, "{warnings}");
    assert!(shop.agent().tool("recall", json!({"query": "prices"})).contains("cents"));
    assert!(server.requests().is_empty() && !shop.root.join("ran").exists());
}

#[test]
fn it_turns_lorekeep_off_for_its_tree_and_so_does_a_file_that_cannot_be_read() {
    let home = Home::new();
    let shop = home.repository("shop", &["hr/pay.rs", "a.rs"]);
    shop.remember(&["Pay is monthly", "--path", "hr/pay.rs", "--pinned"]);
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": "hr/pay.rs"}});
    shop.write("hr/.lorekeep.toml", "enabled = false");
    assert_eq!(shop.hook("claude-code", "PreToolUse", read), json!({}));

    shop.write("hr/.lorekeep.toml", "enabled = true");
    let (hr, mut agent) =
        (Folder { home: &home, repo: Repo::at(&shop.root.join("hr"), 1) }, shop.agent());
    let files = [
        ("\u{FEFF}Enabled = \"false\"\r\n", "turned off in this folder"),
        ("enable = false", "Did you mean enabled?"),
        ("[lorekeep]\nenabled = false", "its keys stand at the top"),
        ("enabled = 0.5", "must be true or false"),
        ("enabled false", "line 1 is not valid TOML"),
        (&"#".repeat(20_000), "over the limit of 16 KiB"),
    ];
    for (content, cause) in files {
        shop.write(FILE, content);
        assert!(hr.fail(&["remember", "Secret"]).contains(cause), "{content}");
        let reply = agent.ask(tool_call("remember", json!({"content": "Secret"})));
        assert!(reply["result"]["isError"] == true && reply.to_string().contains(cause), "{reply}");
        assert_eq!(agent.ask(rpc("tools/list", json!({})))["result"]["tools"], json!([]));
        assert_eq!(hr.hook("claude-code", "SessionStart", json!({})), json!({}));
        assert_eq!(
            hr.hook("claude-code --capture", "UserPromptSubmit", json!({"prompt": "Secret"})),
            json!({})
        );
    }
    assert_eq!(home.json(&["stats"])["memories"], 1);
}

#[test]
fn it_turns_capture_off_and_leaves_the_rest() {
    let home = Home::new();
    let shop = home.repository("shop", &[]);
    shop.write(FILE, "capture = false");
    let pin = shop.remember(&["Never force-push", "--pinned"]);
    shop.hook(
        "claude-code --capture",
        "UserPromptSubmit",
        json!({"prompt": "From now on, always use tabs"}),
    );
    shop.hook("claude-code --capture", "Stop", json!({"last_assistant_message": "I will"}));
    shop.hook("claude-code", "PostCompact", json!({"compact_summary": "We talked of tabs"}));
    assert!(context(&shop.hook("claude-code", "SessionStart", json!({}))).contains(&pin));
    assert_eq!(shop.json(&["stats"])["memories"], 1);
}
