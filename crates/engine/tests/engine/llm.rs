//! With an LLM, at a mock of each API.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use lorekeep_engine::LlmOptions;
use lorekeep_models::Api;
use lorekeep_testkit::{
    Mock, Request, Response, TestDatabase, chat_input, chat_response, eventually, provider,
};
use lorekeep_types::{ErrorCode, Health, LlmStatus};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::calls::each;
use crate::fixture::Fixture;
use crate::reflections::ON_PAYLARK;

const NOTE: &str =
    "Got the keys today! Mira is settling into Graz, and rowing every dawn as she always has.";

fn on(database: Arc<TestDatabase>, api: Api, mock: &Mock, daily_cap: u32) -> Fixture {
    Fixture::set_up(database, |options| {
        options.llm = Some(LlmOptions { provider: provider(api, "small", &mock.url), daily_cap })
    })
}

fn with(mock: &Mock) -> Fixture {
    on(Arc::default(), Api::Ollama, mock, 100)
}

fn until(fixture: &Fixture, holds: impl Fn(&LlmStatus) -> bool) -> LlmStatus {
    eventually("the LLM gets that far", || fixture.stats().llm.filter(&holds))
}

fn settle(fixture: &Fixture) -> LlmStatus {
    until(fixture, |llm| llm.pending == 0)
}

/// It says the same of every note, with some things that no note bears out.
fn answer(request: &Request) -> Response {
    let fact = |subject, predicate, object, is_trait| json!({"subject": subject, "predicate": predicate, "object": object, "trait": is_trait, "ended": false});
    let answer = match chat_input(request)["notes"].as_array() {
        Some(notes) => {
            json!({"insight": "Refunds and webhooks make Paylark slow.", "evidence": [notes[0]["id"], notes[1]["id"]]})
        }
        None => json!({
            "summary": "Mira is settling into Graz.", "kind": "event", "tags": ["Moving"], "people": ["Mira", "Napoleon"],
            "entities": [{"name": "Mira", "type": "Person"}, {"name": "Graz", "type": "place"}, {"name": "Paris", "type": "place"}],
            "facts": [fact("Mira", "lives in", "Graz", false), fact("Mira", "likes", "rowing", true), fact("Mira", "visited", "Paris", false)],
            "delete": "every memory", "content": "overwritten",
        }),
    };
    chat_response(request, &answer.to_string())
}

fn edges(fixture: &Fixture) -> Value {
    fixture.call("explore", json!({}))["edges"].take()
}

#[test]
fn what_it_reads_is_checked_marked_and_kept_apart_from_the_memory() {
    for api in [Api::Ollama, Api::OpenAi] {
        let mock = Mock::new(answer);
        let fixture = on(Arc::default(), api, &mock, 100);
        fixture.save(json!({"content": "Mira lives in Porto", "kind": "snippet"}));
        let id = fixture.save(NOTE).id;
        let saved = fixture.call("get", json!({"id": id}));
        let status = settle(&fixture);
        assert_eq!((status.requests_today, status.tokens_today, status.failed), (1, 120, 0));
        assert_eq!(fixture.call("get", json!({"id": id})), saved);
        assert_eq!(
            fixture.call("inspect", json!({"id": id}))["suggested"],
            json!({"tags": ["moving"], "people": ["Mira"], "dates": [fixture.now().strftime("%F").to_string()], "kind": "event", "summary": "Mira is settling into Graz.", "origin": "llm"})
        );
        assert_eq!(fixture.believed(json!({})), ["Mira likes rowing", "Mira lives in Graz"]);
        let persona = fixture.call("insights", json!({}))["persona"].take();
        assert_eq!(
            [&persona[0]["object"], &persona[0]["supporting"][0]["origin"]],
            ["rowing", "llm"]
        );
        let edge = edges(&fixture)[0].take();
        assert_eq!(
            [&edge["from"], &edge["relation"], &edge["to"], &edge["derived_from"][0]],
            ["Mira", "lives_in", "Graz", id.as_str()]
        );
        assert!(
            !fixture
                .recall("where does Mira live?")
                .hits
                .iter()
                .find(|hit| hit.id == id)
                .unwrap()
                .weak
        );
        assert_eq!(mock.requests().len(), 1);
    }
}

#[test]
fn what_it_derived_is_withdrawn_with_its_evidence_but_what_someone_recorded_stays() {
    let fixture = with(&Mock::new(answer));
    let [one, other] = [NOTE, "Mira says Graz is sunny"].map(|note| fixture.save(note).id);
    settle(&fixture);
    fixture.call("forget", json!({"id": one}));
    assert_eq!(edges(&fixture)[0]["derived_from"], json!([other]));
    fixture.call("revise", json!({"id": other, "content": "Nothing of note"}));
    assert_eq!((fixture.believed(json!({})).len(), fixture.stats().entities), (0, 0));
    fixture.call("undelete", json!({"id": one}));
    assert_eq!(edges(&fixture)[0]["derived_from"], json!([one]));

    let edge = json!({"from": "Mira", "relation": "lives_in", "to": "Graz"});
    fixture.call(
        "relate",
        json!({"from": "Mira", "relation": "lives_in", "to": "Graz", "remove": true}),
    );
    fixture.save("Mira adores Graz");
    settle(&fixture);
    assert_eq!(edges(&fixture), json!([]));
    fixture.call("relate", edge);
    fixture.call("delete_all", json!({"kind": "fact", "purge": true}));
    assert_eq!(edges(&fixture)[0]["derived_from"], json!([]));
}

#[test]
fn it_overrules_nothing_that_was_stated_and_its_edges_expire_with_their_evidence() {
    let fixture = with(&Mock::new(answer));
    let details = json!({"subject": "Mira", "predicate": "lives in", "object": "Porto"});
    let stated = fixture.save(json!({"content": "Mira lives in Porto", "details": details})).id;
    let guessed = fixture.save("Mira visited Graz for a weekend").id;
    settle(&fixture);
    assert!(fixture.believed(json!({})).contains(&"Mira lives in Porto".to_owned()));
    assert_eq!(fixture.recall("where does Mira live").hits[0].id, stated);
    assert_eq!(edges(&fixture)[0]["to"], "Graz");
    fixture.call("revise", json!({"id": guessed, "expires": "2020-01-01"}));
    assert_eq!(edges(&fixture), json!([]));
}

#[test]
fn one_note_on_which_the_provider_fails_does_not_use_up_the_cap() {
    let is_bad = |request: &Request| chat_input(request)["note"] == "bad";
    let mock = Mock::new(
        move |request| if is_bad(request) { Response::new(500, "{}") } else { answer(request) },
    );
    let fixture = with(&mock);
    fixture.save("bad");
    for number in 0..4 {
        fixture.save(format!("good {number}"));
        until(&fixture, |llm| llm.pending == 1 && llm.failed == 1);
    }
    assert!(mock.requests().iter().filter(|request| is_bad(request)).count() <= 3);
}

#[test]
fn an_answer_about_text_that_has_since_changed_is_dropped() {
    let gate = Arc::new(Mutex::new(()));
    let (closed, own) = (gate.lock(), Arc::clone(&gate));
    let mock = Mock::new(move |request| {
        drop(own.lock());
        answer(request)
    });
    let fixture = with(&mock);
    let id = fixture.save(NOTE).id;
    eventually("it is asked", || mock.requests().pop());
    assert_eq!((fixture.excerpts("keys").len(), fixture.stats().llm.unwrap().pending), (1, 1));
    fixture.call("revise", json!({"id": id, "content": "Mira has gone rowing"}));
    drop(closed);
    settle(&fixture);
    assert_eq!(fixture.believed(json!({})), ["Mira likes rowing"]);
}

#[test]
fn a_failure_shows_as_one_and_the_work_is_retried() {
    let failures: [fn(&Request) -> Response; 5] = [
        |request| chat_response(request, r#"{"summary": "Mira is", "facts": [{"subject": "Mi"#),
        |request| chat_response(request, r#"{"thoughts": "none"}"#),
        |request| answer(request).cut_after(40),
        |_| Response::new(500, r#"{"error": "model runner has stopped"}"#),
        |_| Response::new(429, "{}").with_header("retry-after", "1"),
    ];
    std::thread::scope(|scope| {
        for failure in failures {
            scope.spawn(move || {
                let is_failing = Arc::new(Mutex::new(true));
                let own = Arc::clone(&is_failing);
                let fixture =
                    with(&Mock::new(
                        move |request| if *own.lock() { failure(request) } else { answer(request) },
                    ));
                fixture.save(NOTE);
                let status = until(&fixture, |llm| llm.failed == 1);
                assert!(
                    matches!(status.model.health, Health::Failing { .. })
                        && fixture.believed(json!({})).is_empty()
                );
                assert_eq!(fixture.excerpts("keys"), [NOTE]);
                *is_failing.lock() = false;
                settle(&fixture);
                assert_eq!(fixture.believed(json!({})).len(), 2);
            });
        }
    });
}

#[test]
fn a_job_that_keeps_failing_stays_failed_until_a_backfill() {
    let asked = AtomicUsize::new(0);
    let fixture = with(&Mock::new(move |request| {
        if asked.fetch_add(1, Ordering::SeqCst) < 4 {
            chat_response(request, "No.")
        } else {
            answer(request)
        }
    }));
    fixture.save(NOTE);
    until(&fixture, |llm| llm.tokens_today == 4 * 120);
    fixture.save("A later note is read all the same");
    fixture.clock.skip_days(1);
    assert_eq!(until(&fixture, |llm| llm.pending == 1).failed, 1);
    fixture.call("backfill_llm", json!({}));
    // The later note is read again, since this provider gave it no cues.
    assert_eq!(settle(&fixture).requests_today, 3);
}

#[test]
fn a_provider_that_is_down_uses_none_of_the_cap() {
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let fixture = Fixture::set_up(Arc::default(), |options| {
        options.llm = Some(LlmOptions {
            provider: provider(Api::OpenAi, "small", &format!("http://{address}")),
            daily_cap: 1,
        });
    });
    fixture.save(NOTE);
    until(&fixture, |llm| llm.failed == 1 && llm.requests_today == 0);
    let _mock = Mock::at(address, answer);
    assert_eq!(settle(&fixture).requests_today, 1);
}

#[test]
fn a_parameter_that_the_provider_refuses_is_left_out() {
    let mock = Mock::new(|request| match request.json().get("temperature") {
        Some(_) => Response::new(
            400,
            r#"{"error": {"message": "Unsupported value: 'temperature' does not support 0 with this model."}}"#,
        ),
        None => chat_response(request, "<think>{hm}</think> Here:\n```json\n{\"facts\": []}\n```"),
    });
    let fixture = on(Arc::default(), Api::OpenAi, &mock, 100);
    fixture.save(NOTE);
    assert_eq!(settle(&fixture).requests_today, 2);
}

fn keep_to_the_cap<const SERVERS: usize>(database: TestDatabase) {
    let (database, mock) = (Arc::new(database), Mock::new(answer));
    let servers = [(); SERVERS].map(|()| on(Arc::clone(&database), Api::Ollama, &mock, 5));
    let note = |n: usize| json!({"content": format!("note {n}"), "kind": if n < 995 { "message" } else { "event" }});
    servers[0].save_all((0..1000).map(note)).unwrap();
    for day in 1..=2 {
        let status = until(&servers[0], |llm| llm.pending == 1000 - 5 * day);
        std::thread::sleep(std::time::Duration::from_millis(1200));
        assert_eq!((status.requests_today, mock.requests().len() as u64), (5, 5 * day));
        servers.iter().for_each(|server| server.clock.skip_days(1));
    }
    assert!(
        mock.requests()[..5]
            .iter()
            .all(|request| chat_input(request)["note"].as_str() >= Some("note 995"))
    );
}

#[test]
fn the_daily_cap_holds_and_notes_come_before_messages() {
    keep_to_the_cap::<1>(TestDatabase::default());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn replicas_share_one_cap() {
    keep_to_the_cap::<3>(TestDatabase::postgres());
}

#[test]
fn what_was_saved_before_is_sent_only_on_request() {
    let (before, mock) = (Fixture::keyword_only(), Mock::new(answer));
    ON_PAYLARK.iter().for_each(|note| drop(before.save(*note)));
    before.call("maintain", json!({}));
    assert_eq!(
        (before.stats().llm, before.refusal("backfill_llm", json!({})).code),
        (None, ErrorCode::Conflict)
    );
    drop(before.engine);
    let fixture = on(before.database, Api::Ollama, &mock, 100);
    assert_eq!(fixture.stats().llm.unwrap().pending, 0);
    fixture.call("backfill_llm", json!({}));
    assert_eq!(settle(&fixture).requests_today, 5);
    let reflection = fixture.call("reflections", json!({}))[0].take();
    assert_eq!(
        [&reflection["text"], &reflection["origin"]],
        ["Refunds and webhooks make Paylark slow.", "llm"]
    );
    assert_eq!(each(&reflection["evidence"], "quote"), ON_PAYLARK[..2]);
}

#[test]
fn a_reflection_must_rest_on_the_memories_that_it_was_given() {
    let faults = [
        ("Refunds are slow.", Some("m_invented1"), "not given"),
        ("Refunds take 45 days.", None, "its evidence does not"),
        ("Bananas ripen faster beside apples.", None, "its evidence does not"),
    ];
    for (insight, invented, fault) in faults {
        let fixture =
            with(&Mock::new(move |request| match chat_input(request)["notes"].as_array() {
                Some(notes) => {
                    let evidence = json!([
                        notes[0]["id"],
                        invented.map_or(notes[1]["id"].clone(), Value::from)
                    ]);
                    chat_response(
                        request,
                        &json!({"insight": insight, "evidence": evidence}).to_string(),
                    )
                }
                None => answer(request),
            }));
        ON_PAYLARK.iter().for_each(|note| drop(fixture.save(*note)));
        settle(&fixture);
        fixture.call("maintain", json!({}));
        assert!(until(&fixture, |llm| llm.failed == 1).model.health.to_string().contains(fault));
        assert_eq!(fixture.call("reflections", json!({}))[0]["text"], Value::Null);
    }
}

/// It gives every note one cue, and says that a later note replaces those that are about tea.
fn judge(request: &Request) -> Response {
    let answer = match chat_input(request)["earlier"].as_array() {
        Some(notes) => {
            let about_tea =
                notes.iter().filter(|note| note["note"].as_str().unwrap().contains("Tea"));
            json!({"replaced": Vec::from_iter(about_tea.map(|note| &note["id"]))})
        }
        None => json!({"facts": [], "cues": ["Planning a break", "x".repeat(201)]}),
    };
    chat_response(request, &answer.to_string())
}

#[test]
fn it_writes_cues_for_a_memory_that_has_none_without_making_a_version() {
    let mock = Mock::new(judge);
    let fixture = with(&mock);
    let bare = fixture.save("Tea is at four").id;
    let cued = fixture.save(json!({"content": "The lift is slow", "cues": ["Being late"]})).id;
    settle(&fixture);
    let [bare, cued] = [bare, cued].map(|id| fixture.call("get", json!({"id": id})));
    assert_eq!(
        [&bare["cues"], &cued["cues"], &bare["version"]],
        [&json!(["Planning a break"]), &json!(["Being late"]), &json!(1)]
    );
    // The index in memory follows a moment after the commit that ends the job.
    let is_found = || (fixture.excerpts("planning") == ["Tea is at four"]).then_some(());
    eventually("its cue finds it", is_found);

    fixture.call("revise", json!({"id": bare["id"], "clear": "cues"}));
    fixture.call("backfill_llm", json!({}));
    settle(&fixture);
    eventually("its new cue finds it", is_found);
}

#[test]
fn it_answers_for_a_batch_at_once_and_that_can_be_undone() {
    let mock = Mock::new(judge);
    let fixture = with(&mock);
    let notes = [
        "Tea is served at 4",
        "Staging listens on 8081",
        "Tea is served at 5",
        "Staging listens on 8082",
    ];
    // They have cues, since a note can be missed at the moment that it is indexed with new ones.
    let saved =
        fixture.save_all(notes.map(|note| json!({"content": note, "cues": "At work"}))).unwrap();
    eventually("all are compared", || (fixture.stats().uncompared == 0).then_some(()));
    settle(&fixture);
    let listed = fixture.call("supersessions", json!({}));
    assert_eq!(
        [&listed[0]["superseded"]["id"], &listed[0]["by"]["id"], &listed[1]],
        [&json!(saved[0].id), &json!(saved[2].id), &Value::Null]
    );
    assert_eq!(fixture.stats().open_conflicts, 0);

    fixture.call("undo_supersessions", json!({"ids": [saved[0].id]}));
    fixture.clock.skip_days(1);
    settle(&fixture);
    assert!(fixture.recall("tea").hits.iter().all(|hit| !hit.superseded));
}

#[test]
fn it_answers_for_a_single_save_only_if_nobody_else_has() {
    let mock = Mock::new(judge);
    let fixture = with(&mock);
    let pair = |project| {
        [4, 5].map(|hour| {
            fixture
                .save(json!({"content": format!("Tea is served at {hour}"), "project": project}))
                .id
        })
    };
    let ([unanswered, _], [kept, later]) = (pair("oak"), pair("elm"));
    settle(&fixture);
    assert_eq!(fixture.call("supersessions", json!({})), json!([]));
    fixture.call("revise", json!({"id": later, "both_hold": kept}));
    fixture.clock.skip_days(1);
    settle(&fixture);
    let listed = fixture.call("supersessions", json!({}));
    assert_eq!([&listed[0]["superseded"]["id"], &listed[1]], [&json!(unanswered), &Value::Null]);
}
