//! What the checks have found.

use std::fmt::Display;

use itertools::Itertools;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Ok,
    Warning,
    Fault,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    verdict: Outcome,
    detail: String,
    fix: Option<String>,
}

#[derive(Default, Serialize)]
pub(super) struct Report(Vec<Finding>);

impl Report {
    pub(super) fn ok(&mut self, check: &'static str, detail: impl Display) {
        self.0.push(Finding { check, verdict: Outcome::Ok, detail: detail.to_string(), fix: None });
    }

    pub(super) fn warn(&mut self, check: &'static str, detail: impl Display, fix: &str) {
        let (detail, fix) = (detail.to_string(), Some(fix.to_owned()));
        self.0.push(Finding { check, verdict: Outcome::Warning, detail, fix });
    }

    pub(super) fn fault(&mut self, check: &'static str, detail: impl Display, fix: &str) {
        let (detail, fix) = (detail.to_string(), Some(fix.to_owned()));
        self.0.push(Finding { check, verdict: Outcome::Fault, detail, fix });
    }

    pub(super) fn is_well(&self) -> bool {
        self.0.iter().all(|finding| finding.verdict != Outcome::Fault)
    }

    pub(super) fn text(&self) -> String {
        let line = |Finding { check, verdict, detail, fix }: &Finding| {
            let mark = match verdict {
                Outcome::Ok => "ok",
                Outcome::Warning => "warning",
                Outcome::Fault => "FAULT",
            };
            let fix = fix.as_ref().map(|fix| format!("\n         {fix}")).unwrap_or_default();
            format!("{mark:8} {check}: {}{fix}", detail.replace('\n', "\n         "))
        };
        self.0.iter().map(line).join("\n")
    }
}
