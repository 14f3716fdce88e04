"""The files that users import and export: packs, scenarios, residents and results."""
