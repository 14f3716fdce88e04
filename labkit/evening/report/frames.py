"""An evening's records as Polars frames, whose columns are the same even when they are empty."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

import polars as pl

from labkit.core.units import clock
from labkit.evening.report.wording import describe_activity, describe_event
from labkit.evening.rules.outcomes import Outcome, Totals, timeline
from labkit.evening.rules.state import Evening

Schema = Mapping[str, Any]

_TYPES = {str: pl.String, bool: pl.Boolean, float: pl.Float64}
_REJECTION = pl.Struct({"option": pl.String, "reason": pl.String, "dinner_by": pl.Int64})
_EVENTS: Schema = {
    "id": pl.Int64,
    "minute": pl.Int64,
    "time": pl.String,
    "resident": pl.String,
    "kind": pl.String,
    "cause": pl.Int64,
    "subject": pl.String,
    "until": pl.Int64,
    "cents": pl.Int64,
    "reason": pl.String,
    "rejected": pl.List(_REJECTION),
    "text": pl.String,
}
_LEDGER: Schema = {
    "minute": pl.Int64,
    "payer": pl.String,
    "payee": pl.String,
    "cents": pl.Int64,
    "purpose": pl.String,
    "resident": pl.String,
}
_TIMELINES: Schema = {
    "resident": pl.String,
    "activity": pl.String,
    "start": pl.Int64,
    "end": pl.Int64,
    "text": pl.String,
}


def _frame(schema: Schema, rows: Iterable[tuple[object, ...]]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), schema=dict(schema), orient="row")


def _of_records(kind: type[Outcome | Totals], records: Iterable[object]) -> pl.DataFrame:
    types: Mapping[object, object] = dict(_TYPES.items())
    schema = {field.name: types.get(field.type, pl.Int64) for field in fields(kind)}
    return _frame(schema, (tuple(getattr(each, name) for name in schema) for each in records))


def residents_frame(outcomes: list[Outcome]) -> pl.DataFrame:
    return _of_records(Outcome, outcomes)


def totals_frame(totals: Totals) -> pl.DataFrame:
    return _of_records(Totals, [totals])


def events_frame(evening: Evening) -> pl.DataFrame:
    rows = (
        (
            event.id,
            event.minute,
            clock(event.minute),
            event.resident,
            event.kind.value,
            event.cause,
            event.subject,
            event.until,
            event.cents,
            event.reason and event.reason.value,
            [
                {"option": each.option, "reason": each.reason.value, "dinner_by": each.dinner_by}
                for each in event.rejected
            ],
            describe_event(event, evening.scenario.currency),
        )
        for event in evening.events
    )
    return _frame(_EVENTS, rows)


def ledger_frame(evening: Evening) -> pl.DataFrame:
    rows = (
        (each.minute, each.payer, each.payee, each.cents, each.purpose.value, each.resident)
        for each in evening.ledger.transfers
    )
    return _frame(_LEDGER, rows)


def timelines_frame(evening: Evening) -> pl.DataFrame:
    rows = (
        (
            person.resident.id,
            span.activity.value,
            span.start,
            span.end,
            describe_activity(span.activity, span.place.name),
        )
        for person in evening.people
        for span in timeline(evening, person)
    )
    return _frame(_TIMELINES, rows)
