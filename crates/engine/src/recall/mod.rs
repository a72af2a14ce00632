//! Recall: read the query, narrow by filters and phrases, gather candidates, and rank them.

mod gather;
mod hit;
mod narrow;
mod pool;
mod reading;
mod search;
mod typos;

use lorekeep_store::{Candidates, Filter, Label, Reader};
use lorekeep_types::requests::{Depth, Recall};
use lorekeep_types::{Health, Hit, Permission, Recalled, Result, quoted};

use crate::projects::{Target, near_name_hint};
use crate::{Engine, Principal};
pub(crate) use gather::postings_of;
pub(crate) use pool::Pool;

impl Engine {
    pub fn recall(&self, who: &Principal, request: &Recall) -> Result<Recalled> {
        who.require(Permission::Read)?;
        let mut notes = Vec::new();
        let filter = self.store.read(|reader| filter(reader, who, request, &mut notes))?;
        let projects = filter.projects.as_deref();
        let query = self.store.read(|reader| {
            narrow::parse(reader, &filter, request.query.as_deref().unwrap_or_default())
        })?;
        // Before the snapshot is taken, which should be as fresh and as brief as it can be.
        let reading = self.read_query(query, request, &filter, &mut notes)?;
        self.store.read(|reader| {
            let mut candidates = reader.candidates(&filter)?;
            let phrases_found =
                narrow::by_phrases(reader, &mut candidates, &reading.query, &mut notes)?;
            if reading.query.text.is_empty() {
                return Ok(Recalled {
                    hits: latest(reader, &candidates, request.limit)?,
                    notes,
                    ..Recalled::default()
                });
            }
            notes.extend(match &reading.meaning {
                Ok(_) => backlog_note(self.embeddings.backlog(reader, projects)?.pending),
                Err(_) if request.depth == Depth::Quick => None,
                Err(Health::Off) => Some("Keyword search only: embeddings are off.".to_owned()),
                Err(health) => {
                    Some(format!("Keyword search only for now: the embedding model is {health}."))
                }
            });
            let mut hits =
                self.search(reader, &candidates, projects, &reading, request, &mut notes)?;
            hits.iter_mut().for_each(|hit| hit.weak |= !phrases_found);
            Ok(Recalled { hits, omitted: 0, keyword_only: reading.meaning.is_err(), notes })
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
    Ok(records.iter().map(hit::opening_of).collect())
}
