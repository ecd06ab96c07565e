"""Running the methods on a job, and one verdict for each pile."""
