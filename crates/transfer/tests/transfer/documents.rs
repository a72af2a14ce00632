//! Notes and conversations.

use std::fs;

use lorekeep_transfer::{original_text, without_private, wrap_recalled};
use serde_json::json;

use crate::{imported, lines, options, read};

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
    let read = imported(options(), |batch| lorekeep_transfer::read(vault.path(), batch)).unwrap();
    assert_eq!(
        read.memories("title content at tags keywords metadata"),
        json!([
            ["2026-03-14", "Rowed to [[Skiff Bay]]", "2026-03-14T00:00:00Z", [], [], {}],
            ["Skiff", "Leaks aft", "2020-01-02T00:00:00Z", ["boat", "wood"], ["Dinghy"], {"length": 4}]
        ])
    );
    assert!(
        read.batch.unreadable[0].starts_with("latin.txt: ")
            && read.batch.notes[0].contains("passed over: 1")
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
    assert_eq!(read_of_claude.batch.unreadable, ["line 8: it is not a JSON object"]);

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
fn a_private_span_goes_however_it_is_written() {
    for (text, kept) in [
        ("a <private>b</private> c <private>d</private>", "a  c "),
        ("a<PRIVATE>b\n\nb</Private >c", "ac"),
        ("a<private>b<private>b</private>b</private>c", "ac"),
        ("a<private>b<private>b</private>b", "a"),
        ("İß<private why=\"health\">b", "İß"),
        ("<private>b</private>", ""),
        ("a</private>c<private>b", "a</private>c"),
        (
            "ssh -i <private key> <privateer> <private/> <é",
            "ssh -i <private key> <privateer> <private/> <é",
        ),
    ] {
        assert_eq!(without_private(text), kept);
    }
    let after_a_mention = format!("{}Fix it", wrap_recalled("", "Start secrets with <private>"));
    assert_eq!(original_text(&after_a_mention).unwrap(), "Fix it");
}

#[test]
fn no_reader_lets_a_private_span_into_any_field() {
    let span = "open <Private>x, hush\nhush</private>";
    let blocks = json!([{"type": "text", "text": "open <private>hush"}, {"type": "text", "text": "hush</private> end"}]);
    let node = json!({"message": {"author": {"role": "user"}, "content": {"parts": ["open <private>", "hush"]}}});
    let files = [
        ("CLAUDE.md", "# A\nopen <private>\n# hush\nhush\n</private>\n# end\nend".to_owned()),
        ("a <private>hush.md", format!("---\ntitle: {span:?}\nmood: [{span:?}]\n---\n{span}")),
        ("long.txt", format!("open <private>{}", "hush\n".repeat(60_000))),
        ("rows.csv", format!("text,title,tags,project,other\n{}\n", vec![format!("\"{span}\""); 5].join(","))),
        ("rows.json", json!([{"text": span, "metadata": {span: {"deep": [span]}}}]).to_string()),
        ("s.jsonl", lines(json!([{"type": "user", "sessionId": "s", "message": {"content": blocks}}]))),
        ("c.jsonl", lines(json!([{"type": "session_meta"}, {"type": "event_msg", "payload": {"type": "user_message", "message": span}}]))),
        ("gpt.json", json!([{"title": span, "mapping": {"1": node}}]).to_string()),
        ("claude.json", json!([{"name": span, "chat_messages": [{"sender": "human", "content": blocks}]}]).to_string()),
        ("graph.json", json!([{"name": span, "entityType": span, "observations": [span]}]).to_string()),
        ("braimory.json", json!({"thoughts": [{"id": "1", "content": span, "metadata": {"summary": "hush"}}]}).to_string()),
        ("epimneme.json", json!({
            "memories": [{"id": "1", "content": span, "subject": span}],
            "projects": [{"id": "p", "name": "dock", "description": span}],
            "sessions": [{"id": "s", "task": span, "summary": span}],
            "entities": [{"id": "e", "name": "crane", "kind": "tool", "properties": {"note": span}}],
        }).to_string()),
        ("pervault.json", json!({
            "memories": [{"id": "1", "content": span}],
            "structured_facts": [{"memory_id": "1", "subject": "user", "predicate": "has", "object": "hush"}],
        }).to_string()),
    ];
    for (name, text) in files {
        let read = read(name, text);
        let stored = json!(read.records).to_string();
        assert!(stored.contains("open") && !stored.contains("hush"), "{name}: {stored}");
        assert_eq!(read.batch.unreadable, [""; 0], "{name}");
        assert!(read.batch.notes[0].contains("<private>"), "{name}");
    }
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
    assert!(
        all.batch.notes[0].contains("gone-pier") && all.batch.notes[1].ends_with("passed over: 4.")
    );
    assert_eq!(read("-code-dock/memory").unwrap().memories("project"), json!([["dock"]]));
    assert!(read(session).is_err());
}
