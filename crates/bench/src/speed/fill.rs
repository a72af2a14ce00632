//! Grows one store to 100,000 memories, and measures it on the way.

use std::fs;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::bench::{Bench, report};
use super::probes;
use super::texts::FILLED;
use crate::server::Server;
use crate::times::Times;

/// One text in this many is used to measure the model's own rate.
const SAMPLE_STEP: usize = 40;

impl Bench {
    pub(super) fn fill(&self) -> Result<()> {
        if self.filled().exists() {
            fs::remove_dir_all(self.filled())?;
        }
        fs::rename(self.copy_of_tenth()?.keep(), self.filled())?;
        let (server, rest) =
            (self.start(&self.filled())?, &self.texts.sentences[FILLED / 10..FILLED]);
        let sample: Vec<_> = rest.iter().step_by(SAMPLE_STEP).collect();
        let own_rate_before = self.model.rate(&sample)?;
        self.import(&server, rest)?;
        let busy = self.recall_times(&server)?;
        let (pending, started) = (count(&server, "pending")?, Instant::now());
        ensure!(pending > 0, "the import was embedded before the recalls had ended");
        server.wait_until_embedded()?;
        let rate = pending as f64 / started.elapsed().as_secs_f64();
        let own_rate = own_rate_before.midpoint(self.model.rate(&sample)?);
        let share = 100.0 * rate / own_rate;
        let result = format!("{rate:.0} a second, {share:.0}% of the model's {own_rate:.0}");
        report("Embedding an import", result, "85%");
        server.wait_until_compared()?;
        let (busy, idle) = (busy.median(), self.recall_times(&server)?.median());
        let result = format!("{busy:.1} ms, {:.1} × idle", busy / idle);
        report("Recall p50 while that is embedded", result, "2 × idle");
        Ok(())
    }

    /// Returns a copy of a store with a tenth as many memories, which is filled when it is first needed.
    pub(super) fn copy_of_tenth(&self) -> Result<tempfile::TempDir> {
        let folder = self.folder.join("speed-tenth");
        if !folder.exists() {
            let new = tempfile::tempdir_in(&self.folder)?;
            let server = self.start(new.path())?;
            self.import(&server, &self.texts.sentences[..FILLED / 10])?;
            server.wait_until_compared()?;
            drop(server);
            fs::rename(new.keep(), &folder)?;
        }
        self.copy_of(&folder)
    }

    pub(super) fn import_rate(&self) -> Result<()> {
        let (copy, rest) = (self.copy_of_tenth()?, &self.texts.sentences[FILLED / 10..FILLED]);
        let rate = rest.len() as f64 / self.import(&self.start(copy.path())?, rest)?;
        report("Import, until searchable by keyword", format!("{rate:.0} a second"), "8,000");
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
