//! Recall: narrow by filters and phrases, gather candidates, rank them, and present the best.

mod gather;
mod hit;
mod narrow;

use lorekeep_search::{Query, rank};
use lorekeep_store::{Candidates, Filter, JobKind, Label, Reader};
use lorekeep_types::requests::Recall;
use lorekeep_types::{Health, Hit, Permission, Recalled, Result, quoted};

use crate::projects::{Target, near_name_hint};
use crate::{Engine, Principal};
use gather::Pool;

impl Engine {
    pub fn recall(&self, who: &Principal, request: &Recall) -> Result<Recalled> {
        who.require(Permission::Read)?;
        let query = Query::parse(request.query.as_deref().unwrap_or_default());
        // Before the snapshot is taken, which should be as fresh and as brief as it can be.
        let meaning = (!query.text.is_empty()).then(|| self.embeddings.of_query(&query.text));
        self.store.read(|reader| {
            let mut recalled = Recalled::default();
            let filter = filter(reader, who, request, &mut recalled.notes)?;
            let mut candidates = reader.candidates(&filter)?;
            let phrases_found =
                narrow::by_phrases(reader, &mut candidates, &query, &mut recalled.notes)?;
            let Some(meaning) = meaning else {
                recalled.hits = latest(reader, &candidates, request.limit)?;
                return Ok(recalled);
            };
            let projects = filter.projects.as_deref();
            recalled.keyword_only = meaning.is_err();
            recalled.notes.extend(match &meaning {
                Ok(_) => backlog_note(reader.backlog(JobKind::Embed, projects)?.pending),
                Err(Health::Off) => Some("Keyword search only: embeddings are off.".to_owned()),
                Err(health) => {
                    Some(format!("Keyword search only for now: the embedding model is {health}."))
                }
            });
            let pool = Pool::gather(
                reader,
                &candidates,
                projects,
                &query,
                meaning.ok().as_ref(),
                request.limit,
            )?;
            let ranked = rank(&pool.candidates(), &pool.terms, &pool.corpus);
            recalled.hits =
                ranked.iter().take(request.limit).filter_map(|ranked| pool.hit(ranked)).collect();
            recalled.hits.iter_mut().for_each(|hit| hit.weak |= !phrases_found);
            Ok(recalled)
        })
    }
}

fn filter<'a>(
    reader: &Reader<'_>,
    who: &Principal,
    request: &'a Recall,
    notes: &mut Vec<String>,
) -> Result<Filter<'a>> {
    let target = Target::resolve(reader, who, request.project.as_deref())?;
    if let Target::New { name, identity: None } = &target {
        let hint = near_name_hint(reader, who, name)?;
        notes.push(format!(
            "No project is named {}, so only global memories were searched.{hint}",
            quoted(name)
        ));
    }
    Ok(Filter {
        projects: target.readable(who),
        kinds: request.kinds.clone(),
        since: request.since,
        until: request.until,
        labels: Label::all(&request.tags, &request.metadata).collect(),
    })
}

fn backlog_note(pending: u64) -> Option<String> {
    let subject =
        if pending == 1 { "1 memory is".to_owned() } else { format!("{pending} memories are") };
    (pending > 0).then(|| {
        format!("{subject} still being embedded, and can be found only by keyword for now.")
    })
}

fn latest(reader: &Reader<'_>, candidates: &Candidates<'_>, limit: usize) -> Result<Vec<Hit>> {
    let mut records = reader.memories(candidates.latest(limit)?)?;
    records.sort_by_key(|record| std::cmp::Reverse((record.memory.at, record.key)));
    Ok(records.iter().map(|record| hit::opening_of(&record.memory)).collect())
}
