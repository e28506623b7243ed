"""The few parts of WebAssembly's binary format that the kernel writes.

An instruction's operands come before it, so an expression is its parts' bytes joined together.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

PAGE_BYTES = 65536


@lru_cache(maxsize=8192)
def number(value: int) -> bytes:
    """LEB128. The signed form is a valid unsigned one too, so one encoder serves both."""
    low, rest = value & 0x7F, value >> 7
    if rest == (-1 if low & 0x40 else 0):
        return bytes([low])
    return bytes([low | 0x80]) + number(rest)


def _simd(code: int) -> bytes:
    return b"\xfd" + number(code)


# Instructions on pairs of float64 lanes, or on their bits, by numpy's name where it has one.
LANES = {
    name: _simd(code)
    for name, code in {
        "add": 0xF0,
        "subtract": 0xF1,
        "multiply": 0xF2,
        "divide": 0xF3,
        "minimum": 0xF6,  # these two keep a NaN in their first operand, and are one machine instruction
        "maximum": 0xF7,
        "absolute": 0xEC,
        "negative": 0xED,
        "sqrt": 0xEF,
        "ceil": 0x74,
        "floor": 0x75,
        "rint": 0x94,
        "equal": 0x47,
        "not_equal": 0x48,
        "less": 0x49,
        "greater": 0x4A,
        "less_equal": 0x4B,
        "greater_equal": 0x4C,
        "invert": 0x4D,
        "bitwise_and": 0x4E,
        "bitwise_or": 0x50,
        "select": 0x52,
        "shift_left": 0xCB,
        "shift_right": 0xCD,
    }.items()
}

I32_ADD, I32_MUL, I32_EQUAL, I32_BELOW = b"\x6a", b"\x6c", b"\x46", b"\x49"


def i32(value: int) -> bytes:
    return b"\x41" + number(value)


def get(local: int) -> bytes:
    return b"\x20" + number(local)


def put(local: int, value: bytes) -> bytes:
    return value + b"\x21" + number(local)


def increase(local: int, amount: int) -> bytes:
    return put(local, get(local) + i32(amount) + I32_ADD)


def call(function: int) -> bytes:
    return b"\x10" + number(function)


def when(condition: bytes, then: bytes, otherwise: bytes = b"") -> bytes:
    return condition + b"\x04\x40" + then + b"\x05" + otherwise + b"\x0b"


def repeat(body: bytes, while_true: bytes) -> bytes:
    """A loop that runs at least once."""
    return b"\x03\x40" + body + while_true + b"\x0d\x00\x0b"


def copy(to: bytes, source: bytes, size: int) -> bytes:
    return to + source + i32(size) + b"\xfc\x0a\x00\x00"


def load_i32(base: bytes, offset: int) -> bytes:
    return base + b"\x28\x02" + number(offset)


def load_pair(base: bytes, offset: int) -> bytes:
    return base + b"\xfd\x00\x03" + number(offset)


def load_both(base: bytes, offset: int) -> bytes:
    """One float64 into both lanes."""
    return base + b"\xfd\x0a\x03" + number(offset)


def load_second(base: bytes, offset: int, pair: bytes) -> bytes:
    """A pair with its second lane replaced from memory."""
    return base + pair + b"\xfd\x57\x03" + number(offset) + b"\x01"


def store_pair(base: bytes, offset: int, pair: bytes) -> bytes:
    return base + pair + b"\xfd\x0b\x03" + number(offset)


def store_first(base: bytes, offset: int, pair: bytes) -> bytes:
    return base + pair + b"\xfd\x5b\x03" + number(offset) + b"\x00"


ARGUMENTS = 4  # every function takes four i32 values and returns one
INTEGERS = 8  # locals below this are i32, the arguments first; the rest are pairs of lanes


@dataclass(frozen=True)
class Function:
    code: bytes
    locals: int = INTEGERS


def _listed(items: Sequence[bytes]) -> bytes:
    return number(len(items)) + b"".join(items)


def _sized(content: bytes) -> bytes:
    return number(len(content)) + content


def module(functions: Sequence[Function], exports: Mapping[str, int], memory_bytes: int) -> bytes:
    """A module that imports nothing, and exports its memory and some of its functions."""
    pages = number(-(-memory_bytes // PAGE_BYTES))
    named = [_sized(name.encode()) + b"\x00" + number(index) for name, index in exports.items()]
    bodies = [
        _listed([number(INTEGERS - ARGUMENTS) + b"\x7f", number(f.locals - INTEGERS) + b"\x7b"])
        + f.code
        + b"\x0b"
        for f in functions
    ]
    sections = {
        1: [b"\x60" + _listed([b"\x7f"] * ARGUMENTS) + _listed([b"\x7f"])],
        3: [b"\x00"] * len(functions),
        5: [b"\x01" + pages + pages],
        7: [_sized(b"memory") + b"\x02\x00", *named],
        10: [_sized(body) for body in bodies],
    }
    return b"\0asm\1\0\0\0" + b"".join(bytes([kind]) + _sized(_listed(s)) for kind, s in sections.items())
