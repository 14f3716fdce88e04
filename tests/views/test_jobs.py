import queue

from labkit.views.kit import jobs


def test_a_job_that_fails_unexpectedly_still_ends_and_is_logged(caplog):
    def steps(_executor):
        yield 1 / 0

    posted, endings = queue.SimpleQueue(), []
    jobs.start(jobs.Job(steps, print, endings.append), posted.put)
    posted.get(timeout=30)()
    assert "ZeroDivisionError" in str(endings[0])
    assert "division by zero" in caplog.text
