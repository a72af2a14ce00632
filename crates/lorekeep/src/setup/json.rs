//! Edits JSON, with or without comments, and leaves the rest of it byte for byte.

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::hooks;
use super::wanted::NAME;

/// These allow only what the clients themselves accept.
const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn value(text: &str) -> Result<Value> {
    Ok(CstRootNode::parse(text, &OPTIONS)?.to_serde_value().unwrap_or_default())
}

fn edited(text: &str, edit: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let root = CstRootNode::parse(text, &OPTIONS)?;
    let before = root.to_serde_value().unwrap_or_else(|| serde_json::json!({}));
    edit(&root.object_value_or_create().context("it is not a JSON object")?)?;
    Ok(if root.to_serde_value() == Some(before) { text.to_owned() } else { root.to_string() })
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, value)| (name.clone(), input(value))).collect(),
        ),
    }
}

fn holds(node: &CstNode, value: &Value) -> bool {
    node.to_serde_value().as_ref() == Some(value)
}

fn object_in(parent: &CstObject, name: &str) -> Result<CstObject> {
    // Clients read the last of two, and this would change the first.
    let names = parent.properties().into_iter().filter_map(|property| property.decoded_name());
    ensure!(names.filter(|own| own == name).count() <= 1, "it has {name} twice");
    parent.object_value_or_create(name).with_context(|| format!("its {name} is not an object"))
}

/// An empty field stays if dropping it would take a comment with it.
fn drop_if_empty(parent: &CstObject, name: &str) {
    let is_empty =
        |value: CstNode| value.to_string().chars().all(|c| c.is_whitespace() || "[]{}".contains(c));
    if let Some(field) = parent.get(name).filter(|field| field.value().is_some_and(is_empty)) {
        field.remove();
    }
}

/// Other fields of an entry that is there, such as its `env`, stay. `None` removes it.
pub(super) fn with_server(text: &str, key: &str, entry: Option<Value>) -> Result<String> {
    edited(text, |root| {
        let Some(Value::Object(fields)) = &entry else {
            if let Some(own) = root.object_value(key).and_then(|servers| servers.get(NAME)) {
                own.remove();
                drop_if_empty(root, key);
            }
            return Ok(());
        };
        let own = object_in(&object_in(root, key)?, NAME)?;
        for (name, value) in fields {
            match own.get(name) {
                Some(known) if known.value().is_some_and(|known| holds(&known, value)) => {}
                Some(known) => known.set_value(input(value)),
                None => _ = own.append(name, input(value)),
            }
        }
        Ok(())
    })
}

/// Replaces our hooks with these.
pub(super) fn with_hooks(
    text: &str,
    entries: &[(&str, Value)],
    is_versioned: bool,
) -> Result<String> {
    edited(text, |root| {
        let is_wanted = |event: &str, node: &CstNode| {
            entries.iter().any(|(own, entry)| *own == event && holds(node, entry))
        };
        let mut has_removed = false;
        for event in root.object_value("hooks").iter().flat_map(CstObject::properties) {
            let name = event.decoded_name().unwrap_or_default();
            let listed = event.array_value().map(|list| list.elements()).unwrap_or_default();
            let unwanted = listed.into_iter().filter(|node| !is_wanted(&name, node));
            if unwanted.map(remove_ours).fold(false, |any, one| any | one) {
                root.object_value("hooks").inspect(|hooks| drop_if_empty(hooks, &name));
                has_removed = true;
            }
        }
        if is_versioned && !entries.is_empty() && root.get("version").is_none() {
            root.append("version", 1.into());
        }
        for (event, entry) in entries {
            let list = object_in(root, "hooks")?
                .array_value_or_create(event)
                .with_context(|| format!("its {event} is not a list"))?;
            if !list.elements().iter().any(|node| is_wanted(event, node)) {
                list.append(input(entry));
            }
        }
        if has_removed {
            drop_if_empty(root, "hooks");
        }
        Ok(())
    })
}

/// Takes a hook or a group of them, and returns whether it had one of ours.
fn remove_ours(node: CstNode) -> bool {
    let is_ours =
        |node: &CstNode| node.to_serde_value().and_then(|hook| hooks::ours(&hook)).is_some();
    let group = node.as_object().and_then(|group| group.array_value("hooks"));
    let (ours, others): (Vec<_>, Vec<_>) =
        group.map(|group| group.elements()).unwrap_or_default().into_iter().partition(is_ours);
    let has_one = is_ours(&node) || !ours.is_empty();
    match has_one && others.is_empty() {
        true => node.remove(),
        false => ours.into_iter().for_each(CstNode::remove),
    }
    has_one
}
