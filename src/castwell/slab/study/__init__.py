"""The paper's learning study: boosted trees that imitate the published heat limit. No check uses them."""

from castwell.core.errors import require_extra

require_extra("sklearn", "study")
