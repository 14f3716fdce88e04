"""A package, or the `tests` that Ciw installs beside itself would hide this one."""
