//! Time, memory and disk. The machine may be noisy, so each time is set against a baseline that is
//! measured beside it.

mod fill;
mod growth;
mod load;
mod million;
mod model;
mod nearest;
mod probes;
mod saver;
mod stalls;
mod stdio;
mod texts;
mod times;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};
use lorekeep_store::{Location, Store};

use crate::Options;
use crate::server::Server;
use model::Model;
use texts::Texts;

const PROJECT: &str = "bench";
const STORE_FILE: &str = "lorekeep.db";
/// How many memories the first stage leaves for the others.
const FILLED: usize = 100_000;

#[derive(Args)]
pub(crate) struct Plan {
    /// Only these stages. `stalls` and `growth` run only when named, and make their own stores; the
    /// others need `fill`, now or before
    #[arg(long, value_delimiter = ',')]
    stages: Vec<Stage>,
    /// An empty PostgreSQL database, for one of the stages `postgres`, `stalls` and `growth`
    #[arg(long, value_name = "URL")]
    postgres: Option<String>,
    /// Run `stalls` or `growth` on PostgreSQL alone
    #[arg(long, requires = "postgres")]
    no_sqlite: bool,
    /// How many memories `stalls` starts with; `growth` goes up to a twentieth of that
    #[arg(long, default_value_t = FILLED, value_parser = RangedU64ValueParser::<usize>::new().range(200..=FILLED as u64))]
    size: usize,
    /// The `memory` program of mcp-memory-service, for the `rival` stage
    #[arg(long, value_name = "PROGRAM")]
    rival: Option<PathBuf>,
    /// How long the `load` stage lasts
    #[arg(long, default_value_t = 20)]
    minutes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Stage {
    Fill,
    Rival,
    Filled,
    Postgres,
    Million,
    Load,
    Stalls,
    Growth,
}

impl Plan {
    fn has(&self, stage: Stage) -> bool {
        let is_usual = !matches!(stage, Stage::Stalls | Stage::Growth);
        self.stages.contains(&stage) || (self.stages.is_empty() && is_usual)
    }

    /// Each with its name and, unless it is SQLite, its URL.
    fn databases(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let postgres = self.postgres.as_deref().map(|url| ("PostgreSQL", Some(url)));
        (!self.no_sqlite).then_some(("SQLite", None)).into_iter().chain(postgres)
    }
}

struct Bench {
    binary: PathBuf,
    folder: PathBuf,
    texts: Texts,
    model: Model,
}

pub(crate) fn run(options: &Options, plan: &Plan) -> Result<()> {
    let filling = [Stage::Postgres, Stage::Stalls, Stage::Growth].map(|stage| plan.has(stage));
    ensure!(
        plan.postgres.is_none() || filling.iter().filter(|fills| **fills).count() <= 1,
        "postgres, stalls and growth each need an empty database; run them one at a time"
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
        match (stage, &plan.rival, &plan.postgres) {
            (Stage::Fill, ..) => bench.fill()?,
            (Stage::Rival, Some(program), _) => bench.against_rival(program)?,
            (Stage::Rival, ..) => eprintln!("Skipped mcp-memory-service, for want of --rival."),
            (Stage::Filled, ..) => bench.when_filled()?,
            (Stage::Postgres, _, Some(url)) => bench.on_postgres(url)?,
            (Stage::Postgres, ..) => eprintln!("Skipped PostgreSQL, for want of --postgres."),
            (Stage::Million, ..) => bench.at_a_million()?,
            (Stage::Load, ..) => bench.under_load(plan.minutes)?,
            (Stage::Stalls, ..) => bench.stalls(plan)?,
            (Stage::Growth, ..) => bench.growth(plan)?,
        }
    }
    Ok(())
}

fn report(measure: &str, result: impl std::fmt::Display, target: &str) {
    println!("| {measure} | {result} | {target} |");
}

fn open_store(folder: &Path) -> Result<Store> {
    Ok(Store::open(&Location::Sqlite(folder.join(STORE_FILE)), None)?)
}

impl Bench {
    fn filled(&self) -> PathBuf {
        self.folder.join("speed")
    }

    /// For a stage that changes the store.
    fn copy_of_filled(&self) -> Result<tempfile::TempDir> {
        self.copy_of(&self.filled())
    }

    fn copy_of(&self, folder: &Path) -> Result<tempfile::TempDir> {
        let (source, copy) = (folder.join(STORE_FILE), tempfile::tempdir_in(&self.folder)?);
        ensure!(source.is_file(), "{} is missing; run the fill stage first", source.display());
        fs::copy(source, copy.path().join(STORE_FILE))?;
        // Or the first save would wait for all of it to be written.
        fs::File::options().write(true).open(copy.path().join(STORE_FILE))?.sync_all()?;
        Ok(copy)
    }

    fn start(&self, folder: &Path) -> Result<Server> {
        let server = Server::start(&self.binary, folder)?;
        server.wait_until_embedded()?;
        Ok(server)
    }

    /// It refuses a database that is not empty.
    fn move_to_postgres(&self, folder: &Path, url: &str) -> Result<()> {
        self.start(folder)?.run(&["migrate", "--to", url])?;
        Ok(fs::write(folder.join("config.toml"), format!("database_url = {url:?}\n"))?)
    }

    fn when_filled(&self) -> Result<()> {
        let copy = self.copy_of_filled()?;
        let bytes = fs::metadata(copy.path().join(STORE_FILE))?.len() as f64;
        report("Disk for each memory", format!("{:.1} KB", bytes / FILLED as f64 / 1e3), "4 KB");
        self.against_exact_search(copy.path())?;
        let server = self.start(copy.path())?;
        self.recalls(&server, "100k", 5)?;
        report(
            "Resident memory at 100k",
            format!("{:.0} MB", server.resident_megabytes()?),
            "200 MB",
        );
        self.saves(&server, "100k")?;
        probes::pages(&server)?;
        self.starts(&server)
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
        report(
            "Recall p50 on PostgreSQL at 100k",
            format!("{theirs:.1} ms, {:.1} × SQLite's {ours:.1} ms", theirs / ours),
            "4 ×",
        );
        Ok(())
    }
}
