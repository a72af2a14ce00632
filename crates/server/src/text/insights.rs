//! Beliefs and reflections, each with its evidence.

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_types::requests::BeliefState;
use lorekeep_types::{
    Belief, Beliefs, Evidence, GLOBAL, Insights, Origin, Reflection, Reflections, Suggested,
};

use super::layout::{Recipient, Render, counted, date, dotted, one_line, page_of};
use super::recalled::{doubt, hit};

const LINE_BYTES: usize = 1200;
const BY_LLM: &str = "derived by the LLM";

fn stored(text: &str) -> String {
    one_line(text, LINE_BYTES)
}

fn period(from: Timestamp, until: Option<Timestamp>) -> String {
    match until {
        Some(until) => format!("{} to {}", date(from), date(until)),
        None => format!("since {}", date(from)),
    }
}

fn head(belief: &Belief) -> String {
    let name = belief.id.map_or("Belief".to_owned(), |id| format!("Belief {id}"));
    let mut facts = vec![name, belief.sort.to_string()];
    let state = (belief.state != BeliefState::Current).then(|| belief.state.to_string());
    facts.extend(belief.possibly_outdated_by.as_ref().map(doubt).or(state));
    facts.push(period(belief.valid_from, belief.valid_until));
    facts.push(format!("confidence {:.2}", belief.confidence));
    facts.push(one_line(belief.project.as_deref().unwrap_or(GLOBAL), 60));
    facts.extend(belief.user.as_ref().map(|user| format!("user {}", one_line(user, 60))));
    facts.extend(is_by_the_llm(belief).then(|| BY_LLM.to_owned()));
    dotted(&facts)
}

/// A belief takes two lines here, with only the latest of its evidence.
pub(super) fn brief_belief(belief: &Belief) -> String {
    let latest =
        belief.supporting.first().map(|latest| format!(" · [{}] {}", latest.id, date(latest.at)));
    let more =
        (belief.evidence_count > 1).then(|| format!(" and {} more", belief.evidence_count - 1));
    let [latest, more] = [latest, more].map(Option::unwrap_or_default);
    format!("{}{latest}{more}\n  {}", head(belief), stored(&belief.statement))
}

/// The persona can be long, so an entry's heading has only what tells it apart.
fn persona_entry(belief: &Belief) -> String {
    let latest = belief.supporting.first();
    let mut facts =
        Vec::from_iter(latest.map(|latest| format!("[{}] {}", latest.id, date(latest.at))));
    facts.extend(belief.id.map(|id| format!("belief {id}")));
    let count = belief.evidence_count;
    facts.extend(
        (count > 1).then(|| format!("{count} memories, confidence {:.2}", belief.confidence)),
    );
    facts.extend(belief.user.as_ref().map(|user| format!("user {}", one_line(user, 60))));
    facts.extend(is_by_the_llm(belief).then(|| BY_LLM.to_owned()));
    facts.extend(belief.possibly_outdated_by.as_ref().map(doubt));
    format!("{}\n  {}", dotted(&facts), stored(&belief.statement))
}

fn is_by_the_llm(belief: &Belief) -> bool {
    belief.supporting.iter().all(|evidence| evidence.origin == Origin::Llm)
}

fn evidence(role: &str, evidence: &Evidence) -> String {
    let Evidence { id, at, kind, quote, strength, admission, score, .. } = evidence;
    let score = score.map(|score| format!(", score {score:.2}")).unwrap_or_default();
    format!(
        "{role} [{id}] {} {kind} · strength {strength:.2}, admission {admission:.2}{score}\n  {}",
        date(*at),
        stored(quote)
    )
}

impl Render for Belief {
    fn render(&self, _: Recipient) -> String {
        let mut lines = vec![head(self), format!("  {}", stored(&self.statement))];
        lines.extend(self.supporting.iter().map(|memory| evidence("for", memory)));
        let more = self.evidence_count.saturating_sub(self.supporting.len()) as u64;
        lines.extend(
            (more > 0).then(|| format!("for: {}", counted(more, "more memory", "more memories"))),
        );
        lines.extend(self.contrary.iter().map(|memory| evidence("against", memory)));
        lines.extend((!self.history.is_empty()).then(|| "history:".to_owned()));
        for revision in &self.history {
            let period = period(revision.valid_from, revision.valid_until);
            lines.push(format!("  {period}: {}", one_line(&revision.statement, 160)));
        }
        lines.join("\n")
    }
}

impl Render for Beliefs {
    fn render(&self, _: Recipient) -> String {
        page_of(self.beliefs.iter().map(brief_belief), "No beliefs.", self.next_cursor.as_deref())
    }
}

impl Render for Reflection {
    fn render(&self, _: Recipient) -> String {
        let name = match (&self.memory, self.id) {
            (Some(memory), _) => format!("[{memory}]"),
            (None, id) => id.unwrap_or_default().to_string(),
        };
        let mut facts = vec![format!("Reflection {name} {}", date(self.created_at))];
        facts.extend(self.topic.as_ref().map(|topic| format!("on {}", one_line(topic, 80))));
        facts.push(one_line(self.project.as_deref().unwrap_or(GLOBAL), 60));
        facts.extend((self.origin == Origin::Llm).then(|| BY_LLM.to_owned()));
        facts.extend(self.dismissed.then(|| "dismissed".to_owned()));
        let cited = |evidence: &Evidence| format!("[{}] {}", evidence.id, date(evidence.at));
        let mut lines = vec![dotted(&facts)];
        if let Some(text) = &self.text {
            lines.push(format!("  {}", stored(text)));
            let cited = self.evidence.iter().map(cited).join(", ");
            lines.extend((!cited.is_empty()).then(|| format!("from {cited}")));
        } else {
            let quoted = |one| format!("{}\n  {}", cited(one), stored(&one.quote));
            lines.extend(self.evidence.iter().map(quoted));
        }
        lines.join("\n")
    }
}

impl Render for Reflections {
    fn render(&self, recipient: Recipient) -> String {
        let reflections = self.reflections.iter().map(|reflection| reflection.render(recipient));
        let none =
            "No reflections. Maintenance makes them, from three or more memories on one subject.";
        page_of(reflections, none, self.next_cursor.as_deref())
    }
}

/// Each list with its heading, and each item as text.
pub(crate) fn insight_lists(
    insights: &Insights,
    recipient: Recipient,
) -> [(&'static str, Vec<String>); 5] {
    fn each<T: Render>(items: &[T], recipient: Recipient) -> Vec<String> {
        items.iter().map(|item| item.render(recipient)).collect()
    }
    [
        ("Persona:", insights.persona.iter().map(persona_entry).collect()),
        ("What is believed, and why:", each(&insights.beliefs, recipient)),
        ("Reflections:", each(&insights.reflections, recipient)),
        ("Open conflicts:", each(&insights.conflicts, recipient)),
        ("Also related:", insights.related.iter().map(hit).collect()),
    ]
}

impl Render for Insights {
    fn render(&self, recipient: Recipient) -> String {
        let mut lines = Vec::new();
        for (heading, items) in insight_lists(self, recipient) {
            lines.extend((!items.is_empty()).then(|| heading.to_owned()));
            lines.extend(items);
        }
        if self.omitted > 0 {
            let advice = "raise budget or limit, or pass a query";
            lines.push(format!("{} more did not fit; {advice}.", self.omitted));
        } else if lines.is_empty() {
            let none = "Nothing is known of this yet: no belief, reflection or open conflict.";
            lines.push(none.to_owned());
        }
        if recipient == Recipient::Agent && !self.persona.is_empty() && self.reflections.is_empty()
        {
            lines
                .push("If these add up to something, remember it with kind reflection.".to_owned());
        }
        lines.extend(self.notes.iter().cloned());
        lines.join("\n")
    }
}

/// Each suggestion is a part of one line.
pub(super) fn suggestions(suggested: &Suggested) -> Option<String> {
    let Suggested { tags, people, dates, kind, summary, origin } = suggested;
    let mut parts = Vec::new();
    for (name, list) in [("tags", tags), ("people", people), ("dates", dates)] {
        parts.extend((!list.is_empty()).then(|| format!("{name} {}", list.join(", "))));
    }
    parts.extend(kind.map(|kind| format!("kind {kind}")));
    parts.extend(summary.as_ref().map(|summary| format!("summary {summary}")));
    let by = if *origin == Origin::Llm { format!(" ({BY_LLM})") } else { String::new() };
    (!parts.is_empty()).then(|| format!("suggested{by}: {}", stored(&parts.join("; "))))
}
