use std::sync::{Arc, Barrier};
use std::thread;

use lorekeep_models::{Api, EmbedderChoice, Provider};
use lorekeep_testkit::{
    Mock, Request, Response, any_model_response, eventually, inputs, provider, provider_response,
};
use lorekeep_types::Health;
use parking_lot::Mutex;
use serde_json::json;

use crate::fixture::{Fixture, real_model};
use crate::recall::OTHERS;

const NOTE: &str = "The automobile needs petrol";

type Behaviour = fn(&Request) -> Response;

/// A provider whose behaviour the test can change.
fn switchable() -> (Mock, Arc<Mutex<Behaviour>>) {
    let behaviour = Arc::new(Mutex::new(any_model_response as Behaviour));
    let current = Arc::clone(&behaviour);
    let mock = Mock::new(move |request| {
        let respond = *current.lock();
        respond(request)
    });
    (mock, behaviour)
}

fn ollama(model: &str, mock: &Mock) -> Option<EmbedderChoice> {
    Some(EmbedderChoice::Remote(provider(Api::Ollama, model, &mock.url)))
}

#[test]
fn a_save_survives_any_failure_of_the_provider_and_the_backlog_drains_by_itself() {
    let failures: [Behaviour; 3] = [
        |_| Response::new(500, ""),
        |_| Response::new(200, r#"{"embeddings": [[0.1, "#),
        |request| any_model_response(request).cut_after(50),
    ];
    let (mock, behaviour) = switchable();
    let fixture = Fixture::with(ollama("384-0", &mock));
    for (round, failure) in failures.into_iter().enumerate() {
        fixture.wait_until_embedded();
        *behaviour.lock() = failure;
        fixture.save(format!("{NOTE} {round}"));
        eventually("the failure shows", || {
            matches!(fixture.stats().embedder.health, Health::Failing { .. }).then_some(())
        });
        let recalled = fixture.recall("petrol");
        assert!(
            recalled.keyword_only
                && recalled.hits.len() == round + 1
                && fixture.stats().pending == 1,
            "{recalled:?}"
        );
        *behaviour.lock() = any_model_response;
    }
    fixture.wait_until_embedded();
    assert_eq!(fixture.excerpts("car fuel").len(), 3);
}

#[test]
fn a_provider_that_hangs_holds_up_neither_save_nor_recall_nor_stop() {
    let (mock, behaviour) = switchable();
    let fixture = Fixture::with(ollama("384-0", &mock));
    fixture.wait_until_embedded();
    *behaviour.lock() = |_| loop {
        thread::park()
    };
    fixture.save(NOTE);
    assert_eq!(fixture.excerpts("petrol"), [NOTE]);
    *behaviour.lock() = any_model_response;
    let fixture = fixture.restart(ollama("384-0", &mock));
    fixture.wait_until_embedded();
    assert_eq!(fixture.excerpts("car fuel"), [NOTE]);
}

#[test]
fn one_refused_text_fails_alone_and_backfill_retries_it() {
    let (mock, behaviour) = switchable();
    *behaviour.lock() = |request| {
        let is_refused = inputs(request).iter().any(|text| text.contains("petrol"));
        if is_refused {
            Response::new(500, r#"{"error": "unsupported value: NaN"}"#)
        } else {
            any_model_response(request)
        }
    };
    let fixture = Fixture::with(ollama("384-0", &mock));
    fixture.save_all(OTHERS.into_iter().chain([NOTE])).unwrap();
    eventually("only it is left", || {
        Some(fixture.stats()).filter(|stats| (stats.pending, stats.failed) == (1, 1))
    });
    assert!(!fixture.recall("lunch").keyword_only);
    // So that it cannot come due by itself.
    fixture.clock.skip_days(-1);
    *behaviour.lock() = any_model_response;
    fixture.engine.status().backfill_embeddings(&fixture.who).unwrap();
    fixture.wait_until_embedded();
    assert_eq!(fixture.excerpts("car fuel")[0], NOTE);
}

#[test]
fn changing_the_model_needs_no_step_and_never_mixes_vectors() {
    let (mock, behaviour) = switchable();
    let mut fixture = Fixture::new();
    fixture.save_all(OTHERS.into_iter().chain([NOTE])).unwrap();
    fixture.wait_until_embedded();
    // Another width, that width again, and then another model behind the same name.
    let steps: [(&str, Behaviour); 3] = [
        ("256-0", any_model_response),
        ("256-100", any_model_response),
        ("256-100", |request| provider_response(request, "256-7")),
    ];
    for (model, served) in steps {
        *behaviour.lock() = served;
        let sent_before = mock.requests().len();
        fixture = fixture.restart(ollama(model, &mock));
        assert_eq!(fixture.excerpts("petrol")[0], NOTE);
        fixture.wait_until_embedded();
        let best = &fixture.recall("the car is out of fuel").hits[0];
        assert!(best.excerpt == NOTE && !best.weak, "{model}: {best:?}");
        assert!(
            mock.requests()[sent_before..]
                .iter()
                .any(|request| inputs(request).contains(&NOTE.to_owned()))
        );
    }
    let fixture = fixture.restart(real_model());
    fixture.wait_until_embedded();
    assert_eq!(fixture.excerpts("car fuel")[0], NOTE);
}

#[test]
fn while_a_new_model_is_away_its_work_is_pending_and_old_vectors_are_unused() {
    let (fixture, mock) = (Fixture::new(), Mock::new(|_| Response::new(503, "")));
    fixture.save(NOTE);
    let fixture = fixture.restart(ollama("384-0", &mock));
    assert_eq!(
        (
            fixture.stats().pending,
            fixture.excerpts("petrol").len(),
            fixture.excerpts("car fuel").len()
        ),
        (1, 1, 0)
    );
}

#[test]
fn with_titles_only_no_content_is_sent() {
    let mock = Mock::new(any_model_response);
    let choice = EmbedderChoice::Remote(Provider {
        titles_only: true,
        ..provider(Api::OpenAi, "384-0", &mock.url)
    });
    let fixture = Fixture::with(Some(choice));
    fixture.save(json!({"content": "hunter2 ".repeat(200), "title": NOTE, "keywords": ["garage"], "tags": ["hunter2"], "author": "hunter2"}));
    fixture.save("hunter2 again");
    fixture.wait_until_embedded();
    assert_eq!(fixture.recall("car fuel").hits[0].title.as_deref(), Some(NOTE));
    let sent: Vec<_> = mock.requests().iter().flat_map(inputs).collect();
    assert!(
        sent.contains(&format!("{NOTE}, garage"))
            && !sent.iter().any(|text| text.contains("hunter2")),
        "{sent:?}"
    );
}

#[test]
fn a_recall_shows_what_changed_while_its_query_was_embedded() {
    const QUERY: &str = "which ferry";
    let turn = Arc::new(Barrier::new(2));
    let provider_turn = Arc::clone(&turn);
    let mock = Mock::new(move |request| {
        if inputs(request) == [QUERY] {
            provider_turn.wait();
            provider_turn.wait();
        }
        any_model_response(request)
    });
    let fixture = Fixture::with(ollama("384-0", &mock));
    let notes = ["The ferry leaves at nine", "The ferry has a cafe", "A ferry ticket costs £4"];
    let [revised, trashed, _] = notes.map(|note| fixture.save(note).id);
    fixture.wait_until_embedded();
    let mut found = thread::scope(|scope| {
        let recall = scope.spawn(|| fixture.excerpts(QUERY));
        turn.wait();
        fixture
            .call("revise", json!({"id": revised, "content": "From May the ferry leaves at ten"}));
        fixture.call("forget", json!({"id": trashed}));
        turn.wait();
        recall.join().unwrap()
    });
    found.sort();
    assert_eq!(found, [notes[2], "From May the ferry leaves at ten"]);
}
