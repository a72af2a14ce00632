//! The readers of other programs' files. To add one, write its module and list it in [`IMPORTERS`].

mod basic_memory;
mod braimory;
mod branches;
mod chatgpt;
mod claude_ai;
mod claude_code;
mod claude_mem;
mod claude_notes;
mod codex;
mod columns;
mod conversation;
mod decisions;
pub(crate) mod documents;
mod engram;
mod epimneme;
mod importer;
pub(crate) mod markdown;
mod mem0;
mod memory_service;
mod notes;
mod pamie;
mod persistent_memory;
mod pervault;
pub(crate) mod plain;
mod server_memory;
mod server_row;

pub(crate) use importer::{Importer, Reader};

/// The first that recognises an input reads it. Other rows go to [`plain`], and prose to [`markdown`].
pub(crate) const IMPORTERS: &[Importer] = &[
    pamie::DATABASE,
    pamie::BACKUP,
    pervault::DATABASE,
    epimneme::DATABASE,
    persistent_memory::DATABASE,
    persistent_memory::FOLDER,
    braimory::DATABASE,
    claude_mem::DATA,
    claude_mem::FOLDER,
    engram::DATA,
    engram::FOLDER,
    memory_service::DATA,
    memory_service::FOLDER,
    mem0::OPEN_MEMORY,
    mem0::HISTORY,
    mem0::VECTORS,
    mem0::FOLDER,
    server_memory::GRAPH,
    codex::ROLLOUT,
    claude_code::TRANSCRIPT,
    chatgpt::CONVERSATION,
    claude_ai::CONVERSATION,
    claude_ai::MEMORIES,
    claude_ai::PROJECT,
    server_memory::FILE,
    braimory::THOUGHTS,
    mem0::MEMORIES,
];
