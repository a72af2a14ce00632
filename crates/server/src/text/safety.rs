//! The audit log, backups and imports.

use lorekeep_types::{
    AuditEntries, AuditEntry, AuditVerified, Backup, BackupList, Imported, StoreChecked,
};

use super::layout::{Audience, Render, counted, dotted, lines, one_line, page_of, written_by};

const IDS_SHOWN: usize = 3;

fn entry(AuditEntry { number, at, event, project }: &AuditEntry) -> String {
    let mut facts = vec![format!("{number} {at:.0} {}", event.action)];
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
    fn render(&self, _: Audience) -> String {
        page_of(self.entries.iter().map(entry), "No entries.", self.next_cursor.as_deref())
    }
}

impl Render for AuditVerified {
    fn render(&self, _: Audience) -> String {
        let entries = counted(self.entries, "entry", "entries");
        format!("The audit log is sound: {entries}, the last with the hash {}.", self.head)
    }
}

impl Render for StoreChecked {
    fn render(&self, _: Audience) -> String {
        format!("The store is sound: {}.", counted(self.records, "record", "records"))
    }
}

impl Render for Backup {
    fn render(&self, _: Audience) -> String {
        format!("{} · {:.1} MB", self.path, self.bytes as f64 / 1e6)
    }
}

impl Render for BackupList {
    fn render(&self, audience: Audience) -> String {
        let none = "No backups. `lorekeep backup` makes one.";
        lines(self.backups.iter().map(|backup| backup.render(audience)), none)
    }
}

impl Render for Imported {
    fn render(&self, _: Audience) -> String {
        let mut said = vec![format!(
            "Imported {} and {}.",
            counted(self.memories_created, "memory", "memories"),
            counted(self.others_created, "other record", "other records")
        )];
        let unchanged = self.memories_existing - self.memories_restored;
        if unchanged > 0 {
            let known = counted(unchanged, "memory was", "memories were");
            said.push(format!("{known} there already, and left unchanged."));
        }
        if self.memories_in_trash > 0 {
            said.push(format!(
                "{} in the trash. To bring them back, run `lorekeep import --restore` on the same file; if their project is in the trash, `lorekeep project restore`.",
                counted(self.memories_in_trash, "of them is", "of them are")
            ));
        }
        if self.memories_restored > 0 {
            let restored = counted(self.memories_restored, "memory was", "memories were");
            said.push(format!("{restored} brought back from the trash."));
        }
        if self.memories_repeated > 0 {
            said.push(format!(
                "{} joined to the same text.",
                counted(self.memories_repeated, "repeat was", "repeats were")
            ));
        }
        if self.credentials_masked > 0 {
            let masked = counted(self.credentials_masked, "credential was", "credentials were");
            said.push(format!("{masked} masked."));
        }
        said.extend(self.warnings.iter().cloned());
        said.join(" ")
    }
}
