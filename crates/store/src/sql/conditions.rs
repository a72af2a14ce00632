//! Conditions on lists of row ids. They are integers, and so are safe to write into SQL.

use itertools::Itertools;

use super::value::RowId;
use crate::model::Projects;

pub(crate) fn is_among(column: &str, keys: impl IntoIterator<Item = impl RowId>) -> String {
    let keys = keys.into_iter().map(|key| key.row_id()).join(",");
    if keys.is_empty() { "1 = 0".to_owned() } else { format!("{column} IN ({keys})") }
}

/// Every row passes if `keys` is `None`.
pub(crate) fn limited_to(column: &str, keys: Option<&[impl RowId]>) -> String {
    keys.map_or_else(|| "1 = 1".to_owned(), |keys| is_among(column, keys))
}

/// A row that has no trash of its own is hidden while its project is in the trash.
pub(crate) fn in_live_projects(column: &str, projects: Projects<'_>) -> String {
    let within = limited_to(column, projects);
    format!("{within} AND {column} NOT IN (SELECT id FROM projects WHERE deleted_at IS NOT NULL)")
}
