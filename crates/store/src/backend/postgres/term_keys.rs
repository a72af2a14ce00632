//! Moves the term keys of an encrypted store from format 1's cipher to FF1. It needs no text, and runs
//! in the transaction of the migration, so a store never holds both kinds.

use crate::encryption::{Codec, Key};
use crate::error::Result;
use crate::schema::{self, KEY_FINGERPRINT, UNFINISHED};
use crate::sql::Transaction;

const LIST_OLD_KEYS: [&str; 2] = [
    "CREATE TABLE term_key_changes (old_key BIGINT PRIMARY KEY, new_key BIGINT NOT NULL)",
    "DECLARE old_keys CURSOR FOR SELECT term_key FROM term_counts UNION SELECT unnest(terms) FROM live_chunks
     UNION SELECT topic_key FROM claims UNION SELECT term_key FROM entity_names WHERE term_key IS NOT NULL",
];

/// The counts are copied and not updated, since a new key could equal an old one that is still there.
const APPLY_NEW_KEYS: [&str; 9] = [
    "CLOSE old_keys",
    "ANALYZE term_key_changes",
    "CREATE TABLE new_term_counts AS
     SELECT new_key, project_id, chunks FROM term_counts JOIN term_key_changes ON old_key = term_key",
    "DELETE FROM term_counts",
    "INSERT INTO term_counts (term_key, project_id, chunks) SELECT * FROM new_term_counts",
    "UPDATE live_chunks SET terms =
     ARRAY(SELECT (SELECT new_key FROM term_key_changes WHERE old_key = term) FROM unnest(terms) term)",
    "UPDATE claims SET topic_key = new_key FROM term_key_changes WHERE old_key = topic_key",
    "UPDATE entity_names SET term_key = new_key FROM term_key_changes WHERE old_key = term_key",
    "DROP TABLE term_key_changes, new_term_counts",
];

pub(super) fn upgrade(sql: &dyn Transaction, key: Option<&Key>) -> Result<()> {
    let is_encrypted = schema::setting(sql, KEY_FINGERPRINT)?.is_some();
    // An empty store or an unfinished copy may be replaced under another key, and has nothing to keep.
    if !is_encrypted || !schema::has_user_data(sql)? || schema::setting(sql, UNFINISHED)?.is_some()
    {
        return Ok(());
    }
    schema::check_key(sql, key)?;
    let codec = Codec::new(key);
    let change = |old: i64| format!("({old},{})", codec.term_key(codec.plain_term(old, 1)));
    sql.execute_all(&LIST_OLD_KEYS, &[])?;
    loop {
        let rows =
            sql.all("FETCH 5000 FROM old_keys", &[], |row| row.get("term_key").map(change))?;
        if rows.is_empty() {
            return sql.execute_all(&APPLY_NEW_KEYS, &[]);
        }
        sql.execute(&format!("INSERT INTO term_key_changes VALUES {}", rows.join(",")), &[])?;
    }
}
