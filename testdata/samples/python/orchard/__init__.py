"""Harvest planning for a made-up orchard."""
