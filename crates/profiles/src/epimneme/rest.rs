//! Epimneme's REST routes, but for those under `/admin`.

use lorekeep_server::profile::Route;
use lorekeep_types::Shape::{Flag, Items, List, Object, OneOf, Share, Time};

use super::values::{DIRECTION, ENTITY_KIND, KIND, TIER};
use super::{bundle, entities, memories, projects};
use crate::tables::NUMBER;

type Params = &'static [lorekeep_types::Param];

const MEMORY: Params = params!(content; kind: KIND, project, subject, tags: List, confidence: Share, supersedes, related_to: List, session_id);
const ENTITY: Params = params!(name, kind: ENTITY_KIND; project, properties: Object);
const RELATIONSHIP: Params = params!(from_entity, relation, to_entity);

pub(super) const ROUTES: &[Route] = routes! {
    POST "/api/sessions/start" (; project, task, tier: TIER) [Read, Write] => bundle::start;
    POST "/api/sessions/end" (session_id, summary; handoff) [Read, Write] => bundle::end;
    POST "/api/memories" (content; kind: KIND, project, subject, tags: List, confidence: Share, supersedes, related_to: List, session_id) [Write] => memories::save;
    GET "/api/memories/search" (query; project, kind: KIND, tags: List, limit: NUMBER, offset: NUMBER, deep: Flag, reference_date: Time) [Read] => memories::search;
    GET "/api/memories/recent" (; project, kind: KIND, since: Time, limit: NUMBER, offset: NUMBER) [Read] => memories::recent;
    PUT "/api/memories/{id}" (id, content; subject, tags: List, confidence: Share) [Read, Write] => memories::update;
    GET "/api/memories/{id}/versions" (id) [Read] => memories::versions;
    DELETE "/api/memories/{id}" (id; reason, hard: Flag) [Read, Delete] => memories::forget;
    POST "/api/memories/{id}/pin" (id) [Read, Write] => |call| memories::pin(call, true);
    POST "/api/memories/{id}/unpin" (id) [Read, Write] => |call| memories::pin(call, false);
    GET "/api/projects" () [Read] => projects::list;
    POST "/api/projects" (name; description, path, persistent_memories: Flag) [Read, Write] => projects::create;
    GET "/api/projects/{project}/status" (project) [Read, Stats] => projects::status;
    POST "/api/projects/{project}/persistent" (project) [Read, Write] => |call| projects::set_persistent(call, true);
    DELETE "/api/projects/{project}/persistent" (project) [Read, Write] => |call| projects::set_persistent(call, false);
    GET "/api/entities" (; project, kind, limit: NUMBER, offset: NUMBER) [Read] => entities::list;
    POST "/api/entities" (name, kind: ENTITY_KIND; project, properties: Object) [Read, Write] => entities::track;
    POST "/api/entities/relate" (from_entity, relation, to_entity) [Read, Write] => entities::relate;
    DELETE "/api/entities/{entity}" (entity) [Read, Write, Delete] => entities::delete;
    GET "/api/entities/{entity}/explore" (entity; depth: NUMBER, direction: DIRECTION, project) [Read] => entities::explore;
    GET "/api/graph/entities" (; project, limit: NUMBER) [Read] => entities::graph;
    GET "/api/graph/similarity" (; project, limit: NUMBER, threshold: Share) [Read] => entities::similarity;
    POST "/api/bulk/memories" (memories: Items(MEMORY); project, session_id) [Write] => memories::save_all;
    POST "/api/bulk/entities" (entities: Items(ENTITY)) [Read, Write] => |call| entities::each(call, "entities", entities::track);
    POST "/api/bulk/relationships" (relationships: Items(RELATIONSHIP)) [Read, Write] => |call| entities::each(call, "relationships", entities::relate);
    POST "/api/bulk/import" (directory; mode: OneOf(&["project", "chat"]), project) [] => memories::import_command;
    GET "/api/stats" () [Read, Stats] => projects::stats;
    GET "/api/stats/detailed" () [Read, Stats] => projects::stats;
    GET "/api/activity" (; since: NUMBER, types: List, project, limit: NUMBER) [Read] => projects::activity;
};
