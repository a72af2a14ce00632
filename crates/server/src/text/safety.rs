//! The audit log, backups and imports.

use lorekeep_types::{
    AuditEntries, AuditEntry, AuditVerified, Backup, BackupList, Imported, StoreChecked,
};

use super::layout::{
    Recipient, Render, counted, dotted, lines, one_line, page_of, second, written_by,
};

const IDS_SHOWN: usize = 3;

fn entry(AuditEntry { number, at, event, project }: &AuditEntry) -> String {
    let mut facts = vec![format!("{number} {} {}", second(*at), event.action)];
    facts.extend([project, &event.subject].into_iter().flatten().map(|name| one_line(name, 80)));
    let mut ids: Vec<_> =
        event.memories.iter().take(IDS_SHOWN).map(|id| format!("[{id}]")).collect();
    let more = event.memory_count.saturating_sub(ids.len() as u64);
    ids.extend((more > 0).then(|| format!("and {more} more")));
    facts.extend((!ids.is_empty()).then(|| ids.join(" ")));
    facts.push(written_by([&event.by.client, &event.by.user, &event.by.device, &event.by.token]));
    facts.extend(event.address.as_ref().map(|address| format!("from {address}")));
    dotted(&facts)
}

impl Render for AuditEntries {
    fn render(&self, _: Recipient) -> String {
        page_of(self.entries.iter().map(entry), "No entries.", self.next_cursor.as_deref())
    }
}

impl Render for AuditVerified {
    fn render(&self, _: Recipient) -> String {
        let entries = counted(self.entries, "entry", "entries");
        format!("The audit log is sound: {entries}, the last with the hash {}.", self.head)
    }
}

impl Render for StoreChecked {
    fn render(&self, _: Recipient) -> String {
        format!("The store is sound: {}.", counted(self.records, "record", "records"))
    }
}

impl Render for Backup {
    fn render(&self, _: Recipient) -> String {
        format!("{} · {:.1} MB", self.path, self.bytes as f64 / 1e6)
    }
}

impl Render for BackupList {
    fn render(&self, recipient: Recipient) -> String {
        let none = "No backups. `lorekeep backup` makes one.";
        lines(self.backups.iter().map(|backup| backup.render(recipient)), none)
    }
}

impl Render for Imported {
    fn render(&self, _: Recipient) -> String {
        let memories = counted(self.memories_created, "memory", "memories");
        let others = counted(self.others_created, "other record", "other records");
        let mut said = vec![format!("Imported {memories} and {others}.")];
        let mut say = |count, one, many, rest| {
            said.extend((count > 0).then(|| format!("{} {rest}", counted(count, one, many))));
        };
        say(self.memories_updated, "memory was", "memories were", "updated.");
        let unchanged = self.memories_existing - self.memories_restored;
        say(unchanged, "memory was", "memories were", "there already, and left unchanged.");
        let in_trash = "in the trash. To bring them back, run `lorekeep import --restore` on the same file; if their project is in the trash, `lorekeep project restore`.";
        say(self.memories_in_trash, "of them is", "of them are", in_trash);
        say(self.memories_restored, "memory was", "memories were", "brought back from the trash.");
        say(self.memories_repeated, "repeat was", "repeats were", "joined to the same text.");
        say(self.credentials_masked, "credential was", "credentials were", "masked.");
        said.extend(self.warnings.iter().cloned());
        said.join(" ")
    }
}
