-- In an encrypted PostgreSQL store, this migration also changes the cipher of term keys; see
-- backend/postgres/term_keys.rs.

-- What calls with an idempotency key returned; see access/replies.rs.
CREATE TABLE replies (
    call_key BLOB NOT NULL,
    part INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    reply BLOB NOT NULL,
    PRIMARY KEY (call_key, part)
) STRICT;
CREATE INDEX replies_by_age ON replies (created_at);

-- When the memory came into this store, if that was by an import.
ALTER TABLE standing ADD COLUMN imported_at INTEGER;

DROP INDEX standing_by_admission;
DROP INDEX memories_by_repeat;
CREATE INDEX memories_by_repeat ON memories (repeat_key, project_id);
CREATE INDEX supersessions_by_maintenance ON supersessions (old_id, new_id) WHERE by_maintenance = 1;

-- The keyword entries of chunks that are no longer live, and are still to be taken out of the index
-- and the counts; see index/entries.rs.
CREATE TABLE stale_entries (
    chunk_id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    terms BLOB NOT NULL
) STRICT;

-- Large changes that are made in steps; see jobs/tasks.rs. `task` is NULL unless it is running.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    updated_at INTEGER NOT NULL,
    task BLOB,
    outcome BLOB
) STRICT;
CREATE INDEX tasks_that_run ON tasks (id) WHERE task IS NOT NULL;

-- The memories that a task has yet to change, each at the version that was selected.
CREATE TABLE task_memories (
    task_id INTEGER NOT NULL REFERENCES tasks,
    memory_id INTEGER NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (task_id, memory_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX past_versions_by_project ON past_versions (project_id);
CREATE INDEX edges_by_project ON edges (project_id);
CREATE INDEX projects_in_trash ON projects (id) WHERE deleted_at IS NOT NULL;

-- The projects whose reflections are to be looked at again from `due_at`; see projects/changed.rs.
CREATE TABLE changed_projects (
    project_id INTEGER PRIMARY KEY,
    due_at INTEGER NOT NULL,
    changes INTEGER NOT NULL
) STRICT;
INSERT INTO changed_projects SELECT id, 0, 0 FROM projects;
CREATE INDEX memories_by_project_expiry ON memories (project_id, expires_at) WHERE expires_at IS NOT NULL;

-- Without the id, PostgreSQL sorts all the jobs that are due to claim the first few.
DROP INDEX jobs_by_due;
CREATE INDEX jobs_by_due ON jobs (kind, run_at, id);

-- Doubts are now stored, where a recall used to work them out, so each note is compared again. A job
-- with the largest `run_at` waits for its memory to be embedded.
INSERT INTO jobs (kind, memory_id, run_at)
SELECT 'compare', m.id, COALESCE((SELECT 9223372036854775807 FROM jobs j WHERE j.memory_id = m.id AND j.kind = 'embed'), 0)
FROM memories m WHERE m.deleted_at IS NULL AND m.kind NOT IN ('message', 'event', 'checkpoint', 'reflection')
ON CONFLICT DO NOTHING;

-- A hash is now also found by its first digits, so the keyword entries are brought up to date.
INSERT INTO jobs (kind, memory_id, run_at)
SELECT 'index', id, 0 FROM memories WHERE deleted_at IS NULL
ON CONFLICT DO NOTHING;

-- The project that each git clone last saved to, which it keeps if its remote changes.
CREATE TABLE clones (
    clone_key BLOB PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects
) STRICT;
CREATE INDEX clones_by_project ON clones (project_id);

-- The people who can have private memories. Each has rows of their own in `projects`, with negative ids
-- and no name; see model/keys.rs.
CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name_key BLOB NOT NULL UNIQUE,
    name BLOB NOT NULL,
    invited INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
ALTER TABLE tokens ADD COLUMN user_id INTEGER;
ALTER TABLE tokens ADD COLUMN any_user INTEGER NOT NULL DEFAULT 0;

-- What each conversation was shown and what it saved; see reports/session_logs.rs. `entries` counts
-- those that were dropped too.
CREATE TABLE session_logs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects,
    conversation_key BLOB NOT NULL,
    session_id INTEGER REFERENCES sessions ON DELETE CASCADE,
    started_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    entries INTEGER NOT NULL,
    -- JSON of its provenance.
    fields BLOB NOT NULL
) STRICT;
CREATE INDEX session_logs_by_conversation ON session_logs (conversation_key, id);
CREATE INDEX session_logs_by_project ON session_logs (project_id, last_at);
CREATE INDEX session_logs_by_time ON session_logs (last_at, id);
CREATE INDEX session_logs_by_session ON session_logs (session_id) WHERE session_id IS NOT NULL;

CREATE TABLE log_entries (
    log_id INTEGER NOT NULL REFERENCES session_logs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    entry BLOB NOT NULL,
    PRIMARY KEY (log_id, number)
) STRICT;

-- What a checkout last found wrong with a memory's code; see reports/findings.rs. `user_id` is 0 unless
-- it is private.
CREATE TABLE findings (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    user_id INTEGER NOT NULL,
    asserted_at INTEGER NOT NULL,
    fields BLOB NOT NULL,
    PRIMARY KEY (memory_id, user_id)
) STRICT;

-- The state of each linked folder, as its machine last reported it.
CREATE TABLE linked_folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    folder_key BLOB NOT NULL UNIQUE,
    project_id INTEGER NOT NULL REFERENCES projects,
    reported_at INTEGER NOT NULL,
    fields BLOB NOT NULL
) STRICT;
CREATE INDEX linked_folders_by_project ON linked_folders (project_id, reported_at);

-- Sums over memories, so that none is read to count them; see memories/totals.rs. Scores are in billionths.
CREATE TABLE memory_totals (
    project_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    tier TEXT NOT NULL,
    is_trashed INTEGER NOT NULL,
    memories INTEGER NOT NULL,
    uses INTEGER NOT NULL,
    low_admission INTEGER NOT NULL,
    admission INTEGER NOT NULL,
    novelty INTEGER NOT NULL,
    specificity INTEGER NOT NULL,
    kind_weight INTEGER NOT NULL,
    PRIMARY KEY (project_id, kind, tier, is_trashed)
) STRICT, WITHOUT ROWID;
CREATE INDEX memory_totals_at_zero ON memory_totals (project_id) WHERE memories = 0;
INSERT INTO memory_totals
SELECT m.project_id, m.kind, m.tier, CASE WHEN m.deleted_at IS NULL THEN 0 ELSE 1 END, COUNT(*), SUM(s.uses),
    COUNT(CASE WHEN s.admission < 0.15 THEN 1 END), SUM(CAST(ROUND(s.admission * 1e9) AS INTEGER)),
    SUM(CAST(ROUND(s.novelty * 1e9) AS INTEGER)), SUM(CAST(ROUND(s.specificity * 1e9) AS INTEGER)),
    SUM(CAST(ROUND(s.kind_weight * 1e9) AS INTEGER))
FROM memories m JOIN standing s ON s.memory_id = m.id GROUP BY 1, 2, 3, 4;

-- How many live memories have each value of a facet. None of them comes before `first_id`.
CREATE TABLE label_totals (
    facet TEXT NOT NULL,
    project_id INTEGER NOT NULL,
    label_key BLOB NOT NULL,
    memories INTEGER NOT NULL,
    first_id INTEGER NOT NULL,
    PRIMARY KEY (facet, project_id, label_key)
) STRICT, WITHOUT ROWID;
CREATE INDEX label_totals_at_zero ON label_totals (project_id) WHERE memories = 0;
INSERT INTO label_totals
SELECT l.facet, m.project_id, l.label_key, COUNT(*), MIN(m.id) FROM labels l JOIN memories m ON m.id = l.memory_id
WHERE l.facet IS NOT NULL AND m.deleted_at IS NULL GROUP BY 1, 2, 3;

-- With the projects of their sides, conflicts are counted without reading those.
ALTER TABLE conflicts ADD COLUMN earlier_project INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conflicts ADD COLUMN later_project INTEGER NOT NULL DEFAULT 0;
UPDATE conflicts SET earlier_project = (SELECT project_id FROM memories m WHERE m.id = earlier_id),
    later_project = (SELECT project_id FROM memories m WHERE m.id = later_id);
CREATE INDEX conflicts_by_project ON conflicts (later_project, earlier_project, kept);
