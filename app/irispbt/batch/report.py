"""The summary that ends a batch."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from irispbt.ledger import Line
from irispbt.wire import FAILED


@dataclass
class BatchReport:
    unfinished: int
    results: list[Path] = field(default_factory=list)
    segmented: int = 0
    acceptable: int = 0
    issues: Counter[str] = field(default_factory=Counter)
    warnings: Counter[str] = field(default_factory=Counter)
    problems: Counter[str] = field(default_factory=Counter)
    first_files: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return FAILED in self.problems

    def add(self, line: Line) -> None:
        if problem := line.get("problem"):
            cause = f"{problem['code']} ({problem['reason']})" if "reason" in problem else problem["code"]
            self.problems[cause] += 1
            self.first_files.setdefault(cause, f"{line['file']!r}: {problem['detail']}")
        else:
            self.segmented += 1
            self.acceptable += line["quality"]["acceptable"]
            self.issues.update(issue["code"] for issue in line["quality"]["issues"])
            self.warnings.update(warning["code"] for warning in line["quality"]["warnings"])

    def __str__(self) -> str:
        lines = [f"Segmented {self.segmented}, of which {self.acceptable} of acceptable quality."]
        lines += [f"{number:7} {code}" for code, number in self.issues.most_common()]
        lines += [f"{number:7} {code}, as a warning" for code, number in self.warnings.most_common()]
        lines += [f"Refused {self.problems.total()}."]
        lines += [f"{n:7} {cause}, such as {self.first_files[cause]}" for cause, n in self.problems.most_common()]
        if self.unfinished:
            lines.append(f"Interrupted, with {self.unfinished} files not read. Pass --resume to go on.")
        return "\n".join([*lines, *self.notes, f"Results are in {' and '.join(map(str, self.results))}."])
