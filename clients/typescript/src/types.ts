// Generated from the OpenAPI document by scripts/generate-clients.

export interface Saved {
  id: string;
  status: SaveStatus;
  project: string | null;
  audience: Audience;
  path: string | null;
  at: string;
  /** The memories that it replaces. */
  supersedes?: string[];
  /** Up to three memories that it may replace, the likeliest first. */
  similar: Similar[];
  /** Things the caller should know, as sentences. */
  notes: string[];
}

export interface Similar {
  id: string;
  at: string;
  excerpt: string;
  similarity: number;
  relation: Relation;
  /** It was said after the memory in hand, which therefore cannot replace it. */
  later?: boolean;
}

export interface BatchSaved {
  /** In the order of the batch. */
  results: Saved[];
}

export interface Recalled {
  hits: Hit[];
  /** Hits dropped to fit the budget. */
  omitted: number;
  /** With `only_good`: the hits that were left out for matching less well. */
  weaker: number;
  /** True when the query was not compared by meaning. */
  keyword_only: boolean;
  /** Things the caller should know, as sentences. */
  notes: string[];
}

export interface Hit {
  id: string;
  /** Comparable only within one reply. */
  score: number;
  at: string;
  /** When it was last said again or reworded, if it was. */
  repeated_at: string | null;
  /** A verbatim part of the content. */
  excerpt: string;
  /** True when the content goes on beyond the excerpt. */
  partial: boolean;
  /** The byte of the excerpt around which to cut, should it have to shrink. */
  focus?: number;
  /** It is still open, and its due date has passed. */
  overdue?: boolean;
  /** It probably does not answer the query. */
  weak: boolean;
  /** How far the match lies above the least that counts as good; 0.2 is a clear one. */
  margin: number;
  /** The memory that replaces it, or possibly does. */
  outdated_by: string | null;
  /** True if that is certain, since that memory names this one in `supersedes`. */
  superseded: boolean;
  /** The caller's conversation has it already, by the `Lorekeep-Seen` header. */
  seen?: boolean;
  /** Present only for a caller in a git working tree. */
  code?: Code | null;
  /** The entity or edge of the graph that led to it. */
  via: string | null;
  /** With `explain`: what made up the score. */
  signals?: SignalShare[];
  kind: Kind;
  version: number;
  project: string | null;
  path: string | null;
  title: string | null;
  author: string | null;
  /** Who saved it, if that was another user than the caller. */
  user?: string | null;
  /** Present if it is private. */
  audience?: Audience;
  tags: string[];
  /** The details, less an agent's system prompt and tools, a fact's parts, and a reflection's evidence. */
  details: Record<string, unknown>;
  pinned: boolean;
}

export interface TiedNote {
  id: string;
  path: string | null;
  /** The start of its title and content. It is long if the tie does not list the files. */
  text: string;
  /** When it was last said. */
  at: string;
  /** It was saved on the caller's device, or on one that gave no name. */
  is_from_here: boolean;
  /** With no tie, it is checked against the commit of its date. */
  tie: Tie | null;
}

export interface Tie {
  /** Null before the repository's first commit. */
  commit: string | null;
  /** Null with a detached HEAD. */
  branch: string | null;
  /** A hash that tells this working tree from every other. */
  worktree: string;
  /** Present if the branch is not the main one. */
  work?: BranchWork | null;
  /** The memory was first saved elsewhere, so it does not belong to this branch. */
  holds_elsewhere?: boolean;
  /** What the memory names. If absent, that is looked up in the commit when it is checked. */
  files?: TiedFile[] | null;
}

export interface BranchWork {
  /** The last commit that it shares with the main branch. */
  fork: string;
  samples: LineSample[];
}

export interface LineSample {
  path: string;
  hashes: number[];
  /** The branch added none, and removed these. */
  is_removal?: boolean;
}

export interface TiedFile {
  /** From the repository's top. */
  path: string;
  /** It is the memory's `path`, and is not only named in its text. */
  is_subject?: boolean;
  /** The commit has it otherwise, or not at all. */
  is_uncommitted?: boolean;
  /** Absent for a folder or a very large file, of which only the place is checked. */
  version?: Fingerprint | null;
  /** The id under which git has the content, if it is ever committed. */
  blob?: string | null;
  /** If there are any, the rest of the file is not checked. */
  symbols?: TiedSymbol[];
}

export interface Fingerprint {
  hash: string;
  lines: number;
}

export interface TiedSymbol {
  /** A name like `parse`, or `Order::parse` for one within another. */
  name: string;
  version: Fingerprint;
}

export interface CodeCheck {
  state: CodeState;
  /** The file or folder that is in that state, as it was named when the memory was tied. */
  path: string | null;
  /** The symbol in that file, if only it counts. */
  symbol: string | null;
  moved_to: string | null;
  edit: CodeEdit | null;
  /** The time of the commit that first changed, moved or removed it. */
  since: string | null;
  /** No commit has done that yet. */
  is_uncommitted: boolean;
  /** Its `path` is gone, or else all that it names. It is then left out of briefings. */
  is_obsolete: boolean;
  /** The branch that it is from, unless that is merged into this checkout. */
  unmerged_branch: string | null;
}

export interface CodeEdit {
  lines_before: number;
  lines_now: number;
  /** Null if git does not have the earlier text. */
  added: number | null;
  removed: number | null;
}

export interface SignalShare {
  name: string;
  value: number;
  /** What it adds to the score. */
  points: number;
}

export interface Memories {
  /** Latest first, by `order`. */
  memories: Memory[];
  next_cursor: string | null;
}

export interface Memory {
  id: string;
  kind: Kind;
  scope: Scope;
  project: string | null;
  audience: Audience;
  content: string;
  title: string | null;
  tags: string[];
  keywords: string[];
  /** The questions or situations in which it will be needed. */
  cues: string[];
  /** The file or folder that it applies to: from the project's top, or else absolute. */
  path: string | null;
  /** The names of entities. */
  about: string[];
  metadata: Record<string, unknown>;
  details: Record<string, unknown>;
  author: string | null;
  thread: string | null;
  source: string | null;
  pinned: boolean;
  importance: number;
  tier: Tier;
  version: number;
  /** When it happened. */
  at: string;
  /** It is hidden from then on. */
  expires: string | null;
  /** The memories that it replaces. */
  supersedes: string[];
  /** Present if it was saved or confirmed in its project's git working tree. */
  tie?: Tie | null;
  created_at: string;
  /** When this version was recorded. */
  updated_at: string;
  user: string | null;
  device: string | null;
  client: string | null;
  /** The token's name. */
  token: string | null;
  /** The id of the session that was open. */
  session: string | null;
  /** Who wrote this version, unless it is the first. */
  updated_by: Provenance | null;
  /** Set while it is in the trash. */
  deleted_at: string | null;
  delete_reason: string | null;
}

export interface Provenance {
  user: string | null;
  device: string | null;
  client: string | null;
  /** The token's name. */
  token: string | null;
  /** The id of the session that was open. */
  session: string | null;
}

export interface TiedNotes {
  /** Latest first. */
  notes: TiedNote[];
  next_cursor: string | null;
}

export interface Inspected {
  memory: Memory;
  current_version: number;
  /** The latest versions, newest first. */
  history: Version[];
  links: Links;
  standing: Standing;
  /** The suggestions for the current version. */
  suggested: Suggested;
  /** Present only for a caller in a git working tree. */
  code?: Code | null;
}

export interface Version {
  version: number;
  recorded_at: string;
  by: Provenance;
  /** The fields that differ from the version before. */
  changed: string[];
  /** The start of its content, if the next version has another. */
  excerpt: string | null;
}

export interface Links {
  superseded_by: string[];
  /** The entities that it is about, or mentions. */
  entities: string[];
  /** Paths and identifiers in its text, which can be explored like entities. */
  identifiers: string[];
  /** The other side of each of its open conflicts. */
  conflicts: Similar[];
  /** The facts and traits that it is evidence of. */
  beliefs: Belief[];
  /** The reflections that cite it. */
  reflections: Reflection[];
}

export interface Belief {
  /** Null for a memory that is shown in its own words. */
  id: number | null;
  sort: Sort;
  statement: string;
  subject: string | null;
  predicate: string | null;
  object: string | null;
  project: string | null;
  /** Whom the subject "user" stands for, where several people write. */
  user: string | null;
  state: BeliefState;
  /** Set if it is past only because this memory possibly replaces its evidence. */
  possibly_outdated_by: string | null;
  /** From 0 to 1. It grows with each memory that says so. */
  confidence: number;
  valid_from: string;
  valid_until: string | null;
  /** How many memories say so. */
  evidence_count: number;
  /** The latest memories that say so. */
  supporting: Evidence[];
  /** The latest memories that say otherwise. */
  contrary: Evidence[];
  /** What was believed before and since, oldest first; empty if it never changed. */
  history: Revision[];
}

export interface Evidence {
  id: string;
  at: string;
  kind: Kind;
  /** A verbatim part of its content. */
  quote: string;
  /** How it was read. */
  origin: Origin;
  strength: number;
  admission: number;
  /** Its score in a recall of the query, if it was among the hits. */
  score: number | null;
}

export interface Revision {
  statement: string;
  valid_from: string;
  valid_until: string | null;
  /** The memory that first said so. */
  memory: string;
}

export interface Reflection {
  /** Null for a reflection that someone saved, which has `memory` instead. */
  id: number | null;
  memory: string | null;
  topic: string | null;
  /** Null for a digest, which is only its evidence. */
  text: string | null;
  origin: Origin;
  project: string | null;
  created_at: string;
  dismissed: boolean;
  evidence: Evidence[];
}

export interface Standing {
  /** From 1, when it was just used or written, down towards 0. */
  strength: number;
  /** The days that its strength takes to fall to 0.9. */
  stability: number;
  uses: number;
  /** When it was last used or written. */
  used_at: string;
  /** Why maintenance leaves it alone, if it does. */
  exempt: string | null;
  admission: Admission;
}

export interface Admission {
  /** Under 0.15, the memory stays out of briefings. */
  score: number;
  novelty: number;
  specificity: number;
  kind: number;
}

export interface Suggested {
  tags: string[];
  people: string[];
  /** A day like `2026-03-14`, or the first and the last with a slash between. */
  dates: string[];
  kind: Kind | null;
  summary: string | null;
  origin: Origin;
}

export interface Revised {
  id: string;
  kind: Kind;
  scope: Scope;
  project: string | null;
  audience: Audience;
  content: string;
  title: string | null;
  tags: string[];
  keywords: string[];
  /** The questions or situations in which it will be needed. */
  cues: string[];
  /** The file or folder that it applies to: from the project's top, or else absolute. */
  path: string | null;
  /** The names of entities. */
  about: string[];
  metadata: Record<string, unknown>;
  details: Record<string, unknown>;
  author: string | null;
  thread: string | null;
  source: string | null;
  pinned: boolean;
  importance: number;
  tier: Tier;
  version: number;
  /** When it happened. */
  at: string;
  /** It is hidden from then on. */
  expires: string | null;
  /** The memories that it replaces. */
  supersedes: string[];
  /** Present if it was saved or confirmed in its project's git working tree. */
  tie?: Tie | null;
  created_at: string;
  /** When this version was recorded. */
  updated_at: string;
  user: string | null;
  device: string | null;
  client: string | null;
  /** The token's name. */
  token: string | null;
  /** The id of the session that was open. */
  session: string | null;
  /** Who wrote this version, unless it is the first. */
  updated_by: Provenance | null;
  /** Set while it is in the trash. */
  deleted_at: string | null;
  delete_reason: string | null;
  /** The fields that differ from the version before. */
  changed: string[];
  /** True if it was brought back from the trash. */
  undeleted: boolean;
  similar: Similar[];
  /** Things the caller should know, as sentences. */
  notes: string[];
}

export interface Forgotten {
  id: string;
  version: number;
  at: string;
  deleted_at: string;
  already_deleted: boolean;
  notes: string[];
}

export interface Bulk {
  /** How many memories were selected. */
  matched: number;
  /** How many of them were changed, or in a dry run would be. */
  changed: number;
  dry_run: boolean;
}

export interface Versions {
  /** Oldest first; the last of the last page is the current one. */
  versions: Memory[];
  /** Present only if there are more versions. */
  next_cursor?: string | null;
}

export interface Manifest {
  /** It grows whenever the project changes. It is null if there is no such project. */
  revision: number | null;
  /** The current version of each memory that belongs in the mirror, by its id. */
  versions: Record<string, unknown>;
}

export interface NotesMirrored {
  /** In the order of the notes. */
  results: NoteMirrored[];
}

export interface NoteMirrored {
  id: string;
  /** The version that the file stands for. If the memory has a later one, the file is to be rewritten. */
  version: number;
  /** True if the store has changed. */
  changed: boolean;
  /** If the text was also changed in the store, this new memory has that wording. */
  copy: string | null;
}

export interface Briefing {
  /** The session that was started, if one was. */
  session: string | null;
  project: string | null;
  description: string | null;
  path: string | null;
  /** No memory is in two of them. */
  sections: Section[];
  /** The entities that have the most edges. */
  entities: Entity[];
  open_conflicts: number;
  /** How many memories were left out because the caller's conversation has them. */
  seen: number;
  /** How many were left out because their code is gone from the caller's working tree. */
  obsolete: number;
  /** Things the caller should know, as sentences. */
  notes: string[];
}

export interface Section {
  topic: Topic;
  hits: Hit[];
  /** How many more there are. */
  omitted: number;
}

export interface Entity {
  id: number;
  name: string;
  type: string;
  project: string | null;
  aliases: string[];
  properties: Record<string, unknown>;
}

export interface Session {
  id: string;
  project: string | null;
  task: string | null;
  path: string | null;
  user: string | null;
  device: string | null;
  client: string | null;
  token: string | null;
  started_at: string;
  /** Null while it is open. */
  ended_at: string | null;
  /** Both are memories of the kind `checkpoint`. */
  summary: Hit | null;
  handoff: Hit | null;
  /** Things the caller should know, as sentences. */
  notes?: string[];
}

export interface Sessions {
  /** Newest first. */
  sessions: Session[];
  next_cursor: string | null;
}

export interface SessionLogs {
  /** The last to be active comes first. */
  logs: SessionLog[];
  next_cursor: string | null;
}

export interface SessionLog {
  id: number;
  project: string | null;
  /** The session that the agent started, if it did. */
  session: string | null;
  /** That session's task. */
  task: string | null;
  by: Provenance;
  started_at: string;
  last_at: string;
}

export interface LogEntries {
  log: SessionLog;
  /** Newest first. */
  entries: LogEntry[];
  next_cursor: string | null;
}

export interface LogEntry {
  at: string;
  event: LogEvent;
  /** The size of all that was shown, at four bytes a token. It is 0 for a write. */
  tokens: number;
  /** In the order in which they were shown. */
  memories: LoggedMemory[];
}

export interface LoggedMemory {
  id: string;
  /** The tokens that it took. */
  tokens: number;
}

export interface Findings {
  /** What agents are shown most comes first. */
  findings: Finding[];
  /** This also counts those beyond the limit. */
  total: number;
}

export interface Finding {
  memory: Hit;
  /** What the memory was tied to. */
  tie: Tie | null;
  check: CodeCheck;
  found_at: string;
  /** These three say which checkout that was. */
  device: string | null;
  branch: string | null;
  commit: string | null;
}

export interface LinkedFolders {
  /** The last to report comes first. */
  folders: LinkedFolder[];
}

export interface LinkedFolder {
  id: number;
  folder: string;
  project: string | null;
  mode: LinkMode;
  user: string | null;
  device: string | null;
  /** What its last sync did with the files. */
  summary: string;
  /** Why it is not up to date, as sentences. */
  warnings: string[];
  reported_at: string;
}

export interface Related {
  /** `from`, or what it was merged into. */
  entity: Entity;
  edge: Edge | null;
  edge_change: EdgeChange | null;
  /** The names of the entities that are new. */
  created: string[];
  /** Things the caller should know, as sentences. */
  notes: string[];
}

export interface Edge {
  from: string;
  relation: string;
  to: string;
  from_id: number;
  to_id: number;
  properties: Record<string, unknown>;
  /** The memories from which the LLM derived it; empty if someone recorded it. */
  derived_from: string[];
}

export interface Explored {
  /** Nearest first. */
  entities: Node[];
  /** The edges between these entities, and from them to the entities of earlier pages. */
  edges: Edge[];
  /** How many entities were skipped, as asked. */
  offset: number;
  /** How many more were reached. They start at `offset` plus the number of `entities`. */
  omitted_entities: number;
  omitted_edges: number;
  /** Things the caller should know, as sentences. */
  notes: string[];
}

export interface Node {
  id: number;
  name: string;
  type: string;
  project: string | null;
  aliases: string[];
  properties: Record<string, unknown>;
  /** How many edges it is from the start. */
  distance: number;
  /** The latest memories that are about it or mention it. */
  memories: Hit[];
  omitted_memories: number;
}

export interface Entities {
  /** Newest first. */
  entities: Entity[];
  next_cursor: string | null;
}

export interface Conflicts {
  /** Newest first. */
  conflicts: Conflict[];
  next_cursor: string | null;
}

export interface Conflict {
  id: number;
  relation: Relation;
  similarity: number;
  earlier: Hit;
  later: Hit;
  created_at: string;
  /** Set once it is resolved. */
  kept: Keep | null;
  /** What else resolving it has done, as sentences. */
  notes?: string[];
}

export interface Insights {
  /** Without a query: every live preference and the traits that hold, the most certain first. */
  persona: Belief[];
  /** With a query: the beliefs that bear on it, the closest first. */
  beliefs: Belief[];
  reflections: Reflection[];
  /** Without a query: the latest open conflicts. */
  conflicts: Conflict[];
  /** With a query: good matches that are no evidence of those beliefs. */
  related: Hit[];
  /** Items dropped to fit the limit or the budget. */
  omitted: number;
  /** Things the caller should know, as sentences. */
  notes: string[];
}

export interface Beliefs {
  /** The one with the newest evidence first. */
  beliefs: Belief[];
  next_cursor: string | null;
}

export interface Reflections {
  /** Newest first. */
  reflections: Reflection[];
  next_cursor: string | null;
}

export interface Projects {
  /** Sorted by name. */
  projects: ProjectInfo[];
  trash: ProjectInfo[];
}

export interface ProjectInfo {
  name: string;
  description: string | null;
  persistent: boolean;
  /** The git remotes, folders and former names by which it is recognised. */
  identities: string[];
  /** How many memories there are, outside the trash. */
  memories: number;
  created_at: string;
  /** Set while it is in the trash. */
  deleted_at: string | null;
}

export interface ProjectChange {
  /** After a merge, the project that remains. */
  project: ProjectInfo;
  /** How many memories were moved, trashed, restored or erased. */
  affected: number;
  /** Things the caller should know, as sentences. */
  notes: string[];
}

export interface Run {
  /** Null for a dry run, and for a run that changed nothing. */
  id: number | null;
  dry_run: boolean;
  scheduled: boolean;
  started_at: string;
  /** The time as of which tiers were judged. */
  now: string;
  undone_at: string | null;
  demoted: number;
  consolidated: number;
  resolved: number;
  reflected: number;
  trashed: number;
  purged: number;
  /** The first of the run's changes. It is empty in a list of runs. */
  changes: Change[];
  next_cursor: string | null;
  /** Two dry runs on one server have the same digest if they would change the same memories. */
  digest?: string | null;
}

export interface Change1 {
  id: string;
  reason: string;
  action: "demoted";
  from: Tier;
  to: Tier;
  idle_days: number;
}

export interface Change2 {
  id: string;
  reason: string;
  action: "consolidated";
  sources: string[];
}

export interface Change3 {
  id: string;
  reason: string;
  action: "resolved";
  outdated: string;
}

export interface Change4 {
  id: string;
  reason: string;
  action: "reflected";
  with: string[];
}

export interface Change5 {
  id: string;
  reason: string;
  action: "trashed";
  policy: number;
  days: number;
}

export interface Change6 {
  id: string;
  reason: string;
  action: "purged";
  policy: number;
  days: number;
}

export interface Runs {
  /** Newest first. */
  runs: Run[];
  next_cursor: string | null;
}

export interface Undone {
  run: number;
  undone: number;
  skipped: number;
  /** The first of the skipped changes. Each one's `reason` says why. */
  skipped_changes: Change[];
}

export interface Supersessions {
  supersessions: Supersession[];
  next_cursor: string | null;
}

export interface Supersession {
  superseded: Hit;
  by: Hit;
  recorded_at: string;
  /** False if the two differ, so that it was a guess. */
  is_a_copy: boolean;
}

export interface Policies {
  policies: Policy[];
}

export interface Policy {
  id: number;
  /** `*` for all. */
  project: string;
  kind: Kind | null;
  source: string | null;
  tier: Tier | null;
  days: number;
  action: Disposal;
}

export interface Tokens {
  tokens: TokenInfo[];
}

export interface TokenInfo {
  name: string;
  scopes: Permission[];
  /** Null means every project. */
  projects: string[] | null;
  /** The user whom it stands for. */
  user: string | null;
  /** It stands for whichever user a call names. */
  any_user: boolean;
  created_at: string;
  rotated_at: string | null;
  expires: string | null;
}

export interface IssuedToken {
  token: string;
  name: string;
  scopes: Permission[];
  /** Null means every project. */
  projects: string[] | null;
  /** The user whom it stands for. */
  user: string | null;
  /** It stands for whichever user a call names. */
  any_user: boolean;
  created_at: string;
  rotated_at: string | null;
  expires: string | null;
}

export interface Users {
  /** Newest first. */
  users: UserInfo[];
  next_cursor: string | null;
}

export interface UserInfo {
  name: string;
  /** The names of the tokens that are bound to them. */
  tokens: string[];
  created_at: string;
}

export interface ErasedUser {
  user: string;
  tokens: number;
  grants: number;
  private_memories: number;
  shared_memories: number;
  /** The shared memories that they saved, and that stay. */
  shared_memories_kept: number;
}

export interface Grants {
  /** Oldest first. */
  grants: Grant[];
}

export interface Grant {
  id: number;
  /** The name that the client gives itself. */
  client: string;
  redirect_uri: string;
  /** Who allowed it. */
  user: string | null;
  scopes: Permission[];
  /** Null means every project. */
  projects: string[] | null;
  created_at: string;
  /** When it was last given a token. */
  refreshed_at: string;
}

export interface SignInLink {
  /** Append this to the server's address. The link works once. */
  path: string;
  expires: string;
}

export interface Defaults {
  user: string | null;
  device: string | null;
}

export interface AuditEntries {
  /** Newest first. */
  entries: AuditEntry[];
  next_cursor: string | null;
}

export interface AuditEntry {
  /** Its place in the chain, from 1. */
  number: number;
  at: string;
  /** The id of a REST operation, or another action such as `sign_in`. */
  action: string;
  user: string | null;
  device: string | null;
  client: string | null;
  /** The token's name. */
  token: string | null;
  /** The id of the session that was open. */
  session: string | null;
  /** Where the call came from. */
  address: string | null;
  /** The token, grant, policy, run or backup that it was done to. */
  subject: string | null;
  /** The first of the memories that were written, trashed or erased. */
  memories: string[];
  memory_count: number;
  /** Null if it concerned none, several, or one that has been erased. */
  project: string | null;
}

export interface AuditVerified {
  entries: number;
  /** The hash of the last entry. Keep it elsewhere to notice a chain that was rewritten whole. */
  head: string;
}

export interface Stats {
  /** How many memories there are, outside the trash. */
  memories: number;
  /** Jobs left before every memory is searchable by meaning. */
  pending: number;
  /** How many of the pending jobs failed at their last try. */
  failed: number;
  /** Memories that have yet to be compared with the others, for conflicts. */
  uncompared: number;
  /** How many of `memories` are hidden because they have expired. */
  expired: number;
  /** How many of `memories` are kept out of briefings by their admission score. */
  low_admission: number;
  /** The mean of the score and of each part, over `memories`; null if there are none. */
  admission: Admission | null;
  pinned: number;
  /** How often, in all, memories have been of use. */
  uses: number;
  trashed: number;
  entities: number;
  open_conflicts: number;
  open_sessions: number;
  /** Largest first. Global memories count under `global`. */
  projects: Count[];
  /** One for each facet in `by`. */
  breakdowns: Breakdown[];
  /** Present if `project` was given and the token may read memories. */
  overview: Overview | null;
  /** The project that this caller's saves go to. */
  current_project: string | null;
  embedder: ModelStatus;
  /** The store is moving to this model. `embedder` answers until every memory has its vectors. */
  next_embedder?: ModelStatus | null;
  /** `off` unless the setting `reranker` is on and a deep recall has needed it. */
  reranker: ModelStatus;
  /** Null unless one is set up. */
  llm: LlmStatus | null;
  /** `sqlite` or `postgres`. */
  database: string;
  encrypted: boolean;
  version: string;
}

export interface Count {
  name: string;
  memories: number;
}

export interface Breakdown {
  by: Facet;
  /** Dates latest first, the rest largest first. */
  counts: Count[];
  /** How many more values there are. */
  omitted: number;
}

export interface Overview {
  project: ProjectInfo;
  kinds: Count[];
  /** The most used tags. */
  tags: Count[];
  open_issues_and_tasks: number;
  last_session: Session | null;
  /** The latest decisions. */
  decisions: Hit[];
}

export interface ModelStatus1 {
  name: string;
  state: "off";
}

export interface ModelStatus2 {
  name: string;
  state: "downloading";
  done_bytes: number;
  total_bytes: number;
}

export interface ModelStatus3 {
  name: string;
  state: "loading";
}

export interface ModelStatus4 {
  name: string;
  state: "ready";
}

export interface ModelStatus5 {
  name: string;
  state: "failing";
  error: string;
}

export interface LlmStatus1 {
  name: string;
  /** The most requests in a day, by UTC. */
  daily_cap: number;
  requests_today: number;
  /** Input and output tokens, as the provider counts them. */
  tokens_today: number;
  /** Jobs that are not done. */
  pending: number;
  /** How many of the pending jobs failed at their last try. */
  failed: number;
  state: "off";
}

export interface LlmStatus2 {
  name: string;
  /** The most requests in a day, by UTC. */
  daily_cap: number;
  requests_today: number;
  /** Input and output tokens, as the provider counts them. */
  tokens_today: number;
  /** Jobs that are not done. */
  pending: number;
  /** How many of the pending jobs failed at their last try. */
  failed: number;
  state: "downloading";
  done_bytes: number;
  total_bytes: number;
}

export interface LlmStatus3 {
  name: string;
  /** The most requests in a day, by UTC. */
  daily_cap: number;
  requests_today: number;
  /** Input and output tokens, as the provider counts them. */
  tokens_today: number;
  /** Jobs that are not done. */
  pending: number;
  /** How many of the pending jobs failed at their last try. */
  failed: number;
  state: "loading";
}

export interface LlmStatus4 {
  name: string;
  /** The most requests in a day, by UTC. */
  daily_cap: number;
  requests_today: number;
  /** Input and output tokens, as the provider counts them. */
  tokens_today: number;
  /** Jobs that are not done. */
  pending: number;
  /** How many of the pending jobs failed at their last try. */
  failed: number;
  state: "ready";
}

export interface LlmStatus5 {
  name: string;
  /** The most requests in a day, by UTC. */
  daily_cap: number;
  requests_today: number;
  /** Input and output tokens, as the provider counts them. */
  tokens_today: number;
  /** Jobs that are not done. */
  pending: number;
  /** How many of the pending jobs failed at their last try. */
  failed: number;
  state: "failing";
  error: string;
}

export interface StoreChecked {
  /** How many records were read. */
  records: number;
}

export interface Backup {
  name: string;
  /** Where the file is on the server. */
  path: string;
  made_at: string;
  bytes: number;
}

export interface BackupList {
  /** Newest first. */
  backups: Backup[];
}

export interface Imported {
  memories_created: number;
  /** How many memories got a new version, since their file has changed. */
  memories_updated: number;
  /** How many memories the store already had, by their id. They were left as they are. */
  memories_existing: number;
  /** How many of the existing memories are in the trash here, though not in what was sent. */
  memories_in_trash: number;
  /** How many of the existing memories `restore` brought back from the trash. */
  memories_restored: number;
  /** How many memories joined another that says the same. Their ids lead to that one. */
  memories_repeated: number;
  /** Projects, past versions, links, entities and the rest that were new. */
  others_created: number;
  credentials_masked: number;
  /** A sentence for each new project whose name used to lead to another. */
  warnings: string[];
  /** With `as_saves`, what became of each record, in order. */
  outcomes?: RecordOutcome[];
}

export interface RememberOptions {
  /** 2 or 3 questions or situations in which it will be needed, in other words. */
  cues?: string[];
  /** A short heading. */
  title?: string;
  /** Default: fact. */
  kind?:
    | "fact"
    | "decision"
    | "procedure"
    | "pattern"
    | "preference"
    | "observation"
    | "issue"
    | "task"
    | "event"
    | "snippet"
    | "agent"
    | "checkpoint"
    | "reflection"
    | "message";
  /** Labels to filter by. */
  tags?: string[];
  /** Other words someone might search for. */
  keywords?: string[];
  /** Default: the current project. */
  project?: string;
  /** global applies in every project. */
  scope?: "global" | "project" | "file";
  /** private: only for you. Default for an invited user: private for preferences, messages and global memories. Otherwise: shared. */
  audience?: "shared" | "private";
  /** The file or folder that it applies to. */
  path?: string;
  /** When it happened (2026-03-14 or RFC 3339). Default: now. */
  at?: Date | string;
  /** Hidden from this date on. */
  expires?: Date | string;
  /** Put it in every briefing. */
  pinned?: boolean;
  /** 0 to 1. Default: 0.5. */
  importance?: number;
  /** Id of the memory that it replaces. */
  supersedes?: string;
  /** Entities that it concerns. */
  about?: string[];
  /** Any JSON to keep with it. */
  metadata?: Record<string, unknown>;
  /** task, issue: status (open, done, …), due. snippet: type, language. agent: system_prompt, model, tools, permission (read-only, read-write), permission_expires. fact, preference: subject, predicate, object, valid_from, valid_until. reflection: evidence (ids). */
  details?: Record<string, unknown>;
  /** Who said it. */
  author?: string;
  /** The conversation that it is part of. */
  thread?: string;
  /** Where it came from. */
  source?: string;
}

export interface ListMemoriesOptions {
  /** Only these memories; up to 1,000. */
  ids?: string[];
  /** Only this project, or `global`; * is all. Default: the current one, if any. */
  project?: string;
  /** Only memories about this file, or anything in this folder. */
  path?: string;
  /** Default: live, which is neither expired nor in the trash. */
  state?: "live" | "expired" | "trash" | "all";
  /** Only this kind. */
  kind?:
    | "fact"
    | "decision"
    | "procedure"
    | "pattern"
    | "preference"
    | "observation"
    | "issue"
    | "task"
    | "event"
    | "snippet"
    | "agent"
    | "checkpoint"
    | "reflection"
    | "message";
  /** Only memories with all of these. */
  tags?: string[];
  /** Only memories with these values. */
  metadata?: Record<string, unknown>;
  /** Such as {"status":"open"}. */
  details?: Record<string, unknown>;
  /** From this date (2026-03-14 or RFC 3339). */
  since?: Date | string;
  /** Up to and including this date. */
  until?: Date | string;
  /** Only memories linked to all these entities. */
  about?: string[];
  /** Only this scope. */
  scope?: "global" | "project" | "file";
  /** Only this tier. */
  tier?: "working" | "hot" | "warm" | "cold" | "archive";
  /** Only pinned memories, or only others. */
  pinned?: boolean;
  /** Only from this source. */
  source?: string;
  /** Only what this author said. */
  author?: string;
  /** Only from this conversation. */
  thread?: string;
  /** Only what this user saved. */
  user?: string;
  /** Only what was saved from this device. */
  device?: string;
  /** Only what this client saved. */
  client?: string;
  /** Only what was saved with the token of this name. */
  token?: string;
  /** Only what was saved in this session. */
  session?: string;
  /** The time to go by. Default: at. With deleted_at, only the trash is listed. */
  order?: "at" | "updated_at" | "deleted_at";
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface RememberAllMemoriesItem {
  /** What to keep, worded to make sense on its own later. */
  content: string;
  /** 2 or 3 questions or situations in which it will be needed, in other words. */
  cues?: string[];
  /** A short heading. */
  title?: string;
  /** Default: fact. */
  kind?:
    | "fact"
    | "decision"
    | "procedure"
    | "pattern"
    | "preference"
    | "observation"
    | "issue"
    | "task"
    | "event"
    | "snippet"
    | "agent"
    | "checkpoint"
    | "reflection"
    | "message";
  /** Labels to filter by. */
  tags?: string[];
  /** Other words someone might search for. */
  keywords?: string[];
  /** Default: the current project. */
  project?: string;
  /** global applies in every project. */
  scope?: "global" | "project" | "file";
  /** private: only for you. Default for an invited user: private for preferences, messages and global memories. Otherwise: shared. */
  audience?: "shared" | "private";
  /** The file or folder that it applies to. */
  path?: string;
  /** When it happened (2026-03-14 or RFC 3339). Default: now. */
  at?: Date | string;
  /** Hidden from this date on. */
  expires?: Date | string;
  /** Put it in every briefing. */
  pinned?: boolean;
  /** 0 to 1. Default: 0.5. */
  importance?: number;
  /** Id of the memory that it replaces. */
  supersedes?: string;
  /** Entities that it concerns. */
  about?: string[];
  /** Any JSON to keep with it. */
  metadata?: Record<string, unknown>;
  /** task, issue: status (open, done, …), due. snippet: type, language. agent: system_prompt, model, tools, permission (read-only, read-write), permission_expires. fact, preference: subject, predicate, object, valid_from, valid_until. reflection: evidence (ids). */
  details?: Record<string, unknown>;
  /** Who said it. */
  author?: string;
  /** The conversation that it is part of. */
  thread?: string;
  /** Where it came from. */
  source?: string;
}

export interface RecallOptions {
  /** Default: the current one, with global memories. * is all. */
  project?: string;
  /** A file or folder: brings up its notes, and leaves out others'. */
  path?: string;
  /** Only this kind. */
  kind?:
    | "fact"
    | "decision"
    | "procedure"
    | "pattern"
    | "preference"
    | "observation"
    | "issue"
    | "task"
    | "event"
    | "snippet"
    | "agent"
    | "checkpoint"
    | "reflection"
    | "message";
  /** Only memories with all of these. */
  tags?: string[];
  /** Only memories with these values. */
  metadata?: Record<string, unknown>;
  /** Such as {"status":"open"}. */
  details?: Record<string, unknown>;
  /** From this date (2026-03-14 or RFC 3339). */
  since?: Date | string;
  /** Up to and including this date. */
  until?: Date | string;
  /** Only memories linked to all these entities. */
  about?: string[];
  /** Only this scope. */
  scope?: "global" | "project" | "file";
  /** Only this tier. */
  tier?: "working" | "hot" | "warm" | "cold" | "archive";
  /** Only pinned memories, or only others. */
  pinned?: boolean;
  /** Only from this source. */
  source?: string;
  /** Only what this author said. */
  author?: string;
  /** Only from this conversation. */
  thread?: string;
  /** Only what this user saved. */
  user?: string;
  /** Only what was saved from this device. */
  device?: string;
  /** Only what this client saved. */
  client?: string;
  /** Only what was saved with the token of this name. */
  token?: string;
  /** Only what was saved in this session. */
  session?: string;
  /** Search the store as it was at this time. */
  as_of?: Date | string;
  /** 1 to 200. Default: 10. */
  limit?: number;
  /** Most tokens in the reply. Default: 1500. */
  budget?: number;
  /** quick is by keyword only; deep is slower, and follows the graph. */
  depth?: "quick" | "standard" | "deep";
  /** Show why each hit ranks where it does. */
  explain?: boolean;
  /** Leave out the hits that match much less well than the best, and count them. */
  only_good?: boolean;
  /** vector ranks by cosine alone. */
  mode?: "hybrid" | "vector";
  /** The time of asking. */
  now?: Date | string;
  /** The IANA name of the zone that dates are in. Default: the Lorekeep-Timezone header, or the server's setting. */
  timezone?: string;
}

export interface ListTiesOptions {
  /** Default: the current project. */
  project?: string;
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface ReviseOptions {
  /** What to keep, worded to make sense on its own later. */
  content?: string;
  /** 2 or 3 questions or situations in which it will be needed, in other words. */
  cues?: string[];
  /** A short heading. */
  title?: string;
  /** A new one. */
  kind?:
    | "fact"
    | "decision"
    | "procedure"
    | "pattern"
    | "preference"
    | "observation"
    | "issue"
    | "task"
    | "event"
    | "snippet"
    | "agent"
    | "checkpoint"
    | "reflection"
    | "message";
  /** Labels to filter by. */
  tags?: string[];
  /** Other words someone might search for. */
  keywords?: string[];
  /** A new one. */
  project?: string;
  /** global applies in every project. */
  scope?: "global" | "project" | "file";
  /** private: only for you. Default for an invited user: private for preferences, messages and global memories. Otherwise: shared. */
  audience?: "shared" | "private";
  /** The file or folder that it applies to. */
  path?: string;
  /** When it happened (2026-03-14 or RFC 3339). */
  at?: Date | string;
  /** Hidden from this date on. */
  expires?: Date | string;
  /** Put it in every briefing. */
  pinned?: boolean;
  /** 0 to 1. */
  importance?: number;
  /** Id of the memory that it replaces. */
  supersedes?: string;
  /** Entities that it concerns. */
  about?: string[];
  /** Any JSON to keep with it. */
  metadata?: Record<string, unknown>;
  /** task, issue: status (open, done, …), due. snippet: type, language. agent: system_prompt, model, tools, permission (read-only, read-write), permission_expires. fact, preference: subject, predicate, object, valid_from, valid_until. reflection: evidence (ids). */
  details?: Record<string, unknown>;
  /** Who said it. */
  author?: string;
  /** The conversation that it is part of. */
  thread?: string;
  /** Where it came from. */
  source?: string;
  /** Id of a memory that holds together with this one. */
  both_hold?: string;
  /** It is still true, as the code is now. */
  still_holds?: boolean;
  /** Names of fields to empty. */
  clear?: string[];
  /** Refuse unless this is the current version. */
  version?: number;
  /** Go back to this version, also out of the trash. */
  restore?: number;
}

export interface ForgetOptions {
  /** Why, for whoever looks in the trash. */
  reason?: string;
}

export interface InspectOptions {
  /** For a long memory. */
  page?: number;
  /** Default: the current. */
  version?: number;
}

export interface TagAllOptions {
  /** Only these memories; up to 1,000. */
  ids?: string[];
  /** Only this project, or `global`; * is all. Default: the current one, if any. */
  project?: string;
  /** Only memories about this file, or anything in this folder. */
  path?: string;
  /** Default: live, which is neither expired nor in the trash. */
  state?: "live" | "expired" | "trash" | "all";
  /** Only this kind. */
  kind?:
    | "fact"
    | "decision"
    | "procedure"
    | "pattern"
    | "preference"
    | "observation"
    | "issue"
    | "task"
    | "event"
    | "snippet"
    | "agent"
    | "checkpoint"
    | "reflection"
    | "message";
  /** Only memories with all of these. */
  tags?: string[];
  /** Only memories with these values. */
  metadata?: Record<string, unknown>;
  /** Such as {"status":"open"}. */
  details?: Record<string, unknown>;
  /** From this date (2026-03-14 or RFC 3339). */
  since?: Date | string;
  /** Up to and including this date. */
  until?: Date | string;
  /** Only memories linked to all these entities. */
  about?: string[];
  /** Only this scope. */
  scope?: "global" | "project" | "file";
  /** Only this tier. */
  tier?: "working" | "hot" | "warm" | "cold" | "archive";
  /** Only pinned memories, or only others. */
  pinned?: boolean;
  /** Only from this source. */
  source?: string;
  /** Only what this author said. */
  author?: string;
  /** Only from this conversation. */
  thread?: string;
  /** Only what this user saved. */
  user?: string;
  /** Only what was saved from this device. */
  device?: string;
  /** Only what this client saved. */
  client?: string;
  /** Only what was saved with the token of this name. */
  token?: string;
  /** Only what was saved in this session. */
  session?: string;
  /** Tags to add. */
  add?: string[];
  /** Tags to remove. */
  remove?: string[];
  /** Tags to replace all others with. */
  set?: string[];
  /** Only count what would change. */
  dry_run?: boolean;
}

export interface DeleteAllOptions {
  /** Only these memories; up to 1,000. */
  ids?: string[];
  /** Only this project, or `global`; * is all. Default: the current one, if any. */
  project?: string;
  /** Only memories about this file, or anything in this folder. */
  path?: string;
  /** Default: live, which is neither expired nor in the trash. */
  state?: "live" | "expired" | "trash" | "all";
  /** Only this kind. */
  kind?:
    | "fact"
    | "decision"
    | "procedure"
    | "pattern"
    | "preference"
    | "observation"
    | "issue"
    | "task"
    | "event"
    | "snippet"
    | "agent"
    | "checkpoint"
    | "reflection"
    | "message";
  /** Only memories with all of these. */
  tags?: string[];
  /** Only memories with these values. */
  metadata?: Record<string, unknown>;
  /** Such as {"status":"open"}. */
  details?: Record<string, unknown>;
  /** From this date (2026-03-14 or RFC 3339). */
  since?: Date | string;
  /** Up to and including this date. */
  until?: Date | string;
  /** Only memories linked to all these entities. */
  about?: string[];
  /** Only this scope. */
  scope?: "global" | "project" | "file";
  /** Only this tier. */
  tier?: "working" | "hot" | "warm" | "cold" | "archive";
  /** Only pinned memories, or only others. */
  pinned?: boolean;
  /** Only from this source. */
  source?: string;
  /** Only what this author said. */
  author?: string;
  /** Only from this conversation. */
  thread?: string;
  /** Only what this user saved. */
  user?: string;
  /** Only what was saved from this device. */
  device?: string;
  /** Only what this client saved. */
  client?: string;
  /** Only what was saved with the token of this name. */
  token?: string;
  /** Only what was saved in this session. */
  session?: string;
  /** Why, for whoever looks in the trash. */
  reason?: string;
  /** Erase them for good instead of moving them to the trash. Needs admin. */
  purge?: boolean;
  /** Refuse unless it is in the trash; if false, unless it is not. Default: either. */
  in_trash?: boolean;
  /** Only count what would change. */
  dry_run?: boolean;
}

export interface VersionsOptions {
  /** Versions a page, which also ends after 2 MiB. Default: 1,000. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface PurgeOptions {
  /** Refuse unless it is in the trash; if false, unless it is not. Default: either. */
  in_trash?: boolean;
}

export interface ListMirroredOptions {
  /** It also has the caller's private memories, and summaries and handoffs. */
  private?: boolean;
  /** Give only the revision, and list nothing. */
  revision_only?: boolean;
}

export interface MirrorNotesItem {
  /** A memory that is new to the store gets this id. */
  id: string;
  /** The version that the file had before it was edited. */
  base?: number;
  /** Who first saved it. */
  user?: string;
  /** What to keep, worded to make sense on its own later. */
  content: string;
  /** 2 or 3 questions or situations in which it will be needed, in other words. */
  cues?: string[];
  /** A short heading. */
  title?: string;
  /** Default: fact. */
  kind?:
    | "fact"
    | "decision"
    | "procedure"
    | "pattern"
    | "preference"
    | "observation"
    | "issue"
    | "task"
    | "event"
    | "snippet"
    | "agent"
    | "checkpoint"
    | "reflection"
    | "message";
  /** Labels to filter by. */
  tags?: string[];
  /** Other words someone might search for. */
  keywords?: string[];
  /** Default: the current project. */
  project?: string;
  /** global applies in every project. */
  scope?: "global" | "project" | "file";
  /** private: only for you. Default for an invited user: private for preferences, messages and global memories. Otherwise: shared. */
  audience?: "shared" | "private";
  /** The file or folder that it applies to. */
  path?: string;
  /** When it happened (2026-03-14 or RFC 3339). Default: now. */
  at?: Date | string;
  /** Hidden from this date on. */
  expires?: Date | string;
  /** Put it in every briefing. */
  pinned?: boolean;
  /** 0 to 1. Default: 0.5. */
  importance?: number;
  /** Id of the memory that it replaces. */
  supersedes?: string;
  /** Entities that it concerns. */
  about?: string[];
  /** Any JSON to keep with it. */
  metadata?: Record<string, unknown>;
  /** task, issue: status (open, done, …), due. snippet: type, language. agent: system_prompt, model, tools, permission (read-only, read-write), permission_expires. fact, preference: subject, predicate, object, valid_from, valid_until. reflection: evidence (ids). */
  details?: Record<string, unknown>;
  /** Who said it. */
  author?: string;
  /** The conversation that it is part of. */
  thread?: string;
  /** Where it came from. */
  source?: string;
}

export interface MirrorOptions {
  /** It also has the caller's private memories, and summaries and handoffs. */
  private?: boolean;
}

export interface StartSessionOptions {
  /** Default: the current project. */
  project?: string;
  /** What you are about to do. */
  task?: string;
  /** The file or folder that you will work on. */
  path?: string;
  /** Most tokens in the reply. Default: 2000. */
  budget?: number;
  /** Include what was shown before. */
  full?: boolean;
  /** Only this section. */
  section?:
    | "handoff"
    | "pinned"
    | "path"
    | "task"
    | "decisions"
    | "open"
    | "preferences"
    | "checkpoint"
    | "procedures"
    | "recent";
}

export interface ListSessionsOptions {
  /** Default: the current project. */
  project?: string;
  /** Default: both. */
  state?: "open" | "ended";
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface EndSessionOptions {
  /** What was done. */
  summary?: string;
  /** What the next session must know or do. */
  handoff?: string;
  /** Default: the current project. */
  project?: string;
  /** Default: your latest. */
  session?: string;
}

export interface BriefingOptions {
  /** Default: the current project. */
  project?: string;
  /** What you are about to do. */
  task?: string;
  /** The file or folder that you will work on. */
  path?: string;
  /** Most tokens in the reply. Default: 2000. */
  budget?: number;
  /** Include what was shown before. */
  full?: boolean;
  /** Only this section. */
  section?:
    | "handoff"
    | "pinned"
    | "path"
    | "task"
    | "decisions"
    | "open"
    | "preferences"
    | "checkpoint"
    | "procedures"
    | "recent";
}

export interface ReportMemoriesItem {
  id: string;
  /** The tokens that it took. */
  tokens: number;
}

export interface ReportChecksItem {
  id: string;
  /** The `at` of the tie that was checked. The check is dropped if the memory was said again since. */
  at: Date | string;
  /** As `lorekeep check --json` gives it. */
  check: Record<string, unknown>;
}

export interface ReportOptions {
  /** What the agent was given. Without this, nothing is added to its log. */
  event?:
    | "briefing"
    | "recall"
    | "prompt_hook"
    | "file_hook"
    | "subagent_hook"
    | "save"
    | "revision"
    | "deletion"
    | "lookup";
  /** The size of that. */
  tokens?: number;
  /** The session that the reply started. */
  session?: string;
  /** The memories in it, in order. */
  memories?: ReportMemoriesItem[];
  /** What checks in the caller's working tree have found. */
  checks?: ReportChecksItem[];
}

export interface ListSessionLogsOptions {
  /** Default: the current project. */
  project?: string;
  /** Only the log of the session with this id. */
  session?: string;
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface GetSessionLogOptions {
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface ListFindingsOptions {
  /** Default: the current project. */
  project?: string;
  /** Default: 50. */
  limit?: number;
}

export interface ReportFolderOptions {
  /** What its last sync did with the files. */
  summary?: string;
  /** Why it is not up to date. */
  warnings?: string[];
  /** It is no longer linked, and leaves the list. */
  unlinked?: boolean;
}

export interface RelateOptions {
  /** Such as depends_on or owns. */
  relation?: string;
  /** The entity at the other end, or the one to merge into. */
  to?: string;
  /** from's type: person, service, file, … */
  type?: string;
  /** The type of the entity at the other end. */
  to_type?: string;
  /** Other names of from. */
  aliases?: string[];
  /** from's properties; null removes one. */
  properties?: Record<string, unknown>;
  /** The edge's properties. */
  edge_properties?: Record<string, unknown>;
  /** Remove this edge. */
  remove?: boolean;
  /** from is the same thing as to: merge them. */
  merge?: boolean;
  /** Whose graph to change. Default: an invited user's own in the global scope, and otherwise the shared one. */
  audience?: "shared" | "private";
  /** Default: the current project. */
  project?: string;
}

export interface ExploreOptions {
  /** A name, path or identifier. Omit for the main entities. */
  entity?: string;
  /** Edges to follow, 0 to 5. Default: 2. */
  depth?: number;
  /** Default: both. */
  direction?: "both" | "outgoing" | "incoming";
  /** Follow only this one. */
  relation?: string;
  /** Entities to skip. */
  offset?: number;
  /** Most entities. Default: 100. */
  limit?: number;
  /** Most tokens in the reply. Default: 1500. */
  budget?: number;
  /** Default: the current project. */
  project?: string;
}

export interface ListEntitiesOptions {
  /** Default: the current project. */
  project?: string;
  /** Only this type. */
  type?: string;
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface GetEntityOptions {
  /** Default: the current project. */
  project?: string;
}

export interface EditEntityOptions {
  /** Default: the current project. */
  project?: string;
  /** A new name. The old one becomes an alias. */
  name?: string;
  /** A new type. */
  type?: string;
  /** Replace those that it has. */
  aliases?: string[];
  /** Laid over its own; null removes one. */
  properties?: Record<string, unknown>;
}

export interface DeleteEntityOptions {
  /** Default: the current project. */
  project?: string;
}

export interface ListConflictsOptions {
  /** Default: the current project. */
  project?: string;
  /** Default: open. */
  state?: "open" | "resolved";
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface InsightsOptions {
  /** Default: the current project. */
  project?: string;
  /** Items in each list. Default: 20, and 200 for the persona. */
  limit?: number;
  /** Most tokens in the reply. Default: 1500. */
  budget?: number;
}

export interface ListBeliefsOptions {
  /** Default: the current project. */
  project?: string;
  /** Default: both. */
  sort?: "fact" | "trait";
  /** Only those of this subject. */
  subject?: string;
  /** Default: current. */
  state?: "current" | "past" | "future" | "dismissed";
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface JudgeBeliefOptions {
  /** The right value, which is saved as a memory. */
  object?: string;
  /** true sets it aside as wrong; false brings it back. */
  dismissed?: boolean;
}

export interface ListReflectionsOptions {
  /** Default: the current project. */
  project?: string;
  /** List those that were dismissed. */
  dismissed?: boolean;
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface JudgeReflectionOptions {
  /** Your own wording, which is saved as a memory in its place. */
  text?: string;
  /** true sets it aside as wrong; false brings it back. */
  dismissed?: boolean;
}

export interface CreateProjectOptions {
  /** Opens its briefings. */
  description?: string;
  /** Whether maintenance is to leave its memories alone. */
  persistent?: boolean;
  /** Take the name even if it leads to another project, whose callers then reach this one. */
  take_over?: boolean;
}

export interface EditProjectOptions {
  /** A new name. The old one keeps working. */
  name?: string;
  /** Opens its briefings. An empty one removes it. */
  description?: string;
  /** Whether maintenance is to leave its memories alone. */
  persistent?: boolean;
  /** Take the name even if it leads to another project, whose callers then reach this one. */
  take_over?: boolean;
}

export interface DeleteProjectOptions {
  /** Erase it for good instead of moving it to the trash. Needs admin. */
  purge?: boolean;
  /** Refuse unless it is in the trash; if false, unless it is not. Default: either. */
  in_trash?: boolean;
}

export interface MaintainOptions {
  /** Only show what would change. */
  dry_run?: boolean;
  /** Judge tiers as of this time. Retention goes by the real one. */
  now?: Date | string;
  /** Any of retention, consolidation, reflections and tiers. Default: those that are switched on. */
  jobs?: string[];
  /** A dry run lists the 200 changes that follow this many. */
  skip?: number;
}

export interface ListRunsOptions {
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface GetRunOptions {
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface ListSupersessionsOptions {
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface UndoSupersessionsOptions {
  /** The superseded memories; up to 1,000. */
  ids?: string[];
  /** All that differ from their successors. */
  all?: boolean;
  /** Only count what would change. */
  dry_run?: boolean;
}

export interface CreatePolicyOptions {
  /** trash (the default) takes what has been idle for that long; purge erases what has been in the trash for that long. */
  action?: "trash" | "purge";
  /** Only this kind. */
  kind?:
    | "fact"
    | "decision"
    | "procedure"
    | "pattern"
    | "preference"
    | "observation"
    | "issue"
    | "task"
    | "event"
    | "snippet"
    | "agent"
    | "checkpoint"
    | "reflection"
    | "message";
  /** Only from this source. */
  source?: string;
  /** Only this tier. */
  tier?: "working" | "hot" | "warm" | "cold" | "archive";
}

export interface CreateTokenOptions {
  /** Any of memory:read, memory:write, memory:delete, stats:read and admin. Default: all but admin. */
  scopes?: string[];
  /** Default: every project. */
  projects?: string[];
  /** The user whom it stands for. It then reads their private memories too. Default: nobody. */
  user?: string;
  /** For an application: it stands for whichever user a call names in the Lorekeep-For-User header. */
  any_user?: boolean;
  /** It stops working at this time. Default: never. */
  expires?: Date | string;
}

export interface ListUsersOptions {
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface EraseUserOptions {
  /** Also erase the shared memories and sessions that they saved. */
  shared?: boolean;
}

export interface SetDefaultsOptions {
  /** An empty one goes back to the server's setting. */
  user?: string;
  /** Likewise. */
  device?: string;
}

export interface ActivityOptions {
  /** Only what concerned this one. */
  project?: string;
  /** Only what came after the entry with this number. */
  after?: number;
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface AuditOptions {
  /** Only what concerned this one. */
  project?: string;
  /** Only what came after the entry with this number. */
  after?: number;
  /** Items a page. Default: 50. */
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface StatsOptions {
  /** Give an overview of this one. */
  project?: string;
  /** Also count by these: kind, tier, date, month, tag, source, author, thread, user, device, client, token, session. */
  by?: string[];
}

export interface ImportOptions {
  /** Let a repeat join the memory that it repeats, and create the entities that memories are about. */
  as_saves?: boolean;
  /** Bring back those of its memories that are in the trash. */
  restore?: boolean;
}

export interface ExportOptions {
  /** Only these memories; up to 1,000. */
  ids?: string[];
  /** Only this project, or `global`. Default: all. */
  project?: string;
  /** Only memories about this file, or anything in this folder. */
  path?: string;
  /** Default: all. */
  state?: "live" | "expired" | "trash" | "all";
  /** Only this kind. */
  kind?:
    | "fact"
    | "decision"
    | "procedure"
    | "pattern"
    | "preference"
    | "observation"
    | "issue"
    | "task"
    | "event"
    | "snippet"
    | "agent"
    | "checkpoint"
    | "reflection"
    | "message";
  /** Only memories with all of these. */
  tags?: string[];
  /** Only memories with these values. */
  metadata?: Record<string, unknown>;
  /** Such as {"status":"open"}. */
  details?: Record<string, unknown>;
  /** From this date (2026-03-14 or RFC 3339). */
  since?: Date | string;
  /** Up to and including this date. */
  until?: Date | string;
  /** Only memories linked to all these entities. */
  about?: string[];
  /** Only this scope. */
  scope?: "global" | "project" | "file";
  /** Only this tier. */
  tier?: "working" | "hot" | "warm" | "cold" | "archive";
  /** Only pinned memories, or only others. */
  pinned?: boolean;
  /** Only from this source. */
  source?: string;
  /** Only what this author said. */
  author?: string;
  /** Only from this conversation. */
  thread?: string;
  /** Only what this user saved. */
  user?: string;
  /** Only what was saved from this device. */
  device?: string;
  /** Only what this client saved. */
  client?: string;
  /** Only what was saved with the token of this name. */
  token?: string;
  /** Only what was saved in this session. */
  session?: string;
}

export type SaveStatus = "created" | "exists";

export type Audience = "shared" | "private";

export type Relation = "contradiction" | "duplicate" | "related";

export type Code = TiedNote | CodeCheck;

export type CodeState = "current" | "changed" | "moved" | "gone" | "unknown";

export type Kind =
  | "fact"
  | "decision"
  | "procedure"
  | "pattern"
  | "preference"
  | "observation"
  | "issue"
  | "task"
  | "event"
  | "snippet"
  | "agent"
  | "checkpoint"
  | "reflection"
  | "message";

export type Scope = "global" | "project" | "file";

export type Tier = "working" | "hot" | "warm" | "cold" | "archive";

export type Sort = "fact" | "trait" | "memory";

export type BeliefState = "current" | "past" | "future" | "dismissed";

export type Origin = "stated" | "rules" | "llm";

export type Topic =
  | "handoff"
  | "pinned"
  | "path"
  | "task"
  | "decisions"
  | "open"
  | "preferences"
  | "checkpoint"
  | "procedures"
  | "recent";

export type Reported = Record<string, unknown>;

export type LogEvent =
  | "briefing"
  | "recall"
  | "prompt_hook"
  | "file_hook"
  | "subagent_hook"
  | "save"
  | "revision"
  | "deletion"
  | "lookup";

export type LinkMode = "follow" | "mirror" | "private_mirror";

export type EdgeChange = "created" | "exists" | "removed";

export type Keep = "later" | "earlier" | "both";

export type Change = Change1 | Change2 | Change3 | Change4 | Change5 | Change6;

export type Disposal = "trash" | "purge";

export type Permission = "memory:read" | "memory:write" | "memory:delete" | "stats:read" | "admin";

export type Facet =
  | "kind"
  | "tier"
  | "date"
  | "month"
  | "tag"
  | "source"
  | "author"
  | "thread"
  | "user"
  | "device"
  | "client"
  | "token"
  | "session";

export type ModelStatus = ModelStatus1 | ModelStatus2 | ModelStatus3 | ModelStatus4 | ModelStatus5;

export type LlmStatus = LlmStatus1 | LlmStatus2 | LlmStatus3 | LlmStatus4 | LlmStatus5;

export type RecordOutcome = "created" | "updated" | "unchanged" | "repeated";

export type ErrorCode =
  | "invalid_argument"
  | "unauthorized"
  | "forbidden"
  | "not_found"
  | "method_not_allowed"
  | "conflict"
  | "too_large"
  | "internal"
  | "rate_limited"
  | "timeout"
  | "unavailable";
