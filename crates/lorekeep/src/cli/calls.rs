//! The commands that are each one call of the REST API. Their flags come from its arguments.

use anyhow::{Result, bail};
use clap::{Arg, ArgAction, ArgMatches};
use lorekeep_server::Operation;
use lorekeep_types::requests::{Export, Request};
use lorekeep_types::{Object, Param, Shape, quoted};
use serde_json::Value;

use crate::config::SETTINGS;
use crate::output::Format;

struct Spec {
    /// One word, or a group and a word.
    name: &'static str,
    operation: &'static str,
    /// The arguments that are given by position. One that ends in `...` takes all further words.
    positions: &'static [&'static str],
    /// A command that is one use of a wider operation has its own help, and may imply a flag.
    special: Option<(&'static str, Option<&'static str>)>,
}

const fn spec(
    name: &'static str,
    operation: &'static str,
    positions: &'static [&'static str],
) -> Spec {
    Spec { name, operation, positions, special: None }
}

const GROUPS: [(&str, &str); 14] = [
    ("bulk", "Tag or delete many memories at once"),
    ("session", "Start, end and list sessions"),
    ("entity", "Manage the entities of the graph"),
    ("conflict", "Review near-duplicates and likely contradictions"),
    ("belief", "Review the facts and traits that were read from memories"),
    ("reflection", "Review reflections"),
    ("llm", "Manage the work of the LLM"),
    ("project", "Manage projects"),
    ("maintenance", "Run maintenance, and read or undo what it has done"),
    ("policy", "Manage retention policies"),
    ("token", "Manage the tokens of HTTP clients"),
    ("user", "List and erase users"),
    ("grant", "Manage the access of OAuth clients"),
    ("audit", "Read and check the audit log"),
];

const SPECS: &[Spec] = &[
    spec("remember", "remember", &["content..."]),
    spec("recall", "recall", &["query..."]),
    spec("list", "list_memories", &[]),
    spec("inspect", "inspect", &["id"]),
    spec("revise", "revise", &["id", "content..."]),
    spec("history", "versions", &["id"]),
    spec("forget", "forget", &["id"]),
    spec("undelete", "undelete", &["id"]),
    spec("purge", "purge", &["id"]),
    spec("bulk tag", "tag_all", &[]),
    spec("bulk delete", "delete_all", &[]),
    spec("briefing", "briefing", &["task..."]),
    spec("session start", "start_session", &["task..."]),
    spec("session end", "end_session", &["summary..."]),
    spec("session list", "list_sessions", &[]),
    spec("session show", "get_session", &["session"]),
    spec("session logs", "list_session_logs", &[]),
    spec("session log", "get_session_log", &["log"]),
    spec("session delete", "delete_session", &["session"]),
    spec("relate", "relate", &["from", "relation", "to"]),
    spec("explore", "explore", &["entity"]),
    spec("entity list", "list_entities", &[]),
    spec("entity show", "get_entity", &["entity"]),
    spec("entity edit", "edit_entity", &["entity"]),
    spec("entity merge", "relate", &["from", "to"])
        .special("Merge an entity into another that is the same thing", Some("merge")),
    spec("entity delete", "delete_entity", &["entity"]),
    spec("conflict list", "list_conflicts", &[]),
    spec("conflict resolve", "resolve_conflict", &["conflict", "keep"]),
    spec("conflict reopen", "reopen_conflict", &["conflict"]),
    spec("insights", "insights", &["query..."]),
    spec("belief list", "list_beliefs", &[]),
    spec("belief show", "get_belief", &["belief"]),
    spec("belief correct", "judge_belief", &["belief", "object..."]),
    spec("belief dismiss", "judge_belief", &["belief"])
        .special("Set a fact or a trait aside as misread", Some("dismissed")),
    spec("reflection list", "list_reflections", &[]),
    spec("reflection correct", "judge_reflection", &["reflection", "text..."]),
    spec("reflection dismiss", "judge_reflection", &["reflection"])
        .special("Set a reflection aside", Some("dismissed")),
    spec("llm backfill", "backfill_llm", &[]),
    spec("project list", "list_projects", &[]),
    spec("project create", "create_project", &["name"]),
    spec("project show", "get_project", &["project"]),
    spec("project edit", "edit_project", &["project"]),
    spec("project rename", "edit_project", &["project", "name"])
        .special("Rename a project; the old name keeps working", None),
    spec("project merge", "merge_project", &["project", "into"]),
    spec("project delete", "delete_project", &["project"]),
    spec("project restore", "restore_project", &["project"]),
    spec("maintain", "maintain", &[]),
    spec("maintenance run", "maintain", &[]),
    spec("maintenance list", "list_runs", &[]),
    spec("maintenance show", "get_run", &["run"]),
    spec("maintenance undo", "undo_run", &["run"]),
    spec("maintenance superseded", "list_supersessions", &[]),
    spec("maintenance release", "undo_supersessions", &[]),
    spec("policy list", "list_policies", &[]),
    spec("policy create", "create_policy", &[]),
    spec("policy delete", "delete_policy", &["policy"]),
    spec("backup list", "list_backups", &[]),
    spec("backup delete", "delete_backup", &["backup"]),
    spec("token create", "create_token", &["name"]),
    spec("token list", "list_tokens", &[]),
    spec("token rotate", "rotate_token", &["name"]),
    spec("token revoke", "revoke_token", &["name"]),
    spec("user list", "list_users", &[]),
    spec("user erase", "erase_user", &["user"]),
    spec("grant list", "list_grants", &[]),
    spec("grant revoke", "revoke_grant", &["grant"]),
    spec("audit list", "audit", &[]),
    spec("audit verify", "verify_audit", &[]),
    spec("activity", "activity", &[]),
    spec("stats", "stats", &[]),
];

/// These commands keep working, but the help shows only their present names.
const FORMER_NAMES: [&str; 1] = ["maintain"];

/// The words after the first of a text that is given as several.
const REST: &str = "further words";
const JSON: &str = "print json";

pub(crate) struct Call {
    pub(crate) operation: &'static Operation,
    pub(crate) arguments: Object,
    pub(crate) format: Format,
}

/// Only the command that is run gets its arguments, since a hook waits for every start.
pub(super) fn add_to(root: clap::Command) -> clap::Command {
    let single = SPECS.iter().filter(|spec| !spec.name.contains(' '));
    let single = single.map(|spec| spec.command(spec.name).hide(FORMER_NAMES.contains(&spec.name)));
    let groups = GROUPS.map(|(name, about)| {
        clap::Command::new(name).about(about).subcommand_required(true).arg_required_else_help(true)
    });
    root.subcommands(single.chain(groups).map(|command| command.defer(complete)))
        .mut_subcommand("backup", |command| command.defer(complete))
        .mut_subcommand("export", |command| command.defer(with_filters))
}

fn with_filters(export: clap::Command) -> clap::Command {
    let filter = |param| flag(Arg::new(id(param)).help(help(param)).help_heading("Filters"), param);
    export.args(Export::params().iter().map(filter))
}

/// Reads the filters of `export`.
pub(super) fn filters(matches: &ArgMatches) -> Object {
    let given = |param: &Param| {
        Some((
            param.name.to_owned(),
            argument(param, matches.get_many::<String>(&id(param))?.map(String::as_str).collect()),
        ))
    };
    Export::params().iter().filter_map(given).collect()
}

fn argument(param: &Param, values: Vec<&str>) -> Value {
    if matches!(param.shape, Shape::List) { values.into() } else { values.join(" ").into() }
}

fn complete(command: clap::Command) -> clap::Command {
    SPECS.iter().fold(command, |command, spec| match spec.name.split_once(' ') {
        None if spec.name == command.get_name() => spec.with_arguments(command),
        Some((group, word)) if group == command.get_name() => {
            command.subcommand(spec.with_arguments(spec.command(word)))
        }
        _ => command,
    })
}

/// Returns `None` for a command that is not one of these.
pub(super) fn read(root: &ArgMatches) -> Option<Result<Call>> {
    let (first, outer) = root.subcommand()?;
    let (name, matches) = match outer.subcommand() {
        Some((second, inner)) => (format!("{first} {second}"), inner),
        None => (first.to_owned(), outer),
    };
    SPECS.iter().find(|spec| spec.name == name).map(|spec| spec.call(matches))
}

impl Spec {
    const fn special(self, about: &'static str, flag: Option<&'static str>) -> Self {
        Self { special: Some((about, flag)), ..self }
    }

    fn operation(&self) -> &'static Operation {
        let found = Operation::all().iter().find(|operation| operation.id == self.operation);
        found.expect("each command names an operation")
    }

    /// Lists the command's arguments, each with its position if it has one.
    fn params(&self) -> impl Iterator<Item = (Param, Option<usize>)> {
        let position = |param: &Param| {
            self.positions.iter().position(|name| name.trim_end_matches('.') == param.name)
        };
        let params = (self.operation().params)().iter().map(move |param| (*param, position(param)));
        params.filter(|(param, position)| {
            // Paging a memory is for agents, whose replies are limited.
            // The setting of that name gives the zone.
            !["page", "timezone"].contains(&param.name)
                && (self.special.is_none()
                    || position.is_some()
                    || ["project", "take_over"].contains(&param.name))
        })
    }

    fn command(&self, word: &'static str) -> clap::Command {
        let about = self.special.map_or(self.operation().summary, |(about, _)| about);
        clap::Command::new(word).about(about)
    }

    fn with_arguments(&self, mut command: clap::Command) -> clap::Command {
        for (param, position) in self.params() {
            let arg = Arg::new(id(&param)).help(help(&param));
            let Some(position) = position else {
                command = command.arg(flag(arg, &param));
                continue;
            };
            let arg = arg.index(position + 1).value_name(param.name.to_uppercase());
            command = if self.positions[position].ends_with('.') {
                let rest = Arg::new(REST).index(position + 2).action(ArgAction::Append).hide(true);
                command.arg(arg.allow_hyphen_values(true)).arg(rest)
            } else {
                command.arg(arg.required(param.required || self.special.is_some()))
            };
        }
        command.arg(Arg::new(JSON).long("json").help("Print JSON").action(ArgAction::SetTrue))
    }

    fn call(&self, matches: &ArgMatches) -> Result<Call> {
        let mut arguments = Object::new();
        for (param, position) in self.params() {
            let Some(values) = matches.get_many::<String>(&id(&param)) else { continue };
            let mut values: Vec<_> = values.map(String::as_str).collect();
            if position.is_some_and(|position| self.positions[position].ends_with('.')) {
                let rest = matches.get_many::<String>(REST).into_iter().flatten();
                values.extend(rest.map(String::as_str));
                check_is_text(&values)?;
            }
            arguments.insert(param.name.to_owned(), argument(&param, values));
        }
        if let Some((_, Some(flag))) = self.special {
            arguments.insert(flag.to_owned(), true.into());
        }
        let format = Format { json: matches.get_flag(JSON) };
        Ok(Call { operation: self.operation(), arguments, format })
    }
}

/// The prefix keeps an argument apart from a setting of the same name.
fn id(param: &Param) -> String {
    format!("argument {}", param.name)
}

fn help(param: &Param) -> String {
    match param.shape {
        Shape::OneOf(names) => format!("{} [one of: {}]", param.help, names.join(", ")),
        _ if param.name == "content" => format!("{} With -, it is read from stdin.", param.help),
        _ => param.help.to_owned(),
    }
}

fn flag(arg: Arg, param: &Param) -> Arg {
    let is_a_setting = SETTINGS.iter().any(|setting| setting.name == param.name);
    let prefix = if is_a_setting { "by-" } else { "" };
    let arg = arg.long(format!("{prefix}{}", param.name.replace('_', "-")));
    let arg = match param.shape {
        Shape::Flag => arg
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .value_name("BOOL"),
        Shape::List if param.has_sentences() => arg.action(ArgAction::Append).value_name("TEXT"),
        Shape::List => arg.action(ArgAction::Append).value_delimiter(',').value_name("A,B"),
        Shape::Object | Shape::Items(_) => arg.value_name("JSON"),
        Shape::Time => arg.value_name("TIME"),
        Shape::Count(..) | Shape::Share => arg.value_name("NUMBER"),
        Shape::Text | Shape::OneOf(_) => arg.value_name(param.name.to_uppercase()),
    };
    match param.name {
        "tags" => arg.visible_alias("tag"),
        "scopes" => arg.visible_alias("scope").value_name("SCOPES"),
        "projects" => arg.visible_alias("project").value_name("PROJECTS"),
        "cues" => arg.visible_alias("cue"),
        "pinned" => arg.visible_alias("pin"),
        "limit" => arg.short('n'),
        _ => arg,
    }
}

/// One word is text whatever it starts with. With more, `--tgs a` is a mistyped option.
fn check_is_text(words: &[&str]) -> Result<()> {
    if let [first, _, ..] = words
        && first.starts_with("--")
        && !first.contains(' ')
    {
        bail!(
            "{} is not an option; --help lists them. If it is text, put all the text in quotes",
            quoted(first)
        );
    }
    Ok(())
}
