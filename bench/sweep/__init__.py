"""Seeded random training jobs, each raced against every peer that can do it."""
