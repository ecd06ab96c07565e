"""The methods that test piles, in the order in which a pile meets them. A new one is a folder, and a line here."""

from typing import Any

METHODS: dict[str, Any] = {
    "thermal": "castwell.thermal.method:THERMAL",
    "echo": "castwell.echo.method:ECHO",
    "load": "castwell.load.method:LOAD",
}
"""By its table in a pile file, each `Method`, or where to import it from when a job first needs it."""
