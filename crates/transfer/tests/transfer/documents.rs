//! Notes and conversations.

use std::fs;

use lorekeep_transfer::{said_by_itself, wrapped};
use serde_json::json;

use crate::{hauled, lines, options, read};

#[test]
fn instructions_are_cut_at_their_headings() {
    let file = "Be brief.\n\n# Build\n\n## Tests\nRun:\n```sh\n# not a heading\nmake\n```\n";
    assert_eq!(
        read("CLAUDE.md", file).memories("title content kind"),
        json!([
            ["CLAUDE", "Be brief.", "procedure"],
            ["Build › Tests", "Run:\n```sh\n# not a heading\nmake\n```", "procedure"]
        ])
    );
}

#[test]
fn a_vault_gives_a_memory_for_each_note_and_says_what_it_left() {
    let vault = tempfile::tempdir().unwrap();
    let files: [(&str, &[u8]); 5] = [
        (".obsidian/app.md", b"hidden"),
        ("2026-03-14.md", b"Rowed to [[Skiff Bay]]"),
        ("Boats/Skiff.md", b"---\r\ntags: [boat, '#wood']\r\naliases: Dinghy\r\ndate: 2020-01-02\r\nlength: 4\r\n---\r\nLeaks aft"),
        ("latin.txt", b"Zo\xEB"),
        ("photo.png", b"\x89PNG"),
    ];
    for (name, bytes) in files {
        fs::create_dir_all(vault.path().join(name).parent().unwrap()).unwrap();
        fs::write(vault.path().join(name), bytes).unwrap();
    }
    let read = hauled(options(), |haul| lorekeep_transfer::read(vault.path(), haul)).unwrap();
    assert_eq!(
        read.memories("title content at tags keywords metadata"),
        json!([
            ["2026-03-14", "Rowed to [[Skiff Bay]]", "2026-03-14T00:00:00Z", [], [], {}],
            ["Skiff", "Leaks aft", "2020-01-02T00:00:00Z", ["boat", "wood"], ["Dinghy"], {"length": 4}]
        ])
    );
    assert!(
        read.haul.unreadable[0].starts_with("latin.txt: ")
            && read.haul.notes[0].contains("passed over: 1")
    );
}

#[test]
fn a_note_over_the_limit_is_kept_whole_in_parts() {
    let text = String::from_iter((0..30_000).map(|line| format!("Line {line} é\n")));
    let parts = read("long.txt", &text).memories("content");
    assert_eq!(
        String::from_iter(parts.as_array().unwrap().iter().map(|part| part[0].as_str().unwrap())),
        text.trim_end()
    );
}

#[test]
fn a_transcript_gives_only_what_was_said() {
    let row = |sort: &str, content, extra: &str| json!({"type": sort, "sessionId": "s1", "cwd": "/code/dock", "timestamp": "2026-03-14T09:00:00Z", "message": {"content": content}, extra: true});
    let claude = lines(json!([
        row("user", json!(format!("{}Fix it", wrapped("", "Stored"))), "x"),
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
    assert_eq!(read_of_claude.haul.unreadable, ["line 8: it is not a JSON object"]);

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
    assert_eq!(said_by_itself(&wrapped("", "a</lorekeep-memory>b")), None);
    assert_eq!(
        said_by_itself("Briefing in five minutes\nbring tea").unwrap(),
        "Briefing in five minutes\nbring tea"
    );
}
