"""The People tab: help, loans, lessons and guilds."""

from labkit.core.errors import LabError
from labkit.tools.rules import neighbours
from labkit.tools.rules.hints import Move
from labkit.views.kit.controls import tag
from labkit.views.yard.dealings import AMOUNTS, Options
from labkit.views.yard.offer import Choices, Offer, effect_of, named, wanting
from labkit.views.yard.play import Play


def _lending(play: Play, everybody: Choices) -> Offer:
    def wanted(who: str) -> Options:
        yard, borrows = play.state, set(play.state.content.neighbours[who].borrows)
        tools = [t for t in yard.tools.values() if borrows & yard.kind_of(t).modes.keys()]
        return [(yard.name_of(tool), tool.id) for tool in tools[:100]]

    def about_loan(who: str, tool: str | None, days: int) -> str:
        yard, one = play.state, play.state.content.neighbours[who]
        if loan := yard.loans.get(who):
            return tag(
                "p", f"Has {yard.name_of(loan.tool)} until day {loan.due // yard.day_seconds + 1}."
            )
        wear = yard.content.rules.loan_wear * days
        wants = f"Wants a tool to {' or '.join(one.borrows)}."
        if tool is None:
            return tag("p", f"{wants} You have none.")
        rent = neighbours.rent_for(one, yard.tools[tool], days)
        return tag("p", f"{wants} Pays {rent} coins, and wears it by {wear}.")

    def lend(who: str, tool: str | None, days: int) -> None:
        if tool is None:
            raise LabError(
                f"You have no tool that {play.state.content.neighbours[who].name} wants."
            )
        play.yard.lend(tool, who, days=days)

    loan: dict[str, Choices] = {
        "Borrower": everybody,
        "Lend": wanted,
        "Days": lambda *_: AMOUNTS[:6],
    }
    return Offer(play, loan, "Lend it", lend, about_loan)


def people(play: Play) -> list[Offer]:
    def everybody() -> Options:
        return named(play.state.content.neighbours)

    def about_help(who: str) -> str:
        wage = play.state.content.neighbours[who].wage
        return tag(
            "p", "Is helping you." if who in play.state.helpers else f"{wage} coins for a day."
        )

    def subjects(who: str) -> Options:
        return named(play.state.content.skills, play.state.content.neighbours[who].teaches)

    def about_lesson(who: str, skill: str | None) -> str:
        one = play.state.content.neighbours[who]
        return tag(
            "p", f"{one.lesson} coins for the next level, up to {one.teaches.get(skill or '', 0)}."
        )

    def about_guild(key: str) -> str:
        yard, guild = play.state, play.state.content.guilds[key]
        gives = f"{yard.content.skills[guild.skill].name}: {effect_of(guild)}."
        if key in yard.guilds:
            return tag("p", f"You are a member. {gives}")
        return tag("p", f"{gives} {guild.fee} coins.") + wanting(neighbours.guild_lacks(yard, key))

    guilds = {"Guild": lambda: named(play.state.content.guilds)}
    return [
        Offer(play, {"Helper": everybody}, "Ask for help", play.yard.hire, about_help, Move.HIRE),
        _lending(play, everybody),
        Offer(
            play,
            {"Teacher": everybody, "Skill": subjects},
            "Take a lesson",
            play.yard.take_lesson,
            about_lesson,
            Move.LEARN,
        ),
        Offer(play, guilds, "Form it", play.yard.form_guild, about_guild),
    ]
