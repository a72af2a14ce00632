//! Calls the engine by JSON, so that tests read like the requests that they stand for.

use lorekeep_engine::Principal;
use lorekeep_types::requests::{
    ById, Inspect, ListRuns, NamedBelief, NamedPolicy, NamedProject, NamedSession, Request, UndoRun,
};
use lorekeep_types::{Error, Result};
use serde_json::{Value, json};

use crate::fixture::Fixture;

fn parsed<R: Request>(arguments: &Value) -> Result<R> {
    R::parse(arguments.clone())
}

impl Fixture {
    pub(crate) fn try_call(&self, operation: &str, arguments: Value) -> Result<Value> {
        self.try_call_as(&self.who, operation, arguments)
    }

    pub(crate) fn try_call_as(
        &self,
        who: &Principal,
        operation: &str,
        arguments: Value,
    ) -> Result<Value> {
        let (engine, given) = (&self.engine, &arguments);
        let id = || parsed::<ById>(given).map(|ById(id)| id);
        let project = || parsed::<NamedProject>(given).map(|NamedProject(name)| name);
        Ok(match operation {
            "remember" => json!(engine.remember(who, parsed(given)?)?),
            "recall" => json!(engine.recall(who, &parsed(given)?)?),
            "get" => json!(engine.memory(who, &id()?)?),
            "inspect" => {
                let Inspect { id, version, .. } = parsed(given)?;
                json!(engine.inspect(who, &id, version)?)
            }
            "versions" => json!(engine.versions(who, &parsed(given)?)?.versions),
            "revise" => json!(engine.revise(who, &parsed(given)?)?),
            "forget" => json!(engine.forget(who, &parsed(given)?)?),
            "undelete" => json!(engine.undelete(who, id()?)?),
            "purge" => json!(engine.purge(who, &parsed(given)?)?),
            "list" => json!(engine.list(who, &parsed(given)?)?),
            "tag_all" => json!(engine.tag_all(who, &parsed(given)?)?),
            "delete_all" => json!(engine.delete_all(who, &parsed(given)?)?),
            "start" => json!(engine.start_session(who, &parsed(given)?)?),
            "end" => json!(engine.end_session(who, &parsed(given)?)?),
            "briefing" => json!(engine.briefing(who, &parsed(given)?)?),
            "sessions" => json!(engine.sessions(who, &parsed(given)?)?.sessions),
            "session" => json!(engine.session(who, &parsed::<NamedSession>(given)?.0)?),
            "relate" => json!(engine.relate(who, &parsed(given)?)?),
            "explore" => json!(engine.explore(who, &parsed(given)?)?),
            "entities" => json!(engine.entities(who, &parsed(given)?)?.entities),
            "import" => json!(engine.import(who, parsed(given)?)?),
            "edit_entity" => json!(engine.edit_entity(who, parsed(given)?)?),
            "delete_entity" => json!(engine.delete_entity(who, &parsed(given)?)?),
            "conflicts" => json!(engine.conflicts(who, &parsed(given)?)?.conflicts),
            "resolve" => json!(engine.resolve_conflict(who, &parsed(given)?)?),
            "projects" => json!(engine.projects(who)?),
            "create_project" => json!(engine.create_project(who, parsed(given)?)?),
            "edit_project" => json!(engine.edit_project(who, parsed(given)?)?),
            "merge_project" => json!(engine.merge_project(who, &parsed(given)?)?),
            "delete_project" => json!(engine.delete_project(who, &parsed(given)?)?),
            "restore_project" => json!(engine.restore_project(who, &project()?)?),
            "maintain" => json!(engine.maintain(who, &parsed(given)?)?),
            "runs" => json!(engine.runs(who, parsed::<ListRuns>(given)?.0)?.runs),
            "run" => json!(engine.run(who, &parsed(given)?)?),
            "undo" => json!(engine.undo_run(who, parsed::<UndoRun>(given)?.0)?),
            "supersessions" => {
                json!(engine.supersessions(who, parsed::<ListRuns>(given)?.0)?.supersessions)
            }
            "undo_supersessions" => json!(engine.undo_supersessions(who, &parsed(given)?)?),
            "policies" => json!(engine.policies(who)?.policies),
            "create_policy" => json!(engine.create_policy(who, parsed(given)?)?),
            "delete_policy" => json!(engine.delete_policy(who, parsed::<NamedPolicy>(given)?.0)?),
            "insights" => json!(engine.insights(who, &parsed(given)?)?),
            "beliefs" => json!(engine.beliefs(who, &parsed(given)?)?),
            "belief" => json!(engine.belief(who, parsed::<NamedBelief>(given)?.0)?),
            "judge_belief" => json!(engine.judge_belief(who, &parsed(given)?)?),
            "reflections" => json!(engine.reflections(who, &parsed(given)?)?.reflections),
            "judge_reflection" => json!(engine.judge_reflection(who, &parsed(given)?)?),
            "backfill_llm" => json!(engine.backfill_llm(who)?),
            "audit" => json!(engine.audit(who, &parsed(given)?)?),
            "activity" => json!(engine.activity(who, &parsed(given)?)?),
            "stats" => json!(engine.stats(who, &parsed(given)?)?),
            other => panic!("no operation is named {other}"),
        })
    }

    #[track_caller]
    pub(crate) fn call(&self, operation: &str, arguments: Value) -> Value {
        self.try_call(operation, arguments).unwrap()
    }

    #[track_caller]
    pub(crate) fn refusal(&self, operation: &str, arguments: Value) -> Error {
        self.try_call(operation, arguments).expect_err("should be refused")
    }

    /// The statements, in order of the alphabet.
    #[track_caller]
    pub(crate) fn believed(&self, filter: Value) -> Vec<String> {
        sorted(each(&self.call("beliefs", filter)["beliefs"], "statement"))
    }

    /// The contents, latest first.
    #[track_caller]
    pub(crate) fn listed(&self, filter: Value) -> Vec<String> {
        each(&self.call("list", filter)["memories"], "content")
    }
}

/// One field of each item, as text.
#[track_caller]
pub(crate) fn each(items: &Value, field: &str) -> Vec<String> {
    let text =
        |item: &Value| item[field].as_str().map_or_else(|| item[field].to_string(), str::to_owned);
    items.as_array().unwrap().iter().map(text).collect()
}

pub(crate) fn sorted(mut texts: Vec<String>) -> Vec<String> {
    texts.sort();
    texts
}
