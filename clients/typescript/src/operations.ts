// Generated from the OpenAPI document by scripts/generate-clients.

import type { Route } from "./request.ts";
import type {
  ActivityOptions,
  AuditEntries,
  AuditEntry,
  AuditOptions,
  AuditVerified,
  Backup,
  BackupList,
  BatchSaved,
  Belief,
  Beliefs,
  Briefing,
  BriefingOptions,
  Bulk,
  Change,
  Conflict,
  Conflicts,
  CreatePolicyOptions,
  CreateProjectOptions,
  CreateTokenOptions,
  Defaults,
  DeleteAllOptions,
  DeleteEntityOptions,
  DeleteProjectOptions,
  EditEntityOptions,
  EditProjectOptions,
  EndSessionOptions,
  Entities,
  Entity,
  ErasedUser,
  EraseUserOptions,
  Explored,
  ExploreOptions,
  ExportOptions,
  Finding,
  Findings,
  ForgetOptions,
  Forgotten,
  GetEntityOptions,
  GetRunOptions,
  GetSessionLogOptions,
  Grant,
  Grants,
  Imported,
  ImportOptions,
  Insights,
  InsightsOptions,
  Inspected,
  InspectOptions,
  IssuedToken,
  JudgeBeliefOptions,
  JudgeReflectionOptions,
  LinkedFolder,
  LinkedFolders,
  ListBeliefsOptions,
  ListConflictsOptions,
  ListEntitiesOptions,
  ListFindingsOptions,
  ListMemoriesOptions,
  ListMirroredOptions,
  ListReflectionsOptions,
  ListRunsOptions,
  ListSessionLogsOptions,
  ListSessionsOptions,
  ListSupersessionsOptions,
  ListTiesOptions,
  ListUsersOptions,
  LogEntries,
  LogEntry,
  MaintainOptions,
  Manifest,
  Memories,
  Memory,
  MirrorNotesItem,
  MirrorOptions,
  NotesMirrored,
  Policies,
  Policy,
  ProjectChange,
  ProjectInfo,
  Projects,
  PurgeOptions,
  Recalled,
  RecallOptions,
  Reflection,
  Reflections,
  Related,
  RelateOptions,
  RememberAllMemoriesItem,
  RememberOptions,
  Reported,
  ReportFolderOptions,
  ReportOptions,
  Revised,
  ReviseOptions,
  Run,
  Runs,
  Saved,
  Session,
  SessionLog,
  SessionLogs,
  Sessions,
  SetDefaultsOptions,
  SignInLink,
  StartSessionOptions,
  Stats,
  StatsOptions,
  StoreChecked,
  Supersession,
  Supersessions,
  TagAllOptions,
  TiedNote,
  TiedNotes,
  TokenInfo,
  Tokens,
  Undone,
  UndoSupersessionsOptions,
  UserInfo,
  Users,
  Versions,
  VersionsOptions,
} from "./types.ts";

export abstract class Operations {
  protected abstract call<T>(route: Route, args: object): Promise<T>;
  protected abstract pages<T>(route: Route, args: object, field: string): AsyncGenerator<T>;

  /** Save a memory. */
  remember(content: string, options: RememberOptions = {}): Promise<Saved> {
    return this.call({ method: "POST", path: "/memories", hasBody: true }, { ...options, content });
  }

  /** List whole memories, latest first. */
  listMemories(options: ListMemoriesOptions = {}): Promise<Memories> {
    return this.call({ method: "GET", path: "/memories" }, { ...options });
  }

  /** Go through the memories on every page of `listMemories`. */
  iterMemories(options: ListMemoriesOptions = {}): AsyncGenerator<Memory> {
    return this.pages({ method: "GET", path: "/memories" }, { ...options }, "memories");
  }

  /** Save many memories in order, or none of them. */
  rememberAll(memories: RememberAllMemoriesItem[]): Promise<BatchSaved> {
    return this.call({ method: "POST", path: "/memories/batch", hasBody: true }, { memories });
  }

  /** Search by meaning and keyword; with no query, list the latest. */
  recall(query?: string, options: RecallOptions = {}): Promise<Recalled> {
    return this.call({ method: "POST", path: "/search", hasBody: true }, { ...options, query });
  }

  /** List what ties a project's memories to its code, for a client to check. */
  listTies(options: ListTiesOptions = {}): Promise<TiedNotes> {
    return this.call({ method: "GET", path: "/ties" }, { ...options });
  }

  /** Go through the notes on every page of `listTies`. */
  iterTies(options: ListTiesOptions = {}): AsyncGenerator<TiedNote> {
    return this.pages({ method: "GET", path: "/ties" }, { ...options }, "notes");
  }

  /** Read a memory that is not in the trash. */
  getMemory(id: string): Promise<Memory> {
    return this.call({ method: "GET", path: "/memories/{id}" }, { id });
  }

  /** Change a memory, as a new version. */
  revise(id: string, options: ReviseOptions = {}): Promise<Revised> {
    return this.call(
      { method: "PATCH", path: "/memories/{id}", hasBody: true },
      { ...options, id },
    );
  }

  /** Move a memory to the trash. */
  forget(id: string, options: ForgetOptions = {}): Promise<Forgotten> {
    return this.call({ method: "DELETE", path: "/memories/{id}" }, { ...options, id });
  }

  /** Read a memory with its versions and links, also from the trash. */
  inspect(id: string, options: InspectOptions = {}): Promise<Inspected> {
    return this.call({ method: "GET", path: "/memories/{id}/inspect" }, { ...options, id });
  }

  /** Change the tags of all memories that pass a filter. */
  tagAll(options: TagAllOptions = {}): Promise<Bulk> {
    return this.call({ method: "POST", path: "/memories/bulk-tag", hasBody: true }, { ...options });
  }

  /** Move all memories that pass a filter to the trash, or erase them. */
  deleteAll(options: DeleteAllOptions = {}): Promise<Bulk> {
    return this.call(
      { method: "POST", path: "/memories/bulk-delete", hasBody: true },
      { ...options },
    );
  }

  /** List a memory's versions, oldest first. */
  versions(id: string, options: VersionsOptions = {}): Promise<Versions> {
    return this.call({ method: "GET", path: "/memories/{id}/versions" }, { ...options, id });
  }

  /** Go through the versions on every page of `versions`. */
  iterVersions(id: string, options: VersionsOptions = {}): AsyncGenerator<Memory> {
    return this.pages(
      { method: "GET", path: "/memories/{id}/versions" },
      { ...options, id },
      "versions",
    );
  }

  /** Bring a memory back from the trash. */
  undelete(id: string): Promise<Revised> {
    return this.call({ method: "POST", path: "/memories/{id}/undelete" }, { id });
  }

  /** Erase a memory and its versions for good. */
  purge(id: string, options: PurgeOptions = {}): Promise<Bulk> {
    return this.call(
      { method: "POST", path: "/memories/{id}/purge", hasBody: true },
      { ...options, id },
    );
  }

  /** List the id and the version of each memory that belongs in a project's mirror. */
  listMirrored(project: string, options: ListMirroredOptions = {}): Promise<Manifest> {
    return this.call({ method: "GET", path: "/mirror" }, { ...options, project });
  }

  /** Take in what the files of a mirror say, or none of it. */
  mirror(
    project: string,
    notes: MirrorNotesItem[],
    options: MirrorOptions = {},
  ): Promise<NotesMirrored> {
    return this.call(
      { method: "POST", path: "/mirror", hasBody: true },
      { ...options, project, notes },
    );
  }

  /** Start a session, and get a briefing. */
  startSession(options: StartSessionOptions = {}): Promise<Briefing> {
    return this.call({ method: "POST", path: "/sessions", hasBody: true }, { ...options });
  }

  /** List sessions, newest first. */
  listSessions(options: ListSessionsOptions = {}): Promise<Sessions> {
    return this.call({ method: "GET", path: "/sessions" }, { ...options });
  }

  /** Go through the sessions on every page of `listSessions`. */
  iterSessions(options: ListSessionsOptions = {}): AsyncGenerator<Session> {
    return this.pages({ method: "GET", path: "/sessions" }, { ...options }, "sessions");
  }

  /** End a session with a summary and a handoff. */
  endSession(options: EndSessionOptions = {}): Promise<Session> {
    return this.call({ method: "POST", path: "/sessions/end", hasBody: true }, { ...options });
  }

  /** Get a briefing without starting a session. */
  briefing(options: BriefingOptions = {}): Promise<Briefing> {
    return this.call({ method: "GET", path: "/briefing" }, { ...options });
  }

  /** Read a session. */
  getSession(session: string): Promise<Session> {
    return this.call({ method: "GET", path: "/sessions/{session}" }, { session });
  }

  /** Erase a session's record; its summary and handoff stay. */
  deleteSession(session: string): Promise<Session> {
    return this.call({ method: "DELETE", path: "/sessions/{session}" }, { session });
  }

  /** Say what a client has shown its agent, and what it has found in its working tree. */
  report(options: ReportOptions = {}): Promise<Reported> {
    return this.call({ method: "POST", path: "/reports", hasBody: true }, { ...options });
  }

  /** List the logs of what agents were shown and what they saved. */
  listSessionLogs(options: ListSessionLogsOptions = {}): Promise<SessionLogs> {
    return this.call({ method: "GET", path: "/session-logs" }, { ...options });
  }

  /** Go through the logs on every page of `listSessionLogs`. */
  iterSessionLogs(options: ListSessionLogsOptions = {}): AsyncGenerator<SessionLog> {
    return this.pages({ method: "GET", path: "/session-logs" }, { ...options }, "logs");
  }

  /** Read what one conversation was shown and what it saved. */
  getSessionLog(log: number, options: GetSessionLogOptions = {}): Promise<LogEntries> {
    return this.call({ method: "GET", path: "/session-logs/{log}" }, { ...options, log });
  }

  /** Go through the entries on every page of `getSessionLog`. */
  iterSessionLog(log: number, options: GetSessionLogOptions = {}): AsyncGenerator<LogEntry> {
    return this.pages(
      { method: "GET", path: "/session-logs/{log}" },
      { ...options, log },
      "entries",
    );
  }

  /** List the memories whose code was last found changed, moved or gone. */
  listFindings(options: ListFindingsOptions = {}): Promise<Findings> {
    return this.call({ method: "GET", path: "/findings" }, { ...options });
  }

  /** Take back that a memory with a finding still holds. */
  reopenFinding(id: string): Promise<Finding> {
    return this.call({ method: "POST", path: "/findings/{id}/reopen" }, { id });
  }

  /** List the linked folders, as their machines last reported them. */
  listFolders(): Promise<LinkedFolders> {
    return this.call({ method: "GET", path: "/linked-folders" }, {});
  }

  /** Say how the sync of a linked folder went. */
  reportFolder(
    folder: string,
    project: string,
    mode: "follow" | "mirror" | "private_mirror",
    options: ReportFolderOptions = {},
  ): Promise<Reported> {
    return this.call(
      { method: "POST", path: "/linked-folders", hasBody: true },
      { ...options, folder, project, mode },
    );
  }

  /** Take a folder off that list; it stays linked. */
  forgetFolder(folder: number): Promise<LinkedFolder> {
    return this.call({ method: "DELETE", path: "/linked-folders/{folder}" }, { folder });
  }

  /** Track an entity, add or remove an edge, or merge two entities. */
  relate(from: string, options: RelateOptions = {}): Promise<Related> {
    return this.call({ method: "POST", path: "/graph", hasBody: true }, { ...options, from });
  }

  /** Walk from an entity; with none, list the best connected. */
  explore(options: ExploreOptions = {}): Promise<Explored> {
    return this.call({ method: "GET", path: "/graph" }, { ...options });
  }

  /** List entities, newest first. */
  listEntities(options: ListEntitiesOptions = {}): Promise<Entities> {
    return this.call({ method: "GET", path: "/entities" }, { ...options });
  }

  /** Go through the entities on every page of `listEntities`. */
  iterEntities(options: ListEntitiesOptions = {}): AsyncGenerator<Entity> {
    return this.pages({ method: "GET", path: "/entities" }, { ...options }, "entities");
  }

  /** Read an entity. */
  getEntity(entity: string, options: GetEntityOptions = {}): Promise<Entity> {
    return this.call({ method: "GET", path: "/entities/{entity}" }, { ...options, entity });
  }

  /** Rename an entity, or change its type, aliases or properties. */
  editEntity(entity: string, options: EditEntityOptions = {}): Promise<Entity> {
    return this.call(
      { method: "PATCH", path: "/entities/{entity}", hasBody: true },
      { ...options, entity },
    );
  }

  /** Erase an entity and its edges; memories about it stay. */
  deleteEntity(entity: string, options: DeleteEntityOptions = {}): Promise<Entity> {
    return this.call({ method: "DELETE", path: "/entities/{entity}" }, { ...options, entity });
  }

  /** List near-duplicates and likely contradictions, newest first. */
  listConflicts(options: ListConflictsOptions = {}): Promise<Conflicts> {
    return this.call({ method: "GET", path: "/conflicts" }, { ...options });
  }

  /** Go through the conflicts on every page of `listConflicts`. */
  iterConflicts(options: ListConflictsOptions = {}): AsyncGenerator<Conflict> {
    return this.pages({ method: "GET", path: "/conflicts" }, { ...options }, "conflicts");
  }

  /** Say which side of a conflict holds. */
  resolveConflict(conflict: number, keep: "later" | "earlier" | "both"): Promise<Conflict> {
    return this.call(
      { method: "POST", path: "/conflicts/{conflict}/resolve", hasBody: true },
      { conflict, keep },
    );
  }

  /** Take back what was said of a conflict. */
  reopenConflict(conflict: number): Promise<Conflict> {
    return this.call({ method: "POST", path: "/conflicts/{conflict}/reopen" }, { conflict });
  }

  /** Get the persona, reflections and open conflicts; with a query, why it is believed. */
  insights(query?: string, options: InsightsOptions = {}): Promise<Insights> {
    return this.call({ method: "GET", path: "/insights" }, { ...options, query });
  }

  /** List facts and traits. */
  listBeliefs(options: ListBeliefsOptions = {}): Promise<Beliefs> {
    return this.call({ method: "GET", path: "/beliefs" }, { ...options });
  }

  /** Go through the beliefs on every page of `listBeliefs`. */
  iterBeliefs(options: ListBeliefsOptions = {}): AsyncGenerator<Belief> {
    return this.pages({ method: "GET", path: "/beliefs" }, { ...options }, "beliefs");
  }

  /** Read a fact or a trait, with its evidence and history. */
  getBelief(belief: number): Promise<Belief> {
    return this.call({ method: "GET", path: "/beliefs/{belief}" }, { belief });
  }

  /** Correct or dismiss a fact or a trait. */
  judgeBelief(belief: number, options: JudgeBeliefOptions = {}): Promise<Belief> {
    return this.call(
      { method: "PATCH", path: "/beliefs/{belief}", hasBody: true },
      { ...options, belief },
    );
  }

  /** List the reflections that maintenance has made, newest first. */
  listReflections(options: ListReflectionsOptions = {}): Promise<Reflections> {
    return this.call({ method: "GET", path: "/reflections" }, { ...options });
  }

  /** Go through the reflections on every page of `listReflections`. */
  iterReflections(options: ListReflectionsOptions = {}): AsyncGenerator<Reflection> {
    return this.pages({ method: "GET", path: "/reflections" }, { ...options }, "reflections");
  }

  /** Correct or dismiss a reflection. */
  judgeReflection(reflection: number, options: JudgeReflectionOptions = {}): Promise<Reflection> {
    return this.call(
      { method: "PATCH", path: "/reflections/{reflection}", hasBody: true },
      { ...options, reflection },
    );
  }

  /** List projects. */
  listProjects(): Promise<Projects> {
    return this.call({ method: "GET", path: "/projects" }, {});
  }

  /** Create a project. */
  createProject(name: string, options: CreateProjectOptions = {}): Promise<ProjectInfo> {
    return this.call({ method: "POST", path: "/projects", hasBody: true }, { ...options, name });
  }

  /** Read a project. */
  getProject(project: string): Promise<ProjectInfo> {
    return this.call({ method: "GET", path: "/projects/{project}" }, { project });
  }

  /** Rename or describe a project, or mark it persistent. */
  editProject(project: string, options: EditProjectOptions = {}): Promise<ProjectInfo> {
    return this.call(
      { method: "PATCH", path: "/projects/{project}", hasBody: true },
      { ...options, project },
    );
  }

  /** Move a project to the trash with all it holds, or erase it. */
  deleteProject(project: string, options: DeleteProjectOptions = {}): Promise<ProjectChange> {
    return this.call({ method: "DELETE", path: "/projects/{project}" }, { ...options, project });
  }

  /** Move all of a project into another. */
  mergeProject(project: string, into: string): Promise<ProjectChange> {
    return this.call(
      { method: "POST", path: "/projects/{project}/merge", hasBody: true },
      { project, into },
    );
  }

  /** Bring a project back from the trash. */
  restoreProject(project: string): Promise<ProjectChange> {
    return this.call({ method: "POST", path: "/projects/{project}/restore" }, { project });
  }

  /** Run maintenance now, or preview it. */
  maintain(options: MaintainOptions = {}): Promise<Run> {
    return this.call({ method: "POST", path: "/maintenance", hasBody: true }, { ...options });
  }

  /** Go through the changes on every page of `maintain`. */
  iterMaintain(options: MaintainOptions = {}): AsyncGenerator<Change> {
    return this.pages(
      { method: "POST", path: "/maintenance", hasBody: true },
      { ...options },
      "changes",
    );
  }

  /** List the runs that changed something, newest first. */
  listRuns(options: ListRunsOptions = {}): Promise<Runs> {
    return this.call({ method: "GET", path: "/maintenance/runs" }, { ...options });
  }

  /** Go through the runs on every page of `listRuns`. */
  iterRuns(options: ListRunsOptions = {}): AsyncGenerator<Run> {
    return this.pages({ method: "GET", path: "/maintenance/runs" }, { ...options }, "runs");
  }

  /** Read what a run changed, and why. */
  getRun(run: number, options: GetRunOptions = {}): Promise<Run> {
    return this.call({ method: "GET", path: "/maintenance/runs/{run}" }, { ...options, run });
  }

  /** Go through the changes on every page of `getRun`. */
  iterRun(run: number, options: GetRunOptions = {}): AsyncGenerator<Change> {
    return this.pages(
      { method: "GET", path: "/maintenance/runs/{run}" },
      { ...options, run },
      "changes",
    );
  }

  /** Undo a run, but for what has changed since. */
  undoRun(run: number): Promise<Undone> {
    return this.call({ method: "POST", path: "/maintenance/runs/{run}/undo" }, { run });
  }

  /** List the memories that maintenance has superseded. */
  listSupersessions(options: ListSupersessionsOptions = {}): Promise<Supersessions> {
    return this.call({ method: "GET", path: "/maintenance/supersessions" }, { ...options });
  }

  /** Go through the supersessions on every page of `listSupersessions`. */
  iterSupersessions(options: ListSupersessionsOptions = {}): AsyncGenerator<Supersession> {
    return this.pages(
      { method: "GET", path: "/maintenance/supersessions" },
      { ...options },
      "supersessions",
    );
  }

  /** Release memories that maintenance has superseded. */
  undoSupersessions(options: UndoSupersessionsOptions = {}): Promise<Bulk> {
    return this.call(
      { method: "POST", path: "/maintenance/supersessions/undo", hasBody: true },
      { ...options },
    );
  }

  /** List the retention policies. */
  listPolicies(): Promise<Policies> {
    return this.call({ method: "GET", path: "/policies" }, {});
  }

  /** Have maintenance trash idle memories, or empty the trash. */
  createPolicy(project: string, days: number, options: CreatePolicyOptions = {}): Promise<Policy> {
    return this.call(
      { method: "POST", path: "/policies", hasBody: true },
      { ...options, project, days },
    );
  }

  /** Delete a retention policy. */
  deletePolicy(policy: number): Promise<Policy> {
    return this.call({ method: "DELETE", path: "/policies/{policy}" }, { policy });
  }

  /** List tokens, without their secrets. */
  listTokens(): Promise<Tokens> {
    return this.call({ method: "GET", path: "/tokens" }, {});
  }

  /** Create a token, whose secret is shown this once. */
  createToken(name: string, options: CreateTokenOptions = {}): Promise<IssuedToken> {
    return this.call({ method: "POST", path: "/tokens", hasBody: true }, { ...options, name });
  }

  /** Replace a token's secret. */
  rotateToken(name: string): Promise<IssuedToken> {
    return this.call({ method: "POST", path: "/tokens/{name}/rotate" }, { name });
  }

  /** Delete a token. */
  revokeToken(name: string): Promise<TokenInfo> {
    return this.call({ method: "DELETE", path: "/tokens/{name}" }, { name });
  }

  /** List the users who can have private memories, newest first. */
  listUsers(options: ListUsersOptions = {}): Promise<Users> {
    return this.call({ method: "GET", path: "/users" }, { ...options });
  }

  /** Go through the users on every page of `listUsers`. */
  iterUsers(options: ListUsersOptions = {}): AsyncGenerator<UserInfo> {
    return this.pages({ method: "GET", path: "/users" }, { ...options }, "users");
  }

  /** Erase a user's private memories, tokens and grants for good. */
  eraseUser(user: string, options: EraseUserOptions = {}): Promise<ErasedUser> {
    return this.call({ method: "DELETE", path: "/users/{user}" }, { ...options, user });
  }

  /** List what OAuth clients have been allowed. */
  listGrants(): Promise<Grants> {
    return this.call({ method: "GET", path: "/grants" }, {});
  }

  /** End an OAuth client's access. */
  revokeGrant(grant: number): Promise<Grant> {
    return this.call({ method: "DELETE", path: "/grants/{grant}" }, { grant });
  }

  /** Make a one-time link that signs a browser in as the caller. */
  createLink(): Promise<SignInLink> {
    return this.call({ method: "POST", path: "/ui/links" }, {});
  }

  /** Read the user and device of a connection that names none. */
  getDefaults(): Promise<Defaults> {
    return this.call({ method: "GET", path: "/defaults" }, {});
  }

  /** Set the user and device of a connection that names none. */
  setDefaults(options: SetDefaultsOptions = {}): Promise<Defaults> {
    return this.call({ method: "PATCH", path: "/defaults", hasBody: true }, { ...options });
  }

  /** List what was done in the token's projects, newest first. */
  activity(options: ActivityOptions = {}): Promise<AuditEntries> {
    return this.call({ method: "GET", path: "/activity" }, { ...options });
  }

  /** Go through the entries on every page of `activity`. */
  iterActivity(options: ActivityOptions = {}): AsyncGenerator<AuditEntry> {
    return this.pages({ method: "GET", path: "/activity" }, { ...options }, "entries");
  }

  /** List sign-ins, writes, deletes and admin actions, newest first. */
  audit(options: AuditOptions = {}): Promise<AuditEntries> {
    return this.call({ method: "GET", path: "/audit" }, { ...options });
  }

  /** Go through the entries on every page of `audit`. */
  iterAudit(options: AuditOptions = {}): AsyncGenerator<AuditEntry> {
    return this.pages({ method: "GET", path: "/audit" }, { ...options }, "entries");
  }

  /** Check that no entry of the audit log was changed or removed. */
  verifyAudit(): Promise<AuditVerified> {
    return this.call({ method: "GET", path: "/audit/verify" }, {});
  }

  /** Count memories, also by kind, tag, source or date. */
  stats(options: StatsOptions = {}): Promise<Stats> {
    return this.call({ method: "GET", path: "/stats" }, { ...options });
  }

  /** Read the whole store, and fail if any of it is damaged. */
  checkStore(): Promise<StoreChecked> {
    return this.call({ method: "GET", path: "/check" }, {});
  }

  /** Queue every memory that lacks vectors. */
  backfill(): Promise<Stats> {
    return this.call({ method: "POST", path: "/embeddings/backfill" }, {});
  }

  /** Queue all that the LLM has not read, and retry what has failed. */
  backfillLlm(): Promise<Stats> {
    return this.call({ method: "POST", path: "/llm/backfill" }, {});
  }

  /** Make a backup in the server's backup folder. */
  backUp(): Promise<Backup> {
    return this.call({ method: "POST", path: "/backups" }, {});
  }

  /** List the backups, newest first. */
  listBackups(): Promise<BackupList> {
    return this.call({ method: "GET", path: "/backups" }, {});
  }

  /** Delete a backup. */
  deleteBackup(backup: string): Promise<Backup> {
    return this.call({ method: "DELETE", path: "/backups/{backup}" }, { backup });
  }

  /** Download a backup. */
  downloadBackup(backup: string): Promise<Uint8Array> {
    return this.call({ method: "GET", path: "/backups/{backup}", isDownload: true }, { backup });
  }

  /** Add records of an export; what the store has is left as it is. */
  import(records: Record<string, unknown>[], options: ImportOptions = {}): Promise<Imported> {
    return this.call({ method: "POST", path: "/import", hasBody: true }, { ...options, records });
  }

  /** Download all memories, or those that pass a filter, with their history and links. */
  export(options: ExportOptions = {}): Promise<Uint8Array> {
    return this.call({ method: "GET", path: "/export", isDownload: true }, { ...options });
  }
}
