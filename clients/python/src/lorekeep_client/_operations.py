# Generated from the OpenAPI document by scripts/generate-clients.
from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator
from typing import Any, Literal, Unpack, cast

from ._call import Route
from .types import (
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
)


class Operations(ABC):
    @abstractmethod
    def _call(self, route: Route, arguments: dict[str, Any]) -> Any: ...
    @abstractmethod
    def _pages(self, route: Route, arguments: dict[str, Any], field: str) -> Iterator[Any]: ...
    def remember(self, content: str, **options: Unpack[RememberOptions]) -> Saved:
        """Save a memory."""
        return cast(
            Saved,
            self._call(Route("POST", "/memories", has_body=True), {"content": content, **options}),
        )

    def list_memories(self, **options: Unpack[ListMemoriesOptions]) -> Memories:
        """List whole memories, latest first."""
        return cast(Memories, self._call(Route("GET", "/memories"), {**options}))

    def iter_memories(self, **options: Unpack[ListMemoriesOptions]) -> Iterator[Memory]:
        """Go through the memories on every page of `list_memories`."""
        return self._pages(Route("GET", "/memories"), {**options}, "memories")

    def remember_all(self, memories: list[RememberAllMemoriesItem]) -> BatchSaved:
        """Save many memories in order, or none of them."""
        return cast(
            BatchSaved,
            self._call(Route("POST", "/memories/batch", has_body=True), {"memories": memories}),
        )

    def recall(self, query: str | None = None, **options: Unpack[RecallOptions]) -> Recalled:
        """Search by meaning and keyword; with no query, list the latest."""
        return cast(
            Recalled,
            self._call(Route("POST", "/search", has_body=True), {"query": query, **options}),
        )

    def list_ties(self, **options: Unpack[ListTiesOptions]) -> TiedNotes:
        """List what ties a project's memories to its code, for a client to check."""
        return cast(TiedNotes, self._call(Route("GET", "/ties"), {**options}))

    def iter_ties(self, **options: Unpack[ListTiesOptions]) -> Iterator[TiedNote]:
        """Go through the notes on every page of `list_ties`."""
        return self._pages(Route("GET", "/ties"), {**options}, "notes")

    def get_memory(self, id: str) -> Memory:
        """Read a memory that is not in the trash."""
        return cast(Memory, self._call(Route("GET", "/memories/{id}"), {"id": id}))

    def revise(self, id: str, **options: Unpack[ReviseOptions]) -> Revised:
        """Change a memory, as a new version."""
        return cast(
            Revised,
            self._call(Route("PATCH", "/memories/{id}", has_body=True), {"id": id, **options}),
        )

    def forget(self, id: str, **options: Unpack[ForgetOptions]) -> Forgotten:
        """Move a memory to the trash."""
        return cast(Forgotten, self._call(Route("DELETE", "/memories/{id}"), {"id": id, **options}))

    def inspect(self, id: str, **options: Unpack[InspectOptions]) -> Inspected:
        """Read a memory with its versions and links, also from the trash."""
        return cast(
            Inspected, self._call(Route("GET", "/memories/{id}/inspect"), {"id": id, **options})
        )

    def tag_all(self, **options: Unpack[TagAllOptions]) -> Bulk:
        """Change the tags of all memories that pass a filter."""
        return cast(
            Bulk, self._call(Route("POST", "/memories/bulk-tag", has_body=True), {**options})
        )

    def delete_all(self, **options: Unpack[DeleteAllOptions]) -> Bulk:
        """Move all memories that pass a filter to the trash, or erase them."""
        return cast(
            Bulk, self._call(Route("POST", "/memories/bulk-delete", has_body=True), {**options})
        )

    def versions(self, id: str, **options: Unpack[VersionsOptions]) -> Versions:
        """List a memory's versions, oldest first."""
        return cast(
            Versions, self._call(Route("GET", "/memories/{id}/versions"), {"id": id, **options})
        )

    def iter_versions(self, id: str, **options: Unpack[VersionsOptions]) -> Iterator[Memory]:
        """Go through the versions on every page of `versions`."""
        return self._pages(
            Route("GET", "/memories/{id}/versions"), {"id": id, **options}, "versions"
        )

    def undelete(self, id: str) -> Revised:
        """Bring a memory back from the trash."""
        return cast(Revised, self._call(Route("POST", "/memories/{id}/undelete"), {"id": id}))

    def purge(self, id: str, **options: Unpack[PurgeOptions]) -> Bulk:
        """Erase a memory and its versions for good."""
        return cast(
            Bulk,
            self._call(Route("POST", "/memories/{id}/purge", has_body=True), {"id": id, **options}),
        )

    def list_mirrored(self, project: str, **options: Unpack[ListMirroredOptions]) -> Manifest:
        """List the id and the version of each memory that belongs in a project's mirror."""
        return cast(Manifest, self._call(Route("GET", "/mirror"), {"project": project, **options}))

    def mirror(
        self, project: str, notes: list[MirrorNotesItem], **options: Unpack[MirrorOptions]
    ) -> NotesMirrored:
        """Take in what the files of a mirror say, or none of it."""
        return cast(
            NotesMirrored,
            self._call(
                Route("POST", "/mirror", has_body=True),
                {"project": project, "notes": notes, **options},
            ),
        )

    def start_session(self, **options: Unpack[StartSessionOptions]) -> Briefing:
        """Start a session, and get a briefing."""
        return cast(Briefing, self._call(Route("POST", "/sessions", has_body=True), {**options}))

    def list_sessions(self, **options: Unpack[ListSessionsOptions]) -> Sessions:
        """List sessions, newest first."""
        return cast(Sessions, self._call(Route("GET", "/sessions"), {**options}))

    def iter_sessions(self, **options: Unpack[ListSessionsOptions]) -> Iterator[Session]:
        """Go through the sessions on every page of `list_sessions`."""
        return self._pages(Route("GET", "/sessions"), {**options}, "sessions")

    def end_session(self, **options: Unpack[EndSessionOptions]) -> Session:
        """End a session with a summary and a handoff."""
        return cast(Session, self._call(Route("POST", "/sessions/end", has_body=True), {**options}))

    def briefing(self, **options: Unpack[BriefingOptions]) -> Briefing:
        """Get a briefing without starting a session."""
        return cast(Briefing, self._call(Route("GET", "/briefing"), {**options}))

    def get_session(self, session: str) -> Session:
        """Read a session."""
        return cast(Session, self._call(Route("GET", "/sessions/{session}"), {"session": session}))

    def delete_session(self, session: str) -> Session:
        """Erase a session's record; its summary and handoff stay."""
        return cast(
            Session, self._call(Route("DELETE", "/sessions/{session}"), {"session": session})
        )

    def report(self, **options: Unpack[ReportOptions]) -> Reported:
        """Say what a client has shown its agent, and what it has found in its working tree."""
        return cast(Reported, self._call(Route("POST", "/reports", has_body=True), {**options}))

    def list_session_logs(self, **options: Unpack[ListSessionLogsOptions]) -> SessionLogs:
        """List the logs of what agents were shown and what they saved."""
        return cast(SessionLogs, self._call(Route("GET", "/session-logs"), {**options}))

    def iter_session_logs(self, **options: Unpack[ListSessionLogsOptions]) -> Iterator[SessionLog]:
        """Go through the logs on every page of `list_session_logs`."""
        return self._pages(Route("GET", "/session-logs"), {**options}, "logs")

    def get_session_log(self, log: int, **options: Unpack[GetSessionLogOptions]) -> LogEntries:
        """Read what one conversation was shown and what it saved."""
        return cast(
            LogEntries, self._call(Route("GET", "/session-logs/{log}"), {"log": log, **options})
        )

    def iter_session_log(
        self, log: int, **options: Unpack[GetSessionLogOptions]
    ) -> Iterator[LogEntry]:
        """Go through the entries on every page of `get_session_log`."""
        return self._pages(Route("GET", "/session-logs/{log}"), {"log": log, **options}, "entries")

    def list_findings(self, **options: Unpack[ListFindingsOptions]) -> Findings:
        """List the memories whose code was last found changed, moved or gone."""
        return cast(Findings, self._call(Route("GET", "/findings"), {**options}))

    def reopen_finding(self, id: str) -> Finding:
        """Take back that a memory with a finding still holds."""
        return cast(Finding, self._call(Route("POST", "/findings/{id}/reopen"), {"id": id}))

    def list_folders(self) -> LinkedFolders:
        """List the linked folders, as their machines last reported them."""
        return cast(LinkedFolders, self._call(Route("GET", "/linked-folders"), {}))

    def report_folder(
        self,
        folder: str,
        project: str,
        mode: Literal["follow", "mirror", "private_mirror"],
        **options: Unpack[ReportFolderOptions],
    ) -> Reported:
        """Say how the sync of a linked folder went."""
        return cast(
            Reported,
            self._call(
                Route("POST", "/linked-folders", has_body=True),
                {"folder": folder, "project": project, "mode": mode, **options},
            ),
        )

    def forget_folder(self, folder: int) -> LinkedFolder:
        """Take a folder off that list; it stays linked."""
        return cast(
            LinkedFolder,
            self._call(Route("DELETE", "/linked-folders/{folder}"), {"folder": folder}),
        )

    def relate(self, from_: str, **options: Unpack[RelateOptions]) -> Related:
        """Track an entity, add or remove an edge, or merge two entities."""
        return cast(
            Related, self._call(Route("POST", "/graph", has_body=True), {"from": from_, **options})
        )

    def explore(self, **options: Unpack[ExploreOptions]) -> Explored:
        """Walk from an entity; with none, list the best connected."""
        return cast(Explored, self._call(Route("GET", "/graph"), {**options}))

    def list_entities(self, **options: Unpack[ListEntitiesOptions]) -> Entities:
        """List entities, newest first."""
        return cast(Entities, self._call(Route("GET", "/entities"), {**options}))

    def iter_entities(self, **options: Unpack[ListEntitiesOptions]) -> Iterator[Entity]:
        """Go through the entities on every page of `list_entities`."""
        return self._pages(Route("GET", "/entities"), {**options}, "entities")

    def get_entity(self, entity: str, **options: Unpack[GetEntityOptions]) -> Entity:
        """Read an entity."""
        return cast(
            Entity, self._call(Route("GET", "/entities/{entity}"), {"entity": entity, **options})
        )

    def edit_entity(self, entity: str, **options: Unpack[EditEntityOptions]) -> Entity:
        """Rename an entity, or change its type, aliases or properties."""
        return cast(
            Entity,
            self._call(
                Route("PATCH", "/entities/{entity}", has_body=True), {"entity": entity, **options}
            ),
        )

    def delete_entity(self, entity: str, **options: Unpack[DeleteEntityOptions]) -> Entity:
        """Erase an entity and its edges; memories about it stay."""
        return cast(
            Entity, self._call(Route("DELETE", "/entities/{entity}"), {"entity": entity, **options})
        )

    def list_conflicts(self, **options: Unpack[ListConflictsOptions]) -> Conflicts:
        """List near-duplicates and likely contradictions, newest first."""
        return cast(Conflicts, self._call(Route("GET", "/conflicts"), {**options}))

    def iter_conflicts(self, **options: Unpack[ListConflictsOptions]) -> Iterator[Conflict]:
        """Go through the conflicts on every page of `list_conflicts`."""
        return self._pages(Route("GET", "/conflicts"), {**options}, "conflicts")

    def resolve_conflict(
        self, conflict: int, keep: Literal["later", "earlier", "both"]
    ) -> Conflict:
        """Say which side of a conflict holds."""
        return cast(
            Conflict,
            self._call(
                Route("POST", "/conflicts/{conflict}/resolve", has_body=True),
                {"conflict": conflict, "keep": keep},
            ),
        )

    def reopen_conflict(self, conflict: int) -> Conflict:
        """Take back what was said of a conflict."""
        return cast(
            Conflict,
            self._call(Route("POST", "/conflicts/{conflict}/reopen"), {"conflict": conflict}),
        )

    def insights(self, query: str | None = None, **options: Unpack[InsightsOptions]) -> Insights:
        """Get the persona, reflections and open conflicts; with a query, why it is believed."""
        return cast(Insights, self._call(Route("GET", "/insights"), {"query": query, **options}))

    def list_beliefs(self, **options: Unpack[ListBeliefsOptions]) -> Beliefs:
        """List facts and traits."""
        return cast(Beliefs, self._call(Route("GET", "/beliefs"), {**options}))

    def iter_beliefs(self, **options: Unpack[ListBeliefsOptions]) -> Iterator[Belief]:
        """Go through the beliefs on every page of `list_beliefs`."""
        return self._pages(Route("GET", "/beliefs"), {**options}, "beliefs")

    def get_belief(self, belief: int) -> Belief:
        """Read a fact or a trait, with its evidence and history."""
        return cast(Belief, self._call(Route("GET", "/beliefs/{belief}"), {"belief": belief}))

    def judge_belief(self, belief: int, **options: Unpack[JudgeBeliefOptions]) -> Belief:
        """Correct or dismiss a fact or a trait."""
        return cast(
            Belief,
            self._call(
                Route("PATCH", "/beliefs/{belief}", has_body=True), {"belief": belief, **options}
            ),
        )

    def list_reflections(self, **options: Unpack[ListReflectionsOptions]) -> Reflections:
        """List the reflections that maintenance has made, newest first."""
        return cast(Reflections, self._call(Route("GET", "/reflections"), {**options}))

    def iter_reflections(self, **options: Unpack[ListReflectionsOptions]) -> Iterator[Reflection]:
        """Go through the reflections on every page of `list_reflections`."""
        return self._pages(Route("GET", "/reflections"), {**options}, "reflections")

    def judge_reflection(
        self, reflection: int, **options: Unpack[JudgeReflectionOptions]
    ) -> Reflection:
        """Correct or dismiss a reflection."""
        return cast(
            Reflection,
            self._call(
                Route("PATCH", "/reflections/{reflection}", has_body=True),
                {"reflection": reflection, **options},
            ),
        )

    def list_projects(self) -> Projects:
        """List projects."""
        return cast(Projects, self._call(Route("GET", "/projects"), {}))

    def create_project(self, name: str, **options: Unpack[CreateProjectOptions]) -> ProjectInfo:
        """Create a project."""
        return cast(
            ProjectInfo,
            self._call(Route("POST", "/projects", has_body=True), {"name": name, **options}),
        )

    def get_project(self, project: str) -> ProjectInfo:
        """Read a project."""
        return cast(
            ProjectInfo, self._call(Route("GET", "/projects/{project}"), {"project": project})
        )

    def edit_project(self, project: str, **options: Unpack[EditProjectOptions]) -> ProjectInfo:
        """Rename or describe a project, or mark it persistent."""
        return cast(
            ProjectInfo,
            self._call(
                Route("PATCH", "/projects/{project}", has_body=True),
                {"project": project, **options},
            ),
        )

    def delete_project(
        self, project: str, **options: Unpack[DeleteProjectOptions]
    ) -> ProjectChange:
        """Move a project to the trash with all it holds, or erase it."""
        return cast(
            ProjectChange,
            self._call(Route("DELETE", "/projects/{project}"), {"project": project, **options}),
        )

    def merge_project(self, project: str, into: str) -> ProjectChange:
        """Move all of a project into another."""
        return cast(
            ProjectChange,
            self._call(
                Route("POST", "/projects/{project}/merge", has_body=True),
                {"project": project, "into": into},
            ),
        )

    def restore_project(self, project: str) -> ProjectChange:
        """Bring a project back from the trash."""
        return cast(
            ProjectChange,
            self._call(Route("POST", "/projects/{project}/restore"), {"project": project}),
        )

    def maintain(self, **options: Unpack[MaintainOptions]) -> Run:
        """Run maintenance now, or preview it."""
        return cast(Run, self._call(Route("POST", "/maintenance", has_body=True), {**options}))

    def iter_maintain(self, **options: Unpack[MaintainOptions]) -> Iterator[Change]:
        """Go through the changes on every page of `maintain`."""
        return self._pages(Route("POST", "/maintenance", has_body=True), {**options}, "changes")

    def list_runs(self, **options: Unpack[ListRunsOptions]) -> Runs:
        """List the runs that changed something, newest first."""
        return cast(Runs, self._call(Route("GET", "/maintenance/runs"), {**options}))

    def iter_runs(self, **options: Unpack[ListRunsOptions]) -> Iterator[Run]:
        """Go through the runs on every page of `list_runs`."""
        return self._pages(Route("GET", "/maintenance/runs"), {**options}, "runs")

    def get_run(self, run: int, **options: Unpack[GetRunOptions]) -> Run:
        """Read what a run changed, and why."""
        return cast(
            Run, self._call(Route("GET", "/maintenance/runs/{run}"), {"run": run, **options})
        )

    def iter_run(self, run: int, **options: Unpack[GetRunOptions]) -> Iterator[Change]:
        """Go through the changes on every page of `get_run`."""
        return self._pages(
            Route("GET", "/maintenance/runs/{run}"), {"run": run, **options}, "changes"
        )

    def undo_run(self, run: int) -> Undone:
        """Undo a run, but for what has changed since."""
        return cast(Undone, self._call(Route("POST", "/maintenance/runs/{run}/undo"), {"run": run}))

    def list_supersessions(self, **options: Unpack[ListSupersessionsOptions]) -> Supersessions:
        """List the memories that maintenance has superseded."""
        return cast(
            Supersessions, self._call(Route("GET", "/maintenance/supersessions"), {**options})
        )

    def iter_supersessions(
        self, **options: Unpack[ListSupersessionsOptions]
    ) -> Iterator[Supersession]:
        """Go through the supersessions on every page of `list_supersessions`."""
        return self._pages(Route("GET", "/maintenance/supersessions"), {**options}, "supersessions")

    def undo_supersessions(self, **options: Unpack[UndoSupersessionsOptions]) -> Bulk:
        """Release memories that maintenance has superseded."""
        return cast(
            Bulk,
            self._call(
                Route("POST", "/maintenance/supersessions/undo", has_body=True), {**options}
            ),
        )

    def list_policies(self) -> Policies:
        """List the retention policies."""
        return cast(Policies, self._call(Route("GET", "/policies"), {}))

    def create_policy(
        self, project: str, days: int, **options: Unpack[CreatePolicyOptions]
    ) -> Policy:
        """Have maintenance trash idle memories, or empty the trash."""
        return cast(
            Policy,
            self._call(
                Route("POST", "/policies", has_body=True),
                {"project": project, "days": days, **options},
            ),
        )

    def delete_policy(self, policy: int) -> Policy:
        """Delete a retention policy."""
        return cast(Policy, self._call(Route("DELETE", "/policies/{policy}"), {"policy": policy}))

    def list_tokens(self) -> Tokens:
        """List tokens, without their secrets."""
        return cast(Tokens, self._call(Route("GET", "/tokens"), {}))

    def create_token(self, name: str, **options: Unpack[CreateTokenOptions]) -> IssuedToken:
        """Create a token, whose secret is shown this once."""
        return cast(
            IssuedToken,
            self._call(Route("POST", "/tokens", has_body=True), {"name": name, **options}),
        )

    def rotate_token(self, name: str) -> IssuedToken:
        """Replace a token's secret."""
        return cast(IssuedToken, self._call(Route("POST", "/tokens/{name}/rotate"), {"name": name}))

    def revoke_token(self, name: str) -> TokenInfo:
        """Delete a token."""
        return cast(TokenInfo, self._call(Route("DELETE", "/tokens/{name}"), {"name": name}))

    def list_users(self, **options: Unpack[ListUsersOptions]) -> Users:
        """List the users who can have private memories, newest first."""
        return cast(Users, self._call(Route("GET", "/users"), {**options}))

    def iter_users(self, **options: Unpack[ListUsersOptions]) -> Iterator[UserInfo]:
        """Go through the users on every page of `list_users`."""
        return self._pages(Route("GET", "/users"), {**options}, "users")

    def erase_user(self, user: str, **options: Unpack[EraseUserOptions]) -> ErasedUser:
        """Erase a user's private memories, tokens and grants for good."""
        return cast(
            ErasedUser, self._call(Route("DELETE", "/users/{user}"), {"user": user, **options})
        )

    def list_grants(self) -> Grants:
        """List what OAuth clients have been allowed."""
        return cast(Grants, self._call(Route("GET", "/grants"), {}))

    def revoke_grant(self, grant: int) -> Grant:
        """End an OAuth client's access."""
        return cast(Grant, self._call(Route("DELETE", "/grants/{grant}"), {"grant": grant}))

    def create_link(self) -> SignInLink:
        """Make a one-time link that signs a browser in as the caller."""
        return cast(SignInLink, self._call(Route("POST", "/ui/links"), {}))

    def get_defaults(self) -> Defaults:
        """Read the user and device of a connection that names none."""
        return cast(Defaults, self._call(Route("GET", "/defaults"), {}))

    def set_defaults(self, **options: Unpack[SetDefaultsOptions]) -> Defaults:
        """Set the user and device of a connection that names none."""
        return cast(Defaults, self._call(Route("PATCH", "/defaults", has_body=True), {**options}))

    def activity(self, **options: Unpack[ActivityOptions]) -> AuditEntries:
        """List what was done in the token's projects, newest first."""
        return cast(AuditEntries, self._call(Route("GET", "/activity"), {**options}))

    def iter_activity(self, **options: Unpack[ActivityOptions]) -> Iterator[AuditEntry]:
        """Go through the entries on every page of `activity`."""
        return self._pages(Route("GET", "/activity"), {**options}, "entries")

    def audit(self, **options: Unpack[AuditOptions]) -> AuditEntries:
        """List sign-ins, writes, deletes and admin actions, newest first."""
        return cast(AuditEntries, self._call(Route("GET", "/audit"), {**options}))

    def iter_audit(self, **options: Unpack[AuditOptions]) -> Iterator[AuditEntry]:
        """Go through the entries on every page of `audit`."""
        return self._pages(Route("GET", "/audit"), {**options}, "entries")

    def verify_audit(self) -> AuditVerified:
        """Check that no entry of the audit log was changed or removed."""
        return cast(AuditVerified, self._call(Route("GET", "/audit/verify"), {}))

    def stats(self, **options: Unpack[StatsOptions]) -> Stats:
        """Count memories, also by kind, tag, source or date."""
        return cast(Stats, self._call(Route("GET", "/stats"), {**options}))

    def check_store(self) -> StoreChecked:
        """Read the whole store, and fail if any of it is damaged."""
        return cast(StoreChecked, self._call(Route("GET", "/check"), {}))

    def backfill(self) -> Stats:
        """Queue every memory that lacks vectors."""
        return cast(Stats, self._call(Route("POST", "/embeddings/backfill"), {}))

    def backfill_llm(self) -> Stats:
        """Queue all that the LLM has not read, and retry what has failed."""
        return cast(Stats, self._call(Route("POST", "/llm/backfill"), {}))

    def back_up(self) -> Backup:
        """Make a backup in the server's backup folder."""
        return cast(Backup, self._call(Route("POST", "/backups"), {}))

    def list_backups(self) -> BackupList:
        """List the backups, newest first."""
        return cast(BackupList, self._call(Route("GET", "/backups"), {}))

    def delete_backup(self, backup: str) -> Backup:
        """Delete a backup."""
        return cast(Backup, self._call(Route("DELETE", "/backups/{backup}"), {"backup": backup}))

    def download_backup(self, backup: str) -> bytes:
        """Download a backup."""
        return cast(
            bytes,
            self._call(Route("GET", "/backups/{backup}", is_download=True), {"backup": backup}),
        )

    def import_(self, records: list[dict[str, Any]], **options: Unpack[ImportOptions]) -> Imported:
        """Add records of an export; what the store has is left as it is."""
        return cast(
            Imported,
            self._call(Route("POST", "/import", has_body=True), {"records": records, **options}),
        )

    def export(self, **options: Unpack[ExportOptions]) -> bytes:
        """Download all memories, or those that pass a filter, with their history and links."""
        return cast(bytes, self._call(Route("GET", "/export", is_download=True), {**options}))


class AsyncOperations(ABC):
    @abstractmethod
    async def _call(self, route: Route, arguments: dict[str, Any]) -> Any: ...
    @abstractmethod
    def _pages(self, route: Route, arguments: dict[str, Any], field: str) -> AsyncIterator[Any]: ...
    async def remember(self, content: str, **options: Unpack[RememberOptions]) -> Saved:
        """Save a memory."""
        return cast(
            Saved,
            await self._call(
                Route("POST", "/memories", has_body=True), {"content": content, **options}
            ),
        )

    async def list_memories(self, **options: Unpack[ListMemoriesOptions]) -> Memories:
        """List whole memories, latest first."""
        return cast(Memories, await self._call(Route("GET", "/memories"), {**options}))

    def iter_memories(self, **options: Unpack[ListMemoriesOptions]) -> AsyncIterator[Memory]:
        """Go through the memories on every page of `list_memories`."""
        return self._pages(Route("GET", "/memories"), {**options}, "memories")

    async def remember_all(self, memories: list[RememberAllMemoriesItem]) -> BatchSaved:
        """Save many memories in order, or none of them."""
        return cast(
            BatchSaved,
            await self._call(
                Route("POST", "/memories/batch", has_body=True), {"memories": memories}
            ),
        )

    async def recall(self, query: str | None = None, **options: Unpack[RecallOptions]) -> Recalled:
        """Search by meaning and keyword; with no query, list the latest."""
        return cast(
            Recalled,
            await self._call(Route("POST", "/search", has_body=True), {"query": query, **options}),
        )

    async def list_ties(self, **options: Unpack[ListTiesOptions]) -> TiedNotes:
        """List what ties a project's memories to its code, for a client to check."""
        return cast(TiedNotes, await self._call(Route("GET", "/ties"), {**options}))

    def iter_ties(self, **options: Unpack[ListTiesOptions]) -> AsyncIterator[TiedNote]:
        """Go through the notes on every page of `list_ties`."""
        return self._pages(Route("GET", "/ties"), {**options}, "notes")

    async def get_memory(self, id: str) -> Memory:
        """Read a memory that is not in the trash."""
        return cast(Memory, await self._call(Route("GET", "/memories/{id}"), {"id": id}))

    async def revise(self, id: str, **options: Unpack[ReviseOptions]) -> Revised:
        """Change a memory, as a new version."""
        return cast(
            Revised,
            await self._call(
                Route("PATCH", "/memories/{id}", has_body=True), {"id": id, **options}
            ),
        )

    async def forget(self, id: str, **options: Unpack[ForgetOptions]) -> Forgotten:
        """Move a memory to the trash."""
        return cast(
            Forgotten, await self._call(Route("DELETE", "/memories/{id}"), {"id": id, **options})
        )

    async def inspect(self, id: str, **options: Unpack[InspectOptions]) -> Inspected:
        """Read a memory with its versions and links, also from the trash."""
        return cast(
            Inspected,
            await self._call(Route("GET", "/memories/{id}/inspect"), {"id": id, **options}),
        )

    async def tag_all(self, **options: Unpack[TagAllOptions]) -> Bulk:
        """Change the tags of all memories that pass a filter."""
        return cast(
            Bulk, await self._call(Route("POST", "/memories/bulk-tag", has_body=True), {**options})
        )

    async def delete_all(self, **options: Unpack[DeleteAllOptions]) -> Bulk:
        """Move all memories that pass a filter to the trash, or erase them."""
        return cast(
            Bulk,
            await self._call(Route("POST", "/memories/bulk-delete", has_body=True), {**options}),
        )

    async def versions(self, id: str, **options: Unpack[VersionsOptions]) -> Versions:
        """List a memory's versions, oldest first."""
        return cast(
            Versions,
            await self._call(Route("GET", "/memories/{id}/versions"), {"id": id, **options}),
        )

    def iter_versions(self, id: str, **options: Unpack[VersionsOptions]) -> AsyncIterator[Memory]:
        """Go through the versions on every page of `versions`."""
        return self._pages(
            Route("GET", "/memories/{id}/versions"), {"id": id, **options}, "versions"
        )

    async def undelete(self, id: str) -> Revised:
        """Bring a memory back from the trash."""
        return cast(Revised, await self._call(Route("POST", "/memories/{id}/undelete"), {"id": id}))

    async def purge(self, id: str, **options: Unpack[PurgeOptions]) -> Bulk:
        """Erase a memory and its versions for good."""
        return cast(
            Bulk,
            await self._call(
                Route("POST", "/memories/{id}/purge", has_body=True), {"id": id, **options}
            ),
        )

    async def list_mirrored(self, project: str, **options: Unpack[ListMirroredOptions]) -> Manifest:
        """List the id and the version of each memory that belongs in a project's mirror."""
        return cast(
            Manifest, await self._call(Route("GET", "/mirror"), {"project": project, **options})
        )

    async def mirror(
        self, project: str, notes: list[MirrorNotesItem], **options: Unpack[MirrorOptions]
    ) -> NotesMirrored:
        """Take in what the files of a mirror say, or none of it."""
        return cast(
            NotesMirrored,
            await self._call(
                Route("POST", "/mirror", has_body=True),
                {"project": project, "notes": notes, **options},
            ),
        )

    async def start_session(self, **options: Unpack[StartSessionOptions]) -> Briefing:
        """Start a session, and get a briefing."""
        return cast(
            Briefing, await self._call(Route("POST", "/sessions", has_body=True), {**options})
        )

    async def list_sessions(self, **options: Unpack[ListSessionsOptions]) -> Sessions:
        """List sessions, newest first."""
        return cast(Sessions, await self._call(Route("GET", "/sessions"), {**options}))

    def iter_sessions(self, **options: Unpack[ListSessionsOptions]) -> AsyncIterator[Session]:
        """Go through the sessions on every page of `list_sessions`."""
        return self._pages(Route("GET", "/sessions"), {**options}, "sessions")

    async def end_session(self, **options: Unpack[EndSessionOptions]) -> Session:
        """End a session with a summary and a handoff."""
        return cast(
            Session, await self._call(Route("POST", "/sessions/end", has_body=True), {**options})
        )

    async def briefing(self, **options: Unpack[BriefingOptions]) -> Briefing:
        """Get a briefing without starting a session."""
        return cast(Briefing, await self._call(Route("GET", "/briefing"), {**options}))

    async def get_session(self, session: str) -> Session:
        """Read a session."""
        return cast(
            Session, await self._call(Route("GET", "/sessions/{session}"), {"session": session})
        )

    async def delete_session(self, session: str) -> Session:
        """Erase a session's record; its summary and handoff stay."""
        return cast(
            Session, await self._call(Route("DELETE", "/sessions/{session}"), {"session": session})
        )

    async def report(self, **options: Unpack[ReportOptions]) -> Reported:
        """Say what a client has shown its agent, and what it has found in its working tree."""
        return cast(
            Reported, await self._call(Route("POST", "/reports", has_body=True), {**options})
        )

    async def list_session_logs(self, **options: Unpack[ListSessionLogsOptions]) -> SessionLogs:
        """List the logs of what agents were shown and what they saved."""
        return cast(SessionLogs, await self._call(Route("GET", "/session-logs"), {**options}))

    def iter_session_logs(
        self, **options: Unpack[ListSessionLogsOptions]
    ) -> AsyncIterator[SessionLog]:
        """Go through the logs on every page of `list_session_logs`."""
        return self._pages(Route("GET", "/session-logs"), {**options}, "logs")

    async def get_session_log(
        self, log: int, **options: Unpack[GetSessionLogOptions]
    ) -> LogEntries:
        """Read what one conversation was shown and what it saved."""
        return cast(
            LogEntries,
            await self._call(Route("GET", "/session-logs/{log}"), {"log": log, **options}),
        )

    def iter_session_log(
        self, log: int, **options: Unpack[GetSessionLogOptions]
    ) -> AsyncIterator[LogEntry]:
        """Go through the entries on every page of `get_session_log`."""
        return self._pages(Route("GET", "/session-logs/{log}"), {"log": log, **options}, "entries")

    async def list_findings(self, **options: Unpack[ListFindingsOptions]) -> Findings:
        """List the memories whose code was last found changed, moved or gone."""
        return cast(Findings, await self._call(Route("GET", "/findings"), {**options}))

    async def reopen_finding(self, id: str) -> Finding:
        """Take back that a memory with a finding still holds."""
        return cast(Finding, await self._call(Route("POST", "/findings/{id}/reopen"), {"id": id}))

    async def list_folders(self) -> LinkedFolders:
        """List the linked folders, as their machines last reported them."""
        return cast(LinkedFolders, await self._call(Route("GET", "/linked-folders"), {}))

    async def report_folder(
        self,
        folder: str,
        project: str,
        mode: Literal["follow", "mirror", "private_mirror"],
        **options: Unpack[ReportFolderOptions],
    ) -> Reported:
        """Say how the sync of a linked folder went."""
        return cast(
            Reported,
            await self._call(
                Route("POST", "/linked-folders", has_body=True),
                {"folder": folder, "project": project, "mode": mode, **options},
            ),
        )

    async def forget_folder(self, folder: int) -> LinkedFolder:
        """Take a folder off that list; it stays linked."""
        return cast(
            LinkedFolder,
            await self._call(Route("DELETE", "/linked-folders/{folder}"), {"folder": folder}),
        )

    async def relate(self, from_: str, **options: Unpack[RelateOptions]) -> Related:
        """Track an entity, add or remove an edge, or merge two entities."""
        return cast(
            Related,
            await self._call(Route("POST", "/graph", has_body=True), {"from": from_, **options}),
        )

    async def explore(self, **options: Unpack[ExploreOptions]) -> Explored:
        """Walk from an entity; with none, list the best connected."""
        return cast(Explored, await self._call(Route("GET", "/graph"), {**options}))

    async def list_entities(self, **options: Unpack[ListEntitiesOptions]) -> Entities:
        """List entities, newest first."""
        return cast(Entities, await self._call(Route("GET", "/entities"), {**options}))

    def iter_entities(self, **options: Unpack[ListEntitiesOptions]) -> AsyncIterator[Entity]:
        """Go through the entities on every page of `list_entities`."""
        return self._pages(Route("GET", "/entities"), {**options}, "entities")

    async def get_entity(self, entity: str, **options: Unpack[GetEntityOptions]) -> Entity:
        """Read an entity."""
        return cast(
            Entity,
            await self._call(Route("GET", "/entities/{entity}"), {"entity": entity, **options}),
        )

    async def edit_entity(self, entity: str, **options: Unpack[EditEntityOptions]) -> Entity:
        """Rename an entity, or change its type, aliases or properties."""
        return cast(
            Entity,
            await self._call(
                Route("PATCH", "/entities/{entity}", has_body=True), {"entity": entity, **options}
            ),
        )

    async def delete_entity(self, entity: str, **options: Unpack[DeleteEntityOptions]) -> Entity:
        """Erase an entity and its edges; memories about it stay."""
        return cast(
            Entity,
            await self._call(Route("DELETE", "/entities/{entity}"), {"entity": entity, **options}),
        )

    async def list_conflicts(self, **options: Unpack[ListConflictsOptions]) -> Conflicts:
        """List near-duplicates and likely contradictions, newest first."""
        return cast(Conflicts, await self._call(Route("GET", "/conflicts"), {**options}))

    def iter_conflicts(self, **options: Unpack[ListConflictsOptions]) -> AsyncIterator[Conflict]:
        """Go through the conflicts on every page of `list_conflicts`."""
        return self._pages(Route("GET", "/conflicts"), {**options}, "conflicts")

    async def resolve_conflict(
        self, conflict: int, keep: Literal["later", "earlier", "both"]
    ) -> Conflict:
        """Say which side of a conflict holds."""
        return cast(
            Conflict,
            await self._call(
                Route("POST", "/conflicts/{conflict}/resolve", has_body=True),
                {"conflict": conflict, "keep": keep},
            ),
        )

    async def reopen_conflict(self, conflict: int) -> Conflict:
        """Take back what was said of a conflict."""
        return cast(
            Conflict,
            await self._call(Route("POST", "/conflicts/{conflict}/reopen"), {"conflict": conflict}),
        )

    async def insights(
        self, query: str | None = None, **options: Unpack[InsightsOptions]
    ) -> Insights:
        """Get the persona, reflections and open conflicts; with a query, why it is believed."""
        return cast(
            Insights, await self._call(Route("GET", "/insights"), {"query": query, **options})
        )

    async def list_beliefs(self, **options: Unpack[ListBeliefsOptions]) -> Beliefs:
        """List facts and traits."""
        return cast(Beliefs, await self._call(Route("GET", "/beliefs"), {**options}))

    def iter_beliefs(self, **options: Unpack[ListBeliefsOptions]) -> AsyncIterator[Belief]:
        """Go through the beliefs on every page of `list_beliefs`."""
        return self._pages(Route("GET", "/beliefs"), {**options}, "beliefs")

    async def get_belief(self, belief: int) -> Belief:
        """Read a fact or a trait, with its evidence and history."""
        return cast(Belief, await self._call(Route("GET", "/beliefs/{belief}"), {"belief": belief}))

    async def judge_belief(self, belief: int, **options: Unpack[JudgeBeliefOptions]) -> Belief:
        """Correct or dismiss a fact or a trait."""
        return cast(
            Belief,
            await self._call(
                Route("PATCH", "/beliefs/{belief}", has_body=True), {"belief": belief, **options}
            ),
        )

    async def list_reflections(self, **options: Unpack[ListReflectionsOptions]) -> Reflections:
        """List the reflections that maintenance has made, newest first."""
        return cast(Reflections, await self._call(Route("GET", "/reflections"), {**options}))

    def iter_reflections(
        self, **options: Unpack[ListReflectionsOptions]
    ) -> AsyncIterator[Reflection]:
        """Go through the reflections on every page of `list_reflections`."""
        return self._pages(Route("GET", "/reflections"), {**options}, "reflections")

    async def judge_reflection(
        self, reflection: int, **options: Unpack[JudgeReflectionOptions]
    ) -> Reflection:
        """Correct or dismiss a reflection."""
        return cast(
            Reflection,
            await self._call(
                Route("PATCH", "/reflections/{reflection}", has_body=True),
                {"reflection": reflection, **options},
            ),
        )

    async def list_projects(self) -> Projects:
        """List projects."""
        return cast(Projects, await self._call(Route("GET", "/projects"), {}))

    async def create_project(
        self, name: str, **options: Unpack[CreateProjectOptions]
    ) -> ProjectInfo:
        """Create a project."""
        return cast(
            ProjectInfo,
            await self._call(Route("POST", "/projects", has_body=True), {"name": name, **options}),
        )

    async def get_project(self, project: str) -> ProjectInfo:
        """Read a project."""
        return cast(
            ProjectInfo, await self._call(Route("GET", "/projects/{project}"), {"project": project})
        )

    async def edit_project(
        self, project: str, **options: Unpack[EditProjectOptions]
    ) -> ProjectInfo:
        """Rename or describe a project, or mark it persistent."""
        return cast(
            ProjectInfo,
            await self._call(
                Route("PATCH", "/projects/{project}", has_body=True),
                {"project": project, **options},
            ),
        )

    async def delete_project(
        self, project: str, **options: Unpack[DeleteProjectOptions]
    ) -> ProjectChange:
        """Move a project to the trash with all it holds, or erase it."""
        return cast(
            ProjectChange,
            await self._call(
                Route("DELETE", "/projects/{project}"), {"project": project, **options}
            ),
        )

    async def merge_project(self, project: str, into: str) -> ProjectChange:
        """Move all of a project into another."""
        return cast(
            ProjectChange,
            await self._call(
                Route("POST", "/projects/{project}/merge", has_body=True),
                {"project": project, "into": into},
            ),
        )

    async def restore_project(self, project: str) -> ProjectChange:
        """Bring a project back from the trash."""
        return cast(
            ProjectChange,
            await self._call(Route("POST", "/projects/{project}/restore"), {"project": project}),
        )

    async def maintain(self, **options: Unpack[MaintainOptions]) -> Run:
        """Run maintenance now, or preview it."""
        return cast(
            Run, await self._call(Route("POST", "/maintenance", has_body=True), {**options})
        )

    def iter_maintain(self, **options: Unpack[MaintainOptions]) -> AsyncIterator[Change]:
        """Go through the changes on every page of `maintain`."""
        return self._pages(Route("POST", "/maintenance", has_body=True), {**options}, "changes")

    async def list_runs(self, **options: Unpack[ListRunsOptions]) -> Runs:
        """List the runs that changed something, newest first."""
        return cast(Runs, await self._call(Route("GET", "/maintenance/runs"), {**options}))

    def iter_runs(self, **options: Unpack[ListRunsOptions]) -> AsyncIterator[Run]:
        """Go through the runs on every page of `list_runs`."""
        return self._pages(Route("GET", "/maintenance/runs"), {**options}, "runs")

    async def get_run(self, run: int, **options: Unpack[GetRunOptions]) -> Run:
        """Read what a run changed, and why."""
        return cast(
            Run, await self._call(Route("GET", "/maintenance/runs/{run}"), {"run": run, **options})
        )

    def iter_run(self, run: int, **options: Unpack[GetRunOptions]) -> AsyncIterator[Change]:
        """Go through the changes on every page of `get_run`."""
        return self._pages(
            Route("GET", "/maintenance/runs/{run}"), {"run": run, **options}, "changes"
        )

    async def undo_run(self, run: int) -> Undone:
        """Undo a run, but for what has changed since."""
        return cast(
            Undone, await self._call(Route("POST", "/maintenance/runs/{run}/undo"), {"run": run})
        )

    async def list_supersessions(
        self, **options: Unpack[ListSupersessionsOptions]
    ) -> Supersessions:
        """List the memories that maintenance has superseded."""
        return cast(
            Supersessions, await self._call(Route("GET", "/maintenance/supersessions"), {**options})
        )

    def iter_supersessions(
        self, **options: Unpack[ListSupersessionsOptions]
    ) -> AsyncIterator[Supersession]:
        """Go through the supersessions on every page of `list_supersessions`."""
        return self._pages(Route("GET", "/maintenance/supersessions"), {**options}, "supersessions")

    async def undo_supersessions(self, **options: Unpack[UndoSupersessionsOptions]) -> Bulk:
        """Release memories that maintenance has superseded."""
        return cast(
            Bulk,
            await self._call(
                Route("POST", "/maintenance/supersessions/undo", has_body=True), {**options}
            ),
        )

    async def list_policies(self) -> Policies:
        """List the retention policies."""
        return cast(Policies, await self._call(Route("GET", "/policies"), {}))

    async def create_policy(
        self, project: str, days: int, **options: Unpack[CreatePolicyOptions]
    ) -> Policy:
        """Have maintenance trash idle memories, or empty the trash."""
        return cast(
            Policy,
            await self._call(
                Route("POST", "/policies", has_body=True),
                {"project": project, "days": days, **options},
            ),
        )

    async def delete_policy(self, policy: int) -> Policy:
        """Delete a retention policy."""
        return cast(
            Policy, await self._call(Route("DELETE", "/policies/{policy}"), {"policy": policy})
        )

    async def list_tokens(self) -> Tokens:
        """List tokens, without their secrets."""
        return cast(Tokens, await self._call(Route("GET", "/tokens"), {}))

    async def create_token(self, name: str, **options: Unpack[CreateTokenOptions]) -> IssuedToken:
        """Create a token, whose secret is shown this once."""
        return cast(
            IssuedToken,
            await self._call(Route("POST", "/tokens", has_body=True), {"name": name, **options}),
        )

    async def rotate_token(self, name: str) -> IssuedToken:
        """Replace a token's secret."""
        return cast(
            IssuedToken, await self._call(Route("POST", "/tokens/{name}/rotate"), {"name": name})
        )

    async def revoke_token(self, name: str) -> TokenInfo:
        """Delete a token."""
        return cast(TokenInfo, await self._call(Route("DELETE", "/tokens/{name}"), {"name": name}))

    async def list_users(self, **options: Unpack[ListUsersOptions]) -> Users:
        """List the users who can have private memories, newest first."""
        return cast(Users, await self._call(Route("GET", "/users"), {**options}))

    def iter_users(self, **options: Unpack[ListUsersOptions]) -> AsyncIterator[UserInfo]:
        """Go through the users on every page of `list_users`."""
        return self._pages(Route("GET", "/users"), {**options}, "users")

    async def erase_user(self, user: str, **options: Unpack[EraseUserOptions]) -> ErasedUser:
        """Erase a user's private memories, tokens and grants for good."""
        return cast(
            ErasedUser,
            await self._call(Route("DELETE", "/users/{user}"), {"user": user, **options}),
        )

    async def list_grants(self) -> Grants:
        """List what OAuth clients have been allowed."""
        return cast(Grants, await self._call(Route("GET", "/grants"), {}))

    async def revoke_grant(self, grant: int) -> Grant:
        """End an OAuth client's access."""
        return cast(Grant, await self._call(Route("DELETE", "/grants/{grant}"), {"grant": grant}))

    async def create_link(self) -> SignInLink:
        """Make a one-time link that signs a browser in as the caller."""
        return cast(SignInLink, await self._call(Route("POST", "/ui/links"), {}))

    async def get_defaults(self) -> Defaults:
        """Read the user and device of a connection that names none."""
        return cast(Defaults, await self._call(Route("GET", "/defaults"), {}))

    async def set_defaults(self, **options: Unpack[SetDefaultsOptions]) -> Defaults:
        """Set the user and device of a connection that names none."""
        return cast(
            Defaults, await self._call(Route("PATCH", "/defaults", has_body=True), {**options})
        )

    async def activity(self, **options: Unpack[ActivityOptions]) -> AuditEntries:
        """List what was done in the token's projects, newest first."""
        return cast(AuditEntries, await self._call(Route("GET", "/activity"), {**options}))

    def iter_activity(self, **options: Unpack[ActivityOptions]) -> AsyncIterator[AuditEntry]:
        """Go through the entries on every page of `activity`."""
        return self._pages(Route("GET", "/activity"), {**options}, "entries")

    async def audit(self, **options: Unpack[AuditOptions]) -> AuditEntries:
        """List sign-ins, writes, deletes and admin actions, newest first."""
        return cast(AuditEntries, await self._call(Route("GET", "/audit"), {**options}))

    def iter_audit(self, **options: Unpack[AuditOptions]) -> AsyncIterator[AuditEntry]:
        """Go through the entries on every page of `audit`."""
        return self._pages(Route("GET", "/audit"), {**options}, "entries")

    async def verify_audit(self) -> AuditVerified:
        """Check that no entry of the audit log was changed or removed."""
        return cast(AuditVerified, await self._call(Route("GET", "/audit/verify"), {}))

    async def stats(self, **options: Unpack[StatsOptions]) -> Stats:
        """Count memories, also by kind, tag, source or date."""
        return cast(Stats, await self._call(Route("GET", "/stats"), {**options}))

    async def check_store(self) -> StoreChecked:
        """Read the whole store, and fail if any of it is damaged."""
        return cast(StoreChecked, await self._call(Route("GET", "/check"), {}))

    async def backfill(self) -> Stats:
        """Queue every memory that lacks vectors."""
        return cast(Stats, await self._call(Route("POST", "/embeddings/backfill"), {}))

    async def backfill_llm(self) -> Stats:
        """Queue all that the LLM has not read, and retry what has failed."""
        return cast(Stats, await self._call(Route("POST", "/llm/backfill"), {}))

    async def back_up(self) -> Backup:
        """Make a backup in the server's backup folder."""
        return cast(Backup, await self._call(Route("POST", "/backups"), {}))

    async def list_backups(self) -> BackupList:
        """List the backups, newest first."""
        return cast(BackupList, await self._call(Route("GET", "/backups"), {}))

    async def delete_backup(self, backup: str) -> Backup:
        """Delete a backup."""
        return cast(
            Backup, await self._call(Route("DELETE", "/backups/{backup}"), {"backup": backup})
        )

    async def download_backup(self, backup: str) -> bytes:
        """Download a backup."""
        return cast(
            bytes,
            await self._call(
                Route("GET", "/backups/{backup}", is_download=True), {"backup": backup}
            ),
        )

    async def import_(
        self, records: list[dict[str, Any]], **options: Unpack[ImportOptions]
    ) -> Imported:
        """Add records of an export; what the store has is left as it is."""
        return cast(
            Imported,
            await self._call(
                Route("POST", "/import", has_body=True), {"records": records, **options}
            ),
        )

    async def export(self, **options: Unpack[ExportOptions]) -> bytes:
        """Download all memories, or those that pass a filter, with their history and links."""
        return cast(bytes, await self._call(Route("GET", "/export", is_download=True), {**options}))
