//! The state of the store.

use itertools::Itertools;
use lorekeep_types::{Count, Health, LlmStatus, Overview, Stats};

use super::layout::{Recipient, Render, counted, one_line};
use super::memory::scores;
use super::recalled::brief_hit;

const COUNTS_SHOWN: usize = 40;

impl Render for Stats {
    fn render(&self, recipient: Recipient) -> String {
        let memories = counted(self.memories, "memory", "memories");
        let mut lines = vec![format!("{memories}, {} in the trash", self.trashed)];
        let slight = self.low_admission;
        let more = [
            (self.expired, "expired memory", "expired memories"),
            (slight, "memory too slight for briefings", "memories too slight for briefings"),
            (self.entities, "entity", "entities"),
            (self.open_conflicts, "open conflict", "open conflicts"),
            (self.open_sessions, "open session", "open sessions"),
        ];
        let more = more.into_iter().filter(|(count, ..)| *count > 0);
        let more = more.map(|(count, one, many)| counted(count, one, many)).join(", ");
        lines.extend((!more.is_empty()).then_some(more));
        let name = &self.embedder.name;
        lines.push(match self.embedder.health {
            Health::Off => "Embedding model: off; recall is by keyword only".to_owned(),
            Health::Ready => format!("Embedding model: {name}, ready"),
            ref health => {
                format!("Embedding model: {name}, {health}; recall is by keyword only for now")
            }
        });
        lines.extend(
            self.next_embedder
                .iter()
                .map(|next| format!("Moving to the model: {}, {}", next.name, next.health)),
        );
        let reranker = &self.reranker;
        if reranker.health != Health::Off {
            lines.push(format!("Reranking model: {}, {}", reranker.name, reranker.health));
        }
        let failed = match self.failed {
            0 => String::new(),
            failed => format!(", of which {failed} failed and will be retried"),
        };
        lines.push(format!("Embedding jobs: {} pending{failed}", self.pending));
        lines.extend(self.llm.iter().flat_map(llm));
        let admission = self.admission.filter(|_| recipient == Recipient::Person);
        lines.extend(admission.map(|mean| format!("Mean admission: {}", scores(mean))));
        let current = self.current_project.as_deref().unwrap_or("none");
        lines.push(format!("Current project: {}", one_line(current, 80)));
        match &self.overview {
            Some(project) => lines.extend(overview(project, recipient)),
            None => lines.extend(counts("Projects", &self.projects, 0)),
        }
        for breakdown in &self.breakdowns {
            let heading = format!("By {}", breakdown.by);
            lines.extend(counts(&heading, &breakdown.counts, breakdown.omitted));
        }
        lines.join("\n")
    }
}

fn llm(status: &LlmStatus) -> [String; 2] {
    let LlmStatus { model, daily_cap, requests_today, tokens_today, pending, failed } = status;
    let capped =
        if requests_today >= daily_cap { "; the cap is reached until 00:00 UTC" } else { "" };
    let failed = if *failed > 0 { format!(", of which {failed} failed") } else { String::new() };
    let today = format!("{requests_today} of {daily_cap} requests, {tokens_today} tokens{capped}");
    [
        format!("LLM: {}, {}; today {today}", model.name, model.health),
        format!("LLM jobs: {pending} pending{failed}"),
    ]
}

fn counts(heading: &str, counts: &[Count], omitted: usize) -> Option<String> {
    let entry = |count: &Count| format!("{} ({})", one_line(&count.name, 80), count.memories);
    let mut entries: Vec<_> = counts.iter().take(COUNTS_SHOWN).map(entry).collect();
    let more = counts.len() - entries.len() + omitted;
    entries.extend((more > 0).then(|| format!("and {more} more")));
    (!entries.is_empty()).then(|| format!("{heading}: {}", entries.join(", ")))
}

fn overview(overview: &Overview, recipient: Recipient) -> Vec<String> {
    let mut lines = vec![overview.project.render(recipient)];
    lines.extend(counts("Kinds", &overview.kinds, 0));
    lines.extend(counts("Top tags", &overview.tags, 0));
    lines.push(format!("Open issues and tasks: {}", overview.open_issues_and_tasks));
    let session = overview.last_session.as_ref().map(|session| session.render(Recipient::Person));
    lines.extend(session.map(|session| format!("Last session: {session}")));
    lines.extend((!overview.decisions.is_empty()).then(|| "Latest decisions:".to_owned()));
    lines.extend(overview.decisions.iter().map(brief_hit));
    lines
}
