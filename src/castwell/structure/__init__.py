"""Whether a defect matters, and where to core it. All of this is the engineer's aid, and moves no verdict."""

from castwell.core.lazy import exports

__getattr__, __dir__, __all__ = exports(__name__, {"resistance": ["resistance_at"], "coring": ["core_for"]})
