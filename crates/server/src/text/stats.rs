//! The state of the store.

use lorekeep_types::{Admission, Count, Health, LlmStatus, Overview, Stats};

use super::layout::{Audience, Render, counted, one_line};
use super::recalled::brief_hit;

const COUNTS_SHOWN: usize = 40;

impl Render for Stats {
    fn render(&self, audience: Audience) -> String {
        let mut lines = vec![format!(
            "{}, {} in the trash",
            counted(self.memories, "memory", "memories"),
            self.trashed
        )];
        let more = [
            (self.expired, "expired memory", "expired memories"),
            (
                self.low_admission,
                "memory too slight for briefings",
                "memories too slight for briefings",
            ),
            (self.entities, "entity", "entities"),
            (self.open_conflicts, "open conflict", "open conflicts"),
            (self.open_sessions, "open session", "open sessions"),
        ];
        let more = more
            .into_iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, one, many)| counted(count, one, many));
        lines.extend(Some(more.collect::<Vec<_>>().join(", ")).filter(|line| !line.is_empty()));
        lines.push(match self.embedder.health {
            Health::Off => "Embedding model: off; recall is by keyword only".to_owned(),
            Health::Ready => format!("Embedding model: {}, ready", self.embedder.name),
            ref health => format!(
                "Embedding model: {}, {health}; recall is by keyword only for now",
                self.embedder.name
            ),
        });
        if self.reranker.health != Health::Off {
            lines
                .push(format!("Reranking model: {}, {}", self.reranker.name, self.reranker.health));
        }
        let failed = if self.failed > 0 {
            format!(", of which {} failed and will be retried", self.failed)
        } else {
            String::new()
        };
        lines.push(format!("Embedding jobs: {} pending{failed}", self.pending));
        lines.extend(self.llm.iter().flat_map(llm));
        lines.extend(self.admission.filter(|_| audience == Audience::Person).map(|mean| {
            let Admission { score, novelty, specificity, kind } = mean;
            format!("Mean admission: {score:.2} (novelty {novelty:.2}, specificity {specificity:.2}, kind {kind:.2})")
        }));
        lines.push(format!(
            "Current project: {}",
            self.current_project.as_ref().map_or("none".to_owned(), |name| one_line(name, 80))
        ));
        match &self.overview {
            Some(project) => lines.extend(overview(project, audience)),
            None => lines.extend(counts("Projects", &self.projects, 0)),
        }
        for breakdown in &self.breakdowns {
            lines.extend(counts(
                &format!("By {}", breakdown.by),
                &breakdown.counts,
                breakdown.omitted,
            ));
        }
        lines.join("\n")
    }
}

fn llm(
    LlmStatus { model, daily_cap, requests_today, tokens_today, pending, failed }: &LlmStatus,
) -> [String; 2] {
    let capped =
        if requests_today >= daily_cap { "; the cap is reached until 00:00 UTC" } else { "" };
    let failed = if *failed > 0 { format!(", of which {failed} failed") } else { String::new() };
    [
        format!(
            "LLM: {}, {}; today {requests_today} of {daily_cap} requests, {tokens_today} tokens{capped}",
            model.name, model.health
        ),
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

fn overview(overview: &Overview, audience: Audience) -> Vec<String> {
    let mut lines = vec![overview.project.render(audience)];
    lines.extend(counts("Kinds", &overview.kinds, 0));
    lines.extend(counts("Top tags", &overview.tags, 0));
    lines.push(format!("Open issues and tasks: {}", overview.open_issues_and_tasks));
    let session = overview.last_session.as_ref();
    lines.extend(
        session.map(|session| format!("Last session: {}", session.render(Audience::Person))),
    );
    lines.extend((!overview.decisions.is_empty()).then(|| "Latest decisions:".to_owned()));
    lines.extend(overview.decisions.iter().map(brief_hit));
    lines
}
