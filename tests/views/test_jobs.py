import queue

import pytest

from labkit.experiments import adapt
from labkit.experiments.analyses.replicate import replications
from labkit.experiments.auditing import Audit
from labkit.views.kit import jobs
from tests.explorer_state.samples import troubled


def test_a_job_that_fails_unexpectedly_still_ends_and_is_logged(caplog):
    def steps(_executor):
        yield 1 / 0

    posted, endings = queue.SimpleQueue(), []
    jobs.start(jobs.Job(steps, print, endings.append), posted.put)
    posted.get(timeout=30)()
    assert "ZeroDivisionError" in str(endings[0])
    assert "division by zero" in caplog.text


class OnThePool:
    """A job that runs a user's model on the real workers."""

    def __init__(self, trouble):
        model, self.posted = adapt(troubled), queue.SimpleQueue()
        self.steps, self.endings, self.slow = [], [], []

        def steps(executor):
            arm = model.checked({"trouble": trouble})
            return replications(model, arm, 10, 0, executor, None, Audit())

        job = jobs.Job(steps, self.steps.append, self.endings.append, self.slow.append)
        self.cancel = jobs.start(job, self.posted.put)

    def until(self, condition):
        while not condition():
            self.posted.get(timeout=60)()


@pytest.fixture
def a_worker_for_each_core(monkeypatch):
    monkeypatch.delenv("MEM_LIMIT")
    jobs._pool.cache_clear()
    yield
    jobs.stop_workers()
    jobs._pool.cache_clear()


def test_a_limit_on_memory_limits_the_workers():
    assert jobs._pool().size == 1


@pytest.mark.usefixtures("a_worker_for_each_core")
def test_a_model_that_hangs_or_ends_its_process_is_named_and_the_next_job_runs():
    hung = [OnThePool("hang") for _ in range(jobs._pool().size)]  # every worker is taken
    for job in hung:
        job.until(lambda job=job: job.slow and job.slow[-1].text)
        assert job.slow[-1].text == "run 0 with trouble = 'hang'"
    for job in hung:
        job.cancel()
    dead = OnThePool("die")
    dead.until(lambda: dead.endings)
    assert "ended its process in run 0 with trouble = 'die'" in str(dead.endings[0])
    sound = OnThePool("none")
    sound.until(lambda: sound.endings)
    assert (sound.endings, sound.steps[-1].count) == ([None], 10)
