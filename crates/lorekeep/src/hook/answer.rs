//! Does what an event calls for, and words what goes into the conversation.

use anyhow::Result;
use clap::ValueEnum;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use lorekeep_search::facts::instructions::lasting_instructions;
use lorekeep_search::text::queries_in;
use lorekeep_server::{Audience, Render, indented};
use lorekeep_transfer::{original_text, without_private, wrap_recalled};
use lorekeep_types::{
    BatchSaved, Briefing, Choice, GLOBAL, Hit, Kind, Recalled, SaveStatus, Seen, UNCONFIRMED,
    limits,
};
use serde_json::{Value, json};

use super::event::{Event, Moment};
use super::options::HookExtras;
use crate::client::Client;
use crate::config::Config;
use crate::conversation::Conversation;
use crate::output::report;

/// Claude Code takes 10,000 characters.
const BRIEFING_TOKENS: usize = 2000;
const MATCHES: usize = 3;
const MATCHES_TOKENS: usize = 600;
/// Nobody asked for these matches, so they must be better than those of a recall.
const MIN_MARGIN: f32 = 0.15;
const UNCONFIRMED_DAYS: i64 = 30;

pub(super) struct Hook<'a> {
    client: Client,
    conversation: Option<Conversation>,
    event: &'a Event,
    extras: HookExtras,
}

impl<'a> Hook<'a> {
    pub(super) fn new(config: Config, event: &'a Event, extras: HookExtras) -> Self {
        let name = event.client.to_possible_value().unwrap_or_default();
        let client = Client::in_folder(config, name.get_name(), event.folder());
        let conversation = event
            .conversation()
            .and_then(|id| reported(Conversation::of_hook(client.folder(), &client.labels, &id)));
        Self { client, conversation, event, extras }
    }

    /// Returns what to put into the conversation. A save that fails, as with a read-only token, does not
    /// keep back what was recalled.
    pub(super) fn answer(&mut self, moment: Moment) -> Result<Option<String>> {
        if let Some(conversation) = &self.conversation {
            reported(match moment {
                Moment::Start(_) if self.event.is_resumed() => conversation.release_bridge(),
                Moment::Start(_) | Moment::Compacted(_) => conversation.clear(),
                Moment::Prompt(_) | Moment::Answer(_) => Ok(()),
            });
        }
        let context = match moment {
            Moment::Start(summary) => {
                let briefing = self.briefing();
                summary.and_then(|summary| reported(self.checkpoint(&summary)));
                Some(briefing?)
            }
            Moment::Compacted(summary) => {
                summary.map_or(Ok(()), |summary| self.checkpoint(&summary)).map(|()| None)?
            }
            Moment::Prompt(prompt) => self.on_prompt(&prompt)?,
            Moment::Answer(answer) => self.capture("assistant", &answer).map(|()| None)?,
        };
        if let Some((conversation, context)) = self.conversation.as_ref().zip(context.as_ref()) {
            reported(conversation.add_shown(context));
        }
        Ok(context)
    }

    fn seen(&self) -> Option<Seen> {
        Some(self.conversation.as_ref().map(Conversation::seen).unwrap_or_default())
    }

    fn briefing(&mut self) -> Result<String> {
        self.client.labels.seen = self.seen();
        let briefing: Briefing = self.client.get(&format!("/briefing?budget={BRIEFING_TOKENS}"))?;
        let heading =
            "Lorekeep, your long-term memory, has this for the folder. recall finds more.";
        Ok(wrap_recalled(heading, &briefing.render(Audience::Agent)))
    }

    fn on_prompt(&mut self, prompt: &str) -> Result<Option<String>> {
        reported(self.capture("user", prompt));
        let Some(prompt) = original_text(prompt).filter(|own| !own.starts_with('/')) else {
            return Ok(None);
        };
        let can_add = self.event.can_add_to_a_prompt();
        // The search comes first, or it would find the instruction that was only just given.
        let matches = if self.extras.recall && can_add { self.matches(&prompt) } else { Ok(None) };
        let offer =
            if self.extras.capture { reported(self.offer(&prompt)).flatten() } else { None };
        let context = matches?.into_iter().chain(offer).join("\n");
        Ok(Some(context).filter(|context| can_add && !context.is_empty()))
    }

    fn matches(&mut self, prompt: &str) -> Result<Option<String>> {
        let kinds = Vec::from_iter(Kind::ALL.iter().filter(|kind| **kind != Kind::Message));
        // With no project it would search all of them.
        let project = self.client.labels.project.is_none().then_some(GLOBAL);
        self.client.labels.seen = self.seen();
        let mut hits = Vec::<Hit>::new();
        for query in queries_in(prompt) {
            let request = json!({"query": query, "kind": kinds, "project": project, "limit": MATCHES, "only_good": true, "budget": MATCHES_TOKENS});
            let found = self.client.post::<Recalled>("/search", &request)?.hits.into_iter();
            hits.extend(found.filter(|hit| {
                hit.margin >= MIN_MARGIN && !hit.weak && !hit.superseded && !hit.seen
            }));
        }
        let hits = hits.into_iter().unique_by(|hit| hit.id.clone()).take(MATCHES).collect_vec();
        if hits.is_empty() {
            return Ok(None);
        }
        let matches = Recalled { hits, ..Recalled::default() }.render(Audience::Agent);
        Ok(Some(wrap_recalled("Lorekeep has this, which may bear on the prompt.", &matches)))
    }

    /// Keeps what sounds like a lasting instruction for a while, and asks the agent to save it for good.
    fn offer(&mut self, prompt: &str) -> Result<Option<String>> {
        let content = lasting_instructions(prompt).join(" ");
        if content.is_empty() {
            return Ok(None);
        }
        // A whole day makes the same words, said again that day, a repeat.
        let day = (Timestamp::now() + SignedDuration::from_hours(24 * UNCONFIRMED_DAYS))
            .strftime("%F")
            .to_string();
        let memory = json!({"content": content, "kind": Kind::Observation, "author": "user", "tags": [UNCONFIRMED], "expires": day});
        let saved: BatchSaved =
            self.client.post("/memories/batch", &json!({"memories": [memory]}))?;
        let created = saved.results.into_iter().find(|saved| saved.status == SaveStatus::Created);
        Ok(created.map(|saved| {
            let heading = format!(
                "The user may have given a lasting instruction. If so, call remember with it as a preference, with \
                 supersedes {}; if not, forget that. Lorekeep keeps it for {UNCONFIRMED_DAYS} days.",
                saved.id
            );
            wrap_recalled(&heading, &format!("[{}]\n{}", saved.id, indented(&content)))
        }))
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

fn reported<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(report).ok()
}
