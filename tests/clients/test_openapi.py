"""schemathesis, against the document that the server publishes."""

import subprocess

import httpx2

# The API reads arguments more leniently than a schema can say, and refuses some that only the
# store can know to be wrong.
NOT_PROMISED = "negative_data_rejection,positive_data_acceptance"


def test_no_request_gets_a_5xx_or_an_undocumented_reply(lorekeep, tmp_path):
    url, headers = lorekeep.start()
    lorekeep.settle()
    with httpx2.Client(base_url=f"{url}/api/v1", headers=headers, trust_env=False) as api:

        def post(path, **arguments):
            return api.post(path, json=arguments).raise_for_status().json()

        ids = [post("/memories", content=f"The port is {n}", project="shop")["id"] for n in (1, 2)]
        post("/graph", **{"from": "cart", "relation": "calls", "to": "ledger"})
        session = post("/sessions/end", summary="Done", handoff="Go on", project="shop")["id"]
        post("/tokens", name="spare")

    # Without real ids, most routes would only ever be seen to answer 404.
    known = {"id": ids, "project": ["shop"], "entity": ["cart"], "session": [session]}
    known |= {"conflict": [1], "name": ["spare"]}
    dictionaries = "".join(f"[dictionaries.{k}]\nvalues = {v!r}\n" for k, v in known.items())
    uses = "".join(f'"path.{k}" = {{ dictionary = "{k}", probability = 0.6 }}\n' for k in known)
    (tmp_path / "schemathesis.toml").write_text(f"{dictionaries}[parameters]\n{uses}")

    run = subprocess.run(
        [
            "schemathesis",
            "run",
            f"{url}/api/v1/openapi.json",
            f"--header=Authorization: {headers['Authorization']}",
            "--checks=all",
            f"--exclude-checks={NOT_PROMISED}",
            "--seed=1",
            "--max-examples=25",
            "--no-color",
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Authentication failed" not in run.stdout
