//! The readers of other programs' files. To add one, write its module and list it in [`IMPORTERS`].

mod braimory;
mod chats;
mod claude_notes;
mod conversation;
mod decisions;
mod epimneme;
mod importer;
pub(crate) mod markdown;
mod pamie;
mod persistent_memory;
mod pervault;
pub(crate) mod plain;
mod server_memory;
mod transcripts;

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
    server_memory::GRAPH,
    transcripts::TRANSCRIPT,
    chats::CONVERSATIONS,
    server_memory::FILE,
    braimory::THOUGHTS,
];
