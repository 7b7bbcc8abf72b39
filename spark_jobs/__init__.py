"""The steps of a run, one module each. Only this package knows Spark."""
