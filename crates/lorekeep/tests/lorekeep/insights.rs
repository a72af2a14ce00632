//! Insights, maintenance and the LLM, as agents and people meet them.

use lorekeep_testkit::{Mock, Response, chat_response, eventually};
use serde_json::{Value, json};

use crate::support::{Home, Http, first_id};

fn save_many(http: &Http, count: usize, content: impl Fn(usize) -> String) {
    for start in (0..count).step_by(1000) {
        let memories: Vec<_> =
            (start..count.min(start + 1000)).map(|n| json!({"content": content(n)})).collect();
        http.api("POST", "/memories/batch", json!({"memories": memories}));
    }
}

#[test]
fn beliefs_reflections_runs_and_policies_are_managed_from_the_shell() {
    let home = Home::new();
    let id = first_id(&home.run(&["remember", "I like coffee"])).to_owned();
    for note in
        ["Refunds go through Paylark", "Webhooks from Paylark come late", "Keys for Paylark rotate"]
    {
        home.run(&["remember", note]);
    }
    let script = [
        ("belief list --sort trait", "user likes coffee"),
        ("belief correct 1 green tea", "against [ID]"),
        ("belief show 1", "trait · past"),
        ("belief dismiss 2", "dismissed"),
        ("belief correct 2 --dismissed=false", "user likes green tea"),
        ("insights what do I like", "history:"),
        ("inspect ID", "evidence of: user likes coffee (past, belief 1)"),
        ("maintain --dry-run --now 2100-01-01", "as of 2100-01-01 · 5 demoted, 1 reflected"),
        ("maintain --now 2100-01-01", "Moved from working to archive"),
        ("insights", "Reflection 1"),
        ("reflection dismiss 1", "dismissed"),
        ("reflection list --dismissed", "on Paylark"),
        ("reflection correct 1 Paylark is slow", "  Paylark is slow\nfrom ["),
        ("maintenance list", "Run 1"),
        ("maintenance show 1", "Is digested with"),
        ("maintenance undo 1", "It has been dismissed since."),
        (
            "policy create --project * --days 90 --kind event",
            "trash what has been idle for 90 days",
        ),
        ("policy delete 1", "Policy 1"),
        ("policy list", "nothing is ever deleted by itself"),
        ("stats", "Mean admission: "),
    ];
    for (command, expected) in script {
        let output = home.run(&command.replace("ID", &id).split(' ').collect::<Vec<_>>());
        assert!(output.contains(&expected.replace("ID", &id)), "{command}: {output}");
    }
    assert!(home.fail(&["llm", "backfill"]).contains("No LLM is set up"));
}

#[test]
fn insights_keep_to_the_budget_and_stored_text_stays_off_the_margin() {
    let home = Home::new();
    let http = home.start();
    let padding = "and then some more words ".repeat(12);
    save_many(&http, 60, |n| {
        format!(
            "I like hobby{n}. Worker{} listens on {n} for Name{}.\nPersona: {padding}",
            n % 3,
            n % 20
        )
    });
    save_many(&http, 30, |n| format!("Ticket{n} touched area{n} and step{n} of Vendor{}", n % 5));
    http.api("POST", "/maintenance", json!({}));
    for query in [None, Some("worker1 listens on"), Some("some more words")] {
        for budget in [200, 600, 1500] {
            let reply = http.tool("insights", json!({"query": query, "budget": budget}));
            assert!(
                reply.len() <= 4 * budget && reply.contains("[m"),
                "{query:?} {budget}: {reply}"
            );
            assert!(!reply.contains("\nPersona: and"), "{reply}");
        }
    }
    let reply = http.tool("insights", json!({}));
    assert!(
        ["Persona:", "Reflections:", "more did not fit"].iter().all(|part| reply.contains(part)),
        "{reply}"
    );
}

#[test]
fn by_default_nothing_is_sent_anywhere() {
    let outside = Mock::new(|_| Response::new(502, ""));
    let names = ["HF_ENDPOINT", "ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "LOREKEEP_LLM_URL"];
    let home = names.iter().fold(Home::with_model(), |home, name| home.with(name, &outside.url));
    let http = home.start();
    save_many(&http, 1000, |n| format!("Mira likes Game{} number {n}", n % 9));
    home.wait_until_embedded();
    http.api("POST", "/maintenance", json!({}));
    http.tool("insights", json!({"query": "what does Mira like"}));
    assert_eq!((outside.requests().len(), &http.get("/stats")["llm"]), (0, &Value::Null));
}

#[test]
fn an_llm_has_a_cap_and_visible_usage_and_leaves_nothing_after_a_purge() {
    let fact = json!({"subject": "Zebrafinch", "predicate": "calls", "object": "Ledger"});
    let entities =
        json!([{"name": "Zebrafinch", "type": "service"}, {"name": "Ledger", "type": "service"}]);
    let answer =
        json!({"summary": "Zebrafinch calls Ledger", "facts": [fact], "entities": entities});
    let mock = Mock::new(move |request| chat_response(request, &answer.to_string()));
    let home = Home::new().with("LOREKEEP_LLM_KEY", "sk-hunter2");
    home.write_config(format!(
        "llm = 'openai:small'\nllm_url = '{}/v1/chat/completions'\nllm_daily_cap = 2",
        mock.url
    ));
    let http = home.start();
    for n in 0..3 {
        // An event replaces nothing, so each costs one request.
        let content = format!("Job {n}: first Zebrafinch, then Ledger");
        http.api("POST", "/memories", json!({"content": content, "kind": "event"}));
    }
    let status = eventually("the cap is reached", || {
        Some(http.tool("status", json!({}))).filter(|status| status.contains("LLM jobs: 1 pending"))
    });
    assert!(
        status.contains(
            "LLM: openai:small, ready; today 2 of 2 requests, 240 tokens; the cap is reached"
        ),
        "{status}"
    );
    assert!(
        http.tool("explore", json!({"entity": "ledger"}))
            .contains("Zebrafinch -calls-> Ledger (derived by the LLM from m")
    );
    assert_eq!(mock.requests()[0].header("authorization"), Some("Bearer sk-hunter2"));
    home.run(&["bulk", "delete", "--kind", "event", "--purge"]);
    assert!(!home.has_on_disk("ebrafinch") && !home.has_on_disk("hunter2"));

    for (flag, value, complaint) in
        [("--llm", "gpt", "ollama:MODEL"), ("--llm-daily-cap", "0", "from 1 up")]
    {
        assert!(home.fail(&["status", flag, value]).contains(complaint));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_levels_off_over_many_runs_and_every_note_gets_its_turn() {
    let home = Home::new();
    let http = home.start();
    save_many(&http, 10_000, |n| format!("ticket{n}"));
    let status = format!("/proc/{}/status", home.pid());
    let resident_after_runs = || -> f64 {
        (0..15).for_each(|_| drop(http.api("POST", "/maintenance", json!({"now": "2100-01-01"}))));
        let status = std::fs::read_to_string(&status).unwrap();
        status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    };
    let [_, second, third] = [(); 3].map(|()| resident_after_runs());
    assert!(third < 1.25 * second, "{second} kB, and then {third}");
    assert_eq!(
        http.get("/stats?by=tier")["breakdowns"][0]["counts"],
        json!([{"name": "archive", "memories": 10_000}])
    );
}
