# Generated from the OpenAPI document by scripts/generate-clients.
from __future__ import annotations

from datetime import date
from typing import Any, Literal, Required, TypeAlias, TypedDict


class Saved(TypedDict, total=False):
    id: Required[str]
    status: Required[SaveStatus]
    project: Required[str | None]
    audience: Required[Audience]
    path: Required[str | None]
    at: Required[str]
    supersedes: list[str]
    """The memories that it replaces."""
    similar: Required[list[Similar]]
    """Up to three memories that it may replace, the likeliest first."""
    notes: Required[list[str]]
    """Things the caller should know, as sentences."""


class Similar(TypedDict, total=False):
    id: Required[str]
    at: Required[str]
    excerpt: Required[str]
    similarity: Required[float]
    relation: Required[Relation]
    later: bool
    """It was said after the memory in hand, which therefore cannot replace it."""


class BatchSaved(TypedDict):
    results: list[Saved]
    """In the order of the batch."""


class Recalled(TypedDict):
    hits: list[Hit]
    omitted: int
    """Hits dropped to fit the budget."""
    weaker: int
    """With `only_good`: the hits that were left out for matching less well."""
    keyword_only: bool
    """True when the query was not compared by meaning."""
    notes: list[str]
    """Things the caller should know, as sentences."""


class Hit(TypedDict, total=False):
    id: Required[str]
    score: Required[float]
    """Comparable only within one reply."""
    at: Required[str]
    repeated_at: Required[str | None]
    """When it was last said again or reworded, if it was."""
    excerpt: Required[str]
    """A verbatim part of the content."""
    partial: Required[bool]
    """True when the content goes on beyond the excerpt."""
    focus: int
    """The byte of the excerpt around which to cut, should it have to shrink."""
    overdue: bool
    """It is still open, and its due date has passed."""
    weak: Required[bool]
    """It probably does not answer the query."""
    margin: Required[float]
    """How far the match lies above the least that counts as good; 0.2 is a clear one."""
    outdated_by: Required[str | None]
    """The memory that replaces it, or possibly does."""
    superseded: Required[bool]
    """True if that is certain, since that memory names this one in `supersedes`."""
    seen: bool
    """The caller's conversation has it already, by the `Lorekeep-Seen` header."""
    code: Code | None
    """Present only for a caller in a git working tree."""
    via: Required[str | None]
    """The entity or edge of the graph that led to it."""
    signals: list[SignalShare]
    """With `explain`: what made up the score."""
    kind: Required[Kind]
    version: Required[int]
    project: Required[str | None]
    path: Required[str | None]
    title: Required[str | None]
    author: Required[str | None]
    user: str | None
    """Who saved it, if that was another user than the caller."""
    audience: Audience
    """Present if it is private."""
    tags: Required[list[str]]
    details: Required[dict[str, Any]]
    """The details, less an agent's system prompt and tools, a fact's parts, and a reflection's evidence."""
    pinned: Required[bool]


class TiedNote(TypedDict):
    id: str
    path: str | None
    text: str
    """The start of its title and content. It is long if the tie does not list the files."""
    at: str
    """When it was last said."""
    is_from_here: bool
    """It was saved on the caller's device, or on one that gave no name."""
    tie: Tie | None
    """With no tie, it is checked against the commit of its date."""


class Tie(TypedDict, total=False):
    commit: Required[str | None]
    """Null before the repository's first commit."""
    branch: Required[str | None]
    """Null with a detached HEAD."""
    worktree: Required[str]
    """A hash that tells this working tree from every other."""
    work: BranchWork | None
    """Present if the branch is not the main one."""
    holds_elsewhere: bool
    """The memory was first saved elsewhere, so it does not belong to this branch."""
    files: list[TiedFile] | None
    """What the memory names. If absent, that is looked up in the commit when it is checked."""


class BranchWork(TypedDict):
    fork: str
    """The last commit that it shares with the main branch."""
    samples: list[LineSample]


class LineSample(TypedDict, total=False):
    path: Required[str]
    hashes: Required[list[int]]
    is_removal: bool
    """The branch added none, and removed these."""


class TiedFile(TypedDict, total=False):
    path: Required[str]
    """From the repository's top."""
    is_subject: bool
    """It is the memory's `path`, and is not only named in its text."""
    is_uncommitted: bool
    """The commit has it otherwise, or not at all."""
    version: Fingerprint | None
    """Absent for a folder or a very large file, of which only the place is checked."""
    blob: str | None
    """The id under which git has the content, if it is ever committed."""
    symbols: list[TiedSymbol]
    """If there are any, the rest of the file is not checked."""


class Fingerprint(TypedDict):
    hash: str
    lines: int


class TiedSymbol(TypedDict):
    name: str
    """A name like `parse`, or `Order::parse` for one within another."""
    version: Fingerprint


class CodeCheck(TypedDict):
    state: CodeState
    path: str | None
    """The file or folder that is in that state, as it was named when the memory was tied."""
    symbol: str | None
    """The symbol in that file, if only it counts."""
    moved_to: str | None
    edit: CodeEdit | None
    since: str | None
    """The time of the commit that first changed, moved or removed it."""
    is_uncommitted: bool
    """No commit has done that yet."""
    is_obsolete: bool
    """Its `path` is gone, or else all that it names. It is then left out of briefings."""
    unmerged_branch: str | None
    """The branch that it is from, unless that is merged into this checkout."""


class CodeEdit(TypedDict):
    lines_before: int
    lines_now: int
    added: int | None
    """Null if git does not have the earlier text."""
    removed: int | None


class SignalShare(TypedDict):
    name: str
    value: float
    points: float
    """What it adds to the score."""


class Memories(TypedDict):
    memories: list[Memory]
    """Latest first, by `order`."""
    next_cursor: str | None


class Memory(TypedDict, total=False):
    id: Required[str]
    kind: Required[Kind]
    scope: Required[Scope]
    project: Required[str | None]
    audience: Required[Audience]
    content: Required[str]
    title: Required[str | None]
    tags: Required[list[str]]
    keywords: Required[list[str]]
    cues: Required[list[str]]
    """The questions or situations in which it will be needed."""
    path: Required[str | None]
    """The file or folder that it applies to: from the project's top, or else absolute."""
    about: Required[list[str]]
    """The names of entities."""
    metadata: Required[dict[str, Any]]
    details: Required[dict[str, Any]]
    author: Required[str | None]
    thread: Required[str | None]
    source: Required[str | None]
    pinned: Required[bool]
    importance: Required[float]
    tier: Required[Tier]
    version: Required[int]
    at: Required[str]
    """When it happened."""
    expires: Required[str | None]
    """It is hidden from then on."""
    supersedes: Required[list[str]]
    """The memories that it replaces."""
    tie: Tie | None
    """Present if it was saved or confirmed in its project's git working tree."""
    created_at: Required[str]
    updated_at: Required[str]
    """When this version was recorded."""
    user: Required[str | None]
    device: Required[str | None]
    client: Required[str | None]
    token: Required[str | None]
    """The token's name."""
    session: Required[str | None]
    """The id of the session that was open."""
    updated_by: Required[Provenance | None]
    """Who wrote this version, unless it is the first."""
    deleted_at: Required[str | None]
    """Set while it is in the trash."""
    delete_reason: Required[str | None]


class Provenance(TypedDict):
    user: str | None
    device: str | None
    client: str | None
    token: str | None
    """The token's name."""
    session: str | None
    """The id of the session that was open."""


class TiedNotes(TypedDict):
    notes: list[TiedNote]
    """Latest first."""
    next_cursor: str | None


class Inspected(TypedDict, total=False):
    memory: Required[Memory]
    current_version: Required[int]
    history: Required[list[Version]]
    """The latest versions, newest first."""
    links: Required[Links]
    standing: Required[Standing]
    suggested: Required[Suggested]
    """The suggestions for the current version."""
    code: Code | None
    """Present only for a caller in a git working tree."""


class Version(TypedDict):
    version: int
    recorded_at: str
    by: Provenance
    changed: list[str]
    """The fields that differ from the version before."""
    excerpt: str | None
    """The start of its content, if the next version has another."""


class Links(TypedDict):
    superseded_by: list[str]
    entities: list[str]
    """The entities that it is about, or mentions."""
    identifiers: list[str]
    """Paths and identifiers in its text, which can be explored like entities."""
    conflicts: list[Similar]
    """The other side of each of its open conflicts."""
    beliefs: list[Belief]
    """The facts and traits that it is evidence of."""
    reflections: list[Reflection]
    """The reflections that cite it."""


class Belief(TypedDict):
    id: int | None
    """Null for a memory that is shown in its own words."""
    sort: Sort
    statement: str
    subject: str | None
    predicate: str | None
    object: str | None
    project: str | None
    user: str | None
    """Whom the subject 'user' stands for, where several people write."""
    state: BeliefState
    possibly_outdated_by: str | None
    """Set if it is past only because this memory possibly replaces its evidence."""
    confidence: float
    """From 0 to 1. It grows with each memory that says so."""
    valid_from: str
    valid_until: str | None
    evidence_count: int
    """How many memories say so."""
    supporting: list[Evidence]
    """The latest memories that say so."""
    contrary: list[Evidence]
    """The latest memories that say otherwise."""
    history: list[Revision]
    """What was believed before and since, oldest first; empty if it never changed."""


class Evidence(TypedDict):
    id: str
    at: str
    kind: Kind
    quote: str
    """A verbatim part of its content."""
    origin: Origin
    """How it was read."""
    strength: float
    admission: float
    score: float | None
    """Its score in a recall of the query, if it was among the hits."""


class Revision(TypedDict):
    statement: str
    valid_from: str
    valid_until: str | None
    memory: str
    """The memory that first said so."""


class Reflection(TypedDict):
    id: int | None
    """Null for a reflection that someone saved, which has `memory` instead."""
    memory: str | None
    topic: str | None
    text: str | None
    """Null for a digest, which is only its evidence."""
    origin: Origin
    project: str | None
    created_at: str
    dismissed: bool
    evidence: list[Evidence]


class Standing(TypedDict):
    strength: float
    """From 1, when it was just used or written, down towards 0."""
    stability: float
    """The days that its strength takes to fall to 0.9."""
    uses: int
    used_at: str
    """When it was last used or written."""
    exempt: str | None
    """Why maintenance leaves it alone, if it does."""
    admission: Admission


class Admission(TypedDict):
    score: float
    """Under 0.15, the memory stays out of briefings."""
    novelty: float
    specificity: float
    kind: float


class Suggested(TypedDict):
    tags: list[str]
    people: list[str]
    dates: list[str]
    """A day like `2026-03-14`, or the first and the last with a slash between."""
    kind: Kind | None
    summary: str | None
    origin: Origin


class Revised(TypedDict, total=False):
    id: Required[str]
    kind: Required[Kind]
    scope: Required[Scope]
    project: Required[str | None]
    audience: Required[Audience]
    content: Required[str]
    title: Required[str | None]
    tags: Required[list[str]]
    keywords: Required[list[str]]
    cues: Required[list[str]]
    """The questions or situations in which it will be needed."""
    path: Required[str | None]
    """The file or folder that it applies to: from the project's top, or else absolute."""
    about: Required[list[str]]
    """The names of entities."""
    metadata: Required[dict[str, Any]]
    details: Required[dict[str, Any]]
    author: Required[str | None]
    thread: Required[str | None]
    source: Required[str | None]
    pinned: Required[bool]
    importance: Required[float]
    tier: Required[Tier]
    version: Required[int]
    at: Required[str]
    """When it happened."""
    expires: Required[str | None]
    """It is hidden from then on."""
    supersedes: Required[list[str]]
    """The memories that it replaces."""
    tie: Tie | None
    """Present if it was saved or confirmed in its project's git working tree."""
    created_at: Required[str]
    updated_at: Required[str]
    """When this version was recorded."""
    user: Required[str | None]
    device: Required[str | None]
    client: Required[str | None]
    token: Required[str | None]
    """The token's name."""
    session: Required[str | None]
    """The id of the session that was open."""
    updated_by: Required[Provenance | None]
    """Who wrote this version, unless it is the first."""
    deleted_at: Required[str | None]
    """Set while it is in the trash."""
    delete_reason: Required[str | None]
    changed: Required[list[str]]
    """The fields that differ from the version before."""
    undeleted: Required[bool]
    """True if it was brought back from the trash."""
    similar: Required[list[Similar]]
    notes: Required[list[str]]
    """Things the caller should know, as sentences."""


class Forgotten(TypedDict):
    id: str
    version: int
    at: str
    deleted_at: str
    already_deleted: bool
    notes: list[str]


class Bulk(TypedDict):
    matched: int
    """How many memories were selected."""
    changed: int
    """How many of them were changed, or in a dry run would be."""
    dry_run: bool


class Versions(TypedDict, total=False):
    versions: Required[list[Memory]]
    """Oldest first; the last of the last page is the current one."""
    next_cursor: str | None
    """Present only if there are more versions."""


class Manifest(TypedDict):
    revision: int | None
    """It grows whenever the project changes. It is null if there is no such project."""
    versions: dict[str, Any]
    """The current version of each memory that belongs in the mirror, by its id."""


class NotesMirrored(TypedDict):
    results: list[NoteMirrored]
    """In the order of the notes."""


class NoteMirrored(TypedDict):
    id: str
    version: int
    """The version that the file stands for. If the memory has a later one, the file is to be rewritten."""
    changed: bool
    """True if the store has changed."""
    copy: str | None
    """If the text was also changed in the store, this new memory has that wording."""


class Briefing(TypedDict):
    session: str | None
    """The session that was started, if one was."""
    project: str | None
    description: str | None
    path: str | None
    sections: list[Section]
    """No memory is in two of them."""
    entities: list[Entity]
    """The entities that have the most edges."""
    open_conflicts: int
    seen: int
    """How many memories were left out because the caller's conversation has them."""
    obsolete: int
    """How many were left out because their code is gone from the caller's working tree."""
    notes: list[str]
    """Things the caller should know, as sentences."""


class Section(TypedDict):
    topic: Topic
    hits: list[Hit]
    omitted: int
    """How many more there are."""


class Entity(TypedDict):
    id: int
    name: str
    type: str
    project: str | None
    aliases: list[str]
    properties: dict[str, Any]


class Session(TypedDict, total=False):
    id: Required[str]
    project: Required[str | None]
    task: Required[str | None]
    path: Required[str | None]
    user: Required[str | None]
    device: Required[str | None]
    client: Required[str | None]
    token: Required[str | None]
    started_at: Required[str]
    ended_at: Required[str | None]
    """Null while it is open."""
    summary: Required[Hit | None]
    """Both are memories of the kind `checkpoint`."""
    handoff: Required[Hit | None]
    notes: list[str]
    """Things the caller should know, as sentences."""


class Sessions(TypedDict):
    sessions: list[Session]
    """Newest first."""
    next_cursor: str | None


class SessionLogs(TypedDict):
    logs: list[SessionLog]
    """The last to be active comes first."""
    next_cursor: str | None


class SessionLog(TypedDict):
    id: int
    project: str | None
    session: str | None
    """The session that the agent started, if it did."""
    task: str | None
    """That session's task."""
    by: Provenance
    started_at: str
    last_at: str


class LogEntries(TypedDict):
    log: SessionLog
    entries: list[LogEntry]
    """Newest first."""
    next_cursor: str | None


class LogEntry(TypedDict):
    at: str
    event: LogEvent
    tokens: int
    """The size of all that was shown, at four bytes a token. It is 0 for a write."""
    memories: list[LoggedMemory]
    """In the order in which they were shown."""


class LoggedMemory(TypedDict):
    id: str
    tokens: int
    """The tokens that it took."""


class Findings(TypedDict):
    findings: list[Finding]
    """What agents are shown most comes first."""
    total: int
    """This also counts those beyond the limit."""


class Finding(TypedDict):
    memory: Hit
    tie: Tie | None
    """What the memory was tied to."""
    check: CodeCheck
    found_at: str
    device: str | None
    """These three say which checkout that was."""
    branch: str | None
    commit: str | None


class LinkedFolders(TypedDict):
    folders: list[LinkedFolder]
    """The last to report comes first."""


class LinkedFolder(TypedDict):
    id: int
    folder: str
    project: str | None
    mode: LinkMode
    user: str | None
    device: str | None
    summary: str
    """What its last sync did with the files."""
    warnings: list[str]
    """Why it is not up to date, as sentences."""
    reported_at: str


class Related(TypedDict):
    entity: Entity
    """`from`, or what it was merged into."""
    edge: Edge | None
    edge_change: EdgeChange | None
    created: list[str]
    """The names of the entities that are new."""
    notes: list[str]
    """Things the caller should know, as sentences."""


Edge = TypedDict(
    "Edge",
    {
        "from": Required["str"],
        "relation": Required["str"],
        "to": Required["str"],
        "from_id": Required["int"],
        "to_id": Required["int"],
        "properties": Required["dict[str, Any]"],
        "derived_from": Required["list[str]"],
    },
    total=False,
)


class Explored(TypedDict):
    entities: list[Node]
    """Nearest first."""
    edges: list[Edge]
    """The edges between these entities, and from them to the entities of earlier pages."""
    offset: int
    """How many entities were skipped, as asked."""
    omitted_entities: int
    """How many more were reached. They start at `offset` plus the number of `entities`."""
    omitted_edges: int
    notes: list[str]
    """Things the caller should know, as sentences."""


class Node(TypedDict):
    id: int
    name: str
    type: str
    project: str | None
    aliases: list[str]
    properties: dict[str, Any]
    distance: int
    """How many edges it is from the start."""
    memories: list[Hit]
    """The latest memories that are about it or mention it."""
    omitted_memories: int


class Entities(TypedDict):
    entities: list[Entity]
    """Newest first."""
    next_cursor: str | None


class Conflicts(TypedDict):
    conflicts: list[Conflict]
    """Newest first."""
    next_cursor: str | None


class Conflict(TypedDict, total=False):
    id: Required[int]
    relation: Required[Relation]
    similarity: Required[float]
    earlier: Required[Hit]
    later: Required[Hit]
    created_at: Required[str]
    kept: Required[Keep | None]
    """Set once it is resolved."""
    notes: list[str]
    """What else resolving it has done, as sentences."""


class Insights(TypedDict):
    persona: list[Belief]
    """Without a query: every live preference and the traits that hold, the most certain first."""
    beliefs: list[Belief]
    """With a query: the beliefs that bear on it, the closest first."""
    reflections: list[Reflection]
    conflicts: list[Conflict]
    """Without a query: the latest open conflicts."""
    related: list[Hit]
    """With a query: good matches that are no evidence of those beliefs."""
    omitted: int
    """Items dropped to fit the limit or the budget."""
    notes: list[str]
    """Things the caller should know, as sentences."""


class Beliefs(TypedDict):
    beliefs: list[Belief]
    """The one with the newest evidence first."""
    next_cursor: str | None


class Reflections(TypedDict):
    reflections: list[Reflection]
    """Newest first."""
    next_cursor: str | None


class Projects(TypedDict):
    projects: list[ProjectInfo]
    """Sorted by name."""
    trash: list[ProjectInfo]


class ProjectInfo(TypedDict):
    name: str
    description: str | None
    persistent: bool
    identities: list[str]
    """The git remotes, folders and former names by which it is recognised."""
    memories: int
    """How many memories there are, outside the trash."""
    created_at: str
    deleted_at: str | None
    """Set while it is in the trash."""


class ProjectChange(TypedDict):
    project: ProjectInfo
    """After a merge, the project that remains."""
    affected: int
    """How many memories were moved, trashed, restored or erased."""
    notes: list[str]
    """Things the caller should know, as sentences."""


class Run(TypedDict, total=False):
    id: Required[int | None]
    """Null for a dry run, and for a run that changed nothing."""
    dry_run: Required[bool]
    scheduled: Required[bool]
    started_at: Required[str]
    now: Required[str]
    """The time as of which tiers were judged."""
    undone_at: Required[str | None]
    demoted: Required[int]
    consolidated: Required[int]
    resolved: Required[int]
    reflected: Required[int]
    trashed: Required[int]
    purged: Required[int]
    changes: Required[list[Change]]
    """The first of the run's changes. It is empty in a list of runs."""
    next_cursor: Required[str | None]
    digest: str | None
    """Two dry runs on one server have the same digest if they would change the same memories."""


Change1 = TypedDict(
    "Change1",
    {
        "id": Required["str"],
        "reason": Required["str"],
        "action": Required['Literal["demoted"]'],
        "from": Required["Tier"],
        "to": Required["Tier"],
        "idle_days": Required["int"],
    },
    total=False,
)


class Change2(TypedDict):
    id: str
    reason: str
    action: Literal["consolidated"]
    sources: list[str]


class Change3(TypedDict):
    id: str
    reason: str
    action: Literal["resolved"]
    outdated: str


Change4 = TypedDict(
    "Change4",
    {
        "id": Required["str"],
        "reason": Required["str"],
        "action": Required['Literal["reflected"]'],
        "with": Required["list[str]"],
    },
    total=False,
)


class Change5(TypedDict):
    id: str
    reason: str
    action: Literal["trashed"]
    policy: int
    days: int


class Change6(TypedDict):
    id: str
    reason: str
    action: Literal["purged"]
    policy: int
    days: int


class Runs(TypedDict):
    runs: list[Run]
    """Newest first."""
    next_cursor: str | None


class Undone(TypedDict):
    run: int
    undone: int
    skipped: int
    skipped_changes: list[Change]
    """The first of the skipped changes. Each one's `reason` says why."""


class Supersessions(TypedDict):
    supersessions: list[Supersession]
    next_cursor: str | None


class Supersession(TypedDict):
    superseded: Hit
    by: Hit
    recorded_at: str
    is_a_copy: bool
    """False if the two differ, so that it was a guess."""


class Policies(TypedDict):
    policies: list[Policy]


class Policy(TypedDict):
    id: int
    project: str
    """`*` for all."""
    kind: Kind | None
    source: str | None
    tier: Tier | None
    days: int
    action: Disposal


class Tokens(TypedDict):
    tokens: list[TokenInfo]


class TokenInfo(TypedDict):
    name: str
    scopes: list[Permission]
    projects: list[str] | None
    """Null means every project."""
    user: str | None
    """The user whom it stands for."""
    any_user: bool
    """It stands for whichever user a call names."""
    created_at: str
    rotated_at: str | None
    expires: str | None


class IssuedToken(TypedDict):
    token: str
    name: str
    scopes: list[Permission]
    projects: list[str] | None
    """Null means every project."""
    user: str | None
    """The user whom it stands for."""
    any_user: bool
    """It stands for whichever user a call names."""
    created_at: str
    rotated_at: str | None
    expires: str | None


class Users(TypedDict):
    users: list[UserInfo]
    """Newest first."""
    next_cursor: str | None


class UserInfo(TypedDict):
    name: str
    tokens: list[str]
    """The names of the tokens that are bound to them."""
    created_at: str


class ErasedUser(TypedDict):
    user: str
    tokens: int
    grants: int
    private_memories: int
    shared_memories: int
    shared_memories_kept: int
    """The shared memories that they saved, and that stay."""


class Grants(TypedDict):
    grants: list[Grant]
    """Oldest first."""


class Grant(TypedDict):
    id: int
    client: str
    """The name that the client gives itself."""
    redirect_uri: str
    user: str | None
    """Who allowed it."""
    scopes: list[Permission]
    projects: list[str] | None
    """Null means every project."""
    created_at: str
    refreshed_at: str
    """When it was last given a token."""


class SignInLink(TypedDict):
    path: str
    """Append this to the server's address. The link works once."""
    expires: str


class Defaults(TypedDict):
    user: str | None
    device: str | None


class AuditEntries(TypedDict):
    entries: list[AuditEntry]
    """Newest first."""
    next_cursor: str | None


class AuditEntry(TypedDict):
    number: int
    """Its place in the chain, from 1."""
    at: str
    action: str
    """The id of a REST operation, or another action such as `sign_in`."""
    user: str | None
    device: str | None
    client: str | None
    token: str | None
    """The token's name."""
    session: str | None
    """The id of the session that was open."""
    address: str | None
    """Where the call came from."""
    subject: str | None
    """The token, grant, policy, run or backup that it was done to."""
    memories: list[str]
    """The first of the memories that were written, trashed or erased."""
    memory_count: int
    project: str | None
    """Null if it concerned none, several, or one that has been erased."""


class AuditVerified(TypedDict):
    entries: int
    head: str
    """The hash of the last entry. Keep it elsewhere to notice a chain that was rewritten whole."""


class Stats(TypedDict, total=False):
    memories: Required[int]
    """How many memories there are, outside the trash."""
    pending: Required[int]
    """Jobs left before every memory is searchable by meaning."""
    failed: Required[int]
    """How many of the pending jobs failed at their last try."""
    uncompared: Required[int]
    """Memories that have yet to be compared with the others, for conflicts."""
    expired: Required[int]
    """How many of `memories` are hidden because they have expired."""
    low_admission: Required[int]
    """How many of `memories` are kept out of briefings by their admission score."""
    admission: Required[Admission | None]
    """The mean of the score and of each part, over `memories`; null if there are none."""
    pinned: Required[int]
    uses: Required[int]
    """How often, in all, memories have been of use."""
    trashed: Required[int]
    entities: Required[int]
    open_conflicts: Required[int]
    open_sessions: Required[int]
    projects: Required[list[Count]]
    """Largest first. Global memories count under `global`."""
    breakdowns: Required[list[Breakdown]]
    """One for each facet in `by`."""
    overview: Required[Overview | None]
    """Present if `project` was given and the token may read memories."""
    current_project: Required[str | None]
    """The project that this caller's saves go to."""
    embedder: Required[ModelStatus]
    next_embedder: ModelStatus | None
    """The store is moving to this model. `embedder` answers until every memory has its vectors."""
    reranker: Required[ModelStatus]
    """`off` unless the setting `reranker` is on and a deep recall has needed it."""
    llm: Required[LlmStatus | None]
    """Null unless one is set up."""
    database: Required[str]
    """`sqlite` or `postgres`."""
    encrypted: Required[bool]
    version: Required[str]


class Count(TypedDict):
    name: str
    memories: int


class Breakdown(TypedDict):
    by: Facet
    counts: list[Count]
    """Dates latest first, the rest largest first."""
    omitted: int
    """How many more values there are."""


class Overview(TypedDict):
    project: ProjectInfo
    kinds: list[Count]
    tags: list[Count]
    """The most used tags."""
    open_issues_and_tasks: int
    last_session: Session | None
    decisions: list[Hit]
    """The latest decisions."""


class ModelStatus1(TypedDict):
    name: str
    state: Literal["off"]


class ModelStatus2(TypedDict):
    name: str
    state: Literal["downloading"]
    done_bytes: int
    total_bytes: int


class ModelStatus3(TypedDict):
    name: str
    state: Literal["loading"]


class ModelStatus4(TypedDict):
    name: str
    state: Literal["ready"]


class ModelStatus5(TypedDict):
    name: str
    state: Literal["failing"]
    error: str


class LlmStatus1(TypedDict):
    name: str
    daily_cap: int
    """The most requests in a day, by UTC."""
    requests_today: int
    tokens_today: int
    """Input and output tokens, as the provider counts them."""
    pending: int
    """Jobs that are not done."""
    failed: int
    """How many of the pending jobs failed at their last try."""
    state: Literal["off"]


class LlmStatus2(TypedDict):
    name: str
    daily_cap: int
    """The most requests in a day, by UTC."""
    requests_today: int
    tokens_today: int
    """Input and output tokens, as the provider counts them."""
    pending: int
    """Jobs that are not done."""
    failed: int
    """How many of the pending jobs failed at their last try."""
    state: Literal["downloading"]
    done_bytes: int
    total_bytes: int


class LlmStatus3(TypedDict):
    name: str
    daily_cap: int
    """The most requests in a day, by UTC."""
    requests_today: int
    tokens_today: int
    """Input and output tokens, as the provider counts them."""
    pending: int
    """Jobs that are not done."""
    failed: int
    """How many of the pending jobs failed at their last try."""
    state: Literal["loading"]


class LlmStatus4(TypedDict):
    name: str
    daily_cap: int
    """The most requests in a day, by UTC."""
    requests_today: int
    tokens_today: int
    """Input and output tokens, as the provider counts them."""
    pending: int
    """Jobs that are not done."""
    failed: int
    """How many of the pending jobs failed at their last try."""
    state: Literal["ready"]


class LlmStatus5(TypedDict):
    name: str
    daily_cap: int
    """The most requests in a day, by UTC."""
    requests_today: int
    tokens_today: int
    """Input and output tokens, as the provider counts them."""
    pending: int
    """Jobs that are not done."""
    failed: int
    """How many of the pending jobs failed at their last try."""
    state: Literal["failing"]
    error: str


class StoreChecked(TypedDict):
    records: int
    """How many records were read."""


class Backup(TypedDict):
    name: str
    path: str
    """Where the file is on the server."""
    made_at: str
    bytes: int


class BackupList(TypedDict):
    backups: list[Backup]
    """Newest first."""


class Imported(TypedDict, total=False):
    memories_created: Required[int]
    memories_updated: Required[int]
    """How many memories got a new version, since their file has changed."""
    memories_existing: Required[int]
    """How many memories the store already had, by their id. They were left as they are."""
    memories_in_trash: Required[int]
    """How many of the existing memories are in the trash here, though not in what was sent."""
    memories_restored: Required[int]
    """How many of the existing memories `restore` brought back from the trash."""
    memories_repeated: Required[int]
    """How many memories joined another that says the same. Their ids lead to that one."""
    others_created: Required[int]
    """Projects, past versions, links, entities and the rest that were new."""
    credentials_masked: Required[int]
    warnings: Required[list[str]]
    """A sentence for each new project whose name used to lead to another."""
    outcomes: list[RecordOutcome]
    """With `as_saves`, what became of each record, in order."""


class RememberOptions(TypedDict, total=False):
    cues: list[str] | None
    """2 or 3 questions or situations in which it will be needed, in other words."""
    title: str | None
    """A short heading."""
    kind: (
        Literal[
            "fact",
            "decision",
            "procedure",
            "pattern",
            "preference",
            "observation",
            "issue",
            "task",
            "event",
            "snippet",
            "agent",
            "checkpoint",
            "reflection",
            "message",
        ]
        | None
    )
    """Default: fact."""
    tags: list[str] | None
    """Labels to filter by."""
    keywords: list[str] | None
    """Other words someone might search for."""
    project: str | None
    """Default: the current project."""
    scope: Literal["global", "project", "file"] | None
    """global applies in every project."""
    audience: Literal["shared", "private"] | None
    """private: only for you. Default for an invited user: private for preferences, messages and global memories. Otherwise: shared."""
    path: str | None
    """The file or folder that it applies to."""
    at: date | str | None
    """When it happened (2026-03-14 or RFC 3339). Default: now."""
    expires: date | str | None
    """Hidden from this date on."""
    pinned: bool | None
    """Put it in every briefing."""
    importance: float | None
    """0 to 1. Default: 0.5."""
    supersedes: str | None
    """Id of the memory that it replaces."""
    about: list[str] | None
    """Entities that it concerns."""
    metadata: dict[str, Any] | None
    """Any JSON to keep with it."""
    details: dict[str, Any] | None
    """task, issue: status (open, done, …), due. snippet: type, language. agent: system_prompt, model, tools, permission (read-only, read-write), permission_expires. fact, preference: subject, predicate, object, valid_from, valid_until. reflection: evidence (ids)."""
    author: str | None
    """Who said it."""
    thread: str | None
    """The conversation that it is part of."""
    source: str | None
    """Where it came from."""


class ListMemoriesOptions(TypedDict, total=False):
    ids: list[str] | None
    """Only these memories; up to 1,000."""
    project: str | None
    """Only this project, or `global`; * is all. Default: the current one, if any."""
    path: str | None
    """Only memories about this file, or anything in this folder."""
    state: Literal["live", "expired", "trash", "all"] | None
    """Default: live, which is neither expired nor in the trash."""
    kind: (
        Literal[
            "fact",
            "decision",
            "procedure",
            "pattern",
            "preference",
            "observation",
            "issue",
            "task",
            "event",
            "snippet",
            "agent",
            "checkpoint",
            "reflection",
            "message",
        ]
        | None
    )
    """Only this kind."""
    tags: list[str] | None
    """Only memories with all of these."""
    metadata: dict[str, Any] | None
    """Only memories with these values."""
    details: dict[str, Any] | None
    """Such as {'status':'open'}."""
    since: date | str | None
    """From this date (2026-03-14 or RFC 3339)."""
    until: date | str | None
    """Up to and including this date."""
    about: list[str] | None
    """Only memories linked to all these entities."""
    scope: Literal["global", "project", "file"] | None
    """Only this scope."""
    tier: Literal["working", "hot", "warm", "cold", "archive"] | None
    """Only this tier."""
    pinned: bool | None
    """Only pinned memories, or only others."""
    source: str | None
    """Only from this source."""
    author: str | None
    """Only what this author said."""
    thread: str | None
    """Only from this conversation."""
    user: str | None
    """Only what this user saved."""
    device: str | None
    """Only what was saved from this device."""
    client: str | None
    """Only what this client saved."""
    token: str | None
    """Only what was saved with the token of this name."""
    session: str | None
    """Only what was saved in this session."""
    order: Literal["at", "updated_at", "deleted_at"] | None
    """The time to go by. Default: at. With deleted_at, only the trash is listed."""
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class RememberAllMemoriesItem(TypedDict, total=False):
    content: Required[str]
    """What to keep, worded to make sense on its own later."""
    cues: list[str]
    """2 or 3 questions or situations in which it will be needed, in other words."""
    title: str
    """A short heading."""
    kind: Literal[
        "fact",
        "decision",
        "procedure",
        "pattern",
        "preference",
        "observation",
        "issue",
        "task",
        "event",
        "snippet",
        "agent",
        "checkpoint",
        "reflection",
        "message",
    ]
    """Default: fact."""
    tags: list[str]
    """Labels to filter by."""
    keywords: list[str]
    """Other words someone might search for."""
    project: str
    """Default: the current project."""
    scope: Literal["global", "project", "file"]
    """global applies in every project."""
    audience: Literal["shared", "private"]
    """private: only for you. Default for an invited user: private for preferences, messages and global memories. Otherwise: shared."""
    path: str
    """The file or folder that it applies to."""
    at: date | str
    """When it happened (2026-03-14 or RFC 3339). Default: now."""
    expires: date | str
    """Hidden from this date on."""
    pinned: bool
    """Put it in every briefing."""
    importance: float
    """0 to 1. Default: 0.5."""
    supersedes: str
    """Id of the memory that it replaces."""
    about: list[str]
    """Entities that it concerns."""
    metadata: dict[str, Any]
    """Any JSON to keep with it."""
    details: dict[str, Any]
    """task, issue: status (open, done, …), due. snippet: type, language. agent: system_prompt, model, tools, permission (read-only, read-write), permission_expires. fact, preference: subject, predicate, object, valid_from, valid_until. reflection: evidence (ids)."""
    author: str
    """Who said it."""
    thread: str
    """The conversation that it is part of."""
    source: str
    """Where it came from."""


class RecallOptions(TypedDict, total=False):
    project: str | None
    """Default: the current one, with global memories. * is all."""
    path: str | None
    """A file or folder: brings up its notes, and leaves out others'."""
    kind: (
        Literal[
            "fact",
            "decision",
            "procedure",
            "pattern",
            "preference",
            "observation",
            "issue",
            "task",
            "event",
            "snippet",
            "agent",
            "checkpoint",
            "reflection",
            "message",
        ]
        | None
    )
    """Only this kind."""
    tags: list[str] | None
    """Only memories with all of these."""
    metadata: dict[str, Any] | None
    """Only memories with these values."""
    details: dict[str, Any] | None
    """Such as {'status':'open'}."""
    since: date | str | None
    """From this date (2026-03-14 or RFC 3339)."""
    until: date | str | None
    """Up to and including this date."""
    about: list[str] | None
    """Only memories linked to all these entities."""
    scope: Literal["global", "project", "file"] | None
    """Only this scope."""
    tier: Literal["working", "hot", "warm", "cold", "archive"] | None
    """Only this tier."""
    pinned: bool | None
    """Only pinned memories, or only others."""
    source: str | None
    """Only from this source."""
    author: str | None
    """Only what this author said."""
    thread: str | None
    """Only from this conversation."""
    user: str | None
    """Only what this user saved."""
    device: str | None
    """Only what was saved from this device."""
    client: str | None
    """Only what this client saved."""
    token: str | None
    """Only what was saved with the token of this name."""
    session: str | None
    """Only what was saved in this session."""
    as_of: date | str | None
    """Search the store as it was at this time."""
    limit: int | None
    """1 to 200. Default: 10."""
    budget: int | None
    """Most tokens in the reply. Default: 1500."""
    depth: Literal["quick", "standard", "deep"] | None
    """quick is by keyword only; deep is slower, and follows the graph."""
    explain: bool | None
    """Show why each hit ranks where it does."""
    only_good: bool | None
    """Leave out the hits that match much less well than the best, and count them."""
    mode: Literal["hybrid", "vector"] | None
    """vector ranks by cosine alone."""
    now: date | str | None
    """The time of asking."""
    timezone: str | None
    """The IANA name of the zone that dates are in. Default: the Lorekeep-Timezone header, or the server's setting."""


class ListTiesOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class ReviseOptions(TypedDict, total=False):
    content: str | None
    """What to keep, worded to make sense on its own later."""
    cues: list[str] | None
    """2 or 3 questions or situations in which it will be needed, in other words."""
    title: str | None
    """A short heading."""
    kind: (
        Literal[
            "fact",
            "decision",
            "procedure",
            "pattern",
            "preference",
            "observation",
            "issue",
            "task",
            "event",
            "snippet",
            "agent",
            "checkpoint",
            "reflection",
            "message",
        ]
        | None
    )
    """A new one."""
    tags: list[str] | None
    """Labels to filter by."""
    keywords: list[str] | None
    """Other words someone might search for."""
    project: str | None
    """A new one."""
    scope: Literal["global", "project", "file"] | None
    """global applies in every project."""
    audience: Literal["shared", "private"] | None
    """private: only for you. Default for an invited user: private for preferences, messages and global memories. Otherwise: shared."""
    path: str | None
    """The file or folder that it applies to."""
    at: date | str | None
    """When it happened (2026-03-14 or RFC 3339)."""
    expires: date | str | None
    """Hidden from this date on."""
    pinned: bool | None
    """Put it in every briefing."""
    importance: float | None
    """0 to 1."""
    supersedes: str | None
    """Id of the memory that it replaces."""
    about: list[str] | None
    """Entities that it concerns."""
    metadata: dict[str, Any] | None
    """Any JSON to keep with it."""
    details: dict[str, Any] | None
    """task, issue: status (open, done, …), due. snippet: type, language. agent: system_prompt, model, tools, permission (read-only, read-write), permission_expires. fact, preference: subject, predicate, object, valid_from, valid_until. reflection: evidence (ids)."""
    author: str | None
    """Who said it."""
    thread: str | None
    """The conversation that it is part of."""
    source: str | None
    """Where it came from."""
    both_hold: str | None
    """Id of a memory that holds together with this one."""
    still_holds: bool | None
    """It is still true, as the code is now."""
    clear: list[str] | None
    """Names of fields to empty."""
    version: int | None
    """Refuse unless this is the current version."""
    restore: int | None
    """Go back to this version, also out of the trash."""


class ForgetOptions(TypedDict, total=False):
    reason: str | None
    """Why, for whoever looks in the trash."""


class InspectOptions(TypedDict, total=False):
    page: int | None
    """For a long memory."""
    version: int | None
    """Default: the current."""


class TagAllOptions(TypedDict, total=False):
    ids: list[str] | None
    """Only these memories; up to 1,000."""
    project: str | None
    """Only this project, or `global`; * is all. Default: the current one, if any."""
    path: str | None
    """Only memories about this file, or anything in this folder."""
    state: Literal["live", "expired", "trash", "all"] | None
    """Default: live, which is neither expired nor in the trash."""
    kind: (
        Literal[
            "fact",
            "decision",
            "procedure",
            "pattern",
            "preference",
            "observation",
            "issue",
            "task",
            "event",
            "snippet",
            "agent",
            "checkpoint",
            "reflection",
            "message",
        ]
        | None
    )
    """Only this kind."""
    tags: list[str] | None
    """Only memories with all of these."""
    metadata: dict[str, Any] | None
    """Only memories with these values."""
    details: dict[str, Any] | None
    """Such as {'status':'open'}."""
    since: date | str | None
    """From this date (2026-03-14 or RFC 3339)."""
    until: date | str | None
    """Up to and including this date."""
    about: list[str] | None
    """Only memories linked to all these entities."""
    scope: Literal["global", "project", "file"] | None
    """Only this scope."""
    tier: Literal["working", "hot", "warm", "cold", "archive"] | None
    """Only this tier."""
    pinned: bool | None
    """Only pinned memories, or only others."""
    source: str | None
    """Only from this source."""
    author: str | None
    """Only what this author said."""
    thread: str | None
    """Only from this conversation."""
    user: str | None
    """Only what this user saved."""
    device: str | None
    """Only what was saved from this device."""
    client: str | None
    """Only what this client saved."""
    token: str | None
    """Only what was saved with the token of this name."""
    session: str | None
    """Only what was saved in this session."""
    add: list[str] | None
    """Tags to add."""
    remove: list[str] | None
    """Tags to remove."""
    set: list[str] | None
    """Tags to replace all others with."""
    dry_run: bool | None
    """Only count what would change."""


class DeleteAllOptions(TypedDict, total=False):
    ids: list[str] | None
    """Only these memories; up to 1,000."""
    project: str | None
    """Only this project, or `global`; * is all. Default: the current one, if any."""
    path: str | None
    """Only memories about this file, or anything in this folder."""
    state: Literal["live", "expired", "trash", "all"] | None
    """Default: live, which is neither expired nor in the trash."""
    kind: (
        Literal[
            "fact",
            "decision",
            "procedure",
            "pattern",
            "preference",
            "observation",
            "issue",
            "task",
            "event",
            "snippet",
            "agent",
            "checkpoint",
            "reflection",
            "message",
        ]
        | None
    )
    """Only this kind."""
    tags: list[str] | None
    """Only memories with all of these."""
    metadata: dict[str, Any] | None
    """Only memories with these values."""
    details: dict[str, Any] | None
    """Such as {'status':'open'}."""
    since: date | str | None
    """From this date (2026-03-14 or RFC 3339)."""
    until: date | str | None
    """Up to and including this date."""
    about: list[str] | None
    """Only memories linked to all these entities."""
    scope: Literal["global", "project", "file"] | None
    """Only this scope."""
    tier: Literal["working", "hot", "warm", "cold", "archive"] | None
    """Only this tier."""
    pinned: bool | None
    """Only pinned memories, or only others."""
    source: str | None
    """Only from this source."""
    author: str | None
    """Only what this author said."""
    thread: str | None
    """Only from this conversation."""
    user: str | None
    """Only what this user saved."""
    device: str | None
    """Only what was saved from this device."""
    client: str | None
    """Only what this client saved."""
    token: str | None
    """Only what was saved with the token of this name."""
    session: str | None
    """Only what was saved in this session."""
    reason: str | None
    """Why, for whoever looks in the trash."""
    purge: bool | None
    """Erase them for good instead of moving them to the trash. Needs admin."""
    in_trash: bool | None
    """Refuse unless it is in the trash; if false, unless it is not. Default: either."""
    dry_run: bool | None
    """Only count what would change."""


class VersionsOptions(TypedDict, total=False):
    limit: int | None
    """Versions a page, which also ends after 2 MiB. Default: 1,000."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class PurgeOptions(TypedDict, total=False):
    in_trash: bool | None
    """Refuse unless it is in the trash; if false, unless it is not. Default: either."""


class ListMirroredOptions(TypedDict, total=False):
    private: bool | None
    """It also has the caller's private memories, and summaries and handoffs."""
    revision_only: bool | None
    """Give only the revision, and list nothing."""


class MirrorNotesItem(TypedDict, total=False):
    id: Required[str]
    """A memory that is new to the store gets this id."""
    base: int
    """The version that the file had before it was edited."""
    user: str
    """Who first saved it."""
    content: Required[str]
    """What to keep, worded to make sense on its own later."""
    cues: list[str]
    """2 or 3 questions or situations in which it will be needed, in other words."""
    title: str
    """A short heading."""
    kind: Literal[
        "fact",
        "decision",
        "procedure",
        "pattern",
        "preference",
        "observation",
        "issue",
        "task",
        "event",
        "snippet",
        "agent",
        "checkpoint",
        "reflection",
        "message",
    ]
    """Default: fact."""
    tags: list[str]
    """Labels to filter by."""
    keywords: list[str]
    """Other words someone might search for."""
    project: str
    """Default: the current project."""
    scope: Literal["global", "project", "file"]
    """global applies in every project."""
    audience: Literal["shared", "private"]
    """private: only for you. Default for an invited user: private for preferences, messages and global memories. Otherwise: shared."""
    path: str
    """The file or folder that it applies to."""
    at: date | str
    """When it happened (2026-03-14 or RFC 3339). Default: now."""
    expires: date | str
    """Hidden from this date on."""
    pinned: bool
    """Put it in every briefing."""
    importance: float
    """0 to 1. Default: 0.5."""
    supersedes: str
    """Id of the memory that it replaces."""
    about: list[str]
    """Entities that it concerns."""
    metadata: dict[str, Any]
    """Any JSON to keep with it."""
    details: dict[str, Any]
    """task, issue: status (open, done, …), due. snippet: type, language. agent: system_prompt, model, tools, permission (read-only, read-write), permission_expires. fact, preference: subject, predicate, object, valid_from, valid_until. reflection: evidence (ids)."""
    author: str
    """Who said it."""
    thread: str
    """The conversation that it is part of."""
    source: str
    """Where it came from."""


class MirrorOptions(TypedDict, total=False):
    private: bool | None
    """It also has the caller's private memories, and summaries and handoffs."""


class StartSessionOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    task: str | None
    """What you are about to do."""
    path: str | None
    """The file or folder that you will work on."""
    budget: int | None
    """Most tokens in the reply. Default: 2000."""
    full: bool | None
    """Include what was shown before."""
    section: (
        Literal[
            "handoff",
            "pinned",
            "path",
            "task",
            "decisions",
            "open",
            "preferences",
            "checkpoint",
            "procedures",
            "recent",
        ]
        | None
    )
    """Only this section."""


class ListSessionsOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    state: Literal["open", "ended"] | None
    """Default: both."""
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class EndSessionOptions(TypedDict, total=False):
    summary: str | None
    """What was done."""
    handoff: str | None
    """What the next session must know or do."""
    project: str | None
    """Default: the current project."""
    session: str | None
    """Default: your latest."""


class BriefingOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    task: str | None
    """What you are about to do."""
    path: str | None
    """The file or folder that you will work on."""
    budget: int | None
    """Most tokens in the reply. Default: 2000."""
    full: bool | None
    """Include what was shown before."""
    section: (
        Literal[
            "handoff",
            "pinned",
            "path",
            "task",
            "decisions",
            "open",
            "preferences",
            "checkpoint",
            "procedures",
            "recent",
        ]
        | None
    )
    """Only this section."""


class ReportMemoriesItem(TypedDict):
    id: str
    tokens: int
    """The tokens that it took."""


class ReportChecksItem(TypedDict):
    id: str
    at: date | str
    """The `at` of the tie that was checked. The check is dropped if the memory was said again since."""
    check: dict[str, Any]
    """As `lorekeep check --json` gives it."""


class ReportOptions(TypedDict, total=False):
    event: (
        Literal[
            "briefing",
            "recall",
            "prompt_hook",
            "file_hook",
            "subagent_hook",
            "save",
            "revision",
            "deletion",
            "lookup",
        ]
        | None
    )
    """What the agent was given. Without this, nothing is added to its log."""
    tokens: int | None
    """The size of that."""
    session: str | None
    """The session that the reply started."""
    memories: list[ReportMemoriesItem] | None
    """The memories in it, in order."""
    checks: list[ReportChecksItem] | None
    """What checks in the caller's working tree have found."""


class ListSessionLogsOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    session: str | None
    """Only the log of the session with this id."""
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class GetSessionLogOptions(TypedDict, total=False):
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class ListFindingsOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    limit: int | None
    """Default: 50."""


class ReportFolderOptions(TypedDict, total=False):
    summary: str | None
    """What its last sync did with the files."""
    warnings: list[str] | None
    """Why it is not up to date."""
    unlinked: bool | None
    """It is no longer linked, and leaves the list."""


class RelateOptions(TypedDict, total=False):
    relation: str | None
    """Such as depends_on or owns."""
    to: str | None
    """The entity at the other end, or the one to merge into."""
    type: str | None
    """from's type: person, service, file, …"""
    to_type: str | None
    """The type of the entity at the other end."""
    aliases: list[str] | None
    """Other names of from."""
    properties: dict[str, Any] | None
    """from's properties; null removes one."""
    edge_properties: dict[str, Any] | None
    """The edge's properties."""
    remove: bool | None
    """Remove this edge."""
    merge: bool | None
    """from is the same thing as to: merge them."""
    audience: Literal["shared", "private"] | None
    """Whose graph to change. Default: an invited user's own in the global scope, and otherwise the shared one."""
    project: str | None
    """Default: the current project."""


class ExploreOptions(TypedDict, total=False):
    entity: str | None
    """A name, path or identifier. Omit for the main entities."""
    depth: int | None
    """Edges to follow, 0 to 5. Default: 2."""
    direction: Literal["both", "outgoing", "incoming"] | None
    """Default: both."""
    relation: str | None
    """Follow only this one."""
    offset: int | None
    """Entities to skip."""
    limit: int | None
    """Most entities. Default: 100."""
    budget: int | None
    """Most tokens in the reply. Default: 1500."""
    project: str | None
    """Default: the current project."""


class ListEntitiesOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    type: str | None
    """Only this type."""
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class GetEntityOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""


class EditEntityOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    name: str | None
    """A new name. The old one becomes an alias."""
    type: str | None
    """A new type."""
    aliases: list[str] | None
    """Replace those that it has."""
    properties: dict[str, Any] | None
    """Laid over its own; null removes one."""


class DeleteEntityOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""


class ListConflictsOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    state: Literal["open", "resolved"] | None
    """Default: open."""
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class InsightsOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    limit: int | None
    """Items in each list. Default: 20, and 200 for the persona."""
    budget: int | None
    """Most tokens in the reply. Default: 1500."""


class ListBeliefsOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    sort: Literal["fact", "trait"] | None
    """Default: both."""
    subject: str | None
    """Only those of this subject."""
    state: Literal["current", "past", "future", "dismissed"] | None
    """Default: current."""
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class JudgeBeliefOptions(TypedDict, total=False):
    object: str | None
    """The right value, which is saved as a memory."""
    dismissed: bool | None
    """true sets it aside as wrong; false brings it back."""


class ListReflectionsOptions(TypedDict, total=False):
    project: str | None
    """Default: the current project."""
    dismissed: bool | None
    """List those that were dismissed."""
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class JudgeReflectionOptions(TypedDict, total=False):
    text: str | None
    """Your own wording, which is saved as a memory in its place."""
    dismissed: bool | None
    """true sets it aside as wrong; false brings it back."""


class CreateProjectOptions(TypedDict, total=False):
    description: str | None
    """Opens its briefings."""
    persistent: bool | None
    """Whether maintenance is to leave its memories alone."""
    take_over: bool | None
    """Take the name even if it leads to another project, whose callers then reach this one."""


class EditProjectOptions(TypedDict, total=False):
    name: str | None
    """A new name. The old one keeps working."""
    description: str | None
    """Opens its briefings. An empty one removes it."""
    persistent: bool | None
    """Whether maintenance is to leave its memories alone."""
    take_over: bool | None
    """Take the name even if it leads to another project, whose callers then reach this one."""


class DeleteProjectOptions(TypedDict, total=False):
    purge: bool | None
    """Erase it for good instead of moving it to the trash. Needs admin."""
    in_trash: bool | None
    """Refuse unless it is in the trash; if false, unless it is not. Default: either."""


class MaintainOptions(TypedDict, total=False):
    dry_run: bool | None
    """Only show what would change."""
    now: date | str | None
    """Judge tiers as of this time. Retention goes by the real one."""
    jobs: list[str] | None
    """Any of retention, consolidation, reflections and tiers. Default: those that are switched on."""
    skip: int | None
    """A dry run lists the 200 changes that follow this many."""


class ListRunsOptions(TypedDict, total=False):
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class GetRunOptions(TypedDict, total=False):
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class ListSupersessionsOptions(TypedDict, total=False):
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class UndoSupersessionsOptions(TypedDict, total=False):
    ids: list[str] | None
    """The superseded memories; up to 1,000."""
    all: bool | None
    """All that differ from their successors."""
    dry_run: bool | None
    """Only count what would change."""


class CreatePolicyOptions(TypedDict, total=False):
    action: Literal["trash", "purge"] | None
    """trash (the default) takes what has been idle for that long; purge erases what has been in the trash for that long."""
    kind: (
        Literal[
            "fact",
            "decision",
            "procedure",
            "pattern",
            "preference",
            "observation",
            "issue",
            "task",
            "event",
            "snippet",
            "agent",
            "checkpoint",
            "reflection",
            "message",
        ]
        | None
    )
    """Only this kind."""
    source: str | None
    """Only from this source."""
    tier: Literal["working", "hot", "warm", "cold", "archive"] | None
    """Only this tier."""


class CreateTokenOptions(TypedDict, total=False):
    scopes: list[str] | None
    """Any of memory:read, memory:write, memory:delete, stats:read and admin. Default: all but admin."""
    projects: list[str] | None
    """Default: every project."""
    user: str | None
    """The user whom it stands for. It then reads their private memories too. Default: nobody."""
    any_user: bool | None
    """For an application: it stands for whichever user a call names in the Lorekeep-For-User header."""
    expires: date | str | None
    """It stops working at this time. Default: never."""


class ListUsersOptions(TypedDict, total=False):
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class EraseUserOptions(TypedDict, total=False):
    shared: bool | None
    """Also erase the shared memories and sessions that they saved."""


class SetDefaultsOptions(TypedDict, total=False):
    user: str | None
    """An empty one goes back to the server's setting."""
    device: str | None
    """Likewise."""


class ActivityOptions(TypedDict, total=False):
    project: str | None
    """Only what concerned this one."""
    after: int | None
    """Only what came after the entry with this number."""
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class AuditOptions(TypedDict, total=False):
    project: str | None
    """Only what concerned this one."""
    after: int | None
    """Only what came after the entry with this number."""
    limit: int | None
    """Items a page. Default: 50."""
    cursor: str | None
    """The `next_cursor` of the page before."""


class StatsOptions(TypedDict, total=False):
    project: str | None
    """Give an overview of this one."""
    by: list[str] | None
    """Also count by these: kind, tier, date, month, tag, source, author, thread, user, device, client, token, session."""


class ImportOptions(TypedDict, total=False):
    as_saves: bool | None
    """Let a repeat join the memory that it repeats, and create the entities that memories are about."""
    restore: bool | None
    """Bring back those of its memories that are in the trash."""


class ExportOptions(TypedDict, total=False):
    ids: list[str] | None
    """Only these memories; up to 1,000."""
    project: str | None
    """Only this project, or `global`. Default: all."""
    path: str | None
    """Only memories about this file, or anything in this folder."""
    state: Literal["live", "expired", "trash", "all"] | None
    """Default: all."""
    kind: (
        Literal[
            "fact",
            "decision",
            "procedure",
            "pattern",
            "preference",
            "observation",
            "issue",
            "task",
            "event",
            "snippet",
            "agent",
            "checkpoint",
            "reflection",
            "message",
        ]
        | None
    )
    """Only this kind."""
    tags: list[str] | None
    """Only memories with all of these."""
    metadata: dict[str, Any] | None
    """Only memories with these values."""
    details: dict[str, Any] | None
    """Such as {'status':'open'}."""
    since: date | str | None
    """From this date (2026-03-14 or RFC 3339)."""
    until: date | str | None
    """Up to and including this date."""
    about: list[str] | None
    """Only memories linked to all these entities."""
    scope: Literal["global", "project", "file"] | None
    """Only this scope."""
    tier: Literal["working", "hot", "warm", "cold", "archive"] | None
    """Only this tier."""
    pinned: bool | None
    """Only pinned memories, or only others."""
    source: str | None
    """Only from this source."""
    author: str | None
    """Only what this author said."""
    thread: str | None
    """Only from this conversation."""
    user: str | None
    """Only what this user saved."""
    device: str | None
    """Only what was saved from this device."""
    client: str | None
    """Only what this client saved."""
    token: str | None
    """Only what was saved with the token of this name."""
    session: str | None
    """Only what was saved in this session."""


SaveStatus: TypeAlias = Literal["created", "exists"]
Audience: TypeAlias = Literal["shared", "private"]
Relation: TypeAlias = Literal["contradiction", "duplicate", "related"]
Code: TypeAlias = TiedNote | CodeCheck
CodeState: TypeAlias = Literal["current", "changed", "moved", "gone", "unknown"]
Kind: TypeAlias = Literal[
    "fact",
    "decision",
    "procedure",
    "pattern",
    "preference",
    "observation",
    "issue",
    "task",
    "event",
    "snippet",
    "agent",
    "checkpoint",
    "reflection",
    "message",
]
Scope: TypeAlias = Literal["global", "project", "file"]
Tier: TypeAlias = Literal["working", "hot", "warm", "cold", "archive"]
Sort: TypeAlias = Literal["fact", "trait", "memory"]
BeliefState: TypeAlias = Literal["current", "past", "future", "dismissed"]
Origin: TypeAlias = Literal["stated", "rules", "llm"]
Topic: TypeAlias = Literal[
    "handoff",
    "pinned",
    "path",
    "task",
    "decisions",
    "open",
    "preferences",
    "checkpoint",
    "procedures",
    "recent",
]
Reported: TypeAlias = dict[str, Any]
LogEvent: TypeAlias = Literal[
    "briefing",
    "recall",
    "prompt_hook",
    "file_hook",
    "subagent_hook",
    "save",
    "revision",
    "deletion",
    "lookup",
]
LinkMode: TypeAlias = Literal["follow", "mirror", "private_mirror"]
EdgeChange: TypeAlias = Literal["created", "exists", "removed"]
Keep: TypeAlias = Literal["later", "earlier", "both"]
Change: TypeAlias = Change1 | Change2 | Change3 | Change4 | Change5 | Change6
Disposal: TypeAlias = Literal["trash", "purge"]
Permission: TypeAlias = Literal[
    "memory:read", "memory:write", "memory:delete", "stats:read", "admin"
]
Facet: TypeAlias = Literal[
    "kind",
    "tier",
    "date",
    "month",
    "tag",
    "source",
    "author",
    "thread",
    "user",
    "device",
    "client",
    "token",
    "session",
]
ModelStatus: TypeAlias = ModelStatus1 | ModelStatus2 | ModelStatus3 | ModelStatus4 | ModelStatus5
LlmStatus: TypeAlias = LlmStatus1 | LlmStatus2 | LlmStatus3 | LlmStatus4 | LlmStatus5
RecordOutcome: TypeAlias = Literal["created", "updated", "unchanged", "repeated"]
ErrorCode: TypeAlias = Literal[
    "invalid_argument",
    "unauthorized",
    "forbidden",
    "not_found",
    "method_not_allowed",
    "conflict",
    "too_large",
    "internal",
    "rate_limited",
    "timeout",
    "unavailable",
]
