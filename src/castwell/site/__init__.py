"""A job's piles together: its schedule and files, one verdict for each pile, its history and its reports."""

from castwell.core.lazy import exports

__getattr__, __dir__, __all__ = exports(
    __name__,
    {
        "verdict.check": ["check_job"],
        "report.issuing": ["issue_reports", "write_reports"],
        "record.history": ["History"],
        "report.selection": ["Selection"],
        "methods": ["register"],
        "sharing.packing": ["share"],
        "sharing.scoring": ["evaluate_shared"],
        "job.folder": ["open_job"],
        "verdict.decisions": ["confirm", "decide", "withdraw"],
    },
)
