from tests.app.loading import load_alone

Throttle = load_alone("throttle").Throttle
BURST, SECONDS_PER_GUESS = 30, 2


class Guesser:
    def __init__(self):
        self.seconds = 100
        self.throttle = Throttle(lambda: self.seconds)

    def guess(self, times):
        """How many of the guesses were looked at."""
        heard = 0
        while heard < times and self.throttle.allows("school"):
            self.throttle.count_failure("school")
            heard += 1
        return heard


def test_after_a_burst_a_source_gets_one_guess_at_a_time_and_others_are_not_held_up():
    me = Guesser()
    assert me.guess(1_000) == BURST
    assert me.throttle.allows("home")
    for _ in range(3):
        me.seconds += SECONDS_PER_GUESS
        assert me.guess(1_000) == 1


def test_waiting_earns_no_more_than_one_burst():
    me = Guesser()
    me.guess(1)
    me.seconds += 1_000_000
    assert me.guess(1_000) == BURST
