//! The folder that a command is run in, and `trust`, which gives consent to the project that it names.

use anyhow::{Result, anyhow};
use lorekeep_types::quoted;

use crate::client::Client;
use crate::config::Config;
use crate::output::{report, say};
use crate::place::{Place, own_folder};

pub(super) fn enter(client: &mut Client) -> Result<Place> {
    let place = client.enter(own_folder(None))?;
    place.control.warnings.iter().for_each(|warning| report(&anyhow!("{warning}")));
    Ok(place)
}

/// For a command that reads or writes the memories of the folder's project.
pub(super) fn enter_enabled(client: &mut Client) -> Result<Place> {
    let place = enter(client)?;
    place.require_enabled().map(|()| place)
}

pub(super) fn trust(config: &Config, undo: bool) -> Result<()> {
    let place = Place::of(own_folder(None), &config.folder)?;
    let name = quoted(place.set_trusted(&config.folder, !undo)?);
    say(&match undo {
        false => format!(
            "Agents in this repository now read and write the project {name}. `lorekeep trust --undo` ends that."
        ),
        true => format!("This repository no longer has your consent to join the project {name}."),
    })
}
