#!/usr/bin/env python3
"""Print the distinct numeric expressions of a resource pack's animations, sorted, as a workload."""

import json
import re
import sys
from pathlib import Path

from native import Transpiler

STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.S)


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


def is_numeric(source):
    """Whether every peer can take it, and it is more than a plain number."""
    try:
        Transpiler(source, {}).run()
    except (SystemExit, IndexError):
        return False
    return not re.fullmatch(r"\s*-?[\d.]+f?\s*", source)


def main(pack):
    found = set()
    for path in sorted(Path(pack, "animations").rglob("*.json")):
        text = STRING_OR_COMMENT.sub(lambda match: match[1] or "", path.read_text(encoding="utf-8-sig"))
        found.update(filter(is_numeric, strings(json.loads(text, strict=False))))
    for source in sorted(found):
        print(json.dumps({"expr": source}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: extract.py PACK > workload.jsonl")
    main(sys.argv[1])
