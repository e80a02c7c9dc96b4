"""Small functions that try the corners of the language and of the library. `test_language.py` runs them."""

# The oddities are the point, so the linter is not to mend them.
# ruff: noqa

import bisect
import contextlib
import copy
import dataclasses
import enum
import functools
import heapq
import itertools
import math
import operator
import random
import re
import statistics
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass, field
from fractions import Fraction
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

CALLS = []
EXPECTED = {}
"""By name: `native`, `exact` if it may also bail out, or the reason for which it must."""


def expect(outcome):
    def enter(function):
        assert function.__name__ not in EXPECTED
        CALLS.append((function, ()))
        EXPECTED[function.__name__] = outcome
        return function

    return enter


native, exact = expect("native"), expect("exact")


def noted(log, value):
    log.append(value)
    return value


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:
        return type(error).__name__


class Box:
    def __init__(self, value=0):
        self.value = value


Point = namedtuple("Point", "x y", defaults=[0])

# The order of evaluation.


@native
def operands_run_from_left_to_right():
    log = []
    table = {noted(log, 1): noted(log, 2), **noted(log, {3: 4}), noted(log, 5): noted(log, 6)}
    noted(log, table)[noted(log, 1)] += noted(log, 7)
    noted(log, table)[noted(log, 8)] = noted(log, 9)
    return log, noted(log, 3) < noted(log, 2) < noted(log, 1), {noted(log, n): noted(log, -n) for n in (1, 2)}


@native
def operand_is_read_before_a_closure_changes_it():
    n = 1

    def bump():
        nonlocal n
        n += 10
        return n

    n += bump()
    return n + bump() + n, [n, bump(), n], n + (n := 3)


@native
def swaps_use_the_old_values():
    a, b, items, i = 1, 2, [1, 2, 0], 0
    a, b = b, a
    i, items[i] = 2, 9
    c = a, b = b, a
    return a, b, c, items


@native
def loop_target_swaps_with_its_source():
    a, b = 1, 2
    for a, b in ((b, a) for _ in range(3)):
        pass
    return a, b


@native
def method_is_found_before_its_arguments_run():
    box = Box(abs)

    def swap():
        box.value = str
        return -1

    return box.value(swap())


@exact
def missing_method_stops_its_arguments():
    items, nothing = [1, 2], None
    try:
        nothing.append(items.pop())
    except AttributeError:
        return items


@native
def sum_reads_its_start_before_looping():
    items = [1, 2, 3]

    def take():
        return [items.pop()]

    return sum(take(), items[-1])


@native
def default_of_max_is_read_after_the_items():
    items = [1, 2]
    return max([n for n in [items.pop()] if n > 5], default=items[-1])


@native
def reverse_is_read_before_the_items_are_taken():
    items = [1, 2]
    return sorted((items.pop() for _ in range(2)), reverse=items != [])


@native
def key_of_min_is_read_after_the_items():
    key = abs
    return min((key := operator.neg) and [1, 2], key=key)


@native
def set_literal_runs_its_items_before_hashing():
    log = []
    items = {noted(log, 8), noted(log, 0), *noted(log, [16])}
    return log, list(items)


@native
def star_argument_is_unpacked_after_the_keywords():
    items = [1, 2, 3]
    return (lambda *a, k: (a, k))(*items, k=items.pop())


@native
def keywords_keep_their_order():
    def gather(a, /, b=2, *rest, c, **more):
        return a, b, rest, c, more

    return gather(1, z=1, c=3, a=4), gather(*[1, 2, 3], **{"y": 1, "c": 2}, x=3)


@native
def format_spec_runs_before_the_value_is_formatted():
    items = [1, 2]
    return f"{items} {items.pop()} {items!r:>{items.pop() + 5}}"


@native
def unpacking_reads_all_items_first():
    items = [1, 2]
    items[1], items[0] = items
    return items


# Scopes.


@native
def closures_bind_late():
    late = [lambda: n for n in range(3)]
    early = [lambda n=n: n for n in range(3)]
    each = [[lambda: n for n in range(m)] for m in (1, 2)]
    return [f() for f in late + early + each[0] + each[1]]


@native
def comprehension_keeps_its_own_names():
    n = [1, 2]
    return [n for n in n], [[n for n in range(n)] for n in n], n, [last := m for m in n], last


@native
def generator_in_a_loop_sees_later_assignments():
    limit, found = 0, []
    for n in (m for m in range(6) if m >= limit):
        found.append(n)
        limit += 2
    return found


@native
def inner_default_reads_an_outer_variable():
    n = 5

    def outer():
        return (lambda m=n: m)()

    return outer()


LEVEL = 7


@native
def global_declaration_hides_an_outer_variable():
    LEVEL = 1

    def inner():
        global LEVEL
        return LEVEL

    return inner(), LEVEL


@native
def walrus_in_a_default_binds_outside():
    LEVEL = 1
    return LEVEL, (lambda m=(LEVEL := 2): m)(), LEVEL


@native
def walrus_in_a_key_stays_in_the_lambda():
    m = 0
    return max([1, 2], key=lambda n: (m := n * 2)), m


@native
def nonlocal_passes_through_a_function():
    n = 0

    def middle():
        def inner():
            nonlocal n
            n += 1

        inner()

    middle()
    return n


@native
def walrus_in_a_generator_changes_the_class():
    n = "text"
    list(iter((n := [m]) for m in range(2)))
    return n.count(1)


@native
def local_name_hides_a_built_in():
    len, sum = max, min
    return len([3, 4]), sum([3, 4])


@exact
def caught_error_is_unbound_afterwards():
    error = 1
    try:
        [][0]
    except IndexError as error:
        pass
    return error is None


@exact
def unbound_variable_can_be_caught():
    try:
        return n
    except NameError:
        n = 1
        return "unbound"


FIRST, SECOND = (lambda n: n + 1), (lambda n: n * 10)
CONSTANTS = [lambda: 1, lambda: 2, lambda: lambda: 3, lambda: None, lambda a=(lambda: 4): a()]


@native
def lambdas_share_a_line():
    return FIRST(2), SECOND(2), CONSTANTS[0](), CONSTANTS[1](), CONSTANTS[2]()(), CONSTANTS[3](), CONSTANTS[4]()


@native
def default_of_an_inner_function_is_shared():
    def add(n, items=[]):
        items.append(n)
        return items

    return add(1), add(2), add(3, [])


def remember(n, items=[]):
    items.append(n)
    return len(items)


@expect("shared state")
def default_of_a_global_function_changes():
    return remember(1)


class Private:
    __shared = 3

    def __init__(self):
        self.__own = 1

    def __add(self, __n):
        return self.__own + self.__shared + __n

    def total(self):
        return self.__add(2), hasattr(self, "__own"), self._Private__own


@native
def private_names_are_mangled():
    return Private().total(), Private()


@exact
def private_parameter_is_mangled():
    return Private()._Private__add(_Private__n=1)


@native
def name_of_a_function():
    return noted.__name__, Box.__name__, type(Box()).__name__


@exact
def name_of_an_inner_function():
    def inner():
        pass

    return inner.__name__


@exact
def name_of_a_wrapped_function():
    return functools.wraps(noted)(lambda: 0).__name__


# Exceptions.


class Refusal(Exception):
    def __init__(self, why, code=0):
        self.why = why


class Told(ValueError):
    def __init__(self, why):
        super().__init__(f"no {why}", 2)


@native
def errors_keep_their_arguments():
    errors = [ValueError(), KeyError("k"), ValueError("a", 1), Told("x")]
    return [(error.args, str(error), repr(error)) for error in errors], errors


@native
def error_has_arguments_without_calling_super():
    return Refusal("late", 3).args, str(Refusal("late"))


@exact
def message_of_a_built_in_error():
    try:
        return {}["k"]
    except KeyError as error:
        return error.args


@exact
def built_in_error_is_returned():
    try:
        return [][0]
    except IndexError as error:
        return error


@exact
def cause_of_an_error():
    try:
        raise ValueError from KeyError(1)
    except ValueError as error:
        return repr(error.__cause__)


@native
def cause_is_worked_out():
    log = []
    try:
        raise ValueError from noted(log, None)
    except ValueError:
        return log


@exact
def raising_a_number():
    try:
        raise 3
    except:
        return 1


@exact
def raising_a_number_past_a_handler():
    try:
        raise 3
    except Exception:
        return 1


@native
def finally_overrides_and_keeps():
    def overridden():
        for n in range(3):
            try:
                return n
            finally:
                if n < 2:
                    continue

    def kept():
        n = 1
        try:
            return n
        finally:
            n = 2

    return overridden(), kept()


@native
def bare_raise_in_finally_raises_the_latest():
    def inner():
        try:
            raise KeyError
        except KeyError:
            try:
                raise IndexError
            finally:
                raise

    return attempt(inner)


@native
def failed_assertion_can_be_caught():
    try:
        assert not LEVEL
    except AssertionError:
        return 1


class Manager:
    def __init__(self, log, swallows=False):
        self.log, self.swallows = log, swallows

    def __enter__(self):
        return noted(self.log, "in")

    def __exit__(self, cls, error, traceback):
        self.log.append(cls and cls.__name__)
        return self.swallows


@native
def manager_sees_a_failed_target():
    log = []
    with contextlib.suppress(ValueError), Manager(log) as (a, b, c):
        pass
    return log


class Tracing(Manager):
    def __exit__(self, cls, error, traceback):
        return traceback is not None


@exact
def manager_is_given_a_traceback():
    def inner():
        with Tracing([]):
            raise KeyError

    return attempt(inner)


@native
def suppress_reads_its_classes_first():
    classes = KeyError

    def inner():
        nonlocal classes
        with contextlib.suppress(classes):
            classes = IndexError
            raise KeyError

    return attempt(inner)


@contextlib.contextmanager
def doubled(box):
    box.value *= 2
    yield box
    box.value += 1


@exact
def manager_from_a_generator():
    box = Box(2)
    with doubled(box):
        box.value += 10
    return box


# Generators and iterators.


@exact
def stop_iteration_in_an_inlined_generator():
    items = iter([1])
    return attempt(lambda: list(next(items) for _ in range(2)))


@exact
def stop_iteration_in_a_generator():
    def firsts():
        yield next(iter([]))

    return attempt(list, firsts())


@exact
def stop_iteration_ends_a_map():
    return attempt(lambda: list(map(next, [iter([1]), iter([])])))


@exact
def generator_is_spent_after_an_error():
    items = (1 // n for n in (1, 0, 1))
    return [attempt(next, items) for _ in range(4)]


@exact
def map_goes_on_after_an_error():
    items = map(lambda n: 1 // n, (1, 0, 1))
    return [attempt(next, items) for _ in range(4)]


@exact
def generator_runs_itself():
    def selfish():
        yield 1
        yield next(items)

    items = selfish()
    return attempt(list, items)


@exact
def generator_is_sent_a_value():
    def echo():
        yield (yield 1)

    items = echo()
    return next(items), items.send(5)


@exact
def generator_returns_a_value():
    def inner():
        return 5
        yield

    try:
        next(inner())
    except StopIteration as stop:
        return stop.value


@native
def library_iterators_end_quietly():
    pairs = zip("ab", "cd")
    return list(pairs), attempt(list, deque([1])), attempt(list, itertools.pairwise([])), list(itertools.islice("a", 5))


@native
def zip_takes_one_too_many():
    items = iter(range(6))
    return list(zip(items, "ab")), list(zip(items, items)), list(items)


@native
def list_is_extended_by_its_own_generator():
    items = [1, 2]
    items.extend(n + 2 for n in items if n < 7)
    return items


@native
def spent_list_iterator_stays_spent():
    items = [1]
    numbered = enumerate(items)
    first = list(numbered)
    items.append(2)
    return first, list(numbered)


@exact
def dict_changes_under_reversed():
    table = {1: 1, 2: 2}
    return attempt(lambda: [table.pop(key) for key in reversed(table)])


@exact
def values_change_under_reversed():
    table = {1: 1, 2: 2}
    return [(value, table.update({1: 9})) for value in reversed(table.values())]


class Indexed:
    def __getitem__(self, at):
        return [1, 2][at]


@exact
def loop_over_getitem():
    return list(Indexed()), 2 in Indexed()


class Unready:
    def __iter__(self):
        return [1, 2]


@exact
def iter_must_give_an_iterator():
    return list(Unready())


class Inventory:
    def items(self):
        return ["sword", "rope"]


@native
def own_method_called_items():
    inventory = Inventory()
    return [item for item in inventory.items()]


@exact
def iterators_are_not_generators():
    return type(map(abs, [])).__name__, type(iter({})).__name__, isinstance(zip(), zip)


@native
def isinstance_of_range_and_partial():
    return isinstance(range(2), range), isinstance(functools.partial(abs), functools.partial)


@exact
def iterator_is_copied():
    items = itertools.count()
    twin = copy.copy(items)
    return next(items), next(twin)


@native
def groups_share_their_iterator():
    return [(key, list(group)) for key, group in list(itertools.groupby("aabbc"))]


@native
def nsmallest_of_nothing_and_islice_consume_alike():
    items = iter(range(20))
    return heapq.nsmallest(0, items), list(itertools.islice(items, 1, 6, 3)), next(items)


# Numbers and text.


@native
def nan_free_infinities():
    return math.inf > 2**100, 1e308 * 10, min(0.0, -0.0), -0.0 + 0, sum([-0.0])


@native
def fsum_of_infinity():
    return math.fsum([math.inf, 1.0]), attempt(math.fsum, [1e308, 1e308]), math.fsum([-0.0])


@native
def logarithms_of_ints():
    return math.log(2**100 + 1), math.log10(10**30), math.log2(2**70), math.log(8, 2), attempt(math.log, 0)


@native
def powers_at_the_edges():
    return 0**0, attempt(pow, 0, -1), (-8) ** (1 / 3), 2**-1, (-2) ** 127, attempt(pow, 10.0, 400), (-1) ** (2**70 + 1)


@native
def bools_are_ints():
    n = True
    return +n, -n, ~n, abs(n), n & n, n + n, n // n, round(n), n**n, n >> 0, sum([n]), divmod(n, n), f"{n:d}", n.real


@exact
def large_ranges():
    return len(range(-(2**62), 2**62 - 1)), list(range(2**62 - 2, 2**62 - 1, 2**62 - 1))


@exact
def enumerate_counts_past_small_ints():
    return list(enumerate("abc", 2**62 - 2))


@native
def equal_keys_keep_the_first():
    return {1: "a", 1.0: "b", True: "c"}, list({1.0, 1, True}), {0.0: 1, -0.0: 2}, hash(-1), hash(2**61)


@native
def remembered_results_tell_equal_arguments_apart():
    return [("%s" % n, "%s" % (n,), format(n, "5"), round(n, 1), math.copysign(1, n)) for n in (0, 0.0, -0.0, False)]


@native
def remembered_list_is_fresh():
    first = "a b".split()
    first.append("c")
    return first, "a b".split()


@native
def percent_reads_a_changing_list():
    items = [1]
    return [
        "%s" % items,
        items.append(2),
        "%s" % items,
        "%(a)s" % {"a": 1},
        "%s" % (items,),
        items.pop(),
        "%s" % (items,),
    ]


class Named:
    def __init__(self, name):
        self.name = name

    def __str__(self):
        return self.name


@native
def percent_reads_a_changing_object():
    named = Named("a")
    first = "%s" % named
    named.name = "b"
    return first, "%s" % named


@native
def statistics_read_a_changing_list():
    items = [1, 2]
    first = statistics.mean(items)
    items.append(6)
    return first, statistics.mean(items), statistics.median(n for n in items)


@exact
def format_mixes_numbering():
    return attempt("{} {0}".format, 1, 2)


@native
def format_with_a_nested_width():
    return "{:>{}}".format("a", 3)


@exact
def format_with_a_bad_conversion():
    return attempt("{!x}".format, 1)


@native
def repr_of_odd_things():
    return repr(
        [set(), frozenset({1}), (1,), range(3), "it's", "\n\x80é", 1e16, b"a", ..., deque([1], 2), Counter("aab")]
    )


@exact
def repr_of_a_list_that_holds_itself():
    items = []
    items.append(items)
    return repr(items)


@native
def repr_of_views():
    table = {1: 2}
    return f"{table.keys()} {table.values()} {table.items()} {OrderedDict(table)} {defaultdict(int, table)}"


@exact
def default_reprs_differ():
    a, b = Box(), Box()
    return repr(a) == repr(b)


@exact
def method_of_str_is_given_a_number():
    return str.startswith(5, "a")


@exact
def method_of_list_is_given_a_number():
    return list.append(5, 1)


@exact
def method_of_dict_is_given_a_list():
    return list(map(dict.copy, [[1, 2, 3]]))


@exact
def method_of_set_is_given_a_frozenset():
    items = frozenset([1])
    set.add(items, 2)
    return items


@exact
def keyword_that_python_refuses():
    return {}.get(1, default=2), list(items=[1])


@exact
def keywords_that_python_takes():
    return str(object=1), int("11", base=2), round(number=1.5), list(itertools.repeat(object=1, times=2))


@exact
def min_of_several_with_a_default():
    return min(1, 2, default=3)


@exact
def sum_of_no_strings():
    return sum([], "")


@exact
def set_literals_that_look_alike():
    return [n for n in {8, 0, 16}], [n for n in {16, 0, 8}], list({0, 8, 16, 0}), list({2**3, 0, 16, 24, 32})


@native
def set_literal_with_arithmetic():
    return list({1 + 7, 0, 16, 3, 35, 67}), [n for n in {4 * 4, 0, 8}]


# Containers.


@native
def containers_hold_themselves():
    items, table = [], {}
    items += [items, table]
    table[1] = items
    return items, copy.deepcopy(items), [[]] * 2


@exact
def deepcopy_keeps_a_shared_tuple():
    pair = ([1], 2)
    twin = copy.deepcopy([pair, pair])
    return twin, twin[0] is twin[1]


@native
def copy_of_a_set_has_pythons_order():
    items = set(range(0, 200, 8))
    items -= set(range(0, 160, 8))
    items |= {3, 35}
    return (
        list(copy.copy(items)),
        list(copy.deepcopy(items)),
        list(copy.copy(frozenset(items))),
        list(copy.copy({0, 8, 16, 24, 33})),
    )


@exact
def set_is_returned():
    items = set(range(100))
    items -= set(range(1, 97))
    items.add(64)
    return items


@native
def views_act_as_sets():
    table = {8: 1, 0: 2}
    return (
        list(table.keys() & {0}),
        list(table.keys() | [16]),
        table.keys() == {0, 8},
        (8, 1) in table.items(),
        list({0, 1} - table.keys()),
    )


@exact
def items_hold_no_lists():
    return [8, 1] in {8: 1}.items()


@native
def sort_keeps_a_partial_order_on_error():
    items = [3, 1, 0, 2]
    return attempt(lambda: items.sort(key=lambda n: 1 // n)), items


@exact
def sort_notices_a_change():
    items = [2, 1]
    return attempt(lambda: items.sort(key=lambda n: items.append(n) or n)), items


class Hand:
    def __init__(self, n):
        self.n = n

    def __lt__(self, other):
        return (other.n - self.n) % 3 == 1


@exact
def sort_by_a_circular_order():
    return [hand.n for hand in sorted([Hand(n) for n in (0, 2, 1, 0, 1, 2, 2, 0)])]


@exact
def sort_by_a_comparison_that_counts():
    log = []
    sorted([3, 1, 2, 5, 4], key=functools.cmp_to_key(lambda a, b: noted(log, a - b)))
    return log


@exact
def sort_by_a_comparison_that_never_ties():
    return sorted("b1 a1 c0 d1 e0 f1".split(), key=functools.cmp_to_key(lambda a, b: 1 if a[1] > b[1] else -1))


@exact
def sort_of_what_cannot_all_be_compared():
    return sorted([(1, None), (2, 0), (0, 0), (1, 5)])


class Clearing:
    def __init__(self, items):
        self.items = items

    def __eq__(self, other):
        self.items.clear()
        return True


@exact
def list_is_cleared_while_it_is_searched():
    items = [1, 2]
    items.remove(Clearing(items))
    return items


@native
def counter_in_place_keeps_what_it_had():
    counts = Counter(a=1, b=-1)
    counts |= Counter(a=1.0)
    other = Counter(a=2) & Counter(a=2.0)
    counts.subtract(a=3)
    return counts, other, -counts


@exact
def counter_has_no_fromkeys():
    return attempt(Counter.fromkeys, "ab")


@native
def counter_differs_as_it_equals():
    return Counter(a=0) != Counter(), Counter(a=1) == {"a": 1}, Counter(a=0) == {}, Counter(a=1) | {"b": 2}


@native
def ordered_dicts_mind_order():
    a, b = OrderedDict(x=1, y=2), OrderedDict(y=2, x=1)
    return a == b, a != b, a == dict(b), a | b, OrderedDict.fromkeys("ab"), list(reversed(a))


@native
def defaultdict_takes_keywords():
    return defaultdict(int, a=1), defaultdict(list, {1: [2]}) | {3: 4}


@exact
def deque_refuses_a_negative_length():
    return attempt(deque, [1], -1)


@native
def deque_has_operators():
    items = deque([1, 2, 3])
    del items[0]
    items += [4]
    return items + items, items < deque([3]), items.index(4, 1), items * 2


@native
def deque_matches_a_sequence():
    match deque([1, 2]), range(3):
        case [a, b], [_, *rest]:
            return a, b, rest


@native
def bisect_takes_minus_one_for_its_end():
    return bisect.bisect([1, 2, 3], 2, 0, -1)


@exact
def heap_must_be_a_list():
    items = deque()
    heapq.heappush(items, 1)
    return items


@functools.cache
def kind_of(value):
    return type(value).__name__


@native
def cache_tells_an_int_from_a_float():
    return kind_of(1), kind_of(1.0), kind_of(True)


@native
def bounded_cache_forgets_the_oldest():
    log = []
    cached = functools.lru_cache(2)(lambda n: noted(log, n))
    return [attempt(cached, n) for n in (1, 2, 1, 3, 2, 1)], log


@exact
def cache_can_be_cleared():
    log = []
    cached = functools.cache(lambda: noted(log, 1))
    cached(), cached.cache_clear(), cached()
    return log


# Classes.


class Stack(list):
    def top(self):
        return self[-1]

    def append(self, item):
        super().append(item * 2)


class Tally(dict):
    def __missing__(self, key):
        return key * 2

    def __delitem__(self, key):
        self[key] = 0


class Vector(NamedTuple):
    x: int
    y: int = 0

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)


class Place(Point):
    @property
    def far(self):
        return self.x + self.y


@native
def subclasses_of_containers():
    stack, tally = Stack([1]), Tally(a=1)
    stack.append(2)
    stack += [3]
    del tally["a"]
    return stack, stack.top(), stack[:1], stack.copy(), stack + [1], tally["b"], tally.get("b"), tally, tally | {1: 2}


@exact
def copy_of_a_list_subclass_appends():
    return copy.copy(Stack([1])), copy.deepcopy(Stack([1]))


class Ledger(dict):
    def __getitem__(self, key):
        return 7


@exact
def dict_subclass_with_getitem():
    return Ledger(a=1)["a"], dict(Ledger(a=1))


class Guarded(dict):
    def __delitem__(self, key):
        super().__delitem__(key)


class Locked(list):
    def __delitem__(self, key):
        pass


@native
def list_subclass_with_delitem():
    items, table = Locked([1]), Guarded(a=1)
    del items[0], table["a"]
    return items, table


@native
def named_tuples():
    place = Place(1, 2)
    return (
        Vector(1) + Vector(2, 3),
        sum([Vector(1)], Vector(0)),
        place.far,
        place._replace(y=5),
        repr(place),
        Point._make("ab")._asdict(),
        place == (1, 2),
        place * 2,
        Point._fields,
    )


@exact
def named_tuple_subclass_takes_attributes():
    place = Place(1)
    place.note = 2
    return place.note


@functools.total_ordering
class Rank:
    def __init__(self, n):
        self.n = n

    def __eq__(self, other):
        return self.n == other.n

    def __le__(self, other):
        return self.n <= other.n


@functools.total_ordering
class Height:
    def __init__(self, n):
        self.n = n

    def __eq__(self, other):
        return self.n == other.n

    def __gt__(self, other):
        return self.n > other.n


@native
def total_ordering_from_le():
    return [(a < b, a <= b, a > b, a >= b, a != b) for a in [Rank(1)] for b in map(Rank, range(3))]


@native
def total_ordering_from_gt():
    return [(a < b, a <= b, a > b, a >= b, a != b) for a in [Height(1)] for b in map(Height, range(3))]


class Never:
    def __eq__(self, other):
        return False

    __hash__ = object.__hash__


@native
def object_may_differ_from_itself():
    never = Never()
    return never == never, never != never, 1 if never == never else 0, never in [never], [never] == [never]


class Symbol:
    def __eq__(self, other):
        return "equation"


@native
def equality_may_give_any_value():
    return Symbol() == 1, Symbol() != 1


class Wild:
    def __eq__(self, other):
        return True


@native
def membership_asks_the_item_in_the_list():
    return (
        Never() in [Wild()],
        Never() in (Wild(), 1),
        Wild() in [Never()],
        [Never()].count(Wild()),
        None == Wild(),
        "a" in [Wild()],
    )


class Lazy:
    def __init__(self):
        self.calls = 0

    @functools.cached_property
    def answer(self):
        self.calls += 1
        return [self.calls]


@native
def cached_property_runs_once():
    lazy = Lazy()
    return lazy.answer, lazy.answer, lazy.calls, copy.copy(lazy).answer, copy.deepcopy(lazy).answer


@native
def cached_property_crosses():
    lazy = Lazy()
    return lazy.answer, lazy


@exact
def cached_property_is_forgotten():
    lazy = Lazy()
    lazy.answer
    del lazy.answer
    return lazy.answer


class Base:
    size = 1

    def who(self):
        return ["base"]

    @classmethod
    def make(cls):
        return cls()

    @property
    def double(self):
        return self.size * 2


class Left(Base):
    def who(self):
        return ["left", *super().who()]


class Right(Base):
    size = 2

    def who(self):
        return ["right", *super().who()]


class Both(Left, Right):
    @classmethod
    def make(cls):
        return [super().make()]


class Wider(Base):
    @property
    def double(self):
        return super().double + 1


@native
def diamond_inheritance():
    return Both().who(), Both.make(), Both().double


@exact
def diamond_method_is_taken_from_its_class():
    return Left.who(Both())


@native
def property_calls_super():
    return Wider().double


class Sized:
    def __init__(self, n):
        self.n = n

    def size(self):
        return self.n


class Twice(Sized):
    def of(self, other):
        return super(Twice, other).size()


@exact
def super_is_given_another_object():
    return Twice(1).of(Twice(2))


@exact
def attribute_hides_a_method():
    sized = Sized(1)
    sized.size = lambda: 5
    return sized.size()


@native
def attribute_equal_to_the_classes_reads_the_same():
    base = Base()
    base.size = 1
    return operator.attrgetter("size")(base), "{0.size:>{1}}".format(base, 2)


@native
def bound_methods_compare():
    sized, items = Sized(1), []
    return sized.size == sized.size, sized.size == Sized(1).size, items.append == items.append, callable(sized.size)


@exact
def bound_method_is_new_each_time():
    sized = Sized(1)
    return sized.size is sized.size, Sized.size is Sized.size, sized.size.__self__ is sized


class Forgiving:
    @property
    def broken(self):
        raise AttributeError

    def __getattr__(self, name):
        return name


@exact
def getattr_follows_a_failed_property():
    return Forgiving().anything, Forgiving().broken


class Slotted:
    __slots__ = ("a",)


@exact
def slots_refuse_other_names():
    return attempt(setattr, Slotted(), "b", 1), attempt(getattr, Slotted(), "a")


@native
def hasattr_sees_only_what_python_has():
    return (
        hasattr(deque(), "_items"),
        hasattr([], "__len__"),
        hasattr(1, "__iter__"),
        hasattr({}.keys(), "_mapping"),
        hasattr(Box(), "__dict__"),
    )


class Returning:
    def __init__(self):
        return 1


@exact
def init_must_return_none():
    return Returning()


class Odd:
    def __int__(self):
        return "one"

    def __float__(self):
        return 1

    def __index__(self):
        return 1

    def __divmod__(self, other):
        return "divmod"

    def __floordiv__(self, other):
        return 1

    __mod__ = __floordiv__

    def __round__(self, digits=None):
        return digits

    def __floor__(self):
        return "floor"


@exact
def int_must_give_an_int():
    return int(Odd())


@native
def number_protocols():
    return [1, 2][Odd()], round(Odd()), round(Odd(), 2), math.floor(Odd()), [0] * Odd()


@native
def divmod_has_its_own_method():
    return divmod(Odd(), 2)


class Copied:
    def __init__(self, n=0):
        self.n = n

    def __deepcopy__(self, memo):
        return Copied(self.n + 1)


class Stateful:
    def __init__(self):
        self.kept, self.dropped = 1, 2

    def __getstate__(self):
        return {"kept": self.kept}


@exact
def own_deepcopy():
    return copy.deepcopy([Copied()])


@exact
def own_getstate():
    return copy.copy(Stateful()), copy.deepcopy(Stateful())


@dataclass(order=True)
class Card:
    rank: int
    tags: list = field(default_factory=list, compare=False)
    scale: dataclasses.InitVar[int] = 1
    worth: int = field(init=False, default=0)

    def __post_init__(self, scale):
        self.worth = self.rank * scale


@dataclass(frozen=True, slots=True)
class Cell:
    row: int
    column: object = 0


@dataclass(frozen=True)
class Holder:
    items: list


@native
def dataclasses_compare_and_copy():
    card = Card(2, scale=3)
    return (
        card,
        repr(card),
        card < Card(3),
        card == Card(2),
        dataclasses.replace(Cell(1), column=2),
        hash(Cell(1, 2)),
        dataclasses.asdict(card),
        dataclasses.astuple(Cell(1)),
    )


@native
def dataclass_compares_fields_by_identity_first():
    never = Never()
    return Cell(1, never) == Cell(1, never)


@exact
def frozen_dataclass_refuses():
    return attempt(setattr, Cell(1), "row", 2)


@native
def class_patterns():
    def kind(value):
        match value:
            case Cell(0, column) | Point(column, 0):
                return column
            case bool() | None:
                return "flag"
            case int(n) if n > 1:
                return n
            case {"a": 1, **rest}:
                return rest
            case Suit.CLUBS:
                return "clubs"
            case str():
                return "text"

    return [
        kind(one)
        for one in (
            Cell(0, 4),
            Point(5),
            True,
            1,
            2,
            {"a": 1, "b": 2},
            Suit.CLUBS,
            Word.YES,
            Level.HIGH,
            defaultdict(lambda: 1),
        )
    ]


class Suit(enum.Enum):
    CLUBS = 1
    HEARTS = 2
    LOVE = 2

    @property
    def is_red(self):
        return self is Suit.HEARTS


class Level(enum.IntEnum):
    NONE = 0
    HIGH = 2


class Word(enum.StrEnum):
    YES = "yes"
    EMPTY = ""


class Mixed(str, enum.Enum):
    A = "a"


class Access(enum.Flag):
    READ = 1
    WRITE = 2


class Bits(enum.IntFlag):
    A = 1
    B = 2


@native
def plain_enums():
    return (
        list(Suit),
        Suit(2),
        Suit["LOVE"],
        attempt(Suit, 5),
        Suit.LOVE.is_red,
        f"{Suit.CLUBS} {Suit.CLUBS!r}",
        len(Suit),
        Suit.CLUBS == 1,
        list({Suit.HEARTS, Suit.CLUBS}),
        list(reversed(Suit)),
    )


@native
def int_enums():
    high = Level.HIGH
    return (
        high + 1,
        -high,
        high == 2,
        2.0 == high,
        bool(Level.NONE),
        [1, 2, 3][high],
        f"{high} {high:03}",
        {2: "a"}[high],
        max(high, 1),
        sum([high]),
        int(high),
        high in range(3),
        "ab" * high,
        (2, 1) == (high, 1),
    )


@native
def bit_length_of_an_int_enum():
    return Level.HIGH.bit_length(), Level.HIGH.bit_count()


@native
def str_enums():
    yes = Word.YES
    return (
        yes == "yes",
        yes + "!",
        yes.upper(),
        len(yes),
        bool(Word.EMPTY),
        {"yes": 1}[yes],
        "e" in yes,
        yes in "eyes",
        yes[0],
        list(yes),
        f"{Mixed.A} {yes}",
        "-".join([yes, Mixed.A]),
        yes < "z",
    )


@native
def str_enum_starts_with():
    return Word.YES.startswith("y"), Word.YES.endswith("s"), "yes!".startswith(Word.YES)


@native
def str_enum_joins():
    return Word.YES.join("ab"), Word.YES.format()


@native
def flags():
    both = Access.READ | Access.WRITE
    return both, Access.READ in both, list(both), ~Access.READ, both is Access(3), both.value, len(both)


@native
def empty_flag_is_false():
    return bool(Access.READ & Access.WRITE), bool(Bits.A & Bits.B)


@native
def int_flags_stay_flags():
    return Bits.A | Bits.B, Bits.A & 3, ~Bits.A, Bits.A + 1


class Planet(enum.Enum):
    EARTH = (1, 2)

    def __init__(self, mass, size):
        self.mass = mass

    @enum.property
    def label(self):
        return self.name.lower()


@native
def enum_members_have_attributes():
    return Planet.EARTH.mass, Planet.EARTH.label, Planet.EARTH._value_, Suit.CLUBS in Suit


@native
def enum_is_compared_with_a_constant():
    yes, high = Word.YES, Level.HIGH
    return (
        "yes" == yes,
        yes != "yes",
        1 if yes == "yes" else 0,
        yes in ("yes", "no"),
        ["yes"].count(yes),
        high in [2],
        (high, 0) < (2, 1),
        hash(high),
        float(high),
        abs(high),
    )


class Single:
    def __new__(cls, n):
        return super().__new__(cls) if n else None


@exact
def new_gives_another_class():
    return Single(1), Single(0), list(map(Single, [0, 1]))


class Positive:
    def __set_name__(self, owner, name):
        self.name = name

    def __set__(self, holder, value):
        holder.__dict__[self.name] = abs(value)


class Account:
    balance = Positive()

    def __init__(self):
        self.balance = -1


@exact
def descriptor_with_only_a_setter():
    return Account().balance


class Unordered(list):
    def __eq__(self, other):
        return sorted(self) == sorted(other)


@native
def list_subclass_with_only_eq():
    return Unordered([1, 2]) == [2, 1], Unordered([1, 2]) != [2, 1]


class Clamped(Counter):
    def __missing__(self, key):
        return 5

    def get(self, key, default=None):
        return 10


@exact
def counter_subclass_is_asked():
    counts = Clamped()
    counts.update("aa")
    return counts["b"], counts, counts.copy()


class Tagged(defaultdict):
    def __init__(self):
        super().__init__(list)


@exact
def copy_of_a_defaultdict_subclass():
    return Tagged().copy()


@exact
def ordered_dict_moves_while_it_is_read():
    table = OrderedDict(a=1, b=2)
    for key in table:
        table.move_to_end("b")
    return table


@native
def partials_nest():
    inner = functools.partial(functools.partial(max, 1), 2)
    return inner(0), inner.args


@native
def keywords_of_a_partial_are_its_own():
    options = {"key": abs}
    largest = functools.partial(max, **options)
    options["key"] = None
    return largest(1, -2)


@exact
def keywords_must_be_strings():
    return (lambda **more: more)(**{1: 2})


@exact
def dict_changes_its_own_size_while_updated():
    table = {1: 1}
    return attempt(table.update, ((key + 1, 0) for key in table))


@exact
def set_is_updated_from_its_own_iterator():
    items = {1, 2, 3}
    return attempt(items.symmetric_difference_update, iter(items)), items


@exact
def intersection_stops_early():
    items = iter([1, 2, 3])
    return {1}.intersection(items), list(items)


@exact
def subset_of_what_cannot_be_hashed():
    return {1}.isdisjoint([{1}]), {1}.issuperset([{1}])


@exact
def math_takes_other_numbers():
    return math.isfinite(10**30), math.radians(Fraction(1, 3)), math.degrees(np.float64(1))


@exact
def numpy_nan_is_not_infinite():
    return math.isinf(np.float64("nan")), math.isfinite(np.float64(1))


@exact
def generic_alias_is_no_class():
    return list[int] == list, list[int]([1]), str(dict[str, int])


@exact
def isinstance_refuses_an_alias():
    return isinstance([], list[int])


INTS = list[int]


@exact
def isinstance_refuses_a_named_alias():
    return isinstance(1, INTS)


@exact
def handler_must_name_an_error():
    try:
        raise KeyError
    except object:
        return 1


@native
def branch_that_assigns_once_in_a_loop():
    found = []
    for n in range(3):
        if n:
            found.append(last.count("a"))
        last = "aa" if n else ["a"]
    return found


@native
def closure_sees_a_variable_assigned_in_a_loop():
    found = []
    for items in (["a"], "aa", ("a",) * 3):
        found.append(lambda: items.count("a"))
    return [function() for function in found]


@native
def variable_survives_a_caught_error():
    total = 0
    for n in range(5):
        try:
            total += n
            total += 10 // (n % 2)
        except ZeroDivisionError:
            total *= 2
    return total, n


@native
def match_binds_nothing_when_it_fails():
    a = 0
    match [1, 2]:
        case [a, 3]:
            pass
        case [_, b] if b > 5:
            pass
    return a, b


# Calls into Python.


@native
def shuffle_changes_the_very_list():
    boxes = [Box(n) for n in range(5)]
    alias, first = boxes, boxes[0]
    random.Random(1).shuffle(boxes)
    return alias, first, random.Random(2).choice(boxes), random.Random(3).sample(boxes, 2)


@native
def regular_expressions():
    found = re.match(r"(\w)(\d+)", "a12")
    return found[1], found.groups(), re.findall(r"\d", "1 2"), re.sub(r"\d", lambda digit: digit[0] * 2, "a1")


@native
def callback_changes_a_list():
    log = []
    return re.sub(r"\d", lambda digit: noted(log, digit[0]), "1 2"), log


@exact
def callback_raises():
    return attempt(re.sub, "a", lambda found: [][0], "a")


@exact
def callback_changes_what_python_is_reading():
    items = [1, 2]

    def grow(n):
        items.append(n) if len(items) < 4 else None
        return n

    return list(heapq.merge(items, key=grow)), items


@native
def fractions():
    half = Fraction(1, 2)
    return (
        half + 1,
        1 - half,
        sum([half, half]),
        half < 1,
        1 > half,
        {half: 1}[0.5],
        round(half),
        sorted([1, half]),
        f"{half}",
        divmod(3, half),
        math.sqrt(half),
    )


@native
def arrays():
    grid = np.zeros((2, 2), int)
    row = grid[0]
    row += 2
    grid[1, 1] = 5
    return (
        grid.tolist(),
        (grid == 2).tolist(),
        (1 < grid).tolist(),
        int(grid.sum()),
        [1, 2, 3][grid[0, 0]],
        ([1, 2] + row).tolist(),
    )


@native
def array_is_compared_with_itself():
    row = np.arange(2)
    return (row == row).tolist(), (row != row).tolist()


@native
def numpy_scalars():
    n = np.float64(1.5)
    return isinstance(n, float), n + 1, sum([n, 1.0]), max(n, 1), np.int64(2) in [2], {2: 1}[np.int64(2)], math.floor(n)


@native
def bytes_and_complex():
    return b"ab"[0], list(b"ab"), "é".encode().decode(), abs(3 + 4j), (255).to_bytes(2, "big"), bytearray(2) + b"a"


@exact
def python_keeps_a_list():
    items = [1]
    holder = SimpleNamespace(items=items)
    items.append(2)
    return holder.items


@exact
def python_keeps_a_list_in_a_tuple():
    items = [1]
    first, _ = itertools.tee((items,))
    items.append(2)
    return list(first)


@exact
def python_keeps_a_list_in_a_frozen_object():
    holder = Holder([1])
    first, _ = itertools.tee((holder,))
    return next(first) is holder


@exact
def python_keeps_a_view():
    table = {1: 1}
    merged = heapq.merge(table.keys())
    table[2] = 2
    return list(merged)


@exact
def python_changes_a_deque():
    items = deque(range(5))
    random.Random(1).shuffle(items)
    return items


@exact
def python_changes_a_set():
    items = {1, 2}
    operator.ior(items, {9, 17})
    return list(items), items.pop()


@exact
def python_changes_a_list_to_equal_items():
    items = [[1], [1]]
    first = items[0]
    operator.setitem(items, 0, items[1])
    first.append(2)
    return items


@exact
def python_is_given_a_partial():
    return re.sub("a", functools.partial(lambda text, found: text, "b"), "a")


@exact
def python_reads_a_function_with_keywords():
    return list(heapq.merge([1], [2], key=lambda n: -n)), functools.reduce(operator.iadd, [[1], [2]], [])


@exact
def python_reads_an_iterator_lazily():
    items = iter([1, 2, 3])
    return np.fromiter(items, int, 2).tolist(), list(items)


# Long histories, in which tables grow, fill with deleted entries, and are collected.


def rolls(seed):
    while True:
        seed = (seed * 1103515245 + 12345) % 2**31
        yield seed >> 8


SET_STEPS = [
    *[operator.or_, operator.and_, operator.sub, operator.xor, set.union, set.intersection, set.difference],
    *[set.symmetric_difference, set.update, set.difference_update, set.intersection_update],
    *[set.symmetric_difference_update, lambda a, b: a.copy(), lambda a, b: {*a, *b}],
]


def set_history(step_for, convert):
    luck, orders, sets = rolls(1), [], [set(), set(), set()]
    for _ in range(1500):
        at, other = next(luck) % 3, sets[next(luck) % 3]
        for _ in range(next(luck) % 2 ** (next(luck) % 8)):
            sets[at].add(next(luck) % 300 * 8 - 40)
        for _ in range(next(luck) % 9 % (len(other) + 1)):
            other.pop() if next(luck) % 2 else other.discard(next(luck) % 300 * 8)
        result = step_for(next(luck))(sets[at], convert(other))
        sets[at] = sets[at] if result is None else result
        orders.append(hash(tuple(sets[at])))
    return orders


@native
def sets_keep_their_order_with_sets():
    return set_history(lambda roll: SET_STEPS[roll % len(SET_STEPS)], lambda other: other)


@native
def sets_keep_their_order_with_lists():
    return set_history(lambda roll: SET_STEPS[4:][roll % len(SET_STEPS[4:])], list)


@native
def sets_keep_their_order_with_dicts():
    return set_history(lambda roll: SET_STEPS[4:][roll % len(SET_STEPS[4:])], dict.fromkeys)


@exact
def sets_keep_their_order_with_views():
    return set_history(
        lambda roll: SET_STEPS[roll % len(SET_STEPS)],
        lambda other: dict.fromkeys(other).keys() if len(other) < 9 else other,
    )


@native
def sets_keep_their_order_when_copied():
    steps = [set.difference_update, lambda a, b: copy.copy(a), lambda a, b: copy.deepcopy(a)]
    return set_history(lambda roll: steps[roll % 3], frozenset)


@native
def dicts_keep_their_order():
    luck, table, orders = rolls(2), {}, []
    for turn in range(5000):
        key = next(luck) % 90
        table.pop(key, None) if next(luck) % 3 == 0 else table.setdefault(key, [turn])
        if turn % 50 == 49:
            orders.append((table.popitem(), hash(tuple(table))))
    return orders, table


@native
def long_sorts_are_stable():
    luck = rolls(3)
    pairs = [(next(luck) % 9, at) for at in range(700)]
    return [sorted(pairs[:count], key=operator.itemgetter(0), reverse=count % 2) for count in (12, 13, 64, 65, 700)]


@native
def live_data_survives_collections():
    luck = rolls(4)
    kept = [None] * 50
    for turn in range(40_000):
        pair = [turn * 2**70, turn * 1e200]
        kept[next(luck) % 50] = Box({turn: pair}), (n for n in pair), lambda pair=pair: pair, {turn}, pair * (turn % 99)
    return [(box, list(items), function(), members, len(many)) for box, items, function, members, many in kept]


# What bails out by design.


@expect("big number")
def number_outgrows_128_bits():
    return LEVEL**60


@expect("nan")
def number_is_nan():
    return math.inf - math.inf


@expect("identity")
def equal_strings_are_compared_by_identity():
    return "a" * LEVEL is "a" * LEVEL


@expect("changed in loop")
def dict_changes_in_a_loop():
    table = {1: 1}
    for key in table:
        table[key + 1] = 1


@expect("changed in loop")
def set_changes_in_a_loop():
    items = {1}
    for item in items:
        items.add(item + 1)


@expect("error")
def error_is_not_caught():
    return [][0]


@expect("error")
def type_error_is_caught():
    return attempt(lambda: 1 < "a")


@expect("unhashable")
def list_is_hashed():
    return {[1]: 2}


@expect("recursion")
def calls_never_end():
    return calls_never_end()


@native
def sets_are_sorted():
    return sorted([{1, 2}, {2}, {1}, {3}, set()])


@expect("own order")
def long_list_is_sorted_by_a_circular_order():
    return [hand.n for hand in sorted([Hand(n * n % 7 % 3) for n in range(100)])]


@expect("shared state")
def class_attribute_is_assigned():
    Sized.count = 1


@expect("syntax")
def yield_is_inside_try():
    def guarded():
        try:
            yield 1
        finally:
            pass

    return list(guarded())


@native
def keys_act_as_sets():
    results = []
    for size in (0, 3, 9, 40):
        one = dict.fromkeys(range(size * 16, 0, -16))
        for other in ({32, 16, 5}, frozenset(range(0, 900, 8)), dict.fromkeys([48, 7, 16]).keys(), set(one)):
            keys = one.keys()
            results += [keys - other, other - keys, keys | other, other | keys, keys & other, other & keys]
            results += [keys ^ other, other ^ keys, keys.isdisjoint(other), keys - [16], [16, 1] & keys]
            results += [keys <= other, keys < other, keys >= other, other < keys, keys == other, keys != other]
    return [list(one) if isinstance(one, (set, frozenset)) else one for one in results], {}.keys() == []


@native
def merges_are_stable():
    runs = [(1, "a"), (3, "b")], [], [(1, "c"), (2, "d"), (9, "e")], [(3, "f")]
    first = operator.itemgetter(0)
    backwards = heapq.merge(*[reversed(run) for run in runs], key=first, reverse=True)
    return (
        list(heapq.merge(*runs, key=first)),
        list(backwards),
        list(heapq.merge([1, 4], [2.0, 4.0])),
        list(heapq.merge()),
    )


@native
def ordered_dict_from_keys():
    return OrderedDict.fromkeys("abca"), defaultdict.fromkeys([1], 2)


@native
def library_objects_outlive_collections():
    kept, total = [], Fraction(0)
    for number in range(6000):
        total += Fraction(number % 7, 3)
        if number % 1000 == 0:
            kept.append((total, complex(number, 1) * 1j))
    return [(str(fraction), point.real, divmod(fraction, 2)[0]) for fraction, point in kept]


@native
def direct_calls_take_and_give_each_plain_value():
    grid, found = np.arange(12).reshape(3, 4), re.compile("(é+)(𝄞)?").search("aéé")
    try:
        grid[5, 5]
    except IndexError as error:
        missed = str(error)
    big, tiny = Fraction(2**61) * 8, float(Fraction(1, 2**60) ** 17)
    texts = found.groups(), found.span(), str(Fraction(1, 3) ** 700)
    return missed, grid[1:, -1].tolist(), int(grid[2, 1]), bool(grid.any()), big.numerator, tiny, texts


@native
def averages():
    samples = [3, 4], [2, 4], [-7, 2, 1], [1, 2.5], [True, 2], [2**60, 1, 1], range(5)
    functions = statistics.mean, statistics.fmean, statistics.median
    weighted = statistics.fmean(iter([1, 2]), (3, 1))
    return [function(sample) for function in functions for sample in samples], weighted, statistics.stdev([1, 2.5])


@native
def a_library_changes_a_list_of_numbers():
    numbers, more = [1, 2.5, 3, 4], [7]
    random.Random(3).shuffle(numbers)
    try:
        np.array(numbers).reshape([3, 3])
    except ValueError:
        more.append(8)
    return numbers, np.array(more, dtype=float).tolist(), np.zeros(shape=(1, 2)).shape


@expect("retained")
def a_library_keeps_a_list_of_numbers():
    numbers = [1, 2]
    holder = np.empty(1, object)
    holder.fill(numbers)
    numbers.append(3)
    return len(holder[0])


@native
def hash_raises_for_what_can_change():
    def is_hashable(value):
        try:
            return hash(value) is not None
        except TypeError:
            return False

    return [is_hashable(value) for value in (1, (1, "a"), [1], (1, ([],)), {}, {1}, frozenset({1}), None)]


RANKED = [(rank, suit) for rank in (10, 2, -3, 7) for suit in ("b", "ab", "a")] + [(2.5, "a"), (2,), (True, "z")]


@native
def constant_tuples_compare_and_sort():
    some = RANKED[:12] + RANKED[2:5]
    by_key = sorted(range(15), key=lambda at: some[at], reverse=True)
    orders = [(one < other, one <= other, one > other, one >= other) for one in RANKED for other in RANKED]
    return sorted(some), by_key, sorted(RANKED), sorted([*some[:4], (2, "a" * len(some[0]))]), orders


@native
def float_operators_on_other_numbers():
    results = []
    for one in (3, -(2**53) - 1, 2**53 + 1, 0.5, True, -0.0, 1e300):
        for other in (7, 2**52 + 1, 2**61, 1e-300, -2.0):
            share = one / other if abs(one) < 1e200 else 0
            share, total = one, 0.0
            total = other
            results += [share + total, share - total, share * total, share / total, one < other, one >= other]
    return results, [math.comb(n, k) for n in (0, 5, 52, 53, 80) for k in (0, 2, 26)]


@native
def deep_copies_of_arrays_keep_their_aliases():
    grid = np.zeros(3, int)
    twin = copy.deepcopy([grid, grid, bytearray(2), grid[0]])
    twin[0][1] = 5
    return grid.tolist(), twin[1].tolist(), len(twin[2]), int(twin[3])


class Tracked:
    made = 0

    def __init__(self):
        type(self).made += 1


@expect("shared state")
def class_counter_changes():
    """It comes last, as the change would make every later case bail out."""
    return Tracked()
