//! Measures how long a sync with no change takes, and how soon an edit can be recalled.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use crate::options::Binary;
use crate::server::Server;
use crate::times::Times;

const SAMPLES: usize = 20;
const FILES_IN_A_FOLDER: usize = 50;
const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Args)]
pub(crate) struct Plan {
    #[command(flatten)]
    binary: Binary,
    #[arg(long, default_value_t = 10_000)]
    files: usize,
    /// Link the folder as a mirror
    #[arg(long)]
    mirror: bool,
}

pub(crate) fn run(plan: &Plan) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let vault = scratch.path().join("vault");
    let folder = |number: usize| vault.join(format!("week {}", number / FILES_IN_A_FOLDER));
    let write = |number: usize, place: &str| {
        let text = format!(
            "Parcel {number} left the depot in the morning, and was handed over at {place} before the evening."
        );
        fs::create_dir_all(folder(number))?;
        fs::write(folder(number).join(format!("Parcel {number}.md")), text)
    };
    (0..plan.files).try_for_each(|number| write(number, "the door"))?;
    let server = Server::start(&plan.binary.path()?, &scratch.path().join("data"))?;
    let name = vault.to_string_lossy();
    let link = Vec::from_iter(
        ["link", &name, "--project", "notes"].into_iter().chain(plan.mirror.then_some("--mirror")),
    );
    let linking = Times::of(1, || server.run(&link))?;
    server.wait_until_embedded()?;
    server.wait_until_compared()?;

    let (mut syncs, mut edits) = (Times::default(), Times::default());
    for sample in 0..SAMPLES {
        syncs.time(|| server.run(&["sync"]))?;
        let (place, started) = (format!("locker{sample}x"), Instant::now());
        write(sample * plan.files / SAMPLES, &place)?;
        while !server.post("/search", &json!({"query": place}))?["hits"]
            .to_string()
            .contains(&place)
        {
            ensure!(started.elapsed() < TIMEOUT, "an edit was not recalled");
            std::thread::sleep(Duration::from_millis(20));
        }
        edits.add(started.elapsed());
        // A file is read again until its time is two seconds old.
        std::thread::sleep(Duration::from_millis(2100));
        server.run(&["sync"])?;
    }
    println!("{} files\n\n| Milliseconds | p50 | Most |\n|---|---|---|", plan.files);
    for (name, times) in [
        ("`link`", linking),
        ("A sync with no change", syncs),
        ("From an edit until a recall finds it", edits),
    ] {
        println!("| {name} | {:.0} | {:.0} |", times.median(), times.percentile(100));
    }
    Ok(())
}
