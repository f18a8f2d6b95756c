"""What a repository's deployment files start. One revision's tells discovery what a later one has given up."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Deployed:
    hosts: frozenset[tuple[str, str]] = frozenset()
    """Each platform, such as Compose, with each host name that it gives, in lower case."""
    folders: frozenset[str] = frozenset()
    """The absolute paths of the code that they run."""

    def given_up_by(self, later: Deployed) -> Deployed:
        """Nothing, if the later revision deploys nothing: its code is then all that there is to go by."""
        if not later.hosts:
            return Deployed()
        return Deployed(self.hosts - later.hosts, self.folders - later.folders)

    @property
    def names(self) -> set[str]:
        """The host names, on whichever platform."""
        return {name for _, name in self.hosts}
