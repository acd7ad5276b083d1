"""What a study returns: figures with their limits, and curves."""

from dataclasses import dataclass, field

from runs import Vector


@dataclass
class Check:
    name: str
    value: float
    low: float
    high: float

    def holds(self) -> bool:
        return self.low <= self.value <= self.high


@dataclass
class Curve:
    label: str
    x: Vector
    y: Vector
    is_reference: bool = False


@dataclass
class Study:
    title: str
    axes: tuple[str, str]
    scales: tuple[str, str] = ("linear", "linear")
    checks: list[Check] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)

    def expect_near(self, name: str, value: float, reference: float, share: float) -> None:
        self.checks.append(Check(name, value, reference * (1 - share), reference * (1 + share)))


def tabulated(source: str, table: dict[float, float]) -> Curve:
    return Curve(source, list(table), list(table.values()), is_reference=True)
