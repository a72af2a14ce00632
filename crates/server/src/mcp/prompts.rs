//! The prompts: routines that a person can start by name.

use lorekeep_types::{Object, did_you_mean, quoted};
use rmcp::ErrorData;
use rmcp::model::{GetPromptResult, Prompt, PromptArgument, PromptMessage, Role};

struct Routine {
    name: &'static str,
    description: &'static str,
    steps: &'static str,
}

const ROUTINES: [Routine; 3] = [
    Routine {
        name: "onboard",
        description: "Learn a project, and save what the next agent will need.",
        steps: "Get to know the project, and keep what you learn in Lorekeep.\n\
            1. Call session_start, and note what is known already.\n\
            2. Read the README, the build files and the top of the source tree.\n\
            3. Call remember for each thing that took effort to find out: how to build, test and \
            release (procedure), what was chosen and why (decision), conventions (pattern), and \
            traps in particular files (with path). Pin the two or three that nobody may miss.\n\
            4. Call relate for the main components and how they depend on each other.\n\
            5. Ask me about what the files do not explain, and save my answers.\n\
            6. Call session_end with a summary and a handoff.",
    },
    Routine {
        name: "audit",
        description: "Check what is remembered of a project against how it is now.",
        steps: "Audit what Lorekeep holds on the project.\n\
            1. Call status with the project for an overview.\n\
            2. Call recall with no query for each of the kinds decision, procedure, issue and task.\n\
            3. Check each memory against the code. Call revise on what has drifted, and close \
            issues and tasks that are finished.\n\
            4. Call inspect on anything marked as possibly outdated. Where one memory replaces \
            another, revise it with supersedes.\n\
            5. Tell me what you changed, what is missing, and what you would forget. Forget \
            nothing until I agree.",
    },
    Routine {
        name: "handoff",
        description: "End the session so that another can pick up the work.",
        steps: "Hand this work over to whoever comes next.\n\
            1. Call remember for each decision, lesson or warning of this conversation that is not \
            saved yet.\n\
            2. Close the issues and tasks that are finished, and save the new ones.\n\
            3. Call session_end. In summary, say what was done. In handoff, say what is half done \
            and where, what to do next, and what to beware of, for a reader with no context.",
    },
];

pub(super) fn list() -> Vec<Prompt> {
    let project = PromptArgument::new("project")
        .with_description("Default: the current project.")
        .with_required(false);
    ROUTINES
        .iter()
        .map(|routine| {
            Prompt::new(routine.name, Some(routine.description), Some(vec![project.clone()]))
        })
        .collect()
}

pub(super) fn get(name: &str, arguments: &Object) -> Result<GetPromptResult, ErrorData> {
    let routine = ROUTINES.iter().find(|routine| routine.name == name).ok_or_else(|| {
        let hint = did_you_mean(name, ROUTINES.iter().map(|routine| routine.name));
        ErrorData::invalid_params(format!("No prompt is named {}.{hint}", quoted(name)), None)
    })?;
    let project = arguments
        .get("project")
        .filter(|name| name.as_str().is_some_and(|name| !name.trim().is_empty()));
    // As JSON, so that a name cannot pass for one more step.
    let which = project
        .map(|name| format!("\nIn each call that takes project, pass {name}."))
        .unwrap_or_default();
    let message = PromptMessage::new_text(Role::User, format!("{}{which}", routine.steps));
    Ok(GetPromptResult::new(vec![message]).with_description(routine.description))
}
