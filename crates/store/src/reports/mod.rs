//! What agents and their machines have reported. It is bounded, and no part of an export.

mod findings;
mod linked_folders;
mod session_logs;

pub use findings::{FindingFields, StoredFinding};
pub use linked_folders::{FolderFields, StoredFolder};
pub use session_logs::{ConversationKey, StoredLog};
