-- Each live chunk with its term keys, and a copy of what filters ask of its memory. Those columns
-- are named as in `memories`, so that one condition serves both.
CREATE TABLE live_chunks (
    chunk_id BIGINT PRIMARY KEY REFERENCES chunks ON DELETE CASCADE,
    id BIGINT NOT NULL,
    project_id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    thread_id BIGINT,
    position BIGINT,
    length BIGINT NOT NULL,
    terms BIGINT[] NOT NULL
);
CREATE INDEX live_chunks_by_memory ON live_chunks (id);
CREATE INDEX live_chunks_by_project ON live_chunks (project_id, at);
-- Every search reads the whole pending list, so it is kept short.
CREATE INDEX live_chunks_by_term ON live_chunks USING gin (terms) WITH (gin_pending_list_limit = 256);

-- The sign bits of each vector. Its HNSW indexes, one for each width, are made when first needed.
CREATE TABLE signs (
    chunk_id BIGINT NOT NULL,
    model_id BIGINT NOT NULL,
    bits BIT VARYING NOT NULL,
    PRIMARY KEY (chunk_id, model_id),
    FOREIGN KEY (chunk_id, model_id) REFERENCES vectors (chunk_id, model_id) ON DELETE CASCADE
);
