//! Finds the project of a client's folder, from what its labels say of it.

use lorekeep_store::{Project, ProjectKey, Reader};
use lorekeep_types::path::identity;
use lorekeep_types::{EVERY_PROJECT, GLOBAL, Labels, Result, limits, path, quoted};

use super::names::check_usable;
use super::target::Target;

/// In an identity, this comes between a folder's own and the name that a `.lorekeep.toml` gives it.
const NAMED: char = '#';

/// A `.lorekeep.toml` comes with a clone, so the name in it counts only if it is free, or if the folder
/// belongs to that project already.
pub(super) fn of_caller(reader: &Reader<'_>, labels: &Labels) -> Result<Option<Target>> {
    let Some(label) = &labels.project else { return Ok(None) };
    let Some(name) = &labels.name else { return of_label(reader, label, labels).map(Some) };
    let own = of_unnamed(reader, label, labels)?;
    let named = format!("{}{NAMED}{}", identity(label), name.to_lowercase());
    if let Some(project) = reader.project_identified_by(&named)? {
        return Ok(Some(Target::Known { project, unclaimed: None }));
    }
    // Older branches lack the file, and should find the same project.
    let identity = match &own {
        Target::New { identity, .. } if labels.name_path.is_none() => identity.clone(),
        _ => Some(named),
    };
    let before_a_rename =
        project_of_clone(reader, labels)?.filter(|project| own.name() != Some(&project.name));
    Ok(Some(match (before_a_rename, Target::from_name(reader, name)?) {
        (Some(project), _) => Target::Known { project, unclaimed: identity },
        (None, Target::New { name, .. }) => Target::New { name, identity },
        _ => own,
    }))
}

/// Finds the project that the folder would have with no `.lorekeep.toml`.
fn of_unnamed(reader: &Reader<'_>, label: &str, labels: &Labels) -> Result<Target> {
    of_label(reader, label, &Labels { root: labels.root.clone(), ..Labels::default() })
}

pub(crate) fn is_callers_project(
    reader: &Reader<'_>,
    labels: &Labels,
    project: ProjectKey,
) -> Result<bool> {
    Ok(callers_project(reader, labels)? == Some(project.shared()))
}

/// Returns the project of the caller's folder, if that exists.
pub(crate) fn callers_project(reader: &Reader<'_>, labels: &Labels) -> Result<Option<ProjectKey>> {
    Ok(match of_caller(reader, labels)? {
        Some(Target::Known { project, .. }) => Some(project.key),
        _ => None,
    })
}

fn project_of_clone(reader: &Reader<'_>, labels: &Labels) -> Result<Option<Project>> {
    Ok(labels.clone.as_deref().map_or(Ok(None), |clone| reader.project_of_clone(clone))?)
}

/// A label with a separator is a remote or a path; any other is a name. `labels` say which git worktree it
/// stands for, if it does.
pub(super) fn of_label(reader: &Reader<'_>, label: &str, labels: &Labels) -> Result<Target> {
    let root = labels.root.as_deref();
    if !is_a_place(label) {
        return Target::from_name(reader, label);
    }
    let own = identity(label);
    let known = match root {
        Some(_) => reader.project_identified_by(&own)?,
        None => project_around(reader, &own)?,
    };
    // A name may have a separator too.
    let is_a_name = root.is_none() && !path::is_absolute(&own);
    let named = || reader.project_named(label).map(|named| named.filter(|_| is_a_name));
    if let Some(project) = known.map_or_else(named, |known| Ok(Some(known)))? {
        return Ok(Target::Known { project, unclaimed: None });
    }
    // A clone that has saved to a project keeps it when its remote is renamed or its folder moves.
    if let Some(project) = project_of_clone(reader, labels)? {
        return Ok(Target::Known { project, unclaimed: Some(own) });
    }
    let has_any = |project: &Project, test: fn(&str) -> bool| -> Result<bool> {
        Ok(reader.identities(project.key)?.iter().any(|identity| test(identity)))
    };
    // A repository keeps its memories when it gets its first remote.
    if let Some(root) = root
        && let Some(project) = reader.project_identified_by(&identity(root))?
        && !has_any(&project, is_a_remote)?
    {
        return Ok(Target::Known { project, unclaimed: Some(own) });
    }
    for name in short_names(label) {
        match Target::from_name(reader, &name)? {
            Target::New { .. } => return Ok(Target::New { name, identity: Some(own) }),
            // The project was made by name, before any folder was seen for it.
            Target::Known { project, .. } if !has_any(&project, is_a_place)? => {
                return Ok(Target::Known { project, unclaimed: Some(own) });
            }
            _ => {}
        }
    }
    Ok(Target::New { name: label.to_owned(), identity: Some(own) })
}

/// Returns a note for the reply if the folder asks for a project that it was not given.
pub(crate) fn refused_name_note(reader: &Reader<'_>, labels: &Labels) -> Result<Option<String>> {
    let Some(name) = &labels.name else { return Ok(None) };
    let given = of_caller(reader, labels)?;
    let asked = Target::from_name(reader, name)?;
    Ok(given.filter(|given| given.name() != asked.name()).map(|_| consent_note(name)))
}

pub(super) fn consent_note(name: &str) -> String {
    format!(
        "This folder's .lorekeep.toml asks to join the project {}. That needs the user's consent: they can run `lorekeep trust` here.",
        quoted(name)
    )
}

/// Says where a folder's memories are, if a `.lorekeep.toml` is about to give it another project.
pub(super) fn earlier_project_hint(
    reader: &Reader<'_>,
    labels: &Labels,
    name: &str,
) -> Result<String> {
    let label =
        labels.project.as_ref().filter(|_| labels.name.is_some() && labels.name_path.is_none());
    Ok(match label.map(|label| of_unnamed(reader, label, labels)).transpose()? {
        Some(Target::Known { project, .. }) => format!(
            " This folder's earlier memories are in {}; `lorekeep project merge` moves them to {}.",
            quoted(&project.name),
            quoted(name)
        ),
        _ => String::new(),
    })
}

/// A clone that was made from a template cannot be told from one whose repository was renamed.
pub(super) fn new_remote_note(reader: &Reader<'_>, target: &Target) -> Result<Option<String>> {
    let Target::Known { project, unclaimed: Some(remote) } = target else { return Ok(None) };
    let had_one = reader.identities(project.key)?.iter().any(|known| is_a_remote(known));
    Ok((had_one && is_a_remote(remote) && !remote.contains(NAMED)).then(|| {
        format!(
            "The remote has changed, and the project is still {}. If this is another project, name it in .lorekeep.toml.",
            quoted(&project.name)
        )
    }))
}

fn is_a_remote(label: &str) -> bool {
    is_a_place(label) && !path::is_absolute(label)
}

fn is_a_place(label: &str) -> bool {
    label.contains(['/', '\\'])
}

/// Returns the project with this identity or, for a folder, that of the nearest folder above it.
pub(super) fn project_around(reader: &Reader<'_>, identity: &str) -> Result<Option<Project>> {
    let above = path::ancestors(identity).skip(1).filter(|_| path::is_absolute(identity));
    for identity in [identity].into_iter().chain(above) {
        if let Some(project) = reader.project_identified_by(identity)? {
            return Ok(Some(project));
        }
    }
    Ok(None)
}

/// For `example.com/acme/api`, this yields `api`, `acme-api`, `api-2`, `api-3` and so on.
fn short_names(identity: &str) -> impl Iterator<Item = String> {
    let parts = identity.rsplit(['/', '\\']).map(|part| part.trim().trim_end_matches(".git"));
    let mut parts = parts
        .filter(|part| !part.is_empty())
        .map(|part| &part[..part.floor_char_boundary(limits::NAME_BYTES / 4)]);
    let last = parts.next().unwrap_or("project").to_owned();
    let qualified = parts.next().map(|parent| format!("{parent}-{last}"));
    let plain = Some(last.clone())
        .filter(|name| !name.eq_ignore_ascii_case(GLOBAL) && name != EVERY_PROJECT);
    let numbered = (2..1000).map(move |number| format!("{last}-{number}"));
    plain.into_iter().chain(qualified).chain(numbered).filter(|name| check_usable(name).is_ok())
}
