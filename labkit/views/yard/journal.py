"""The read-only tabs: Skills and Quests."""

from labkit.tools.rules import progress
from labkit.tools.rules.state import YardState
from labkit.views.kit.controls import meter, tag, wrap
from labkit.views.yard.offer import effect_of


def skills(yard: YardState) -> str:
    rules, rows = yard.content.rules, []
    for key, skill in yard.content.skills.items():
        level, earned = yard.level(key), yard.experience.get(key, 0)
        low, high = (rules.experience_per_level * n**2 for n in (level, level + 1))
        feats = [(each.level, each.name, each) for each in skill.techniques]
        lines = (
            f"{'✓' if level >= at else f'At {at}:'} {name}, {effect_of(modifier)}."
            for at, name, modifier in [*feats, (rules.mastery_level, "Mastery", rules.mastery)]
            if name != "Mastery" or all(level >= each[0] for each in feats)
        )
        heading = [tag("b", f"{skill.name} {level}"), tag("span", f"{earned:,.0f} of {high:,}")]
        rows += [wrap("div", heading, "lab-spread"), meter((earned - low) / (high - low))]
        rows.append(tag("p", " ".join(lines), "lab-faint"))
    return "".join(rows)


def quests(yard: YardState) -> str:
    content, current, rows = yard.content, progress.current_quest(yard), []
    for key, quest in content.quests.items():
        if key in yard.quests:
            rows.append(tag("p", f"✓ {quest.name}", "lab-faint"))
    if current:
        quest = current[1]
        rows += [tag("h3", quest.name), tag("p", quest.text)]
        for goal, count in quest.goals.items():
            name = content.tasks[goal].name if goal in content.tasks else goal.title()
            rows.append(tag("p", f"{name}: {min(count, yard.tally.get(goal, 0))} of {count}"))
        prize = [content.tools[quest.prize.tool].name] if quest.prize else []
        reward = " and ".join(filter(None, [content.listed(quest.reward), *prize]))
        left = len(content.quests.keys() - yard.quests) - 1
        rows.append(
            tag("p", f"Reward: {reward or 'thanks'}. Quests after this one: {left}.", "lab-faint")
        )
    return "".join(rows)
