//! Lists the users, and erases all of one user's data.

use lorekeep_store::{
    Filter, Label, ProjectSet, Reader, SelectedMemory, User, UserKey, Work, Writer,
};
use lorekeep_types::requests::{Cursor, EraseUser, Facet, Paging, State};
use lorekeep_types::{ErasedUser, Error, Permission, Provenance, Result, UserInfo, Users, quoted};

use crate::base::{Database, PAIRING_TOKEN, PASSWORD, Principal};
use crate::domain::edit::MIRROR_DEVICE;
use crate::domain::tasks::{NewTask, TaskRunner};

const SESSION_BATCH: usize = 200;

pub struct UserService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) tasks: &'a TaskRunner,
}

impl UserService<'_> {
    pub fn list(&self, who: &Principal, paging: Paging) -> Result<Users> {
        who.require(Permission::Admin)?;
        self.db.read(|reader| {
            let (mut users, tokens) = (reader.users(paging)?, reader.tokens()?);
            let next_cursor =
                paging.cut(&mut users, |last| Cursor { order: 0, row: last.position() });
            let present = |User { key, name, created_at, .. }| {
                let own = tokens.iter().filter(|token| token.user == Some(key));
                UserInfo { name, tokens: own.map(|token| token.name.clone()).collect(), created_at }
            };
            Ok(Users { users: users.into_iter().map(present).collect(), next_cursor })
        })
    }

    /// The user's own row goes last, so a call that is cut short can be made again.
    pub fn erase(&self, who: &Principal, request: EraseUser) -> Result<ErasedUser> {
        who.require(Permission::Admin)?;
        let (started, erased) = match self.db.replay(who)? {
            Some(first_try) => first_try,
            None => {
                let (user, shared) = self.db.read(|reader| -> Result<_> {
                    let user = find(reader, &request.user)?;
                    Ok((user.key, shared_by(reader, &user.name)?))
                })?;
                let (gone, kept) = shared.split_at(if request.shared { shared.len() } else { 0 });
                if request.shared {
                    self.erase_shared(who, &request.user, gone)?;
                }
                self.db.commit(who, "erase_user", |writer| {
                    let (tokens, grants) = self.revoke_all(writer, user)?;
                    let parts = writer.private_parts(user)?;
                    let counts = writer.project_counts(&ProjectSet::Only(parts.clone()))?;
                    let erased = ErasedUser {
                        user: request.user.clone(),
                        tokens,
                        grants,
                        private_memories: counts.iter().map(|own| own.live + own.trashed).sum(),
                        shared_memories: gone.len() as u64,
                        shared_memories_kept: kept.len() as u64,
                    };
                    writer.remove_user(user)?;
                    writer.set_audit_subject(&request.user);
                    let task = NewTask::new(Work::PurgeUser(user), parts, erased.private_memories);
                    Ok((self.tasks.begin(writer, who, task)?, erased))
                })?
            }
        };
        self.tasks.finish(started)?;
        self.db.scrub();
        Ok(erased)
    }

    /// Returns how many tokens and how many grants there were.
    fn revoke_all(&self, writer: &Writer<'_>, user: UserKey) -> Result<(usize, usize)> {
        let (mut tokens, mut grants) = (writer.tokens()?, writer.grants(self.db.now())?);
        tokens.retain(|token| token.user == Some(user));
        grants.retain(|grant| grant.terms.binding.as_ref().is_some_and(|own| own.user == user));
        tokens.iter().try_for_each(|token| writer.remove_token(&token.name).map(drop))?;
        grants.iter().try_for_each(|grant| writer.remove_grant(grant.id))?;
        Ok((tokens.len(), grants.len()))
    }

    /// This is not part of the call's stored reply, since doing it again finds nothing more to erase.
    fn erase_shared(&self, who: &Principal, name: &str, memories: &[SelectedMemory]) -> Result<()> {
        let task = NewTask::on(Work::Purge, memories, self.tasks.list_memories(memories)?);
        let started = self.db.store.write(|writer| -> Result<_> {
            let started = self.tasks.begin(writer, who, task)?;
            writer.append_audit(who.audit_event("purge_all"), self.db.now())?;
            Ok(started)
        })?;
        self.tasks.finish(started)?;
        let mut paging = Paging::first(SESSION_BATCH);
        loop {
            let mut sessions =
                self.db.read(|reader| reader.sessions(&ProjectSet::default(), None, paging))?;
            let Some(last) = sessions.last() else { return Ok(()) };
            paging.after.row = last.row;
            sessions.retain(|session| session.fields.by.user.as_deref() == Some(name));
            self.db
                .store
                .write_each(sessions, |writer, session| writer.delete_session(&session))?;
        }
    }
}

fn find(reader: &Reader<'_>, name: &str) -> Result<User> {
    reader.user_named(name)?.filter(|user| user.key != UserKey::OWNER).ok_or_else(|| {
        Error::not_found(format!(
            "No user is named {}. `lorekeep user list` shows them.",
            quoted(name)
        ))
    })
}

fn shared_by(reader: &Reader<'_>, name: &str) -> Result<Vec<SelectedMemory>> {
    let filter =
        Filter { labels: vec![vec![Label::facet(Facet::User, name)]], ..Filter::default() };
    let labelled = reader.candidates(&filter)?.selected(State::All)?;
    let (keys, mut own) = (Vec::from_iter(labelled.iter().map(|memory| memory.key)), Vec::new());
    // A label ignores case, and a user's name does not.
    reader.each_memory(&keys, |record| {
        let Provenance { user, token, device, .. } = &record.memory.created_by;
        // The owner's own saves bear their login name, which a user may have too.
        let is_the_owners =
            token.as_deref().is_some_and(|token| [PAIRING_TOKEN, PASSWORD].contains(&token))
                && device.as_deref() != Some(MIRROR_DEVICE);
        if user.as_deref() == Some(name) && !is_the_owners {
            own.push(SelectedMemory::from(&record));
        }
        Ok::<_, Error>(())
    })?;
    Ok(own)
}
