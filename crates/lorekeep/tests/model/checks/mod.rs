//! The comparisons between the server and the model.

pub(crate) mod leaks;
pub(crate) mod maintenance;
pub(crate) mod reads;
pub(crate) mod state;

use serde_json::Value;

use crate::client::Reply;
use crate::plain::Outcome;

#[track_caller]
pub(crate) fn assert_reply(expected: &Outcome, reply: &Reply) {
    let status = expected.as_ref().map_or_else(|refusal| *refusal as u16, |_| 200);
    let body = || reply.body.to_string();
    assert!(reply.status == status, "expected {status}, got {} {:.600}", reply.status, body());
    if let Ok(expected) = expected {
        assert_like("reply", expected, &reply.body);
    }
}

#[track_caller]
fn assert_like(what: &str, expected: &Value, actual: &Value) {
    if let Some(difference) = difference(expected, actual) {
        panic!("{what}{difference}");
    }
}

/// The first place where they differ. The server may give fields that the model knows nothing of.
fn difference(expected: &Value, actual: &Value) -> Option<String> {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => fields.iter().find_map(|(name, field)| {
            let is_users_own = name == "metadata";
            let found = if is_users_own { inequality } else { difference }(field, &actual[name]);
            found.map(|difference| format!(".{name}{difference}"))
        }),
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            ours.iter().zip(theirs).enumerate().find_map(|(index, (ours, theirs))| {
                difference(ours, theirs).map(|difference| format!("[{index}]{difference}"))
            })
        }
        // A word stands for a list of notes, one of which says it.
        (Value::String(word), Value::Array(notes))
            if notes.iter().any(|it| text(it).contains(word)) =>
        {
            None
        }
        _ => inequality(expected, actual),
    }
}

fn inequality(expected: &Value, actual: &Value) -> Option<String> {
    (expected != actual).then(|| {
        format!(
            ": the model has {:.900}, the server {:.1800}",
            expected.to_string(),
            actual.to_string()
        )
    })
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
