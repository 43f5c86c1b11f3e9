"""Checks that stated errors and posterior intervals mean what they say."""
