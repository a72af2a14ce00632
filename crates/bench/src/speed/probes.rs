//! The measures that are taken of a store at several sizes.

use std::io::Write;

use anyhow::{Result, ensure};
use serde_json::json;

use super::bench::{Bench, PROJECT, report};
use crate::server::Server;
use crate::times::Times;

const WARM_UP: usize = 20;
const SAVES: usize = 200;

pub(super) fn recall(server: &Server, query: &str) -> Result<()> {
    let reply = server.post("/search", &json!({"query": query, "project": PROJECT}))?;
    ensure!(reply["keyword_only"] == false, "a recall went without the model: {}", reply["notes"]);
    Ok(())
}

impl Bench {
    /// Puts each question to both in turn, so that noise falls on them alike.
    pub(super) fn in_turn<A, B>(
        &self,
        mut first: impl FnMut(&str) -> Result<A>,
        mut second: impl FnMut(&str) -> Result<B>,
    ) -> Result<[Times; 2]> {
        for text in &self.texts.spare()[..WARM_UP] {
            first(text)?;
            second(text)?;
        }
        let mut times = [Times::default(), Times::default()];
        for query in &self.texts.questions {
            times[0].time(|| first(query))?;
            times[1].time(|| second(query))?;
        }
        Ok(times)
    }

    pub(super) fn recalls(&self, server: &Server, size: &str, max_ratio: f32) -> Result<()> {
        let [model, recalls] =
            self.in_turn(|query| self.model.embed(query), |query| recall(server, query))?;
        let (model, median, slow) = (model.median(), recalls.median(), recalls.percentile(99));
        let result = format!("{median:.1} ms, {:.1} × E of {model:.1} ms", median / model);
        report(&format!("Recall p50 at {size}"), result, &format!("{max_ratio} × E"));
        let result = format!("{slow:.1} ms, {:.1} × p50", slow / median);
        report(&format!("Recall p99 at {size}"), result, "4 × p50");
        Ok(())
    }

    pub(super) fn saves(&self, server: &Server, size: &str) -> Result<()> {
        let [mut embeddings, mut syncs, mut saves, mut messages] = <[Times; 4]>::default();
        let mut file = tempfile::tempfile_in(&self.folder)?;
        for text in self.texts.spare().iter().rev().take(SAVES) {
            embeddings.time(|| self.model.embed(text))?;
            syncs.time(|| Ok(file.write_all(&[1; 4096]).and_then(|()| file.sync_data())?))?;
            saves
                .time(|| server.post("/memories", &json!({"content": text, "project": PROJECT})))?;
            // A message is not searched for near matches.
            let message = json!({"content": text, "kind": "message", "project": PROJECT});
            messages.time(|| server.post("/memories", &message))?;
        }
        ensure!(server.get("/stats")?["pending"] == 0, "a save was not embedded before its reply");
        let [embedding, sync, save, message] =
            [embeddings, syncs, saves, messages].map(|times| times.median());
        let (rest, search) = (message - embedding - sync, save - message);
        let result = format!(
            "{save:.1} ms: embedding {embedding:.1} + fsync {sync:.1} + {rest:.1} + near matches {search:.1}"
        );
        let target = "embedding + fsync + 3 ms + near matches";
        report(&format!("A durable save at {size}"), result, target);
        Ok(())
    }
}
