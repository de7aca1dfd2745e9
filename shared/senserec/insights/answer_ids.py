"""An answer's id says where it was counted, under a signature. So no answer need be stored."""

import random
import struct
from hashlib import blake2b
from hmac import compare_digest
from typing import NamedTuple

from xxhash import xxh32_intdigest

DAY_SECONDS = 86_400
_PLACE = struct.Struct(">HIBI")  # day, placement, and the cohort's high byte and low bytes
_RANDOM_BYTES, _SIGNATURE_BYTES = 7, 6


class Origin(NamedTuple):
    day: int  # since 1970, in UTC
    placement: int  # see `placement_key`
    cohort: int


def placement_key(name: str) -> int:
    return xxh32_intdigest(name.encode())


def _signed(secret: str, content: bytes) -> str:
    signature = blake2b(content, digest_size=_SIGNATURE_BYTES, key=secret.encode())
    return content.hex() + signature.hexdigest()


def new_id(secret: str, day: int, placement: str, cohort: int) -> str:
    place = _PLACE.pack(day, placement_key(placement), *divmod(cohort, 1 << 32))
    return _signed(secret, place + random.randbytes(_RANDOM_BYTES))


def origin_of(secret: str, answer: str) -> Origin | None:
    """None unless it is, letter for letter, an id that was made with this secret."""
    try:
        content = bytes.fromhex(answer[: 2 * (_PLACE.size + _RANDOM_BYTES)])
        day, placement, high, low = _PLACE.unpack_from(content)
    except (ValueError, struct.error):
        return None
    is_ours = compare_digest(_signed(secret, content).encode(), answer.encode())
    return Origin(day, placement, high << 32 | low) if is_ours else None


def lowest_id(day: int) -> str:
    """Ids sort by day."""
    return f"{day:04x}"
