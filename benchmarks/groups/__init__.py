"""Many small comparisons: speed, memory and accuracy of --by, beside NumPyro and on two ranks."""
