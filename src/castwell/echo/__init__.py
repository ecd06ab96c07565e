"""Low-strain echo tests: is this pile whole, and as long as it should be?"""

from castwell.core.lazy import exports

__getattr__, __dir__, __all__ = exports(
    __name__,
    {
        "checking": ("EchoAnalysis", "analyse", "check"),
        "model.trained": ("load_model",),
        "io": ("read_recording", "write_recording"),
        "recording": ("Recording",),
        "result": ("EchoResult", "Reflector"),
        "simulation": ("simulate",),
    },
)
