//! Sessions: one starts with a briefing, and ends with a summary and a handoff.

mod briefing;

use jiff::{SignedDuration, Timestamp};
use lorekeep_search::MemoryKey;
use lorekeep_store::{Caller, ProjectKey, Reader, SessionFields, StoredSession};
use lorekeep_types::details::Stage;
use lorekeep_types::requests::{Cursor, EndSession, ListSessions, Remember, StartSession};
use lorekeep_types::{
    Briefing, Choice, Error, Kind, Object, Permission, Result, Scope, Session, Sessions, Text,
    quoted, spelled_id,
};

use crate::memories::{Destination, Edit, Prepared};
use crate::projects::{Location, Target, key_of};
use crate::{Engine, Principal, hits, random_bits};

/// A caller that names no connection is not taken to be in a session that is older than this.
const LONGEST_SESSION: SignedDuration = SignedDuration::from_hours(24);

impl Engine {
    /// A token that may not write gets the briefing alone.
    pub fn start_session(&self, who: &Principal, request: &StartSession) -> Result<Briefing> {
        let (request, masked) = self.masked(request.clone());
        let mut briefing = self.briefing(who, &request)?;
        if !who.may(Permission::Write) {
            return Ok(briefing);
        }
        self.write(who, "start_session", |writer| {
            let target =
                Target::to_write(writer, who, request.project.as_deref(), request.path.as_deref())?;
            if let Some(news) = target.news(writer, who)? {
                briefing.notes = vec![news];
            }
            briefing.notes.extend(masked.note());
            let fields = SessionFields {
                task: request.task.clone(),
                path: briefing.path.clone(),
                by: who.provenance(),
            };
            briefing.session = Some(self.edit(writer, who)?.open_session(target, &fields)?.id);
            Ok(briefing)
        })
    }

    /// With no session to end, one is made, so that what was said is kept.
    pub fn end_session(&self, who: &Principal, request: &EndSession) -> Result<Session> {
        who.require(Permission::Write)?;
        let (request, masked) = self.masked(request.clone());
        let prepare =
            |text: &Option<String>, stage| Some(self.prepare(checkpoint(text.clone()?, stage)));
        let (summary, handoff) =
            (prepare(&request.summary, Stage::Summary), prepare(&request.handoff, Stage::Handoff));
        let session = self.write(who, "end_session", |writer| {
            let (mut edit, mut notes) = (self.edit(writer, who)?, Vec::from_iter(masked.note()));
            let mut session = edit.session_to_end(&request, &mut notes)?;
            edit.session = Some(session.clone());
            session.summary = edit.keep(&session, summary.as_ref())?.or(session.summary);
            session.handoff = edit.keep(&session, handoff.as_ref())?.or(session.handoff);
            session.ended_at.get_or_insert(edit.now);
            writer.end_session(&session)?;
            if !who.may(Permission::Read) {
                session.summary.take_if(|_| summary.is_none());
                session.handoff.take_if(|_| handoff.is_none());
                session.fields = SessionFields::default();
            }
            Ok::<_, Error>(Session { notes, ..present(writer, who, session, edit.now)? })
        })?;
        self.embeddings.wake();
        Ok(session)
    }

    pub fn sessions(&self, who: &Principal, request: &ListSessions) -> Result<Sessions> {
        who.require(Permission::Read)?;
        self.store.read(|reader| {
            let projects = Target::existing(reader, who, request.project.as_deref())?.exactly(who);
            let mut stored = reader.sessions(projects.as_deref(), request.state, request.paging)?;
            let next_cursor =
                request.paging.cut(&mut stored, |last| Cursor { order: 0, row: last.row });
            let sessions =
                stored.into_iter().map(|session| present(reader, who, session, self.clock.now()));
            Ok(Sessions { sessions: sessions.collect::<Result<_>>()?, next_cursor })
        })
    }

    pub fn session(&self, who: &Principal, id: &str) -> Result<Session> {
        who.require(Permission::Read)?;
        self.store.read(|reader| present(reader, who, find(reader, who, id)?, self.clock.now()))
    }

    /// Erases its record for good. Its summary and handoff are memories, and stay.
    pub fn delete_session(&self, who: &Principal, id: &str) -> Result<Session> {
        who.require(Permission::Admin)?;
        self.erase(who, "delete_session", |writer| {
            let session = find(writer, who, id)?;
            writer.delete_session(&session)?;
            present(writer, who, session, self.clock.now())
        })
    }
}

impl Edit<'_> {
    fn open_session(&self, target: Target, fields: &SessionFields) -> Result<StoredSession> {
        let (writer, id) = (self.writer, spelled_id('s', random_bits()?));
        let project = key_of(target.register(writer, self.now)?.as_ref());
        writer.start_session(&id, project, caller(writer, self.who), fields, self.now)?;
        find(writer, self.who, &id)
    }

    fn session_to_end(
        &self,
        request: &EndSession,
        notes: &mut Vec<String>,
    ) -> Result<StoredSession> {
        let (writer, who) = (self.writer, self.who);
        if let Some(id) = &request.session {
            return find(writer, who, id);
        }
        let target = Target::resolve(writer, who, request.project.as_deref())?;
        let (caller, here) = (caller(writer, who), target.exactly(who));
        // A session that was started for another project than the folder's is still the caller's.
        let is_its_own = request.project.is_none() && who.labels.session.is_some();
        let anywhere = if is_its_own { &who.projects } else { &here };
        let latest = match writer.session_of_connection(caller, anywhere.as_deref())? {
            None => writer.session_of_caller(caller, here.as_deref())?,
            own => own,
        };
        let ended_in = match latest {
            Some(session)
                if session.ended_at.is_none() || self.was_ended_by(&session, request)? =>
            {
                return Ok(session);
            }
            latest => latest
                .and_then(|session| session.project_name)
                .filter(|_| target == Target::Unspecified),
        };
        let target = Target::to_write(
            writer,
            who,
            request.project.as_deref().or(ended_in.as_deref()),
            None,
        )?;
        notes.extend(target.news(writer, who)?);
        let path = target.name().and(Location::of(writer, who, &target)?.stored("."));
        self.open_session(target, &SessionFields { task: None, path, by: who.provenance() })
    }

    /// True for a call that is only sent again.
    fn was_ended_by(&self, session: &StoredSession, request: &EndSession) -> Result<bool> {
        let text = |key: Option<MemoryKey>| -> Result<_> {
            Ok(self.writer.memories(key)?.pop().map(|record| record.memory.text.content))
        };
        Ok(text(session.summary)? == request.summary && text(session.handoff)? == request.handoff)
    }

    fn keep(
        &self,
        session: &StoredSession,
        checkpoint: Option<&Prepared>,
    ) -> Result<Option<MemoryKey>> {
        let Some(checkpoint) = checkpoint else { return Ok(None) };
        let project = self.writer.project(session.project)?;
        let destination = match session.project {
            ProjectKey::GLOBAL => Destination { project, scope: Scope::Global, path: None },
            _ => Destination { project, scope: Scope::Project, path: session.fields.path.clone() },
        };
        Ok(Some(self.save_at(destination, checkpoint)?.1.key))
    }
}

fn checkpoint(content: String, stage: Stage) -> Remember {
    let details = Object::from_iter([("stage".to_owned(), stage.name().into())]);
    Remember {
        text: Text { content, details, ..Text::default() },
        kind: Kind::Checkpoint,
        ..Remember::default()
    }
}

fn caller(reader: &Reader<'_>, who: &Principal) -> Caller {
    reader.caller(&who.provenance(), who.labels.session.as_deref())
}

/// The session that the caller is in.
pub(crate) fn under_way(
    reader: &Reader<'_>,
    who: &Principal,
    now: Timestamp,
) -> Result<Option<StoredSession>> {
    let is_under_way = |session: &StoredSession| {
        session.ended_at.is_none()
            && (who.labels.session.is_some()
                || now.duration_since(session.started_at) < LONGEST_SESSION)
    };
    let latest = reader.session_of_connection(caller(reader, who), who.projects.as_deref())?;
    Ok(latest.filter(is_under_way))
}

fn find(reader: &Reader<'_>, who: &Principal, id: &str) -> Result<StoredSession> {
    reader.session(id.trim_matches(['[', ']']), who.projects.as_deref())?.ok_or_else(|| {
        Error::not_found(format!(
            "No session has the id {}. session_start shows it on its first line.",
            quoted(id)
        ))
    })
}

pub(crate) fn present(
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
