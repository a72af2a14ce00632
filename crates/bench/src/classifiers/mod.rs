//! Fits the small networks of the `search` crate to the invented, model-labelled data in `data/`.

mod cases;
mod instructions;
mod judge;
mod training;

use std::path::Path;

use anyhow::{Context, Result};

pub(crate) fn run(crates: &Path) -> Result<()> {
    let data = crates.join("bench/data");
    for (network, file) in [
        (instructions::fit(&data)?, "search/src/facts/instructions.bin"),
        (judge::fit(&data)?, "search/src/rank/judge/weights.bin"),
    ] {
        let file = crates.join(file);
        std::fs::write(&file, network.to_bytes())
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(())
}
