"""TypeScript with JSX, which has a grammar of its own."""

from dataclasses import replace

import tree_sitter_typescript

from linestamp_symbols.languages import typescript

LANGUAGE = replace(typescript.LANGUAGE, grammar=tree_sitter_typescript.language_tsx)
