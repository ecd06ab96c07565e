"""The experiment of Sánchez Fernández, Ruiz López and Taborda (2025), redone. No check imports it."""

from castwell.core.errors import require_extra

require_extra("sklearn", "study")
