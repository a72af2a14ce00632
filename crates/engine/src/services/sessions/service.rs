//! Starts, ends and lists sessions.

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{ProjectKey, Reader, SessionFields, StoredSession};
use lorekeep_types::details::Stage;
use lorekeep_types::requests::{
    Cursor, EndSession, Fields, ListSessions, NamedSession, Remember, StartSession,
};
use lorekeep_types::{
    Briefing, Choice, Error, ErrorCode, Kind, LogEvent, Object, Permission, Result, Scope, Session,
    Sessions, quoted, spelled_id,
};

use super::briefing;
use crate::base::{Database, Masker, Principal, random_bits, schedule_scrub};
use crate::domain::edit::{Destination, Edit, Editor, Prepared};
use crate::domain::hits;
use crate::domain::projects::{Location, Target, key_of, refused_name_note};
use crate::domain::session_log::SessionLogger;
use crate::models::embedding::Embeddings;
use crate::services::recall::RecallService;

/// Starts a session with a briefing, and ends it with a summary and a handoff.
pub struct SessionService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) masker: Masker,
    pub(crate) editor: &'a Editor,
    pub(crate) embeddings: &'a Embeddings,
    pub(crate) logger: &'a SessionLogger,
    pub(crate) recall: RecallService<'a>,
}

impl SessionService<'_> {
    /// A token that may not write gets the briefing alone.
    pub fn start(&self, who: &Principal, request: StartSession) -> Result<Briefing> {
        let (request, masked) = self.masker.mask(request);
        let masked = masked.note();
        let briefing = briefing::gather(self.db, &self.recall, who, &request)?;
        if !who.may(Permission::Write) {
            return Ok(briefing);
        }
        let target = |reader: &Reader<'_>| {
            Target::to_write(reader, who, request.project.as_deref(), request.path.as_deref())
        };
        let locate = |reader: &Reader<'_>| Ok(target(reader)?.registered_key());
        self.db.commit_in_project(who, "start_session", locate, |writer| {
            let (target, mut briefing) = (target(writer)?, briefing.clone());
            if let Some(note) = target.creation_note(writer, who)? {
                briefing.notes =
                    [note].into_iter().chain(refused_name_note(writer, &who.labels)?).collect();
            }
            briefing.notes.extend(masked.clone());
            let (task, path) = (request.task.clone(), briefing.path.clone());
            let fields = SessionFields { task, path, by: who.provenance() };
            briefing.session =
                Some(open_session(&self.editor.begin(writer, who)?, target, &fields)?.id);
            Ok(briefing)
        })
    }

    /// Returns the briefing without starting a session.
    pub fn briefing(&self, who: &Principal, request: StartSession) -> Result<Briefing> {
        briefing::gather(self.db, &self.recall, who, &request)
    }

    /// With no session to end, one is made, so that what was said is kept.
    pub fn end(&self, who: &Principal, request: EndSession) -> Result<Session> {
        who.require(Permission::Write)?;
        let (request, masked) = self.masker.mask(request);
        let masked = masked.note();
        let prepare = |text: &Option<String>, stage| {
            Some(Prepared::new(self.db, who, checkpoint(text.clone()?, stage), self.embeddings))
        };
        let (summary, handoff) =
            (prepare(&request.summary, Stage::Summary), prepare(&request.handoff, Stage::Handoff));
        let locate = |reader: &Reader<'_>| match &request.session {
            Some(id) => Ok(Some(find(reader, who, id)?.project)),
            None => Ok(Target::resolve(reader, who, request.project.as_deref())?.registered_key()),
        };
        let session = self.db.commit_in_project(who, "end_session", locate, |writer| {
            let (mut edit, mut notes) =
                (self.editor.begin(writer, who)?, Vec::from_iter(masked.clone()));
            let mut session = session_to_end(&edit, &request, &mut notes)?;
            edit.session = Some(session.clone());
            session.summary =
                save_checkpoint(&edit, &session, summary.as_ref())?.or(session.summary);
            session.handoff =
                save_checkpoint(&edit, &session, handoff.as_ref())?.or(session.handoff);
            session.ended_at.get_or_insert(edit.now);
            writer.end_session(&session)?;
            if !who.may(Permission::Read) {
                session.summary.take_if(|_| summary.is_none());
                session.handoff.take_if(|_| handoff.is_none());
                session.fields = SessionFields::default();
            }
            Ok::<_, Error>(Session { notes, ..present_session(writer, who, session, edit.now)? })
        })?;
        self.embeddings.wake();
        let saved = [(&summary, &session.summary), (&handoff, &session.handoff)].into_iter();
        let saved = saved.filter_map(|(given, hit)| given.as_ref().and(hit.as_ref()));
        self.logger.record_write(who, LogEvent::Save, saved.map(|hit| &hit.id), self.db.now());
        Ok(session)
    }

    pub fn list(&self, who: &Principal, request: ListSessions) -> Result<Sessions> {
        who.require(Permission::Read)?;
        self.db.read(|reader| {
            let projects = Target::existing(reader, who, request.project.as_deref())?.exactly(who);
            let mut stored = reader.sessions(&projects, request.state, request.paging)?;
            let next_cursor =
                request.paging.cut(&mut stored, |last| Cursor { order: 0, row: last.row });
            let present = |session| present_session(reader, who, session, self.db.now());
            let sessions = stored.into_iter().map(present);
            Ok(Sessions { sessions: sessions.collect::<Result<_>>()?, next_cursor })
        })
    }

    pub fn get(&self, who: &Principal, request: NamedSession) -> Result<Session> {
        who.require(Permission::Read)?;
        let id = &request.session;
        self.db.read(|reader| present_session(reader, who, find(reader, who, id)?, self.db.now()))
    }

    /// Erases the session's record for good. Its summary and handoff are memories, and stay.
    pub fn delete(&self, who: &Principal, request: NamedSession) -> Result<Session> {
        who.require(Permission::Admin)?;
        let session = self.db.commit(who, "delete_session", |writer| {
            schedule_scrub(writer, self.db.now())?;
            let session = find(writer, who, &request.session)?;
            writer.delete_session(&session)?;
            present_session(writer, who, session, self.db.now())
        })?;
        self.db.scrub();
        Ok(session)
    }
}

fn open_session(edit: &Edit<'_>, target: Target, fields: &SessionFields) -> Result<StoredSession> {
    let (writer, id) = (edit.writer, spelled_id('s', random_bits()?));
    let project = key_of(target.register(writer, edit.now)?.as_ref());
    let project = edit.part_for(project, Kind::Checkpoint, None)?;
    writer.start_session(&id, project, edit.who.caller(writer), fields, edit.now)?;
    find(writer, edit.who, &id)
}

fn session_to_end(
    edit: &Edit<'_>,
    request: &EndSession,
    notes: &mut Vec<String>,
) -> Result<StoredSession> {
    let (writer, who) = (edit.writer, edit.who);
    if let Some(id) = &request.session {
        let session = find(writer, who, id)?;
        if who
            .bound_name()
            .zip(session.fields.by.user.as_deref())
            .is_some_and(|(own, its)| own != its)
        {
            let message = "That session is another user's. Leave session out to end your own.";
            return Err(Error::new(ErrorCode::Forbidden, message));
        }
        return Ok(session);
    }
    let target = Target::resolve(writer, who, request.project.as_deref())?;
    let (caller, here) = (who.caller(writer), target.exactly(who));
    // A session that was started for another project than the folder's is still the caller's.
    let is_its_own = request.project.is_none() && who.labels.session.is_some();
    let anywhere = if is_its_own { &who.visible() } else { &here };
    let latest = match writer.session_of_connection(caller, anywhere)? {
        None => writer.session_of_caller(caller, &here)?,
        own => own,
    };
    let ended_in = match latest {
        Some(session) if session.ended_at.is_none() || was_ended_by(edit, &session, request)? => {
            return Ok(session);
        }
        latest => latest
            .and_then(|session| session.project_name)
            .filter(|_| target == Target::Unspecified),
    };
    let target =
        Target::to_write(writer, who, request.project.as_deref().or(ended_in.as_deref()), None)?;
    notes.extend(target.creation_note(writer, who)?);
    let path = target.name().and(Location::of(writer, who, &target)?.stored("."));
    open_session(edit, target, &SessionFields { task: None, path, by: who.provenance() })
}

/// Recognises a resent call by its summary and handoff.
fn was_ended_by(edit: &Edit<'_>, session: &StoredSession, request: &EndSession) -> Result<bool> {
    let text = |key: Option<MemoryKey>| -> Result<_> {
        Ok(edit.writer.memories(key)?.pop().map(|record| record.memory.text.content))
    };
    Ok(text(session.summary)? == request.summary && text(session.handoff)? == request.handoff)
}

fn save_checkpoint(
    edit: &Edit<'_>,
    session: &StoredSession,
    checkpoint: Option<&Prepared>,
) -> Result<Option<MemoryKey>> {
    let Some(checkpoint) = checkpoint else { return Ok(None) };
    let project = edit.writer.project(session.project)?;
    let destination = match session.project.shared() {
        ProjectKey::GLOBAL => Destination { project, scope: Scope::Global, path: None },
        _ => Destination { project, scope: Scope::Project, path: session.fields.path.clone() },
    };
    Ok(Some(edit.save_at(destination, checkpoint)?.1.key))
}

fn checkpoint(content: String, stage: Stage) -> Remember {
    let details = Object::from_iter([("stage".to_owned(), stage.name().into())]);
    let fields =
        Fields { kind: Some(Kind::Checkpoint), details: Some(details), ..Fields::default() };
    Remember { content, fields }
}

fn find(reader: &Reader<'_>, who: &Principal, id: &str) -> Result<StoredSession> {
    reader.session(id.trim_matches(['[', ']']), &who.visible())?.ok_or_else(|| {
        Error::not_found(format!(
            "No session has the id {}. session_start shows it on its first line.",
            quoted(id)
        ))
    })
}

pub(crate) fn present_session(
    reader: &Reader<'_>,
    who: &Principal,
    session: StoredSession,
    now: Timestamp,
) -> Result<Session> {
    let opening = |key: Option<MemoryKey>| -> Result<_> {
        let record = reader.memories(key)?.pop();
        let record =
            record.filter(|record| record.memory.deleted_at.is_none() && who.sees(record.project));
        Ok(record.map(|record| hits::opening_of(&record, hits::OPENING_BYTES, now)))
    };
    let SessionFields { task, path, by } = session.fields;
    Ok(Session {
        summary: opening(session.summary)?,
        handoff: opening(session.handoff)?,
        id: session.id,
        project: session.project_name,
        task,
        path,
        user: by.user,
        device: by.device,
        client: by.client,
        token: by.token,
        started_at: session.started_at,
        ended_at: session.ended_at,
        notes: Vec::new(),
    })
}
