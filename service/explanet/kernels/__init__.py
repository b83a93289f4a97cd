"""Numba loops on arrays. They know nothing of tables or files."""
