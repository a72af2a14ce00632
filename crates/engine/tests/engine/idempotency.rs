//! A retry with an idempotency key returns the first result, and changes nothing.

use lorekeep_engine::Principal;
use lorekeep_testkit::eventually;
use lorekeep_types::{Error, ErrorCode, Result};
use serde_json::{Value, json};

use crate::fixture::Fixture;
use crate::transfer::export;

impl Fixture {
    fn keyed(&self, key: &str, operation: &str, arguments: Value) -> Result<Value> {
        self.keyed_then(key, operation, arguments, Ok)
    }

    /// `then` stands for what happens between a call's transactions and the storing of its reply.
    fn keyed_then(
        &self,
        key: &str,
        operation: &str,
        arguments: Value,
        then: fn(Value) -> Result<Value>,
    ) -> Result<Value> {
        let mut who = self.who.clone();
        who.labels_mut().idempotency_key = Some(key.to_owned());
        let call =
            |who: Principal, arguments| self.try_call_as(&who, operation, arguments).and_then(then);
        self.engine.run_once(who, operation, arguments, call)
    }
}

fn yes() -> Value {
    json!({"content": "yes", "kind": "message"})
}

#[test]
fn a_retry_gets_the_first_result_even_after_a_restart() {
    let fixture = Fixture::keyword_only();
    let first = fixture.keyed("one", "remember", yes()).unwrap();
    let fixture = fixture.restart(None);
    assert_eq!(fixture.keyed("one", "remember", yes()).unwrap(), first);
    assert_ne!(fixture.keyed("two", "remember", yes()).unwrap()["id"], first["id"]);
    assert_eq!(fixture.stats().memories, 2);
}

#[test]
fn a_call_that_died_after_its_commit_is_not_done_again() {
    let fixture = Fixture::keyword_only();
    let [id, other] = ["The gate code is 1", "Lunch is at noon"]
        .map(|note| fixture.save(json!({"content": note, "project": "oak"})).id);
    let elsewhere = Fixture::keyword_only();
    elsewhere.save("The yew is the oldest tree here");
    let calls = [
        ("remember", yes()),
        ("revise", json!({"id": id, "version": 1, "content": "The gate code is 2"})),
        ("tag_all", json!({"project": "oak", "add": "old"})),
        ("forget", json!({"id": id})),
        ("undelete", json!({"id": id})),
        ("purge", json!({"id": other})),
        ("delete_all", json!({"ids": [id], "purge": true})),
        ("start", json!({"project": "oak"})),
        ("delete_project", json!({"project": "oak"})),
        ("restore_project", json!({"project": "oak"})),
        ("import", json!({"records": export(&elsewhere)})),
    ];
    for (operation, arguments) in calls {
        let died = fixture.keyed_then(operation, operation, arguments.clone(), |reply| {
            Err(Error::internal(reply.to_string()))
        });
        let audit = fixture.call("audit", json!({}));
        let retried = fixture.keyed(operation, operation, arguments).unwrap();
        assert_eq!(retried.to_string(), died.unwrap_err().message, "{operation}");
        assert_eq!(fixture.call("audit", json!({})), audit, "{operation}");
    }
}

#[test]
fn a_key_belongs_to_one_request_of_one_caller_and_a_refusal_does_not_use_it() {
    let mut fixture = Fixture::keyword_only();
    assert_eq!(
        fixture.keyed("one", "forget", json!({"id": "m0123456789ab"})).unwrap_err().code,
        ErrorCode::NotFound
    );
    let first = fixture.keyed("one", "remember", yes()).unwrap();
    let reused = fixture.keyed("one", "remember", json!({"content": "no"}));
    assert_eq!((reused.unwrap_err().code, fixture.stats().memories), (ErrorCode::Conflict, 1));
    fixture.switch_to_token(json!({"name": "other"}));
    assert_ne!(fixture.keyed("one", "remember", yes()).unwrap()["id"], first["id"]);
}

#[test]
fn a_key_is_forgotten_after_a_day() {
    let fixture = Fixture::keyword_only();
    let first = fixture.keyed("one", "remember", yes()).unwrap();
    fixture.clock.skip_days(2);
    eventually("the key is free", || {
        fixture.keyed("one", "remember", yes()).ok().filter(|reply| *reply != first)
    });
}
