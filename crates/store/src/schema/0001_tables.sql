-- Times are microseconds since 1970, UTC. A BLOB is a look-up key (named *_key), a hash (*hash), or
-- else sealed; see codec.rs.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

-- Row 0 is the global scope. The totals are over live chunks, for BM25. A project in the trash has
-- no `name_key`, which frees its name.
CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name_key BLOB UNIQUE,
    name BLOB,
    description BLOB,
    persistent INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    deleted_at INTEGER,
    chunks INTEGER NOT NULL DEFAULT 0,
    length INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO projects (id, created_at) VALUES (0, 0);

-- The git remotes, folders and former names by which a project is recognised.
CREATE TABLE project_identities (
    identity_key BLOB NOT NULL,
    project_id INTEGER NOT NULL REFERENCES projects,
    identity BLOB NOT NULL,
    PRIMARY KEY (identity_key, project_id)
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
    -- `at`, or when it was last said again or reworded.
    asserted_at INTEGER NOT NULL,
    expires_at INTEGER,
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
-- Not partial, or SQLite would walk it, in its random order, to count all that is not in the trash.
CREATE INDEX memories_by_repeat ON memories (repeat_key);
-- It has all that the statistics count.
CREATE INDEX memories_by_tier ON memories (tier, project_id, deleted_at, kind, pinned);
CREATE INDEX memories_by_project ON memories (project_id, deleted_at, at);
CREATE INDEX memories_by_kind ON memories (project_id, kind, at) WHERE deleted_at IS NULL;
CREATE INDEX memories_by_time ON memories (at);
CREATE INDEX memories_by_expiry ON memories (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX memories_by_thread ON memories (thread_id, position) WHERE thread_id IS NOT NULL;

-- The other ids of a memory: those of repeats and versions that were imported into it.
CREATE TABLE aliases (
    public_id TEXT PRIMARY KEY,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE
) STRICT;
CREATE INDEX aliases_by_memory ON aliases (memory_id);

-- Apart from `memories`, whose rows are large, because each use rewrites it.
CREATE TABLE standing (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    used_at INTEGER NOT NULL,
    uses INTEGER NOT NULL,
    stability REAL NOT NULL,
    novelty REAL NOT NULL,
    specificity REAL NOT NULL,
    kind_weight REAL NOT NULL,
    admission REAL NOT NULL
) STRICT;
CREATE INDEX standing_by_admission ON standing (admission);

-- Each version that was replaced, as the JSON of the whole memory. It held from `recorded_at` until
-- `ended_at`, when the next was recorded or the memory was trashed.
CREATE TABLE past_versions (
    memory_id INTEGER NOT NULL REFERENCES memories,
    version INTEGER NOT NULL,
    project_id INTEGER NOT NULL REFERENCES projects,
    asserted_at INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL,
    ended_at INTEGER NOT NULL,
    memory BLOB NOT NULL,
    PRIMARY KEY (memory_id, version)
) STRICT;
CREATE INDEX past_versions_by_end ON past_versions (ended_at);

-- What the current version can be filtered on; see labels.rs. `facet` is set for what is counted.
CREATE TABLE labels (
    label_key BLOB NOT NULL,
    memory_id INTEGER NOT NULL REFERENCES memories,
    facet TEXT,
    PRIMARY KEY (label_key, memory_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX labels_by_memory ON labels (memory_id);

-- The `supersedes` of current versions.
CREATE TABLE supersessions (
    old_id INTEGER NOT NULL REFERENCES memories,
    new_id INTEGER NOT NULL REFERENCES memories,
    recorded_at INTEGER NOT NULL,
    by_maintenance INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (old_id, new_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX supersessions_by_new ON supersessions (new_id);

-- `kept` is NULL while a conflict is open.
CREATE TABLE conflicts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    earlier_id INTEGER NOT NULL REFERENCES memories,
    later_id INTEGER NOT NULL REFERENCES memories,
    relation TEXT NOT NULL,
    similarity REAL NOT NULL,
    created_at INTEGER NOT NULL,
    kept TEXT,
    -- Set if it is too doubtful for maintenance, or someone has undone what that made of it.
    left_to_people INTEGER NOT NULL DEFAULT 0,
    UNIQUE (earlier_id, later_id)
) STRICT;
CREATE INDEX conflicts_by_later ON conflicts (later_id);
CREATE INDEX conflicts_that_are_clear ON conflicts (id) WHERE left_to_people = 0;

-- What the current version says; see claims.rs.
CREATE TABLE claims (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    topic_key INTEGER NOT NULL,
    claim_key BLOB NOT NULL,
    is_trait INTEGER NOT NULL,
    origin TEXT NOT NULL,
    dismissed INTEGER NOT NULL DEFAULT 0,
    fields BLOB NOT NULL
) STRICT;
CREATE INDEX claims_by_memory ON claims (memory_id);
CREATE INDEX claims_by_topic ON claims (topic_key);
CREATE INDEX claims_of_traits ON claims (id) WHERE is_trait = 1;
CREATE INDEX claims_by_key ON claims (claim_key);

-- What the LLM suggests for the current version.
CREATE TABLE readings (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    suggested BLOB NOT NULL
) STRICT;

CREATE TABLE reflections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects,
    topic_key BLOB NOT NULL,
    created_at INTEGER NOT NULL,
    dismissed INTEGER NOT NULL DEFAULT 0,
    -- JSON of its topic and text.
    fields BLOB NOT NULL
) STRICT;
CREATE INDEX reflections_by_topic ON reflections (project_id, topic_key, id);

CREATE TABLE citations (
    reflection_id INTEGER NOT NULL REFERENCES reflections ON DELETE CASCADE,
    memory_id INTEGER NOT NULL REFERENCES memories,
    PRIMARY KEY (reflection_id, memory_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX citations_by_memory ON citations (memory_id);

-- `day` counts from 1970.
CREATE TABLE llm_usage (
    day INTEGER PRIMARY KEY,
    requests INTEGER NOT NULL,
    tokens INTEGER NOT NULL
) STRICT;

-- A chunk is of the versions from `first_version` to `last_version`, which is NULL for the current
-- one. It is live, and in the indexes, while that is so and its memory is not in the trash.
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories,
    first_version INTEGER NOT NULL,
    last_version INTEGER,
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

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    identity TEXT NOT NULL UNIQUE,
    adopted_at INTEGER NOT NULL
) STRICT;

CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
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

-- Scheduled work, claimed as jobs are.
CREATE TABLE chores (
    name TEXT PRIMARY KEY,
    due_at INTEGER NOT NULL,
    claim INTEGER NOT NULL
) STRICT;

-- `project_id` is NULL for every project. A policy goes with its project, also in a merge.
CREATE TABLE policies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,
    rule BLOB NOT NULL
) STRICT;

-- The runs of maintenance that changed something, and what each did.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scheduled INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    judged_at INTEGER NOT NULL,
    undone_at INTEGER,
    tally BLOB NOT NULL
) STRICT;

CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    public_id TEXT NOT NULL,
    version INTEGER NOT NULL,
    taken_at INTEGER NOT NULL,
    action BLOB NOT NULL,
    -- The one that it made, which may be gone.
    reflection_id INTEGER
) STRICT;
CREATE INDEX steps_by_run ON steps (run_id, id);
CREATE INDEX steps_by_memory ON steps (public_id);

-- `caller_key` stands for the token, user, device and client; `connection_key` for one
-- conversation of theirs. The summary and the handoff are memories.
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id TEXT NOT NULL UNIQUE,
    project_id INTEGER NOT NULL REFERENCES projects,
    caller_key BLOB NOT NULL,
    connection_key BLOB NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    summary_id INTEGER REFERENCES memories ON DELETE SET NULL,
    handoff_id INTEGER REFERENCES memories ON DELETE SET NULL,
    -- JSON of its task, path and provenance.
    fields BLOB NOT NULL
) STRICT;
CREATE INDEX sessions_by_project ON sessions (project_id, ended_at);
CREATE INDEX sessions_by_caller ON sessions (caller_key, id);
CREATE INDEX sessions_by_connection ON sessions (connection_key, id);
CREATE INDEX sessions_by_summary ON sessions (summary_id) WHERE summary_id IS NOT NULL;
CREATE INDEX sessions_by_handoff ON sessions (handoff_id) WHERE handoff_id IS NOT NULL;

-- An entity is not `tracked` if it exists only because of what some memory says.
CREATE TABLE entities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects,
    type_key BLOB NOT NULL,
    tracked INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    -- JSON of its name, type, aliases and properties.
    fields BLOB NOT NULL
) STRICT;
CREATE INDEX entities_by_project ON entities (project_id);

-- Names and aliases. `name_key` is the label of the memories that are about the name, and
-- `term_key` a term of every text that mentions it.
CREATE TABLE entity_names (
    name_key BLOB NOT NULL,
    project_id INTEGER NOT NULL,
    entity_id INTEGER NOT NULL REFERENCES entities,
    term_key INTEGER,
    PRIMARY KEY (name_key, project_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX entity_names_by_entity ON entity_names (entity_id);
CREATE INDEX entity_names_by_term ON entity_names (term_key);

-- A removed edge stays, so that relating the two again brings back its properties.
CREATE TABLE edges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects,
    from_id INTEGER NOT NULL REFERENCES entities,
    to_id INTEGER NOT NULL REFERENCES entities,
    relation_key BLOB NOT NULL,
    created_at INTEGER NOT NULL,
    removed_at INTEGER,
    -- Set if the LLM derived it: what some memory must claim for it to stay.
    claim_key BLOB,
    -- JSON of its relation and properties.
    fields BLOB NOT NULL,
    UNIQUE (from_id, to_id, relation_key, project_id)
) STRICT;
CREATE INDEX edges_by_to ON edges (to_id);
CREATE INDEX edges_by_claim ON edges (claim_key) WHERE claim_key IS NOT NULL;

CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name_key BLOB NOT NULL UNIQUE,
    name BLOB NOT NULL,
    hash BLOB NOT NULL UNIQUE,
    scopes TEXT NOT NULL,
    -- Project ids with spaces between; NULL for every project.
    projects TEXT,
    created_at INTEGER NOT NULL,
    rotated_at INTEGER,
    expires_at INTEGER
) STRICT;

-- Those that registered. One that is known by a URL is not stored.
CREATE TABLE oauth_clients (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    client_key BLOB NOT NULL UNIQUE,
    created_at INTEGER NOT NULL,
    fields BLOB NOT NULL
) STRICT;

CREATE TABLE grants (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    client_key BLOB NOT NULL,
    created_at INTEGER NOT NULL,
    refreshed_at INTEGER NOT NULL,
    terms BLOB NOT NULL
) STRICT;
CREATE INDEX grants_by_client ON grants (client_key);

-- The codes, access tokens and refresh tokens of grants.
CREATE TABLE credentials (
    hash BLOB PRIMARY KEY,
    grant_id INTEGER NOT NULL REFERENCES grants ON DELETE CASCADE,
    sort TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    spent INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;
CREATE INDEX credentials_by_grant ON credentials (grant_id, expires_at);

-- The browsers that are signed in, and the one-time links that would sign one in.
CREATE TABLE browsers (
    hash BLOB PRIMARY KEY,
    is_link INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    voucher BLOB NOT NULL
) STRICT, WITHOUT ROWID;

-- What an admin has set while the server ran. Unlike `settings`, it may be users' text.
CREATE TABLE preferences (
    name TEXT PRIMARY KEY,
    value BLOB NOT NULL
) STRICT;

-- `project_id` may be of a project that is gone; see audit.rs.
CREATE TABLE audit (
    number INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    project_id INTEGER,
    deed BLOB NOT NULL,
    hash BLOB NOT NULL
) STRICT;
CREATE INDEX audit_by_project ON audit (project_id, number);
