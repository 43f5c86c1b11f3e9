"""Everyday models, each beside the fastest peer."""
