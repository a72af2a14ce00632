//! Starts the shared state and the background threads, and hands each service the parts it needs.

use std::sync::Arc;

use jiff::Timestamp;
use lorekeep_models::{EmbedderChoice, Hub};
use lorekeep_store::Store;
use lorekeep_types::requests::Upkeep;
use lorekeep_types::{Defaults, Result};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::{Background, Clock, Database, Indexer, Masker, Principal, StopFlag, SystemClock};
use crate::domain::edit::Editor;
use crate::domain::similar::Comparer;
use crate::domain::tasks::TaskRunner;
use crate::domain::usage::UsageLog;
use crate::models::embedding::Embeddings;
use crate::models::llm::{LlmOptions, LlmWorker};
use crate::models::reranking::Reranking;
use crate::services::access::{AccessService, DefaultsService, Keys, OAuthService, TokenService};
use crate::services::audit::AuditService;
use crate::services::backups::{BackupOptions, BackupService};
use crate::services::conflicts::ConflictService;
use crate::services::graph::GraphService;
use crate::services::insights::InsightService;
use crate::services::maintenance::MaintenanceService;
use crate::services::memories::MemoryService;
use crate::services::projects::ProjectService;
use crate::services::recall::RecallService;
use crate::services::scheduler;
use crate::services::sessions::SessionService;
use crate::services::status::StatusService;
use crate::services::transfer::TransferService;

pub struct Options {
    /// Without an embedder, recall is by keyword.
    pub embedder: Option<EmbedderChoice>,
    /// Without an LLM, facts, traits and reflections come from rules alone.
    pub llm: Option<LlmOptions>,
    pub hub: Hub,
    pub keys: Keys,
    /// The default user and device apply when a connection names none.
    pub default_user: Option<String>,
    pub default_device: Option<String>,
    /// These jobs run each day.
    pub maintenance: Vec<Upkeep>,
    pub backups: Option<BackupOptions>,
    pub masks_credentials: bool,
    pub clock: Arc<dyn Clock>,
}

impl Options {
    /// Starts with no model, no token, no maintenance and no backups.
    pub fn new(hub: Hub) -> Self {
        Self {
            embedder: None,
            llm: None,
            hub,
            keys: Keys::default(),
            default_user: None,
            default_device: None,
            maintenance: Vec::new(),
            backups: None,
            masks_credentials: true,
            clock: Arc::new(SystemClock),
        }
    }
}

/// Hands out the services. Dropping it stops the background work, which resumes at the next start.
pub struct Engine {
    _background: Background,
    db: Database,
    stop: StopFlag,
    memories: Arc<MemoryService>,
    recall: Arc<RecallService>,
    sessions: SessionService,
    projects: ProjectService,
    graph: GraphService,
    conflicts: Arc<ConflictService>,
    insights: InsightService,
    maintenance: Arc<MaintenanceService>,
    transfer: TransferService,
    backups: Arc<BackupService>,
    access: AccessService,
    tokens: TokenService,
    oauth: OAuthService,
    defaults: Arc<DefaultsService>,
    audit: AuditService,
    status: StatusService,
}

impl Engine {
    /// Returns at once; the model loads in the background.
    pub fn start(store: Store, options: Options) -> Result<Self> {
        let (store, clock) = (Arc::new(store), options.clock);
        let (mut background, stop) = (Background::default(), StopFlag::default());
        let indexer = Indexer::start(&store, &mut background)?;
        let usage = UsageLog::start(&store, &mut background)?;
        let db = Database { store, clock: clock.clone(), indexer };

        let embeddings = Arc::new(Embeddings::start(
            options.embedder,
            options.hub.clone(),
            &db,
            &mut background,
        )?);
        let reranking = Arc::new(Reranking::new(options.hub));
        let llm = options.llm.map(|llm| LlmWorker::start(llm, &db, &mut background)).transpose()?;

        let masker = Masker { is_on: options.masks_credentials };
        let editor = Editor { clock, has_embedder: embeddings.is_on(), has_llm: llm.is_some() };
        let comparer = Comparer::start(db.clone(), embeddings.clone(), &mut background)?;
        let tasks = TaskRunner::start(
            db.clone(),
            editor.clone(),
            embeddings.clone(),
            stop.clone(),
            &mut background,
        )?;

        let memories = Arc::new(MemoryService {
            db: db.clone(),
            masker,
            editor: editor.clone(),
            embeddings: embeddings.clone(),
            comparer: comparer.clone(),
            tasks: tasks.clone(),
            usage: usage.clone(),
        });
        let recall = Arc::new(RecallService {
            db: db.clone(),
            embeddings: embeddings.clone(),
            reranking: reranking.clone(),
            usage: usage.clone(),
        });
        let conflicts = Arc::new(ConflictService { db: db.clone(), editor: editor.clone() });
        let maintenance = Arc::new(MaintenanceService {
            db: db.clone(),
            editor: editor.clone(),
            tasks: tasks.clone(),
            usage: usage.clone(),
            stop: stop.clone(),
            comparer,
            jobs: options.maintenance,
        });
        let backups = Arc::new(BackupService::new(db.clone(), options.backups));
        let configured = Defaults { user: options.default_user, device: options.default_device };
        let defaults = Arc::new(DefaultsService::new(db.clone(), configured));
        scheduler::start(db.clone(), maintenance.clone(), backups.clone(), &mut background)?;
        Ok(Self {
            sessions: SessionService {
                db: db.clone(),
                masker,
                editor: editor.clone(),
                embeddings: embeddings.clone(),
                recall: recall.clone(),
            },
            projects: ProjectService { db: db.clone(), masker, tasks: tasks.clone() },
            graph: GraphService { db: db.clone(), masker, tasks: tasks.clone() },
            insights: InsightService {
                db: db.clone(),
                memories: memories.clone(),
                recall: recall.clone(),
                conflicts: conflicts.clone(),
            },
            transfer: TransferService {
                db: db.clone(),
                masker,
                embeddings: embeddings.clone(),
                editor,
                tasks,
                usage,
            },
            access: AccessService {
                db: db.clone(),
                defaults: defaults.clone(),
                keys: options.keys,
                proxy_sign_ins: Mutex::default(),
            },
            tokens: TokenService { db: db.clone() },
            oauth: OAuthService { db: db.clone() },
            audit: AuditService { db: db.clone() },
            status: StatusService { db: db.clone(), embeddings, reranking, llm },
            memories,
            recall,
            conflicts,
            maintenance,
            backups,
            defaults,
            db,
            stop,
            _background: background,
        })
    }

    pub fn memories(&self) -> &MemoryService {
        &self.memories
    }

    pub fn recall(&self) -> &RecallService {
        &self.recall
    }

    pub fn sessions(&self) -> &SessionService {
        &self.sessions
    }

    pub fn projects(&self) -> &ProjectService {
        &self.projects
    }

    pub fn graph(&self) -> &GraphService {
        &self.graph
    }

    pub fn conflicts(&self) -> &ConflictService {
        &self.conflicts
    }

    pub fn insights(&self) -> &InsightService {
        &self.insights
    }

    pub fn maintenance(&self) -> &MaintenanceService {
        &self.maintenance
    }

    pub fn transfer(&self) -> &TransferService {
        &self.transfer
    }

    pub fn backups(&self) -> &BackupService {
        &self.backups
    }

    pub fn access(&self) -> &AccessService {
        &self.access
    }

    pub fn tokens(&self) -> &TokenService {
        &self.tokens
    }

    pub fn oauth(&self) -> &OAuthService {
        &self.oauth
    }

    pub fn defaults(&self) -> &DefaultsService {
        &self.defaults
    }

    pub fn audit(&self) -> &AuditService {
        &self.audit
    }

    pub fn status(&self) -> &StatusService {
        &self.status
    }

    /// Runs `work` as the caller, unless its idempotency key already has a reply to this request.
    pub fn run_once<T: Serialize + DeserializeOwned>(
        &self,
        who: Principal,
        operation: &str,
        arguments: Value,
        work: impl FnOnce(Principal, Value) -> Result<T>,
    ) -> Result<T> {
        self.db.run_once(who, operation, arguments, work)
    }

    /// Makes the calls that are doing long work return soon, so that the server can stop.
    pub fn interrupt(&self) {
        self.stop.set();
    }

    pub fn now(&self) -> Timestamp {
        self.db.now()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.interrupt();
    }
}
