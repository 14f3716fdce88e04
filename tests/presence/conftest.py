import pytest

from labkit.presence.presence import Presence
from labkit.presence.station import Station
from tests.presence.samples import Wound


@pytest.fixture
def presence(home):
    return Wound(home)


@pytest.fixture
def station(home):
    with Station(Presence(home)) as station:
        yield station
