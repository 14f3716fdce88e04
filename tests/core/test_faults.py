import pickle

import pytest

from labkit.core.errors import InputError
from labkit.evening import Content


def test_a_fault_is_a_string_that_keeps_its_path_on_the_way_from_a_worker():
    layout = Content.shipped().scenario("courtyard").layout
    with pytest.raises(InputError) as refused:
        layout.replace(rooms=["hall", 3])
    (fault,) = pickle.loads(pickle.dumps(refused.value)).faults
    assert fault == "rooms[1]: 3 is not text."
    assert (fault.path, fault.message) == (("rooms", 1), "3 is not text.")


def test_plain_text_is_a_fault_of_the_whole_input():
    (fault,) = InputError("a.csv", "row 2: is empty.").faults
    assert (fault, fault.path) == ("row 2: is empty.", ())
