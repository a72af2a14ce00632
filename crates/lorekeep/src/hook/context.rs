//! Fetches the memories that go into a conversation, checked against the code, and none of them twice.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use lorekeep_checkout::path_text;
use lorekeep_search::text::queries_in;
use lorekeep_server::budget::report_of;
use lorekeep_server::{Recipient, Render};
use lorekeep_transfer::wrap_recalled;
use lorekeep_types::{Briefing, Choice, GLOBAL, Hit, Kind, LogEvent, Recalled, Topic};
use serde_json::json;

use super::state::{Hook, reported};
use crate::client::{Client, encode};
use crate::code::Code;
use crate::connection::Unreachable;
use crate::conversation::Conversation;
use crate::place::Place;

/// Claude Code takes 10,000 characters.
const BRIEFING_TOKENS: usize = 2000;
const PINS_TOKENS: usize = 1000;
const FILE_TOKENS: usize = 600;
const MATCHES: usize = 3;
const MATCHES_TOKENS: usize = 600;
/// Nobody asked for these matches, so they must be better than those of a recall.
const MIN_MARGIN: f32 = 0.15;
/// A note that is sent unchecked is better than a hook that gives up.
const CHECK_TIMEOUT: Duration = Duration::from_millis(300);

impl Hook<'_> {
    pub(super) fn briefing(&mut self) -> Result<String> {
        self.send_seen();
        let heading =
            "Lorekeep, your long-term memory, has this for the folder. recall finds more.";
        let code = code_at(&self.place, &self.client);
        let briefing = fetch(&mut self.client, &code, None, None, BRIEFING_TOKENS);
        let briefing = match (briefing, self.client.last_briefing(None)) {
            (Err(error), Some(last)) if error.is::<Unreachable>() => {
                return Ok(wrap_recalled(
                    "Lorekeep is your long-term memory.",
                    &last.with_its_age(),
                ));
            }
            (Ok(briefing), Some(last)) if briefing.seen == 0 => {
                reported(last.set(&briefing.render(Recipient::Agent)));
                briefing
            }
            (briefing, _) => briefing?,
        };
        let context = self.shown(heading, &briefing);
        report(&mut self.client, &code, LogEvent::Briefing, Some(&context));
        Ok(context)
    }

    pub(super) fn pins(&mut self) -> Result<Option<String>> {
        // A subagent starts with nothing, whatever its parent was shown.
        self.conversation.take_if(|_| self.event.subagent().is_none());
        self.send_seen();
        let code = code_at(&self.place, &self.client);
        let pins = fetch(&mut self.client, &code, Some(Topic::Pinned), None, PINS_TOKENS)?;
        let context = self.shown_if_any("Lorekeep, your long-term memory, has these pinned.", pins);
        report(&mut self.client, &code, LogEvent::SubagentHook, context.as_deref());
        Ok(context)
    }

    /// Once a file has had its turn, the notes that did not fit are left to a recall.
    pub(super) fn notes_on(&mut self, file: &Path) -> Result<Option<String>> {
        let Some((folder, file)) = resolved(file) else { return Ok(None) };
        if self.conversation.as_ref().is_some_and(|known| known.has_notes_on(&file)) {
            return Ok(None);
        }
        self.send_seen();
        let of_file = self.client.enter(Some(folder))?;
        if of_file.control.disabled_by.is_some() {
            return Ok(None);
        }
        // The notes on a file in a submodule were saved from the repository around it.
        let is_nested =
            self.place.repository.as_ref().zip(of_file.repository.as_ref()).is_some_and(
                |(outer, inner)| {
                    inner.root.starts_with(&outer.root) && inner.identity != outer.identity
                },
            );
        let place = if is_nested { &self.place } else { &of_file };
        place.describe(&mut self.client.labels);
        let code = code_at(place, &self.client);
        let notes = fetch(
            &mut self.client,
            &code,
            Some(Topic::Path),
            Some(&path_text(&file)),
            FILE_TOKENS,
        )?;
        let context = self.shown_if_any("Lorekeep has these notes on the file.", notes);
        report(&mut self.client, &code, LogEvent::FileHook, context.as_deref());
        if let Some(conversation) = self.conversation.as_ref().filter(|_| context.is_some()) {
            reported(conversation.add_notes_on(&file));
        }
        Ok(context)
    }

    pub(super) fn matches(&mut self, prompt: &str) -> Result<Option<String>> {
        let kinds = Vec::from_iter(Kind::ALL.iter().filter(|kind| **kind != Kind::Message));
        // With no project it would search all of them.
        let project = self.client.labels.project.is_none().then_some(GLOBAL);
        self.send_seen();
        let (code, mut hits) = (code_at(&self.place, &self.client), Vec::<Hit>::new());
        code.describe_read(&mut self.client, None);
        for query in queries_in(prompt) {
            let request = json!({"query": query, "kind": kinds, "project": project, "limit": MATCHES, "only_good": true, "budget": MATCHES_TOKENS});
            let found =
                code.checked(self.client.post::<Recalled>("/search", &request)?, MATCHES_TOKENS);
            hits.extend(found.hits.into_iter().filter(|hit| {
                hit.margin >= MIN_MARGIN && !hit.weak && !hit.superseded && !hit.seen
            }));
        }
        let hits = hits.into_iter().unique_by(|hit| hit.id.clone()).take(MATCHES).collect_vec();
        let heading = "Lorekeep has this, which may bear on the prompt.";
        let context = (!hits.is_empty())
            .then(|| self.shown(heading, &Recalled { hits, ..Recalled::default() }));
        report(&mut self.client, &code, LogEvent::PromptHook, context.as_deref());
        Ok(context)
    }

    fn send_seen(&mut self) {
        self.client.labels.seen =
            Some(self.conversation.as_ref().map(Conversation::seen).unwrap_or_default());
    }

    fn shown_if_any(&self, heading: &str, section: Briefing) -> Option<String> {
        let has_any = section.sections.iter().any(|own| !own.hits.is_empty());
        has_any.then(|| self.shown(heading, &Briefing { seen: 0, obsolete: 0, ..section }))
    }

    /// Words a reply for the conversation, and records that it has it.
    fn shown(&self, heading: &str, reply: &impl Render) -> String {
        let context = wrap_recalled(heading, &reply.render(Recipient::Agent));
        self.conversation
            .iter()
            .for_each(|conversation| _ = reported(conversation.add_shown(&context)));
        context
    }
}

fn code_at<'a>(place: &'a Place, client: &Client) -> Code<'a> {
    Code::of(place, client.folder()).with_timeout(CHECK_TIMEOUT)
}

fn report(client: &mut Client, code: &Code<'_>, event: LogEvent, context: Option<&str>) {
    code.report(client, context.map(|context| report_of(event, context, None)));
}

fn fetch(
    client: &mut Client,
    code: &Code<'_>,
    section: Option<Topic>,
    path: Option<&str>,
    tokens: usize,
) -> Result<Briefing> {
    code.describe_read(client, path);
    let (section, path) = (section.map_or("", Topic::name), encode(path.unwrap_or_default()));
    Ok(code.checked(
        client.get(&format!("/briefing?budget={tokens}&section={section}&path={path}"))?,
        tokens,
    ))
}

/// Returns the nearest folder above a file that exists, and the file's path through that. Both are canonical.
fn resolved(file: &Path) -> Option<(PathBuf, PathBuf)> {
    file.ancestors().skip(1).find_map(|folder| {
        let canonical = folder.canonicalize().ok()?;
        Some((canonical.clone(), canonical.join(file.strip_prefix(folder).ok()?)))
    })
}
