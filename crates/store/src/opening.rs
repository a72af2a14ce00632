//! Opens a store, and refuses one that is unfinished, a backup, or under another key.

use crate::cipher::Cipher;
use crate::codec::Codec;
use crate::schema::{FORMAT, MIGRATIONS, Migration};
use crate::settings::{BACKUP_CHECKSUM, KEY_FINGERPRINT, UNFINISHED};
use crate::sql::Backend;
use crate::{Key, Location, Reader, Result, Store, StoreError, postgres, sqlite};

impl Store {
    /// Opens or creates the store, and brings its schema up to date. One that is new is encrypted
    /// if there is a key.
    pub fn open(location: &Location, key: Option<&Key>) -> Result<Self> {
        let store = Self::connect(location, key, MIGRATIONS)?;
        store.claim_if_new()?;
        store.read(|reader| {
            for (setting, refusal) in
                [(UNFINISHED, StoreError::Unfinished), (BACKUP_CHECKSUM, StoreError::Backup)]
            {
                reader.setting(setting)?.map_or(Ok(()), |_| Err(refusal))?;
            }
            if store.is_shared() { reader.check_key(key) } else { Ok(()) }
        })?;
        if !store.is_shared() {
            // Whoever claimed these is gone.
            store.write(|writer| writer.release_all_jobs())?;
        }
        Ok(store)
    }

    /// The store as it is, if opening it would migrate it. It is then good only for a backup.
    pub fn open_if_outdated(location: &Location, key: Option<&Key>) -> Result<Option<Self>> {
        let store = Self::connect(location, key, &[])?;
        if !(1..FORMAT).contains(&store.format()?) {
            return Ok(None);
        }
        store.read(|reader| if store.is_shared() { reader.check_key(key) } else { Ok(()) })?;
        Ok(Some(store))
    }

    pub(crate) fn connect(
        location: &Location,
        key: Option<&Key>,
        migrations: &[Migration],
    ) -> Result<Self> {
        let (backend, cipher): (Box<dyn Backend>, _) = match location {
            Location::Sqlite(path) => {
                (Box::new(sqlite::Sqlite::open(path, key, migrations)?), None)
            }
            Location::Postgres(url) => {
                (Box::new(postgres::Postgres::open(url, migrations)?), key.map(Cipher::new))
            }
        };
        Ok(Self {
            backend,
            codec: Codec(cipher),
            key: key.cloned(),
            waiting: 0.into(),
            last_wait: Default::default(),
        })
    }

    /// How many migrations it has had.
    pub(crate) fn format(&self) -> Result<i64> {
        self.read(|reader| {
            reader.sql.one(
                "SELECT COALESCE(MAX(version), 0) FROM lorekeep_format",
                &[],
                |mut row| row.int(),
            )
        })
    }

    /// It may have tokens and settings.
    pub fn is_empty(&self) -> Result<bool> {
        self.read(|reader| reader.holds_anything()).map(|holds| !holds)
    }

    /// PostgreSQL checks each page as it reads it.
    pub fn check_pages(&self) -> Result<()> {
        let is_sound = |reader: &Reader<'_>| {
            // FTS5 checks the segments that this connection saw last, which only a search refreshes.
            reader.sql.exists("SELECT 1 FROM postings('0')", &[])?;
            reader.sql.one("PRAGMA quick_check(1)", &[], |mut row| Ok(row.text()? == "ok"))
        };
        if self.is_shared() || self.read(is_sound)? {
            Ok(())
        } else {
            Err(StoreError::Damaged("a page"))
        }
    }

    pub fn is_encrypted(&self) -> bool {
        self.key.is_some()
    }

    /// A shared store that no server has used yet takes the key of the first that opens it.
    fn claim_if_new(&self) -> Result<()> {
        let Some(key) = self.key.as_ref().filter(|_| self.is_shared()) else { return Ok(()) };
        self.write_unchecked(&self.codec, |writer| {
            match writer.sql.count("SELECT COUNT(*) FROM settings", &[])? {
                0 if !writer.holds_anything()? => {
                    writer.set_setting(KEY_FINGERPRINT, &key.fingerprint())
                }
                _ => Ok(()),
            }
        })
    }
}

impl Reader<'_> {
    pub(crate) fn check_key(&self, key: Option<&Key>) -> Result<()> {
        match (self.setting(KEY_FINGERPRINT)?, key) {
            (Some(recorded), Some(key)) if recorded != key.fingerprint() => {
                Err(StoreError::KeyWrong)
            }
            (Some(_), None) => Err(StoreError::KeyMissing),
            (None, Some(_)) => Err(StoreError::NotEncrypted),
            _ => Ok(()),
        }
    }

    /// What a server writes by merely starting does not count.
    pub(crate) fn holds_anything(&self) -> Result<bool> {
        let sql = "SELECT (SELECT COUNT(*) FROM memories) + (SELECT COUNT(*) FROM entities)
            + (SELECT COUNT(*) FROM sessions) + (SELECT COUNT(*) FROM projects WHERE id <> 0)";
        Ok(self.sql.count(sql, &[])? > 0)
    }
}
