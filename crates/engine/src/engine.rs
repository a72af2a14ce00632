//! Starts the shared state and the background threads, and hands out the services.

use std::sync::Arc;

use jiff::Timestamp;
use lorekeep_models::{EmbedderChoice, Hub};
use lorekeep_store::{JobKind, Store};
use lorekeep_types::requests::Upkeep;
use lorekeep_types::{Defaults, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::{
    Background, Clock, Database, Indexer, Masker, Principal, Signal, SystemClock, Wakeups,
};
use crate::domain::edit::Editor;
use crate::domain::session_log::SessionLogger;
use crate::domain::similar::Comparer;
use crate::domain::tasks::TaskRunner;
use crate::domain::usage::UsageLog;
use crate::models::embedding::Embeddings;
use crate::models::reranking::Reranking;
use crate::services::access::{
    AccessService, DefaultsService, Keys, OAuthService, TokenService, UserService,
};
use crate::services::audit::AuditService;
use crate::services::backups::{BackupOptions, BackupService};
use crate::services::conflicts::ConflictService;
use crate::services::graph::GraphService;
use crate::services::inbox::InboxService;
use crate::services::insights::InsightService;
use crate::services::llm::{LLM_JOBS, LlmOptions, LlmWorker};
use crate::services::maintenance::MaintenanceService;
use crate::services::memories::MemoryService;
use crate::services::projects::ProjectService;
use crate::services::recall::RecallService;
use crate::services::reports::ReportService;
use crate::services::scheduler::Scheduler;
use crate::services::sessions::SessionService;
use crate::services::status::StatusService;
use crate::services::transfer::TransferService;

pub struct Options {
    /// Without an embedder, recall is by keyword.
    pub embedder: Option<EmbedderChoice>,
    /// A store moves to this model when other languages turn up.
    pub multilingual_embedder: EmbedderChoice,
    /// With this set, a deep recall also uses the cross-encoder.
    pub has_reranker: bool,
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
            multilingual_embedder: EmbedderChoice::Multilingual,
            has_reranker: false,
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

/// Holds the shared state, and lends each service the parts that it needs. Dropping it stops the
/// background work, which resumes at the next start.
pub struct Engine {
    background: Background,
    /// This tells the calls that are doing long work that the server is stopping.
    stop: Arc<Signal>,
    db: Database,
    masker: Masker,
    editor: Editor,
    embeddings: Arc<Embeddings>,
    reranking: Reranking,
    llm: Option<Arc<LlmWorker>>,
    comparer: Arc<Comparer>,
    tasks: Arc<TaskRunner>,
    usage: Arc<UsageLog>,
    logger: Arc<SessionLogger>,
    // These services have state of their own, so they are kept rather than built for each call.
    maintenance: Arc<MaintenanceService>,
    backups: Arc<BackupService>,
    access: AccessService,
}

impl Engine {
    /// Returns at once; the model loads in the background.
    pub fn start(store: Store, options: Options) -> Result<Self> {
        let (store, clock) = (Arc::new(store), options.clock);
        let mut kinds = vec![JobKind::Index, JobKind::Compare];
        kinds.extend(options.embedder.as_ref().map(|_| JobKind::Embed));
        kinds.extend(options.llm.iter().flat_map(|_| LLM_JOBS));
        let wakeups = Wakeups::new(Arc::clone(&store), Arc::clone(&clock), kinds);
        let (mut background, stop) = (Background::new(wakeups), Arc::<Signal>::default());
        let indexer = Indexer::start(&store, &mut background)?;
        let usage = UsageLog::start(&store, &mut background)?;
        let logger = SessionLogger::start(&store, &mut background)?;
        let db = Database { store, clock: clock.clone(), indexer };

        let embeddings = Embeddings::start(
            options.embedder,
            options.multilingual_embedder,
            &options.hub,
            &db,
            &mut background,
        )?;
        let editor =
            Editor { clock, has_embedder: embeddings.is_on(), has_llm: options.llm.is_some() };
        let llm = options
            .llm
            .map(|llm| LlmWorker::start(llm, &db, &editor, &embeddings, &mut background))
            .transpose()?;
        let comparer =
            Comparer::start(db.clone(), embeddings.clone(), editor.has_llm, &mut background)?;
        let tasks = TaskRunner::start(&db, &editor, &embeddings, &stop, &mut background)?;

        let maintenance = Arc::new(MaintenanceService {
            db: db.clone(),
            editor: editor.clone(),
            comparer: comparer.clone(),
            tasks: tasks.clone(),
            usage: usage.clone(),
            stop: stop.clone(),
            jobs: options.maintenance,
        });
        let backups = Arc::new(BackupService::new(db.clone(), options.backups));
        Scheduler { db: db.clone(), maintenance: maintenance.clone(), backups: backups.clone() }
            .start(&mut background)?;
        let defaults = Defaults { user: options.default_user, device: options.default_device };
        Ok(Self {
            background,
            stop,
            masker: Masker { is_on: options.masks_credentials },
            reranking: Reranking::new(options.has_reranker.then_some(options.hub)),
            access: AccessService::new(db.clone(), options.keys, defaults),
            db,
            editor,
            embeddings,
            llm,
            comparer,
            tasks,
            usage,
            logger,
            maintenance,
            backups,
        })
    }

    pub fn memories(&self) -> MemoryService<'_> {
        let Self { db, editor, embeddings, comparer, tasks, usage, logger, .. } = self;
        MemoryService {
            db,
            masker: self.masker,
            editor,
            embeddings,
            comparer,
            tasks,
            usage,
            logger,
        }
    }

    pub fn recall(&self) -> RecallService<'_> {
        let Self { db, embeddings, reranking, usage, .. } = self;
        RecallService { db, embeddings, reranking, usage }
    }

    pub fn sessions(&self) -> SessionService<'_> {
        let Self { db, editor, embeddings, logger, .. } = self;
        SessionService {
            db,
            masker: self.masker,
            editor,
            embeddings,
            logger,
            recall: self.recall(),
        }
    }

    pub fn reports(&self) -> ReportService<'_> {
        let Self { db, editor, logger, .. } = self;
        ReportService { db, masker: self.masker, editor, logger }
    }

    pub fn projects(&self) -> ProjectService<'_> {
        ProjectService { db: &self.db, masker: self.masker, tasks: &self.tasks }
    }

    pub fn graph(&self) -> GraphService<'_> {
        GraphService { db: &self.db, masker: self.masker, tasks: &self.tasks }
    }

    pub fn conflicts(&self) -> ConflictService<'_> {
        ConflictService { db: &self.db, editor: &self.editor }
    }

    pub fn inbox(&self) -> InboxService<'_> {
        InboxService { db: &self.db }
    }

    pub fn insights(&self) -> InsightService<'_> {
        InsightService { db: &self.db, memories: self.memories(), recall: self.recall() }
    }

    pub fn transfer(&self) -> TransferService<'_> {
        let Self { db, editor, embeddings, tasks, usage, .. } = self;
        TransferService { db, masker: self.masker, editor, embeddings, tasks, usage }
    }

    pub fn tokens(&self) -> TokenService<'_> {
        TokenService { db: &self.db }
    }

    pub fn users(&self) -> UserService<'_> {
        UserService { db: &self.db, tasks: &self.tasks }
    }

    pub fn oauth(&self) -> OAuthService<'_> {
        OAuthService { db: &self.db }
    }

    pub fn audit(&self) -> AuditService<'_> {
        AuditService { db: &self.db }
    }

    pub fn status(&self) -> StatusService<'_> {
        let Self { db, embeddings, reranking, .. } = self;
        StatusService { db, embeddings, reranking, llm: self.llm.as_deref() }
    }

    pub fn maintenance(&self) -> &MaintenanceService {
        &self.maintenance
    }

    pub fn backups(&self) -> &BackupService {
        &self.backups
    }

    pub fn access(&self) -> &AccessService {
        &self.access
    }

    pub fn defaults(&self) -> &DefaultsService {
        &self.access.defaults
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

    /// A transport calls this for each request, after which the server looks for work that others have left.
    pub fn note_call(&self) {
        self.background.wakeups.note_call();
    }

    /// Makes the calls that are doing long work return soon, so that the server can stop.
    pub fn interrupt(&self) {
        self.stop.stop();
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
