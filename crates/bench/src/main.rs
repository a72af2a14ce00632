//! Benchmarks that drive a real `lorekeep` binary through its public interface.

mod baseline;
mod fit;
mod metrics;
mod quality;
mod server;
mod sets;
mod trial;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

#[derive(Parser)]
#[command(about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Measure how often recall finds the right memory
    Quality {
        #[command(flatten)]
        options: Options,
        /// Only these sets
        #[arg(long, value_delimiter = ',')]
        sets: Vec<sets::Name>,
        /// Only these rankers; `deep` takes the longest by far
        #[arg(long, value_delimiter = ',')]
        rankers: Vec<quality::Ranker>,
    },
    /// Fit the ranker's weights on the fit splits; build again to use them
    Fit {
        #[command(flatten)]
        options: Options,
        /// The file to write
        #[arg(long, default_value = "crates/search/src/rank/weights.txt")]
        out: PathBuf,
    },
}

#[derive(Args)]
struct Options {
    /// The folder with the data sets; docs/benchmarks.md says what goes in it
    #[arg(long)]
    data: PathBuf,
    /// The binary to measure [default: the lorekeep beside this program]
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Keep the filled stores in this folder, and reuse those already there
    #[arg(long)]
    store: Option<PathBuf>,
}

fn main() -> Result<()> {
    match Cli::parse().command {
        Command::Quality { options, sets, rankers } => quality::run(&options, &sets, &rankers),
        Command::Fit { options, out } => fit::run(&options, &out),
    }
}
