//! Session logs, findings about code, and linked folders.

use lorekeep_types::{
    Finding, Findings, GLOBAL, LinkedFolder, LinkedFolders, LogEntries, LogEntry, Provenance,
    Reported, SessionLog, SessionLogs,
};

use super::code::code_facts;
use super::layout::{
    Recipient, Render, dotted, indented, lines, minute, one_line, page_of, written_by,
};

impl Render for Reported {
    fn render(&self, _: Recipient) -> String {
        "Reported.".to_owned()
    }
}

fn log_line(log: &SessionLog) -> String {
    let Provenance { user, device, client, token, .. } = &log.by;
    let mut facts = vec![
        format!("Log {} {}", log.id, minute(log.last_at)),
        one_line(log.project.as_deref().unwrap_or(GLOBAL), 60),
        written_by([client, user, device, token]),
    ];
    facts.extend(log.task.as_ref().map(|task| one_line(task, 100)));
    dotted(&facts)
}

impl Render for SessionLogs {
    fn render(&self, _: Recipient) -> String {
        page_of(
            self.logs.iter().map(log_line),
            "No agent has called yet.",
            self.next_cursor.as_deref(),
        )
    }
}

impl Render for LogEntries {
    fn render(&self, _: Recipient) -> String {
        let entry = |LogEntry { at, event, tokens, memories }: &LogEntry| {
            let cost = |tokens| {
                if event.is_a_write() { String::new() } else { format!(" {tokens} tokens") }
            };
            let memories =
                memories.iter().map(|own| format!("\n  [{}]{}", own.id, cost(own.tokens)));
            format!("{} {event}{}{}", minute(*at), cost(*tokens), String::from_iter(memories))
        };
        let all = [log_line(&self.log)].into_iter().chain(self.entries.iter().map(entry));
        page_of(all, "", self.next_cursor.as_deref())
    }
}

impl Render for Finding {
    fn render(&self, _: Recipient) -> String {
        let facts = dotted(&code_facts(&self.check, None));
        format!("[{}] {facts}\n{}", self.memory.id, indented(&one_line(&self.memory.excerpt, 100)))
    }
}

impl Render for Findings {
    fn render(&self, recipient: Recipient) -> String {
        let more = self.total.saturating_sub(self.findings.len() as u64);
        let listed = self.findings.iter().map(|finding| finding.render(recipient));
        lines(
            listed.chain((more > 0).then(|| format!("And {more} more."))),
            "Nothing has been found.",
        )
    }
}

impl Render for LinkedFolder {
    fn render(&self, _: Recipient) -> String {
        let mut facts = vec![
            format!("Folder {} {}", self.id, one_line(&self.folder, 200)),
            self.mode.to_string(),
            one_line(self.project.as_deref().unwrap_or(GLOBAL), 60),
        ];
        facts.extend(self.device.as_ref().map(|device| one_line(device, 60)));
        facts.push(minute(self.reported_at).to_string());
        let state = [&self.summary].into_iter().chain(&self.warnings).map(|line| indented(line));
        lines([dotted(&facts)].into_iter().chain(state), "")
    }
}

impl Render for LinkedFolders {
    fn render(&self, recipient: Recipient) -> String {
        lines(self.folders.iter().map(|folder| folder.render(recipient)), "No folder is linked.")
    }
}
