//! Every operation, for REST, MCP and the command line.

use std::sync::LazyLock;

use axum::http::Method;
use lorekeep_engine::{Engine, Principal};
use lorekeep_types::Permission::{Delete, Read, Stats, Write};
use lorekeep_types::requests::ById;
use lorekeep_types::{BatchSaved, Error, Memory, Result, RevokedToken, SignInLink, Tokens};

use super::operation::{Entry, Operation};
use crate::auth::browser::HOME;
use crate::profile::Effect::{Adds, AddsAnew, Reads, Removes};

impl Operation {
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Operation>> = LazyLock::new(operations);
        &ALL
    }

    pub fn of_tool(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|operation| operation.tool.is_some_and(|tool| tool.name == name))
    }
}

/// Each entry has an id, a method, a path, a summary and what to run. Methods of [`Entry`] may follow.
macro_rules! table {
    ($($group:literal {
        $($id:ident: $method:ident $path:literal $summary:literal
            => $call:expr $(, $option:ident($($argument:expr),*))*;)+
    })+) => {
        vec![$($(
            Entry::new($call)$(.$option($($argument),*))*
                .into_operation(($group, stringify!($id)), (Method::$method, $path), $summary)
        ),+),+]
    };
}

fn operations() -> Vec<Operation> {
    table! {
        "Memories" {
            remember: POST "/memories" "Save a memory"
                => |engine, who, request| engine.memories().remember(who, request),
                tool("remember", Adds, &[Write],
                    "Save a fact, decision, preference, procedure or lesson for later conversations.");
            remember_all: POST "/memories/batch" "Save many memories in order, or none of them"
                => |engine, who, batch| Ok(BatchSaved { results: engine.memories().remember_all(who, batch)? });
            recall: POST "/search" "Search by meaning and keyword; with no query, list the latest"
                => |engine, who, request| engine.recall().search(who, request),
                budget(|request| &mut request.budget),
                tool("recall", Reads, &[Read],
                    "Search saved memories by meaning and keyword.");
            list_memories: GET "/memories" "List whole memories, latest first"
                => |engine, who, request| engine.memories().list(who, request);
            list_ties: GET "/ties" "List what ties a project's memories to its code, for a client to check"
                => |engine, who, request| engine.memories().ties(who, request);
            get_memory: GET "/memories/{id}" "Read a memory that is not in the trash"
                => outside_trash;
            inspect: GET "/memories/{id}/inspect" "Read a memory with its versions and links, also from the trash"
                => |engine, who, request| engine.memories().inspect(who, request),
                paged(),
                tool("inspect", Reads, &[Read],
                    "Read one memory in full, with its versions.");
            revise: PATCH "/memories/{id}" "Change a memory, as a new version"
                => |engine, who, request| engine.memories().revise(who, request),
                tool("revise", Adds, &[Read, Write],
                    "Change a memory, or close a task. Fields are as in remember; the rest stay.");
            forget: DELETE "/memories/{id}" "Move a memory to the trash"
                => |engine, who, request| engine.memories().forget(who, request),
                tool("forget", Removes, &[Delete],
                    "Move a memory to the trash.");
            tag_all: POST "/memories/bulk-tag" "Change the tags of all memories that pass a filter"
                => |engine, who, request| engine.memories().tag_all(who, request);
            delete_all: POST "/memories/bulk-delete" "Move all memories that pass a filter to the trash, or erase them"
                => |engine, who, request| engine.memories().delete_all(who, request);
        }
        "History" {
            versions: GET "/memories/{id}/versions" "List a memory's versions, oldest first"
                => |engine, who, request| engine.memories().versions(who, request);
            undelete: POST "/memories/{id}/undelete" "Bring a memory back from the trash"
                => |engine, who, request| engine.memories().undelete(who, request);
            purge: POST "/memories/{id}/purge" "Erase a memory and its versions for good"
                => |engine, who, request| engine.memories().purge(who, request);
        }
        "Mirrors" {
            list_mirrored: GET "/mirror" "List the id and the version of each memory that belongs in a project's mirror"
                => |engine, who, request| engine.memories().manifest(who, request);
            mirror: POST "/mirror" "Take in what the files of a mirror say, or none of it"
                => |engine, who, request| engine.memories().mirror(who, request);
        }
        "Sessions" {
            start_session: POST "/sessions" "Start a session, and get a briefing"
                => |engine, who, request| engine.sessions().start(who, request),
                budget(|request| &mut request.budget),
                tool("session_start", AddsAnew, &[Read],
                    "Call first, for a briefing on the project, task and path.");
            end_session: POST "/sessions/end" "End a session with a summary and a handoff"
                => |engine, who, request| engine.sessions().end(who, request),
                tool("session_end", Adds, &[Write],
                    "Call when you stop, to leave a summary and a handoff.");
            briefing: GET "/briefing" "Get a briefing without starting a session"
                => |engine, who, request| engine.sessions().briefing(who, request),
                budget(|request| &mut request.budget);
            list_sessions: GET "/sessions" "List sessions, newest first"
                => |engine, who, request| engine.sessions().list(who, request);
            get_session: GET "/sessions/{session}" "Read a session"
                => |engine, who, request| engine.sessions().get(who, request);
            delete_session: DELETE "/sessions/{session}" "Erase a session's record; its summary and handoff stay"
                => |engine, who, request| engine.sessions().delete(who, request);
        }
        "Reports" {
            report: POST "/reports" "Say what a client has shown its agent, and what it has found in its working tree"
                => |engine, who, request| engine.reports().take(who, request);
            list_session_logs: GET "/session-logs" "List the logs of what agents were shown and what they saved"
                => |engine, who, request| engine.reports().logs(who, request);
            get_session_log: GET "/session-logs/{log}" "Read what one conversation was shown and what it saved"
                => |engine, who, request| engine.reports().log(who, request);
            list_findings: GET "/findings" "List the memories whose code was last found changed, moved or gone"
                => |engine, who, request| engine.reports().findings(who, request);
            reopen_finding: POST "/findings/{id}/reopen" "Take back that a memory with a finding still holds"
                => |engine, who, request| engine.reports().reopen_finding(who, request);
            list_folders: GET "/linked-folders" "List the linked folders, as their machines last reported them"
                => |engine, who, ()| engine.reports().folders(who);
            report_folder: POST "/linked-folders" "Say how the sync of a linked folder went"
                => |engine, who, request| engine.reports().take_folder(who, request);
            forget_folder: DELETE "/linked-folders/{folder}" "Take a folder off that list; it stays linked"
                => |engine, who, request| engine.reports().forget_folder(who, request);
        }
        "Graph" {
            relate: POST "/graph" "Track an entity, add or remove an edge, or merge two entities"
                => |engine, who, request| engine.graph().relate(who, request),
                tool("relate", Adds, &[Read, Write],
                    "Record an edge between entities, or with only from, an entity.");
            explore: GET "/graph" "Walk from an entity; with none, list the best connected"
                => |engine, who, request| engine.graph().explore(who, request),
                budget(|request| &mut request.budget),
                tool("explore", Reads, &[Read],
                    "Walk the graph from an entity, with the memories of each.");
            list_entities: GET "/entities" "List entities, newest first"
                => |engine, who, request| engine.graph().entities(who, request);
            get_entity: GET "/entities/{entity}" "Read an entity"
                => |engine, who, request| engine.graph().entity(who, request);
            edit_entity: PATCH "/entities/{entity}" "Rename an entity, or change its type, aliases or properties"
                => |engine, who, request| engine.graph().edit_entity(who, request);
            delete_entity: DELETE "/entities/{entity}" "Erase an entity and its edges; memories about it stay"
                => |engine, who, request| engine.graph().delete_entity(who, request);
        }
        "Conflicts" {
            list_conflicts: GET "/conflicts" "List near-duplicates and likely contradictions, newest first"
                => |engine, who, request| engine.conflicts().list(who, request);
            resolve_conflict: POST "/conflicts/{conflict}/resolve" "Say which side of a conflict holds"
                => |engine, who, request| engine.conflicts().resolve(who, request);
            reopen_conflict: POST "/conflicts/{conflict}/reopen" "Take back what was said of a conflict"
                => |engine, who, request| engine.conflicts().reopen(who, request);
        }
        "Insights" {
            insights: GET "/insights" "Get the persona, reflections and open conflicts; with a query, why it is believed"
                => |engine, who, request| engine.insights().ask(who, request),
                budget(|request| &mut request.budget),
                tool("insights", Reads, &[Read],
                    "Persona, reflections and open conflicts. With query, why we believe it.");
            list_beliefs: GET "/beliefs" "List facts and traits"
                => |engine, who, request| engine.insights().beliefs(who, request);
            get_belief: GET "/beliefs/{belief}" "Read a fact or a trait, with its evidence and history"
                => |engine, who, request| engine.insights().belief(who, request);
            judge_belief: PATCH "/beliefs/{belief}" "Correct or dismiss a fact or a trait"
                => |engine, who, request| engine.insights().judge_belief(who, request);
            list_reflections: GET "/reflections" "List the reflections that maintenance has made, newest first"
                => |engine, who, request| engine.insights().reflections(who, request);
            judge_reflection: PATCH "/reflections/{reflection}" "Correct or dismiss a reflection"
                => |engine, who, request| engine.insights().judge_reflection(who, request);
        }
        "Projects" {
            list_projects: GET "/projects" "List projects"
                => |engine, who, ()| engine.projects().list(who);
            create_project: POST "/projects" "Create a project"
                => |engine, who, request| engine.projects().create(who, request);
            get_project: GET "/projects/{project}" "Read a project"
                => |engine, who, request| engine.projects().get(who, request);
            edit_project: PATCH "/projects/{project}" "Rename or describe a project, or mark it persistent"
                => |engine, who, request| engine.projects().edit(who, request);
            merge_project: POST "/projects/{project}/merge" "Move all of a project into another"
                => |engine, who, request| engine.projects().merge(who, request);
            delete_project: DELETE "/projects/{project}" "Move a project to the trash with all it holds, or erase it"
                => |engine, who, request| engine.projects().delete(who, request);
            restore_project: POST "/projects/{project}/restore" "Bring a project back from the trash"
                => |engine, who, request| engine.projects().restore(who, request);
        }
        "Maintenance" {
            maintain: POST "/maintenance" "Run maintenance now, or preview it"
                => |engine, who, request| engine.maintenance().run(who, request);
            list_runs: GET "/maintenance/runs" "List the runs that changed something, newest first"
                => |engine, who, request| engine.maintenance().runs(who, request);
            get_run: GET "/maintenance/runs/{run}" "Read what a run changed, and why"
                => |engine, who, request| engine.maintenance().read_run(who, request);
            undo_run: POST "/maintenance/runs/{run}/undo" "Undo a run, but for what has changed since"
                => |engine, who, request| engine.maintenance().undo_run(who, request);
            list_supersessions: GET "/maintenance/supersessions" "List the memories that maintenance has superseded"
                => |engine, who, request| engine.maintenance().supersessions(who, request);
            undo_supersessions: POST "/maintenance/supersessions/undo" "Release memories that maintenance has superseded"
                => |engine, who, request| engine.maintenance().undo_supersessions(who, request);
            list_policies: GET "/policies" "List the retention policies"
                => |engine, who, ()| engine.maintenance().policies(who);
            create_policy: POST "/policies" "Have maintenance trash idle memories, or empty the trash"
                => |engine, who, request| engine.maintenance().create_policy(who, request);
            delete_policy: DELETE "/policies/{policy}" "Delete a retention policy"
                => |engine, who, request| engine.maintenance().delete_policy(who, request);
        }
        "Access" {
            list_tokens: GET "/tokens" "List tokens, without their secrets"
                => |engine, who, ()| Ok(Tokens { tokens: engine.tokens().list(who)? });
            create_token: POST "/tokens" "Create a token, whose secret is shown this once"
                => |engine, who, request| engine.tokens().create(who, request);
            rotate_token: POST "/tokens/{name}/rotate" "Replace a token's secret"
                => |engine, who, request| engine.tokens().rotate(who, request);
            revoke_token: DELETE "/tokens/{name}" "Delete a token"
                => |engine, who, request| engine.tokens().revoke(who, request).map(|info| RevokedToken { info });
            list_users: GET "/users" "List the users who can have private memories, newest first"
                => |engine, who, request| engine.users().list(who, request);
            erase_user: DELETE "/users/{user}" "Erase a user's private memories, tokens and grants for good"
                => |engine, who, request| engine.users().erase(who, request);
            list_grants: GET "/grants" "List what OAuth clients have been allowed"
                => |engine, who, ()| engine.oauth().grants(who);
            revoke_grant: DELETE "/grants/{grant}" "End an OAuth client's access"
                => |engine, who, request| engine.oauth().revoke_grant(who, request);
            create_link: POST "/ui/links" "Make a one-time link that signs a browser in as the caller"
                => sign_in_link;
            get_defaults: GET "/defaults" "Read the user and device of a connection that names none"
                => |engine, who, ()| engine.defaults().get(who);
            set_defaults: PATCH "/defaults" "Set the user and device of a connection that names none"
                => |engine, who, request| engine.defaults().set(who, request);
            activity: GET "/activity" "List what was done in the token's projects, newest first"
                => |engine, who, request| engine.audit().activity(who, request);
            audit: GET "/audit" "List sign-ins, writes, deletes and admin actions, newest first"
                => |engine, who, request| engine.audit().list(who, request);
            verify_audit: GET "/audit/verify" "Check that no entry of the audit log was changed or removed"
                => |engine, who, ()| engine.audit().verify(who);
        }
        "Server" {
            stats: GET "/stats" "Count memories, also by kind, tag, source or date"
                => |engine, who, request| engine.status().stats(who, request),
                tool("status", Reads, &[Stats],
                    "Counts, projects, pending work and health.");
            check_store: GET "/check" "Read the whole store, and fail if any of it is damaged"
                => |engine, who, ()| engine.status().check_store(who);
            backfill: POST "/embeddings/backfill" "Queue every memory that lacks vectors"
                => |engine, who, ()| engine.status().backfill_embeddings(who);
            backfill_llm: POST "/llm/backfill" "Queue all that the LLM has not read, and retry what has failed"
                => |engine, who, ()| engine.status().backfill_llm(who);
        }
        "Backups" {
            back_up: POST "/backups" "Make a backup in the server's backup folder"
                => |engine, who, ()| engine.backups().create(who);
            list_backups: GET "/backups" "List the backups, newest first"
                => |engine, who, ()| engine.backups().list(who);
            delete_backup: DELETE "/backups/{backup}" "Delete a backup"
                => |engine, who, request| engine.backups().delete(who, request);
            import: POST "/import" "Add records of an export; what the store has is left as it is"
                => |engine, who, request| engine.transfer().import(who, request);
        }
    }
}

fn sign_in_link(engine: &Engine, who: &Principal, (): ()) -> Result<SignInLink> {
    let (code, expires) = engine.access().create_link(who)?;
    let code = String::from_iter(form_urlencoded::byte_serialize(code.as_bytes()));
    Ok(SignInLink { path: format!("{HOME}/enter?code={code}"), expires })
}

fn outside_trash(engine: &Engine, who: &Principal, request: ById) -> Result<Memory> {
    let memory = engine.memories().get(who, request)?;
    let Some(time) = memory.deleted_at else { return Ok(memory) };
    Err(Error::not_found(format!(
        "The memory {} was moved to the trash at {time:.0}. inspect still shows it, and undelete brings it back.",
        memory.id
    )))
}
