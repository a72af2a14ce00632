//! The resources: the guide, the status, a project's briefing, and a memory.

use lorekeep_engine::{Engine, Principal};
use lorekeep_types::requests::{Inspect, Request, StartSession, Status};
use lorekeep_types::{Briefing, Error, LogEvent, Permission, Result, quoted};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::{Resource, ResourceContents, ResourceTemplate};
use serde_json::json;

use crate::budget::{Fit, fitted, log, report_of};
use crate::profile::{Document, Profile};
use crate::text::{Recipient, Render, page};

const GUIDE: &str = "lorekeep://guide";
const STATUS: &str = "lorekeep://status";
const BRIEFING: &str = "lorekeep://briefing";
const PROJECTS: &str = "lorekeep://projects/";
const MEMORIES: &str = "lorekeep://memories/";
/// The template reaches the smaller ones.
const PROJECTS_LISTED: usize = 20;

pub(super) fn list(engine: &Engine, who: &Principal, profile: &Profile) -> Result<Vec<Resource>> {
    if let Some(documents) = profile.documents {
        let listed = |Document { uri, mime_type, .. }: &Document| {
            Resource::new(*uri, uri.split_once("://").unwrap_or_default().1)
                .with_mime_type(*mime_type)
        };
        return Ok(documents.iter().map(listed).collect());
    }
    let plain = |uri: &str, name: &str, about: &str| {
        Resource::new(uri, name).with_description(about).with_mime_type("text/plain")
    };
    let mut resources =
        vec![plain(GUIDE, "guide", "How to use this memory well.").with_mime_type("text/markdown")];
    if who.may(Permission::Stats) {
        resources.push(plain(STATUS, "status", "Counts, projects and pending work."));
    }
    if who.may(Permission::Read) {
        let about = "What to know before working in the current project.";
        resources.push(plain(BRIEFING, "briefing", about));
        let mut projects = engine.projects().list(who)?.projects;
        projects.sort_by_key(|project| std::cmp::Reverse(project.memories));
        for project in projects.iter().take(PROJECTS_LISTED) {
            let encoded = utf8_percent_encode(&project.name, NON_ALPHANUMERIC);
            let uri = format!("{PROJECTS}{encoded}/briefing");
            let name = format!("briefing of {}", project.name);
            resources.push(plain(&uri, &name, "What to know before working in it."));
        }
    }
    Ok(resources)
}

pub(super) fn templates(profile: &Profile) -> Vec<ResourceTemplate> {
    if profile.documents.is_some() {
        return Vec::new();
    }
    let template = |uri: String, name: &str, about: &str| {
        ResourceTemplate::new(uri, name).with_description(about).with_mime_type("text/plain")
    };
    let briefing = format!("{PROJECTS}{{project}}/briefing");
    vec![
        template(briefing, "project briefing", "What to know before working in a project."),
        template(format!("{MEMORIES}{{id}}"), "memory", "One memory, with its versions and links."),
    ]
}

pub(super) fn read(
    engine: &Engine,
    who: &Principal,
    profile: &Profile,
    uri: &str,
) -> Result<ResourceContents> {
    let unknown = || format!("No resource has the URI {}.", quoted(uri));
    if let Some(documents) = profile.documents {
        let document = documents.iter().find(|document| document.uri == uri);
        let document = document.ok_or_else(|| Error::invalid(unknown()))?;
        let text = (document.text)(engine, who)?;
        return Ok(ResourceContents::text(text, uri).with_mime_type(document.mime_type));
    }
    let briefing = |project: Option<&str>| {
        let request =
            StartSession::parse(json!({"project": project, "budget": Briefing::DEFAULT_TOKENS}))?;
        let briefing = engine.sessions().briefing(who, request)?;
        let text = fitted(briefing, Some(Briefing::DEFAULT_TOKENS)).render(Recipient::Agent);
        log(engine, who, || report_of(LogEvent::Briefing, &text, None)).map(|()| text)
    };
    let project = uri.strip_prefix(PROJECTS).and_then(|rest| rest.strip_suffix("/briefing"));
    let text = match (uri, project, uri.strip_prefix(MEMORIES)) {
        (GUIDE, ..) => include_str!("guide.md").to_owned(),
        (STATUS, ..) => engine.status().stats(who, Status::default())?.render(Recipient::Agent),
        (BRIEFING, ..) => briefing(None)?,
        (_, Some(name), _) => briefing(Some(&percent_decode_str(name).decode_utf8_lossy()))?,
        (.., Some(id)) => page(&engine.memories().inspect(who, Inspect::of(id.parse()?))?, 1)?,
        _ => return Err(Error::not_found(unknown())),
    };
    let mime_type = if uri == GUIDE { "text/markdown" } else { "text/plain" };
    Ok(ResourceContents::text(text, uri).with_mime_type(mime_type))
}
