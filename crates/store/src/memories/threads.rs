//! The order of messages within their threads.

use lorekeep_search::rank::Place;
use lorekeep_types::Memory;

use crate::error::Result;
use crate::model::ProjectKey;
use crate::sql::params;
use crate::transaction::Writer;

impl Writer<'_> {
    /// Takes the next place in the memory's thread, if it has one.
    pub(crate) fn next_place(&self, project: ProjectKey, memory: &Memory) -> Result<Option<Place>> {
        let Some(thread) = &memory.text.thread else { return Ok(None) };
        let sql = "INSERT INTO threads (project_id, name_key, messages) VALUES (?1, ?2, 1)
            ON CONFLICT (project_id, name_key) DO UPDATE SET messages = threads.messages + 1
            RETURNING id AS thread_id, messages - 1 AS position";
        self.sql.one(sql, params![project, &self.codec.key(&["thread", thread])], |row| row.place())
    }

    /// An imported memory may bring its position with it.
    pub(crate) fn place_at(
        &self,
        project: ProjectKey,
        memory: &Memory,
        position: Option<u32>,
    ) -> Result<Option<Place>> {
        let Some(next) = self.next_place(project, memory)? else { return Ok(None) };
        let position = position.unwrap_or(next.position);
        let sql = "UPDATE threads SET messages = ?2 + 1 WHERE id = ?1 AND messages <= ?2";
        self.sql.execute(sql, params![next.thread, position])?;
        Ok(Some(Place { position, ..next }))
    }

    pub(crate) fn drop_thread_if_empty(&self, place: Option<Place>) -> Result<()> {
        let sql = "DELETE FROM threads WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM memories WHERE thread_id = ?1)";
        place.map_or(Ok(()), |place| self.sql.execute(sql, params![place.thread]))
    }
}
