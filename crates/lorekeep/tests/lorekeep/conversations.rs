//! What reaches a conversation, through hooks and tools together.

use serde_json::{Value, json};

use crate::hooks::{answer, context};
use crate::support::{Bridge, Home, first_id};

fn hook(home: &Home, words: &str, event: &str, input: Value) -> String {
    context(&answer(home, words, event, input)).to_owned()
}

fn prompt(home: &Home, words: &str, prompt: &str) -> String {
    hook(home, words, "UserPromptSubmit", json!({"prompt": prompt}))
}

fn bridge(home: &Home) -> Bridge {
    std::fs::create_dir_all(home.path().join("dock")).unwrap();
    Bridge::spawn(home.command(&["mcp"]).current_dir(home.path().join("dock")))
}

fn save(home: &Home, mut memory: Value) -> String {
    memory["project"] = memory["project"].as_str().unwrap_or("dock").into();
    first_id(&home.start().tool("remember", memory)).to_owned()
}

#[test]
fn nothing_is_briefed_twice_until_a_compaction_unless_it_is_asked_for() {
    let home = Home::new();
    let id = save(&home, json!({"content": "Winches are diesel", "kind": "decision"}));
    let mut agent = bridge(&home);
    let mut is_briefed = |arguments| agent.tool("session_start", arguments).contains("Winches");
    assert!(hook(&home, "claude-code", "SessionStart", json!({})).contains("Winches"));
    assert!(!is_briefed(json!({"task": "choose winches"})) && is_briefed(json!({"full": true})));
    assert!(
        !hook(&home, "claude-code", "SessionStart", json!({"source": "resume"}))
            .contains("Winches")
    );

    home.run(&["revise", &id, "Winches are electric"]);
    assert!(is_briefed(json!({})) && !is_briefed(json!({})));
    hook(&home, "claude-code", "PostCompact", json!({}));
    assert!(is_briefed(json!({})));
    assert!(
        hook(&home, "claude-code", "SessionStart", json!({"source": "compact"}))
            .contains("Winches")
    );
    assert!(agent.tool("recall", json!({"query": "winches"})).contains("electric"));
}

#[test]
fn another_conversation_is_briefed_in_full() {
    let home = Home::new();
    save(&home, json!({"content": "Winches are diesel", "kind": "decision"}));
    hook(&home, "codex", "SessionStart", json!({}));
    let mut first = bridge(&home);
    assert!(first.tool("session_start", json!({})).contains("1 shown earlier"));
    // Without hooks, nothing says when a conversation begins or is compacted.
    let mut second = bridge(&home);
    assert!((0..2).all(|_| second.tool("session_start", json!({})).contains("Winches")));
    assert!(hook(&home, "codex", "SessionStart", json!({"session_id": "two"})).contains("Winches"));
    let conversations = home.data().join("conversations").read_dir().unwrap();
    let mut files = conversations.flat_map(|folder| folder.unwrap().path().read_dir().unwrap());
    assert!(
        !files
            .any(|file| std::fs::read_to_string(file.unwrap().path()).unwrap().contains("Winches"))
    );
}

#[test]
fn a_prompt_gets_only_what_is_new_and_bears_on_it() {
    let home = Home::with_model();
    home.start();
    home.wait_until_embedded();
    for content in [
        "Staging listens on port 8081",
        "If the import fails, continue from the last row",
        "Invoices are archived each Friday",
    ] {
        save(&home, json!({"content": content}));
    }
    let log = "2026-03-01T10:00:01Z ERROR worker=3 connect ECONNREFUSED 10.0.0.4:5432\n    at Pool.query (/srv/app/db.js:41:13)\n".repeat(8);
    let added = |text: &str| prompt(&home, "claude-code --recall", text);
    assert_eq!(["continue", "ok, go on", &log].map(added), ["", "", ""]);
    assert!(added(&format!("{log}Which port does staging listen on?")).contains("8081"));
    assert_eq!(added("which port does staging listen on?"), "");
    assert!(bridge(&home).tool("recall", json!({"query": "invoices"})).contains("Friday"));
    assert_eq!(added("when are invoices archived?"), "");
}

#[test]
fn of_two_preferences_in_conflict_a_prompt_gets_the_later_first_and_the_doubt() {
    let home = Home::with_model();
    home.start();
    home.wait_until_embedded();
    let [earlier, later] = ["dark", "light"].map(|what| {
        save(&home, json!({"content": format!("I prefer {what} mode"), "kind": "preference"}))
    });
    assert_eq!(home.start().get("/stats")["open_conflicts"], 1);
    let added = prompt(&home, "codex --recall", "should the new page use dark mode?");
    assert_eq!(first_id(&added), later);
    let heading = added.lines().find(|line| line.starts_with(&format!("[{earlier}]"))).unwrap();
    assert!(heading.ends_with(&format!("possibly outdated, see {later}")), "{added}");
}

#[test]
fn a_lasting_instruction_is_offered_to_the_agent_and_briefed_until_it_is_saved() {
    let home = Home::new();
    home.start();
    let said = "no, never edit generated files";
    assert_eq!(
        [
            prompt(&home, "claude-code", said),
            prompt(&home, "claude-code --capture", "fix the failing test in cart.rs")
        ],
        ["", ""]
    );
    let offer = prompt(&home, "claude-code --capture", said);
    assert!(offer.contains("call remember") && offer.contains(said), "{offer}");
    let briefing = |id: &str| hook(&home, "claude-code", "SessionStart", json!({"session_id": id}));
    assert!(briefing("two").contains(&format!("#unconfirmed\n  {said}")));
    save(
        &home,
        json!({"content": "Leave generated code alone", "kind": "preference", "supersedes": first_id(&offer)}),
    );
    let later = briefing("three");
    assert!(later.contains("Leave generated code alone") && !later.contains(said), "{later}");
}

#[test]
fn a_file_of_instructions_is_briefed_in_order_to_the_agents_that_do_not_load_it() {
    let home = Home::new();
    let file = home.path().join("CLAUDE.md");
    std::fs::write(
        &file,
        "# Build\nRun make first.\n# Test\nRun the suite second.\n# Ship\nTag the release third.\n",
    )
    .unwrap();
    home.run(&["import", file.to_str().unwrap(), "--project", "dock"]);
    let briefing = hook(&home, "codex", "SessionStart", json!({}));
    assert!(
        ["make first", "suite second", "release third"]
            .map(|part| briefing.find(part).unwrap())
            .is_sorted(),
        "{briefing}"
    );
    assert!(!hook(&home, "claude-code", "SessionStart", json!({})).contains("make first"));
    assert_eq!(prompt(&home, "claude-code --recall", "how do I tag the release?"), "");
}

#[test]
fn only_global_pins_preferences_and_procedures_are_briefed_in_a_project() {
    let home = Home::new();
    for (content, kind, pinned) in [
        ("The Wi-Fi password is otter-lamp-42", "fact", false),
        ("Buy the blue sofa for the hall", "decision", false),
        ("Renew the passport before June", "task", false),
        ("The user's name is Mira", "fact", true),
        ("Answer in short sentences", "preference", false),
        ("Sign commits with the hardware key", "procedure", false),
    ] {
        save(
            &home,
            json!({"content": content, "kind": kind, "pinned": pinned, "project": "global"}),
        );
    }
    let briefing = hook(&home, "codex", "SessionStart", json!({}));
    let parts = ["otter", "sofa", "passport", "Mira", "short sentences", "hardware key"];
    assert_eq!(parts.map(|part| briefing.contains(part)), [false, false, false, true, true, true]);
    assert!(bridge(&home).tool("recall", json!({"query": "Wi-Fi password"})).contains("otter"));
    assert!(home.start().tool("session_start", json!({})).contains("otter"));
}

#[test]
fn a_recall_shows_its_good_hits_and_counts_the_rest_unless_it_has_a_limit() {
    let home = Home::with_model();
    let http = home.start();
    home.wait_until_embedded();
    let remember = |content| http.tool("remember", json!({"content": content}));
    for content in ["The harbour closes at dusk", "Tea is at four", "Cranes are slow"] {
        remember(content);
    }
    assert_eq!(remember("Staging listens on port 8081").lines().count(), 1);
    let query = "which port does staging use";
    for text in [http.tool("recall", json!({"query": query})), home.run(&["recall", query])] {
        assert!(
            text.lines().count() == 3 && text.contains("8081\n3 more match less well"),
            "{text}"
        );
    }
    assert_eq!(http.tool("recall", json!({"query": query, "limit": 4})).lines().count(), 8);
    assert_eq!(
        http.api("POST", "/search", json!({"query": query}))["hits"].as_array().unwrap().len(),
        4
    );
}

#[test]
fn the_call_that_a_save_suggests_works_as_it_is_written() {
    let home = Home::new();
    let http = home.start();
    let [old, other] = ["Staging listens on 8081", "Ask Ana about ports"]
        .map(|content| first_id(&http.tool("remember", json!({"content": content}))).to_owned());
    let reply =
        http.tool("remember", json!({"content": "Staging listens on 8082", "supersedes": other}));
    let call = &reply[reply.find('{').unwrap()..=reply.find('}').unwrap()];
    http.tool("revise", serde_json::from_str(call).unwrap());
    assert_eq!(
        http.get(&format!("/memories/{}", first_id(&reply)))["supersedes"],
        json!([other, old])
    );
}

#[test]
fn the_list_of_tools_is_small() {
    let home = Home::new();
    let bytes = home.start().mcp(crate::support::rpc("tools/list", json!({}))).to_string().len();
    assert!(bytes <= 8500, "{bytes}");
}
