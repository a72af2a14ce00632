//! Turns JSON schemas, and replies that have none, into items of a surface.

use serde_json::{Value, json};

use super::record::Surface;

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// Reads the schemas of one document, in which their references are looked up.
pub(super) struct Schemas<'a> {
    pub(super) surface: &'a mut Surface,
    pub(super) document: &'a Value,
}

impl Schemas<'_> {
    pub(super) fn add(&mut self, key: &str, schema: &Value) {
        self.walk(key, schema, "", true);
    }

    /// `lists` has a `[]` for each list that it is in. A field of one alternative is not `certain`.
    fn walk(&mut self, key: &str, schema: &Value, lists: &str, certain: bool) {
        let item = self.surface.item(key);
        item.least = schema["minimum"].as_f64().or(item.least);
        item.most = schema["maximum"].as_f64().or(item.most);
        let choices = list(&schema["enum"]).iter().chain([&schema["const"]]);
        item.choices.extend(choices.filter_map(Value::as_str).map(str::to_owned));
        let types = list(&schema["type"]).iter().chain([&schema["type"]]).filter_map(Value::as_str);
        for name in types {
            match name {
                "array" if schema["items"].is_object() => {
                    self.walk(key, &schema["items"], &format!("{lists}[]"), certain);
                }
                "array" => _ = self.surface.add(key, "[]"),
                _ => _ = self.surface.add(key, &format!("{name}{lists}")),
            }
        }
        if let Some(reference) = schema["$ref"].as_str() {
            self.follow(key, reference, lists, certain);
        }
        for (name, field) in fields(&schema["properties"]) {
            let key = format!("{key} {name}");
            self.add(&key, field);
            self.surface.item(&key).required |=
                certain && list(&schema["required"]).contains(&json!(name));
        }
        if schema["additionalProperties"].is_object() {
            self.add(&format!("{key} *"), &schema["additionalProperties"]);
        }
        for (word, certain) in [("allOf", certain), ("anyOf", false), ("oneOf", false)] {
            list(&schema[word]).iter().for_each(|part| self.walk(key, part, lists, certain));
        }
    }

    fn follow(&mut self, key: &str, reference: &str, lists: &str, certain: bool) {
        let target = self.document.pointer(reference.trim_start_matches('#')).unwrap();
        if target["properties"].is_null() {
            return self.walk(key, target, lists, certain);
        }
        let name = reference.rsplit('/').next().unwrap();
        self.surface.add(key, &format!("{name}{lists}"));
        if !self.surface.0.contains_key(&format!("type {name}")) {
            self.add(&format!("type {name}"), target);
        }
    }
}

/// `None` for null, which says nothing of the type that the field has when it is set.
pub(super) fn type_of(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(_) => "boolean".into(),
        Value::Number(_) => "number".into(),
        Value::String(_) => "string".into(),
        Value::Object(_) => "object".into(),
        Value::Array(items) => items.first().and_then(type_of).unwrap_or_default() + "[]",
    })
}

pub(super) fn add_sample(surface: &mut Surface, key: &str, value: &Value) {
    let types = &mut surface.item(key).types;
    types.extend(type_of(value));
    // An empty list stands for any list only as long as no other was seen.
    if types.iter().filter(|name| name.ends_with("[]")).count() > 1 {
        types.remove("[]");
    }
    for (name, field) in list(value).iter().chain([value]).flat_map(fields) {
        add_sample(surface, &format!("{key} {name}"), field);
    }
}

#[test]
fn a_schema_becomes_lines_that_read_back_the_same() {
    let document = json!({
        "Note": {
            "type": "object",
            "required": ["rank"],
            "properties": {
                "rank": {"type": ["integer", "null"], "minimum": 1, "maximum": 9},
                "kinds": {"type": "array", "items": {"$ref": "#/Kind"}},
            },
            "oneOf": [{"properties": {"extra": true}, "required": ["extra"]}],
        },
        "Kind": {"oneOf": [{"type": "string", "enum": ["b", "a"]}, {"const": "c"}]},
    });
    let mut surface = Surface::default();
    Schemas { surface: &mut surface, document: &document }
        .add("route gives", &json!({"type": "array", "items": {"$ref": "#/Note"}}));
    let lines = "route gives: Note[]\n\
        type Note: object\n\
        type Note extra: any\n\
        type Note kinds: string[]; one of a b c\n\
        type Note rank: integer or null; required; from 1; to 9\n";
    assert_eq!(surface.to_string(), lines);
    assert_eq!(Surface::parse(lines), surface);
}

#[test]
fn a_sample_has_the_fields_of_all_its_items() {
    let mut surface = Surface::default();
    add_sample(&mut surface, "gives", &json!([{"tags": [], "at": null}, {"tags": ["a"], "n": 1}]));
    let lines = "gives: object[]\ngives at: any\ngives n: number\ngives tags: string[]\n";
    assert_eq!(surface.to_string(), lines);
}
