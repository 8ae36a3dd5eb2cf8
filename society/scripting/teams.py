"""Teams of seeds."""

import time
from collections.abc import Iterator
from typing import Any

from runtime import jobs
from society.models import teams as models
from society.teams import membership, messaging, queries, tasks
from society.teams.membership import Capabilities
from society.teams.records import Routing, Team, TeamMember, TeamMessage, TeamTask

from .caller import Part, SeedRef
from .paging import iterate

TeamRef = Team | int
TaskRef = TeamTask | int
POLL_SECONDS = 0.2


def _id(seed: SeedRef) -> str:
    return seed if isinstance(seed, str) else seed.seed_id


def _id_if_any(seed: SeedRef | None) -> str | None:
    return None if seed is None else _id(seed)


class Teams(Part):
    def all(self) -> Iterator[Team]:
        return iterate(queries.teams_of(self._caller.user), Team.of, "id")

    def get(self, team: TeamRef) -> Team:
        return Team.of(self._team(team))

    def create(self, name: str, **settings: Any) -> Team:
        return Team.of(membership.create_team(self._caller.user, name, **settings))

    def update(self, team: TeamRef, **changes: Any) -> Team:
        membership.update_team(self._team(team), by=self._caller.user, **changes)
        return self.get(team)

    def delete(self, team: TeamRef) -> None:
        membership.delete_team(self._team(team), by=self._caller.user)

    def add_member(
        self, team: TeamRef, seed: SeedRef, role: str = "", *, capabilities: Capabilities = ()
    ) -> TeamMember:
        row, joining = self._team(team), self._caller.seed(seed)
        membership.add_member(row, joining, by=self._caller.user, role=role, capabilities=capabilities)
        return TeamMember.of(self._member(team, seed))

    def update_member(
        self, team: TeamRef, seed: SeedRef, *, role: str | None = None, is_active: bool | None = None
    ) -> TeamMember:
        membership.update_member(
            self._member(team, seed), by=self._caller.user, role=role, is_active=is_active
        )
        return TeamMember.of(self._member(team, seed))

    def declare_capabilities(self, team: TeamRef, seed: SeedRef, capabilities: Capabilities) -> TeamMember:
        """They replace those that it had."""
        membership.update_member(self._member(team, seed), by=self._caller.user, capabilities=capabilities)
        return TeamMember.of(self._member(team, seed))

    def remove_member(self, team: TeamRef, seed: SeedRef) -> None:
        membership.remove_member(self._member(team, seed), by=self._caller.user)

    def find_best_seed(
        self, team: TeamRef, text: str, *, strategy: str | None = None, sender: SeedRef | None = None
    ) -> Routing:
        return tasks.find_best_seed(self._team(team), text, strategy=strategy, sender=_id_if_any(sender))

    def send_message(
        self, team: TeamRef, sender: SeedRef | None, to: SeedRef, topic: str, data: Any = None
    ) -> TeamMessage:
        return self._send(team, sender, _id(to), topic, data)[0]

    def broadcast(
        self, team: TeamRef, sender: SeedRef | None, topic: str, data: Any = None
    ) -> list[TeamMessage]:
        return self._send(team, sender, None, topic, data)

    def messages(
        self, team: TeamRef, *, to: SeedRef | None = None, unread: bool = False
    ) -> Iterator[TeamMessage]:
        return iterate(queries.messages(self._team(team), to=_id_if_any(to), unread=unread), TeamMessage.of)

    def clear_messages(self, team: TeamRef, *, to: SeedRef | None = None) -> int:
        return messaging.clear(self._team(team), by=self._caller.user, to=_id_if_any(to))

    def give_task(
        self,
        team: TeamRef,
        text: str,
        context: Any = None,
        *,
        strategy: str | None = None,
        sender: SeedRef | None = None,
        to: SeedRef | None = None,
    ) -> TeamTask:
        """Returns before anyone has answered; see `wait`."""
        task = tasks.give_task(
            self._team(team),
            text,
            by=self._caller.user,
            context=context,
            strategy=strategy,
            sender=_id_if_any(sender),
            to=_id_if_any(to),
        )
        return self.task(task.pk)

    def delegate(
        self,
        team: TeamRef,
        sender: SeedRef,
        to: SeedRef,
        text: str,
        context: Any = None,
        *,
        timeout: float = 600,
    ) -> TeamTask:
        """Waits for the other seed's `answer`."""
        return self.wait(self.give_task(team, text, context, sender=sender, to=to), timeout=timeout)

    def wait(self, task: TaskRef, *, timeout: float = 600) -> TeamTask:
        """Run queued work until the task has finished. After `timeout` seconds, return it as it stands."""
        end = time.monotonic() + timeout
        while self._task(task).is_open and time.monotonic() < end:
            with self._caller.acting():
                if not jobs.run_next():
                    time.sleep(POLL_SECONDS)
        return self.task(task)

    def tasks(self, team: TeamRef) -> Iterator[TeamTask]:
        return iterate(queries.tasks(self._team(team)), TeamTask.of)

    def task(self, task: TaskRef) -> TeamTask:
        return TeamTask.of(self._task(task))

    def cancel(self, task: TaskRef) -> TeamTask:
        tasks.cancel(self._task(task), by=self._caller.user)
        return self.task(task)

    def _send(
        self, team: TeamRef, sender: SeedRef | None, to: str | None, topic: str, data: Any
    ) -> list[TeamMessage]:
        sent = messaging.send(
            self._team(team), topic, by=self._caller.user, sender=_id_if_any(sender), to=to, data=data
        )
        return [TeamMessage.of(each) for each in sent]

    def _team(self, team: TeamRef) -> models.Team:
        return queries.team(team if isinstance(team, int) else team.id, self._caller.user)

    def _member(self, team: TeamRef, seed: SeedRef) -> models.TeamMember:
        return queries.member(self._team(team), _id(seed))

    def _task(self, task: TaskRef) -> models.TeamTask:
        return queries.task(task if isinstance(task, int) else task.id, self._caller.user)
