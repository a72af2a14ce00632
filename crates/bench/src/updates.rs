//! Measures the judge through the server: what a save asks, what is marked, and what ranks first.

use std::time::Instant;

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::metrics::percent;
use crate::options::Options;
use crate::pairs::{Label, Pair, read_lines};
use crate::server::Server;
use crate::sets::Name;

struct Outcome {
    is_replaced: bool,
    is_later_first: bool,
    is_marked: bool,
    is_named: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let server = Server::start(&options.binary()?, folder.path())?;
    server.wait_until_embedded()?;
    let pairs: Vec<Pair> = read_lines(&options.data.join("update-pairs.jsonl"))?;
    let (mut english, mut others) = (Vec::new(), Vec::new());
    for (language, pairs) in pairs.iter().into_group_map_by(|pair| pair.lang.as_str()) {
        if language == "en" { &mut english } else { &mut others }
            .extend(outcomes(&server, language, &pairs)?);
    }
    println!(
        "| Pairs | Right order | False marks | Replacements marked | Replacements named at the save |"
    );
    println!("|---|---|---|---|---|");
    for (name, all) in [("English", english), ("Other languages", others)] {
        let of = |is_replaced| all.iter().filter(move |pair| pair.is_replaced == is_replaced);
        let cells = [
            percent(all.iter().map(|pair| pair.is_later_first == pair.is_replaced)),
            percent(of(false).map(|pair| pair.is_marked)),
            percent(of(true).map(|pair| pair.is_marked)),
            percent(of(true).map(|pair| pair.is_named)),
        ];
        println!("| {name} | {} |", cells.join(" | "));
    }
    saves(options, &server)
}

fn outcomes(server: &Server, project: &str, pairs: &[&Pair]) -> Result<Vec<Outcome>> {
    let save = |content: &str, at| {
        server.post("/memories", &json!({"content": content, "at": at, "project": project}))
    };
    let earlier: Vec<_> =
        pairs.iter().map(|pair| save(&pair.earlier, "2026-03-01")).try_collect()?;
    let later: Vec<_> = pairs.iter().map(|pair| save(&pair.later, "2026-06-01")).try_collect()?;
    server.wait_until_compared()?;
    let outcome = |(pair, (earlier, later)): (&&Pair, (&Value, &Value))| {
        let found = server
            .post("/search", &json!({"query": pair.query, "project": project, "limit": 200}))?;
        let position = |list: &Value, saved: &Value| {
            list.as_array()?.iter().position(|item| item["id"] == saved["id"])
        };
        let rank = |saved| position(&found["hits"], saved).unwrap_or(usize::MAX);
        Ok(Outcome {
            is_replaced: pair.label == Label::Replaces,
            is_later_first: rank(later) < rank(earlier),
            is_marked: !found["hits"][rank(earlier)]["outdated_by"].is_null(),
            is_named: position(&later["similar"], earlier).is_some(),
        })
    };
    pairs.iter().zip(earlier.iter().zip(&later)).map(outcome).collect()
}

/// Saves each coding note without its cues and with them in turn, in two projects.
fn saves(options: &Options, server: &Server) -> Result<()> {
    let sets = [Name::Coding.load(&options.data)?, Name::Cues.load(&options.data)?];
    let mut saves = [Vec::new(), Vec::new()];
    for index in 0..sets[0].items.len() {
        for (set, saves) in sets.iter().zip(&mut saves) {
            let (mut memory, started) = (set.items[index].memory.clone(), Instant::now());
            memory["project"] = set.title.into();
            let is_silent = server.post("/memories", &memory)?["similar"][0].is_null();
            saves.push((started.elapsed(), is_silent));
        }
    }
    println!("\n| Saves | Name nothing | Open conflicts | Median time |\n|---|---|---|---|");
    for (set, mut saves) in sets.iter().zip(saves) {
        saves.sort();
        let silent = percent(saves.iter().map(|(_, is_silent)| *is_silent));
        let stats = server.get(&format!("/stats?project={}", set.title.replace(' ', "%20")))?;
        println!(
            "| {} | {silent} | {} | {:.1?} |",
            set.title,
            stats["open_conflicts"],
            saves[saves.len() / 2].0
        );
    }
    Ok(())
}
