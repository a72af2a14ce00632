-- What calls with an idempotency key returned; see replies.rs.
CREATE TABLE replies (
    call_key BLOB NOT NULL,
    part INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    reply BLOB NOT NULL,
    PRIMARY KEY (call_key, part)
) STRICT;
CREATE INDEX replies_by_age ON replies (created_at);

-- When it came into this store, if that was by an import.
ALTER TABLE standing ADD COLUMN imported_at INTEGER;

DROP INDEX memories_by_repeat;
CREATE INDEX memories_by_repeat ON memories (repeat_key, project_id);
CREATE INDEX supersessions_by_maintenance ON supersessions (old_id, new_id) WHERE by_maintenance = 1;
