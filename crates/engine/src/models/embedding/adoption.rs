//! Makes a model the store's, and queues whatever it has not embedded.

use jiff::Timestamp;
use lorekeep_models::Embedder;
use lorekeep_search::rank::Quantized;
use lorekeep_store::{ModelKey, Reader, Store};
use lorekeep_types::Result;

/// These settings name the model for which every live memory has either vectors or a job.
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
    let fingerprint = embedder.fingerprint().map(Quantized::new);
    let setting = format!("fingerprint of {identity}");
    let recorded = store.read(|reader| reader.setting(&setting))?;
    let recorded = recorded.and_then(|digits| Quantized::from_bytes(&hex::decode(digits).ok()?));
    // The provider now serves another model under the same name and width.
    let was_swapped = recorded
        .as_ref()
        .zip(fingerprint.as_ref())
        .is_some_and(|(recorded, current)| recorded.cosine(current) <= Some(SAME_MODEL_COSINE));
    let is_queued =
        !was_swapped && store.read(|reader| reader.setting(IDENTITY))?.as_deref() == Some(identity);
    // The settings come last, so that what a crash cuts short is done again.
    if !is_queued {
        store.write(|writer| writer.set_setting(IDENTITY, ""))?;
    }
    if was_swapped {
        store.drop_model(identity)?;
    }
    let key = store.write(|writer| writer.adopt_model(identity, now))?;
    if !is_queued {
        store.write_each_range(|writer, memories| writer.enqueue_unembedded(key, memories))?;
    }
    store.drop_older_models()?;
    store.write(|writer| {
        if let Some(current) = fingerprint.filter(|_| was_swapped || recorded.is_none()) {
            writer.set_setting(&setting, &hex::encode(current.to_bytes()))?;
        }
        writer.set_setting(IDENTITY, identity)?;
        writer.set_setting(NAME, name)
    })?;
    Ok(key)
}

pub(super) fn adopted_name(reader: &Reader<'_>) -> Result<Option<String>> {
    Ok(reader.setting(NAME)?)
}
