//! The record of a surface: one sorted line for each item, such as
//! `tool lorekeep recall takes depth: string; one of deep quick standard`.
//!
//! Before the colon stand what is called, `takes` or `gives`, and the path to a field. After it stand
//! the types, where `T[]` is a list, and then the rules. A type with a capital has its fields under
//! `type NAME`, so that they are written once; its name is not part of the surface.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Item {
    /// Empty for any.
    pub(super) types: BTreeSet<String>,
    /// Empty for any.
    pub(super) choices: BTreeSet<String>,
    /// A caller must pass it, or a reply always has it.
    pub(super) required: bool,
    pub(super) least: Option<f64>,
    pub(super) most: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Surface(pub(super) BTreeMap<String, Item>);

impl Surface {
    pub(super) fn item(&mut self, key: &str) -> &mut Item {
        self.0.entry(key.to_owned()).or_default()
    }

    pub(super) fn add(&mut self, key: &str, its_type: &str) -> &mut Item {
        let item = self.item(key);
        item.types.insert(its_type.to_owned());
        item
    }

    pub(super) fn parse(text: &str) -> Self {
        let line = |line: &str| {
            let (key, item) = line.trim().rsplit_once(": ").unwrap();
            (key.to_owned(), Item::parse(item))
        };
        Self(text.lines().map(line).collect())
    }

    /// With the fields of each named type in every place where it is used.
    pub(super) fn spelled_out(&self) -> Self {
        let mut whole = Self::default();
        for (key, item) in self.0.iter().filter(|(key, _)| !key.starts_with("type ")) {
            self.spell_out(key, item, &[], &mut whole);
        }
        whole
    }

    /// `within` ends the descent into a type that contains itself.
    fn spell_out(&self, key: &str, item: &Item, within: &[&str], whole: &mut Self) {
        let mut types = BTreeSet::new();
        for its_type in &item.types {
            let name = its_type.trim_end_matches("[]");
            let is_named = name.starts_with(char::is_uppercase);
            types.insert(if is_named {
                its_type.replace(name, "object")
            } else {
                its_type.clone()
            });
            if is_named && !within.contains(&name) {
                let (prefix, within) = (format!("type {name} "), [within, &[name]].concat());
                for (field, item) in &self.0 {
                    if let Some(path) = field.strip_prefix(&prefix) {
                        self.spell_out(&format!("{key} {path}"), item, &within, whole);
                    }
                }
            }
        }
        whole.0.insert(key.to_owned(), Item { types, ..item.clone() });
    }
}

impl Item {
    fn parse(text: &str) -> Self {
        let mut parts = text.split("; ");
        let types = parts.next().unwrap().split(" or ").filter(|name| *name != "any");
        let mut item = Self { types: types.map(str::to_owned).collect(), ..Self::default() };
        for rule in parts {
            match Vec::from_iter(rule.split(' '))[..] {
                ["required"] => item.required = true,
                ["from", number] => item.least = Some(number.parse().unwrap()),
                ["to", number] => item.most = Some(number.parse().unwrap()),
                ["one", "of", ref choices @ ..] => {
                    item.choices = choices.iter().map(ToString::to_string).collect();
                }
                _ => panic!("{rule} is not a rule"),
            }
        }
        item
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined =
            |set: &BTreeSet<String>, between| Vec::from_iter(set.iter().cloned()).join(between);
        let parts = [
            Some(if self.types.is_empty() { "any".into() } else { joined(&self.types, " or ") }),
            self.required.then(|| "required".to_owned()),
            self.least.map(|number| format!("from {number}")),
            self.most.map(|number| format!("to {number}")),
            (!self.choices.is_empty()).then(|| format!("one of {}", joined(&self.choices, " "))),
        ];
        f.write_str(&Vec::from_iter(parts.into_iter().flatten()).join("; "))
    }
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(key, item)| writeln!(f, "{key}: {item}"))
    }
}
