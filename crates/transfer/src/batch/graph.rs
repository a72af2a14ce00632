//! Adds entities and edges to a batch.

use jiff::Timestamp;
use lorekeep_types::export::{EntityRef, Exported, Home};
use lorekeep_types::requests::as_word;
use lorekeep_types::{Object, former, quoted};

use super::state::ImportBatch;
use crate::error::Result;
use crate::private::remove_private;

impl ImportBatch {
    /// Names ignore case here, so one that differs from another only by that gets its type added.
    pub(crate) fn add_entity(
        &mut self,
        home: Home,
        name: &str,
        type_name: &str,
        mut properties: Object,
        at: Option<Timestamp>,
    ) -> Result<EntityRef> {
        let key = |name: &str| EntityRef { home: home.clone(), name: name.to_lowercase() };
        let mut own = name.trim().to_owned();
        remove_private(&mut properties);
        if self.entities.get(&key(&own)).is_some_and(|known| *known != own) {
            own = format!("{own} ({type_name})");
            let (old, new) = (quoted(name), quoted(&own));
            self.note(format!(
                "The entity {old} is now {new}, since another differs from it only by case."
            ));
        }
        let entity = EntityRef { home: home.clone(), name: own.clone() };
        let entity_type = word_for(type_name, &mut properties);
        let created_at = at.unwrap_or(self.options.now);
        let record = Exported::Entity {
            entity: entity.clone(),
            entity_type,
            aliases: Vec::new(),
            properties,
            tracked: true,
            created_at,
        };
        record.check().map_err(|error| error.message)?;
        if self.entities.insert(key(&own), own).is_none() {
            self.push(record, false);
        }
        Ok(entity)
    }

    /// Finds the entity, or creates it if it is new.
    pub(crate) fn entity(&mut self, home: Home, name: &str) -> Result<EntityRef> {
        let key = EntityRef { home: home.clone(), name: name.trim().to_lowercase() };
        match self.entities.get(&key) {
            Some(name) => Ok(EntityRef { home, name: name.clone() }),
            None => self.add_entity(home, name, "concept", Object::new(), None),
        }
    }

    pub(crate) fn add_edge(
        &mut self,
        from: EntityRef,
        spelling: &str,
        to: EntityRef,
        mut properties: Object,
        at: Option<Timestamp>,
    ) -> Result<()> {
        remove_private(&mut properties);
        let home = from.home.clone().or(to.home.clone());
        let relation = word_for(spelling, &mut properties);
        let created_at = at.unwrap_or(self.options.now);
        self.link(Exported::Edge {
            home,
            from,
            relation,
            to,
            properties,
            created_at,
            removed_at: None,
            derived: None,
        })
    }
}

/// Makes a word of a type or a relation. If that changes it, the properties keep its spelling.
fn word_for(spelling: &str, properties: &mut Object) -> String {
    let word = as_word(spelling);
    if word != spelling {
        properties.insert(former::SPELLING.to_owned(), spelling.into());
    }
    word
}
