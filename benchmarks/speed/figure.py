"""One line of the report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""

    def __str__(self) -> str:
        target = verdict = ""
        if self.at_most is not None:
            target, verdict = f"≤ {self.at_most:g}", "pass" if self.value <= self.at_most else "MISS"
        if self.at_least is not None:
            target, verdict = f"≥ {self.at_least:g}", "pass" if self.value >= self.at_least else "MISS"
        return f"{self.what:<52} {self.value:8.2f} {self.unit:<5} {target:<6} {verdict:<4}  {self.note}".rstrip()


def in_yardsticks(what: str, seconds: float, yardstick: float, at_most: float | None = None) -> Figure:
    note = f"{1000 * seconds:.2f} ms, Y = {1000 * yardstick:.2f} ms"
    return Figure(what, seconds / yardstick, "Y", at_most, note=note)
