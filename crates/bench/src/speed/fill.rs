//! Grows one store to 100,000 memories, and measures it on the way.

use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::bench::{Bench, report, report_memory};
use super::probes;
use super::texts::FILLED;
use crate::server::Server;
use crate::times::Times;

/// One text in this many is used to measure the model's own rate.
const SAMPLE_STEP: usize = 40;

impl Bench {
    pub(super) fn fill(&self) -> Result<()> {
        if self.filled().exists() {
            std::fs::remove_dir_all(self.filled())?;
        }
        let (server, sentences) = (self.start(&self.filled())?, &self.texts.sentences[..FILLED]);
        self.import(&server, &sentences[..1000])?;
        server.wait_until_embedded()?;
        self.saves(&server, "1k")?;
        report_memory(&server, "1k", "100 MB")?;

        let saved = count(&server, "memories")? as usize;
        let (second, third) = sentences[1000..FILLED - (saved - 1000)].split_at(10_000 - saved);
        self.import(&server, second)?;
        server.wait_until_embedded()?;
        self.recalls(&server, "10k", 3)?;

        let sample: Vec<_> = third.iter().step_by(SAMPLE_STEP).collect();
        let own_rate_before = self.model.rate(&sample)?;
        let rate = third.len() as f64 / self.import(&server, third)?;
        report("Import, until searchable by keyword", format!("{rate:.0} a second"), "5,000");
        let busy = self.recall_times(&server)?;
        let (pending, started) = (count(&server, "pending")?, Instant::now());
        ensure!(pending > 0, "the import was embedded before the recalls had ended");
        server.wait_until_embedded()?;
        let rate = pending as f64 / started.elapsed().as_secs_f64();
        let own_rate = own_rate_before.midpoint(self.model.rate(&sample)?);
        let share = 100.0 * rate / own_rate;
        let result = format!("{rate:.0} a second, {share:.0}% of the model's {own_rate:.0}");
        report("Embedding an import", result, "85%");
        let (busy, idle) = (busy.median(), self.recall_times(&server)?.median());
        let result = format!("{busy:.1} ms, {:.1} × idle", busy / idle);
        report("Recall p50 while that is embedded", result, "2 × idle");
        Ok(())
    }

    fn recall_times(&self, server: &Server) -> Result<Times> {
        // Between recalls there is a pause, in which embedding takes up all cores again.
        let pause = |_: &str| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            Ok(())
        };
        self.in_turn(pause, |query| probes::recall(server, query)).map(|[_, recalls]| recalls)
    }
}

fn count(server: &Server, name: &str) -> Result<u64> {
    server.get("/stats")?[name].as_u64().context("the statistics lack a count")
}
