"""The rules of the week. All but ``layout``, ``options`` and ``changes`` is compiled with Numba."""
