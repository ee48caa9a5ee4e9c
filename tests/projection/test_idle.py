import threading

from rawikid.projection.idle import IdleTimer


def test_a_short_timer_rings_before_a_long_one_and_after_one_that_fails():
    rung, done = [], threading.Event()
    long = IdleTimer(3600, lambda: rung.append("long"))
    cancelled = IdleTimer(0.5, lambda: rung.append("cancelled"))
    for timer in (long, cancelled, IdleTimer(0, lambda: 1 / 0), IdleTimer(0.6, done.set)):
        timer.touch()
    cancelled.cancel()
    assert done.wait(60)
    long.cancel()
    assert rung == []
