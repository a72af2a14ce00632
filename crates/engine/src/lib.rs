//! Lorekeep's use cases, free of any transport or SQL.
//!
//! [`Engine`] hands out services, and an operation takes the caller and a request:
//! `engine.memories().remember(&who, request)`. Calls block; background work runs on threads that
//! the engine owns. Each layer imports only from those listed after it:
//!
//! - `engine` starts the shared state and builds the services.
//! - `services` has the operations. A recall is ranked in `services/recall/rank.rs`.
//! - `domain` has the rules that several services share.
//! - `models` runs the embedder and the reranker.
//! - `base` checks permissions in `base/permissions.rs`, and commits writes in `base/commit.rs`.

mod base;
mod domain;
mod engine;
mod models;
mod services;

pub use base::{
    Clock, PAIRING_TOKEN, Principal, Secret, SecretHash, SystemClock, audit_local_command,
    random_bits,
};
pub use engine::{Engine, Options};
pub use lorekeep_store::OAuthClient;
pub use services::access::{
    AccessService, COOKIE_LIFETIME, Consent, DefaultsService, Keys, OAuthService, OAuthTokens,
    Redemption, TokenService, UserService,
};
pub use services::audit::AuditService;
pub use services::backups::{BackupOptions, BackupService};
pub use services::conflicts::ConflictService;
pub use services::graph::GraphService;
pub use services::inbox::{Inbox, InboxItem, InboxService};
pub use services::insights::InsightService;
pub use services::llm::LlmOptions;
pub use services::maintenance::MaintenanceService;
pub use services::memories::{MemoryService, SetTier};
pub use services::projects::ProjectService;
pub use services::recall::RecallService;
pub use services::reports::ReportService;
pub use services::sessions::SessionService;
pub use services::status::StatusService;
pub use services::transfer::TransferService;
