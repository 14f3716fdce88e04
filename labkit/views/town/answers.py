"""Present the town's access, a comparison and a site search."""

from collections.abc import Iterable, Iterator
from functools import partial

from labkit.core.table import Table
from labkit.core.units import money
from labkit.experiments.effects import Effect
from labkit.planning.titles import Part, parts_of
from labkit.town import Access, Comparison, Proposal, Sites
from labkit.town.definitions.outlets import Outlet
from labkit.town.files.proposals import proposal_text
from labkit.town.place import Place
from labkit.town.report.provenance import LIMITS, doubts, sources_of
from labkit.town.report.wording import change_in, group_title, shows
from labkit.town.rules.changes import Changes, opened
from labkit.town.rules.measures import BURDEN, MEASURES, MISSED
from labkit.views.explorer.answers.wording import kind_of
from labkit.views.explorer.charts.intervals import Estimate, charted, intervals_chart
from labkit.views.explorer.presentation import Figure, Presentation
from labkit.views.kit.controls import tag, wrap
from labkit.views.town.picture import map_picture
from labkit.views.town.scene import marks_of, site_marks
from labkit.views.town.shading import PALE, by_outcome, by_walk, plain


def _terms(place: Place, outlet: Outlet) -> str:
    cents = outlet.price(place.settings.assumptions)
    terms = [
        f"open {outlet.hours}",
        f"{money(cents, place.settings.currency)} a portion" if cents else "free",
        f"{outlet.portions_a_day:,} portions a day" if outlet.portions_a_day is not None else "",
        f"for the group “{group_title(outlet.group)}”" if outlet.group else "",
    ]
    return ", ".join(filter(None, terms))


def described(place: Place, proposal: Proposal) -> Iterator[str]:
    changes = Changes.of(place, proposal)
    outlets = {
        Part("outlet", changes.outlets[at].id): changes.outlets[at] for at in changes.changed
    }
    outlets |= {
        Part("open", str(n)): opened(each, n).filled for n, each in enumerate(proposal.open)
    }
    for part, words in parts_of(place, proposal):
        yield f"{words}: {_terms(place, outlets[part])}." if part in outlets else f"{words}."


def _assumptions(place: Place) -> dict[str, str]:
    rows = list(sources_of(place).values())
    return {"The assumptions": Table(("", "Value", "Range", "Source"), rows).as_html()}


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(tag("p", each) for each in lines)


def details_of(result: Comparison) -> dict[str, str]:
    """Its tables and its notes, as markup by their titles."""
    tables = {title: each.as_html() for title, each in result.tables.items()}
    return tables | {"What to bear in mind": _paragraphs(result.notes)}


def estimate_of(
    label: str, measure: str, effect: Effect, currency: str, kind: str = ""
) -> Estimate:
    ends = (0.0, 0.0) if effect.difference.is_all_zero else effect.interval
    mean, low, high = (charted(MEASURES[measure], each) for each in (effect.difference.mean, *ends))
    text = change_in(effect, shows(currency, measure)[1])
    return Estimate(label, mean, low, high, text, kind or kind_of(effect))


def present_access(result: Access) -> Presentation:
    place, households = result.place, result.households
    to = "supermarket" if households["supermarket_metres"].is_not_null().any() else "grocery"
    shading = by_walk(f"The walk to a {to}", households[f"{to}_metres"])
    shares = [
        Estimate(group_title(group), share, share, share, f"{share:.0%}")
        for group, share in result.summary.select("group", "beyond_half_mile").iter_rows()
    ]
    axis = "Households over half a mile's walk from a supermarket"
    return Presentation(
        title=f"Access to food in {place.settings.name}",
        answer=result.answer,
        warnings=list(doubts(place)),
        preface=lambda: {"": map_picture(place, shading, list(marks_of(place, Proposal())))},
        figures=[
            Figure("By group", partial(intervals_chart, shares, title=axis, axis_format=".0%"))
        ],
        table=result.table,
        data=households,
    )


def present_comparison(result: Comparison) -> Presentation:
    town, proposal, currency = result.town, result.proposal, result.town.settings.currency
    figures = []
    for measure, title in ((MISSED, "missed dinners"), (BURDEN, f"burden, {currency}")):
        rows = [
            estimate_of(group_title(group), measure, effects[measure], currency)
            for group, effects in result.group_effects.items()
        ] or [estimate_of("The whole town", measure, result.matched.effects[measure], currency)]
        whose = "a household's" if result.group_effects else "the"
        draw = partial(intervals_chart, rows, title=f"Change in {whose} weekly {title}", marks=[0])
        figures.append(Figure("By group", draw, variant=title))

    def preface() -> dict[str, str]:
        marks = list(marks_of(town, proposal))
        return {
            "The proposal": wrap("ul", (tag("li", each) for each in described(town, proposal))),
            "Who gains, who loses": map_picture(town, by_outcome(result.households), marks),
        }

    return Presentation(
        title=f"{proposal.name}, {town.name}",
        answer=result.sentences[0],
        more=result.sentences[1:],
        caveat=LIMITS,
        warnings=[*result.unused_notes(), *doubts(town)],
        is_harm=result.is_harm,
        preface=preface,
        figures=figures,
        data=result.households,
        appendix=lambda: {
            **details_of(result),
            **_assumptions(town),
            "The proposal as a file": tag("pre", proposal_text(proposal)),
        },
    )


def present_sites(result: Sites) -> Presentation:
    town, currency = result.town, result.town.settings.currency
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

    def preface() -> dict[str, str]:
        service = _terms(town, opened(result.proposal().open[0], 1).filled)
        marks = [*marks_of(town, Proposal()), *site_marks(result.sites)]
        key = (
            f"{result.title}: {service}. Each number is a site's rank. The blue ones could be best."
        )
        picture = map_picture(town, plain(town.households.height, PALE), marks)
        return {"Where the sites are": tag("p", key) + picture}

    return Presentation(
        title=f"{result.title}: the best site in {town.name}",
        answer=result.sentences[0],
        more=result.sentences[1:],
        caveat=LIMITS,
        warnings=list(doubts(town)),
        preface=preface,
        figures=[Figure("The short list", partial(intervals_chart, rows, title=axis))],
        table=result.table,
        data=result.sites,
        appendix=partial(_assumptions, town),
    )
