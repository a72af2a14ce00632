//! One set, saved in a running server and ready to be asked.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use lorekeep_types::SignalShare;
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::labels::{Item, Question};
use crate::metrics::Found;
use crate::options::Options;
use crate::parallel;
use crate::server::Server;
use crate::sets::{Name, Set};

pub(crate) struct Trial {
    pub(crate) set: Set,
    pub(crate) server: Server,
    /// A repeated item shares its memory with the first.
    item_of: HashMap<String, usize>,
    _scratch: TempDir,
}

#[derive(Deserialize)]
struct Reply {
    hits: Vec<Hit>,
    notes: Vec<String>,
}

#[derive(Deserialize)]
struct Hit {
    id: String,
    weak: bool,
    #[serde(default)]
    signals: Vec<SignalShare>,
}

impl Trial {
    pub(crate) fn prepare(options: &Options, name: Name) -> Result<Self> {
        let (set, scratch) = (name.load(&options.data)?, tempfile::tempdir()?);
        let store = options.store.as_deref().unwrap_or(scratch.path()).join(name.slug());
        let server = Server::start(&options.binary()?, &store)?;
        let ids = server.save(&set.items.iter().map(|item| &item.memory).collect::<Vec<_>>())?;
        server.wait_until_compared()?;
        let item_of = ids.into_iter().enumerate().rev().map(|(item, id)| (id, item)).collect();
        Ok(Self { set, server, item_of, _scratch: scratch })
    }

    pub(crate) fn item(&self, id: &str) -> Option<&Item> {
        self.set.items.get(*self.item_of.get(id)?)
    }

    /// Asks each as written, with `arguments` added, on all cores.
    pub(crate) fn ask(
        &self,
        questions: &[&Question],
        arguments: &Value,
    ) -> Result<Vec<Vec<Found>>> {
        let progress = ProgressBar::new(questions.len() as u64);
        parallel::map(questions, |question| {
            self.ask_one(question, arguments.clone()).inspect(|_| progress.inc(1))
        })
    }

    fn ask_one(&self, question: &Question, mut request: Value) -> Result<Vec<Found>> {
        request["query"] = json!(question.text);
        request["project"] = json!(question.project);
        request["now"] = json!(question.now);
        if request["limit"].is_null() {
            request["limit"] = json!(self.set.hits);
        }
        let reply = Reply::deserialize(self.server.post("/search", &request)?)?;
        // A figure from a fallback would pass for that of the ranker asked for.
        let fallback = reply.notes.iter().find(|note| note.contains(" model is "));
        ensure!(fallback.is_none(), "{}", fallback.map_or("", String::as_str));
        let found = |Hit { id, weak, signals }| {
            Some(Found { item: *self.item_of.get(&id)?, weak, signals })
        };
        let hits = reply.hits.into_iter().map(found).collect::<Option<_>>();
        hits.context("the store holds a memory that is not in the set")
    }
}
