//! The block of YAML fields with which a Markdown file may open.

use lorekeep_types::Object;
use serde_json::Value;

use super::delimited::column_name;
use super::rows::Row;
use super::yaml;

/// Returns an opening block between lines of dashes, and the text after it.
pub(crate) fn opening_block(text: &str) -> Option<(&str, &str)> {
    let opened = text.trim_start().strip_prefix("---")?.trim_start_matches(' ');
    let (block, rest) = Some(opened).filter(|rest| rest.starts_with('\n'))?.split_once("\n---")?;
    Some((
        block.strip_prefix('\n').unwrap_or(block),
        rest.split_once('\n').map_or("", |(_, body)| body),
    ))
}

/// Splits off an opening block of valid YAML fields.
pub(crate) fn front_matter(text: &str) -> Option<(Row, &str)> {
    let (block, body) = opening_block(text)?;
    Some((Row(fields(block)?), body))
}

/// Also reads what people write and YAML refuses, such as `title: Plan: two` or `globs: *.ts`. A block of prose
/// is no front matter.
pub(crate) fn lenient_front_matter(text: &str) -> Option<(Row, &str)> {
    let (block, body) = opening_block(text)?;
    Some((Row(fields(block).or_else(|| one_by_one(block))?), body))
}

fn fields(block: &str) -> Option<Object> {
    let Value::Object(fields) = yaml::parse(block)? else { return None };
    Some(fields.into_iter().map(|(name, value)| (column_name(&name), value)).collect())
}

/// A property that is no YAML is kept as it was written.
fn one_by_one(block: &str) -> Option<Object> {
    let mut properties = Vec::<String>::new();
    for line in block.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        match properties.last_mut() {
            Some(property) if line.starts_with([' ', '\t', '-']) => property.extend(["\n", line]),
            _ => properties.push(line.to_owned()),
        }
    }
    let mut all = Object::new();
    for property in properties {
        let (name, written) = property.split_once(':').filter(|(name, _)| !name.contains('\n'))?;
        let as_written = || Object::from_iter([(column_name(name), written.trim().into())]);
        all.extend(fields(&property.replace("\n\t", "\n  ")).unwrap_or_else(as_written));
    }
    Some(all)
}
