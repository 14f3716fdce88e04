"""The rules of the week. Numba compiles the functions that are marked ``@rule`` or ``@entry``."""
