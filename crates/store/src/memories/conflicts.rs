//! Pairs of memories that repeat or contradict each other.

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::Relation;
use lorekeep_types::requests::{ConflictState, Keep, Paging};

use crate::error::Result;
use crate::model::{ProjectKey, ProjectSet};
use crate::sql::{Row, in_projects, is_among, params, row_ids};
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StoredConflict {
    pub id: i64,
    pub earlier: MemoryKey,
    pub later: MemoryKey,
    pub relation: Relation,
    pub similarity: f32,
    pub created_at: Timestamp,
    pub kept: Option<Keep>,
    /// The conflict is too doubtful for maintenance, or someone has undone how maintenance settled it.
    pub needs_review: bool,
}

const MAX_ALL_TESTED: u64 = 1000;
const COLUMNS: &str = "c.id, c.earlier_id, c.later_id, c.relation, c.similarity, c.created_at, c.kept, c.left_to_people";

/// An unresolved conflict is open only while neither side is trashed, expired
/// at the time `?1`, or superseded. So undoing any of those opens it again.
fn from_where(
    reader: &Reader<'_>,
    state: Option<ConflictState>,
    projects: &ProjectSet,
) -> Result<String> {
    let is_current = format!("AND {}", reader.still_holds_sql(projects)?);
    let (state, if_open) = match state {
        Some(ConflictState::Open) => ("c.kept IS NULL", is_current.as_str()),
        Some(ConflictState::Resolved) => ("c.kept IS NOT NULL AND c.created_at <= ?1", ""),
        None => ("c.created_at <= ?1", ""),
    };
    // These are not joins, since with outdated statistics PostgreSQL would pair every memory with
    // every other.
    let [earlier, later] = ["earlier_id", "later_id"].map(|side| {
        let within = in_projects("m.project_id + 0", projects);
        format!("(SELECT 1 FROM memories m WHERE m.id = c.{side} AND {within} {if_open}) = 1")
    });
    Ok(format!("FROM conflicts c WHERE {state} AND {earlier} AND {later}"))
}

/// Where a query takes `projects`, both sides of a conflict must be in them.
impl Reader<'_> {
    pub fn conflicts(
        &self,
        state: ConflictState,
        projects: &ProjectSet,
        now: Timestamp,
        paging: Paging,
    ) -> Result<Vec<StoredConflict>> {
        let from = from_where(self, Some(state), projects)?;
        let sql = format!("SELECT {COLUMNS} {from} AND c.id < ?2 ORDER BY c.id DESC LIMIT ?3");
        self.sql.all(&sql, params![now, paging.after.row, paging.fetched()], read_conflict)
    }

    /// Lists the newest `limit` open conflicts: first those with a pinned side, and then those whose sides
    /// are used most.
    pub fn open_conflicts_by_use(
        &self,
        projects: &ProjectSet,
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<StoredConflict>> {
        let from = from_where(self, Some(ConflictState::Open), projects)?;
        let sql = format!(
            "SELECT {COLUMNS} FROM (SELECT {COLUMNS} {from} ORDER BY c.id DESC LIMIT ?2) c ORDER BY
                (SELECT MAX(m.pinned) FROM memories m WHERE m.id IN (c.earlier_id, c.later_id)) DESC,
                (SELECT SUM(s.uses) FROM standing s WHERE s.memory_id IN (c.earlier_id, c.later_id)) DESC,
                c.id DESC"
        );
        self.sql.all(&sql, params![now, limit], read_conflict)
    }

    /// Lists the open conflicts that maintenance may settle, newest first, from before the id `before`.
    pub fn conflicts_for_maintenance(
        &self,
        relation: Relation,
        before: i64,
        limit: usize,
        now: Timestamp,
    ) -> Result<Vec<StoredConflict>> {
        let sql = format!(
            "SELECT {COLUMNS} {} AND c.left_to_people = 0 AND c.relation = ?2 AND c.id < ?3 ORDER BY c.id DESC LIMIT ?4",
            from_where(self, Some(ConflictState::Open), &ProjectSet::All)?
        );
        self.sql.all(&sql, params![now, relation, before, limit], read_conflict)
    }

    pub fn conflict(&self, id: i64, projects: &ProjectSet) -> Result<Option<StoredConflict>> {
        let sql = format!("SELECT {COLUMNS} {} AND c.id = ?2", from_where(self, None, projects)?);
        self.sql.optional(&sql, params![Timestamp::MAX, id], read_conflict)
    }

    /// Lists the oldest first.
    pub fn open_conflicts_of(
        &self,
        memories: &[MemoryKey],
        projects: &ProjectSet,
        now: Timestamp,
    ) -> Result<Vec<StoredConflict>> {
        let from = from_where(self, Some(ConflictState::Open), projects)?;
        let [earlier, later] = ["c.earlier_id", "c.later_id"].map(|side| is_among(side, memories));
        let sql = format!("SELECT {COLUMNS} {from} AND ({earlier} OR {later}) ORDER BY c.id");
        self.sql.all(&sql, params![now], read_conflict)
    }

    /// Lists the open contradictions that cast doubt on these memories, oldest first.
    pub fn doubts(
        &self,
        memories: &[MemoryKey],
        projects: &ProjectSet,
        now: Timestamp,
    ) -> Result<Vec<StoredConflict>> {
        let from = from_where(self, Some(ConflictState::Open), projects)?;
        let sql = format!(
            "SELECT {COLUMNS} {from} AND {} AND c.relation = ?2 AND c.created_at <= ?1 ORDER BY c.id",
            self.sql.is_listed("c.earlier_id", "?3")
        );
        self.sql.all(&sql, params![now, Relation::Contradiction, &row_ids(memories)], read_conflict)
    }

    /// Lists the conflicts between these memories, open or not.
    pub fn conflicts_among(&self, memories: &[MemoryKey]) -> Result<Vec<StoredConflict>> {
        let [earlier, later] =
            ["c.earlier_id", "c.later_id + 0"].map(|side| self.sql.is_listed(side, "?1"));
        let sql = format!("SELECT {COLUMNS} FROM conflicts c WHERE {earlier} AND {later}");
        self.sql.all(&sql, params![&row_ids(memories)], read_conflict)
    }

    /// Counts the unresolved ones in an index, and then takes off those with a side that no longer holds.
    pub fn count_open_conflicts(&self, projects: &ProjectSet, now: Timestamp) -> Result<u64> {
        let unresolved = |hint: &str| {
            let sides = ["later", "earlier"]
                .map(|side| in_projects(&format!("c.{side}_project{hint}"), projects));
            format!("FROM conflicts c WHERE {} AND c.kept IS NULL", sides.join(" AND "))
        };
        let count: u64 = self.sql.value(&format!("SELECT COUNT(*) {}", unresolved("")), &[])?;
        if count == 0 {
            return Ok(0);
        }
        // Of very many, only those are tested whose side is trashed, expired or said to be replaced.
        let within = format!(
            "m.project_id IN (SELECT id FROM projects WHERE {})",
            in_projects("id", projects)
        );
        let ended = format!(
            "SELECT id FROM memories m WHERE {} AND {within}
             UNION ALL SELECT id FROM memories m WHERE expires_at <= ?1 AND {within} UNION ALL SELECT old_id FROM supersessions",
            self.is_in_trash_sql("m")?
        );
        let sides = ["earlier_id", "later_id"].map(|side| match count {
            ..=MAX_ALL_TESTED => format!("SELECT c.id, c.{side} AS side {}", unresolved("")),
            _ => format!(
                "SELECT c.id, c.{side} AS side {} AND c.{side} IN ({ended})",
                unresolved(" + 0")
            ),
        });
        let sql = format!(
            "SELECT COUNT(DISTINCT tested.id) FROM ({}) tested
             WHERE (SELECT 1 FROM memories m WHERE m.id = tested.side AND {}) IS NULL",
            sides.join(" UNION ALL "),
            self.still_holds_sql(projects)?
        );
        Ok(count.saturating_sub(self.sql.value(&sql, params![now])?))
    }
}

fn read_conflict(row: &Row<'_>) -> Result<StoredConflict> {
    Ok(StoredConflict {
        id: row.get("id")?,
        earlier: row.get("earlier_id")?,
        later: row.get("later_id")?,
        relation: row.get("relation")?,
        similarity: row.get("similarity")?,
        created_at: row.get("created_at")?,
        kept: row.get("kept")?,
        needs_review: row.get("left_to_people")?,
    })
}

impl Writer<'_> {
    /// Does nothing if the two already have a conflict, or one of them is gone.
    pub fn add_conflict(
        &self,
        (earlier, later): (MemoryKey, MemoryKey),
        relation: Relation,
        similarity: f32,
        is_clear: bool,
        now: Timestamp,
    ) -> Result<()> {
        let sql = "INSERT INTO conflicts (earlier_id, later_id, relation, similarity, created_at, left_to_people, earlier_project, later_project)
            SELECT e.id, l.id, ?3, ?4, ?5, ?6, e.project_id, l.project_id FROM memories e CROSS JOIN memories l
            WHERE e.id = ?1 AND l.id = ?2
                AND NOT EXISTS (SELECT 1 FROM conflicts WHERE earlier_id = ?2 AND later_id = ?1)
            ON CONFLICT DO NOTHING";
        self.sql.execute(sql, params![earlier, later, relation, similarity, now, !is_clear])
    }

    pub fn resolve_conflict(&self, id: i64, kept: Keep) -> Result<()> {
        let sql = "UPDATE conflicts SET kept = ?2 WHERE id = ?1";
        self.sql.execute(sql, params![id, kept])
    }

    /// Maintenance leaves it alone from then on, since someone has undone a ruling on it.
    pub fn reopen_conflict(&self, id: i64) -> Result<()> {
        let sql = "UPDATE conflicts SET kept = NULL, left_to_people = 1 WHERE id = ?1";
        self.sql.execute(sql, params![id])
    }

    pub fn mark_conflicts_for_review(&self, memory: MemoryKey) -> Result<()> {
        let sql = "UPDATE conflicts SET left_to_people = 1 WHERE earlier_id = ?1 OR later_id = ?1";
        self.sql.execute(sql, params![memory])
    }

    /// Call this when a memory says something else, which makes void what was found or decided. Two
    /// that were said to hold together are never questioned again.
    pub fn drop_conflicts_of(&self, memory: MemoryKey) -> Result<()> {
        let sql = "DELETE FROM conflicts WHERE (earlier_id = ?1 OR later_id = ?1) AND (kept IS NULL OR kept <> ?2)";
        self.sql.execute(sql, params![memory, Keep::Both])
    }

    /// Opens a contradiction that someone has pointed out, in place of any conflict that the two have.
    pub fn cast_doubt(&self, pair: (MemoryKey, MemoryKey), now: Timestamp) -> Result<()> {
        self.drop_conflict_between(pair.0, pair.1)?;
        self.add_conflict(pair, Relation::Contradiction, 1.0, false, now)
    }

    pub fn drop_conflict_between(&self, one: MemoryKey, other: MemoryKey) -> Result<()> {
        let sql = "DELETE FROM conflicts WHERE earlier_id IN (?1, ?2) AND later_id IN (?1, ?2)";
        self.sql.execute(sql, params![one, other])
    }

    pub(crate) fn move_conflicts_of(&self, memory: MemoryKey, project: ProjectKey) -> Result<()> {
        let updates = [
            "UPDATE conflicts SET earlier_project = ?2 WHERE earlier_id = ?1",
            "UPDATE conflicts SET later_project = ?2 WHERE later_id = ?1",
        ];
        self.sql.execute_all(&updates, params![memory, project])
    }

    /// Swaps the sides of the memory's unresolved conflicts where its time has passed the other's.
    pub(crate) fn reorder_conflicts_of(&self, memory: MemoryKey) -> Result<()> {
        let sql = "UPDATE conflicts SET earlier_id = later_id, later_id = earlier_id,
                earlier_project = later_project, later_project = earlier_project
            WHERE (earlier_id = ?1 OR later_id = ?1) AND kept IS NULL
                AND (SELECT asserted_at FROM memories WHERE id = earlier_id)
                    > (SELECT asserted_at FROM memories WHERE id = later_id)";
        self.sql.execute(sql, params![memory])
    }
}
