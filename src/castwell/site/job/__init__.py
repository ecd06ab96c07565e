"""A job as its folder describes it: the schedule, each pile's keys, and which file is whose."""
