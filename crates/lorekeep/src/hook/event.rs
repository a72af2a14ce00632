//! What each agent sends a hook, and what it takes back.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::options::HookClient;

/// A compaction's summary is within this much of the end of a transcript.
const TAIL_BYTES: i64 = 4 << 20;

pub(super) enum Moment {
    /// It has the summary if it follows a compaction that no other event has told of.
    Start(Option<String>),
    /// It has the summary if the agent gives one.
    Compacted(Option<String>),
    Prompt(String),
    Answer(String),
}

pub(super) struct Event {
    pub(super) client: HookClient,
    pub(super) input: Value,
}

impl Event {
    fn text(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.input[name].as_str()).map(str::to_owned)
    }

    pub(super) fn conversation(&self) -> Option<String> {
        self.text(&["session_id", "conversation_id"])
    }

    /// Two runs of a hook on one event get the same value. There is none if the agent does not name
    /// its turns, since the same words may then be a new message.
    pub(super) fn occasion(&self) -> Option<Value> {
        let turn =
            self.text(&["turn_id", "generation_id", "prompt_id"]).filter(|id| !id.is_empty())?;
        // Words that are said again within a turn come later in the transcript.
        let transcript = self.text(&["transcript_path"]).and_then(|path| fs::metadata(path).ok());
        Some(json!([self.conversation(), turn, transcript.map(|file| file.len())]))
    }

    pub(super) fn folder(&self) -> Option<PathBuf> {
        self.input["cwd"].as_str().or(self.input["workspace_roots"][0].as_str()).map(PathBuf::from)
    }

    /// Returns `None` for an event that calls for nothing.
    pub(super) fn moment(&self) -> Option<Moment> {
        match self.input["hook_event_name"].as_str()? {
            "SessionStart" | "sessionStart" => Some(Moment::Start(self.summary_by_codex())),
            "PostCompact" | "PreCompress" | "preCompact" => {
                Some(Moment::Compacted(self.text(&["compact_summary"])))
            }
            "UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt" => {
                self.text(&["prompt"]).map(Moment::Prompt)
            }
            "Stop" | "AfterAgent" | "afterAgentResponse" => self
                .text(&["last_assistant_message", "prompt_response", "text"])
                .map(Moment::Answer),
            _ => None,
        }
    }

    fn summary_by_codex(&self) -> Option<String> {
        if self.client != HookClient::Codex || self.input["source"] != "compact" {
            return None;
        }
        let mut file = File::open(self.input["transcript_path"].as_str()?).ok()?;
        // It fails for a shorter file, which is then read whole.
        _ = file.seek(SeekFrom::End(-TAIL_BYTES));
        let mut tail = Vec::new();
        file.read_to_end(&mut tail).ok()?;
        let lines = tail.rsplit(|byte| *byte == b'\n');
        let mut rows = lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok());
        let compaction = rows.find(|row| row["type"] == "compacted")?;
        compaction["payload"]["message"].as_str().map(str::to_owned)
    }

    /// A conversation that is resumed still has all that it was shown.
    pub(super) fn is_resumed(&self) -> bool {
        self.input["source"] == "resume"
    }

    pub(super) fn can_add_to_a_prompt(&self) -> bool {
        self.client != HookClient::Cursor
    }

    /// Codex refuses any field that it does not know.
    pub(super) fn reply(&self, context: Option<String>) -> Value {
        let name = &self.input["hook_event_name"];
        match (self.client, context) {
            (HookClient::Cursor, Some(context)) => json!({"additional_context": context}),
            (HookClient::Cursor, None) if name == "beforeSubmitPrompt" => json!({"continue": true}),
            (_, Some(context)) => {
                json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}})
            }
            (_, None) => json!({}),
        }
    }
}
