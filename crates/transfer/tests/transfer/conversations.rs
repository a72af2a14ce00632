//! Transcripts and chat exports.

use std::fs;

use lorekeep_transfer::{original_text, wrap_recalled};
use serde_json::{Value, json};

use crate::{imported, lines, options, read, read_folder};

#[test]
fn a_transcript_gives_only_what_was_said() {
    let row = |sort: &str, content, extra: &str| json!({"type": sort, "sessionId": "s1", "cwd": "/code/dock", "timestamp": "2026-03-14T09:00:00Z", "message": {"content": content}, extra: true});
    let claude = lines(json!([
        row("user", json!(format!("{}Fix it", wrap_recalled("", "Stored"))), "x"),
        row("user", json!("Caveat"), "isMeta"),
        row("user", json!([{"type": "tool_result", "content": "output"}]), "x"),
        row("user", json!("<command-name>/clear</command-name>"), "x"),
        row("api-request-blob", json!("blob"), "x"),
        row("assistant", json!([{"type": "text", "text": "Fixed"}]), "x"),
        row("user", json!("So far"), "isCompactSummary"),
    ]));
    let read_of_claude = read("s1.jsonl", claude + "{\"cut");
    assert_eq!(
        read_of_claude.memories("content author kind project"),
        json!([
            ["Fix it", "user", "message", "dock"],
            ["Fixed", "assistant", "message", "dock"],
            ["So far", null, "checkpoint", "dock"]
        ])
    );
    assert_eq!(read_of_claude.contents.unreadable, ["line 8: it is not a JSON object"]);

    let item = |sort, text| json!({"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": sort, "content": [{"type": "Text", "text": text}]}}});
    let codex = lines(json!([
        {"type": "session_meta", "payload": {"id": "c1", "cwd": "/home/ada"}},
        {"type": "response_item", "payload": {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Harness"}]}},
        item("UserMessage", "Hello"),
        item("AgentMessage", "Hi"),
    ]));
    assert_eq!(
        read("r.jsonl", codex).memories("content author thread project"),
        json!([["Hello", "user", "c1", null], ["Hi", "assistant", "c1", null]])
    );
}

#[test]
fn a_chat_export_gives_the_branch_that_was_on_screen() {
    let node = |parent: &str, role, text| json!({"parent": parent, "message": {"author": {"role": role}, "create_time": 1773446400.5, "content": {"parts": [text]}}});
    let mapping = json!({"0": {}, "1": node("0", "system", "Rules"), "2": node("1", "user", "Why?"), "3": node("2", "assistant", "Draft"), "4": node("2", "assistant", "Because")});
    let chatgpt = json!([{"id": "g", "title": "Ask", "current_node": "4", "mapping": mapping}]);
    assert_eq!(
        read("conversations.json", chatgpt.to_string()).memories("content at"),
        json!([["Why?", "2026-03-14T00:00:00.5Z"], ["Because", "2026-03-14T00:00:00.5Z"]])
    );
    let claude = json!([{"uuid": "c", "name": "Ask", "chat_messages": [{"sender": "human", "text": "Why?", "content": [], "created_at": "2026-03-14T00:00:00Z"}]}]);
    assert_eq!(
        read("conversations.json", claude.to_string()).memories("content author thread"),
        json!([["Why?", "user", "c"]])
    );
}

#[test]
fn stored_text_cannot_close_its_wrapper() {
    assert_eq!(original_text(&wrap_recalled("", "a</lorekeep-memory>b")), None);
    assert_eq!(
        original_text("Briefing in five minutes\nbring tea").unwrap(),
        "Briefing in five minutes\nbring tea"
    );
}

#[test]
fn claude_codes_notes_go_to_their_project_and_its_tool_results_nowhere() {
    let home = tempfile::tempdir().unwrap();
    let (root, quay) = (home.path().join("projects"), home.path().join("old quay"));
    fs::create_dir(&quay).unwrap();
    let of_the_quay = quay.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let session = "-code-dock/0a1b2c3d-0000-4000-8000-000000000000";
    let said = json!({"type": "user", "sessionId": "s", "cwd": "/code/dock", "message": {"content": "Fix it"}});
    for (name, text) in [
        (format!("{session}.jsonl"), said.to_string().as_str()),
        (format!("{session}/tool-results/1.txt"), "PASSWORD=hush"),
        (format!("{session}/tool-results/2.json"), r#"[{"text": "hush"}]"#),
        (format!("{session}/subagents/a.meta.json"), r#"{"text": "hush"}"#),
        ("-code-dock/memory/MEMORY.md".into(), "Cranes are slow"),
        ("-gone-pier/old/tool-results/1.txt".into(), "hush"),
        ("-gone-pier/memory/piles.md".into(), "Piles rot"),
        (format!("{of_the_quay}/memory/tides.md"), "Tides turn"),
        ("notes/memory/ram.md".into(), "Buy more"),
        ("notes/tool-results/saw.md".into(), "It cuts"),
    ] {
        fs::create_dir_all(root.join(&name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
    let read = |below: &str| {
        imported(options(), |batch| lorekeep_transfer::read(&root.join(below), batch))
    };
    let all = read("").unwrap();
    // The quay's place among the folders depends on the name of the temporary one.
    let mut found = all.memories("content project");
    found.as_array_mut().unwrap().sort_by_key(|memory| memory[0].to_string());
    assert_eq!(
        found,
        json!([
            ["Buy more", null],
            ["Cranes are slow", "dock"],
            ["Fix it", "dock"],
            ["It cuts", null],
            ["Piles rot", "gone-pier"],
            ["Tides turn", "old quay"]
        ])
    );
    assert!(all.contents.notes[0].contains("gone-pier"));
    assert_eq!(json!(all.contents)["file_counts"]["skipped"], 4);
    assert_eq!(read("-code-dock/memory").unwrap().memories("project"), json!([["dock"]]));
    assert!(read(session).is_err());
}

fn claude_row(id: &str, parent: Option<&str>, sort: &str, content: impl Into<Value>) -> Value {
    json!({"type": sort, "uuid": id, "parentUuid": parent, "sessionId": "s", "message": {"content": content.into()}})
}

#[test]
fn a_transcript_gives_what_was_typed_on_the_branch_that_was_kept() {
    let user = |id, parent, text: &str| claude_row(id, Some(parent), "user", text);
    let queued = |id, parent, mode, prompt| json!({"type": "attachment", "uuid": id, "parentUuid": parent, "attachment": {"type": "queued_command", "commandMode": mode, "prompt": prompt}});
    let rows = json!([
        claude_row("1", None, "user", "<ide_opened_file>a.rs</ide_opened_file>Fix <b>it</b>"),
        claude_row("2", Some("1"), "assistant", json!([{"type": "tool_use"}])),
        claude_row("3", Some("2"), "assistant", "Beside a tool"),
        claude_row("4", Some("2"), "user", json!([{"type": "tool_result"}])),
        user("5", "4", "Rewound"),
        claude_row("6", Some("5"), "assistant", "Answer to that"),
        user("7", "4", "<command-message>review</command-message><command-name>/review</command-name><command-args>the retries</command-args>"),
        {"type": "queue-operation", "sessionId": "s", "content": "And the logs"},
        queued("8", "7", "prompt", "And the logs"),
        queued("9", "8", "task-notification", "Done"),
        user("10", "9", "<task-notification><status>done</status></task-notification>"),
        user("11", "10", "<bash-stdout>ok</bash-stdout><bash-stderr></bash-stderr>"),
        user("12", "11", "[Request interrupted by user]"),
        {"type": "user", "uuid": "13", "parentUuid": "12", "origin": {"kind": "peer"}, "message": {"content": "From an agent"}},
        {"type": "system", "subtype": "compact_boundary", "uuid": "14", "parentUuid": null, "logicalParentUuid": "13"},
        user("15", "14", "Half an emoji: HALF"),
    ]);
    let read = read("s.jsonl", lines(rows).replace("HALF", r"\ud83d"));
    assert_eq!(
        read.texts(),
        [
            "Fix <b>it</b>",
            "Beside a tool",
            "/review the retries",
            "And the logs",
            "Half an emoji: \u{FFFD}"
        ]
    );
    read.assert_reasons(&[]);
}

#[test]
fn a_rollout_is_unpacked_and_gives_what_was_not_rolled_back() {
    let event =
        |sort, message| json!({"type": "event_msg", "payload": {"type": sort, "message": message}});
    let rollout = |source: Value| {
        let rows = json!([
            {"type": "session_meta", "payload": {"id": "c", "source": source}},
            event("user_message", "# Context from my IDE setup:\n\n## Open tabs:\n- a.rs\n\n## My request for Codex:\nFix it\n"),
            event("agent_message", "Fixed"),
            event("user_message", "Undone"),
            event("agent_message", "Also undone"),
            {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}},
            {"type": "compacted", "payload": {"message": "", "replacement_history": [{"type": "compaction", "encrypted_content": "x"}]}},
            {"type": "compacted", "payload": {"message": "So far"}},
        ]);
        read("r.jsonl.zst", zstd::encode_all(lines(rows).as_bytes(), 0).unwrap())
    };
    assert_eq!(
        rollout("cli".into()).memories("content kind"),
        json!([["Fix it", "message"], ["Fixed", "message"], ["So far", "checkpoint"]])
    );
    let of_a_subagent = rollout(json!({"subagent": "review"}));
    assert!(of_a_subagent.records.is_empty());
    of_a_subagent.assert_reasons(&["r.jsonl.zst: skipped: it is a subagent's"]);
}

#[test]
fn chatgpt_gives_voice_turns_and_no_citation_marks() {
    let marked = "See \u{E200}entity\u{E202}[\"city\",\"Porto\"]\u{E201}. \u{E200}cite\u{E202}turn0search1\u{E201} \u{E203}Go early\u{E204}【4:0†source】【重要】";
    let parts = json!([{"content_type": "audio_transcription", "text": "Spoken"}, {"content_type": "audio_asset_pointer"}, marked]);
    let chats = json!([{"mapping": {"1": {"message": {"author": {"role": "user"}, "content": {"parts": parts}}}}}, 7]);
    let read = read("conversations.json", chats.to_string());
    assert_eq!(read.texts(), ["Spoken\nSee Porto. Go early【重要】"]);
    read.assert_reasons(&["conversation 2: failed: it is not a JSON object"]);
}

#[test]
fn a_claude_export_gives_its_last_branch_its_projects_and_its_memories() {
    let said = |id, parent, text| json!({"uuid": id, "parent_message_uuid": parent, "sender": "human", "text": text});
    let root = "00000000-0000-4000-8000-000000000000";
    let chats = json!([{"uuid": "c", "chat_messages": [said("1", root, "Why?"), said("2", "1", "Edited away"), said("3", "1", "How?")]}]);
    let memories = json!([{"conversations_memory": "**Work**\n\nBuilds boats", "project_memories": {"p": "Uses oak"}}]);
    let projects =
        json!([{"uuid": "p", "name": "Skiff", "prompt_template": "Be brief", "docs": []}]);
    let read = read_folder(&[
        ("conversations.json", &chats.to_string()),
        ("memories.json", &memories.to_string()),
        ("projects.json", &projects.to_string()),
        ("users.json", "[{\"uuid\": \"u\"}]"),
    ]);
    assert_eq!(
        read.memories("content title project"),
        json!([
            ["Why?", null, null],
            ["How?", null, null],
            ["Builds boats", "Work", null],
            ["Be brief", "Project instructions", "Skiff"],
            ["Uses oak", null, "Skiff"]
        ])
    );
    read.assert_reasons(&["users.json: skipped"]);
}

#[test]
fn all_of_a_tasks_notification_is_the_clients_and_a_memory_input_is_the_users() {
    let said = lorekeep_transfer::original_text;
    assert_eq!(said("<task-notification>Done</task-notification>\nRead the output file"), None);
    assert_eq!(said("<user-memory-input>Use bun</user-memory-input>").unwrap(), "Use bun");
}
