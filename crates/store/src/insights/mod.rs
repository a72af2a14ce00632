//! What is read from memories: their `claims`, the `reflections` on them, and the work of the `llm`.

mod claims;
mod llm;
mod reflections;

pub(crate) use claims::PreparedClaim;
pub use claims::{ClaimKey, Claims, StoredClaim};
pub use llm::LlmUsage;
pub use reflections::{ReflectionText, StoredReflection};
