//! The `details` that some kinds of memory have, and their validation.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::args::Args;
use crate::choice::choice;
use crate::param::Shape;
use crate::time::Edge;
use crate::{Choice, Claim, Error, Kind, MemoryId, Object, Origin, Param, Result, limits};

choice! {
    /// Of a task or an issue.
    #[derive(Default)]
    Progress {
        #[default]
        Open = "open",
        InProgress = "in_progress",
        Blocked = "blocked",
        Done = "done",
        Cancelled = "cancelled",
        Closed = "closed",
    }
}

impl Progress {
    /// `Open` or `Closed`.
    pub fn broadly(self) -> Self {
        match self {
            Self::Open | Self::InProgress | Self::Blocked => Self::Open,
            Self::Done | Self::Cancelled | Self::Closed => Self::Closed,
        }
    }
}

choice! {
    #[derive(Default)]
    SnippetType {
        Script = "script",
        #[default]
        Snippet = "snippet",
        Template = "template",
        Reference = "reference",
        Tool = "tool",
    }
}

choice! {
    #[derive(Default)]
    Grant { #[default] ReadOnly = "read-only", ReadWrite = "read-write" }
}

choice! {
    /// What a checkpoint was written as.
    #[derive(Default)]
    Stage { #[default] Progress = "progress", Summary = "summary", Handoff = "handoff" }
}

const PERMISSION_EXPIRES: &str = "permission_expires";
const STATEMENT: [&str; 6] =
    ["subject", "predicate", "object", "instead_of", "valid_from", "valid_until"];
/// The details that memories can be filtered on.
const FILTERED: [&str; 5] = ["status", "type", "language", "model", "stage"];

fn names(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Task | Kind::Issue => &["status"],
        Kind::Snippet => &["type", "language"],
        Kind::Agent => &["system_prompt", "model", "tools", "permission", PERMISSION_EXPIRES],
        Kind::Checkpoint => &["stage"],
        Kind::Fact | Kind::Preference => &STATEMENT,
        Kind::Reflection => &["evidence"],
        _ => &[],
    }
}

/// Those of `kept` that `kind` has, with `changes` laid over them (`null` removes one), checked
/// and completed with defaults.
pub fn merged(kind: Kind, kept: &Object, changes: &Object) -> Result<Object> {
    let mut details = kept.clone();
    details.retain(|name, _| names(kind).contains(&name.as_str()));
    details.extend(respelled(changes));
    let is_foreign = |(name, value): (&String, &Value)| {
        !value.is_null() && !names(kind).contains(&name.as_str())
    };
    let mostly_has_none = matches!(kind, Kind::Fact | Kind::Preference) || names(kind).is_empty();
    if mostly_has_none && details.iter().any(is_foreign) {
        let own = match names(kind) {
            [] => String::new(),
            names => format!(" but {}", names.join(", ")),
        };
        return Err(Error::invalid(format!(
            "A {kind} has no details{own}. Set kind to task, issue, snippet, agent or checkpoint, or \
             put them in metadata."
        )));
    }
    checked(kind, arguments(details, names(kind))?).map_err(in_details)
}

fn checked(kind: Kind, mut args: Args) -> Result<Object> {
    fn word<T: Choice + Default>(given: Option<T>) -> Option<Value> {
        Some(given.unwrap_or_default().name().into())
    }
    let values = match kind {
        Kind::Task | Kind::Issue => vec![word(args.choice::<Progress>("status")?)],
        Kind::Snippet => {
            vec![word(args.choice::<SnippetType>("type")?), args.name("language")?.map(Value::from)]
        }
        Kind::Agent => {
            let grant = args.choice::<Grant>("permission")?;
            let expires = args.time(PERMISSION_EXPIRES, Edge::Start)?;
            vec![
                args.text("system_prompt", limits::METADATA_BYTES, "Put it in content.")?
                    .map(Value::from),
                args.name("model")?.map(Value::from),
                args.names_up_to("tools", limits::TOOLS)?.map(Value::from),
                word(grant),
                // Read-only does not lapse.
                expires
                    .filter(|_| grant == Some(Grant::ReadWrite))
                    .map(|time| time.to_string().into()),
            ]
        }
        Kind::Checkpoint => vec![word(args.choice::<Stage>("stage")?)],
        Kind::Fact | Kind::Preference => statement(&mut args)?,
        Kind::Reflection => vec![args.ids("evidence", limits::TAGS)?.map(|ids| json!(ids))],
        _ => Vec::new(),
    };
    let named = names(kind).iter().zip(values);
    Ok(named.filter_map(|(name, value)| Some(((*name).to_owned(), value?))).collect())
}

fn statement(args: &mut Args) -> Result<Vec<Option<Value>>> {
    let names = STATEMENT[..4].iter().map(|name| Ok(args.name(name)?.map(Value::from)));
    let mut values = names.collect::<Result<Vec<_>>>()?;
    let (from, until) =
        (args.time("valid_from", Edge::Start)?, args.time("valid_until", Edge::End)?);
    values.extend([from, until].map(|time| time.map(|time| time.to_string().into())));
    if values.iter().any(Option::is_some) && values[..3].contains(&None) {
        return Err(Error::invalid("subject, predicate and object go together. Pass all three."));
    }
    if from.zip(until).is_some_and(|(from, until)| until < from) {
        return Err(Error::invalid("valid_until is before valid_from. Swap them."));
    }
    Ok(values)
}

/// The statement that these details spell out, if they do.
pub fn stated(details: &Object) -> Option<Claim> {
    let text = |name| details.get(name)?.as_str().map(str::to_owned);
    Some(Claim {
        subject: text("subject")?,
        predicate: text("predicate")?,
        object: text("object")?,
        instead_of: text("instead_of"),
        from: text("valid_from").and_then(|time| time.parse().ok()),
        until: text("valid_until").and_then(|time| time.parse().ok()),
        origin: Origin::Stated,
        ..Claim::default()
    })
}

/// For a text that is being reworded: a statement goes if a part that the old text had is not in the new.
pub fn drop_statement_unless_kept(details: &mut Object, old: &str, new: &str) {
    let Some(Claim { subject, predicate, object, .. }) = stated(details) else { return };
    let (old, new) = (old.to_lowercase(), new.to_lowercase());
    if [subject, predicate, object]
        .map(|part| part.to_lowercase())
        .iter()
        .any(|part| old.contains(part) && !new.contains(part))
    {
        details.retain(|name, _| !STATEMENT.contains(&name.as_str()));
    }
}

/// The memories that a reflection cites.
pub fn evidence(details: &Object) -> Vec<MemoryId> {
    let ids = details.get("evidence").and_then(Value::as_array).into_iter().flatten();
    ids.filter_map(|id| id.as_str()?.parse().ok()).collect()
}

/// Reads a filter on details as pairs of a name and a value.
pub(crate) fn filter(wanted: &Object) -> Result<Vec<(&'static str, String)>> {
    let mut args = arguments(respelled(wanted).collect(), &FILTERED)?;
    let status = args.choice::<Progress>("status").map_err(in_details)?;
    let mut pairs = Vec::from_iter(status.map(|status| ("status", status.name().to_owned())));
    for name in FILTERED {
        pairs.extend(args.name(name).map_err(in_details)?.map(|value| (name, value)));
    }
    Ok(pairs)
}

/// What a memory with these details is found by. `open` and `closed` take in the finer states.
pub fn filtered_values(details: &Object) -> impl Iterator<Item = (&'static str, &str)> {
    let exact = FILTERED.into_iter().filter_map(|name| Some((name, details.get(name)?.as_str()?)));
    exact.chain(progress(details).map(|progress| ("status", progress.broadly().name())))
}

pub fn progress(details: &Object) -> Option<Progress> {
    Progress::from_name(details.get("status")?.as_str()?)
}

/// Takes back an agent's read-write permission if its time is up.
pub fn lapse(details: &mut Object, now: Timestamp) {
    let expires = details.get(PERMISSION_EXPIRES).and_then(Value::as_str);
    if expires.and_then(|time| time.parse::<Timestamp>().ok()).is_some_and(|time| time <= now) {
        details.shift_remove(PERMISSION_EXPIRES);
        details.insert("permission".to_owned(), Grant::ReadOnly.name().into());
    }
}

fn arguments(details: Object, names: &[&'static str]) -> Result<Args> {
    let params: Vec<_> = names.iter().map(|name| Param::new(name, Shape::Text, "")).collect();
    Args::new(details.into(), &params).map_err(in_details)
}

fn in_details(error: Error) -> Error {
    Error { message: format!("In details: {}", error.message), ..error }
}

/// Agents guess at these names and values, since a flat schema cannot list them.
fn respelled(details: &Object) -> impl Iterator<Item = (String, Value)> {
    details.iter().map(|(name, value)| {
        let name = match name.to_lowercase().replace(['_', '-'], "").as_str() {
            "systemprompt" | "prompt" => "system_prompt",
            "allowedtools" => "tools",
            "permissionexpires" | "permissionexpiresat" | "expires" => PERMISSION_EXPIRES,
            "lang" => "language",
            _ => name,
        };
        let word = value.as_str().map(|word| word.trim().to_lowercase().replace(['_', ' '], "-"));
        let value = match (name, word.as_deref()) {
            ("status", Some("resolved" | "fixed" | "completed")) => "done".into(),
            ("status", Some("canceled")) => "cancelled".into(),
            ("status", Some("in-progress")) => "in_progress".into(),
            ("permission", Some(word)) => word.into(),
            _ => value.clone(),
        };
        (name.to_owned(), value)
    })
}
