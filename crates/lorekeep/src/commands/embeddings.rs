//! `embeddings backfill`.

use std::time::Duration;

use anyhow::{Result, bail};
use lorekeep_types::{Health, Stats};

use crate::client::Client;
use crate::output::{Format, print};

pub(super) fn backfill(mut client: Client, format: Format) -> Result<()> {
    let mut stats: Stats = client.call("POST", "/embeddings/backfill", &[])?;
    let progress = super::progress::bar();
    loop {
        let Stats { memories, pending, failed, embedder, .. } = &stats;
        match &embedder.health {
            Health::Failing { error } => bail!(
                "{} is unavailable: {error}. The {pending} memories left stay queued",
                embedder.name
            ),
            Health::Ready if *pending == 0 => break,
            Health::Ready if pending == failed => {
                bail!("{failed} memories could not be embedded, and stay queued. The log says why")
            }
            Health::Ready => progress.set_message(embedder.name.clone()),
            health => progress.set_message(format!("{} is {health}", embedder.name)),
        }
        progress.set_length(*memories);
        progress.set_position(memories.saturating_sub(*pending));
        std::thread::sleep(Duration::from_millis(200));
        stats = client.get("/stats")?;
    }
    progress.finish_and_clear();
    print(format, &stats, |stats| format!("Nothing is left to embed with {}.", stats.embedder.name))
}
