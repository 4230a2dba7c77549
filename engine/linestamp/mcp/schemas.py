"""JSON schemas of the tools, with every reference written out: not all clients follow `$ref`."""

from typing import Any, get_args, get_type_hints

import msgspec

from linestamp.insight.envelope import Failure
from linestamp.insight.signature import Tool, input_type

_ENVIRONMENT = {"type": "string", "description": "An [environments.NAME] table of the server's settings."}


def input_schema(tool: Tool) -> dict[str, Any]:
    schema = _schema(input_type(tool))
    for argument in schema["properties"].values():
        # An argument is left out rather than null, and a time is best given as text.
        kinds = [kind for kind in argument.pop("anyOf", []) if kind != {"type": "null"}]
        argument.update(kinds[0] if len(kinds) == 1 else {"anyOf": kinds} if kinds else {})
        if "enum" in argument:
            argument["type"] = "string"
        if argument.get("default", True) is None:
            del argument["default"]
    schema["properties"]["environment"] = _ENVIRONMENT
    return schema | {"additionalProperties": False}


def output_schema(tool: Tool) -> dict[str, Any]:
    returned = get_type_hints(tool)["return"]
    schema = _schema(returned)
    refusal = _schema(Failure)
    refusal["properties"]["status"] = {"enum": ["error", "not_configured"]}
    schema["properties"]["data"] = {"anyOf": [_schema(get_args(returned)[0]), refusal]}
    return schema


def _schema(kind: Any) -> dict[str, Any]:
    (root,), components = msgspec.json.schema_components([kind], ref_template="{name}")

    def written_out(node: Any) -> Any:
        if isinstance(node, list):
            return [written_out(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            node = {key: value for key, value in components[node["$ref"]].items() if key != "title"}
        return {key: written_out(value) for key, value in node.items()}

    schema: dict[str, Any] = written_out(root)
    return schema
