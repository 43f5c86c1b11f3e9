"""Survey likelihoods on real tables, beside independent NumPyro fits."""
