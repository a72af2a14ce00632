//! Grows one store to 100,000 memories, and measures it on the way.

use std::io::Write;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::times::Times;
use super::{Bench, FILLED, PROJECT, probes, report};
use crate::server::Server;

/// Each so-manieth text shows the model's own rate.
const SAMPLED: usize = 40;

impl Bench {
    pub(super) fn fill(&self) -> Result<()> {
        if self.filled().exists() {
            std::fs::remove_dir_all(self.filled())?;
        }
        let (server, sentences) = (self.start(&self.filled())?, &self.texts.sentences[..FILLED]);
        self.import(&server, &sentences[..1000])?;
        server.wait_until_embedded()?;
        self.saves(&server, "1k")?;
        report(
            "Resident memory at 1k",
            format!("{:.0} MB", server.resident_megabytes()?),
            "100 MB",
        );

        let saved = count(&server, "memories")? as usize;
        let (second, third) = sentences[1000..FILLED - (saved - 1000)].split_at(10_000 - saved);
        self.import(&server, second)?;
        server.wait_until_embedded()?;
        self.recalls(&server, "10k", 3)?;

        let sample: Vec<_> = third.iter().step_by(SAMPLED).collect();
        let own_rate_before = self.model.rate(&sample)?;
        let rate = third.len() as f64 / self.import(&server, third)?;
        report("Import, until searchable by keyword", format!("{rate:.0} a second"), "5,000");
        let busy = self.recall_times(&server)?;
        let (pending, started) = (count(&server, "pending")?, Instant::now());
        ensure!(pending > 0, "the import was embedded before the recalls had ended");
        server.wait_until_embedded()?;
        let rate = pending as f64 / started.elapsed().as_secs_f64();
        let own_rate = own_rate_before.midpoint(self.model.rate(&sample)?);
        report(
            "Embedding an import",
            format!(
                "{rate:.0} a second, {:.0}% of the model's {own_rate:.0}",
                100.0 * rate / own_rate
            ),
            "85%",
        );
        let (busy, idle) = (busy.median(), self.recall_times(&server)?.median());
        report(
            "Recall p50 while that is embedded",
            format!("{busy:.1} ms, {:.1} × idle", busy / idle),
            "2 × idle",
        );
        Ok(())
    }

    /// Returns the seconds that `lorekeep import` took.
    pub(super) fn import(&self, server: &Server, texts: &[String]) -> Result<f64> {
        let mut file = tempfile::Builder::new().suffix(".jsonl").tempfile()?;
        file.write_all(
            String::from_iter(texts.iter().map(|text| format!("{}\n", json!({"content": text}))))
                .as_bytes(),
        )?;
        let started = Instant::now();
        server.run(&["import", &file.path().to_string_lossy(), "--project", PROJECT])?;
        Ok(started.elapsed().as_secs_f64())
    }

    fn recall_times(&self, server: &Server) -> Result<Times> {
        // With a pause between them, in which embedding takes up all cores again.
        let pause = |_: &str| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            Ok(())
        };
        self.in_turn(pause, |query| probes::recall(server, query)).map(|[_, recalls]| recalls)
    }
}

fn count(server: &Server, name: &str) -> Result<u64> {
    server.call("/stats", None)?[name].as_u64().context("the statistics lack a count")
}
