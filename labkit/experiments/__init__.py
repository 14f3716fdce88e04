"""Matched runs, sweeps and sensitivity, for any model: who gains, and how sure is that?"""

from labkit.core.luck import Luck
from labkit.experiments.matching import RunError, matched
from labkit.experiments.model import Measure, Model, Observation
from labkit.experiments.paired import Matched
from labkit.experiments.sobol import sensitivity
from labkit.experiments.workers.chunks import ChunkAccepted, WorkerJoined, WorkerLost, Working

__all__ = [
    "ChunkAccepted",
    "Luck",
    "Matched",
    "Measure",
    "Model",
    "Observation",
    "RunError",
    "WorkerJoined",
    "WorkerLost",
    "Working",
    "matched",
    "sensitivity",
]
