"""The files that people bring and take away: packs, scenarios, residents and results."""
