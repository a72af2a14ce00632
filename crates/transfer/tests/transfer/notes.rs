//! Markdown and text, and folders of them.

use std::fs;

use lorekeep_transfer::{original_text, without_private, wrap_recalled};
use serde_json::json;

use crate::{imported, lines, options, read, read_folder};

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
    read.assert_reasons(&[
        ".obsidian: skipped: it is hidden",
        "latin.txt: failed: it is not text in UTF-8",
        "photo.png: skipped: files of its type",
    ]);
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
        assert_eq!(read.contents.unreadable, [""; 0], "{name}");
        assert!(read.reasons().concat().contains("<private>"), "{name}");
    }
}

#[test]
fn front_matter_is_read_as_its_writer_meant() {
    let cases = [
        (
            "---\ntitle: Plan: phase two\ntags:\n  - a\n---\nText",
            json!(["Plan: phase two", "Text", ["a"], {}]),
        ),
        ("---\n# only a comment\n---\nText", json!(["Note", "Text", [], {}])),
        ("---\n---\nText", json!(["Note", "Text", [], {}])),
        (
            "---\ncreated: {{date}}\ntime: 30 min\n---\nText",
            json!(["Note", "Text", [], {"created": "{{date}}", "time": "30 min"}]),
        ),
        (
            "---\nproject: \"[[Pier]]\"\n2026: yes\n---\nText",
            json!(["Note", "Text", [], {"project": "[[Pier]]", "2026": "yes"}]),
        ),
        ("---\nborn: 1815\n---\n", json!(["Note", "Note\nborn: 1815", [], {"born": 1815}])),
        (
            "---\nA line of prose\n---\nText",
            json!(["Note", "---\nA line of prose\n---\nText", [], {}]),
        ),
    ];
    for (file, expected) in cases {
        assert_eq!(
            read("Note.md", file).memories("title content tags metadata"),
            json!([expected]),
            "{file}"
        );
    }
    assert_eq!(
        read("AGENTS.md", "# Rules\n## Never push to main\n").texts(),
        ["Never push to main"]
    );
}

#[test]
fn a_property_that_a_save_would_refuse_never_costs_the_note() {
    let tags = Vec::from_iter((0..70).map(|number| format!("t{number}")));
    let file = format!(
        "---\ntags: {}\nauthor: {}\nkind: task\ndetails: {{status: someday}}\n---\nText",
        json!(tags),
        "a".repeat(600)
    );
    let note = read("a.md", file);
    let memory = &note.of_type("memory")[0]["memory"];
    assert_eq!((&memory["tags"], &memory["metadata"]["tags"]), (&json!(tags[..64]), &json!(tags)));
    assert_eq!(
        (&memory["kind"], &memory["metadata"]["details"]),
        (&json!("task"), &json!({"status": "someday"}))
    );
    note.assert_reasons(&["a.md: read: its tags went into the metadata"]);
    let large = read("a.md", format!("---\nplot: {}finch\n---\nText", "word ".repeat(15_000)));
    assert!(
        large.texts()[0].starts_with("Text\n\nplot: word") && large.texts()[0].ends_with("finch")
    );
}

#[test]
fn decision_records_have_their_dates_and_successors_in_any_order() {
    let read = read_folder(&[
        ("0003-oak.md", "# Oak\nDate: 2024-02-03\nStatus: Superseded by [0007](0007-elm.md)\n"),
        ("0007-elm.md", "# Elm\n\n* Date: 2025-01-02\n\n## Status\n\nAccepted\n"),
        ("0009-ash.md", "---\nstatus: superseded by ADR-0007\ndate: 2024-06-01\n---\n# Ash\n"),
        ("0010-yew.md", "# Yew\nDate: 2025-03-01\nStatus: Rejected\n"),
        ("2026-03-14.md", "Status: accepted the offer"),
    ]);
    let id = |index: usize| read.memories("id")[index][0].clone();
    assert_eq!(
        read.memories("title kind at supersedes"),
        json!([
            ["Oak", "decision", "2024-02-03T00:00:00Z", []],
            ["Elm", "decision", "2025-01-02T00:00:00Z", [id(0), id(2)]],
            ["Ash", "decision", "2024-06-01T00:00:00Z", []],
            ["Yew", "fact", "2025-03-01T00:00:00Z", []],
            ["2026-03-14", "fact", "2026-03-14T00:00:00Z", []]
        ])
    );
    assert_eq!(read.of_type("supersession").len(), 2);
}

#[test]
fn a_cursor_rule_is_a_procedure_for_its_paths() {
    let rule = "---\ndescription: API\nglobs: src/api/**/*.ts,src/api/*.tsx\nalwaysApply: false\n---\nValidate input";
    assert_eq!(
        read("api.mdc", rule).memories("kind path content"),
        json!([["procedure", "src/api", "Validate input"]])
    );
    assert_eq!(
        read("ts.mdc", "---\nglobs: *.ts\n---\nNo any").memories("kind metadata"),
        json!([["procedure", {"globs": "*.ts"}]])
    );
}

#[test]
fn every_file_of_a_folder_is_counted_once() {
    let read = read_folder(&[
        (".gitignore", "build/\n*.log.txt\n"),
        ("a.log.txt", "noise"),
        ("build/a.md", "made"),
        ("build/deep/b.md", "made"),
        ("empty.md", "\n"),
        ("note.md", "Kept"),
        ("odd.json", "{"),
        ("rows.csv", "text,n\nOne,1\n,2\nThree,3,4\n"),
    ]);
    assert_eq!(read.texts(), ["Kept", "One"]);
    read.assert_reasons(&[
        ".gitignore: skipped: it is hidden",
        "a.log.txt: skipped: git ignores it",
        "build: skipped: git ignores it",
        "empty.md: skipped: it is empty",
        "odd.json: failed: it is not JSON",
        "row 3: skipped: it has no text",
        "row 4: failed: it has more cells",
    ]);
    let report = read.contents.report("");
    assert!(
        report.contains(
            "Files: 8 (2 read, 5 skipped, 1 failed).\nRows: 3 (1 read, 1 skipped, 1 failed)."
        ),
        "{report}"
    );
}

#[test]
fn a_successor_that_is_named_below_the_first_status_counts() {
    let folder = tempfile::tempdir().unwrap();
    for (name, status) in
        [("0001-a.md", "Accepted\n\nSuperseded by [B](0002-b.md)"), ("0002-b.md", "Accepted")]
    {
        std::fs::write(folder.path().join(name), format!("# {name}\n\n## Status\n\n{status}\n"))
            .unwrap();
    }
    let memories = crate::read_path(folder.path()).memories("id supersedes");
    assert_eq!(memories[1][1][0], memories[0][0]);
}
