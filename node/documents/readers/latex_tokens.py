"""LaTeX source as a stream of tokens, into which macro bodies can be pushed back."""

import re

from node.documents.document import UnreadableDocument
from node.documents.limits import MAX_MACRO_TOKENS

_TOKEN = re.compile(
    r"""
    %[^\n]*+(?:\n[ \t]*+(?!\n))?
    | (?P<verbatim>\\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|alltt|comment)\}
        .*?(?:\\end\{(?P=name)\}|\Z))
    | \\verb\*?(?P<bar>[^a-zA-Z\s])[^\n]{0,200}?(?P=bar)
    | \\(?:url|href)\{[^{}\n]{0,2000}+\}
    | \\[a-zA-Z@]++\*? | \\. | \#\d | \s++ | \$\$? | [^\\{}\[\]$&%\#\s~^_]++ | .
    """,
    re.VERBOSE | re.DOTALL,
)
PARAGRAPH_END = "\\par"


class Tokens:
    def __init__(self, source: str) -> None:
        tokens = [match[0] for match in _TOKEN.finditer(source) if match[0][0] != "%"]
        self._stack = [
            token if not token.isspace() else PARAGRAPH_END if token.count("\n") > 1 else " "
            for token in reversed(tokens)
        ]
        # Arguments are read again as they are pushed back, so honest documents need some of this too.
        self._allowance = min(MAX_MACRO_TOKENS, 100_000 + 50 * len(tokens)) + 3 * len(tokens)

    def take(self) -> str:
        """The next token, or "" at the end."""
        return self._stack.pop() if self._stack else ""

    def peek(self) -> str:
        return self._stack[-1] if self._stack else ""

    def push(self, tokens: list[str]) -> None:
        self._allowance -= len(tokens) + 1
        if self._allowance < 0:
            raise UnreadableDocument("LaTeX macros or groups expand without end")
        self._stack.extend(reversed(tokens))

    def skip_spaces(self) -> None:
        while self.peek() == " ":
            self.take()

    def argument(self) -> list[str]:
        self.skip_spaces()
        if self.peek() in ("}", ""):
            return []
        token = self.take()
        if token == "{":
            return self.until("}")
        if token[0] not in "\\#" and len(token) > 1:
            self.push([token[1:]])
            return [token[0]]
        return [token]

    def option(self) -> list[str] | None:
        if self.peek() != "[":
            return None
        self.take()
        return self.until("]", PARAGRAPH_END)

    def until(self, *ends: str) -> list[str]:
        """The tokens before the first of `ends` that lies outside braces."""
        tokens, depth = [], 0
        while (token := self.take()) and (depth > 0 or token not in ends):
            depth += (token == "{") - (token == "}")
            tokens.append(token)
        return tokens
