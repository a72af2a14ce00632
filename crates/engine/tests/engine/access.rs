use lorekeep_types::requests::{ById, Forget, NamedToken, NewToken, Request, Status};
use lorekeep_types::{ErrorCode, Labels};
use serde_json::json;

use crate::fixture::Fixture;

#[test]
fn rotating_or_revoking_a_token_ends_the_old_secret() {
    let Fixture { engine, who, .. } = &Fixture::keyword_only();
    let works = |token: &str| engine.access().authenticate(token, Labels::default()).is_ok();
    let create = || engine.tokens().create(who, NewToken::parse(json!({"name": "ci"})).unwrap());
    let first = create().unwrap().token;
    assert!(works(&first) && !works("") && !works(&first[..first.len() - 1]));
    assert_eq!(create().err().unwrap().code, ErrorCode::Conflict);
    let second = engine.tokens().rotate(who, NamedToken { name: "CI".into() }).unwrap().token;
    assert!(!works(&first) && works(&second));
    engine.tokens().revoke(who, NamedToken { name: "ci".into() }).unwrap();
    assert!(!works(&second) && engine.tokens().list(who).unwrap().is_empty());
    assert!(
        engine.tokens().create_first(who).unwrap().is_none(),
        "revoking the last does not bring a first one back"
    );
}

#[test]
fn each_call_needs_its_scope() {
    let mut fixture = Fixture::keyword_only();
    let id = fixture.save("note").id;
    fixture.switch_to_token(json!({"name": "reader", "scopes": ["memory:read"]}));
    let Fixture { engine, who, .. } = &fixture;
    assert!(
        engine.memories().get(who, ById { id: id.clone() }).is_ok()
            && fixture.excerpts("note").len() == 1
    );
    let refusals = [
        fixture.try_save("more").err(),
        fixture.save_all(["more"]).err(),
        engine.memories().forget(who, Forget { id, reason: None }).err(),
        engine.status().stats(who, Status::default()).err(),
        engine.tokens().list(who).err(),
        engine.tokens().rotate(who, NamedToken { name: "reader".into() }).err(),
        engine.tokens().revoke(who, NamedToken { name: "reader".into() }).err(),
    ];
    assert!(
        refusals
            .iter()
            .all(|error| error.as_ref().is_some_and(|error| error.code == ErrorCode::Forbidden))
    );
}

#[test]
fn a_token_that_cannot_read_is_shown_no_near_match() {
    let mut fixture = Fixture::new();
    fixture.save("Staging listens on 8081");
    fixture.switch_to_token(json!({"name": "writer", "scopes": ["memory:write"]}));
    assert_eq!(fixture.save("Staging listens on 8082").similar, []);
    assert_eq!(fixture.try_recall("staging").unwrap_err().code, ErrorCode::Forbidden);
}

#[test]
fn a_token_limited_to_a_project_sees_no_other() {
    let mut fixture = Fixture::new();
    let elm = fixture.save(json!({"content": "The tree is tall", "project": "elm"})).id;
    fixture.save("The tree is very tall");
    fixture.switch_to_token(json!({"name": "oak-only", "projects": ["oak"]}));
    let saved = fixture.save("The tree is so tall");
    assert_eq!((saved.project.as_deref(), saved.similar), (Some("oak"), vec![]));
    assert_eq!(fixture.excerpts("tree"), ["The tree is so tall"]);
    assert_eq!((fixture.stats().memories, fixture.stats().projects.len()), (1, 1));
    assert_eq!(
        fixture.engine.memories().get(&fixture.who, ById { id: elm.clone() }).unwrap_err().code,
        ErrorCode::NotFound
    );
    let refusal = |name: &str| {
        fixture.try_recall(json!({"project": name})).unwrap_err().message.replace(name, "")
    };
    assert_eq!(refusal("elm"), refusal("yew"));
    assert_eq!(
        fixture.try_save(json!({"content": "x", "scope": "global"})).unwrap_err().code,
        ErrorCode::Forbidden
    );
}

#[test]
fn a_token_neither_sees_nor_undoes_what_a_memory_supersedes_beyond_its_projects() {
    let mut fixture = Fixture::keyword_only();
    let (owner, global) = (fixture.who.clone(), fixture.save("Indent by tabs").id);
    let own = json!({"content": "Indent by spaces", "project": "oak", "supersedes": global});
    let id = fixture.save(own).id;
    fixture.switch_to_token(json!({"name": "oak-only", "projects": ["oak"]}));
    let by_id = json!({"id": id});
    let calls = [("get", &by_id), ("inspect", &by_id), ("versions", &by_id), ("list", &json!({}))];
    for (operation, arguments) in calls {
        assert!(!fixture.call(operation, arguments.clone()).to_string().contains(global.as_str()));
    }
    fixture.call("revise", json!({"id": id, "clear": ["supersedes"]}));
    assert_eq!(
        fixture.engine.memories().get(&owner, ById { id: id.clone() }).unwrap().supersedes,
        [global]
    );
}

#[test]
fn the_past_of_a_memory_that_has_moved_out_of_reach_is_hidden_with_it() {
    let mut fixture = Fixture::keyword_only();
    let id = fixture.save(json!({"content": "The merger closes in May", "project": "open"})).id;
    let question =
        json!({"query": "merger", "project": "open", "as_of": fixture.now().to_string()});
    fixture.call("revise", json!({"id": id, "project": "secret"}));
    assert_eq!(fixture.recall(question.clone()).hits.len(), 1);
    fixture.switch_to_token(json!({"name": "outsider", "projects": ["open"]}));
    assert_eq!(fixture.recall(question).hits, []);
}
