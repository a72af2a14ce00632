#![allow(clippy::unwrap_used)]

mod analyser;
mod chunker;
mod credentials;
mod dates;

mod prompts;
mod query;
mod statements;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
