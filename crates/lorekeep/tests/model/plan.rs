//! What a run is asked to do. `scripts/model-test` sets the variables, and CI takes the defaults.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

pub(crate) struct Plan {
    pub(crate) binary: PathBuf,
    pub(crate) first_seed: u64,
    /// How long to take further seeds. With none, there is one short run.
    pub(crate) duration: Option<Duration>,
    /// The percentage of the time that is spent working rather than resting.
    pub(crate) load: u32,
    left_out: Vec<String>,
}

impl Plan {
    pub(crate) fn from_environment() -> Self {
        let left_out = variable::<String>("MODEL_TEST_WITHOUT").unwrap_or_default();
        Self {
            binary: variable("LOREKEEP_BIN").unwrap_or(env!("CARGO_BIN_EXE_lorekeep").into()),
            first_seed: variable("MODEL_TEST_SEED").unwrap_or(1),
            duration: variable("MODEL_TEST_SECONDS").map(Duration::from_secs),
            load: variable("MODEL_TEST_LOAD").unwrap_or(100).clamp(1, 100),
            left_out: left_out.split(',').map(str::to_owned).collect(),
        }
    }

    /// Whether the operation, fault or check of this name takes part.
    pub(crate) fn has(&self, name: &str) -> bool {
        !self.left_out.iter().any(|left_out| left_out == name)
    }
}

fn variable<T: FromStr>(name: &str) -> Option<T> {
    let text = std::env::var(name).ok().filter(|text| !text.is_empty())?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {text}")))
}
