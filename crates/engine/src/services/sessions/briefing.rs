//! Gathers what an agent should know before it starts. The server cuts it to the budget.

use std::collections::HashSet;

use jiff::Timestamp;
use lorekeep_search::text::without_syntax;
use lorekeep_store::{Filter, Label, Reader};
use lorekeep_types::details::Progress;
use lorekeep_types::path::file_name;
use lorekeep_types::requests::{Facet, Recall, StartSession};
use lorekeep_types::{Briefing, Choice, Hit, Kind, Permission, Result, Topic, quoted};

use super::sections::{MAX_TASK_HITS, Sections};
use crate::base::{Database, Principal};
use crate::domain::conversation::Conversation;
use crate::domain::projects::{Location, NamedPath, Target, near_name_hint, refused_name_note};
use crate::domain::view::View;
use crate::services::graph::present_entity;
use crate::services::recall::{RecallService, SearchScope};

/// No memory takes fewer tokens than this to show.
const MIN_TOKENS_PER_MEMORY: usize = 20;
const USUAL_PER_SECTION: usize = 40;
const MAX_PER_SECTION: usize = 200;
const MAX_ENTITIES: usize = 12;

/// Messages stay out, and checkpoints have sections of their own.
fn briefed_kinds() -> Vec<Kind> {
    let is_briefed = |kind: &Kind| !matches!(kind, Kind::Message | Kind::Checkpoint);
    Kind::ALL.iter().copied().filter(is_briefed).collect()
}

pub(super) fn gather(
    db: &Database,
    recall: &RecallService<'_>,
    who: &Principal,
    request: &StartSession,
) -> Result<Briefing> {
    who.require(Permission::Read)?;
    let (now, mut briefing) = (db.now(), Briefing::default());
    let (target, path) = db.read(|reader| locate(reader, who, request, &mut briefing))?;
    let target = if target == Target::Unspecified { Target::Global } else { target };
    let conversation = if request.full { Conversation::default() } else { Conversation::of(who) };
    // Whoever is about to read a file has no use for a copy of it.
    let at_hand = path.as_ref().filter(|_| request.section == Some(Topic::Path));
    let at_hand = at_hand.map(|path| file_name(&path.shown));
    let loaded = conversation.loaded_files.iter().copied().chain(at_hand);
    let loaded = loaded.map(|file| Label::facet(Facet::Source, file));
    let filter = Filter {
        projects: target.readable(who),
        kinds: briefed_kinds(),
        without: loaded.chain([Label::detail("status", Progress::Closed.name())]).collect(),
        // That section picks its notes by their paths anyway, and a hook waits for it.
        paths: path.as_ref().filter(|_| at_hand.is_none()).map(NamedPath::all),
        now: Some(now),
        ..Filter::default()
    };
    let task_hits = task_hits(recall, who, request, &filter, &conversation, now)?;
    db.read(|reader| {
        let projects = &filter.projects;
        let mut superseded = reader.supersessions(None, projects, now)?;
        // A note for another path replaces nothing here.
        let here = Filter { kinds: Vec::new(), without: Vec::new(), ..filter.clone() };
        let here = reader.candidates(&here)?;
        let successors: HashSet<_> =
            here.among(superseded.iter().map(|(_, new)| *new))?.into_iter().collect();
        superseded.retain(|(_, new)| successors.contains(new));
        let taken = superseded.into_iter().map(|(old, _)| old).collect();
        let max_per_section = request.budget.map_or(USUAL_PER_SECTION, |tokens| {
            (tokens / MIN_TOKENS_PER_MEMORY).clamp(1, MAX_PER_SECTION)
        });
        // A client that checks ties needs others to put in the place of those that it drops.
        let max_per_section =
            max_per_section.max(who.labels.tie().map_or(0, |_| USUAL_PER_SECTION));
        let view = View::new(reader, projects, now).shown_to(who);
        let mut builder = Sections {
            view,
            conversation: &conversation,
            here,
            taken,
            sections: Vec::new(),
            max_per_section,
        };
        let own = Filter { projects: target.exactly(who), ..filter.clone() };
        let [mut all, mut of_the_project] = [reader.candidates(&filter)?, reader.candidates(&own)?];
        all.keep_admitted();
        of_the_project.keep_admitted();
        // Hooks ask for these two alone, and often.
        match (request.section, &path) {
            (Some(Topic::Pinned), _) => builder.pins(&filter)?,
            (Some(Topic::Path), Some(path)) => builder.on_path(&all, &of_the_project, path)?,
            _ => {
                let checkpoints = Filter { kinds: vec![Kind::Checkpoint], ..own.clone() };
                builder.checkpoints(&checkpoints, who)?;
                builder.pins(&filter)?;
                let unshown = builder.notes(&all, &of_the_project, path.as_ref(), task_hits)?;
                briefing.notes.extend((unshown > 0).then(|| {
                    format!(
                        "Notes on particular paths: {unshown}. recall with path brings them up."
                    )
                }));
            }
        }
        if let Some(topic) = request.section {
            builder.sections.retain(|section| section.topic == topic);
            let Briefing { project, path, .. } = briefing;
            return Ok(Briefing {
                project,
                path,
                sections: builder.sections,
                ..Briefing::default()
            });
        }
        let position = |topic| Topic::ALL.iter().position(|other| *other == topic);
        briefing.sections = builder.sections;
        briefing.sections.sort_by_key(|section| position(section.topic));
        briefing.entities = reader
            .top_entities(&own.projects, MAX_ENTITIES)?
            .into_iter()
            .map(present_entity)
            .collect();
        briefing.open_conflicts = reader.count_open_conflicts(projects, now)?;
        Ok(briefing)
    })
}

fn task_hits(
    recall: &RecallService<'_>,
    who: &Principal,
    request: &StartSession,
    filter: &Filter,
    conversation: &Conversation,
    now: Timestamp,
) -> Result<Vec<Hit>> {
    let Some(task) = &request.task else { return Ok(Vec::new()) };
    let query = without_syntax(task);
    if query.trim().is_empty() {
        return Ok(Vec::new());
    }
    let (limit, budget) = (4 * MAX_TASK_HITS, request.budget);
    let request =
        Recall { query: Some(query), limit, budget, only_good: true, ..Recall::default() };
    let (covered, conversation) = (filter.projects.clone(), conversation.clone());
    let scope = SearchScope {
        filter: filter.clone(),
        now,
        covered,
        user: who.user_name().map(str::to_owned),
        conversation,
        ..SearchScope::default()
    };
    let mut hits = recall.search_in(&request, |_| Ok(scope.clone()))?.hits;
    hits.retain(|hit| !hit.weak);
    Ok(hits)
}

fn locate(
    reader: &Reader<'_>,
    who: &Principal,
    request: &StartSession,
    briefing: &mut Briefing,
) -> Result<(Target, Option<NamedPath>)> {
    let (project, path) = (request.project.as_deref(), request.path.as_deref());
    let target = Target::resolve_with_path(reader, who, project, path)?;
    match &target {
        Target::Known { project, .. } => briefing.description.clone_from(&project.description),
        Target::New { name, identity: None } => {
            let hint = near_name_hint(reader, who, name)?;
            briefing.notes.push(format!("No project is named {}.{hint}", quoted(name)));
        }
        Target::Unspecified => {
            briefing.notes.push("Only global memories are here; pass project for more.".to_owned())
        }
        _ => {}
    }
    briefing.notes.extend(refused_name_note(reader, &who.labels)?);
    briefing.project = target.name().map(str::to_owned);
    let path = match (path, target.name()) {
        (None, None) => None,
        (given, _) => Location::of(reader, who, &target)?.named(reader, given)?,
    };
    briefing.path = path.as_ref().map(|path| path.shown.clone());
    Ok((target, path))
}
