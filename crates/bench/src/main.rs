//! Benchmarks that drive a real `lorekeep` binary through its public interface.

mod baseline;
mod beliefs;
mod classifiers;
mod code;
mod fit;
mod imports;
mod labels;
mod links;
mod mcp;
mod metrics;
mod model;
mod options;
mod pairs;
mod parallel;
mod quality;
mod rivals;
mod server;
mod sets;
mod speed;
mod times;
mod tokens;
mod trial;
mod updates;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

use options::Options;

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
        /// Ask for this many hits, rather than as many as the measures need
        #[arg(long)]
        limit: Option<usize>,
        /// Then run a year's maintenance, and measure again; this changes a kept store
        #[arg(long)]
        maintain: bool,
    },
    /// Measure how well a note that replaces another is told from one that does not
    Updates {
        #[command(flatten)]
        options: Options,
    },
    /// Measure how many tokens an agent is sent
    Tokens {
        #[command(flatten)]
        options: Options,
    },
    /// Measure time, memory and disk at up to a million memories, against baselines of the same run
    Speed {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        plan: speed::Plan,
    },
    /// Measure Lorekeep and two other memory servers side by side
    Rivals {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        plan: rivals::Plan,
    },
    /// Measure how quickly and how rightly notes are checked against a repository's code
    Code(code::Plan),
    /// Measure how quickly a linked folder is synced
    Links(links::Plan),
    /// Measure the time and memory that a very large import takes
    Imports(imports::Plan),
    /// Print a sample of the facts and traits read from the coding notes and LoCoMo, to be labelled
    Beliefs {
        #[command(flatten)]
        options: Options,
        /// Take them from the test split, which is not for working on the rules
        #[arg(long)]
        test: bool,
        /// How many of each sort, from each set
        #[arg(long, default_value_t = 60)]
        size: usize,
    },
    /// Fit the ranker's weights on the fit splits; build again to use them
    Fit {
        #[command(flatten)]
        options: Options,
        /// The file to write
        #[arg(long, default_value = "crates/search/src/rank/weights.txt")]
        out: PathBuf,
    },
    /// Fit the multilingual model's weights, starting from the English model's; build again to use them
    FitMultilingual {
        #[command(flatten)]
        options: Options,
        /// The file to write
        #[arg(long, default_value = "crates/search/src/rank/multilingual-weights.txt")]
        out: PathBuf,
    },
    /// Measure where the multilingual model's vectors crowd; this changes every vector that it makes
    FitCentring {
        /// The folder of the crates
        #[arg(long, default_value = "crates")]
        crates: PathBuf,
    },
    /// Fit the judge, and the finder of lasting instructions, on this crate's data; build again to use them
    FitClassifiers {
        /// The folder of the crates
        #[arg(long, default_value = "crates")]
        crates: PathBuf,
    },
}

fn main() -> Result<()> {
    match Cli::parse().command {
        Command::Quality { options, sets, rankers, limit, maintain } => {
            quality::run(&options, &sets, &rankers, limit, maintain)
        }
        Command::Updates { options } => updates::run(&options),
        Command::Code(plan) => code::run(&plan),
        Command::Links(plan) => links::run(&plan),
        Command::Imports(plan) => imports::run(&plan),
        Command::Tokens { options } => tokens::run(&options),
        Command::FitClassifiers { crates } => classifiers::run(&crates),
        Command::Speed { options, plan } => speed::run(&options, &plan),
        Command::Rivals { options, plan } => rivals::run(&options, &plan),
        Command::Beliefs { options, test, size } => beliefs::run(&options, test, size),
        Command::Fit { options, out } => fit::run(&options, &out),
        Command::FitMultilingual { options, out } => fit::run_multilingual(&options, &out),
        Command::FitCentring { crates } => classifiers::centre(&crates),
    }
}
