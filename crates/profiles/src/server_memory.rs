//! The tools of the official MCP memory server. Each observation is a memory about its entity.

use std::collections::{HashMap, HashSet};

use lorekeep_server::profile::{Answer, Document, Profile};
use lorekeep_types::Shape::{Items, List};
use lorekeep_types::requests::as_word;
use lorekeep_types::{Edge, Entity, Error, Memory, Result, SaveStatus, Shape, former, limits};
use serde_json::{Value, json};

use crate::call::{Call, items, parsed, text};
use crate::graph::{Graph, is_same, relation_of, type_of};

const RELATIONS: Shape = Items(params!(from, to, relationType));
const HITS_BY_MEANING: usize = 10;

pub(super) const PROFILE: &Profile = &Profile {
    name: "server-memory",
    server_name: "memory-server",
    tools: tools! {
        create_entities(entities: Items(params!(name, entityType, observations: List))) Adds [Read, Write]
            "Add entities to the knowledge graph. One that it has already is left as it is." => create_entities;
        create_relations(relations: RELATIONS) Adds [Read, Write] "Relate entities. Word each relation in the active voice." => create_relations;
        add_observations(observations: Items(params!(entityName, contents: List))) Adds [Read, Write]
            "Add what you have learnt of entities that exist." => add_observations;
        delete_entities(entityNames: List) Removes [Read, Write, Delete] "Delete entities, with their observations and relations." => delete_entities;
        delete_observations(deletions: Items(params!(entityName, observations: List))) Removes [Read, Delete]
            "Delete these observations of these entities." => delete_observations;
        delete_relations(relations: RELATIONS) Removes [Read, Write, Delete] "Delete relations." => delete_relations;
        read_graph() Reads [Read] "Read the whole graph." => |call| Ok(whole(Known::read(call)?.part(None)));
        search_nodes(query) Reads [Read] "Find entities by name, type or observation, in those words or others." => search_nodes;
        open_nodes(names: List) Reads [Read] "Read these entities, and their relations." => open_nodes;
    },
    documents: Some(&[Document {
        uri: "memory://knowledge-graph",
        mime_type: "application/json",
        text: |engine, who| {
            Ok(whole(Known::read(&Call::new(engine, who.clone(), &[])?)?.part(None)).text)
        },
    }]),
    ..Profile::EMPTY
};

struct Known {
    graph: Graph,
    /// They are listed under their entities' names in lower case, oldest first.
    observations: HashMap<String, Vec<Memory>>,
}

impl Known {
    fn read(call: &Call<'_>) -> Result<Self> {
        let mut observations = HashMap::<_, Vec<_>>::new();
        for memory in call.all(json!({}))? {
            for name in &memory.text.about {
                observations.entry(name.to_lowercase()).or_default().push(memory.clone());
            }
        }
        Ok(Self { graph: call.graph()?, observations })
    }

    fn of(&self, entity: &Entity) -> impl Iterator<Item = &Memory> {
        let names = [&entity.name].into_iter().chain(&entity.aliases);
        names.filter_map(|name| self.observations.get(&name.to_lowercase())).flatten()
    }

    /// The end of a relation need not be an entity there, while here it becomes one.
    fn was_created(&self, entity: &Entity) -> bool {
        entity.entity_type != "concept"
            || !entity.properties.is_empty()
            || self.of(entity).next().is_some()
    }

    fn named(&self, name: &Value) -> Option<&Entity> {
        self.graph.named(text(name)).filter(|entity| self.was_created(entity))
    }

    /// These entities, or all, with the relations that touch them.
    fn part(&self, chosen: Option<HashSet<i64>>) -> Value {
        let is_chosen = |id| chosen.as_ref().is_none_or(|chosen| chosen.contains(&id));
        let is_shown = |entity: &&Entity| is_chosen(entity.id) && self.was_created(entity);
        let entities = self.graph.entities.iter().filter(is_shown).map(|entity| {
            let observations = Vec::from_iter(self.of(entity).map(|memory| &memory.text.content));
            json!({"name": entity.name, "entityType": type_of(entity), "observations": observations})
        });
        let touches = |edge: &&Edge| is_chosen(edge.from_id) || is_chosen(edge.to_id);
        let shown = |edge: &Edge| json!({"from": edge.from, "to": edge.to, "relationType": relation_of(edge)});
        let relations = self.graph.edges.iter().filter(touches).map(shown);
        json!({"entities": Vec::from_iter(entities), "relations": Vec::from_iter(relations)})
    }
}

fn whole(graph: Value) -> Answer {
    Answer { text: format!("{graph:#}"), structured: Some(graph) }
}

fn listed(name: &str, items: Vec<Value>) -> Answer {
    Answer { structured: Some(json!({name: items})), ..Value::from(items).into() }
}

fn deleted(what: &str) -> Answer {
    let text = format!("{what} deleted successfully");
    Answer { structured: Some(json!({"success": true, "message": text})), text }
}

/// Returns those that are new.
fn observe(call: &Call<'_>, entity: &Entity, contents: &Value) -> Result<Vec<Value>> {
    let contents =
        Vec::from_iter(items(contents).iter().filter(|content| !text(content).trim().is_empty()));
    let mut added = Vec::new();
    for contents in contents.chunks(limits::BATCH) {
        let memory = |content| json!({"content": content, "title": entity.name, "about": [entity.name], "project": entity.project});
        let batch = parsed(json!({"memories": Vec::from_iter(contents.iter().map(memory))}))?;
        let saves = call.engine.memories().remember_all(&call.who, batch)?;
        let new =
            saves.iter().zip(contents).filter(|(saved, _)| saved.status == SaveStatus::Created);
        added.extend(new.map(|(_, content)| (*content).clone()));
    }
    Ok(added)
}

fn create_entities(call: &Call<'_>) -> Result<Answer> {
    let (known, mut created) = (Known::read(call)?, Vec::<Value>::new());
    for given in items(&call["entities"]) {
        let (name, sort) = (text(&given["name"]), text(&given["entityType"]));
        if known.named(&given["name"]).is_none()
            && !created.iter().any(|other| is_same(text(&other["name"]), name))
        {
            let entity = call.track(name, sort, json!({former::SPELLING: sort}))?;
            observe(call, &entity, &given["observations"])?;
            created.push(given.clone());
        }
    }
    Ok(listed("entities", created))
}

fn create_relations(call: &Call<'_>) -> Result<Answer> {
    let mut created = Vec::new();
    for given in items(&call["relations"]) {
        created.extend(call.link_globally(given)?.then(|| given.clone()));
    }
    Ok(listed("relations", created))
}

fn add_observations(call: &Call<'_>) -> Result<Answer> {
    let (known, all) = (Known::read(call)?, items(&call["observations"]));
    let entities = all.iter().map(|given| {
        let name = &given["entityName"];
        let missing = || Error::not_found(format!("Entity with name {} not found", text(name)));
        known.named(name).ok_or_else(missing)
    });
    let results = entities.collect::<Result<Vec<_>>>()?.into_iter().zip(all).map(|(entity, given)| {
        Ok(json!({"entityName": given["entityName"], "addedObservations": observe(call, entity, &given["contents"])?}))
    });
    Ok(listed("results", results.collect::<Result<_>>()?))
}

fn delete_entities(call: &Call<'_>) -> Result<Answer> {
    let known = Known::read(call)?;
    for name in items(&call["entityNames"]) {
        let Some(entity) = known.graph.named(text(name)) else { continue };
        // An observation that is also about another entity must not be deleted with this one.
        let mut own = known.of(entity).filter(|memory| memory.text.about.len() == 1);
        own.try_for_each(|memory| call.forget(memory, Some("Its entity was deleted")).map(drop))?;
        call.delete_entity(&known.graph, entity)?;
    }
    Ok(deleted("Entities"))
}

fn delete_observations(call: &Call<'_>) -> Result<Answer> {
    let known = Known::read(call)?;
    for given in items(&call["deletions"]) {
        let is_meant = |memory: &&Memory| {
            items(&given["observations"]).iter().any(|content| *content == memory.text.content)
        };
        let Some(entity) = known.named(&given["entityName"]) else { continue };
        for memory in known.of(entity).filter(is_meant) {
            let is_another = |name: &&String| name.to_lowercase() != entity.name.to_lowercase();
            let others: Vec<_> = memory.text.about.iter().filter(is_another).collect();
            // An observation that is also about another entity is kept for that one.
            if others.is_empty() || others.len() == memory.text.about.len() {
                call.forget(memory, None)?;
            } else {
                let request = parsed(json!({"id": memory.id, "about": others}))?;
                call.engine.memories().revise(&call.who, request)?;
            }
        }
    }
    Ok(deleted("Observations"))
}

fn delete_relations(call: &Call<'_>) -> Result<Answer> {
    let graph = call.graph()?;
    let is_meant = |edge: &&Edge| {
        items(&call["relations"]).iter().any(|given| {
            is_same(text(&given["from"]), &edge.from)
                && is_same(text(&given["to"]), &edge.to)
                && as_word(text(&given["relationType"])) == edge.relation
        })
    };
    graph.edges.iter().filter(is_meant).try_for_each(|edge| call.unlink(&graph, edge))?;
    Ok(deleted("Relations"))
}

/// Searches by meaning only if nothing has those very letters, so that an old query finds what it
/// always did.
fn search_nodes(call: &Call<'_>) -> Result<Answer> {
    let (known, query) = (Known::read(call)?, call.text("query").to_lowercase());
    let has_it = |entity: &&Entity| {
        let observations = known.of(entity).map(|memory| memory.text.content.as_str());
        let mut texts = [entity.name.as_str(), type_of(entity)].into_iter().chain(observations);
        texts.any(|text| text.to_lowercase().contains(&query))
    };
    let entities = known.graph.entities.iter().filter(|entity| known.was_created(entity));
    let mut chosen: HashSet<_> = entities.filter(has_it).map(|entity| entity.id).collect();
    if chosen.is_empty() {
        let found = call.search(json!({}), HITS_BY_MEANING)?;
        let names = found.iter().flat_map(|found| &found.memory.text.about);
        chosen.extend(names.filter_map(|name| Some(known.graph.named(name)?.id)));
    }
    Ok(whole(known.part(Some(chosen))))
}

fn open_nodes(call: &Call<'_>) -> Result<Answer> {
    let known = Known::read(call)?;
    let chosen =
        items(&call["names"]).iter().filter_map(|name| Some(known.named(name)?.id)).collect();
    Ok(whole(known.part(Some(chosen))))
}
