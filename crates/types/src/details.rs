//! The `details` that some kinds of memory have, and their validation.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::arguments::rules::{end_of_period, max_items, memory_ids, verbatim};
use crate::arguments::{Request, Time, require};
use crate::choice::choice;
use crate::{Choice, Claim, Error, Kind, MemoryId, Object, Origin, Param, Result, limits};

choice! {
    /// How far a task or an issue has come.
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
    /// Every state counts as either `Open` or `Closed`.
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

pub const DUE: &str = "due";
const PERMISSION_EXPIRES: &str = "permission_expires";

#[derive(Serialize, Deserialize, JsonSchema)]
struct Task {
    #[serde(default)]
    status: Progress,
    #[schemars(with = "Option<Time>", transform = end_of_period)]
    due: Option<Timestamp>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Snippet {
    #[serde(default)]
    r#type: SnippetType,
    language: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Agent {
    #[schemars(transform = verbatim(limits::METADATA_BYTES, "Put it in content."))]
    system_prompt: Option<String>,
    model: Option<String>,
    #[schemars(transform = max_items(limits::TOOLS))]
    tools: Option<Vec<String>>,
    #[serde(default)]
    permission: Grant,
    #[schemars(with = "Option<Time>")]
    permission_expires: Option<Timestamp>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Checkpoint {
    #[serde(default)]
    stage: Stage,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Statement {
    subject: Option<String>,
    predicate: Option<String>,
    object: Option<String>,
    instead_of: Option<String>,
    #[schemars(with = "Option<Time>")]
    valid_from: Option<Timestamp>,
    #[schemars(with = "Option<Time>", transform = end_of_period)]
    valid_until: Option<Timestamp>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reflection {
    #[schemars(transform = memory_ids(limits::TAGS))]
    evidence: Option<Vec<MemoryId>>,
}

/// The details that memories can be filtered on.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Filter {
    status: Option<Progress>,
    r#type: Option<String>,
    language: Option<String>,
    model: Option<String>,
    stage: Option<String>,
}

impl Request for Task {}
impl Request for Snippet {}
impl Request for Checkpoint {}
impl Request for Reflection {}
impl Request for Filter {}

impl Request for Agent {
    fn validate(&mut self) -> Result<()> {
        // Read-only does not lapse.
        self.permission_expires.take_if(|_| self.permission != Grant::ReadWrite);
        Ok(())
    }
}

impl Request for Statement {
    fn validate(&mut self) -> Result<()> {
        let parts = [&self.subject, &self.predicate, &self.object];
        let is_whole = *self == Self::default() || !parts.contains(&&None);
        require(is_whole, "subject, predicate and object go together. Pass all three.")?;
        let is_in_order = self.valid_from.zip(self.valid_until).is_none_or(|(from, to)| from <= to);
        require(is_in_order, "valid_until is before valid_from. Swap them.")
    }
}

/// The details that one kind of memory has.
struct Form {
    params: &'static [Param],
    check: fn(Object) -> Result<Object>,
}

impl Form {
    fn of<T: Request + Serialize>() -> Self {
        let check = |details: Object| {
            let in_details =
                |error: Error| Error { message: format!("In details: {}", error.message), ..error };
            let Value::Object(mut checked) = json!(T::parse(details.into()).map_err(in_details)?)
            else {
                return Ok(Object::new());
            };
            checked.retain(|_, value| !value.is_null());
            Ok(checked)
        };
        Self { params: T::params(), check }
    }

    fn for_kind(kind: Kind) -> Self {
        match kind {
            Kind::Task | Kind::Issue => Self::of::<Task>(),
            Kind::Snippet => Self::of::<Snippet>(),
            Kind::Agent => Self::of::<Agent>(),
            Kind::Checkpoint => Self::of::<Checkpoint>(),
            Kind::Fact | Kind::Preference => Self::of::<Statement>(),
            Kind::Reflection => Self::of::<Reflection>(),
            _ => Self::of::<()>(),
        }
    }

    fn has(&self, name: &str) -> bool {
        self.params.iter().any(|param| param.name == name)
    }
}

/// Lays `changes` over those of `kept` that `kind` has, checks the result and fills in the defaults.
/// A `null` among the changes removes a detail.
pub fn merged(kind: Kind, kept: &Object, changes: &Object) -> Result<Object> {
    let (form, mut details) = (Form::for_kind(kind), kept.clone());
    details.retain(|name, _| form.has(name));
    details.extend(respelled(changes));
    let mostly_has_none = matches!(kind, Kind::Fact | Kind::Preference) || form.params.is_empty();
    if mostly_has_none && details.iter().any(|(name, value)| !value.is_null() && !form.has(name)) {
        let names = Vec::from_iter(form.params.iter().map(|param| param.name)).join(", ");
        let own = if names.is_empty() { names } else { format!(" but {names}") };
        return Err(Error::invalid(format!(
            "A {kind} has no details{own}. Set kind to task, issue, snippet, agent or checkpoint, or \
             put them in metadata."
        )));
    }
    (form.check)(details)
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

/// When a text is reworded, its statement goes if a part that the old text had is not in the new.
pub fn drop_statement_unless_kept(details: &mut Object, old: &str, new: &str) {
    let Some(Claim { subject, predicate, object, .. }) = stated(details) else { return };
    let (old, new) = (old.to_lowercase(), new.to_lowercase());
    let parts = [subject, predicate, object].map(|part| part.to_lowercase());
    if parts.iter().any(|part| old.contains(part) && !new.contains(part)) {
        let statement = Form::of::<Statement>();
        details.retain(|name, _| !statement.has(name));
    }
}

/// The memories that a reflection cites.
pub fn evidence(details: &Object) -> Vec<MemoryId> {
    let ids = details.get("evidence").and_then(Value::as_array).into_iter().flatten();
    ids.filter_map(|id| id.as_str()?.parse().ok()).collect()
}

/// Checks a filter on details. Each of the values that it returns is a string.
pub(crate) fn filter(wanted: &Object) -> Result<Object> {
    (Form::of::<Filter>().check)(respelled(wanted).collect())
}

/// Returns the values that a filter can find these details by. `open` and `closed` take in the finer
/// states.
pub fn filtered_values(details: &Object) -> impl Iterator<Item = (&'static str, &str)> {
    let names = Filter::params().iter().map(|param| param.name);
    let exact = names.filter_map(|name| Some((name, details.get(name)?.as_str()?)));
    exact.chain(progress(details).map(|progress| ("status", progress.broadly().name())))
}

pub fn progress(details: &Object) -> Option<Progress> {
    Progress::from_name(details.get("status")?.as_str()?)
}

/// Returns when a task or an issue is due.
pub fn due(details: &Object) -> Option<Timestamp> {
    details.get(DUE)?.as_str()?.parse().ok()
}

/// Takes back an agent's read-write permission if its time is up.
pub fn lapse(details: &mut Object, now: Timestamp) {
    let expires = details.get(PERMISSION_EXPIRES).and_then(Value::as_str);
    if expires.and_then(|time| time.parse::<Timestamp>().ok()).is_some_and(|time| time <= now) {
        details.shift_remove(PERMISSION_EXPIRES);
        details.insert("permission".to_owned(), Grant::ReadOnly.name().into());
    }
}

/// Agents guess at these names and values, since a flat schema cannot list them.
fn respelled(details: &Object) -> impl Iterator<Item = (String, Value)> {
    details.iter().map(|(name, value)| {
        let name = match name.to_lowercase().replace(['_', '-'], "").as_str() {
            "systemprompt" | "prompt" => "system_prompt",
            "allowedtools" => "tools",
            "permissionexpires" | "permissionexpiresat" | "expires" => PERMISSION_EXPIRES,
            "lang" => "language",
            "duedate" | "dueat" | "deadline" => DUE,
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
