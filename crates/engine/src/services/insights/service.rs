//! Defines the service, and lists beliefs and reflections.

use lorekeep_search::facts::ContentStems;
use lorekeep_store::{Reader, StoredClaim};
use lorekeep_types::requests::{Cursor, ListBeliefs, ListReflections, NamedBelief, Sort};
use lorekeep_types::{Belief, Beliefs, Error, Permission, Reflections, Result};

use crate::base::{Database, Principal};
use crate::domain::beliefs::InferredBelief;
use crate::domain::view::View;
use crate::services::memories::MemoryService;
use crate::services::recall::RecallService;

const BATCH_SIZE: usize = 200;
/// A filter that few claims pass gets a short page and a cursor, not a long wait.
const MAX_BATCHES: usize = 25;

pub struct InsightService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) memories: MemoryService<'a>,
    pub(crate) recall: RecallService<'a>,
}

impl InsightService<'_> {
    pub fn beliefs(&self, who: &Principal, request: ListBeliefs) -> Result<Beliefs> {
        let (paging, subject) = (request.paging, request.subject.as_deref().map(ContentStems::of));
        let is_wanted = |StoredClaim { claim, .. }: &StoredClaim| {
            let sort = if claim.is_trait { Sort::Trait } else { Sort::Fact };
            let is_named =
                |name: &ContentStems| name.share_in(&ContentStems::of(&claim.subject)) == 1.0;
            request.sort.is_none_or(|asked| asked == sort) && subject.as_ref().is_none_or(is_named)
        };
        View::read(self.db, who, request.project.as_deref(), |view| {
            let (mut beliefs, mut before) = (Vec::new(), paging.after.row);
            for _ in 0..MAX_BATCHES {
                let mut claims =
                    view.claims().page(request.sort == Some(Sort::Trait), before, BATCH_SIZE)?;
                let Some(last) = claims.last().map(|last| last.id) else {
                    return Ok(Beliefs { beliefs, next_cursor: None });
                };
                claims.retain(is_wanted);
                let all = view.infer_beliefs(&[], &claims)?;
                for stored in &claims {
                    // Each belief is listed once, at the newest of its claims.
                    let is_here = |belief: &&InferredBelief| {
                        belief.evidence.iter().map(|own| own.id).max() == Some(stored.id)
                            && belief.state(view.now) == request.state
                    };
                    let here: Vec<_> = all.iter().filter(is_here).collect();
                    if !here.is_empty() && beliefs.len() >= paging.limit {
                        return Ok(page(beliefs, stored.id + 1));
                    }
                    for belief in here {
                        beliefs.push(view.present_belief(belief, &all)?);
                    }
                }
                before = last;
            }
            Ok(page(beliefs, before))
        })
    }

    pub fn belief(&self, who: &Principal, request: NamedBelief) -> Result<Belief> {
        who.require(Permission::Read)?;
        let id = request.belief;
        self.db.read(|reader| {
            self.with_belief(reader, who, id, |view, belief, all| view.present_belief(belief, all))
        })
    }

    /// The id of any of its claims finds a belief.
    pub(super) fn with_belief<T>(
        &self,
        reader: &Reader<'_>,
        who: &Principal,
        id: i64,
        visit: impl FnOnce(View<'_>, &InferredBelief, &[InferredBelief]) -> Result<T>,
    ) -> Result<T> {
        let now = self.db.now();
        let absent = || {
            Error::not_found(format!(
                "No belief has the id {id}. Its evidence may have changed; list them again."
            ))
        };
        let claim = reader.claims(&who.visible(), now).with_id(id)?.ok_or_else(absent)?;
        let projects = who.readable_from(claim.project);
        let view = View::new(reader, &projects, now).shown_to(who);
        let all = view.infer_beliefs(&[], std::slice::from_ref(&claim))?;
        visit(view, all.iter().rfind(|belief| belief.rests_on(&claim)).ok_or_else(absent)?, &all)
    }

    pub fn reflections(&self, who: &Principal, request: ListReflections) -> Result<Reflections> {
        View::read(self.db, who, request.project.as_deref(), |view| {
            let (View { reader, projects, now, .. }, paging) = (view, request.paging);
            let rows = (paging.after.row, paging.fetched());
            let mut stored = reader.reflections(projects, request.dismissed, rows, now)?;
            let next_cursor = paging.cut(&mut stored, |last| Cursor { order: 0, row: last.id });
            let reflections = stored.into_iter().map(|stored| view.reflection(stored));
            Ok(Reflections { reflections: reflections.collect::<Result<_>>()?, next_cursor })
        })
    }
}

fn page(beliefs: Vec<Belief>, before: i64) -> Beliefs {
    Beliefs { beliefs, next_cursor: Some(Cursor { order: 0, row: before }.to_string()) }
}
