//! Decides what an event calls for.

use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use itertools::Itertools;
use lorekeep_transfer::{original_text, wrap_request};

use super::event::{Event, Moment, Reply};
use super::options::HookExtras;
use super::state::{Hook, reported};
use super::tool_use::ToolUse;
use crate::client::Client;
use crate::config::Config;
use crate::conversation::{Activity, Conversation};
use crate::place::own_folder;

/// A conversation has done real work once it has used this many tools, or fewer if one made an edit.
const WORK_TOOLS: usize = 10;
const WORK_TOOLS_WITH_AN_EDIT: usize = 3;
const REMINDER: &str = "Nothing from this conversation is saved in Lorekeep. If you learned what the next agent \
    would need (a decision and its reason, a trap, a preference), call remember for each. Then call \
    session_end with a handoff. If there is nothing, just stop. You will not be asked again.";

/// A save that fails, as with a read-only token, does not keep back what was recalled.
pub(super) fn answer(
    config: Config,
    deadline: Instant,
    event: &Event,
    mut extras: HookExtras,
    moment: Moment,
) -> Result<Option<Reply>> {
    let mut client =
        Client::named(config, event.client.to_possible_value().unwrap_or_default().get_name())
            .with_deadline(deadline);
    let place = client.enter(own_folder(event.folder()))?;
    if place.control.disabled_by.is_some() {
        return Ok(None);
    }
    let may_capture = !place.control.forbids_capture;
    extras.capture &= may_capture;
    let conversation = conversation(&client, event, &moment);
    client.labels.conversation = conversation.as_ref().map(Conversation::label);
    // A hook drops some of what it fetches, and so reports what it has added.
    client.labels.is_unlogged = true;
    let mut hook = Hook { client, place, conversation, event };
    let context = match moment {
        Moment::Start(summary) => {
            let briefing = hook.briefing();
            summary.filter(|_| may_capture).and_then(|summary| reported(hook.checkpoint(&summary)));
            Some(briefing?)
        }
        Moment::Compacted(Some(summary)) if may_capture => {
            hook.checkpoint(&summary).map(|()| None)?
        }
        Moment::Answer(answer) if extras.capture => {
            hook.capture("assistant", &answer).map(|()| None)?
        }
        Moment::Compacted(_) | Moment::Answer(_) => None,
        Moment::Prompt(prompt) => hook.on_prompt(&prompt, extras)?,
        Moment::Tool(tool) => hook.on_tool(&tool)?,
        Moment::Subagent => hook.pins()?,
        Moment::Stop(answer) => {
            answer
                .filter(|_| extras.capture)
                .and_then(|answer| reported(hook.capture("assistant", &answer)));
            return if extras.no_reminder { Ok(None) } else { hook.reminder() };
        }
    };
    Ok(context.map(Reply::Context))
}

fn conversation(client: &Client, event: &Event, moment: &Moment) -> Option<Conversation> {
    let is_frequent = matches!(moment, Moment::Tool(_) | Moment::Subagent);
    let mut found = reported(Conversation::of_hook(
        client.folder(),
        &client.labels,
        &event.conversation()?,
        is_frequent,
    ))?;
    if let Some(id) = event.subagent() {
        found = found.of_subagent(&id);
    }
    reported(match moment {
        Moment::Start(_) if event.is_resumed() => found.release_bridge(),
        Moment::Start(_) | Moment::Compacted(_) => found.clear(),
        _ => Ok(()),
    });
    Some(found)
}

impl Hook<'_> {
    fn on_prompt(&mut self, prompt: &str, extras: HookExtras) -> Result<Option<String>> {
        extras.capture.then(|| reported(self.capture("user", prompt)));
        let Some(prompt) = original_text(prompt).filter(|own| !own.starts_with('/')) else {
            return Ok(None);
        };
        let can_add = self.event.client.can_add_to_a_prompt();
        // The search comes first, or it would find the instruction that was only just given.
        let matches = if extras.recall && can_add { self.matches(&prompt) } else { Ok(None) };
        let offer = if extras.capture { reported(self.offer(&prompt)).flatten() } else { None };
        let offer = offer.filter(|_| can_add);
        if let Some((conversation, offer)) = self.conversation.as_ref().zip(offer.as_ref()) {
            reported(conversation.add_shown(offer));
        }
        Ok(joined(matches?.into_iter().chain(offer)))
    }

    fn on_tool(&mut self, tool: &ToolUse) -> Result<Option<String>> {
        self.conversation
            .iter()
            .for_each(|conversation| _ = reported(conversation.record(tool.activity)));
        let notes: Vec<_> = tool.files.iter().map(|file| self.notes_on(file)).try_collect()?;
        Ok(joined(notes.into_iter().flatten()))
    }

    fn reminder(&self) -> Result<Option<Reply>> {
        let Some(conversation) =
            self.conversation.as_ref().filter(|_| self.event.can_hold_a_stop())
        else {
            return Ok(None);
        };
        let [edits, others, saves, reminders] =
            [Activity::Edited, Activity::UsedATool, Activity::Saved, Activity::WasReminded]
                .map(|own| conversation.count(own));
        let has_worked =
            edits + others >= if edits > 0 { WORK_TOOLS_WITH_AN_EDIT } else { WORK_TOOLS };
        if !has_worked || saves + reminders > 0 {
            return Ok(None);
        }
        conversation.record(Activity::WasReminded)?;
        Ok(Some(Reply::Request(wrap_request(REMINDER))))
    }
}

fn joined(mut parts: impl Iterator<Item = String>) -> Option<String> {
    Some(parts.join("\n")).filter(|text| !text.is_empty())
}
