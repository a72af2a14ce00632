//! One request to the LLM: what it is asked, and what is done with its answer.

use jiff::Timestamp;
use lorekeep_models::Prompt;
use lorekeep_store::{Job, JobKind, Reader, Record, StoredReflection};
use lorekeep_types::{Kind, Memory, Result};
use serde_json::Value;

use super::extraction::{self, Reading};
use super::{reflection, replacement};
use crate::domain::edit::{Edit, KINDS_READ};
use crate::domain::similar::matches;
use crate::models::embedding::VectorSpace;

pub(super) enum Task {
    Read(Box<Record>),
    Reflect(StoredReflection, Vec<Record>),
    /// The first memory may replace the others.
    Settle(Box<Record>, Vec<Record>),
}

impl Task {
    /// Returns `None` if the job has nothing left to ask.
    pub(super) fn of(
        reader: &Reader<'_>,
        kind: JobKind,
        job: Job,
        space: Option<VectorSpace>,
        now: Timestamp,
    ) -> Result<Option<Self>> {
        let Some(record) = reader.memories([job.memory])?.pop() else { return Ok(None) };
        match kind {
            JobKind::Reflect => Self::reflect(reader, job, now),
            // Whoever saved it has answered.
            JobKind::Settle if !record.memory.supersedes.is_empty() => Ok(None),
            JobKind::Settle => {
                let found = matches(reader, Some(record.clone()), space, now)?.into_iter();
                let found = found.filter(|found| found.is_replaceable_by(record.key));
                let mut earlier = reader.memories(found.map(|found| found.pair.0))?;
                // A global note is not for one project's note to end.
                earlier.retain(|old| old.project == record.project);
                Ok((!earlier.is_empty()).then(|| Self::Settle(record.into(), earlier)))
            }
            _ => Ok(Some(Self::Read(record.into()))),
        }
    }

    fn reflect(reader: &Reader<'_>, job: Job, now: Timestamp) -> Result<Option<Self>> {
        let mut citing = reader.reflections_citing(&[job.memory], now)?.into_iter();
        let Some(reflection) = citing.find(|reflection| reflection.written.is_none()) else {
            return Ok(None);
        };
        let cited = reader.memories(reflection.cited.iter().copied())?;
        Ok(Some(Self::Reflect(reflection, cited)))
    }

    pub(super) fn prompt(&self) -> Prompt {
        match self {
            Self::Read(record) => extraction::prompt(&record.memory),
            Self::Reflect(reflection, cited) => reflection::prompt(&reflection.topic, cited),
            Self::Settle(later, earlier) => replacement::prompt(later, earlier),
        }
    }

    /// If the answer is unusable, this changes nothing and returns the reason.
    pub(super) fn apply(
        &self,
        edit: &Edit<'_>,
        job: Job,
        answer: Value,
    ) -> Result<Option<&'static str>> {
        let (writer, now) = (edit.writer, edit.now);
        match self {
            Self::Read(record) => {
                let Reading { suggested, claims, cues } =
                    match extraction::checked(&record.memory, answer) {
                        Ok(reading) => reading,
                        Err(fault) => return Ok(Some(fault)),
                    };
                // Rewording it would have cancelled the job, but moving it would not.
                if let (true, Some(record)) =
                    (writer.finish_job(job)?, writer.memories([record.key])?.pop())
                {
                    writer.set_llm_output(&record, &suggested, claims)?;
                    if wants_cues(&record.memory) && !cues.is_empty() {
                        edit.embed_later(&writer.set_cues(&record, cues)?)?;
                    }
                }
            }
            Self::Settle(later, earlier) => match replacement::checked(earlier, answer) {
                Ok(replaced) if writer.finish_job(job)? => {
                    replacement::apply(edit, later, earlier, &replaced)?
                }
                Ok(_) => {}
                Err(fault) => return Ok(Some(fault)),
            },
            Self::Reflect(reflection, cited) => {
                let written = match reflection::checked(cited, answer) {
                    Ok(written) => Some(written),
                    Err(fault) => return Ok(Some(fault)),
                };
                if writer.finish_job(job)? {
                    if let Some(current) = writer.reflection(reflection.id, now)? {
                        writer.update_reflection(&StoredReflection { written, ..current })?;
                    }
                    if Self::reflect(writer, job, now)?.is_some() {
                        writer.enqueue(JobKind::Reflect, job.memory)?;
                    }
                }
            }
        }
        Ok(None)
    }
}

/// A message is found through the conversation around it.
pub(super) fn wants_cues(memory: &Memory) -> bool {
    memory.text.cues.is_empty()
        && memory.deleted_at.is_none()
        && memory.kind != Kind::Message
        && KINDS_READ.contains(&memory.kind)
}
