use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lorekeep_models::Hub;
use lorekeep_testkit::{Mock, Response, eventually, hub_response};
use lorekeep_types::Health;

use crate::fixture::{Fixture, real_model};

#[test]
fn a_save_without_the_model_is_found_by_keyword_and_embedded_when_it_arrives() {
    let (is_up, models) = (Arc::new(AtomicBool::new(false)), tempfile::tempdir().unwrap());
    let hub = Mock::new({
        let is_up = Arc::clone(&is_up);
        move |request| {
            if is_up.load(Ordering::SeqCst) {
                hub_response(request)
            } else {
                Response::new(503, "")
            }
        }
    });
    let hub = Hub { model_dir: models.path().into(), endpoint: hub.url, token: None };
    let fixture = Fixture::with_hub(real_model(), hub);
    fixture.save("The automobile needs petrol");
    eventually("the failure shows", || {
        matches!(fixture.stats().embedder.health, Health::Failing { .. }).then_some(())
    });
    let recalled = fixture.recall("petrol");
    assert!(
        recalled.hits.len() == 1 && recalled.keyword_only && recalled.notes[0].contains("503"),
        "{recalled:?}"
    );
    assert_eq!(fixture.stats().pending, 1);

    is_up.store(true, Ordering::SeqCst);
    fixture.wait_until_embedded();
    assert_eq!(fixture.excerpts("car fuel"), ["The automobile needs petrol"]);
}

#[test]
fn memories_saved_with_embeddings_off_are_embedded_once_they_are_on() {
    let fixture = Fixture::new().restart(None);
    fixture.save("The automobile needs petrol");
    assert_eq!((fixture.stats().pending, fixture.excerpts("car fuel").len()), (0, 0));
    let fixture = fixture.restart(real_model());
    fixture.wait_until_embedded();
    assert_eq!(fixture.excerpts("car fuel").len(), 1);
}

#[test]
fn a_single_save_is_searchable_by_meaning_at_once() {
    let fixture = Fixture::new();
    fixture.save("The automobile needs petrol");
    assert_eq!((fixture.stats().pending, fixture.excerpts("car fuel").len()), (0, 1));
}

#[test]
fn jobs_left_at_a_stop_are_finished_after_the_next_start() {
    let fixture = Fixture::new();
    fixture.save_all((0..200).map(|number| format!("Automobile {number} needs petrol"))).unwrap();
    let fixture = fixture.restart(real_model());
    fixture.wait_until_embedded();
    assert_eq!(fixture.excerpts(serde_json::json!({"query": "car fuel", "limit": 200})).len(), 200);
}
