//! What a field's type cannot say about an argument. Name a rule with `#[schemars(transform = RULE)]`.
//!
//! With no rule, a string is a name: trimmed, on one line, and of 512 bytes at most. A list has up to
//! 64 names, without blanks or repeats, and an object has the limits of metadata. An empty string is
//! the same as no argument.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::Value;

use crate::limits;

/// The functions below write these into a property's schema, from which they are read back.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default)]
pub(super) struct Rules {
    pub(super) is_bare: bool,
    pub(super) brief_help: &'static str,
    pub(super) is_unlisted: bool,
    pub(super) is_verbatim: bool,
    pub(super) is_word: bool,
    pub(super) max_bytes: usize,
    pub(super) if_too_long: &'static str,
    pub(super) if_missing: &'static str,
    pub(super) max_items: usize,
    pub(super) has_ids: bool,
    pub(super) has_sentences: bool,
    pub(super) is_shown_as_one: bool,
    pub(super) is_end: bool,
    pub(super) is_unlimited: bool,
    pub(super) is_clearable: bool,
    pub(super) refuses_blank: bool,
}

impl Rules {
    pub(super) const NONE: Self = Self {
        is_bare: false,
        brief_help: "",
        is_unlisted: false,
        is_verbatim: false,
        is_word: false,
        max_bytes: limits::NAME_BYTES,
        if_too_long: "Shorten it.",
        if_missing: "It is required.",
        max_items: limits::TAGS,
        has_ids: false,
        has_sentences: false,
        is_shown_as_one: false,
        is_end: false,
        is_unlimited: false,
        is_clearable: false,
        refuses_blank: false,
    };
}

impl Default for Rules {
    fn default() -> Self {
        Self::NONE
    }
}

fn set(schema: &mut Schema, rule: &str, value: impl Into<Value>) {
    schema.insert(rule.to_owned(), value.into());
}

/// A tool's schema lists the argument without its help, since every byte there costs agents tokens.
pub(crate) fn bare(schema: &mut Schema) {
    set(schema, "is_bare", true);
}

/// A tool's schema has this in place of the argument's help.
pub(crate) fn brief(help: &'static str) -> impl FnMut(&mut Schema) {
    move |schema| set(schema, "brief_help", help)
}

/// A tool's schema leaves the argument out, since it is for programs and people. It is still accepted.
pub(crate) fn unlisted(schema: &mut Schema) {
    set(schema, "is_unlisted", true);
}

/// The text is kept exactly as it was sent. `fix` ends the refusal of one that is too long.
pub(crate) fn verbatim(max_bytes: usize, fix: &'static str) -> impl FnMut(&mut Schema) {
    move |schema| {
        set(schema, "is_verbatim", true);
        set(schema, "max_bytes", max_bytes);
        set(schema, "if_too_long", fix);
    }
}

/// The name is brought into the form `depends_on`.
pub(crate) fn word(schema: &mut Schema) {
    set(schema, "is_word", true);
}

pub(crate) fn file_path(schema: &mut Schema) {
    set(schema, "max_bytes", limits::PATH_BYTES);
}

/// `fix` ends the refusal of a request that lacks the argument.
pub(crate) fn if_missing(fix: &'static str) -> impl FnMut(&mut Schema) {
    move |schema| set(schema, "if_missing", fix)
}

pub(crate) fn memory_id(schema: &mut Schema) {
    if_missing("Pass an id from a recall result.")(schema);
}

/// The number is the id of a row. Above 2^53, a JavaScript client could not send it exactly.
pub(crate) fn row_id(schema: &mut Schema) {
    set(schema, "minimum", 1);
    set(schema, "maximum", 1_u64 << 53);
    if_missing("Pass its id.")(schema);
}

pub(crate) fn token_budget(schema: &mut Schema) {
    set(schema, "minimum", 50);
    set(schema, "maximum", 1_000_000);
}

pub(crate) fn max_items(count: usize) -> impl FnMut(&mut Schema) {
    move |schema| set(schema, "max_items", count)
}

/// The list has up to `count` ids of memories.
pub(crate) fn memory_ids(count: usize) -> impl FnMut(&mut Schema) {
    move |schema| {
        set(schema, "has_ids", true);
        max_items(count)(schema);
    }
}

/// The list has up to `count` sentences of `max_bytes` each. They may have commas, so given as one
/// string they are split at line breaks and at ` | `.
pub(crate) fn sentences(count: usize, max_bytes: usize) -> impl FnMut(&mut Schema) {
    move |schema| {
        set(schema, "has_sentences", true);
        set(schema, "max_bytes", max_bytes);
        max_items(count)(schema);
    }
}

/// Schemas show the list as a single item, which is what callers mostly send.
pub(crate) fn shown_as_one(schema: &mut Schema) {
    set(schema, "is_shown_as_one", true);
}

/// A whole day or month stands for its last instant, not its first.
pub(crate) fn end_of_period(schema: &mut Schema) {
    set(schema, "is_end", true);
}

/// The object is not held to the limits of metadata, since its own fields have limits.
pub(crate) fn unlimited(schema: &mut Schema) {
    set(schema, "is_unlimited", true);
}

/// An empty string becomes null, and so is not the same as no argument.
pub(crate) fn clearable(schema: &mut Schema) {
    set(schema, "is_clearable", true);
}

/// A filter on what is to be deleted that a script left empty must not select more than was meant.
pub(crate) fn refuse_blank(schema: &mut Schema) {
    set(schema, "refuses_blank", true);
}

/// Applies a rule to each field of a struct.
pub(crate) fn each_field(mut rule: impl FnMut(&mut Schema)) -> impl FnMut(&mut Schema) {
    move |schema| {
        let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
        let fields = fields.into_iter().flat_map(|fields| fields.values_mut());
        fields.filter_map(|field| field.try_into().ok()).for_each(&mut rule);
    }
}

/// `schemars` ignores a transform on a flattened field, so its `schema_with` function calls this.
pub(crate) fn fields_of<T: JsonSchema>(
    generator: &mut SchemaGenerator,
    rule: impl FnMut(&mut Schema),
) -> Schema {
    let mut schema = T::json_schema(generator);
    each_field(rule)(&mut schema);
    schema
}
