"""Past a limit, the refusal names it and takes little memory."""

import os
import struct
import subprocess

import pytest
from programs import BLOCK, command

LAUGHS = "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))
WITH_STL = BLOCK.replace("sphere: {center: [1.6, 2.4, -2.9], radius: 0.35}", "stl: {file: a.stl}")

CASES = {
    "file size": (BLOCK + "#" * 1_000_000, "1 MB at most"),
    "nesting": ("a: " + "[" * 50_000, "nested 32 deep"),
    "nesting by dashes": ("a:\n" + "- " * 400_000, "nested 32 deep"),
    "values": ("a: [" + "1," * 400_000 + "]", "100000 values"),
    "aliases": ("a0: &a0 1\n" + LAUGHS, "100000 values"),
    "long aliases": (f"a0: &a0 {'x' * 900_000}\n" + LAUGHS, "20 MB"),
    "expression": (BLOCK.replace("5*z", "z+" * 5000 + "1"), "10000"),
    "parentheses": (BLOCK.replace("5*z", "(" * 4000), "200"),
    "triangles": (WITH_STL, "20000000"),
    "cells": (BLOCK.replace("[13, 10, 9]", "[2e9, 1, 1]"), "at most"),
}


def refusal_and_peak_bytes(case):
    line = command("cartwright-heat", case, "--check")
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as job:
        message = job.stderr.read()
        _, status, usage = os.wait4(job.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 2
    return message, usage.ru_maxrss * 1024


@pytest.mark.parametrize("name", CASES)
def test_limit(tmp_path, name):
    with (tmp_path / "a.stl").open("wb") as file:  # it takes no room on the disk
        file.write(bytes(80) + struct.pack("<I", 20_000_001))
        file.truncate(84 + 50 * 20_000_001)
    text, limit = CASES[name]
    (tmp_path / "case.yaml").write_text(text)
    message, peak = refusal_and_peak_bytes(tmp_path / "case.yaml")
    assert limit in message
    assert len(message) < 1000
    assert peak < refusal_and_peak_bytes(tmp_path / "absent.yaml")[1] + 300e6
