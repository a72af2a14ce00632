//! The flags that choose which stages run.

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};

use super::texts::FILLED;

#[derive(Args)]
pub(crate) struct Plan {
    /// Only these stages. `stalls`, `growth`, `models`, `routes` and `writes` run only when named. `filled`,
    /// `pages`, `postgres`, `million`, `load` and `routes` need `fill`, now or before
    #[arg(long, value_delimiter = ',')]
    stages: Vec<Stage>,
    /// An empty PostgreSQL database, for one of the stages `postgres`, `stalls`, `growth` and `writes`
    #[arg(long, value_name = "URL")]
    pub(super) postgres: Option<String>,
    /// Run `stalls` or `growth` on PostgreSQL alone
    #[arg(long, requires = "postgres")]
    no_sqlite: bool,
    /// How many memories `stalls` starts with; `growth` goes up to a twentieth of that
    #[arg(long, default_value_t = FILLED, value_parser = RangedU64ValueParser::<usize>::new().range(200..=FILLED as u64))]
    pub(super) size: usize,
    /// How long the `load` stage lasts
    #[arg(long, default_value_t = 20)]
    pub(super) minutes: u64,
    /// How many milliseconds the `writes` stage adds to each round trip
    #[arg(long, default_value_t = 5)]
    pub(super) round_trip: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Stage {
    Fill,
    Import,
    Filled,
    Pages,
    Postgres,
    Million,
    Load,
    Stalls,
    Growth,
    Models,
    Routes,
    Writes,
}

impl Plan {
    pub(super) fn has(&self, stage: Stage) -> bool {
        let is_usual = !matches!(
            stage,
            Stage::Stalls | Stage::Growth | Stage::Models | Stage::Routes | Stage::Writes
        );
        self.stages.contains(&stage) || (self.stages.is_empty() && is_usual)
    }

    /// Lists each database's name and, unless it is SQLite, its URL.
    pub(super) fn databases(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let postgres = self.postgres.as_deref().map(|url| ("PostgreSQL", Some(url)));
        (!self.no_sqlite).then_some(("SQLite", None)).into_iter().chain(postgres)
    }
}
