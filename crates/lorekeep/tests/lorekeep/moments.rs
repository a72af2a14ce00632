//! What hooks add while an agent works: a file's notes, a subagent's pins, and the request to save.

use serde_json::{Value, json};

use crate::hooks::context;
use crate::support::{Folder, Home, heading};

fn read(shop: &Folder<'_>, path: &str, mut event: Value) -> String {
    (event["tool_name"], event["tool_input"]) =
        ("Read".into(), json!({"file_path": shop.root.join(path)}));
    context(&shop.hook("claude-code", "PreToolUse", event)).to_owned()
}

#[test]
fn a_files_notes_come_once_when_it_is_read_even_after_a_move() {
    let home = Home::new();
    let shop = home.repository("shop", &["api/db.rs", "api/mail.rs", "web/app.ts"]);
    let own = shop.remember(&["Use the read pool", "--path", "api/db.rs"]);
    let mention = shop.remember(&["Migrations are run by api/db.rs"]);
    let of_folder = shop.remember(&["Everything here is async", "--path", "api"]);
    let others = [
        shop.remember(&["Mail is queued", "--path", "api/mail.rs"]),
        shop.remember(&["Prices are in cents"]),
    ];
    shop.rename("api", "services/api");
    shop.commit();

    let notes = read(&shop, "services/api/db.rs", json!({}));
    assert!(
        heading(&notes, &own).contains("moved to services/api/db.rs")
            && notes.contains(&mention)
            && notes.contains(&of_folder)
    );
    assert!(others.iter().all(|id| !notes.contains(id)), "{notes}");
    assert_eq!(
        [read(&shop, "services/api/db.rs", json!({})), read(&shop, "web/app.ts", json!({}))],
        ["", ""]
    );
    let sibling = read(&shop, "services/api/mail.rs", json!({}));
    assert!(sibling.contains(&others[0]) && !sibling.contains(&of_folder));
    for fresh in [json!({"session_id": "two"}), json!({"agent_id": "helper"})] {
        assert!(read(&shop, "services/api/db.rs", fresh).contains(&own));
    }
    shop.hook("claude-code", "PostCompact", json!({}));
    assert!(read(&shop, "services/api/db.rs", json!({})).contains(&own));
}

#[test]
fn each_agents_way_of_naming_a_file_is_read() {
    let home = Home::new();
    let shop = home.repository("shop", &["src/db.rs", "src/my notes.rs"]);
    let id = shop.remember(&["src/db.rs and `src/my notes.rs` use the read pool"]);
    let patch = "*** Begin Patch\n*** Update File: src/db.rs\n@@\n-a\n+b\n*** End Patch";
    let calls = [
        ("claude-code", "PostToolUse", "Edit", json!({"file_path": shop.root.join("src/db.rs")})),
        ("claude-code", "PreToolUse", "Bash", json!({"command": "cd src && head -5 db.rs|wc"})),
        ("codex", "PreToolUse", "Bash", json!({"command": "sed -n '1,20p' 'src/my notes.rs'"})),
        ("codex", "PreToolUse", "Bash", json!({"command": ["bash", "-lc", "cat src/db.rs"]})),
        ("codex", "PreToolUse", "apply_patch", json!({"command": patch})),
        ("gemini", "AfterTool", "read_file", json!({"file_path": "src/db.rs"})),
        ("cursor", "postToolUse", "Read", json!({"path": "src/db.rs"})),
    ];
    for (number, (agent, event, tool, input)) in calls.into_iter().enumerate() {
        let reply = shop.hook(
            agent,
            event,
            json!({"session_id": number.to_string(), "tool_name": tool, "tool_input": input}),
        );
        assert!(reply.to_string().contains(&id), "{agent} {input}: {reply}");
    }
    assert_eq!(
        shop.hook(
            "codex",
            "PreToolUse",
            json!({"tool_name": "Bash", "tool_input": {"command": "ls src"}})
        ),
        json!({})
    );
}

#[test]
fn a_subagent_gets_the_pins_whatever_its_parent_was_shown() {
    let home = Home::new();
    let shop = home.repository("shop", &[]);
    let start = |agent| {
        context(&shop.hook("codex", "SubagentStart", json!({"agent_id": agent}))).to_owned()
    };
    let decision = shop.remember(&["Prices are in cents", "--kind", "decision"]);
    assert_eq!(start("first"), "");
    let pin = shop.remember(&["Never force-push", "--pinned"]);
    assert!(context(&shop.hook("codex", "SessionStart", json!({}))).contains(&pin));
    for pins in [start("second"), start("third")] {
        assert!(pins.contains(&pin) && !pins.contains(&decision), "{pins}");
    }
}

#[test]
fn an_agent_that_worked_and_saved_nothing_is_asked_once() {
    let home = Home::new();
    let shop = home.repository("shop", &["a.rs"]);
    home.start();
    let work = |agent: &str, session: &str, tools: &[&str]| {
        for tool in tools {
            let event = json!({"session_id": session, "tool_name": tool, "tool_input": {"file_path": "a.rs"}});
            shop.hook(agent, "PostToolUse", event);
        }
    };
    let stop =
        |words: &str, session: &str| shop.hook(words, "Stop", json!({"session_id": session}));
    work("claude-code", "one", &["Read", "Edit", "Edit"]);
    assert_eq!(stop("claude-code --no-reminder", "one"), json!({}));
    assert_eq!(shop.hook("claude-code", "Stop", json!({"stop_hook_active": true})), json!({}));
    let asked = stop("claude-code", "one");
    let request = asked["reason"].as_str().unwrap();
    assert!(
        asked["decision"] == "block" && request.contains("handoff") && request.len() < 320,
        "{asked}"
    );
    assert_eq!(stop("claude-code", "one"), json!({}));
    shop.hook("claude-code --capture", "UserPromptSubmit", json!({"prompt": request}));
    assert_eq!(shop.json(&["stats"])["memories"], 0, "the request is not the user's");

    work("claude-code", "question", &["Read"]);
    work("claude-code", "saved", &["Read", "Edit", "Edit", "mcp__lorekeep__remember"]);
    assert_eq!(
        [stop("claude-code", "question"), stop("claude-code", "saved")],
        [json!({}), json!({})]
    );
    work("gemini", "one", &["read_file"; 10]);
    assert_eq!(shop.hook("gemini", "AfterAgent", json!({}))["decision"], "deny");
    work("cursor", "one", &["Write"; 3]);
    assert_eq!(shop.hook("cursor", "stop", json!({"status": "aborted"})), json!({}));
    assert_eq!(
        shop.hook("cursor", "stop", json!({"status": "completed"}))["followup_message"],
        request
    );
}

#[test]
fn a_save_through_the_bridge_counts_without_a_hook_for_it() {
    let home = Home::new();
    let shop = home.repository("shop", &["a.rs"]);
    shop.hook("claude-code", "SessionStart", json!({}));
    for _ in 0..3 {
        shop.hook(
            "claude-code",
            "PreToolUse",
            json!({"tool_name": "Edit", "tool_input": {"file_path": "a.rs"}}),
        );
    }
    shop.agent().tool("remember", json!({"content": "Use the read pool"}));
    assert_eq!(shop.hook("claude-code", "Stop", json!({})), json!({}));
}
