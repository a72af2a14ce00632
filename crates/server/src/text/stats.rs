//! The state of the store.

use lorekeep_types::{Health, Stats};

use super::{Audience, Render, counted, one_line};

const PROJECTS_SHOWN: usize = 40;

impl Render for Stats {
    fn render(&self, _: Audience) -> String {
        let mut lines = vec![format!(
            "{}, {} in the trash",
            counted(self.memories, "memory", "memories"),
            self.trashed
        )];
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
        lines.push(format!(
            "Current project: {}",
            self.current_project.as_ref().map_or("none".to_owned(), |name| one_line(name, 80))
        ));
        if !self.projects.is_empty() {
            let shown = self.projects.iter().take(PROJECTS_SHOWN);
            let mut counts: Vec<_> = shown
                .map(|project| format!("{} ({})", one_line(&project.name, 80), project.memories))
                .collect();
            if self.projects.len() > PROJECTS_SHOWN {
                counts.push(format!("and {} smaller ones", self.projects.len() - PROJECTS_SHOWN));
            }
            lines.push(format!("Projects: {}", counts.join(", ")));
        }
        lines.join("\n")
    }
}
