"""Static load tests: what does this pile carry, and how much of that reaches the toe?"""

from castwell.core.lazy import exports

__getattr__, __dir__, __all__ = exports(
    __name__,
    {
        "checking": ("LoadAnalysis", "analyse", "check"),
        "model.trained": ("load_model",),
        "io.spt": ("read_boreholes",),
        "result": ("LoadResult",),
        "site": ("learn_site",),
        "simulation": ("simulate",),
    },
)
