//! Checks, looks up and parses the names of projects.

use itertools::Itertools;
use lorekeep_store::{Project, Reader};
use lorekeep_types::{Error, Result, path, quoted};

/// Refuses a name by which calls could not reach the project.
pub(crate) fn check_usable(name: &str) -> Result<()> {
    let why = match name {
        "." | ".." => "a URL cannot hold it",
        _ if path::is_absolute(&path::normal(name)) => {
            "a path stands for the project of that folder"
        }
        _ => return Ok(()),
    };
    let name = quoted(name);
    Err(Error::invalid(format!(
        "A project cannot be named {name}, since {why}. Choose a plain name."
    )))
}

/// Refuses a name that leads to a project other than `own`.
pub(crate) fn check_free(
    reader: &Reader<'_>,
    name: &str,
    own: Option<&Project>,
    take_over: bool,
) -> Result<()> {
    check_usable(name)?;
    let is_another = |other: &Project| own.is_none_or(|own| own.key != other.key);
    match project_reached_by(reader, name)?.filter(is_another) {
        Some(other) if other.name.to_lowercase() == name.to_lowercase() => {
            Err(Error::conflict(format!(
                "A project is already named {}. Choose another name, or merge into it.",
                quoted(&other.name)
            )))
        }
        Some(other) if !take_over => Err(Error::conflict(format!(
            "{} is a former name or the remote of the project {}, and calls that use it would reach this one instead. \
             Choose another name, or take it over (take_over).",
            quoted(name),
            quoted(&other.name)
        ))),
        _ => Ok(()),
    }
}

/// Warns that calls which reached `rival` by this name now reach another project.
pub(crate) fn name_taken_warning(name: &str, rival: &Project, origin: &str) -> String {
    let (name, rival) = (quoted(name), quoted(&rival.name));
    format!(
        "{name} was also a former name of {rival}. Calls that use it now reach the {origin} project."
    )
}

/// Looks a project up by its name, and then by a former name or a remote.
pub(crate) fn project_reached_by(reader: &Reader<'_>, name: &str) -> Result<Option<Project>> {
    let mut project = reader.project_named(name)?;
    for identity in [name.to_owned(), name.to_lowercase()] {
        if project.is_none() {
            project = reader.project_identified_by(&identity)?;
        }
    }
    Ok(project)
}

/// A form or a flag splits a list at every comma. This puts the pieces of a project's name together
/// again, unless each piece is a project too.
pub(crate) fn rejoin_names(reader: &Reader<'_>, mut names: Vec<String>) -> Result<Vec<String>> {
    for project in reader.projects()?.into_iter().filter(|project| project.deleted_at.is_none()) {
        let lower = project.name.to_lowercase();
        let pieces =
            Vec::from_iter(lower.split(',').map(str::trim).filter(|piece| !piece.is_empty()));
        if !lower.contains(',') || pieces.is_empty() {
            continue;
        }
        let spells_it =
            |run: &[String]| run.iter().map(|name| name.to_lowercase()).eq(pieces.iter().copied());
        let Some(start) = names.windows(pieces.len()).position(spells_it) else { continue };
        let known: Vec<_> =
            pieces.iter().map(|piece| project_reached_by(reader, piece)).try_collect()?;
        if known.contains(&None) {
            names.splice(start..start + pieces.len(), [project.name]);
        }
    }
    Ok(names)
}
