//! Holds a memory to the rules of a save. A field that breaks one is moved, so that it never costs the note.

use lorekeep_types::export::Home;
use lorekeep_types::requests::{Remember, Request};
use lorekeep_types::{Kind, Memory, Object, Scope, Text, Zone, details, limits};
use serde_json::{Value, json};

use super::state::ImportBatch;
use crate::error::Result;
use crate::input::rows::{Row, as_text};
use crate::private::remove_private;

impl ImportBatch {
    /// Checks and normalises a memory as a save would.
    pub(super) fn validated(&mut self, mut memory: Memory, home: &Home) -> Result<Memory> {
        remove_private(&mut memory.text);
        memory.text = match normalised(json!(memory.text), memory.kind) {
            Ok(text) => text,
            Err(_) => normalised(self.without_odd_fields(&mut memory), memory.kind)?,
        };
        memory.project = home.as_ref().map(|home| home.name.clone());
        memory.scope = match (home.is_some(), memory.text.path.is_some()) {
            (true, true) if memory.scope == Scope::Project => Scope::Project,
            (_, true) => Scope::File,
            (true, false) => Scope::Project,
            (false, false) => Scope::Global,
        };
        Ok(memory)
    }

    /// They go into the metadata, and if that is refused too, it goes to the end of the content.
    fn without_odd_fields(&mut self, memory: &mut Memory) -> Value {
        let check = |name: &str, value: &Value, kind| {
            normalised(json!({"content": "text", name: value}), kind)
        };
        let mut fields = Row::from(json!(memory.text)).0;
        let mut metadata = std::mem::take(&mut memory.text.metadata);
        for (name, value) in
            fields.iter_mut().filter(|(name, _)| !["content", "metadata"].contains(&name.as_str()))
        {
            let kind = if name == "details" { memory.kind } else { Kind::Fact };
            let Err(why) = check(name, value, kind) else { continue };
            self.remark(format!(
                "its {name} went into the metadata ({})",
                why.trim_end_matches('.')
            ));
            let is_sound = |item: &&Value| check(name, &json!([item]), kind).is_ok();
            let most = if name == "cues" { limits::CUES } else { limits::TAGS };
            let sound = value
                .as_array()
                .map(|items| items.iter().filter(is_sound).take(most).cloned().collect());
            metadata.insert(name.clone(), std::mem::replace(value, sound.unwrap_or_default()));
            if name == "details" && check(name, value, kind).is_err() {
                metadata.insert(
                    "kind".to_owned(),
                    json!(std::mem::replace(&mut memory.kind, Kind::Fact)),
                );
            }
        }
        fields["metadata"] = metadata.into();
        if check("metadata", &fields["metadata"], Kind::Fact).is_err() {
            self.remark(
                "its other properties are too large for metadata, and follow its text".to_owned(),
            );
            let properties = Row::from(fields["metadata"].take()).0;
            let lines = properties
                .iter()
                .filter_map(|(name, value)| Some(format!("\n{name}: {}", as_text(value)?)));
            fields["content"] =
                format!("{}\n{}", memory.text.content, String::from_iter(lines)).into();
        }
        fields.into()
    }
}

fn normalised(mut fields: Value, kind: Kind) -> Result<Text> {
    fields["kind"] = json!(kind);
    let normalise = || {
        let text = Remember::parse(fields)?.text();
        Ok(Text { details: details::merged(kind, &Object::new(), &text.details)?, ..text })
    };
    Zone::UTC.enter(normalise).map_err(|error: lorekeep_types::Error| error.message)
}
