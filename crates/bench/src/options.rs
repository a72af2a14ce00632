//! The flags that every benchmark takes.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

#[derive(Args)]
pub(crate) struct Options {
    /// The folder with the data sets; docs/benchmarks.md says what goes in it
    #[arg(long)]
    pub(crate) data: PathBuf,
    #[command(flatten)]
    binary: Binary,
    /// Keep the filled stores in this folder, and reuse those already there
    #[arg(long)]
    pub(crate) store: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Binary {
    /// The binary to measure [default: the lorekeep beside this program]
    #[arg(long)]
    binary: Option<PathBuf>,
}

impl Options {
    pub(crate) fn binary(&self) -> Result<PathBuf> {
        self.binary.path()
    }
}

impl Binary {
    pub(crate) fn path(&self) -> Result<PathBuf> {
        let beside = std::env::current_exe()?
            .with_file_name(format!("lorekeep{}", std::env::consts::EXE_SUFFIX));
        Ok(self.binary.clone().unwrap_or(beside))
    }
}
