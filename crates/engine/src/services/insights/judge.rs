//! Corrects and dismisses beliefs and reflections. A correction is a memory like any other, so it
//! has an author and versions, and forgetting it takes it back.

use itertools::Itertools;
use lorekeep_store::{Reader, Record, StoredClaim, StoredReflection, Writer};
use lorekeep_types::requests::{
    BeliefState, Correction, JudgeBelief, JudgeReflection, NamedBelief, Remember, Request, Sort,
};
use lorekeep_types::{
    Belief, Claim, Error, GLOBAL, Kind, Permission, Reflection, Result, limits, quoted,
};
use serde_json::json;

use super::service::InsightService;
use crate::base::Principal;
use crate::domain::view::View;

impl InsightService<'_> {
    /// Returns the belief as it then stands, or the one that corrects it.
    pub fn judge_belief(&self, who: &Principal, request: JudgeBelief) -> Result<Belief> {
        who.require_read_and(Permission::Write)?;
        let (id, verdict) = (request.belief, request.verdict()?);
        if let Correction::Correct(object) = verdict {
            return self.correct_belief(who, id, object);
        }
        self.db.commit(who, "judge_belief", |writer| {
            self.set_dismissed(writer, who, id, verdict == Correction::Dismiss)
        })?;
        self.belief(who, NamedBelief { belief: id })
    }

    fn set_dismissed(
        &self,
        writer: &Writer<'_>,
        who: &Principal,
        id: i64,
        is_dismissed: bool,
    ) -> Result<()> {
        self.with_belief(writer, who, id, |_, belief, _| {
            let mut claims = belief.evidence.iter();
            Ok(claims.try_for_each(|claim| writer.set_dismissed(claim, is_dismissed))?)
        })
    }

    fn correct_belief(&self, who: &Principal, id: i64, object: &str) -> Result<Belief> {
        let (old, evidence, (whole, partial)) = self.db.read(|reader| {
            self.with_belief(reader, who, id, |view, belief, all| {
                let notes = notes_behind(view, &belief.evidence)?;
                Ok((view.present_belief(belief, all)?, belief.evidence.clone(), notes))
            })
        })?;
        let [subject, predicate] =
            [&old.subject, &old.predicate].map(|part| part.as_deref().unwrap_or_default());
        let instead_of = old.object.as_deref().filter(|old| *old != object);
        // Whoever corrects it, it stays the belief of the user who spoke.
        let is_of_the_user = evidence.iter().any(|stored| stored.claim.is_of_the_user());
        let user = evidence.iter().rev().find_map(|stored| stored.user.as_ref());
        let named =
            match user.filter(|user| is_of_the_user && Some(user.as_str()) != who.user_name()) {
                Some(another) => subject.replacen(Claim::USER, another, 1),
                None => subject.to_owned(),
            };
        let correction = Remember::parse(json!({
            "content": format!("{named} {predicate} {object}"),
            "metadata": is_of_the_user.then(|| json!({Claim::CORRECTS_USER: user})),
            "kind": if old.sort == Sort::Trait { Kind::Preference } else { Kind::Fact },
            "project": old.project.as_deref().unwrap_or(GLOBAL),
            "audience": evidence.last().map(|stored| stored.project.audience()),
            "path": evidence.last().and_then(|stored| stored.path.as_ref()),
            "supersedes": instead_of.map(|_| Vec::from_iter(whole.iter().map(|note| &note.memory.id))),
            "details": {"subject": subject, "predicate": predicate, "object": object, "instead_of": instead_of},
        }))?;
        let saved = self.memories.remember(who, correction)?;
        let new = self.db.commit(who, "judge_belief", |writer| {
            // Evidence that is dated in the future does not give way by itself.
            if instead_of.is_some()
                && self.with_belief(writer, who, id, |view, belief, _| {
                    Ok(belief.state(view.now) != BeliefState::Past)
                })?
            {
                self.set_dismissed(writer, who, id, true)?;
            }
            let (key, now) = (who.find(writer, &saved.id)?.key, self.db.now());
            for note in partial.iter().filter(|note| instead_of.is_some() && note.key != key) {
                writer.cast_doubt((note.key, key), now)?;
            }
            let claim = writer.claims(&who.visible(), now).of(&[key])?.pop();
            let claim = claim.ok_or_else(|| {
                let id = quoted(saved.id.as_str());
                Error::conflict(format!("The correction was saved as {id}, and is gone again."))
            })?;
            writer.set_dismissed(&claim, false)?;
            Ok::<_, Error>(claim.id)
        })?;
        self.belief(who, NamedBelief { belief: new })
    }

    /// Returns the reflection as it then stands, or the one that corrects it.
    pub fn judge_reflection(
        &self,
        who: &Principal,
        request: JudgeReflection,
    ) -> Result<Reflection> {
        who.require_read_and(Permission::Write)?;
        let (id, verdict, now) = (request.reflection, request.verdict()?, self.db.now());
        let find = |reader: &Reader<'_>| {
            reader.reflection(id, now)?.filter(|stored| who.sees(stored.project)).ok_or_else(|| {
                Error::not_found(format!(
                    "No reflection has the id {id}. Its evidence may have changed; list them again."
                ))
            })
        };
        let set_dismissed = |is_dismissed| {
            self.db.commit(who, "judge_reflection", |writer| {
                let stored = StoredReflection { is_dismissed, ..find(writer)? };
                writer.update_reflection(&stored)?;
                View::new(writer, &who.visible(), now).reflection(stored)
            })
        };
        let Correction::Correct(text) = verdict else {
            return set_dismissed(verdict == Correction::Dismiss);
        };
        let (project, old) = self.db.read(|reader| -> Result<_> {
            let stored = find(reader)?;
            Ok((stored.project, View::new(reader, &who.visible(), now).reflection(stored)?))
        })?;
        let evidence: Vec<_> = old.evidence.iter().map(|evidence| &evidence.id).collect();
        let correction = Remember::parse(json!({
            "content": text, "title": old.topic, "kind": Kind::Reflection,
            "project": old.project.as_deref().unwrap_or(GLOBAL), "audience": project.audience(), "details": {"evidence": evidence},
        }))?;
        let saved = self.memories.remember(who, correction)?;
        set_dismissed(true)?;
        self.db.read(|reader| {
            View::new(reader, &who.parts_of([project]), now)
                .saved_reflection(who.find(reader, &saved.id)?)
        })
    }
}

/// Returns the notes that say nothing but these claims, which a correction supersedes, and then those
/// that say more, on which it only casts doubt.
fn notes_behind(view: View<'_>, claims: &[StoredClaim]) -> Result<(Vec<Record>, Vec<Record>)> {
    let claims =
        Vec::from_iter(claims.iter().rev().filter(|stored| !stored.is_message).take(limits::TAGS));
    let notes = view.reader.memories(claims.iter().map(|stored| stored.memory).unique())?;
    let all = view.claims().of(&Vec::from_iter(notes.iter().map(|note| note.key)))?;
    Ok(notes.into_iter().partition(|note| {
        let own = Vec::from_iter(all.iter().filter(|stored| stored.memory == note.key));
        matches!(own[..], [only] if only.claim.quote.len() >= note.memory.text.content.trim().len())
    }))
}
