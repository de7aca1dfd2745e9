import logging

from senserec.runtime import logs


def given(moments, level=logging.WARNING):
    """The moments at which a message gets through, if it comes at each, and for another job."""
    once, passed = logs._Once(), []
    for moment in moments:
        record = logging.LogRecord("senserec", level, "", 0, "The database is away.", (), None)
        record.created, context = 1e9 + moment, logs.current_job.set(str(moment))
        passed += [moment] * once.filter(record)
        logs.current_job.reset(context)
    return passed


def test_an_outage_of_an_hour_logs_a_few_lines_and_the_next_is_told_at_once():
    assert given([*range(3_600), 3_800]) == [0, 60, 300, 1_260, 3_800]


def test_each_job_that_fails_is_told_of():
    assert given(range(3), logging.ERROR) == [0, 1, 2]
