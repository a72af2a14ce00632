//! The prompts: lists of steps that a person can start by name.

use lorekeep_types::{Object, did_you_mean, quoted};
use rmcp::ErrorData;
use rmcp::model::{GetPromptResult, Prompt, PromptArgument, PromptMessage, Role};

use crate::profile::PromptTemplate;

const PROJECT: &[(&str, bool, &str)] =
    &[("project", false, "In each call that takes project, pass")];

pub(super) const PROMPTS: [PromptTemplate; 4] = [
    PromptTemplate {
        name: "onboard",
        description: "Learn a project, and save what the next agent will need.",
        arguments: PROJECT,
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
    PromptTemplate {
        name: "audit",
        description: "Check what is remembered of a project against how it is now.",
        arguments: PROJECT,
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
    PromptTemplate {
        name: "check",
        description: "Go through the notes whose code has changed, moved or gone.",
        arguments: &[],
        steps: "Bring Lorekeep's notes on this repository up to date with its code.\n\
            1. Take the list of notes below. If there is none, run `lorekeep check` in the repository.\n\
            2. For each note, call inspect, and read the code that it is about as that is now.\n\
            3. If the note is still true, call revise with still_holds. That also gives it the new \
            path of a file that has moved.\n\
            4. If it needs correcting, call revise with the new content.\n\
            5. If it no longer applies, tell me. Forget nothing until I agree.\n\
            6. Tell me how many you confirmed and corrected.",
    },
    PromptTemplate {
        name: "handoff",
        description: "End the session so that another can pick up the work.",
        arguments: PROJECT,
        steps: "Hand this work over to whoever comes next.\n\
            1. Call remember for each decision, lesson or warning of this conversation that is not \
            saved yet.\n\
            2. Close the issues and tasks that are finished, and save the new ones.\n\
            3. Call session_end. In summary, say what was done. In handoff, say what is half done \
            and where, what to do next, and what to beware of, for a reader with no context.",
    },
];

pub(super) fn list(templates: &[PromptTemplate]) -> Vec<Prompt> {
    let prompt = |template: &PromptTemplate| {
        let arguments = template.arguments.iter();
        let arguments = arguments
            .map(|(name, required, _)| PromptArgument::new(*name).with_required(*required));
        Prompt::new(template.name, Some(template.description), Some(arguments.collect()))
    };
    templates.iter().map(prompt).collect()
}

pub(super) fn get(
    templates: &[PromptTemplate],
    name: &str,
    arguments: &Object,
) -> Result<GetPromptResult, ErrorData> {
    let template = templates.iter().find(|template| template.name == name).ok_or_else(|| {
        let hint = did_you_mean(name, templates.iter().map(|template| template.name));
        ErrorData::invalid_params(format!("No prompt is named {}.{hint}", quoted(name)), None)
    })?;
    let mut text = template.steps.to_owned();
    for (name, required, lead) in template.arguments {
        let given = arguments.get(*name);
        match given.filter(|value| value.as_str().is_some_and(|text| !text.trim().is_empty())) {
            // The value is written as JSON, so that it cannot pass for one more step.
            Some(value) => text += &format!("\n{lead} {value}."),
            None if *required => {
                let message = format!("{name} is missing or empty.");
                return Err(ErrorData::invalid_params(message, None));
            }
            None => {}
        }
    }
    let message = PromptMessage::new_text(Role::User, text);
    Ok(GetPromptResult::new(vec![message]).with_description(template.description))
}
