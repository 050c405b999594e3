"""Engines run the search: ids in, ids and scores out. Each imports its own runtime."""
