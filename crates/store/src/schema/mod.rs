//! The shape of a database. `migrations` builds it from the SQL files beside it, and `state` reads
//! what a database records about itself.

mod migrations;
mod state;

pub(crate) use migrations::{FORMAT, MIGRATIONS, Migration, TABLES};
pub(crate) use state::{
    BACKUP_CHECKSUM, KEY_FINGERPRINT, STORE_ID, UNCOPIED_SETTINGS, UNFINISHED, check_key, format,
    has_user_data, setting,
};
