"""Matched runs, rankings, sweeps and sensitivity for any model: who gains, and how surely?"""

from labkit.core.luck import Luck
from labkit.experiments.adapters import adapt
from labkit.experiments.auditing import audit
from labkit.experiments.matching import matched
from labkit.experiments.model import Measure, Model
from labkit.experiments.observation import Observation
from labkit.experiments.paired import Matched
from labkit.experiments.parameters import Parameter
from labkit.experiments.ranking import Ranking, rank
from labkit.experiments.record import RunError
from labkit.experiments.replication import Replicated, replicate
from labkit.experiments.sobol import sensitivity
from labkit.experiments.sweeps.result import Swept
from labkit.experiments.sweeps.sweeping import sweep
from labkit.experiments.workers.chunks import ChunkAccepted, WorkerJoined, WorkerLost, Working

__all__ = [
    "ChunkAccepted",
    "Luck",
    "Matched",
    "Measure",
    "Model",
    "Observation",
    "Parameter",
    "Ranking",
    "Replicated",
    "RunError",
    "Swept",
    "WorkerJoined",
    "WorkerLost",
    "Working",
    "adapt",
    "audit",
    "matched",
    "rank",
    "replicate",
    "sensitivity",
    "sweep",
]
