"""Write a proposal as the file that a user would."""

import tomlkit

from labkit.town.definitions.proposal import Proposal

_FIRST = ("service", "outlet", "group", "lat", "lon")


def proposal_text(proposal: Proposal) -> str:
    fields = proposal.model_dump(mode="json", exclude_none=True)
    for key, parts in list(fields.items()):
        if isinstance(parts, list):
            fields[key] = [{name: e[name] for name in _FIRST if name in e} | e for e in parts]
    return tomlkit.dumps({key: each for key, each in fields.items() if each != []})
