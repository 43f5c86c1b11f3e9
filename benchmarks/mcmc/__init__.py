"""The MCMC peers of `benchmarks.fit`, a module to a library."""
