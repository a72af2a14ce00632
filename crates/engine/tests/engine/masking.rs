//! Credentials in what is saved.

use std::sync::Arc;

use serde_json::json;

use crate::fixture::Fixture;
use crate::transfer::{export, import};

/// The key is made up, and in two parts so that no scanner takes it for a real one.
fn token() -> String {
    format!("ghp_{}", "Zebrafinch0123456789".repeat(2))
}

#[test]
fn a_credential_is_masked_by_every_write_and_the_reply_says_so() {
    let (fixture, token) = (Fixture::keyword_only(), token());
    let said = format!("Deploy with {token} today");
    let mut memory = json!({"metadata": {"deep": [{"key": said}], &token: 1}, "project": "oak"});
    for field in
        ["content", "title", "tags", "keywords", "cues", "about", "author", "thread", "source"]
    {
        memory[field] = said.clone().into();
    }
    let id = fixture.save("plain").id;
    let writes = [
        ("remember", memory),
        ("revise", json!({"id": id, "content": said})),
        (
            "relate",
            json!({"from": said, "relation": "uses", "to": "b", "properties": {"key": said}}),
        ),
        ("end", json!({"summary": said, "handoff": said, "project": "oak"})),
        ("start", json!({"task": said, "path": token, "project": "oak"})),
        ("forget", json!({"id": fixture.save("other").id, "reason": said})),
    ];
    for (operation, arguments) in writes {
        let reply = fixture.call(operation, arguments).to_string();
        assert!(reply.contains("masked") && !reply.contains(&token), "{operation}: {reply}");
    }
    assert!(
        fixture.save_all([format!("Batch {token}")]).unwrap()[0].notes[0].contains("GitHub token")
    );
    fixture.call("edit_project", json!({"project": "oak", "description": said}));
    fixture.call("edit_entity", json!({"entity": "b", "aliases": [format!("Alias {token}")]}));
    fixture.call("tag_all", json!({"ids": [id], "add": [token]}));
    assert!(!json!(export(&fixture)).to_string().contains(&token));
    assert!(
        fixture.excerpts("deploy").contains(&"Deploy with [masked GitHub token] today".to_owned())
    );
    assert_eq!(fixture.excerpts(format!("\"{token}\"")), [""; 0]);
}

#[test]
fn masking_can_be_turned_off_and_then_happens_on_import() {
    let source = Fixture::set_up(Arc::default(), |options| options.masks_credentials = false);
    assert_eq!((source.save(token()).notes, source.listed(json!({}))), (vec![], vec![token()]));
    let target = Fixture::keyword_only();
    assert_eq!(import(&target, &export(&source)).credentials_masked, 1);
    assert_eq!(target.listed(json!({})), ["[masked GitHub token]"]);
}
