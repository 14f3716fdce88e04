"""The parts that every screen is built from. Nothing here imports a simulation."""
