//! Calls the engine by JSON, so that tests read like the requests that they stand for.

use lorekeep_engine::Principal;
use lorekeep_types::requests::Request;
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
        Ok(match operation {
            "remember" => json!(engine.memories().remember(who, parsed(given)?)?),
            "recall" => json!(engine.recall().search(who, parsed(given)?)?),
            "get" => json!(engine.memories().get(who, parsed(given)?)?),
            "inspect" => json!(engine.memories().inspect(who, parsed(given)?)?),
            "versions" => json!(engine.memories().versions(who, parsed(given)?)?.versions),
            "revise" => json!(engine.memories().revise(who, parsed(given)?)?),
            "forget" => json!(engine.memories().forget(who, parsed(given)?)?),
            "undelete" => json!(engine.memories().undelete(who, parsed(given)?)?),
            "purge" => json!(engine.memories().purge(who, parsed(given)?)?),
            "list" => json!(engine.memories().list(who, parsed(given)?)?),
            "tag_all" => json!(engine.memories().tag_all(who, parsed(given)?)?),
            "delete_all" => json!(engine.memories().delete_all(who, parsed(given)?)?),
            "start" => json!(engine.sessions().start(who, parsed(given)?)?),
            "end" => json!(engine.sessions().end(who, parsed(given)?)?),
            "briefing" => json!(engine.sessions().briefing(who, parsed(given)?)?),
            "sessions" => json!(engine.sessions().list(who, parsed(given)?)?.sessions),
            "session" => json!(engine.sessions().get(who, parsed(given)?)?),
            "relate" => json!(engine.graph().relate(who, parsed(given)?)?),
            "explore" => json!(engine.graph().explore(who, parsed(given)?)?),
            "entities" => json!(engine.graph().entities(who, parsed(given)?)?.entities),
            "import" => json!(engine.transfer().import(who, parsed(given)?)?),
            "edit_entity" => json!(engine.graph().edit_entity(who, parsed(given)?)?),
            "delete_entity" => json!(engine.graph().delete_entity(who, parsed(given)?)?),
            "conflicts" => json!(engine.conflicts().list(who, parsed(given)?)?.conflicts),
            "resolve" => json!(engine.conflicts().resolve(who, parsed(given)?)?),
            "reopen" => json!(engine.conflicts().reopen(who, parsed(given)?)?),
            "projects" => json!(engine.projects().list(who)?),
            "create_project" => json!(engine.projects().create(who, parsed(given)?)?),
            "edit_project" => json!(engine.projects().edit(who, parsed(given)?)?),
            "merge_project" => json!(engine.projects().merge(who, parsed(given)?)?),
            "delete_project" => json!(engine.projects().delete(who, parsed(given)?)?),
            "restore_project" => json!(engine.projects().restore(who, parsed(given)?)?),
            "maintain" => json!(engine.maintenance().run(who, parsed(given)?)?),
            "runs" => json!(engine.maintenance().runs(who, parsed(given)?)?.runs),
            "run" => json!(engine.maintenance().read_run(who, parsed(given)?)?),
            "undo" => json!(engine.maintenance().undo_run(who, parsed(given)?)?),
            "supersessions" => {
                json!(engine.maintenance().supersessions(who, parsed(given)?)?.supersessions)
            }
            "undo_supersessions" => {
                json!(engine.maintenance().undo_supersessions(who, parsed(given)?)?)
            }
            "policies" => json!(engine.maintenance().policies(who)?.policies),
            "create_policy" => json!(engine.maintenance().create_policy(who, parsed(given)?)?),
            "delete_policy" => json!(engine.maintenance().delete_policy(who, parsed(given)?)?),
            "insights" => json!(engine.insights().ask(who, parsed(given)?)?),
            "beliefs" => json!(engine.insights().beliefs(who, parsed(given)?)?),
            "belief" => json!(engine.insights().belief(who, parsed(given)?)?),
            "judge_belief" => json!(engine.insights().judge_belief(who, parsed(given)?)?),
            "reflections" => json!(engine.insights().reflections(who, parsed(given)?)?.reflections),
            "judge_reflection" => json!(engine.insights().judge_reflection(who, parsed(given)?)?),
            "backfill_llm" => json!(engine.status().backfill_llm(who)?),
            "audit" => json!(engine.audit().list(who, parsed(given)?)?),
            "activity" => json!(engine.audit().activity(who, parsed(given)?)?),
            "stats" => json!(engine.status().stats(who, parsed(given)?)?),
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

    /// Returns the statements in alphabetical order.
    #[track_caller]
    pub(crate) fn believed(&self, filter: Value) -> Vec<String> {
        sorted(each(&self.call("beliefs", filter)["beliefs"], "statement"))
    }

    /// Returns the contents, latest first.
    #[track_caller]
    pub(crate) fn listed(&self, filter: Value) -> Vec<String> {
        each(&self.call("list", filter)["memories"], "content")
    }
}

/// Returns one field of each item, as text.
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
