"""Present the town's access, a comparison and a site search."""

from collections.abc import Iterable, Mapping
from functools import partial

import polars as pl

from labkit.core.table import Table
from labkit.experiments.effects import Effect
from labkit.town import Access, Comparison, Proposal, Sites
from labkit.town.definitions.outlets import Outlet
from labkit.town.files.proposals import proposal_text
from labkit.town.place import Place
from labkit.town.report.access import A_MILE_METRES, HALF_A_MILE_METRES
from labkit.town.report.provenance import LIMITS, doubts, sources_of
from labkit.town.report.wording import group_title, shows
from labkit.town.rules.changes import Changes
from labkit.town.rules.measures import BURDEN, MISSED
from labkit.views.explorer.answers.wording import kind_of
from labkit.views.explorer.charts.intervals import Estimate, intervals_chart
from labkit.views.explorer.presentation import Figure, Presentation
from labkit.views.kit.chart import FAINT, GAIN, LOSS, NEUTRAL
from labkit.views.kit.controls import tag
from labkit.views.town.charts import map_chart

MOST_NAMED = 15


def _marks(outlets: Iterable[Outlet], closed: Iterable[int] = ()) -> pl.DataFrame:
    rows = [
        (*each.point, each.title + " (closed)" * (at in closed)) for at, each in enumerate(outlets)
    ]
    marks = pl.DataFrame(rows, ["lat", "lon", "label"], orient="row")
    is_named = pl.int_range(pl.len()) >= pl.len() - MOST_NAMED  # the new ones are last
    return marks.with_columns(label=pl.when(is_named).then("label").otherwise(pl.lit("")))


def _appendix(
    place: Place, tables: Mapping[str, Table], notes: Iterable[str], proposal: Proposal | None
) -> dict[str, str]:
    rows = list(sources_of(place).values())
    remarks = "".join(tag("p", each) for each in notes)
    return {
        **{title: each.as_html() for title, each in tables.items()},
        **({"What to bear in mind": remarks} if remarks else {}),
        **({"The proposal": tag("pre", proposal_text(proposal))} if proposal else {}),
        "The assumptions": Table(("", "Value", "Range", "Source"), rows).as_html(),
    }


def estimate_of(
    label: str, measure: str, effect: Effect, currency: str, kind: str = ""
) -> Estimate:
    size = 100 if measure == BURDEN else 1
    mean, low, high = (each / size for each in (effect.difference.mean, *effect.interval))
    text = effect.spread(shows(currency, measure)[1])
    return Estimate(label, mean, low, high, text, kind or kind_of(effect))


def present_access(result: Access) -> Presentation:
    place, households = result.place, result.households
    has_supermarket = households["supermarket_metres"].is_not_null().any()
    to = "supermarket" if has_supermarket else "grocery"
    colours = {"Within ½ mile": GAIN, "Within 1 mile": NEUTRAL, "Further": LOSS}
    metres = pl.col(f"{to}_metres").fill_null(float("inf"))
    band = (metres > HALF_A_MILE_METRES).cast(pl.Int8) + (metres > A_MILE_METRES)
    dots = households.with_columns(kind=band.replace_strict(dict(enumerate(colours))))
    return Presentation(
        title=f"Access to food in {place.settings.name}",
        answer=result.answer,
        warnings=list(doubts(place)),
        figures=[
            Figure(
                f"The walk to a {to}", partial(map_chart, place, dots, colours, _marks(place.shops))
            )
        ],
        table=result.table,
        data=households,
    )


def present_comparison(result: Comparison) -> Presentation:
    town, currency = result.town, result.town.settings.currency
    changes = Changes.of(town, result.proposal)
    colours = {"Gains": GAIN, "Loses": LOSS, "Undecided": FAINT, "Unchanged": NEUTRAL}
    dots = result.households.with_columns(kind=pl.col("outcome").str.to_titlecase())
    draw = partial(map_chart, town, dots, colours, _marks(changes.outlets, changes.closed))
    figures = [Figure("Who gains, who loses", draw, "A larger dot is more households.")]
    for measure, title in ((MISSED, "missed dinners"), (BURDEN, f"burden, {currency}")):
        rows = [
            estimate_of(group_title(group), measure, effects[measure], currency)
            for group, effects in result.group_effects.items()
        ]
        axis = f"Change in a household's weekly {title}"
        figures += [
            Figure("By group", partial(intervals_chart, rows, title=axis, marks=[0]), variant=title)
        ] * bool(rows)
    return Presentation(
        title=f"{result.proposal.name}, {town.name}",
        answer=result.sentences[0],
        more=result.sentences[1:],
        caveat=LIMITS,
        warnings=[*result.unused_notes(), *doubts(town)],
        is_harm=result.is_harm,
        figures=figures,
        data=result.households,
        appendix=lambda: _appendix(town, result.tables, result.notes, result.proposal),
    )


def present_sites(result: Sites) -> Presentation:
    town, currency = result.town, result.town.settings.currency
    marks = result.sites.select("lat", "lon", label=pl.int_range(1, pl.len() + 1).cast(pl.String))
    dots = town.households.select("lat", "lon", kind=pl.lit("Homes"))
    rows = [
        estimate_of(
            f"{rank}. {name}",
            BURDEN,
            effects[BURDEN],
            currency,
            "Could be best" if name in result.ranking.could_be_best else "Clearly beaten",
        )
        for rank, (name, effects) in enumerate(result.effects.items(), 1)
    ]
    axis = f"Change in the town's weekly burden, {currency}"
    draw = partial(
        map_chart, town, dots, {"Homes": NEUTRAL}, pl.concat([_marks(town.shops), marks])
    )
    return Presentation(
        title=f"{result.title}: the best site in {town.name}",
        answer=result.sentences[0],
        more=result.sentences[1:],
        caveat=LIMITS,
        warnings=list(doubts(town)),
        figures=[
            Figure("The short list", partial(intervals_chart, rows, title=axis)),
            Figure("Where they are", draw, "Each number is a site's rank."),
        ],
        table=result.table,
        data=result.sites,
        appendix=partial(_appendix, town, {}, (), None),
    )
