"""Mass concrete: how much heat a pour may release, and whether a planned one meets its limits."""

from castwell.slab.allowed_heat import find_limit, heat_limit
from castwell.slab.checking import check_pour
from castwell.slab.io.pour_file import read_plan
from castwell.slab.prediction.simulation import simulate
from castwell.slab.published.constants import Constants

__all__ = ["Constants", "check_pour", "find_limit", "heat_limit", "read_plan", "simulate"]
