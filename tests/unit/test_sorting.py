import pytest
from hypothesis import given
from hypothesis import strategies as st

from senserec import sorting

USERS = st.lists(st.lists(st.text("aé", max_size=2), max_size=6), max_size=6)


@given(USERS, st.integers(1, 9), st.sampled_from([8, 1_000]), st.integers(1, 9))
def test_batches_hold_each_row_once_and_neighbouring_users(blocks, rows, size, run):
    ordered, users = sorting.SortedByUser(rows, size), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sorting, "RUN_ROWS", run)
        for block in blocks:
            numbers = range(len(users), len(users) + len(block))
            ordered.add(block, numbers, [b"%d," % number for number in numbers])
            users += block
    expected = sorted(range(len(users)), key=users.__getitem__)
    for numbers, packed in ordered.batches():
        assert packed == b"".join(b"%d," % number for number in numbers)
        assert 0 < len(numbers) <= rows and len(packed) <= size + 3
        assert sorted(numbers, key=users.__getitem__) == expected[: len(numbers)]
        del expected[: len(numbers)]
        # A repeat that went in a later request would be taken for the same event, sent again.
        own = {users[number] for number in numbers}
        assert len(own) == 1 or not own & {users[number] for number in expected}
    assert not expected
