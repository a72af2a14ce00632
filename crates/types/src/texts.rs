//! Reaches all the free text that a request would have stored.

use serde_json::Value;

use crate::Object;

pub type TextVisitor<'a> = &'a mut dyn FnMut(&mut String);

pub trait Texts {
    fn each_text(&mut self, visit: TextVisitor<'_>);
}

impl Texts for String {
    fn each_text(&mut self, visit: TextVisitor<'_>) {
        visit(self);
    }
}

impl<T: Texts> Texts for Option<T> {
    fn each_text(&mut self, visit: TextVisitor<'_>) {
        self.iter_mut().for_each(|inner| inner.each_text(visit));
    }
}

impl<T: Texts> Texts for Vec<T> {
    fn each_text(&mut self, visit: TextVisitor<'_>) {
        self.iter_mut().for_each(|item| item.each_text(visit));
    }
}

impl Texts for Object {
    fn each_text(&mut self, visit: TextVisitor<'_>) {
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
    fn each_text(&mut self, visit: TextVisitor<'_>) {
        match self {
            Self::String(text) => visit(text),
            Self::Array(items) => items.each_text(visit),
            Self::Object(object) => object.each_text(visit),
            _ => {}
        }
    }
}

/// Implements [`Texts`] for each struct, by the fields that are listed after it.
macro_rules! texts {
    ($($type:ty => $($field:ident),+;)+) => {
        $(impl $crate::Texts for $type {
            fn each_text(&mut self, visit: $crate::texts::TextVisitor<'_>) {
                $($crate::Texts::each_text(&mut self.$field, visit);)+
            }
        })+
    };
}
pub(crate) use texts;
