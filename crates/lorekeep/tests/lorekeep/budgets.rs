//! Briefings and walks keep to their budgets, and say what they left out.

use serde_json::{Value, json};

use crate::support::{Home, Http, rpc, tool_call};

fn save_all(http: &Http, memories: impl Iterator<Item = Value>) {
    for batch in memories.collect::<Vec<_>>().chunks(1000) {
        http.api("POST", "/memories/batch", json!({"memories": batch}));
    }
}

#[test]
fn a_crowded_briefing_has_something_of_every_section_within_any_budget() {
    let home = Home::new();
    let http = home.start().with("lorekeep-project", "shop");
    let filler = "and so on at some length, ".repeat(40);
    let kinds = ["decision", "issue", "preference", "procedure", "fact"];
    let note = |n: usize| json!({"content": format!("{} {n} {filler}", kinds[n % 5]), "kind": kinds[n % 5], "pinned": n > 200});
    save_all(&http, (0..300).map(note));
    http.tool("remember", json!({"content": "Mind the lock order", "path": "src/db.rs"}));
    http.tool("relate", json!({"from": "cart", "relation": "calls", "to": "ledger"}));
    http.tool("session_end", json!({"summary": "Did much", "handoff": format!("Go on with the tax {}", filler.repeat(20))}));

    for budget in [50, 80, 150, 300, 700, 2000, 20_000] {
        let text = http.tool("session_start", json!({"path": "src/db.rs", "budget": budget}));
        assert!(text.len() <= 4 * budget && text.contains("more are saved"), "{budget}: {text}");
        assert!(
            budget < 80 || (text.contains("Go on with the tax") && text.len() > 3 * budget),
            "{budget}: {text}"
        );
    }
    let text = http.tool("session_start", json!({"path": "src/db.rs"}));
    for part in [
        "Pinned:",
        "Mind the lock order",
        "Decisions:",
        "Open issues",
        "Preferences:",
        "Did much",
        "cart (concept)",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert!(json!(text).to_string().len() < 10_000);
}

#[test]
fn exploring_a_large_graph_says_how_much_was_left_out_and_how_to_get_it() {
    let home = Home::new();
    let http = home.start();
    for n in 1..300 {
        http.api(
            "POST",
            "/graph",
            json!({"from": format!("part{}", n / 40), "relation": "has", "to": format!("part{n}")}),
        );
    }
    let note = |n: usize| json!({"content": format!("Observation {n} was made and written down"), "kind": "event", "about": format!("part{}", n % 300)});
    save_all(&http, (0..3000).map(note));

    let (mut seen, mut offset) = (std::collections::HashSet::new(), 0);
    loop {
        let text = http.tool("explore", json!({"entity": "part0", "offset": offset}));
        assert!(
            text.len() <= 6000 && text.contains("more memories left out; explore one entity"),
            "{text}"
        );
        assert!(text.contains("-has->") && text.contains("Observation"), "{text}");
        let entities = text.lines().filter(|line| line.ends_with("(concept)"));
        entities.for_each(|line| assert!(seen.insert(line.to_owned())));
        let Some((before, after)) = text.split_once(" left out; explore with offset ") else {
            break;
        };
        let count = before.lines().last().unwrap().split(' ').next().unwrap();
        assert_eq!(count.parse(), Ok(300 - seen.len()));
        offset = after.split(',').next().unwrap().parse().unwrap();
    }
    assert_eq!(seen.len(), 300);
    assert_eq!(
        http.tool("explore", json!({"entity": "part299", "depth": 0}))
            .matches("Observation")
            .count(),
        10
    );
}

#[test]
fn text_that_json_must_escape_does_not_take_a_reply_past_10_kb() {
    let home = Home::new();
    let http = home.start();
    let note = |n: usize| json!({"content": format!("list {n}\n{}", "\t\"a\",\n".repeat(30_000 / (n + 1))), "kind": "decision", "about": "list"});
    save_all(&http, (0..60).map(note));
    let first = http.get("/memories?limit=60")["memories"][59]["id"].as_str().unwrap().to_owned();
    for request in [
        tool_call("session_start", json!({})),
        tool_call("recall", json!({"limit": 60})),
        tool_call("explore", json!({"entity": "list"})),
        rpc("resources/read", json!({"uri": format!("lorekeep://memories/{first}")})),
    ] {
        let reply = http.mcp(request).to_string();
        assert!((1000..10_000).contains(&reply.len()), "{reply}");
    }
}

#[test]
fn a_briefing_of_notes_that_are_for_no_task_stays_short_unless_more_is_asked_for() {
    let home = Home::new();
    let http = home.start().with("lorekeep-project", "shop");
    let kinds = ["decision", "issue", "preference", "procedure", "fact"];
    save_all(&http, (0..200).map(|n| json!({"content": format!("Note {n} is about the shop, {}", "at some length, ".repeat(8)), "kind": kinds[n % 5]})));
    let [usual, large] =
        [json!({}), json!({"budget": 4000})].map(|arguments| http.tool("session_start", arguments));
    assert!(usual.len() < 3000 && large.len() > 8000, "{usual}");
    assert!(
        ["Decisions:", "Open issues", "Preferences:", "Procedures", "Recent:"]
            .iter()
            .all(|part| usual.contains(part))
    );
}
