//! What each route that lists, counts or briefs costs when there is ten times as much of one thing.

use std::fs;
use std::ops::Range;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde_json::{Value, json};

use super::bench::{Bench, PROJECT, report};
use crate::server::Server;
use crate::times::Times;

const REPEATS: usize = 7;
/// A route is named if it takes this many times as long, beyond what its reply has grown, and at least `MIN_MS`.
const MAX_GROWTH: f64 = 3.0;
const MIN_MS: f64 = 5.0;
/// The other things are added to a store with this many memories.
const BASE_MEMORIES: usize = 1000;
/// `{id}` stands for a memory, and `{entity}` for an entity.
const ROUTES: [&str; 27] = [
    "/stats",
    "/stats?by=tag",
    "/stats?by=kind,tier,date",
    "/stats?project=bench",
    "/memories?project=*",
    "/memories?project=bench&tags=tag-1",
    "/memories/{id}/inspect",
    "/memories/{id}/versions",
    "/briefing?project=bench&budget=2000",
    "/ties?project=bench",
    "/sessions?project=*",
    "/sessions?project=bench&state=open",
    "/session-logs?project=*",
    "/findings?project=*",
    "/linked-folders",
    "/projects",
    "/projects/bench",
    "/entities?project=*",
    "/graph?project=bench",
    "/graph?project=bench&entity={entity}",
    "/insights?project=bench",
    "/beliefs?project=bench",
    "/reflections?project=bench",
    "/conflicts?project=bench",
    "/activity",
    "/audit",
    "/maintenance/runs",
];

/// Adds the things with these numbers to a store that has the memory with this id.
type Grow = fn(&Bench, &Server, &str, Range<usize>) -> Result<()>;

/// Each has its count at the smaller size.
const THINGS: [(&str, usize, Grow); 5] = [
    ("projects", 200, |bench, server, _, numbers| {
        save(
            server,
            numbers.map(
                |n| json!({"content": bench.texts.spare()[n], "project": format!("project-{n}")}),
            ),
        )
    }),
    ("tags", 2000, |bench, server, _, numbers| {
        let tags = numbers.map(|n| format!("tag-{n}")).collect_vec();
        let texts = bench.texts.spare()[tags.len()..].iter();
        save(
            server,
            tags.chunks(50)
                .zip(texts)
                .map(|(tags, text)| json!({"content": text, "tags": tags, "project": PROJECT})),
        )
    }),
    ("versions", 200, |bench, server, id, mut numbers| {
        let revise = |n: usize| {
            server.send(
                "PATCH",
                &format!("/memories/{id}"),
                Some(&json!({"content": bench.texts.spare()[n]})),
            )
        };
        numbers.try_for_each(|n| revise(n).map(drop))
    }),
    ("entities", 500, |_, server, _, mut numbers| {
        let edge = |n: usize| json!({"from": format!("part {n}"), "relation": "part_of", "to": format!("part {}", n / 10), "project": PROJECT});
        numbers.try_for_each(|n| server.post("/graph", &edge(n + 10)).map(drop))
    }),
    ("sessions", 300, |_, server, _, mut numbers| {
        let start = json!({"project": PROJECT, "section": "pinned"});
        numbers.try_for_each(|_| server.post("/sessions", &start).map(drop))
    }),
];

/// The time and the bytes of each route's reply, and the server's resident memory.
struct Costs(Vec<(f64, usize)>, f64);

impl Bench {
    pub(super) fn routes(&self) -> Result<()> {
        let of_store = |folder: tempfile::TempDir| {
            let server = self.start(folder.path())?;
            costs(&server, &add_subjects(&server)?)
        };
        compare(
            "memories",
            10_000,
            &of_store(self.copy_of_tenth()?)?,
            &of_store(self.copy_of_filled()?)?,
        );
        for (things, count, grow) in THINGS {
            let folder = tempfile::tempdir_in(&self.folder)?;
            fs::write(folder.path().join("config.toml"), "embedder = \"none\"\n")?;
            let server = self.start(folder.path())?;
            self.import(&server, &self.texts.sentences[..BASE_MEMORIES])?;
            let id = add_subjects(&server)?;
            let grown = |numbers| {
                grow(self, &server, &id, numbers)?;
                server.wait_until_compared()?;
                costs(&server, &id)
            };
            compare(things, count, &grown(0..count)?, &grown(count..10 * count)?);
        }
        Ok(())
    }
}

fn save(server: &Server, memories: impl Iterator<Item = Value>) -> Result<()> {
    server.save(&memories.collect_vec().iter().collect_vec()).map(drop)
}

/// Adds the memory and the entity that the routes name, and returns the memory's id.
fn add_subjects(server: &Server) -> Result<String> {
    let memory =
        json!({"content": "I prefer to travel by train", "about": "part 1", "project": PROJECT});
    Ok(server.post("/memories", &memory)?["id"].as_str().context("a save gave no id")?.to_owned())
}

fn costs(server: &Server, id: &str) -> Result<Costs> {
    let cost = |route: &str| -> Result<_> {
        let path = format!("/api/v1{}", route.replace("{id}", id).replace("{entity}", "part+1"));
        let read = || Ok(server.download(&path)?.read_to_vec()?.len());
        Ok((Times::of(REPEATS, read)?.median(), read()?))
    };
    Ok(Costs(ROUTES.into_iter().map(cost).try_collect()?, server.resident_megabytes()?))
}

fn compare(things: &str, count: usize, small: &Costs, large: &Costs) {
    let (measure, pairs) = (
        format!("{count} and {} {things}", 10 * count),
        ROUTES.iter().zip(small.0.iter().zip(&large.0)),
    );
    let slowest = large.0.iter().map(|(time, _)| *time).fold(0.0, f64::max);
    let result = format!(
        "{:.0} and {:.0} MB; the slowest of {} routes then takes {slowest:.0} ms",
        small.1,
        large.1,
        ROUTES.len()
    );
    report(&measure, result, "");
    for (route, ((before, bytes_before), (after, bytes_after))) in pairs {
        let (growth, of_reply) = (after / before, *bytes_after as f64 / *bytes_before as f64);
        if *after >= MIN_MS && growth > MAX_GROWTH * of_reply.max(1.0) {
            let result = format!("{before:.1} and {after:.1} ms, for {of_reply:.1} × the reply");
            report(&format!("`{route}`"), result, "no faster than its reply");
        }
    }
}
