//! Prints a sample of the facts and traits that the rules read from a set, for someone to label.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;
use serde_json::Value;

use crate::options::Options;
use crate::sets::Name;
use crate::trial::Trial;

pub(crate) fn run(options: &Options, from_test_split: bool, size: usize) -> Result<()> {
    for name in [Name::Coding, Name::Locomo] {
        let trial = Trial::prepare(options, name)?;
        for sort in ["fact", "trait"] {
            let mut found = Vec::new();
            for belief in all(&trial, sort)? {
                let evidence = &belief["supporting"][0];
                let item = trial.item(evidence["id"].as_str().unwrap_or_default());
                if item.is_some_and(|item| item.is_for_fitting != from_test_split) {
                    found.push([&belief["statement"], &evidence["quote"]].map(Value::to_string));
                }
            }
            // The order is a hash of the text, so that every run draws the same sample.
            let hasher = BuildHasherDefault::<DefaultHasher>::new();
            found.sort_by_cached_key(|row| hasher.hash_one(row));
            println!("\n### {}: {} of the sort {sort}\n", trial.set.title, found.len());
            for (number, [statement, quote]) in (1..).zip(found).take(size) {
                println!("{number}. {statement} from {quote}");
            }
        }
    }
    Ok(())
}

fn all(trial: &Trial, sort: &str) -> Result<Vec<Value>> {
    let mut beliefs = Vec::new();
    for state in ["current", "past"] {
        let mut cursor = Some(String::new());
        while let Some(start) = cursor {
            let path = format!("/beliefs?sort={sort}&state={state}&limit=200&cursor={start}");
            let page = trial.server.get(&path)?;
            beliefs.extend(page["beliefs"].as_array().into_iter().flatten().cloned());
            cursor = page["next_cursor"].as_str().map(str::to_owned);
        }
    }
    Ok(beliefs)
}
