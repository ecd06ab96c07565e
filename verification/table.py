"""The table of cases, read and checked."""

import tomllib
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator

_TABLE = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))
SOURCES: dict[str, str] = _TABLE["sources"]


class Case(BaseModel, extra="forbid", frozen=True):
    """The head of ``cases.toml`` describes the keys."""

    name: str
    method: Literal["concrete", "slab", "thermal", "echo", "load", "structure"]
    kind: Literal["exact solution", "reference solver", "published figure", "field measurement"]
    source: str
    expected: Annotated[list[float], BeforeValidator(lambda value: np.atleast_1d(value).tolist())]
    tolerance: float
    function: str
    arguments: dict[str, Any] = {}
    unit: str = ""
    labels: list[str] = []
    shared: bool = False

    def compute(self) -> np.ndarray:
        module, name = self.function.split(".")
        arguments = self.arguments | ({"labels": self.labels} if self.labels else {})
        found = getattr(import_module(f"verification.{module}"), name)(**arguments)
        return np.asarray(found, float).reshape(len(self.expected))

    def error(self, found: np.ndarray) -> float:
        """The largest absolute error, or the mean one of labelled measurements."""
        errors = np.abs(found - self.expected)
        return float(errors.mean() if self.labels else errors.max())


CASES = [Case(**row) for row in _TABLE["case"]]
