//! Benchmarks that drive a real `lorekeep` binary through its public interface.

mod metrics;
mod quality;
mod server;
mod sets;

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
    Quality(Options),
}

#[derive(Args)]
struct Options {
    /// The folder with the data sets; docs/benchmarks.md says what goes in it
    #[arg(long)]
    data: PathBuf,
    /// Only these sets
    #[arg(long, value_delimiter = ',')]
    sets: Vec<sets::Name>,
    /// The binary to measure [default: the lorekeep beside this program]
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Keep the filled stores in this folder, and reuse those already there
    #[arg(long)]
    store: Option<PathBuf>,
}

fn main() -> Result<()> {
    match Cli::parse().command {
        Command::Quality(options) => quality::run(&options),
    }
}
