"""TypeScript: JavaScript with types, and string enums as constants."""

from dataclasses import replace

import tree_sitter_typescript

from linestamp_symbols.languages import javascript
from linestamp_symbols.source.roles import assignments, definitions, flow

LANGUAGE = replace(
    javascript.LANGUAGE,
    name="typescript",
    grammar=tree_sitter_typescript.language_typescript,
    roles={
        **javascript.LANGUAGE.roles,
        "type_annotation interface_declaration type_alias_declaration": flow.ignore,
        "as_expression satisfies_expression non_null_expression": flow.part(0),
        "public_field_definition": assignments.assign("name", "value"),
        "enum_declaration": definitions.container(),
        "enum_assignment": assignments.assign("name", "value", constant=True),
    },
)
