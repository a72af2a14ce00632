//! Time, memory and disk. The machine may be noisy, so each time is set against a baseline that is
//! measured beside it.

mod bench;
mod fill;
mod growth;
mod load;
mod million;
mod nearest;
mod pages;
mod plan;
mod probes;
mod relay;
mod routes;
mod saver;
mod stalls;
mod stdio;
mod texts;
mod writes;

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::model::Model;
use crate::options::Options;
use bench::{Bench, STORE_FILE, report, report_memory};
pub(crate) use plan::Plan;
use plan::Stage;
use texts::FILLED;
pub(crate) use texts::Texts;

pub(crate) fn run(options: &Options, plan: &Plan) -> Result<()> {
    let filling =
        [Stage::Postgres, Stage::Stalls, Stage::Growth, Stage::Writes].map(|stage| plan.has(stage));
    ensure!(
        plan.postgres.is_none() || filling.iter().filter(|fills| **fills).count() <= 1,
        "postgres, stalls, growth and writes each need an empty database; run them one at a time"
    );
    let scratch = tempfile::tempdir()?;
    let bench = Bench {
        binary: options.binary()?,
        folder: std::path::absolute(options.store.as_deref().unwrap_or(scratch.path()))?,
        texts: Texts::load(&options.data)?,
        model: Model::load()?,
    };
    fs::create_dir_all(&bench.folder)?;
    println!("| Measure | Result | Target |\n|---|---|---|");
    for stage in Stage::value_variants().iter().filter(|stage| plan.has(**stage)) {
        match (stage, &plan.postgres) {
            (Stage::Fill, ..) => bench.fill()?,
            (Stage::Filled, ..) => bench.when_filled()?,
            (Stage::Pages, ..) => bench.pages()?,
            (Stage::Postgres, Some(url)) => bench.on_postgres(url)?,
            (Stage::Writes, Some(url)) => {
                bench.writes(url, Duration::from_millis(plan.round_trip))?
            }
            (Stage::Postgres | Stage::Writes, None) => {
                eprintln!("Skipped PostgreSQL, for want of --postgres.")
            }
            (Stage::Million, ..) => bench.at_a_million()?,
            (Stage::Load, ..) => bench.under_load(plan.minutes)?,
            (Stage::Stalls, ..) => bench.stalls(plan)?,
            (Stage::Growth, ..) => bench.growth(plan)?,
            (Stage::Routes, ..) => bench.routes()?,
            (Stage::Import, ..) => bench.import_rate()?,
            (Stage::Models, ..) => bench.both_models()?,
        }
    }
    Ok(())
}

impl Bench {
    fn when_filled(&self) -> Result<()> {
        self.when_small()?;
        let copy = self.copy_of_filled()?;
        let bytes = fs::metadata(copy.path().join(STORE_FILE))?.len() as f64;
        report("Disk for each memory", format!("{:.1} KB", bytes / FILLED as f64 / 1e3), "4 KB");
        self.against_exact_search(copy.path())?;
        let server = self.start(copy.path())?;
        self.recalls(&server, "100k", 2.0)?;
        report_memory(&server, "100k", "200 MB")?;
        self.saves(&server, "100k")?;
        self.starts(&server)
    }

    fn when_small(&self) -> Result<()> {
        let (thousand, tenth) = (tempfile::tempdir_in(&self.folder)?, self.copy_of_tenth()?);
        let server = self.start(thousand.path())?;
        self.import(&server, &self.texts.sentences[..1000])?;
        server.wait_until_compared()?;
        self.saves(&server, "1k")?;
        report_memory(&server, "1k", "80 MB")?;
        self.recalls(&self.start(tenth.path())?, "10k", 1.7)
    }

    fn both_models(&self) -> Result<()> {
        let fill = |model: &str| {
            let folder = self.folder.join(model);
            fs::create_dir_all(&folder)?;
            fs::write(folder.join("config.toml"), format!("embedder = {model:?}\n"))?;
            let server = self.start(&folder)?;
            self.import(&server, &self.texts.sentences[..10_000])?;
            server.wait_until_compared().map(|()| server)
        };
        let (english, multilingual) = (fill("english")?, fill("multilingual")?);
        let times = self.in_turn(
            |query| probes::recall(&english, query),
            |query| probes::recall(&multilingual, query),
        )?;
        let [base, own] = times.map(|times| times.median());
        report(
            "Recall p50 at 10k, multilingual",
            format!("{own:.1} ms, {:.1} × the English model's {base:.1} ms", own / base),
            "2 ×",
        );
        report_memory(&english, "10k, English", "")?;
        report_memory(&multilingual, "10k, multilingual", "250 MB")
    }

    fn on_postgres(&self, url: &str) -> Result<()> {
        let folders = [self.copy_of_filled()?, self.copy_of_filled()?];
        self.move_to_postgres(folders[1].path(), url)?;
        let servers = [self.start(folders[0].path())?, self.start(folders[1].path())?];
        let [sqlite, postgres] = self.in_turn(
            |query| probes::recall(&servers[0], query),
            |query| probes::recall(&servers[1], query),
        )?;
        let (ours, theirs) = (sqlite.median(), postgres.median());
        let result = format!("{theirs:.1} ms, {:.1} × SQLite's {ours:.1} ms", theirs / ours);
        report("Recall p50 on PostgreSQL at 100k", result, "4 ×");
        Ok(())
    }
}
