//! Reads, each of which is compared with what the model says that its principal may see.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{assert_like, assert_reply, items, text};
use crate::client::{Call, Reply};
use crate::generator::{Generator, SERVICES};
use crate::operations::Selection;
use crate::plain::{Memory, Outcome, Refusal, Scope};

/// Sends a call as the generator's principal.
pub(crate) type Send<'a> = &'a dyn Fn(Call) -> Reply;
/// None means that nothing was compared but a refusal, if that.
type Check = fn(&mut Generator, Send) -> Option<()>;

/// Each kind of read, with its weight.
pub(crate) const READS: &[(&str, u32, Check)] = &[
    ("get", 3, get),
    ("versions", 3, versions),
    ("list", 3, list),
    ("recall", 6, recall),
    ("briefing", 4, briefing),
];

const PAGE: usize = 200;
/// A recall gathers this many candidates by keyword, and a briefing's section shows this many.
const CANDIDATES: usize = 100;
const SECTION: usize = 40;

fn get(g: &mut Generator, send: Send) -> Option<()> {
    let id = g.id()?;
    let found = g.who.needs(&[Scope::Read]).and_then(|()| g.model.find(g.who, &id));
    let expected = found.and_then(|memory| match memory.trashed {
        Some(_) => Err(Refusal::NotFound),
        None => Ok(g.model.shown(g.who, memory, memory.now())),
    });
    assert_reply(&expected, &send(Call::get(format!("/memories/{id}"))));
    Some(())
}

fn versions(g: &mut Generator, send: Send) -> Option<()> {
    let id = g.id()?;
    let found = g.who.needs(&[Scope::Read]).and_then(|()| g.model.find(g.who, &id));
    let expected = found.map(|memory| {
        let seen = memory.versions.iter().filter(|version| g.who.sees(version));
        json!({"versions": seen.map(|version| g.model.shown(g.who, memory, version)).collect::<Value>()})
    });
    assert_reply(&expected, &send(Call::get(format!("/memories/{id}/versions"))));
    Some(())
}

fn list(g: &mut Generator, send: Send) -> Option<()> {
    let selection = g.selection()?;
    let selected = g.who.needs(&[Scope::Read]).and_then(|()| g.model.select(g.who, &selection));
    let (reply, listed) = all_pages(&selection, send);
    let selected = unless_refused(selected, &reply)?;
    assert_same_ids("the list", &selected, &listed.iter().collect::<Vec<_>>());
    for shown in &listed {
        let memory = among(&selected, shown);
        assert_like(&memory.id, &g.model.shown(g.who, memory, memory.now()), shown);
    }
    Some(())
}

/// The last reply, and the memories of all pages.
pub(crate) fn all_pages(selection: &Selection, send: Send) -> (Reply, Vec<Value>) {
    let (mut arguments, mut listed) = (json!(selection), Vec::new());
    arguments["limit"] = json!(PAGE);
    loop {
        let reply = send(Call::new("GET", "/memories", arguments.clone()));
        listed.extend_from_slice(items(&reply.body["memories"]));
        arguments["cursor"] = reply.body["next_cursor"].clone();
        if arguments["cursor"].is_null() {
            return (reply, listed);
        }
    }
}

/// A phrase must find exactly the memories that have it. Any query must find only what may be seen.
fn recall(g: &mut Generator, send: Send) -> Option<()> {
    let (project, service) = (g.project_or_global(), g.pick(&SERVICES));
    let phrase = Some(format!("\"{service}\""));
    let query =
        [None, Some(format!("where does {service} listen")), phrase.clone(), phrase.clone()]
            [g.dice.usize(..4)]
        .clone();
    let arguments = json!({"project": project, "query": query, "limit": PAGE});
    let reply = send(Call::new("POST", "/search", arguments));
    let in_view = unless_refused(in_view(g, &project), &reply)?;
    let hits = own(g.tenant, items(&reply.body["hits"]));
    for hit in &hits {
        assert_hit(g, &in_view, hit);
    }
    let mut matching = in_view.clone();
    matching.retain(|memory| query.is_none() || memory.now().content.contains(service));
    let is_exact = query.is_none() || (query == phrase && !matching.is_empty());
    if is_exact && matching.len() <= CANDIDATES {
        assert_same_ids("the hits", &matching, &hits);
    }
    Some(())
}

/// Every pin must be there, and no message and nothing that is superseded.
fn briefing(g: &mut Generator, send: Send) -> Option<()> {
    let project = g.project_or_global();
    let reply = send(Call::new("GET", "/briefing", json!({"project": project})));
    let in_view = unless_refused(in_view(g, &project), &reply)?;
    let mut pins = Vec::new();
    let belongs =
        |memory: &Memory| memory.now().kind != "message" && !is_superseded(&in_view, memory);
    for section in items(&reply.body["sections"]) {
        let hits = own(g.tenant, items(&section["hits"]));
        for hit in &hits {
            assert_hit(g, &in_view, hit);
            assert!(belongs(among(&in_view, hit)), "this does not belong in a briefing: {hit}");
        }
        if section["topic"] == "pinned" {
            if items(&section["hits"]).len() >= SECTION {
                return None;
            }
            // A note that may replace a pin is shown above it, whether or not it is pinned itself.
            let all = items(&section["hits"]);
            let casts_doubt = |hit: &Value| all.iter().any(|pin| pin["outdated_by"] == hit["id"]);
            pins = hits;
            pins.retain(|hit| hit["pinned"] == true || !casts_doubt(hit));
        }
    }
    let pinned = in_view.iter().copied().filter(|memory| memory.now().pinned && belongs(memory));
    assert_same_ids("the briefing's pins", &pinned.collect::<Vec<_>>(), &pins);
    Some(())
}

fn in_view<'a>(g: &Generator<'a>, project: &str) -> Outcome<Vec<&'a Memory>> {
    g.who.needs(&[Scope::Read])?;
    let home = match g.model.find_home(g.who, project) {
        // A project that nothing was written to yet has the global memories alone.
        Err(Refusal::NotFound) => None,
        found => found?,
    };
    Ok(g.model.recallable(g.who, home))
}

fn unless_refused<T>(expected: Outcome<T>, reply: &Reply) -> Option<T> {
    assert_reply(&expected.as_ref().map(|_| json!({})).map_err(|refusal| *refusal), reply);
    expected.ok()
}

/// Leaves out the global memories of another tenant, which this one's model does not know.
fn own<'a>(tenant: &str, hits: &'a [Value]) -> Vec<&'a Value> {
    let is_own =
        |hit: &&Value| !hit["project"].is_null() || text(&hit["excerpt"]).starts_with(tenant);
    hits.iter().filter(is_own).collect()
}

fn is_superseded(in_view: &[&Memory], memory: &Memory) -> bool {
    in_view.iter().any(|other| other.now().supersedes.contains(&memory.id))
}

fn among<'a>(memories: &[&'a Memory], shown: &Value) -> &'a Memory {
    let found = memories.iter().find(|memory| memory.id == text(&shown["id"]));
    found.unwrap_or_else(|| panic!("this must not be seen here: {shown}"))
}

fn assert_hit(&Generator { model, who, .. }: &Generator, in_view: &[&Memory], hit: &Value) {
    let memory = among(in_view, hit);
    let now = memory.now();
    let expected = json!({
        "version": now.number, "project": model.name_of(now.home), "excerpt": now.content,
        "user": memory.user.filter(|user| *user != who.user), "tags": now.tags, "pinned": now.pinned, "superseded": is_superseded(in_view, memory),
    });
    assert_like(&format!("the hit {}", memory.id), &expected, hit);
}

fn assert_same_ids(what: &str, expected: &[&Memory], shown: &[&Value]) {
    let ours: BTreeSet<_> = expected.iter().map(|memory| memory.id.as_str()).collect();
    let theirs: BTreeSet<_> = shown.iter().map(|memory| text(&memory["id"])).collect();
    let (missing, extra) = (&ours - &theirs, &theirs - &ours);
    assert!(ours == theirs, "in {what}, {missing:?} are missing and {extra:?} are too many");
    assert_eq!(theirs.len(), shown.len(), "in {what}, a memory comes twice");
}
