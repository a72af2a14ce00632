//! Pairs of memories that repeat or contradict each other.

use jiff::Timestamp;
use lorekeep_search::MemoryKey;
use lorekeep_types::requests::{ConflictState, Keep, Paging};
use lorekeep_types::{Choice, Relation};

use crate::sql::{Row, in_projects, is_among, params};
use crate::{ProjectKey, Reader, Result, Writer};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StoredConflict {
    pub id: i64,
    pub earlier: MemoryKey,
    pub later: MemoryKey,
    pub relation: Relation,
    pub similarity: f32,
    pub created_at: Timestamp,
    pub kept: Option<Keep>,
    /// It is too doubtful for maintenance, or someone has undone what that made of it.
    pub is_left_to_people: bool,
}

const COLUMNS: &str = "c.id, c.earlier_id, c.later_id, c.relation, c.similarity, c.created_at, c.kept, c.left_to_people";

/// One that nobody has resolved is open only while both sides stand: neither is trashed, expired
/// at the time `?1`, or superseded. So undoing any of those opens it again.
fn from_where(
    reader: &Reader<'_>,
    state: Option<ConflictState>,
    projects: Option<&[ProjectKey]>,
) -> Result<String> {
    let is_standing = format!(
        "AND {} AND (m.expires_at IS NULL OR m.expires_at > ?1)
         AND (SELECT 1 FROM supersessions s WHERE s.old_id = m.id
              AND (SELECT 1 FROM memories n WHERE n.id = s.new_id AND {}) = 1 LIMIT 1) IS NULL",
        reader.is_live("m")?,
        reader.is_live("n")?
    );
    let (state, stands) = match state {
        Some(ConflictState::Open) => ("c.kept IS NULL", is_standing.as_str()),
        Some(ConflictState::Resolved) => ("c.kept IS NOT NULL AND c.created_at <= ?1", ""),
        None => ("c.created_at <= ?1", ""),
    };
    // Not joins: with outdated statistics, PostgreSQL would pair every memory with every other.
    let [earlier, later] = ["earlier_id", "later_id"].map(|side| {
        let within = in_projects("m.project_id + 0", projects);
        format!("(SELECT 1 FROM memories m WHERE m.id = c.{side} AND {within} {stands}) = 1")
    });
    Ok(format!("FROM conflicts c WHERE {state} AND {earlier} AND {later}"))
}

/// Each takes only conflicts of which both sides are in `projects`.
impl Reader<'_> {
    pub fn conflicts(
        &self,
        state: ConflictState,
        projects: Option<&[ProjectKey]>,
        now: Timestamp,
        paging: Paging,
    ) -> Result<Vec<StoredConflict>> {
        let from = from_where(self, Some(state), projects)?;
        let sql = format!("SELECT {COLUMNS} {from} AND c.id < ?2 ORDER BY c.id DESC LIMIT ?3");
        self.sql.all(&sql, params![now, paging.after.row, paging.fetched()], read_conflict)
    }

    /// The open ones that are not left to people, newest first, from before the id `before`.
    pub fn clear_conflicts(
        &self,
        relation: Relation,
        before: i64,
        limit: usize,
        now: Timestamp,
    ) -> Result<Vec<StoredConflict>> {
        let sql = format!(
            "SELECT {COLUMNS} {} AND c.left_to_people = 0 AND c.relation = ?2 AND c.id < ?3 ORDER BY c.id DESC LIMIT ?4",
            from_where(self, Some(ConflictState::Open), None)?
        );
        self.sql.all(&sql, params![now, relation.name(), before, limit], read_conflict)
    }

    pub fn conflict(
        &self,
        id: i64,
        projects: Option<&[ProjectKey]>,
    ) -> Result<Option<StoredConflict>> {
        let sql = format!("SELECT {COLUMNS} {} AND c.id = ?2", from_where(self, None, projects)?);
        self.sql.optional(&sql, params![Timestamp::MAX, id], read_conflict)
    }

    /// Oldest first.
    pub fn open_conflicts_of(
        &self,
        memories: &[MemoryKey],
        projects: Option<&[ProjectKey]>,
        now: Timestamp,
    ) -> Result<Vec<StoredConflict>> {
        let among = |side| is_among(side, memories.iter().map(|key| key.0));
        let sql = format!(
            "SELECT {COLUMNS} {} AND ({} OR {}) ORDER BY c.id",
            from_where(self, Some(ConflictState::Open), projects)?,
            among("c.earlier_id"),
            among("c.later_id")
        );
        self.sql.all(&sql, params![now], read_conflict)
    }

    /// Open or not.
    pub fn conflicts_among(&self, memories: &[MemoryKey]) -> Result<Vec<StoredConflict>> {
        let among = |side| is_among(side, memories.iter().map(|key| key.0));
        let sql = format!(
            "SELECT {COLUMNS} FROM conflicts c WHERE {} AND {}",
            among("c.earlier_id"),
            among("c.later_id + 0")
        );
        self.sql.all(&sql, &[], read_conflict)
    }

    pub fn count_open_conflicts(
        &self,
        projects: Option<&[ProjectKey]>,
        now: Timestamp,
    ) -> Result<u64> {
        let from = from_where(self, Some(ConflictState::Open), projects)?;
        self.sql.count(&format!("SELECT COUNT(*) {from}"), params![now])
    }
}

fn read_conflict(mut row: Row<'_>) -> Result<StoredConflict> {
    Ok(StoredConflict {
        id: row.int()?,
        earlier: MemoryKey(row.int()?),
        later: MemoryKey(row.int()?),
        relation: row.choice()?,
        similarity: row.real()? as f32,
        created_at: row.time()?,
        kept: row.nullable(Row::choice)?,
        is_left_to_people: row.flag()?,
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
        self.sql.execute(
            "INSERT INTO conflicts (earlier_id, later_id, relation, similarity, created_at, left_to_people)
             SELECT e.id, l.id, ?3, ?4, ?5, ?6 FROM memories e CROSS JOIN memories l
             WHERE e.id = ?1 AND l.id = ?2
                AND NOT EXISTS (SELECT 1 FROM conflicts WHERE earlier_id = ?2 AND later_id = ?1)
             ON CONFLICT DO NOTHING",
            params![earlier.0, later.0, relation.name(), f64::from(similarity), now, !is_clear],
        )
    }

    pub fn resolve_conflict(&self, id: i64, kept: Keep) -> Result<()> {
        let sql = "UPDATE conflicts SET kept = ?2 WHERE id = ?1";
        self.sql.execute(sql, params![id, kept.name()])
    }

    pub fn leave_conflicts_to_people(&self, memory: MemoryKey) -> Result<()> {
        let sql = "UPDATE conflicts SET left_to_people = 1 WHERE earlier_id = ?1 OR later_id = ?1";
        self.sql.execute(sql, params![memory.0])
    }

    /// For a memory that now says something else, so that what was found or decided is void.
    pub fn drop_conflicts_of(&self, memory: MemoryKey) -> Result<()> {
        let sql = "DELETE FROM conflicts WHERE earlier_id = ?1 OR later_id = ?1";
        self.sql.execute(sql, params![memory.0])
    }
}
