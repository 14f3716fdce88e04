"""Prompts for the user to paste into an AI of their choice. labkit itself calls no AI."""

from labkit.core.errors import InputError
from labkit.evening.definitions.pack import PROTOTYPE
from labkit.evening.definitions.service import Service
from labkit.evening.files.packs import as_json


def schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return as_json(dialect | Service.model_json_schema())


def prompt(example: Service) -> str:
    return f"""\
Help me design a food service for a simulation of one evening in a neighbourhood.

My idea: (describe it here)

Residents finish work, get dinner, and then meet in a courtyard. They choose whichever option
would finish their dinner soonest, knowing opening hours but not stock or queues. A "meal" is eaten
at the service; "groceries" are bought for a whole household and cooked at home. A staffed service
takes one resident's evening.

Answer with one JSON object that follows this schema, with every field and no others. Times are
minutes after midnight, money is whole cents, and "duration" must fit between "open" and "close".
The figures will be treated as assumptions, not as facts.

```json
{schema()}```

Here is an example to edit:

```json
{as_json(example.replace(id=PROTOTYPE).model_dump(mode="json"))}```
"""


def corrections(error: InputError) -> str:
    """List every fault in a refused answer, as a message to paste back to the AI."""
    faults = "".join(f"- {fault}\n" for fault in error.faults)
    return f"That JSON was refused. Mend all of these and send the whole object again:\n{faults}"
