"""Saves new runs as they come, and never at the cost of better ones."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from .results import Record, Results


@dataclass
class Keeper:
    old: Results
    out: Path
    into: Path | None
    new: dict[str, Record] = field(default_factory=dict)
    # What results.json holds, once a new run has earned a place in it.
    saved: Results | None = None

    def save(self) -> None:
        taken = self._taken()
        if not taken:
            return
        path = self.out / "results.json"
        if not self.saved and path.exists():
            shutil.copyfile(path, self.out / "previous.json")
        self.saved = Results(self.old.machine, self.old.sections | taken)
        self.saved.save(path)
        if self.into:
            self.saved.save(self.into)

    def set_aside(self) -> Results:
        """The new runs that are not saved."""
        return Results(self.old.machine, {name: record for name, record in self.new.items()
                                          if record.runs and name not in self._taken()})

    def _taken(self) -> dict[str, Record]:
        taken = {name: record for name, record in self.new.items()
                 if name not in self.old.sections or (record.finished and record.counted)}
        return taken if any(record.counted for record in taken.values()) else {}
