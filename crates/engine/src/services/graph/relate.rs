//! Tracks entities, adds and removes edges, and merges entities.

use jiff::Timestamp;
use lorekeep_store::{
    EntityFields, ProjectKey, ProjectSet, StoredEdge, StoredEntity, Work, Writer,
};
use lorekeep_types::requests::{Link, Relate};
use lorekeep_types::{
    Audience, EdgeChange, Error, Kind, Object, Permission, Related, Result, quoted,
};

use super::present::{no_such_entity, present_edge, present_entity};
use super::service::{GraphService, merge_properties, save};
use crate::base::Principal;
use crate::domain::projects::{Target, key_of};
use crate::domain::tasks::NewTask;

impl GraphService<'_> {
    pub fn relate(&self, who: &Principal, request: Relate) -> Result<Related> {
        who.require_read_and(Permission::Write)?;
        let only_adds = matches!(request.link()?, None | Some(Link::Add { .. }));
        if !only_adds {
            who.require(Permission::Delete)?;
        }
        let (request, masked) = self.masker.mask(request);
        let (merge, related) = self.db.commit(who, "relate", |writer| {
            let target = Target::to_write(writer, who, request.project.as_deref(), None)?;
            let (mut notes, now) =
                (Vec::from_iter(target.creation_note(writer, who)?), self.db.now());
            let project = key_of(target.register(writer, now)?.as_ref());
            let default = Audience::default_for(Kind::Fact, project.is_global());
            let project =
                writer.register_part(project, who.private_to(request.audience, default)?)?;
            let readable = who.referable_from(project);
            let mut graph = GraphEdit { writer, project, readable, now, created: Vec::new() };
            let Relate { from, entity_type, aliases, properties, .. } = &request;
            let from = if only_adds { graph.find_or_add(from)? } else { graph.find(from)? };
            let mut from = graph.describe(from, entity_type.as_deref(), aliases, properties)?;
            let mut merge = None;
            let edge = match request.link()? {
                None => None,
                Some(Link::Add { relation, to, to_type, properties }) => {
                    let to = graph.find_or_add(to)?;
                    let to = graph.describe(to, to_type, &[], &Object::new())?;
                    from = graph.find(&from.fields.name)?;
                    let (edge, change) = graph.add_edge(&from, relation, &to, properties)?;
                    Some((present_edge(&edge, &from, &to), change))
                }
                Some(Link::Remove { relation, to }) => {
                    let to = graph.find(to)?;
                    let edge = graph.remove_edge(&from, relation, &to)?;
                    Some((present_edge(&edge, &from, &to), EdgeChange::Removed))
                }
                Some(Link::MergeInto(into)) => {
                    notes.push(format!("{} is merged into it.", quoted(&from.fields.name)));
                    let mut into = graph.find(into)?;
                    if from.key != into.key {
                        graph.check_mergeable(&from, &into)?;
                        let work = Work::MergeEntity { from: from.key, into: into.key };
                        let task = NewTask::new(work, vec![project], 0);
                        merge = Some(self.tasks.begin(writer, who, task)?);
                        into.absorb(from);
                        from = into;
                    }
                    None
                }
            };
            notes.extend(masked.note());
            let (edge, edge_change) = edge.unzip();
            let entity = present_entity(from);
            Ok((merge, Related { entity, edge, edge_change, created: graph.created, notes }))
        })?;
        merge.map(|started| self.tasks.finish(started)).transpose()?;
        Ok(related)
    }
}

/// Edits the graph as it is seen from one project.
struct GraphEdit<'a> {
    writer: &'a Writer<'a>,
    project: ProjectKey,
    readable: ProjectSet,
    now: Timestamp,
    created: Vec<String>,
}

impl GraphEdit<'_> {
    fn named(&self, name: &str) -> Result<Option<StoredEntity>> {
        Ok(self.writer.entities_named(name, &self.readable)?.into_iter().next())
    }

    fn find(&self, name: &str) -> Result<StoredEntity> {
        self.named(name)?
            .map_or_else(|| Err(no_such_entity(self.writer, name, &self.readable)?), Ok)
    }

    fn find_or_add(&mut self, name: &str) -> Result<StoredEntity> {
        if self.named(name)?.is_none() {
            self.writer.add_entity(self.project, &EntityFields::named(name), true, self.now)?;
            self.created.push(name.to_owned());
        }
        self.find(name)
    }

    /// What a project says of a global entity goes to a copy of its own, or all others would read it.
    fn describe(
        &self,
        mut entity: StoredEntity,
        entity_type: Option<&str>,
        aliases: &[String],
        properties: &Object,
    ) -> Result<StoredEntity> {
        let known = entity.fields.clone();
        aliases.iter().for_each(|alias| entity.fields.add_alias(alias));
        entity.fields.entity_type = entity_type.unwrap_or(&known.entity_type).to_owned();
        merge_properties(&mut entity.fields.properties, properties)?;
        if entity.project != self.project && entity.fields != known {
            let fields = EntityFields::named(&known.name);
            let own = self.writer.add_entity(self.project, &fields, true, self.now)?;
            self.writer.repoint_edges(self.project, entity.key, own)?;
            entity = StoredEntity { fields: entity.fields, ..self.find(&known.name)? };
        }
        // A private edge must leave no trace on a shared entity.
        if entity.project.user() == self.project.user() {
            save(self.writer, &mut entity)?;
        }
        Ok(entity)
    }

    fn add_edge(
        &self,
        from: &StoredEntity,
        relation: &str,
        to: &StoredEntity,
        properties: &Object,
    ) -> Result<(StoredEdge, EdgeChange)> {
        let ends = (from.key, relation, to.key);
        let mut known = self.writer.edges_between(ends, &self.readable)?;
        known.retain(|edge| {
            edge.project == self.project
                || (edge.removed_at.is_none() && edge.claim.is_none() && properties.is_empty())
        });
        let known = known.into_iter().min_by_key(|edge| edge.removed_at);
        let exists = known.as_ref().is_some_and(|edge| edge.removed_at.is_none());
        let mut edge = known.unwrap_or_else(|| StoredEdge {
            project: self.project,
            from: from.key,
            to: to.key,
            relation: relation.to_owned(),
            properties: Object::new(),
            created_at: self.now,
            removed_at: None,
            claim: None,
        });
        (edge.removed_at, edge.claim) = (None, None);
        merge_properties(&mut edge.properties, properties)?;
        if edge.project.user() == self.project.user() {
            self.writer.put_edge(&edge)?;
        }
        Ok((edge, if exists { EdgeChange::Exists } else { EdgeChange::Created }))
    }

    fn remove_edge(
        &self,
        from: &StoredEntity,
        relation: &str,
        to: &StoredEntity,
    ) -> Result<StoredEdge> {
        let ends = (from.key, relation, to.key);
        let mut edges = self.writer.edges_between(ends, &self.readable)?;
        if !edges.is_empty() && edges.iter().all(|edge| edge.project != self.project) {
            return Err(self.not_ours("That edge is"));
        }
        edges.retain(|edge| edge.project == self.project);
        for edge in &mut edges {
            edge.removed_at.get_or_insert(self.now);
            // Otherwise the edge would come back with the next memory that claims it.
            edge.claim = None;
            self.writer.put_edge(edge)?;
        }
        edges.pop().ok_or_else(|| {
            let [from, relation, to] = [&from.fields.name, relation, &to.fields.name].map(quoted);
            Error::not_found(format!(
                "There is no edge {relation} from {from} to {to}. explore shows the edges."
            ))
        })
    }

    fn check_mergeable(&self, from: &StoredEntity, into: &StoredEntity) -> Result<()> {
        if from.project != into.project {
            return Err(Error::invalid(format!(
                "Of {} and {}, one is global and one is a project's, or only one is private, so they cannot be merged. Relate \
                 them instead.",
                quoted(&from.fields.name),
                quoted(&into.fields.name)
            )));
        }
        if into.project != self.project {
            return Err(self.not_ours("Those entities are"));
        }
        Ok(())
    }

    fn not_ours(&self, subject: &str) -> Error {
        if self.project.user().is_some() {
            return Error::invalid(format!(
                "{subject} shared with others. If you mean that, pass audience \"shared\"."
            ));
        }
        Error::invalid(format!(
            "{subject} global, and shared by every project. If you mean that, pass project \"global\"."
        ))
    }
}
