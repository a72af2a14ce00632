//! `reindex`: builds all that is searched by anew from the text.

use anyhow::{Result, ensure};
use lorekeep_engine::audit_local_command;
use serde_json::json;

use crate::config::Config;
use crate::daemon;
use crate::output::{Format, print};
use crate::storage::{Marker, Storage};

pub(super) fn run(config: &Config, vectors: bool, format: Format) -> Result<()> {
    let storage = Storage::local(config)?;
    let has_a_store = config.database_url.is_some() || Marker::read(&storage.folder)?.is_some();
    ensure!(has_a_store, "{} holds no store", storage.folder.path().display());
    let _alone = daemon::keep_stopped(&storage.folder)?;
    let store = storage.open()?;
    store.refuse_other_servers()?;
    let memories = store.write(|writer| writer.reindex(vectors))?;
    audit_local_command(&store, "reindex", None)?;
    print(format, &json!({"memories": memories}), |_| {
        format!(
            "Indexed {memories} memories anew. The server is stopped; once it runs, it embeds what lacks vectors."
        )
    })
}
