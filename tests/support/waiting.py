import time


def wait_for(condition, *, seconds=90):
    """Return the condition's first true result. The limit only ends a test that would otherwise hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(0.05)
    return result
