//! Says what has become of the code that a note is tied to.

use std::cell::LazyCell;

use anyhow::Result;
use lorekeep_types::{CodeCheck, CodeState, Tie, TiedNote};

use crate::branches::Merge;
use crate::checkout::Checkout;
use crate::target::Target;
use crate::worktree::is_inside;

impl Checkout {
    /// Returns the finding that matters most, or `None` if the note names no code and needs no label.
    /// Whatever cannot be read is unknown.
    pub fn check(&self, note: &TiedNote) -> Option<CodeCheck> {
        let merge = self.merge(note);
        let findings = self.findings(note, merge);
        let is_gone = |(_, finding): &(bool, CodeCheck)| finding.state == CodeState::Gone;
        let mut subjects = findings.iter().filter(|(is_subject, _)| *is_subject).peekable();
        let is_obsolete = if subjects.peek().is_some() {
            subjects.all(is_gone)
        } else {
            findings.iter().all(is_gone)
        };
        let is_pending = |tie: &&Tie| merge == Merge::Pending && !tie.holds_elsewhere;
        let unmerged_branch =
            note.tie.as_ref().filter(is_pending).and_then(|tie| tie.branch.clone());
        let worst = findings
            .into_iter()
            .map(|(_, finding)| finding)
            .rev()
            .max_by_key(|finding| finding.state);
        match worst {
            Some(worst) => Some(CodeCheck { is_obsolete, unmerged_branch, ..worst }),
            None => unmerged_branch
                .is_some()
                .then(|| CodeCheck { unmerged_branch, ..CodeCheck::default() }),
        }
    }

    /// Lists where the files and symbols are now that a note's text names, other than its own path.
    pub fn present_places(&self, note: &TiedNote) -> Vec<(String, Option<String>)> {
        let findings = self.findings(note, self.merge(note)).into_iter();
        let named = findings
            .filter(|(is_subject, finding)| !is_subject && finding.state != CodeState::Gone);
        named
            .filter_map(|(_, finding)| Some((finding.moved_to.or(finding.path)?, finding.symbol)))
            .collect()
    }

    fn merge(&self, note: &TiedNote) -> Merge {
        let merge = note.tie.as_ref().map(|tie| self.merge_of(tie, note.at.as_second()));
        merge.map_or(Merge::Needless, |merge| logged(merge).unwrap_or(Merge::Unknown))
    }

    /// Each finding comes with whether it is about the note's own path.
    fn findings(&self, note: &TiedNote, merge: Merge) -> Vec<(bool, CodeCheck)> {
        let listed = note.tie.clone().filter(|tie| tie.files.is_some());
        let is_listed = listed.is_some();
        let tie = listed.or_else(|| logged(self.tie_by_date(note))?).unwrap_or_default();
        let mut findings = self.findings_of(&tie, merge);
        if is_listed && !tie.files().iter().any(|file| file.is_subject) {
            let later = logged(self.tie_to_later_file(note, &tie)).flatten();
            findings.extend(later.iter().flat_map(|tie| self.findings_of(tie, Merge::Needless)));
        }
        if !is_listed && note.path.is_some() && !findings.iter().any(|(is_subject, _)| *is_subject)
        {
            findings.push((true, CodeCheck { path: note.path.clone(), ..CodeCheck::default() }));
        }
        findings
    }

    fn findings_of(&self, tie: &Tie, merge: Merge) -> Vec<(bool, CodeCheck)> {
        let (descent, mut findings) = (LazyCell::new(|| self.descent(tie, merge)), Vec::new());
        for file in tie.files().iter().filter(|file| is_inside(&file.path)) {
            let whole = file.symbols.is_empty().then_some(None);
            for symbol in file.symbols.iter().map(Some).chain(whole) {
                let target = Target { checkout: self, tie, file, symbol };
                let finding = logged(target.finding(|| *descent)).flatten();
                findings.push((
                    file.is_subject,
                    finding.unwrap_or_else(|| target.result(CodeState::Unknown)),
                ));
            }
        }
        findings
    }
}

fn logged<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::debug!(%error, "cannot check a note")).ok()
}
