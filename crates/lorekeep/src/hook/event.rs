//! What each agent sends a hook, and what it takes back.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::options::HookClient;
use super::tool_use::ToolUse;

/// A compaction's summary is within this much of the end of a transcript.
const TAIL_BYTES: i64 = 4 << 20;

pub(super) enum Moment {
    /// It has the summary if it follows a compaction that no other event has told of.
    Start(Option<String>),
    /// It has the summary if the agent gives one.
    Compacted(Option<String>),
    Prompt(String),
    Answer(String),
    Tool(ToolUse),
    Subagent,
    /// The agent is about to end its turn. It has the answer if the agent gives that here.
    Stop(Option<String>),
}

/// What a hook sends back.
#[derive(Clone)]
pub(super) enum Reply {
    Context(String),
    /// The agent is to do this before it stops.
    Request(String),
}

pub(super) struct Event {
    pub(super) client: HookClient,
    pub(super) input: Value,
}

impl Event {
    fn text(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.input[name].as_str()).map(str::to_owned)
    }

    fn name(&self) -> Option<String> {
        self.text(&["hook_event_name", "hookEventName"])
    }

    /// Cursor and VS Code also run the hooks that were set up for Claude Code.
    pub(super) fn other_sender(&self) -> Option<HookClient> {
        let has = |field| self.client == HookClient::ClaudeCode && !self.input[field].is_null();
        if has("cursor_version") {
            return Some(HookClient::Cursor);
        }
        (has("timestamp") && std::env::var_os("CLAUDECODE").is_none()).then_some(HookClient::Vscode)
    }

    pub(super) fn conversation(&self) -> Option<String> {
        self.text(&["session_id", "conversation_id", "sessionId"])
    }

    /// It is present for the events of a subagent.
    pub(super) fn subagent(&self) -> Option<String> {
        self.text(&["agent_id"]).filter(|id| !id.is_empty())
    }

    /// An agent that a hook has already sent back to work, or that the user has stopped, is left to stop.
    pub(super) fn can_hold_a_stop(&self) -> bool {
        self.input["stop_hook_active"] != true
            && self.input["loop_count"].as_u64().unwrap_or(0) == 0
            && self.input["status"].as_str().is_none_or(|status| status == "completed")
            && self.subagent().is_none()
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
        self.input["cwd"]
            .as_str()
            .filter(|cwd| !cwd.is_empty())
            .or(self.input["workspace_roots"][0].as_str())
            .map(PathBuf::from)
    }

    /// Returns `None` for an event that calls for nothing.
    pub(super) fn moment(&self) -> Option<Moment> {
        match self.name()?.as_str() {
            "SessionStart" | "sessionStart" => Some(Moment::Start(self.summary_by_codex())),
            "PostCompact" | "PreCompress" | "preCompact" => {
                Some(Moment::Compacted(self.text(&["compact_summary"])))
            }
            "PreCompact" if self.client == HookClient::Vscode => Some(Moment::Compacted(None)),
            "UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt" => {
                self.text(&["prompt"]).map(Moment::Prompt)
            }
            "afterAgentResponse" => self.text(&["text"]).map(Moment::Answer),
            "Stop" | "AfterAgent" | "stop" => {
                Some(Moment::Stop(self.text(&["last_assistant_message", "prompt_response"])))
            }
            "PreToolUse" | "PostToolUse" | "AfterTool" | "postToolUse" => {
                let folder = self.folder().or_else(|| std::env::current_dir().ok())?;
                Some(Moment::Tool(ToolUse::of(
                    self.input["tool_name"].as_str()?,
                    &self.input["tool_input"],
                    &folder,
                )))
            }
            "SubagentStart" => Some(Moment::Subagent),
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

    /// Codex refuses any field that it does not know.
    pub(super) fn output(&self, reply: Option<Reply>) -> Value {
        let name = self.name().unwrap_or_default();
        match (self.client, reply) {
            (HookClient::Cursor, Some(Reply::Context(context))) => {
                json!({"additional_context": context})
            }
            (HookClient::Cursor, Some(Reply::Request(request))) => {
                json!({"followup_message": request})
            }
            (HookClient::Cursor, None) if name == "beforeSubmitPrompt" => json!({"continue": true}),
            (HookClient::Gemini, Some(Reply::Request(request))) => {
                json!({"decision": "deny", "reason": request})
            }
            (_, Some(Reply::Request(request))) => json!({"decision": "block", "reason": request}),
            (_, Some(Reply::Context(context))) => {
                json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}})
            }
            (_, None) => json!({}),
        }
    }
}
