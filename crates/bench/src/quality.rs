//! Saves each set, asks its questions as written, and prints the scores as Markdown.

use std::collections::HashMap;

use anyhow::{Context, Result};
use clap::ValueEnum;
use indicatif::ProgressIterator;
use serde_json::json;

use crate::Options;
use crate::metrics::{Answer, Found};
use crate::server::Server;
use crate::sets::{Name, Set};

/// The most that the server gives; sessions are ranked from these.
const HITS: usize = 200;

pub(crate) fn run(options: &Options) -> Result<()> {
    let beside = std::env::current_exe()?
        .with_file_name(format!("lorekeep{}", std::env::consts::EXE_SUFFIX));
    let scratch = tempfile::tempdir()?;
    let stores = options.store.as_deref().unwrap_or(scratch.path());
    for name in if options.sets.is_empty() { Name::value_variants() } else { &options.sets } {
        let set = name.load(&options.data)?;
        let server =
            Server::start(options.binary.as_ref().unwrap_or(&beside), &stores.join(name.slug()))?;
        let ids =
            server.save(&set.items.iter().map(|item| item.memory.clone()).collect::<Vec<_>>())?;
        server.wait_until_embedded()?;
        report(&set, &ask(&server, &set, &ids)?);
    }
    Ok(())
}

fn ask(server: &Server, set: &Set, ids: &[String]) -> Result<Vec<Vec<Found>>> {
    let items: HashMap<_, _> =
        ids.iter().enumerate().rev().map(|(item, id)| (id.as_str(), item)).collect();
    let mut rankings = Vec::new();
    for question in set.questions.iter().progress() {
        let request = json!({"query": question.text, "project": question.project, "now": question.now, "limit": HITS});
        let reply = server.call("/search", Some(&request))?;
        let hits = reply["hits"].as_array().into_iter().flatten().map(|hit| {
            let item = *items.get(hit["id"].as_str()?)?;
            Some(Found { item, weak: hit["weak"] == true })
        });
        rankings.push(
            hits.collect::<Option<_>>()
                .context("the store holds a memory that is not in the set")?,
        );
    }
    Ok(rankings)
}

fn report(set: &Set, rankings: &[Vec<Found>]) {
    println!("\n{}: {} memories, {} questions\n", set.title, set.items.len(), set.questions.len());
    println!("| Measure | All | Test split |\n|---|---|---|");
    for measure in set.measures {
        let mean = |test_only: bool| {
            let asked = set
                .questions
                .iter()
                .zip(rankings)
                .filter(|(question, _)| !(test_only && question.is_for_fitting));
            let scores: Vec<_> = asked
                .filter_map(|(question, hits)| {
                    (measure.score)(&Answer { items: &set.items, question, hits })
                })
                .collect();
            100.0 * scores.iter().sum::<f64>() / scores.len() as f64
        };
        println!("| {} | {:.1} | {:.1} |", measure.name, mean(false), mean(true));
    }
}
