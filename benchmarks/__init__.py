"""Timings of kilochain beside other samplers."""
