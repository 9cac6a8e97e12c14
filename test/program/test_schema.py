"""doc/scenario.schema.json has the keys and choices that the reader has, and no others."""

import json
import re

import jsonschema

from support import EXAMPLES, ROOT, ProgramTest

SCHEMA = json.loads((ROOT / "doc/scenario.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
UNKNOWN = "zzzzzzzz"


def fits(value, schema):
    return jsonschema.Draft7Validator({**schema, "definitions": SCHEMA["definitions"]}
                                      ).is_valid(value)


def walk(value, schema, path):
    """Yields each part of the schema that applies to a value or to anything in it."""
    if schema is True:
        return
    yield schema, path, value
    if "$ref" in schema:
        yield from walk(value, SCHEMA["definitions"][schema["$ref"].split("/")[-1]], path)
    for part in schema.get("allOf", []) + schema.get("anyOf", []):
        if fits(value, part.get("if", part)):
            yield from walk(value, part.get("then", part), path)
    for key, part in schema.get("properties", {}).items():
        if key in value:
            yield from walk(value[key], part, [*path, key])
    for i, item in enumerate(value if "items" in schema else []):
        yield from walk(item, schema["items"], [*path, str(i)])


def get_names(schema):
    if schema.get("additionalProperties") is False:
        return set(schema["properties"])
    return set() if 0 in schema.get("enum", [0]) else set(schema["enum"])


def list_parts(schema):
    if isinstance(schema, dict) and get_names(schema):
        yield schema
    for part in schema.values() if isinstance(schema, dict) else schema:
        if isinstance(part, (dict, list)):
            yield from list_parts(part)


class Schema(ProgramTest):
    def ask_reader(self, key):
        message = self.simulate("--scenario=results/scenario.json", f"--set={key}={UNKNOWN}",
                                "--out=unused", status=2).stderr
        return set(re.search("[Tt]he choices are (.*)", message)[1].split(", "))

    def test_the_examples_fit_and_the_reader_offers_the_same_names(self):
        jsonschema.Draft7Validator.check_schema(SCHEMA)
        offered = {id(part): set() for part in list_parts(SCHEMA)}
        asked = set()
        for example in sorted(EXAMPLES.glob("*.json")):
            VALIDATOR.validate(json.loads(re.sub("//.*", "", example.read_text())))
            self.simulate(f"--scenario={example}", "--set=stop=0s", status=3)
            scenario = json.loads((self.folder / "results/scenario.json").read_text())
            VALIDATOR.validate(scenario)
            values = {tuple(path): value for _, path, value in walk(scenario, SCHEMA, [])}
            for part, path, value in walk(scenario, SCHEMA, []):
                # What the reader offers depends on an object's other keys, and on the collective.
                case = (id(part), *value) if isinstance(value, dict) else (
                    id(part), values.get((*path[:-1], "collective")))
                if id(part) in offered and case not in asked:
                    asked.add(case)
                    keys = [*path, UNKNOWN] if isinstance(value, dict) else path
                    offered[id(part)] |= self.ask_reader(".".join(keys))
        for part in list_parts(SCHEMA):
            self.assertEqual(get_names(part), offered[id(part)])

    def test_slips_are_caught(self):
        star = {"kind": "star", "hosts": 2}
        for wrong in ({"topology": {**star, "k": 4}}, {"topology": {**star, "rate": "100"}},
                      {"topology": star, "congestionControl": "dcqn"}, {"topology": star, "x": 1}):
            self.assertFalse(VALIDATOR.is_valid(wrong), wrong)
