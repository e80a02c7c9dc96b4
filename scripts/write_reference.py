"""Write the generated part of the manual: `python scripts/write_reference.py`.

`docs/reference/commands.md` comes from the commands' help, and `docs/reference/python/` from signatures and docstrings.
Griffe reads those from the source, so the pages are the same under every version of Python.
"""

import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import griffe
import typer

from playbench.cli import app

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "docs" / "reference"
NOTICE = "<!-- Written by scripts/write_reference.py from the code. Change the code, and run that again. -->"
WIDTH = 120

MODULES = ["playbench", "playbench.envs", "playbench.hidden_rules", "playbench.lab"]
SUBJECTS = {
    "rules": ("Writing rules", "Game Player Chance param tracked Picture Section nearest cached_jit"),
    "parts": (
        "Cards, dice and boards",
        "Deck Hand PersonalDeck Supply PlayingCard standard_deck Secret Dice Market Track Board text_table",
    ),
    "sheets": ("Spreadsheets", "Workbook Record read_text split_csv"),
    "playing": ("Playing and checking", "run Result start Match Decision check"),
    "balance": ("Balancing", "report tournament compare tune Report"),
    "bots": ("Bots", "learn bot Suggestion Tree PhaseSpace"),
    "environments": (
        "Training environments",
        "gymnasium_env pettingzoo_env pettingzoo_parallel_env hidden_rules_env hidden_rules_vector_env",
    ),
    "hidden-rules": ("Hidden Rules", "load_rules parse_rules load_boards Episode Code Finish simulate"),
    "studies": ("Programs in studies", "run_agent Agent View Guess SurveyQuestion"),
    "errors": ("Errors", "PlaybenchError InputError RulesError IllegalChoiceError EndlessGameError"),
}
"""Each page's title, and the exported names on it in reading order. The classes that those return follow them."""
MADE_BY_PLAYBENCH = {"Match", "Result", "Report", "Decision"}
"""Exported classes whose constructors are not for users."""
INNER_WORKINGS = re.compile(
    r"RuleSet\.(atoms|rows|skipped)|BoardSource\.(?!dealt)|Failure\.(is_lost|place)|Checkup\.lines|Explanation\."
)
"""Members that are not public, of classes that users are only handed."""
LIBRARY_INTERFACE = re.compile(
    r"\w+Env\.(metadata|render_mode|num_envs|(possible_)?agents|\w*(action|observation)_spaces?|reset|step|observe"
    r"|render|close)$"
)
"""Members that Gymnasium and PettingZoo describe. They are listed only where our docstring has something to add."""
STARS = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}
OPERATORS = {
    "__contains__": "{argument} in {thing}",
    "__getitem__": "{thing}[{argument}]",
    "__iter__": "for item in {thing}",
    "__len__": "len({thing})",
}
"""The special methods that are public, as users write them."""


@dataclass
class Reference:
    """The pages, by their paths under `FOLDER`, and the names on them that have no description."""

    pages: dict[str, str] = field(default_factory=dict)
    undescribed: list[str] = field(default_factory=list)

    def add_page(self, path: str, title: str, paragraphs: list[str]) -> None:
        self.pages[path] = "\n\n".join([f"# {title}", NOTICE, *filter(None, paragraphs)]) + "\n"

    def description(self, name: str, text: str | None) -> str:
        """Return the docstring or help `text` without its indentation, and note `name` if there is none."""
        if not text:
            self.undescribed.append(name)
        return inspect.cleandoc(text or "")


def make_reference() -> Reference:
    reference = Reference()
    add_commands(reference)
    PythonPages(reference).add_all()
    return reference


def bullet(text: str) -> str:
    return textwrap.fill(
        " ".join(text.split()),
        WIDTH,
        initial_indent="- ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


# Commands. Typer keeps their classes private, hence `Any`.


def add_commands(reference: Reference) -> None:
    root = typer.main.get_command(app)
    commands = dict(subcommands(root))
    contents = [
        bullet(f"[`{name}`](#{name.replace(' ', '-')}): {as_markdown(first_sentence(command.help))}")
        for name, command in commands.items()
        if " " not in name
    ]
    paragraphs = [
        "`playbench COMMAND --help` prints the same descriptions in a terminal.",
        "\n".join(contents),
        "Without a command, `playbench` takes:",
        parameter_list(reference, "playbench", root),
    ]
    for name, command in commands.items():
        paragraphs += [
            f"{'#' * (1 + len(name.split()))} {name}",
            f"```text\nplaybench {name} {usage(command)}\n```",
            as_markdown(reference.description(f"playbench {name}", command.help)),
            parameter_list(reference, f"playbench {name}", command),
        ]
    reference.add_page("commands.md", "Commands", paragraphs)


def subcommands(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in getattr(group, "commands", {}).items():
        if not command.hidden:
            yield prefix + name, command
            yield from subcommands(command, f"{prefix}{name} ")


def usage(command: Any) -> str:
    words = [
        spelling(one) if one.required else f"[{spelling(one)}]"
        for one in command.params
        if one.required or one.param_type_name == "argument"
    ]
    if any(one.param_type_name == "option" and not one.required for one in command.params):
        words.append("[OPTIONS]")
    return " ".join([*words, "COMMAND"] if hasattr(command, "commands") else words)


def spelling(parameter: Any) -> str:
    """Return a parameter as it is typed, such as `GAME` or `--games N`."""
    value: str = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return re.sub(r"^\[(.*)\]", r"\1", value)
    flags = ", ".join(parameter.opts + parameter.secondary_opts)
    return flags if parameter.is_flag else f"{flags} {value}"


def parameter_list(reference: Reference, name: str, command: Any) -> str:
    bullets = []
    for one in sorted(command.params, key=lambda one: one.param_type_name):
        if one.hidden:
            continue
        text = as_markdown(reference.description(f"{name} {spelling(one)}", one.help))
        default = one.show_default if isinstance(one.show_default, str) else one.default
        if one.show_default and default not in (None, "") and not isinstance(default, bool):
            text += f" Default: `{default:g}`." if isinstance(default, float) else f" Default: `{default}`."
        if one.envvar:
            text += f" Environment variable: `{one.envvar}`."
        bullets.append(bullet(f"`{spelling(one)}`: {text}"))
    return "\n".join(bullets)


def as_markdown(text: str) -> str:
    """Return help with its options set as code, and with the signs escaped that Markdown would take for markup."""
    pieces = re.split(r"(`[^`]*`)", text.replace("\\[", "["))
    for at in range(0, len(pieces), 2):
        escaped = re.sub(r"[*\[]", r"\\\g<0>", pieces[at]).replace("<", "&lt;")
        pieces[at] = re.sub(r"(?<![\w-])--[a-z][\w-]*", r"`\g<0>`", escaped)
    return "".join(pieces)


def first_sentence(text: str | None) -> str:
    return re.split(r"(?<=[^.]\.)\s", (text or "").strip())[0]


# The Python interface.


class PythonPages:
    """Writes a page for each of `SUBJECTS`, and their index."""

    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.package = griffe.load("playbench", search_paths=[ROOT / "src"], allow_inspection=False)
        self.homes = {name: module for module in MODULES for name in import_module(module).__all__}
        self.met = {self.find(f"{module}.{name}").path for name, module in self.homes.items()}

    def find(self, path: str) -> Any:
        found = self.package.modules_collection[path]
        return found.final_target if found.is_alias else found

    def add_all(self) -> None:
        placed = {name for _, names in SUBJECTS.values() for name in names.split()}
        if unplaced := sorted(self.homes.keys() ^ placed):
            raise SystemExit(f"SUBJECTS in {__file__} and the exported names differ by: {', '.join(unplaced)}.")
        index = [
            f"The public interface is what {', '.join(f'`{name}`' for name in MODULES[:-1])} and `{MODULES[-1]}` "
            "export,\nand the objects that those return. Submodules, and names that begin with `_`, may change."
        ]
        for page, (title, names) in SUBJECTS.items():
            exported = [self.find(f"{self.homes[name]}.{name}") for name in names.split()]
            things = [thing for one in exported for thing in self.with_returned_classes(one)]
            self.reference.add_page(f"python/{page}.md", title, [text for one in things for text in self.entry(one)])
            index += [f"## {title}", "\n".join(self.index_line(page, one) for one in exported)]
        self.reference.add_page("python/index.md", "Python interface", index)

    def index_line(self, page: str, thing: Any) -> str:
        anchor = f"{'class-' if thing.is_class else ''}{thing.name.lower()}"
        return bullet(f"[`{thing.name}`]({page}.md#{anchor}): {first_sentence(docstring(thing))}")

    def with_returned_classes(self, thing: Any) -> Iterator[Any]:
        """Yield `thing`, and then each class of ours that it leads to and that no page has yet."""
        yield thing
        for member in public_members(thing) if thing.is_class else [thing]:
            for _, kind in self.words_of(member.annotation):
                if kind is not None and kind.is_class and kind.path not in self.met:
                    self.met.add(kind.path)
                    yield from self.with_returned_classes(kind)

    def words_of(self, expression: griffe.Expr | str | None) -> Iterator[tuple[str, Any]]:
        """Yield each word of an expression, and the thing of ours that it names, or else None.

        Type aliases and constants are not public, so they give way to what they stand for.
        """
        for word in expression.iterate(flat=True) if isinstance(expression, griffe.Expr) else [expression or ""]:
            path = word.canonical_path if isinstance(word, griffe.ExprName) else ""
            thing = self.find(path) if path.startswith("playbench.") else None
            if thing is not None and thing.is_attribute and thing.parent.is_module and is_literal(thing.value):
                yield from self.words_of(thing.value)
            else:
                yield str(word), thing

    def spelt_out(self, expression: griffe.Expr | str | None) -> str:
        return "".join(word for word, _ in self.words_of(expression))

    def entry(self, thing: Any) -> Iterator[str]:
        is_exported = thing.name in self.homes and self.find(f"{self.homes[thing.name]}.{thing.name}") is thing
        name = f"{self.homes[thing.name]}.{thing.name}" if is_exported else thing.name
        yield f"## {'class ' if thing.is_class else ''}`{thing.name}`"
        if thing.is_function:
            yield self.signature(name, thing)
        elif is_exported and "__init__" in thing.members and thing.name not in MADE_BY_PLAYBENCH:
            yield self.signature(name, thing["__init__"])
        elif is_exported:
            bases = [str(base) for base in thing.bases if str(base).endswith(("Error", "Exception", "Enum"))]
            yield f"```py\nclass {name}{''.join(f'({base})' for base in bases)}\n```"
        yield self.reference.description(name, docstring(thing))
        if thing.is_class:
            members = public_members(thing)
            bullets = [self.attribute(thing, member) for member in members if member.is_attribute]
            yield "\n".join(bullets + [self.operator(thing, member) for member in members if member.name in OPERATORS])
            for method in (member for member in members if member.is_function and member.name not in OPERATORS):
                yield f"### `{thing.name}.{method.name}`"
                yield self.signature(method.name, method)
                yield self.reference.description(f"{thing.name}.{method.name}", docstring(method))

    def attribute(self, owner: Any, member: Any) -> str:
        kind = re.sub(r"^ClassVar\[(.*)\]$", r"\1", self.spelt_out(member.annotation))
        declared = member.name + (f": {kind}" if kind else "")
        if "class-attribute" in member.labels and is_literal(member.value):
            declared += f" = {self.spelt_out(member.value)}"
        if not member.docstring and f"`{member.name}`" in docstring(owner):  # the class's docstring describes it
            return bullet(f"`{declared}`")
        return bullet(f"`{declared}`: {self.reference.description(f'{owner.name}.{member.name}', docstring(member))}")

    def operator(self, owner: Any, method: Any) -> str:
        thing, argument = re.sub(r"\B(?=[A-Z])", "_", owner.name).lower(), [*method.parameters][-1].name
        written = OPERATORS[method.name].format(thing=thing, argument=argument)
        return bullet(f"`{written}`: {self.reference.description(f'{owner.name}.{method.name}', docstring(method))}")

    def signature(self, name: str, function: Any) -> str:
        """Return a block of code with the signature: on one line if it fits, and otherwise a parameter to a line."""
        words: list[str] = []
        for one in function.parameters:
            if one.name in ("self", "cls") or one.name.startswith("_"):
                continue
            stars = STARS.get(one.kind, "")
            if one.kind is griffe.ParameterKind.keyword_only and not any(word.startswith("*") for word in words):
                words.append("*")
            annotation = f": {self.spelt_out(one.annotation)}" if one.annotation else ""
            default = "" if stars or one.default is None else f" = {self.spelt_out(one.default)}"
            words.append(f"{stars}{one.name}{annotation}{default}")
        returns = f" -> {self.spelt_out(function.returns)}" if function.returns and function.name != "__init__" else ""
        text = f"{name}({', '.join(words)}){returns}"
        if len(text) > 80:
            text = "\n".join([f"{name}(", *(f"    {word}," for word in words), f"){returns}"])
        decorators = "".join(f"@{label}\n" for label in ("classmethod", "staticmethod") if label in function.labels)
        return f"```py\n{decorators}{text}\n```"


def public_members(kind: Any) -> list[Any]:
    """Return a class's public attributes and methods in the order of the source, and then those that it inherits."""
    members = kind.members | {name: one for name, one in kind.inherited_members.items() if name not in kind.members}
    return [
        member
        for name, member in members.items()
        if (not name.startswith("_") or name in OPERATORS)
        and not INNER_WORKINGS.match(f"{kind.name}.{name}")
        and (member.docstring or not LIBRARY_INTERFACE.match(f"{kind.name}.{name}"))
    ]


def docstring(thing: Any) -> str:
    return str(thing.docstring.value) if thing.docstring else ""


def is_literal(value: object) -> bool:
    """Return whether there is a value, and it is written without a call."""
    return value is not None and not re.search(r"\w\(", str(value))


def main() -> None:
    reference = make_reference()
    for stale in FOLDER.glob("python/*.md"):
        stale.unlink()
    for path, text in reference.pages.items():
        (FOLDER / path).write_text(text, encoding="utf-8", newline="\n")
    print(f"Wrote {len(reference.pages)} pages in {FOLDER}.")
    if reference.undescribed:
        print(f"These have no docstring or help: {', '.join(reference.undescribed)}.")


if __name__ == "__main__":
    main()
