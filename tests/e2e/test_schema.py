"""The JSON Schema and the reader agree on a shared set of good and bad matrix files."""

import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "tests/unit/matrix/examples"
SCHEMA = json.loads((ROOT / "schemas/matrix.schema.json").read_text())
GOOD = sorted((EXAMPLES / "good").iterdir())
BAD = (EXAMPLES / "bad.yaml").read_text().split("---\n")[1:]


def expected_message(text):
    return text.splitlines()[0].removeprefix("# ")


def schema_errors(text):
    # An editor sees keys such as 12.9 as text, as a trip through JSON makes them.
    document = json.loads(json.dumps(yaml.safe_load(text)))
    return [error.message for error in jsonschema.Draft7Validator(SCHEMA).iter_errors(document)]


def plan(folder, text):
    (folder / "matrix.yaml").write_text(text)
    command = [os.environ["CUSWEEP"], "plan", "matrix.yaml", "--format", "json"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_schema_is_valid():
    assert jsonschema.Draft7Validator(jsonschema.Draft7Validator.META_SCHEMA).is_valid(SCHEMA)


@pytest.mark.parametrize("path", GOOD, ids=lambda path: path.name)
def test_both_accept(path, tmp_path):
    assert schema_errors(path.read_text()) == []
    done = plan(tmp_path, path.read_text())
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["cells"]


@pytest.mark.parametrize("text", BAD, ids=expected_message)
def test_both_refuse(text, tmp_path):
    assert schema_errors(text)
    done = plan(tmp_path, text)
    assert done.returncode == 2
    assert re.search(r"matrix\.yaml:\d+:\d+: ", done.stderr)
    assert expected_message(text) in done.stderr


def test_the_schema_accepts_the_ready_matrices():
    paths = sorted((ROOT / "matrices").glob("*.yaml"))
    assert paths
    assert {path.name: schema_errors(path.read_text()) for path in paths} == {
        path.name: [] for path in paths
    }


def test_the_manual_starts_with_a_valid_file(tmp_path):
    text = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/matrix.md").read_text(), re.DOTALL)[1]
    assert schema_errors(text) == []
    assert plan(tmp_path, text).returncode == 0


def schema_keys(rule):
    """The keys of the mapping that a rule of the schema allows, each with its own rule."""
    if "$ref" in rule:
        return schema_keys(SCHEMA["definitions"][rule["$ref"].rpartition("/")[2]])
    parts = [schema_keys(part) for part in rule.get("anyOf", []) + rule.get("allOf", [])]
    return {key: inner for keys in [rule.get("properties", {}), *parts] for key, inner in keys.items()}


def closed_mappings(rule=SCHEMA, path=()):
    """Each mapping with a fixed set of keys, by its path. The others have axes for keys."""
    keys = schema_keys(rule)
    if keys and path not in [("matrix",), ("require",), ("allow-failure",)]:
        yield path, set(keys)
        for key, inner in keys.items():
            yield from closed_mappings(inner, (*path, key))


@pytest.mark.parametrize("path, keys", list(closed_mappings()), ids=lambda value: ".".join(value) if isinstance(value, tuple) else "")
def test_the_schema_and_the_manual_have_every_key_of_the_reader(path, keys, tmp_path):
    stranger = {"zzzzzzzzzzzz": 1}
    for key in reversed(path):
        stranger = {key: stranger}
    done = plan(tmp_path, json.dumps({"source": ".", "matrix": {"gcc": 12, "cuda": 12, "gencode": 80}, **stranger}))
    assert set(done.stderr.strip().partition("the choices are ")[2].split(", ")) == keys

    manual = (ROOT / "docs/matrix.md").read_text()
    row = "".join(re.findall(rf"^\| `{re.escape('.'.join(path))}` \|.*", manual, re.MULTILINE))
    in_words = manual if path in [(), ("toolchains",)] else row
    assert [key for key in keys if not re.search(rf"^\| `{re.escape('.'.join([*path, key]))}[`.]", manual, re.MULTILINE)
            and f"`{key}`" not in in_words] == []
