//! How long the server takes to render each page of the web UI.

use anyhow::{Context, Result};
use serde_json::json;

use super::bench::{Bench, PROJECT, report};
use crate::times::Times;

const REPEATS: usize = 9;
/// `{id}` stands for a memory. Each path is under `/ui`.
const PAGES: [&str; 30] = [
    "",
    "/memories",
    "/memories?project=bench&tier=working",
    "/memories?kind=fact&pinned=true",
    "/memories?tags=seen",
    "/memories?state=trash",
    "/memories?q=train+tickets",
    "/memories/new",
    "/memories/{id}",
    "/memories/{id}/edit",
    "/memories/{id}/history",
    "/memories/{id}/timeline",
    "/sessions",
    "/projects",
    "/projects/folders",
    "/project?name=bench",
    "/graph",
    "/review",
    "/review/beliefs",
    "/review/beliefs?sort=fact",
    "/review/reflections",
    "/review/maintenance",
    "/review/superseded",
    "/activity",
    "/activity/audit",
    "/settings",
    "/settings/people",
    "/settings/retention",
    "/settings/defaults",
    "/settings/data",
];

impl Bench {
    pub(super) fn pages(&self) -> Result<()> {
        let copy = self.copy_of_filled()?;
        let server = self.start(copy.path())?;
        // An agent has been at work, so that the page of sessions is full.
        server.post("/sessions", &json!({"project": PROJECT, "task": self.texts.questions[0]}))?;
        let mut reply = json!(null);
        for query in &self.texts.questions[..30] {
            reply = server.post("/search", &json!({"query": query, "project": PROJECT}))?;
        }
        let id = reply["hits"][0]["id"].as_str().context("a recall found nothing")?;
        for page in PAGES {
            let path = format!("/ui{}", page.replace("{id}", id));
            let times = Times::of(REPEATS, || Ok(server.download(&path)?.read_to_string()?))?;
            report(&format!("`/ui{page}` at 100k"), format!("{:.0} ms", times.median()), "100 ms");
        }
        Ok(())
    }
}
