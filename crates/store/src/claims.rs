//! What each memory claims. Only claims are stored, and beliefs are worked out when they are read,
//! so no belief can outlast its evidence.

use jiff::Timestamp;
use lorekeep_search::{MemoryKey, Term, claims, identity, topic};
use lorekeep_types::{Choice, Claim, Kind, MemoryId, Origin};

use crate::codec::LookupKey;
use crate::records::SealedFields;
use crate::sql::{in_projects, is_among, params};
use crate::{ProjectKey, Reader, Record, Result, Writer};

/// The same for claims that say the same in the same words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ClaimKey(pub(crate) LookupKey);

#[derive(Debug, Clone, PartialEq)]
pub struct StoredClaim {
    pub id: i64,
    pub key: ClaimKey,
    pub claim: Claim,
    pub is_dismissed: bool,
    /// The rest is of its memory.
    pub memory: MemoryKey,
    pub memory_id: MemoryId,
    pub project: ProjectKey,
    pub at: Timestamp,
    pub asserted_at: Timestamp,
    pub is_a_message: bool,
    pub path: Option<String>,
    /// Whom "user" stands for: its writer, unless it corrects the belief of another.
    pub user: Option<String>,
    /// Its title, tags and entities.
    pub headings: Vec<String>,
}

/// The claims of the memories in some projects that are neither trashed nor expired. Each method
/// returns the newest first.
#[derive(Clone, Copy)]
pub struct Claims<'a> {
    reader: &'a Reader<'a>,
    projects: Option<&'a [ProjectKey]>,
    now: Timestamp,
}

impl<'a> Reader<'a> {
    pub(crate) fn claims_of(&self, memory: MemoryKey) -> Result<Vec<StoredClaim>> {
        self.claims_where(&format!("c.memory_id = {}", memory.0))
    }

    pub fn claims(&'a self, projects: Option<&'a [ProjectKey]>, now: Timestamp) -> Claims<'a> {
        Claims { reader: self, projects, now }
    }

    /// Whatever has become of their memories.
    pub(crate) fn claims_where(&self, condition: &str) -> Result<Vec<StoredClaim>> {
        let sql = format!(
            "SELECT c.fields, m.fields, c.id, c.dismissed, m.id, m.public_id, m.project_id, m.at, m.asserted_at, m.kind
             FROM claims c CROSS JOIN memories m WHERE m.id = c.memory_id AND {condition}"
        );
        self.sql.all(&sql, &[], |mut row| {
            let claim = self.codec.open_json(row.blob()?)?;
            let SealedFields { text, created_by, .. } = self.codec.open_json(row.blob()?)?;
            Ok(StoredClaim {
                id: row.int()?,
                key: self.claim_key(&claim),
                claim,
                is_dismissed: row.flag()?,
                memory: MemoryKey(row.int()?),
                memory_id: row.id()?,
                project: ProjectKey(row.int()?),
                at: row.time()?,
                asserted_at: row.time()?,
                is_a_message: row.choice::<Kind>()? == Kind::Message,
                path: text.path,
                user: match text.metadata.get(Claim::CORRECTS_USER) {
                    Some(user) => user.as_str().map(str::to_owned),
                    None => created_by.user,
                },
                headings: text.title.into_iter().chain(text.tags).chain(text.about).collect(),
            })
        })
    }

    pub(crate) fn claim_key(&self, claim: &Claim) -> ClaimKey {
        ClaimKey(self.codec.key(&["claim", &identity(claim)]))
    }
}

impl Claims<'_> {
    pub fn with_id(&self, id: i64) -> Result<Option<StoredClaim>> {
        Ok(self.select(&format!("c.id = {id}"), 1)?.pop())
    }

    pub fn of(&self, memories: &[MemoryKey]) -> Result<Vec<StoredClaim>> {
        self.select(&is_among("c.memory_id", memories.iter().map(|key| key.0)), u32::MAX as usize)
    }

    pub fn on(&self, topics: &[Term], limit: usize) -> Result<Vec<StoredClaim>> {
        let keys = topics.iter().map(|topic| self.reader.codec.term_key(*topic));
        self.select(&is_among("c.topic_key", keys), limit)
    }

    /// From before the id `before`.
    pub fn page(&self, traits_only: bool, before: i64, limit: usize) -> Result<Vec<StoredClaim>> {
        let sort = if traits_only { "AND c.is_trait = 1" } else { "" };
        self.select(&format!("c.id < {before} {sort}"), limit)
    }

    fn select(&self, condition: &str, limit: usize) -> Result<Vec<StoredClaim>> {
        self.reader.claims_where(&format!(
            "{condition} AND {} AND {} AND (m.expires_at IS NULL OR m.expires_at > {})
             ORDER BY c.id DESC LIMIT {limit}",
            in_projects("m.project_id + 0", self.projects),
            self.reader.is_live("m")?,
            self.now.as_microsecond()
        ))
    }
}

impl Writer<'_> {
    pub(crate) fn add_claims(&self, record: &Record) -> Result<()> {
        self.replace_claims(record, Vec::new(), claims(&record.memory))
    }

    /// For a memory that now reads otherwise.
    pub(crate) fn renew_claims(&self, record: &Record) -> Result<()> {
        self.replace_claims(record, self.claims_of(record.key)?, claims(&record.memory))
    }

    /// Reads it by the rules again, and leaves the LLM's claims as they are.
    pub(crate) fn reread_claims(&self, record: &Record) -> Result<()> {
        let mut old = self.claims_of(record.key)?;
        old.retain(|old| old.claim.origin != Origin::Llm);
        self.replace_claims(record, old, claims(&record.memory))
    }

    /// Replaces those that the LLM made before. One that only repeats another's is left out.
    pub(crate) fn set_llm_claims(&self, record: &Record, mut new: Vec<Claim>) -> Result<()> {
        let (old, others): (Vec<_>, Vec<_>) = self
            .claims_of(record.key)?
            .into_iter()
            .partition(|old| old.claim.origin == Origin::Llm);
        new.retain(|claim| {
            let twin = others.iter().find(|other| other.key == self.claim_key(claim));
            twin.is_none_or(|twin| claim.link.is_some() && !twin.is_dismissed)
        });
        self.unlink(record)?;
        self.replace_claims(record, old, new)?;
        self.link(record)
    }

    pub fn set_dismissed(&self, claim: &StoredClaim, is_dismissed: bool) -> Result<()> {
        self.each_memory(&[claim.memory], |record| {
            self.touch_project(record.project);
            self.unlink(&record)?;
            self.sql.execute(
                "UPDATE claims SET dismissed = ?2 WHERE id = ?1",
                params![claim.id, is_dismissed],
            )?;
            self.link(&record)
        })
    }

    /// A claim that is made again keeps its id, and stays dismissed if it was.
    pub(crate) fn replace_claims(
        &self,
        record: &Record,
        mut old: Vec<StoredClaim>,
        new: Vec<Claim>,
    ) -> Result<()> {
        for claim in new {
            let (key, topic) = (self.claim_key(&claim), self.codec.term_key(topic(&claim)));
            let (is_trait, origin) = (claim.is_trait, claim.origin);
            let fields = self.codec.seal_fields(&claim)?;
            match old.iter().position(|old| old.key == key).map(|index| old.swap_remove(index)) {
                Some(same) => self.sql.execute(
                    "UPDATE claims SET is_trait = ?2, origin = ?3, fields = ?4, topic_key = ?5 WHERE id = ?1",
                    params![same.id, is_trait, origin.name(), &fields, topic],
                )?,
                None => self.sql.execute(
                    "INSERT INTO claims (memory_id, topic_key, claim_key, is_trait, origin, fields)
                     VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                    params![record.key.0, topic, &key.0, is_trait, origin.name(), &fields],
                )?,
            }
        }
        old.iter().try_for_each(|old| {
            self.sql.execute("DELETE FROM claims WHERE id = ?1", params![old.id])
        })
    }
}
