"""The scheduler that tables, notices and the lab share."""

import threading

from support import wait_until

from playbench.server.scheduler import Scheduler


def test_an_item_runs_once_at_a_time_while_others_fail_and_are_retried(caplog):
    calls, released = [], threading.Event()

    def run(key):
        calls.append(key)
        if key == "failing":
            raise ValueError("out of order")
        released.wait()

    scheduler = Scheduler("test", lambda: [("blocked", 0), ("failing", 0), ("later", 60)], run, 0.01, max_threads=3)
    scheduler.start()
    try:
        wait_until(lambda: calls.count("failing") >= 3 and "blocked" in calls)
        assert (calls.count("blocked"), calls.count("later")) == (1, 0)
    finally:
        released.set()
        scheduler.stop()
    assert "out of order" in caplog.text
