//! Finds the memories that a list, a bulk change or an export is about.

use jiff::Timestamp;
use lorekeep_store::{Candidates, Label, Reader};
use lorekeep_types::requests::Selection;
use lorekeep_types::{Error, Result};

use super::filter::filter_of;
use super::projects::{Location, Target};
use crate::base::Principal;

pub(crate) fn selected<'a>(
    reader: &'a Reader<'a>,
    who: &Principal,
    selection: &Selection,
    now: Timestamp,
) -> Result<Candidates<'a>> {
    let target = match (&selection.ids, selection.project.as_deref()) {
        (Some(_), None) => Target::Unspecified,
        (_, project) => Target::existing(reader, who, project)?,
    };
    let mut filter = filter_of(reader, &selection.filters, target.readable(who), now)?;
    filter.projects = target.exactly(who);
    if let Some(given) = &selection.path {
        let folder = Location::of(reader, who, &target)?.stored(given);
        let top = || Error::invalid("path is the project's top folder. Pass project instead.");
        filter.labels.push(vec![Label::within(&folder.ok_or_else(top)?)]);
    }
    let mut candidates = reader.candidates(&filter)?;
    if let Some(ids) = &selection.ids {
        let keys = ids.iter().map(|id| Ok(who.find(reader, id)?.key));
        candidates.keep_only(keys.collect::<Result<Vec<_>>>()?);
    }
    Ok(candidates)
}
