"""One module a metric: pure functions from tables to frozen results."""
