"""Reads the OpenAPI document from stdin, and writes the generated files."""

import json
import sys

from . import generated

for path, text in generated(json.load(sys.stdin)):
    path.write_text(text, encoding="utf-8")
