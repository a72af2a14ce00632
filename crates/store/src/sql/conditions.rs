//! Conditions on lists of row ids. They are integers, and so are safe to write into SQL.

use itertools::Itertools;

use super::value::RowId;
use crate::model::{ProjectKey, ProjectSet};

/// Each list makes a new statement. One that runs often should use [`super::Transaction::is_listed`].
pub(crate) fn is_among(column: &str, keys: impl IntoIterator<Item = impl RowId>) -> String {
    let keys = keys.into_iter().map(|key| key.row_id()).join(",");
    if keys.is_empty() { "1 = 0".to_owned() } else { format!("{column} IN ({keys})") }
}

/// Every row passes if `keys` is `None`.
pub(crate) fn limited_to(column: &str, keys: Option<&[impl RowId]>) -> String {
    keys.map_or_else(|| "1 = 1".to_owned(), |keys| is_among(column, keys))
}

pub(crate) fn in_projects(column: &str, projects: &ProjectSet) -> String {
    match projects {
        ProjectSet::All => "1 = 1".to_owned(),
        // Planners take this form to pass nearly every row, as it does, and try no index for it.
        ProjectSet::VisibleTo(user) => {
            let (owner, own) = (user_key(column), user.map_or(0, |user| user.0));
            format!("CASE WHEN {owner} IN (0, {own}) THEN 1 ELSE 0 END <> 0")
        }
        ProjectSet::Only(keys) => is_among(column, keys),
    }
}

/// This is [`ProjectKey::shared`] in SQL.
pub(crate) fn shared_key(column: &str) -> String {
    format!("(ABS({column}) % {})", ProjectKey::USER_STEP)
}

/// This is [`ProjectKey::user`] in SQL, with 0 for what is shared.
pub(crate) fn user_key(column: &str) -> String {
    format!("(ABS({column}) / {})", ProjectKey::USER_STEP)
}

/// A row that has no trash of its own is hidden while its project is in the trash.
pub(crate) fn in_live_projects(column: &str, projects: &ProjectSet) -> String {
    let (within, project) = (in_projects(column, projects), shared_key(column));
    format!("{within} AND {project} NOT IN (SELECT id FROM projects WHERE deleted_at IS NOT NULL)")
}
