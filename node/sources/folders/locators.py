"""File names as text that can be stored. Bytes that are not UTF-8 become U+F780 to U+F7FF, reversibly."""

import os
import re

_STAND_INS = 0xF700
_ODD = re.compile("[\udc80-\udcff\uf780-\uf7ff]")
_STOOD_IN = re.compile("[\uf780-\uf7ff]+")


def locator_of(path: str) -> str:
    if path.isascii():
        return path
    return _ODD.sub(
        lambda odd: "".join(chr(_STAND_INS + byte) for byte in odd[0].encode(errors="surrogateescape")), path
    )


def path_of(locator: str) -> str:
    if locator.isascii():
        return locator
    return _STOOD_IN.sub(lambda run: os.fsdecode(bytes(ord(c) - _STAND_INS for c in run[0])), locator)
