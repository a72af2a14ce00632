//! `hook`, as each agent calls it.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Output, Stdio};

use serde_json::{Value, json};

use crate::support::{Home, signal};

fn fire(home: &Home, words: &str, input: impl ToString) -> Output {
    let mut command =
        home.command(&Vec::from_iter(["hook"].into_iter().chain(words.split_whitespace())));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // It stays open, as some agents leave it.
    let mut stdin = child.stdin.take().unwrap();
    _ = stdin.write_all(input.to_string().as_bytes());
    child.wait_with_output().unwrap()
}

#[track_caller]
pub(crate) fn answer(home: &Home, words: &str, event: &str, mut input: Value) -> Value {
    std::fs::create_dir_all(home.path().join("dock")).unwrap();
    input["hook_event_name"] = event.into();
    input["session_id"] = input["session_id"].as_str().unwrap_or("one").into();
    input["cwd"] = json!(home.path().join("dock"));
    // On a busy machine it may give up, as it must.
    lorekeep_testkit::eventually("the hook is in time", || {
        let output = fire(home, words, &input);
        assert!(output.status.success());
        output.stderr.is_empty().then(|| serde_json::from_slice(&output.stdout).unwrap())
    })
}

pub(crate) fn context(reply: &Value) -> &str {
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

#[test]
fn a_compactions_summary_is_in_each_agents_next_briefing() {
    let home = Home::new();
    let summary = "<analysis>Musing</analysis>\n<summary>The crane is half mended</summary>";
    assert_eq!(
        answer(&home, "claude-code", "PostCompact", json!({"compact_summary": summary})),
        json!({})
    );
    for agent in ["claude-code", "codex", "gemini"] {
        let reply = answer(&home, agent, "SessionStart", json!({"source": "compact"}));
        assert!(
            context(&reply).contains("in dock")
                && context(&reply).contains("half mended")
                && !context(&reply).contains("Musing")
        );
        assert_eq!(reply["hookSpecificOutput"]["hookEventName"], "SessionStart");
    }
    let input =
        json!({"hook_event_name": "sessionStart", "workspace_roots": [home.path().join("dock")]});
    assert!(
        String::from_utf8(fire(&home, "cursor", input).stdout)
            .unwrap()
            .starts_with(r#"{"additional_context":"<lorekeep"#)
    );

    let transcript = home.path().join("rollout.jsonl");
    std::fs::write(
        &transcript,
        "{\"type\": \"compacted\", \"payload\": {\"message\": \"The winch is next\"}}\n{\"cut",
    )
    .unwrap();
    answer(
        &home,
        "codex",
        "SessionStart",
        json!({"source": "compact", "transcript_path": transcript}),
    );
    assert!(home.run(&["list", "--kind", "checkpoint", "--project", "dock"]).contains("winch"));
}

#[test]
fn only_strong_matches_are_added_to_a_prompt_and_only_when_asked_for() {
    let home = Home::with_model();
    home.run(&["remember", "Staging listens on port 8081"]);
    home.wait_until_embedded();
    let added = |words, prompt: &str| {
        context(&answer(&home, words, "UserPromptSubmit", json!({"prompt": prompt}))).to_owned()
    };
    assert!(
        added("codex --recall", "which \"port number\" does -staging listen on?").contains("8081")
    );
    assert_eq!(
        [added("codex --recall", "write a haiku about geese"), added("codex", "staging port")],
        ["", ""]
    );
    assert_eq!(home.json(&["stats"])["memories"], 1);
}

#[test]
fn a_briefing_that_comes_back_through_capture_twenty_times_stores_nothing() {
    let home = Home::new();
    let http = home.start();
    http.tool("remember", json!({"content": "Use diesel winches\n\nThey are quiet", "kind": "decision", "pinned": true}));
    let of_the_tool = http.tool("session_start", json!({}));
    for _ in 0..20 {
        let briefing =
            context(&answer(&home, "claude-code --capture", "SessionStart", json!({}))).to_owned();
        answer(
            &home,
            "gemini --capture",
            "BeforeAgent",
            json!({"prompt": format!("<hook_context>{briefing}</hook_context>")}),
        );
        answer(
            &home,
            "claude-code --capture",
            "Stop",
            json!({"last_assistant_message": of_the_tool}),
        );
        answer(&home, "claude-code", "PostCompact", json!({"compact_summary": briefing}));
    }
    assert_eq!(http.get("/stats")["memories"], 1);
    answer(
        &home,
        "cursor --capture",
        "afterAgentResponse",
        json!({"text": format!("{of_the_tool}\n\nI shall order two.")}),
    );
    let said = http.get("/memories?kind=message")["memories"][0].take();
    assert_eq!(
        [&said["content"], &said["author"], &said["thread"], &said["project"]],
        ["I shall order two.", "assistant", "one", "dock"]
    );
}

#[test]
fn nothing_makes_a_hook_fail_or_hang() {
    let home = Home::new();
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "prompt": "anything"}).to_string();
    for (words, input) in [
        ("", &*prompt),
        ("emacs", &prompt),
        ("codex --nonsense", &prompt),
        ("codex --log loud", &prompt),
        ("codex", "{]"),
        ("codex", ""),
    ] {
        let output = fire(&home, words, input);
        assert!(
            output.status.success() && output.stdout.is_empty() && !output.stderr.is_empty(),
            "{words}"
        );
    }
    if lorekeep_platform::IS_WINDOWS {
        return;
    }
    home.start();
    let pid = home.pid();
    signal(pid, "STOP");
    let output = fire(&home, "codex --recall --capture", &prompt);
    signal(pid, "CONT");
    assert!(output.status.success() && output.stdout == b"{}\n");
}

#[test]
fn what_is_marked_private_is_never_stored() {
    let home = Home::new();
    for (event, field, text) in [
        ("UserPromptSubmit", "prompt", "Book a visit <private>hush</private>"),
        ("UserPromptSubmit", "prompt", "<private>hush</private>"),
        ("Stop", "last_assistant_message", "Booked <PRIVATE>\nhush\n\nhush"),
        (
            "PostCompact",
            "compact_summary",
            "<analysis>Musing</analysis><summary>So far <private>hush</summary>",
        ),
    ] {
        answer(&home, "claude-code --capture --recall", event, json!({field: text}));
    }
    let listed = home.json(&["list", "--project", "dock"])["memories"].take();
    let contents =
        listed.as_array().unwrap().iter().map(|memory| memory["content"].as_str().unwrap());
    assert_eq!(BTreeSet::from_iter(contents), ["Book a visit", "Booked", "So far"].into());
    assert!(!home.has_on_disk("hush"));
}

#[test]
fn words_said_twice_are_captured_twice_and_an_event_fired_twice_once() {
    let home = Home::new();
    let http = home.start();
    let transcript = home.path().join("rollout.jsonl");
    let count_after = |turn: Option<&str>, logged: &str| {
        std::fs::write(&transcript, logged).unwrap();
        let input = json!({"prompt": "yes", "turn_id": turn, "transcript_path": transcript});
        answer(&home, "codex --capture", "UserPromptSubmit", input);
        http.get("/stats")["memories"].as_u64().unwrap()
    };
    let turns = [("1", "a"), ("1", "a"), ("2", "a"), ("2", "a longer log")];
    assert_eq!(turns.map(|(turn, logged)| count_after(Some(turn), logged)), [1, 1, 2, 3]);
    // A hook that gave up is fired again here, and with no turn that is one more message.
    let first = count_after(None, "a");
    assert!(3 < first && first < count_after(None, "a"));
}

#[test]
#[cfg(unix)]
fn an_agent_that_runs_two_of_our_hooks_is_briefed_once() {
    let home = Home::new();
    home.run(&["remember", "Oaks shed late", "--pinned"]);
    let briefs = |words: &str, input: &Value| {
        answer(&home, words, "SessionStart", input.clone()).to_string().contains("Oaks shed late")
    };
    let (cursor, vscode) =
        (json!({"cursor_version": "3.1"}), json!({"timestamp": "2026-03-14T09:30:00Z"}));
    assert!(briefs("cursor", &cursor) && !briefs("claude-code", &cursor));
    assert!(briefs("claude-code", &vscode) && briefs("claude-code --plugin", &json!({})));
    home.run(&["setup", "vscode", "claude-code"]);
    assert!(briefs("vscode", &vscode) && !briefs("claude-code", &vscode));
    assert!(briefs("claude-code", &json!({})) && !briefs("claude-code --plugin", &json!({})));
}

#[test]
fn vs_code_gets_a_files_notes_once_under_either_spelling_of_its_fields() {
    let home = Home::new();
    let shop = home.repository("shop", &["cart.rs"]);
    shop.remember(&["Totals are in cents", "--path", "cart.rs"]);
    let read =
        json!({"tool_name": "read_file", "tool_input": {"filePath": shop.root.join("cart.rs")}});
    assert!(context(&shop.hook("vscode", "PreToolUse", read.clone())).contains("in cents"));
    assert_eq!(shop.hook("vscode", "PreToolUse", read), json!({}));
    let edit = json!({
        "hookEventName": "PreToolUse", "sessionId": "two", "cwd": shop.root, "tool_name": "editFiles", "tool_input": {"files": ["cart.rs"]},
    });
    lorekeep_testkit::eventually("the hook is in time", || {
        String::from_utf8_lossy(&fire(&home, "vscode", &edit).stdout)
            .contains("in cents")
            .then_some(())
    });
}
