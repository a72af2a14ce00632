//! The last whole briefing that a remote server gave for a project.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use lorekeep_engine::SecretHash;
use serde::{Deserialize, Serialize};

use crate::folder::{DataFolder, create_private_folder, read_json, write_json};

#[derive(Serialize, Deserialize)]
struct Stored {
    at: Timestamp,
    text: String,
}

pub(crate) struct LastBriefing {
    folder: PathBuf,
    name: String,
}

impl LastBriefing {
    /// `key` names the server, the token and the project, so that nobody gets another's briefing.
    pub(crate) fn new(data: &DataFolder, key: &str) -> Self {
        Self { folder: data.briefings(), name: format!("{}.json", SecretHash::of(key).file_name()) }
    }

    pub(crate) fn set(&self, text: &str) -> Result<()> {
        create_private_folder(&self.folder)?;
        write_json(
            &self.folder.join(&self.name),
            &Stored { at: Timestamp::now(), text: text.to_owned() },
        )
    }

    /// Words it for an agent, under a line that says how old it is.
    pub(crate) fn with_its_age(&self) -> String {
        let notice =
            "The memory server cannot be reached. What you save is kept, and delivered later.";
        match read_json::<Stored>(&self.folder.join(&self.name)).ok().flatten() {
            Some(Stored { at, text }) => {
                format!("{notice} This briefing is {} old, from {at:.0}.\n{text}", age(at))
            }
            None => format!("{notice} This machine has no earlier briefing for the project."),
        }
    }
}

fn age(time: Timestamp) -> String {
    let minutes = Timestamp::now().duration_since(time).as_mins().max(0);
    let units = [(24 * 60, "day"), (60, "hour"), (1, "minute")];
    match units
        .into_iter()
        .map(|(length, unit)| (minutes / length, unit))
        .find(|(count, _)| *count > 0)
    {
        Some((1, unit)) => format!("1 {unit}"),
        Some((count, unit)) => format!("{count} {unit}s"),
        None => "under a minute".to_owned(),
    }
}
