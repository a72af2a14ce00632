//! A Claude data export: its conversations, its projects, and what Claude remembered.

use itertools::Itertools;
use lorekeep_types::Kind;
use lorekeep_types::export::Home;

use super::branches::{Parent, Tree};
use super::conversation::{Conversation, blocks_of, shortened};
use super::importer::Importer;
use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::rows::{Row, as_text};
use crate::input::sections::sections;

pub(super) const CONVERSATION: Importer =
    Importer::Items("conversation", |row| row.has("chat_messages"), conversation);
pub(super) const PROJECT: Importer =
    Importer::Items("project", |row| row.has("prompt_template") && row.has("docs"), project);
pub(super) const MEMORIES: Importer = Importer::Items("account", has_memories, memories);

const SOURCE: &str = "claude";
const ROOT: &str = "00000000-0000-4000-8000-000000000000";

/// The last message is on the branch that was last on screen.
fn conversation(row: &Row, batch: &mut ImportBatch) -> Result<()> {
    batch.found("Claude");
    let conversation = Conversation::in_app(batch, SOURCE, row.text("uuid"), row.text("name"));
    let (messages, mut tree) = (row.rows("chat_messages"), Tree::default());
    let parent = |id: String| if id == ROOT { Parent::Root } else { Parent::Id(id) };
    let add = |message: &Row| {
        tree.add(
            message.text("uuid"),
            message.text("parent_message_uuid").map_or(Parent::Unknown, parent),
            true,
        )
    };
    let indexes = messages.iter().map(add).collect_vec();
    let is_abandoned = tree.abandoned(indexes.last().copied().unwrap_or_default());
    for (message, _) in messages.iter().zip(indexes).filter(|(_, index)| !is_abandoned[*index]) {
        let author = Some(if message.is("sender", "human") { "user" } else { "assistant" });
        let at = message.time("created_at").unwrap_or_default();
        // Beside blocks, `text` also has the model's thinking and a notice for each tool.
        let text = message.verbatim("text").filter(|_| message.rows("content").is_empty());
        conversation.add(
            batch,
            author,
            &text.map_or_else(|| blocks_of(message), str::to_owned),
            at,
        )?;
        // A long paste becomes an attachment.
        for attachment in message.rows("attachments") {
            if let Some(content) = attachment.text("extracted_content") {
                conversation.add(
                    batch,
                    author,
                    &attachment.text("file_name").into_iter().chain([content]).join("\n"),
                    at,
                )?;
            }
        }
    }
    Ok(())
}

fn project(row: &Row, batch: &mut ImportBatch) -> Result<()> {
    batch.found("Claude");
    if row.flag("is_starter_project") {
        return batch.skip("it is Claude's example project");
    }
    let (name, id) = (row.require("name")?, row.text("uuid").unwrap_or_default());
    let home = batch.projects.named(&name);
    batch.names.insert(id.clone(), name);
    if let Some(instructions) = row.text("prompt_template") {
        let mut draft = note(batch, &home, &id, "Project instructions", instructions);
        draft.memory.kind = Kind::Procedure;
        draft.set_times(row.time("created_at").unwrap_or_default(), None);
        batch.add_in_parts(draft)?;
    }
    for doc in row.rows("docs") {
        let (title, content) =
            (doc.text("filename").unwrap_or_default(), doc.text("content").unwrap_or_default());
        let mut draft = note(batch, &home, &id, &title, content);
        draft.set_times(doc.time("created_at").unwrap_or_default(), None);
        batch.add_in_parts(draft)?;
    }
    Ok(())
}

fn has_memories(row: &Row) -> bool {
    ["conversations_memory", "project_memories", "memory_files"].iter().any(|name| row.has(name))
}

fn memories(row: &Row, batch: &mut ImportBatch) -> Result<()> {
    batch.found("Claude");
    let (home, account) = (batch.default_home(), row.text("account_uuid").unwrap_or_default());
    add_sections(batch, &home, &account, &row.text("conversations_memory").unwrap_or_default())?;
    for file in row.rows("memory_files") {
        let (path, content) =
            (file.text("path").unwrap_or_default(), file.text("content").unwrap_or_default());
        let draft = note(batch, &home, &account, &path, content);
        batch.add_in_parts(draft)?;
    }
    for (project, text) in row.inner("project_memories").0 {
        // Another file has the project's name.
        batch.defer(move |batch| {
            let home = match batch.names.get(&project).cloned() {
                Some(name) => batch.projects.named(&name),
                None => batch.default_home(),
            };
            add_sections(batch, &home, &project, &as_text(&text).unwrap_or_default())
        });
    }
    Ok(())
}

/// A line in bold is a heading there.
fn add_sections(batch: &mut ImportBatch, home: &Home, owner: &str, text: &str) -> Result<()> {
    let as_heading = |line: &str| {
        let words = line.trim().strip_prefix("**")?.strip_suffix("**")?;
        (!words.contains("**")).then(|| format!("# {words}"))
    };
    let text =
        text.lines().map(|line| as_heading(line).unwrap_or_else(|| line.to_owned())).join("\n");
    sections(&text).into_iter().try_for_each(|section| {
        let draft = note(batch, home, owner, &section.title.unwrap_or_default(), section.content);
        batch.add_in_parts(draft)
    })
}

/// `owner` is the id of the account or the project, by which a later export updates the note.
fn note(batch: &mut ImportBatch, home: &Home, owner: &str, title: &str, content: String) -> Draft {
    let mut draft = Draft { home: home.clone(), ..batch.draft(content) };
    draft.memory.text.title = Some(shortened(title)).filter(|title| !title.is_empty());
    draft.memory.text.source = Some(SOURCE.to_owned());
    draft.hints.origin = (!owner.is_empty()).then(|| batch.origin(&format!("{owner}\n{title}")));
    draft
}
