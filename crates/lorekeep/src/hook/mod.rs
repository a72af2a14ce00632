//! `hook`: answers one event of an agent. Whatever goes wrong, the agent carries on without it.

mod event;
mod options;

use std::io::{self, Read, Write};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ValueEnum;
use lorekeep_server::{Audience, Render};
use lorekeep_transfer::{original_text, without_private, wrap_recalled};
use lorekeep_types::{Briefing, Choice, Kind, Recalled, limits};
use serde_json::{Value, json};

use crate::client::Client;
use crate::config::Config;
use crate::output::report;
use event::{Event, Moment};
pub(crate) use options::{HookClient, HookExtras};

/// A hook waits this long for the agent's input, and again for the server. A session's start may
/// have to start the server too.
const TIMEOUT: Duration = Duration::from_secs(1);
const START_TIMEOUT: Duration = Duration::from_secs(4);
/// Claude Code takes 10,000 characters.
const BRIEFING_TOKENS: usize = 2000;
/// Only this much of a prompt is searched for, since the time to embed it grows with its length.
const QUERY_BYTES: usize = 400;
const MATCHES: usize = 3;
const MATCHES_TOKENS: usize = 600;

pub(crate) fn run(config: Config, agent: HookClient, extras: HookExtras) -> Result<()> {
    let input = within(TIMEOUT, || {
        let mut input = io::stdin().lock().take(limits::REQUEST_BYTES as u64);
        io::BufRead::skip_until(&mut input, b'{')?;
        // One value, so that it does not wait for stdin to close.
        let values = serde_json::Deserializer::from_reader(b"{".chain(input));
        let first = values.into_iter::<Value>().next().and_then(Result::ok);
        first.context("stdin must be the event, as a JSON object")
    })?;
    let event = Arc::new(Event { client: agent, input });
    let context = event.moment().map(|moment| {
        let is_a_start = matches!(moment, Moment::Start(_) | Moment::Compacted(_));
        let timeout = if is_a_start { START_TIMEOUT } else { TIMEOUT };
        let event = Arc::clone(&event);
        within(timeout, move || Hook::new(config, &event, extras).answer(moment))
    });
    let context = context.unwrap_or(Ok(None));
    writeln!(io::stdout(), "{}", event.reply(context.as_ref().ok().cloned().flatten()))?;
    context.map(drop)
}

/// Work that is late or has panicked ends with the process.
fn within<T: Send + 'static>(
    timeout: Duration,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, outcome) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()).is_ok());
    outcome
        .recv_timeout(timeout)
        .with_context(|| format!("gave up after {timeout:?}; `lorekeep doctor` may say why"))?
}

struct Hook<'a> {
    client: Client,
    event: &'a Event,
    extras: HookExtras,
}

impl<'a> Hook<'a> {
    fn new(config: Config, event: &'a Event, extras: HookExtras) -> Self {
        let name = event.client.to_possible_value().unwrap_or_default();
        Self { client: Client::in_folder(config, name.get_name(), event.folder()), event, extras }
    }

    /// Returns what to put into the conversation.
    fn answer(&mut self, moment: Moment) -> Result<Option<String>> {
        match moment {
            Moment::Start(summary) => {
                let briefing = self.briefing();
                // A save that fails, as with a read-only token, must not keep back what was recalled.
                if let Some(Err(error)) = summary.map(|summary| self.checkpoint(&summary)) {
                    report(&error);
                }
                briefing.map(Some)
            }
            Moment::Compacted(summary) => self.checkpoint(&summary).map(|()| None),
            Moment::Prompt(prompt) => {
                let is_wanted = self.extras.recall && self.event.can_add_to_a_prompt();
                let query =
                    original_text(&prompt).filter(|query| is_wanted && !query.starts_with('/'));
                self.capture("user", &prompt).unwrap_or_else(|error| report(&error));
                query.map_or(Ok(None), |query| self.matches(&query))
            }
            Moment::Answer(answer) => self.capture("assistant", &answer).map(|()| None),
        }
    }

    fn briefing(&mut self) -> Result<String> {
        let briefing: Briefing = self.client.get(&format!("/briefing?budget={BRIEFING_TOKENS}"))?;
        let heading = "You have a long-term memory, Lorekeep. Use its recall tool before you ask the user, and remember \
                       for what will matter later. This is what it has for this folder.";
        Ok(wrap_recalled(heading, &briefing.render(Audience::Agent)))
    }

    fn matches(&mut self, prompt: &str) -> Result<Option<String>> {
        // A prompt's quotes and dashes are not meant as a query's syntax.
        let words = prompt[..prompt.floor_char_boundary(QUERY_BYTES)]
            .split(|c: char| c.is_whitespace() || "\"“”".contains(c));
        let query = Vec::from_iter(words.map(|word| word.trim_start_matches('-'))).join(" ");
        if !query.contains(char::is_alphanumeric) {
            return Ok(None);
        }
        let kinds = Vec::from_iter(Kind::ALL.iter().filter(|kind| **kind != Kind::Message));
        // With no project it would search all of them.
        let project = self.client.labels.project.is_none().then_some(lorekeep_types::GLOBAL);
        let request = json!({"query": query, "kind": kinds, "project": project, "limit": MATCHES, "budget": MATCHES_TOKENS});
        let mut hits = self.client.post::<Recalled>("/search", &request)?.hits;
        hits.retain(|hit| !hit.weak && !hit.superseded);
        if hits.is_empty() {
            return Ok(None);
        }
        let matches = Recalled { hits, ..Recalled::default() }.render(Audience::Agent);
        Ok(Some(wrap_recalled("Lorekeep has this, which may bear on the prompt.", &matches)))
    }

    fn checkpoint(&mut self, summary: &str) -> Result<()> {
        // This comes before the cut, since a private span may start outside the part that is kept.
        let summary = without_private(summary);
        // Claude Code puts its reasoning before it.
        let inner = summary.split_once("<summary>").map(|(_, rest)| rest);
        let inner =
            inner.map(|rest| rest.rsplit_once("</summary>").map_or(rest, |(inner, _)| inner));
        self.save(inner.unwrap_or(&summary), json!({"kind": Kind::Checkpoint}))
    }

    fn capture(&mut self, author: &str, said: &str) -> Result<()> {
        let fields =
            json!({"kind": Kind::Message, "author": author, "thread": self.event.conversation()});
        if self.extras.capture { self.save(said, fields) } else { Ok(()) }
    }

    /// The save is sent as a batch, which does not wait for the model.
    fn save(&mut self, text: &str, mut fields: Value) -> Result<()> {
        let (own, mut memories) = (original_text(text).unwrap_or_default(), Vec::new());
        fields["source"] = self.client.labels.client.clone().into();
        let mut rest = own.as_str();
        while !rest.is_empty() {
            let (part, after) = rest.split_at(rest.floor_char_boundary(limits::CONTENT_BYTES));
            (fields["content"], rest) = (part.into(), after.trim_start());
            memories.push(fields.clone());
        }
        if memories.is_empty() {
            return Ok(());
        }
        let batch = json!({"memories": memories});
        match self.event.occasion() {
            Some(occasion) => self.client.post_once(&occasion, "/memories/batch", &batch),
            None => self.client.post("/memories/batch", &batch),
        }
        .map(drop)
    }
}
