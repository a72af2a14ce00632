//! What `import` and `init` share: what a reader must know of the store, and the sending of its records.

use std::sync::mpsc;
use std::thread;

use anyhow::Result;
use jiff::Timestamp;
use lorekeep_transfer::{Here, Options};
use lorekeep_types::export::Exported;
use lorekeep_types::{Imported, Projects, Stats, limits};

use crate::client::Client;
use crate::place::{Place, repository_of};

/// Batches are small, so that other writes get their turn in between.
const BATCH_BYTES: usize = 1 << 20;

/// The client must have entered `place`, if there is one.
pub(super) fn options(client: &mut Client, place: Option<&Place>) -> Result<Options> {
    let stats = client.get::<Stats>("/stats")?;
    let skips_policies = !stats.is_empty();
    let git = place.and_then(|place| place.repository.as_ref());
    let here = git
        .zip(stats.current_project)
        .map(|(git, project)| Here { root: git.root.clone(), project });
    let projects = client.get::<Projects>("/projects")?.projects;
    Ok(Options { here, projects, repository_of, skips_policies, ..Options::new(Timestamp::now()) })
}

/// The next batch is written while the server takes in the last.
pub(super) fn send(
    client: &mut Client,
    records: impl Iterator<Item = Result<Exported>>,
    as_saves: bool,
    restore: bool,
) -> Result<Imported> {
    thread::scope(|scope| {
        let (batches, queue) = mpsc::sync_channel::<Vec<String>>(1);
        let sender = scope.spawn(move || {
            let mut total = Imported::default();
            for batch in queue {
                let records = batch.join(",");
                let body = format!(
                    r#"{{"as_saves":{as_saves},"restore":{restore},"records":[{records}]}}"#
                );
                total += client.call("POST", "/import", body.as_bytes())?;
            }
            Ok(total)
        });
        let mut left = records.peekable();
        while left.peek().is_some() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while batch.len() < limits::BATCH
                && bytes < BATCH_BYTES
                && let Some(record) = left.next().transpose()?
            {
                let json = serde_json::to_string(&record)?;
                bytes += json.len();
                batch.push(json);
            }
            // The sender has failed, and says why.
            if batches.send(batch).is_err() {
                break;
            }
        }
        drop(batches);
        sender.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
