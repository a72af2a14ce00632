"""Keeps a memory for each user. Run `lorekeep start`, and then `python example.py`."""

from lorekeep_client import Lorekeep

memory = Lorekeep()
memory.for_user("ana").remember("Prefers a window seat", kind="preference")
memory.for_user("bob").remember("Prefers an aisle seat", kind="preference")
for hit in memory.for_user("ana").recall("which seat should I book")["hits"]:
    print(hit["excerpt"])
