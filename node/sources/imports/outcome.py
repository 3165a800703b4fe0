"""What importing one file or one repository did."""

from collections import Counter
from dataclasses import dataclass, field

NEW, UPDATED, UNCHANGED, WITHDRAWN = "new", "updated", "unchanged", "withdrawn"


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    hidden: int = 0
    notes: dict[str, None] = field(default_factory=dict)  # in order, each once
    warnings: dict[str, None] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)  # with any, the import failed in whole or part

    def note(self, note: str) -> None:
        self.notes[note] = None

    def warn(self, *warnings: str) -> None:
        self.warnings |= dict.fromkeys(warnings)
