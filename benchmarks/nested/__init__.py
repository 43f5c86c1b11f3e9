"""The nested-sampling peers of `benchmarks.evidence`."""
