-- Times are microseconds since 1970, UTC. A BLOB is either sealed text or a look-up key
-- (named *_key); see codec.rs.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

-- Row 0 is the global scope. The totals are over live chunks, for BM25.
CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name_key BLOB UNIQUE,
    name BLOB,
    chunks INTEGER NOT NULL DEFAULT 0,
    length INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO projects (id) VALUES (0);

-- The git remotes and folders by which a project is recognised.
CREATE TABLE project_identities (
    identity_key BLOB PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects,
    identity BLOB NOT NULL
) STRICT;
CREATE INDEX project_identities_by_project ON project_identities (project_id);

CREATE TABLE threads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects,
    name_key BLOB NOT NULL,
    messages INTEGER NOT NULL,
    UNIQUE (project_id, name_key)
) STRICT;

-- The current version of each memory. `id` is the order of saving.
CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id TEXT NOT NULL UNIQUE,
    project_id INTEGER NOT NULL REFERENCES projects,
    kind TEXT NOT NULL,
    scope TEXT NOT NULL,
    tier TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    importance REAL NOT NULL,
    version INTEGER NOT NULL,
    at INTEGER NOT NULL,
    -- `at`, or that of its latest repeat.
    asserted_at INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    deleted_at INTEGER,
    delete_reason BLOB,
    thread_id INTEGER REFERENCES threads,
    position INTEGER,
    repeat_key BLOB NOT NULL,
    -- JSON of all its free text but the content.
    fields BLOB NOT NULL,
    content BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX memories_by_repeat ON memories (repeat_key, project_id) WHERE deleted_at IS NULL;
CREATE INDEX memories_by_project ON memories (project_id, deleted_at, at);
CREATE INDEX memories_by_time ON memories (at) WHERE deleted_at IS NULL;
CREATE INDEX memories_by_thread ON memories (thread_id, position) WHERE thread_id IS NOT NULL;

-- Each version that was replaced, as the JSON of the whole memory.
CREATE TABLE past_versions (
    memory_id INTEGER NOT NULL REFERENCES memories,
    version INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL,
    memory BLOB NOT NULL,
    PRIMARY KEY (memory_id, version)
) STRICT;

CREATE TABLE labels (
    label_key BLOB NOT NULL,
    memory_id INTEGER NOT NULL REFERENCES memories,
    PRIMARY KEY (label_key, memory_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX labels_by_memory ON labels (memory_id);

-- A chunk holds from `version` until a version with other words replaces it. It then stays, but is
-- not live, and so does a chunk of a trashed memory.
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories,
    version INTEGER NOT NULL,
    live INTEGER NOT NULL,
    start_byte INTEGER NOT NULL,
    end_byte INTEGER NOT NULL,
    length INTEGER NOT NULL,
    terms BLOB NOT NULL
) STRICT;
CREATE INDEX chunks_by_memory ON chunks (memory_id);

CREATE TABLE term_counts (
    term_key INTEGER NOT NULL,
    project_id INTEGER NOT NULL,
    chunks INTEGER NOT NULL,
    PRIMARY KEY (term_key, project_id)
) STRICT, WITHOUT ROWID;

-- Posting lists only. A token is a term key and a project; the rowid is the chunk.
CREATE VIRTUAL TABLE postings USING fts5 (
    tokens, content = '', columnsize = 0, detail = none, tokenize = 'ascii'
);
INSERT INTO postings (postings, rank) VALUES ('secure-delete', 1);

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    identity TEXT NOT NULL UNIQUE,
    adopted_at INTEGER NOT NULL
) STRICT;

CREATE TABLE vectors (
    id INTEGER PRIMARY KEY,
    model_id INTEGER NOT NULL REFERENCES models,
    chunk_id INTEGER NOT NULL REFERENCES chunks,
    vector BLOB NOT NULL,
    UNIQUE (chunk_id, model_id)
) STRICT;

-- Apart from `vectors`, which is read whole at start.
CREATE TABLE token_signs (
    vector_id INTEGER PRIMARY KEY REFERENCES vectors ON DELETE CASCADE,
    signs BLOB NOT NULL
) STRICT;

-- A claim moves `run_at` to the end of its lease, so an abandoned job comes due again.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    memory_id INTEGER NOT NULL REFERENCES memories,
    run_at INTEGER NOT NULL,
    claim INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    UNIQUE (memory_id, kind)
) STRICT;
CREATE INDEX jobs_by_due ON jobs (kind, run_at);

CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name_key BLOB NOT NULL UNIQUE,
    name BLOB NOT NULL,
    hash BLOB NOT NULL UNIQUE,
    scopes TEXT NOT NULL,
    -- Project ids with spaces between; NULL for every project.
    projects TEXT,
    created_at INTEGER NOT NULL,
    rotated_at INTEGER
) STRICT;
