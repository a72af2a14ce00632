//! Reaches all the free text that a request would have stored.

use serde_json::Value;

use crate::requests::{
    BulkDelete, BulkTag, EditEntity, EditProject, EndSession, Forget, Link, NewProject, Relate,
    Remember, Revise, StartSession, TagChange,
};
use crate::{Object, Text};

pub type Visit<'a> = &'a mut dyn FnMut(&mut String);

pub trait Texts {
    fn each_text(&mut self, visit: Visit<'_>);
}

impl Texts for String {
    fn each_text(&mut self, visit: Visit<'_>) {
        visit(self);
    }
}

impl<T: Texts> Texts for Option<T> {
    fn each_text(&mut self, visit: Visit<'_>) {
        self.iter_mut().for_each(|inner| inner.each_text(visit));
    }
}

impl<T: Texts> Texts for Vec<T> {
    fn each_text(&mut self, visit: Visit<'_>) {
        self.iter_mut().for_each(|item| item.each_text(visit));
    }
}

impl Texts for Object {
    fn each_text(&mut self, visit: Visit<'_>) {
        for (mut name, mut value) in std::mem::take(self) {
            name.each_text(visit);
            value.each_text(visit);
            // Two names may have become one.
            while self.contains_key(&name) {
                name.push('_');
            }
            self.insert(name, value);
        }
    }
}

impl Texts for Value {
    fn each_text(&mut self, visit: Visit<'_>) {
        match self {
            Self::String(text) => visit(text),
            Self::Array(items) => items.each_text(visit),
            Self::Object(object) => object.each_text(visit),
            _ => {}
        }
    }
}

macro_rules! texts {
    ($($type:ty => $($($field:tt).+),+;)+) => {
        $(impl $crate::Texts for $type {
            fn each_text(&mut self, visit: $crate::texts::Visit<'_>) {
                $(self.$($field).+.each_text(visit);)+
            }
        })+
    };
}

texts! {
    Text => content, title, tags, keywords, path, about, metadata, details, author, thread, source;
    Remember => text;
    Revise => changes.content, changes.title, changes.tags, changes.keywords, changes.path, changes.about, changes.metadata,
        changes.details, changes.author, changes.thread, changes.source;
    Forget => reason;
    BulkDelete => reason;
    BulkTag => change;
    TagChange => set, add;
    StartSession => task, path;
    EndSession => summary, handoff;
    Relate => from, entity_type, aliases, properties, link;
    EditEntity => name, entity_type, aliases, properties;
    NewProject => description;
    EditProject => description;
}

impl Texts for Link {
    fn each_text(&mut self, visit: Visit<'_>) {
        if let Self::Add { relation, to, to_type, properties } = self {
            relation.each_text(visit);
            to.each_text(visit);
            to_type.each_text(visit);
            properties.each_text(visit);
        }
    }
}
