//! JSON as programs really write it, and lists that are too large to hold.

use std::fmt;
use std::io::{BufReader, Read};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserializer as _;
use serde::de::{self, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::rows::{NumberedRow, Row};
use crate::error::Result;

const NO_OBJECT: &str = "it is not a JSON object";

/// JavaScript that cuts a text inside an emoji leaves half of it, which becomes U+FFFD here.
pub(crate) fn parse(text: &str) -> serde_json::Result<Value> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})";
        Regex::new(pattern).expect("the pattern is sound")
    });
    let mend = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned();
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&ESCAPE.replace_all(text, mend)))
}

pub(crate) fn row(text: &str) -> Result<Row> {
    match parse(text) {
        Ok(Value::Object(fields)) => Ok(Row(fields)),
        _ => Err(NO_OBJECT.to_owned()),
    }
}

/// A line has several if its file was appended to with no line break at its end.
pub(crate) fn rows_of_line(line: &str) -> impl Iterator<Item = Result<Row>> {
    let values = Deserializer::from_str(line).into_iter::<&RawValue>();
    values.map(|value| row(value.map_err(|_| NO_OBJECT)?.get()))
}

pub(crate) fn json_lines(text: &str) -> impl Iterator<Item = NumberedRow> {
    let lines = (1..).zip(text.split('\n'));
    lines.flat_map(|(number, line)| rows_of_line(line).map(move |row| (number, row)))
}

/// `start` may end anywhere after the list's first item.
pub(crate) fn first_item(start: &str) -> Option<Row> {
    rows_of_line(start.trim_start().strip_prefix('[')?).next()?.ok()
}

/// Holds one item of the list at a time. It stops at the first error that `read` returns.
pub(crate) fn for_each_item(
    input: impl Read,
    read: impl FnMut(Result<Row>) -> Result<()>,
) -> Result<()> {
    let mut list = Deserializer::from_reader(BufReader::new(input));
    list.deserialize_seq(Items(read)).and_then(|()| list.end()).map_err(|error| {
        match error.is_eof() {
            true => "it is cut short".to_owned(),
            false => format!("it cannot be read as JSON: {error}"),
        }
    })
}

struct Items<F>(F);

impl<'de, F: FnMut(Result<Row>) -> Result<()>> Visitor<'de> for Items<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            self.0(row(item.get())).map_err(de::Error::custom)?;
        }
        Ok(())
    }
}
