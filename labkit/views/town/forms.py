"""The forms for an outlet and for a voucher."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from labkit.experiments.parameters import Parameter, parameters_of
from labkit.town.definitions.outlets import Outlet
from labkit.town.definitions.proposal import Opening
from labkit.town.place import Place
from labkit.town.population.groups import GROUPS
from labkit.town.population.residents import NOT_GROUPS
from labkit.town.report.wording import group_title
from labkit.views.kit.controls import Box
from labkit.views.kit.form import Form
from labkit.views.kit.transfer import Action

MOST_VALUES = 12  # a column with more is no group on screen
HOURS = "Like Mo-Fr 08:00-20:00; Sa off"
NO_LIMIT = "Empty means no limit."

_PARAMETERS = parameters_of(Opening) | {
    "cents_a_week": Parameter(kind=int, low=0, unit="cents", label="A week, for each household")
}
_PARAMETERS |= {each: replace(_PARAMETERS[each], low=None) for each in ("lat", "lon")}  # no slider
_LIMITS = ("portions_a_day", "orders_a_day", "places", "weekly_limit")

Terms = dict[str, object]


def own_columns(place: Place) -> list[str]:
    households = place.households.drop(*NOT_GROUPS, *GROUPS, strict=False)
    return [each.name for each in households if 1 < each.n_unique() <= MOST_VALUES]


def group_choices(place: Place) -> dict[str, str]:
    """The groups that have somebody in them, by title."""
    residents = place.residents
    built_in = [each for each in ("all", *GROUPS) if residents.members(each).any()]
    own = [f"{c}={value}" for c in own_columns(place) for value in sorted({*residents.labels(c)})]
    return {group_title(each): each for each in (*built_in, *own)}


def terms_of(place: Place, outlet: Outlet) -> Terms:
    """As the rules will use them."""
    filled = outlet.filled
    return filled.model_dump() | {"price_cents": filled.price(place.settings.assumptions)}


class TermsForm(Box):
    """Shows groups by their titles, and drops a refused edit when it turns to something else."""

    def __init__(self, action: Action, apply: Callable[[Terms], object]) -> None:
        self._apply, self._groups = apply, dict[str, str]()
        self._form = Form(action, self._edit)
        self._subject: object = None
        super().__init__("lab-stack", self._form)

    def _edit(self, changes: Terms) -> None:
        if "group" in changes:
            changes["group"] = self._groups[str(changes["group"])]
        self._apply(changes)

    def show(
        self,
        place: Place,
        subject: object,
        fields: Mapping[str, Sequence[str]],
        values: Mapping[str, object],
        *,
        changed: Sequence[str] = (),
        assumed: Sequence[str] = (),
    ) -> None:
        """``fields`` are names under their headings."""
        if subject != self._subject:
            self._subject = subject
            self._form.discard_edits()
        group = str(values.get("group") or "all")
        self._groups = group_choices(place) | {group_title(group): group}
        choice = replace(_PARAMETERS["group"], choices=tuple(self._groups), label="For whom")
        parameters, shown = _PARAMETERS | {"group": choice}, {**values, "group": group_title(group)}
        notes = {name: NO_LIMIT for name in _LIMITS if values.get(name) is None} | {"hours": HOURS}
        notes |= {name: f"Assumed. {notes.get(name, '')}" for name in assumed}
        self._form.show(
            {heading: {n: parameters[n] for n in names} for heading, names in fields.items()},
            shown.get,
            changed=changed,
            notes=notes,
            currency=place.settings.currency,
        )
