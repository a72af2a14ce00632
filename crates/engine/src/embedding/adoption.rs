//! Makes a model the store's, and queues whatever it has not embedded.

use jiff::Timestamp;
use lorekeep_models::Embedder;
use lorekeep_search::Quantized;
use lorekeep_store::{ModelKey, Reader, Store, Writer};
use lorekeep_types::Result;

/// The identity, and the name in the settings, of the model for which every live memory has either
/// vectors or a job.
const IDENTITY: &str = "embedder_identity";
const NAME: &str = "embedder_name";
/// A provider's vectors vary a little between runs, and far more between models.
const SAME_MODEL_COSINE: f32 = 0.98;

pub(super) fn adopt(
    store: &Store,
    name: &str,
    embedder: &dyn Embedder,
    now: Timestamp,
) -> Result<ModelKey> {
    let identity = embedder.identity();
    store.write(|writer| {
        let was_swapped = was_swapped(writer, embedder)?;
        if was_swapped {
            writer.drop_model(identity)?;
        }
        let key = writer.adopt_model(identity, now)?;
        if was_swapped || writer.setting(IDENTITY)?.as_deref() != Some(identity) {
            writer.enqueue_unembedded(key)?;
            writer.set_setting(IDENTITY, identity)?;
        }
        writer.set_setting(NAME, name)?;
        Ok(key)
    })
}

pub(super) fn is_adopted(reader: &Reader<'_>, name: &str) -> Result<bool> {
    Ok(reader.setting(NAME)?.as_deref() == Some(name))
}

/// Whether the provider now serves another model under the same name and width.
fn was_swapped(writer: &Writer<'_>, embedder: &dyn Embedder) -> Result<bool> {
    let Some(current) = embedder.fingerprint().map(Quantized::new) else { return Ok(false) };
    let setting = format!("fingerprint of {}", embedder.identity());
    let recorded = writer
        .setting(&setting)?
        .and_then(|digits| Quantized::from_bytes(&hex::decode(digits).ok()?));
    if recorded.as_ref().is_some_and(|recorded| recorded.cosine(&current) > Some(SAME_MODEL_COSINE))
    {
        return Ok(false);
    }
    writer.set_setting(&setting, &hex::encode(current.to_bytes()))?;
    Ok(recorded.is_some())
}
