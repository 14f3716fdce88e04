"""How sites are ranked: by the walking saved, then in a short trial, and last in many worlds."""

import numpy as np
import polars as pl

from labkit.experiments.analyses.rank import Ranking
from labkit.experiments.observation import Array
from labkit.experiments.record import Record
from labkit.town.data import TownData
from labkit.town.model import town_model
from labkit.town.rules.measures import BURDEN
from labkit.town.siting.candidates import APART_METRES, lying_apart

TRIED = 72  # the best by travel get a few runs each, since travel is not everything
SHORT_LIST, LEADERS = 12, 4  # the leaders are kept even if they are neighbours


def _best(sites: pl.DataFrame, losses: Array, *, leaders: int, count: int) -> pl.DataFrame:
    """After the ``leaders``, those that lie apart from all better ones come first."""
    order = np.argsort(losses, kind="stable")
    apart = order[lying_apart(sites.select("lat", "lon").to_numpy()[order], APART_METRES)]
    return sites[list(dict.fromkeys([*order[:leaders], *apart, *order]))[:count]]


def worth_trying(candidates: pl.DataFrame, minutes_saved: Array) -> pl.DataFrame:
    return _best(candidates, -minutes_saved, leaders=TRIED // 2, count=TRIED)


def short_listed(tried: pl.DataFrame, burdens: Array) -> pl.DataFrame:
    return _best(tried, burdens, leaders=LEADERS, count=SHORT_LIST)


def rank_sites(town: TownData, record: Record, names: list[str]) -> Ranking:
    """The last arms of the record by their mean burden, as any model's designs are ranked."""
    own = Record.of(record.names, record.values[:, -len(names) :], record.worlds)
    return Ranking(town_model(town), BURDEN, names, own, ())


def shares_won(record: Record) -> Array:
    """Of the worlds, by each site. Today is the record's first arm, and a tie is shared."""
    burdens = record.by_world[:, :, 1:, record.names.index(BURDEN)].mean(axis=1)
    is_best = burdens == burdens.min(axis=1, keepdims=True)
    return np.asarray((is_best / is_best.sum(axis=1)[:, None]).mean(axis=0))
