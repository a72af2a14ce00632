-- Posting lists only. A token is a term key and a project; the rowid is the chunk.
CREATE VIRTUAL TABLE postings USING fts5 (
    tokens, content = '', columnsize = 0, detail = none, tokenize = 'ascii'
);
INSERT INTO postings (postings, rank) VALUES ('secure-delete', 1);
