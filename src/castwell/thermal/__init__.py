"""Thermal integrity profiling: is there soil or slurry in this pile, where, and how much?"""

from castwell.core.lazy import exports

__getattr__, __dir__, __all__ = exports(
    __name__,
    {
        "checking": ("Analysis", "analyse", "check"),
        "model.trained": ("load_model",),
        "planning": ("Plan", "Setting", "plan"),
        "io": ("Readings", "read_readings", "read_trace", "write_readings"),
        "result": ("Defect", "ThermalResult"),
        "sections.assess": ("assess_sections",),
        "sections.problem": ("sample_sections", "section_truth"),
        "sections.solver": ("simulate_sections",),
        "simulation": ("simulate",),
    },
)
