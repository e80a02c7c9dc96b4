"""Reading the public surface off the code. Each function yields things by name, with the parts that each has."""

import ast
import enum
import importlib
import inspect
import json
import re
import sys
import textwrap
import typing

import typer
from fastapi.routing import iter_route_contexts
from hosting import command

from playbench.cli import app as cli_app
from playbench.web.app import make_app

MODULES = ["playbench", "playbench.hidden_rules", "playbench.envs", "playbench.lab"]
MADE_BY_PLAYBENCH = {"playbench.Match", "playbench.Result", "playbench.Report", "playbench.Decision"}
INNER_WORKINGS = re.compile(
    r"\(RuleSet\)\.(atoms|rows|skipped)|\(BoardSource\)\.(?!dealt)|\(Failure\)\.(is_lost|place)|\(Checkup\)\.lines"
    r"|\(Explanation\)\."
)
"""Members that the manual leaves out, of classes that users are only handed."""
PAGES_OWN = re.compile(r"/lab$|/static|/editions/|/lab/desk/|.*/getSurvey$")
"""Routes that only our own pages call."""
BY_NAME = {"params", "parameters", "arguments", "stats", "percentiles", "table", "ranges", "known", "best", "values"}
BY_NAME |= {"changes", "matrix", "matrix[]", "measures", "endings", "replays", "ratings", "frequencies"}
"""The keys of these objects come from the game, or from the command."""
PROTOCOLS = {"__call__", "__contains__", "__getitem__", "__setitem__", "__iter__", "__len__", "__enter__"}


def python_names():
    """What the public modules export, and every class of ours that those hand back."""
    exported = {
        f"{module}.{name}": getattr(importlib.import_module(module), name)
        for module in MODULES
        for name in importlib.import_module(module).__all__
    }
    waiting, met = list(exported.items()), set(exported.values())
    while waiting:
        name, thing = waiting.pop(0)
        if not inspect.isclass(thing):
            members = {name: thing}
        else:
            members = {f"{name}.{member}": value for member, value in _members(thing).items()}
            is_made_by_users = name in exported.keys() - MADE_BY_PLAYBENCH and "__init__" in vars(thing)
            yield name, [*_bases(thing), *(_parameters(thing.__init__) if is_made_by_users else ())]
        for path, value in members.items():
            if INNER_WORKINGS.match(path):
                continue
            yield path, _parameters(value) if inspect.isfunction(value) else []
            for kind in _classes_in(value, thing):
                if kind not in met:
                    met.add(kind)
                    is_taken = any(other is not kind and other.__name__ == kind.__name__ for other in met)
                    waiting.append((f"({path if is_taken else kind.__name__})", kind))


def _bases(kind):
    return [f"is:{base.__name__}" for base in kind.__mro__[1:] if issubclass(base, Exception | enum.Enum)]


def _members(kind):
    """Methods, and for attributes their annotation if they have one."""
    if issubclass(kind, enum.Enum):
        return {f"{member.name}={member.value}": "" for member in kind}
    found = {}
    for base in reversed([base for base in kind.__mro__ if base.__module__.startswith("playbench")]):
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(base)))):
            match node:
                case ast.Attribute(ast.Name("self"), name, ast.Store()):
                    found.setdefault(name, "")
        found |= {name: getattr(value, "__func__", value) for name, value in vars(base).items()}
        found |= inspect.get_annotations(base)
    return {name: value for name, value in sorted(found.items()) if name[0] != "_" or name in PROTOCOLS}


def _classes_in(member, owner):
    function = getattr(member, "fget", None) or getattr(member, "func", member)
    hint = inspect.get_annotations(function).get("return") if inspect.isfunction(function) else member
    if isinstance(hint, str | typing.ForwardRef):
        known = vars(sys.modules[owner.__module__])
        hint = tuple(known.get(word) for word in re.findall(r"\w+", getattr(hint, "__forward_arg__", hint)))
    if inspect.isclass(hint) and hint.__module__.startswith("playbench"):
        yield hint
    for inner in hint if isinstance(hint, tuple) else (typing.get_origin(hint), *typing.get_args(hint)):
        if inner is not None and not isinstance(inner, int | float):
            yield from _classes_in(inner, owner)


def _parameters(function):
    """One that may be given by position has its number, so that a new one cannot be put before it."""
    spelt = []
    for one in inspect.signature(function).parameters.values():
        if one.name in ("self", "cls") or one.name[0] == "_":
            continue
        place = {one.KEYWORD_ONLY: "", one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind, f"{len(spelt)}:")
        spelt.append(place + one.name + ("" if one.default is one.empty else f"={_plain(one.default)}"))
    return spelt


def _plain(default):
    is_plain = isinstance(default, int | float | str | tuple | None)
    return repr(default).replace(" ", "") if is_plain else "..."


def commands(group=None, path="playbench"):
    group = group or typer.main.get_command(cli_app)
    arguments = [one for one in group.params if one.param_type_name == "argument"]
    options = [one for one in group.params if one.param_type_name == "option"]
    parts = [f"{at}:{one.name}{'' if one.required else '?'}" for at, one in enumerate(arguments)]
    parts += [flag for one in options for flag in one.opts + one.secondary_opts]
    yield path, parts + [f"${one.envvar}" for one in options if one.envvar]
    for name, inner in getattr(group, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


def games_and_bots():
    games = {game["name"]: game for game in json_of("list")["games"]}
    general = games["tic-tac-toe"]["bots"]  # it has no strategies
    for name, game in games.items():
        yield name, [*(f"players={count}" for count in game["players"]), *game["params"]]
    for name, bots in [("any game", general), *((name, game["bots"]) for name, game in games.items())]:
        for bot in bots:
            if name == "any game" or bot not in general:
                yield f"{name}, bot {bot['name']}", [f"{at}:{key}" for at, key in enumerate(bot["arguments"])]


def routes(host, lab):
    """The table API as OpenAPI has it, and the addresses of pages, WebSockets and the Rule Game client's routes."""
    app = make_app(host, lab, is_private=True)
    described = app.openapi()
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            shapes = re.findall(r"schemas/(\w+)", json.dumps([route.get("requestBody"), route["responses"]["200"]]))
            query = [f"?{one['name']}" for one in route.get("parameters", ()) if one["in"] == "query"]
            yield f"{method.upper()} {path}", [*query, *dict.fromkeys(shapes)]
    for name, shape in described["components"]["schemas"].items():
        yield f"shape {name}", list(shape.get("properties", shape.get("enum", ())))
    [under_lab] = [route.routes for route in app.routes if getattr(route, "path", "") == "/lab"]
    for base, inner in ("", app.routes), ("/lab", under_lab):
        for route in iter_route_contexts(inner):
            for method in {*(route.methods or ["WEBSOCKET"])} - {"HEAD", "OPTIONS"}:
                path = base + route.path
                if method.lower() not in described["paths"].get(path, ()) and not PAGES_OWN.match(path):
                    yield f"{method} {path}", []


def json_of(*arguments):
    done = command(*arguments, "--json")
    assert done.exit_code in (0, 1), done.output
    return json.loads(done.stdout)


def keys(replies):
    """Every object within the `replies`, by its path. A list's items count as one, and so do values that go by name."""
    found = {}

    def visit(path, value):
        if isinstance(value, dict) and path.rpartition(".")[2] not in BY_NAME:
            found.setdefault(path, {}).update(dict.fromkeys(key.replace(" ", "_") for key in value))
            for key, inner in value.items():
                visit(f"{path}.{key}", inner)
        elif isinstance(value, dict | list):
            for inner in value.values() if isinstance(value, dict) else value:
                visit(f"{path}[]", inner)

    for name, reply in replies.items():
        visit(name, reply)
    return ((path, list(inner)) for path, inner in found.items())
