"""The LangGraph store, beside LangGraph's own and inside a graph."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph.config import get_store
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore

NAMESPACES = [("users", "ana"), ("users", "Ana"), ("users", "ana", "trips"), ("teams", "ana")]
VALUES = [
    {},
    {"n": 1},
    {"n": 2.5, "food": "soup"},
    {"n": 3, "deep": {"a": [1, None]}},
    {"deep": {"b": ""}, "food": None},
]
FILTERS = [None, {"food": "soup"}, {"n": {"$ne": 1}}, {"deep": {"a": [1, None]}}]


@pytest.fixture
def store(library):
    from lorekeep_client.langgraph import LorekeepStore

    return LorekeepStore()


def test_it_agrees_with_the_store_in_memory(store):
    def seen(one, namespace, key, wanted):
        item = one.get(namespace, key)
        found = one.search(namespace[:2], filter=wanted, limit=100)
        return item and item.value, {(own.namespace, own.key): own.value for own in found}

    reference, choose = InMemoryStore(), random.Random(1).choice
    for _ in range(60):
        place, wanted = (choose(NAMESPACES), choose(["k", "K", "a.b/c"])), choose(FILTERS)
        assert seen(store, *place, wanted) == seen(reference, *place, wanted)
        value = choose([*VALUES, None])
        for one in (store, reference):
            one.delete(*place) if value is None else one.put(*place, value)
    for one in (store, reference):
        for namespace in NAMESPACES:
            one.put(namespace, "last", {"n": 9})
    for options in (
        {},
        {"prefix": ("users", "*")},
        {"suffix": ("ana",)},
        {"max_depth": 1, "offset": 1},
    ):
        assert store.list_namespaces(**options) == reference.list_namespaces(**options)
    assert len(store.search((), filter={"n": {"$gt": 3}}, offset=1)) == 3


def test_writers_that_create_one_item_at_once_leave_one(store):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: store.put(("a",), "key", {"n": number}), range(6)))
    assert len(store.search(("a",))) == 1


def test_an_item_expires_unless_it_is_put_again_for_good(store, library):
    for ttl, has_expiry in ((5, True), (None, False)):
        store.put(("a",), "key", {"n": 1}, ttl=ttl)
        (memory,) = library.Lorekeep().iter_memories(project="langgraph", kind="message")
        assert bool(memory["expires"]) == has_expiry


@pytest.mark.anyio
async def test_a_graph_finds_by_meaning_what_another_thread_saved(store, lorekeep):
    async def answer(state):
        found = await get_store().asearch(
            ("users", "ana"), query=state["messages"][-1].content, limit=1
        )
        return {"messages": [("ai", found[0].value["text"])]}

    for user, key, text in [
        ("ana", "1", "Cannot eat peanuts"),
        ("ana", "2", "Commutes by bicycle"),
        ("bob", "1", "Has a food allergy to shellfish"),
    ]:
        await store.aput(("users", user), key, {"text": text})
    lorekeep.settle()
    graph = (
        StateGraph(MessagesState).add_node(answer).add_edge(START, "answer").compile(store=store)
    )
    state = await graph.ainvoke({"messages": [("user", "any food allergy?")]})
    assert state["messages"][-1].content == "Cannot eat peanuts"


def test_a_users_store_has_only_their_items(store, library):
    client = library.Lorekeep()
    with client.for_user("ana") as own:
        ana, bob = type(store)(own), type(store)(client.for_user("bob"))
    store.put(("prefs",), "theme", {"v": "usual"})
    ana.put(("prefs",), "theme", {"v": "hers"})
    bob.delete(("prefs",), "theme")
    found = [[item.value["v"] for item in one.search(())] for one in (store, ana, bob)]
    assert found == [["usual"], ["hers"], []]


def test_a_key_that_looks_like_a_credential_and_a_long_list_are_kept(store):
    key, value = (
        "https://me:p4ssw0rd@example.com/x",
        {"recently_viewed_products": list(range(9000))},
    )
    store.put(("a",), key, value)
    item = store.get(("a",), key)
    assert (item.key, item.value) == (key, value)
