//! Every operation of the REST API.

use axum::http::Method;
use lorekeep_engine::{Engine, Principal};
use lorekeep_types::requests::{
    ById, Inspect, ListRuns, NamedBackup, NamedBelief, NamedGrant, NamedPolicy, NamedProject,
    NamedSession, NamedToken, UndoRun,
};
use lorekeep_types::{BatchSaved, Error, Memory, Result, Tokens};

use super::Operation;
use crate::budget::fitted;

pub(super) fn operations() -> Vec<Operation> {
    let groups = [
        ("Memories", memories()),
        ("History", history()),
        ("Sessions", sessions()),
        ("Graph", graph()),
        ("Conflicts", conflicts()),
        ("Insights", insights()),
        ("Projects", projects()),
        ("Maintenance", maintenance()),
        ("Access", access()),
        ("Server", server()),
        ("Backups", backups()),
    ];
    let in_group = |(group, operations): (_, Vec<_>)| {
        operations.into_iter().map(move |operation| Operation { group, ..operation })
    };
    groups.into_iter().flat_map(in_group).collect()
}

/// Each entry is an id, a method and a path, a summary, and what to run.
macro_rules! table {
    ($($id:ident: $method:ident $path:literal $summary:literal => $run:expr;)+) => {
        vec![$(Operation::new(stringify!($id), (Method::$method, $path), $summary, $run)),+]
    };
}

fn memories() -> Vec<Operation> {
    table! {
        remember: POST "/memories" "Save a memory" => Engine::remember;
        remember_all: POST "/memories/batch" "Save many memories in order, or none of them"
            => |engine, who, batch| Ok(BatchSaved { results: engine.remember_all(who, batch)? });
        recall: POST "/search" "Search by meaning and keyword; with no query, list the latest"
            => |engine, who, request| Ok(fitted(engine.recall(who, &request)?, request.budget));
        list_memories: GET "/memories" "List whole memories, latest first"
            => |engine, who, request| engine.list(who, &request);
        get_memory: GET "/memories/{id}" "Read a memory that is not in the trash" => outside_trash;
        inspect: GET "/memories/{id}/inspect" "Read a memory with its versions and links, also from the trash"
            => |engine, who, request: Inspect| engine.inspect(who, &request.id, request.version);
        revise: PATCH "/memories/{id}" "Change a memory, as a new version"
            => |engine, who, request| engine.revise(who, &request);
        forget: DELETE "/memories/{id}" "Move a memory to the trash"
            => |engine, who, request| engine.forget(who, &request);
        tag_all: POST "/memories/bulk-tag" "Change the tags of all memories that pass a filter"
            => |engine, who, request| engine.tag_all(who, &request);
        delete_all: POST "/memories/bulk-delete" "Move all memories that pass a filter to the trash, or erase them"
            => |engine, who, request| engine.delete_all(who, &request);
    }
}

fn history() -> Vec<Operation> {
    table! {
        versions: GET "/memories/{id}/versions" "List a memory's versions, oldest first"
            => |engine, who, request| engine.versions(who, &request);
        undelete: POST "/memories/{id}/undelete" "Bring a memory back from the trash"
            => |engine, who, ById(id)| engine.undelete(who, id);
        purge: POST "/memories/{id}/purge" "Erase a memory and its versions for good"
            => |engine, who, request| engine.purge(who, &request);
    }
}

fn sessions() -> Vec<Operation> {
    table! {
        start_session: POST "/sessions" "Start a session, and get a briefing"
            => |engine, who, request| Ok(fitted(engine.start_session(who, &request)?, request.budget));
        end_session: POST "/sessions/end" "End a session with a summary and a handoff"
            => |engine, who, request| engine.end_session(who, &request);
        briefing: GET "/briefing" "Get a briefing without starting a session"
            => |engine, who, request| Ok(fitted(engine.briefing(who, &request)?, request.budget));
        list_sessions: GET "/sessions" "List sessions, newest first"
            => |engine, who, request| engine.sessions(who, &request);
        get_session: GET "/sessions/{session}" "Read a session"
            => |engine, who, NamedSession(id)| engine.session(who, &id);
        delete_session: DELETE "/sessions/{session}" "Erase a session's record; its summary and handoff stay"
            => |engine, who, NamedSession(id)| engine.delete_session(who, &id);
    }
}

fn graph() -> Vec<Operation> {
    table! {
        relate: POST "/graph" "Track an entity, add or remove an edge, or merge two entities"
            => |engine, who, request| engine.relate(who, &request);
        explore: GET "/graph" "Walk from an entity; with none, list the best connected"
            => |engine, who, request| Ok(fitted(engine.explore(who, &request)?, request.budget));
        list_entities: GET "/entities" "List entities, newest first"
            => |engine, who, request| engine.entities(who, &request);
        get_entity: GET "/entities/{entity}" "Read an entity"
            => |engine, who, request| engine.entity(who, &request);
        edit_entity: PATCH "/entities/{entity}" "Rename an entity, or change its type, aliases or properties"
            => Engine::edit_entity;
        delete_entity: DELETE "/entities/{entity}" "Erase an entity and its edges; memories about it stay"
            => |engine, who, request| engine.delete_entity(who, &request);
    }
}

fn conflicts() -> Vec<Operation> {
    table! {
        list_conflicts: GET "/conflicts" "List near-duplicates and likely contradictions, newest first"
            => |engine, who, request| engine.conflicts(who, &request);
        resolve_conflict: POST "/conflicts/{conflict}/resolve" "Say which side of a conflict holds"
            => |engine, who, request| engine.resolve_conflict(who, &request);
    }
}

fn insights() -> Vec<Operation> {
    table! {
        insights: GET "/insights" "Get the persona, reflections and open conflicts; with a query, why it is believed"
            => |engine, who, request| Ok(fitted(engine.insights(who, &request)?, request.budget));
        list_beliefs: GET "/beliefs" "List facts and traits" => |engine, who, request| engine.beliefs(who, &request);
        get_belief: GET "/beliefs/{belief}" "Read a fact or a trait, with its evidence and history"
            => |engine, who, NamedBelief(id)| engine.belief(who, id);
        judge_belief: PATCH "/beliefs/{belief}" "Correct or dismiss a fact or a trait"
            => |engine, who, request| engine.judge_belief(who, &request);
        list_reflections: GET "/reflections" "List the reflections that maintenance has made, newest first"
            => |engine, who, request| engine.reflections(who, &request);
        judge_reflection: PATCH "/reflections/{reflection}" "Correct or dismiss a reflection"
            => |engine, who, request| engine.judge_reflection(who, &request);
    }
}

fn projects() -> Vec<Operation> {
    table! {
        list_projects: GET "/projects" "List projects" => |engine, who, ()| engine.projects(who);
        create_project: POST "/projects" "Create a project" => Engine::create_project;
        get_project: GET "/projects/{project}" "Read a project"
            => |engine, who, NamedProject(name)| engine.project(who, &name);
        edit_project: PATCH "/projects/{project}" "Rename or describe a project, or mark it persistent"
            => Engine::edit_project;
        merge_project: POST "/projects/{project}/merge" "Move all of a project into another"
            => |engine, who, request| engine.merge_project(who, &request);
        delete_project: DELETE "/projects/{project}" "Move a project to the trash with all it holds, or erase it"
            => |engine, who, request| engine.delete_project(who, &request);
        restore_project: POST "/projects/{project}/restore" "Bring a project back from the trash"
            => |engine, who, NamedProject(name)| engine.restore_project(who, &name);
    }
}

fn maintenance() -> Vec<Operation> {
    table! {
        maintain: POST "/maintenance" "Run maintenance now, or preview it"
            => |engine, who, request| engine.maintain(who, &request);
        list_runs: GET "/maintenance/runs" "List the runs that changed something, newest first"
            => |engine, who, ListRuns(paging)| engine.runs(who, paging);
        get_run: GET "/maintenance/runs/{run}" "Read what a run changed, and why"
            => |engine, who, request| engine.run(who, &request);
        undo_run: POST "/maintenance/runs/{run}/undo" "Undo a run, but for what has changed since"
            => |engine, who, UndoRun(run)| engine.undo_run(who, run);
        list_supersessions: GET "/maintenance/supersessions" "List the memories that maintenance has superseded"
            => |engine, who, ListRuns(paging)| engine.supersessions(who, paging);
        undo_supersessions: POST "/maintenance/supersessions/undo" "Release memories that maintenance has superseded"
            => |engine, who, request| engine.undo_supersessions(who, &request);
        list_policies: GET "/policies" "List the retention policies" => |engine, who, ()| engine.policies(who);
        create_policy: POST "/policies" "Have maintenance trash idle memories, or empty the trash"
            => Engine::create_policy;
        delete_policy: DELETE "/policies/{policy}" "Delete a retention policy"
            => |engine, who, NamedPolicy(id)| engine.delete_policy(who, id);
    }
}

fn server() -> Vec<Operation> {
    table! {
        stats: GET "/stats" "Count memories, also by kind, tag, source or date"
            => |engine, who, request| engine.stats(who, &request);
        check_store: GET "/check" "Read the whole store, and fail if any of it is damaged"
            => |engine, who, ()| engine.check_store(who);
        backfill: POST "/embeddings/backfill" "Queue every memory that lacks vectors"
            => |engine, who, ()| engine.backfill_embeddings(who);
        backfill_llm: POST "/llm/backfill" "Queue all that the LLM has not read, and retry what has failed"
            => |engine, who, ()| engine.backfill_llm(who);
    }
}

fn access() -> Vec<Operation> {
    table! {
        list_tokens: GET "/tokens" "List tokens, without their secrets"
            => |engine, who, ()| Ok(Tokens { tokens: engine.tokens(who)? });
        create_token: POST "/tokens" "Create a token, whose secret is shown this once" => Engine::create_token;
        rotate_token: POST "/tokens/{name}/rotate" "Replace a token's secret"
            => |engine, who, NamedToken(name)| engine.rotate_token(who, &name);
        revoke_token: DELETE "/tokens/{name}" "Delete a token"
            => |engine, who, NamedToken(name)| engine.revoke_token(who, &name);
        list_grants: GET "/grants" "List what OAuth clients have been allowed" => |engine, who, ()| engine.grants(who);
        revoke_grant: DELETE "/grants/{grant}" "End an OAuth client's access"
            => |engine, who, NamedGrant(id)| engine.revoke_grant(who, id);
        create_link: POST "/ui/links" "Make a one-time link that signs a browser in as the caller" => crate::ui::link;
        get_defaults: GET "/defaults" "Read the user and device of a connection that names none"
            => |engine, who, ()| engine.defaults(who);
        set_defaults: PATCH "/defaults" "Set the user and device of a connection that names none" => Engine::set_defaults;
        activity: GET "/activity" "List what was done in the token's projects, newest first"
            => |engine, who, request| engine.activity(who, &request);
        audit: GET "/audit" "List sign-ins, writes, deletes and admin actions, newest first"
            => |engine, who, request| engine.audit(who, &request);
        verify_audit: GET "/audit/verify" "Check that no entry of the audit log was changed or removed"
            => |engine, who, ()| engine.verify_audit(who);
    }
}

fn backups() -> Vec<Operation> {
    table! {
        back_up: POST "/backups" "Make a backup in the server's backup folder" => |engine, who, ()| engine.back_up(who);
        list_backups: GET "/backups" "List the backups, newest first" => |engine, who, ()| engine.backups(who);
        delete_backup: DELETE "/backups/{backup}" "Delete a backup"
            => |engine, who, NamedBackup(name)| engine.delete_backup(who, &name);
        import: POST "/import" "Add records of an export; what the store has is left as it is"
            => Engine::import;
    }
}

fn outside_trash(engine: &Engine, who: &Principal, ById(id): ById) -> Result<Memory> {
    let memory = engine.memory(who, &id)?;
    match memory.deleted_at {
        Some(time) => Err(Error::not_found(format!(
            "The memory {id} was moved to the trash at {time:.0}. inspect still shows it, and undelete brings it back."
        ))),
        None => Ok(memory),
    }
}
