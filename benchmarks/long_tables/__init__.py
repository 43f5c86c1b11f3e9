"""Fits of tables with up to ten million distinct rows."""
