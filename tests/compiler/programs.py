"""Random modules in the part of Python that is translated. A seed always gives the same text.

In a template, `$int` stands for any expression of that kind and `@int` for a variable of it. `$body` is a block, and
`$loop` a block that may also hold `break` and `continue`. No loop can run for long, and few values can grow fast.
"""

import random
import re
import textwrap

PRELUDE = """
import bisect, copy, enum, functools, heapq, itertools, math, operator
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field, replace
from typing import NamedTuple

ERRORS = (LookupError, ValueError, ArithmeticError)

class Suit(enum.Enum):
    CLUBS, HEARTS, SPADES = 1, 2, 3

class Level(enum.IntEnum):
    LOW, HIGH = 0, 5

class Point(NamedTuple):
    x: int
    y: int = 0

@dataclass(frozen=True, order=True)
class Card:
    rank: int
    name: str = "plain"

@dataclass
class Bag:
    size: int = 0
    items: list = field(default_factory=list)

class Coin:
    bonus = 1
    def __init__(self, n): self._n = n
    @property
    def n(self): return self._n
    @n.setter
    def n(self, n): self._n = n % 1000
    @classmethod
    def of(cls, *parts): return cls(sum(parts))
    def worth(self, times=1, *, plus=0): return self.n * times + plus + self.bonus
    def __add__(self, other): return Coin(self.n + other.n) if isinstance(other, Coin) else NotImplemented
    def __radd__(self, other): return type(self)(other - self.n)
    def __neg__(self): return self.of(-self.n)
    def __eq__(self, other): return isinstance(other, Coin) and self.n == other.n
    def __lt__(self, other): return self.n < other.n
    def __bool__(self): return self.n % 2 == 1
    def __repr__(self): return f"{type(self).__name__}<{self.n}>"

class Gold(Coin):
    bonus = 10
    def __init__(self, n):
        super().__init__(n)
        self.shine = 2
    def worth(self, times=2, **more): return super().worth(times, **more) * self.shine
    def __radd__(self, other): return Gold(self.n * 2)
    def __iadd__(self, other):
        self.n += other.n
        return self

class Guard:
    def __init__(self, trace, swallows): self.trace, self.swallows = trace, swallows
    def __enter__(self): return len(self.trace)
    def __exit__(self, cls, error, traceback):
        self.trace.append(cls and cls.__name__)
        return self.swallows

def noted(trace, value):
    trace.append(repr(value))
    return value

def weigh(a, b=2, /, *rest, scale=1, **more):
    return (a - b + sum(rest)) * scale + len("".join(more))

def steps(items, stop):
    for at, item in enumerate(items[:9]):
        if item == stop:
            return
        yield item
        yield from range(at % 3)
"""


def table(text):
    """Templates are parted by two spaces or more, or by a new line."""
    return re.split(r"\s{2,}", text.strip())


EDGES = [
    f"({sign}2**{power} + {near})"
    for sign in ("", "-")
    for power in (31, 32, 53, 61, 62, 63, 64)
    for near in (-1, 0, 1)
]

LEAVES = {
    "small": [*map(str, range(6)), "(-1)", "(-2)"],
    "int": [*map(str, (0, 1, 2, 3, 7, 8, 16, 24, 33, 64, 100, 255, 1000)), "(-1)", "(-3)", "(-8)", "(-17)"],
    "big": [*EDGES, "(2**100 + 1)", "(10**18)"],
    "huge": ["(2**126)", "(2**126 - 1 + 2**126)", "(-2**126 * 2)", "(2**127)", "(2**200)"],
    "float": table("0.0  (-0.0)  0.1  0.5  1.5  2.5  (-2.5)  2.675  3.0  1e-7  1e15  1e16  (-1e22)  1e100  5e-324"),
    "bool": ["True", "False"],
    "str": [*map(repr, ["", "a", "ab", "b a", "a,b,,c", " Ab ", "it's", "12", "é", "straße", "日本", "🎲x", "İ\n"])],
    "list": table("[]  [0]  [3, 1, 2]  [8, 0, 16, 8, -1]  list(range(14))  [n * 37 % 41 for n in range(30)]"),
    "tuple": table("()  (1,)  (2, 1)  (0, 8, 0)"),
    "dict": table("{}  {1: 2}  {8: 1, 0: 1, 3: 0}  {n * 5 % 13: n for n in range(12)}"),
    "set": table("set()  {1}  {8, 0}  {16, 0, 8, 3}  set(range(0, 160, 8))  {n * n for n in range(-3, 30)}"),
    "frozen": table("frozenset()  frozenset([8, 0, 1])  frozenset(range(5, 90, 7))"),
    "mixed": table("set()  {'a', 1.5, (1, 2)}  set('mixed bag')"),
    "counter": table("Counter()  Counter([1, 2, 2, 3, 3])  Counter({2: -1, 8: 4, 1: 0})"),
    "groups": ["defaultdict(list)"],
    "ordered": table("OrderedDict()  OrderedDict([(2, 1), (1, 2), (0, 0)])"),
    "deque": table("deque()  deque([1, 2, 3])  deque(range(5), 4)"),
    "point": table("Point(1)  Point(2, -1)"),
    "card": table("Card(1)  Card(1, 'a')  Card(rank=8)"),
    "bag": table("Bag()  Bag(2, [1, 2])"),
    "coin": table("Coin(1)  Coin(4)  Gold(3)"),
    "suit": table("Suit.CLUBS  Suit.HEARTS  Suit['SPADES']"),
    "function": table("abs  operator.neg  (lambda n: n % 3)  (lambda n: 0)"),
}
"""The simplest expressions of each kind. The containers hold ints, but for `mixed`, which is a set of any keys."""

CHOICES = {
    "operator": table("+  -  *  //  %  &  |  ^"),
    "arithmetic": table("+  -  *  /  //  %"),
    "relation": table("<  <=  ==  !=  >  >="),
    "setwise": table("|  &  -  ^"),
    "countwise": table("|  &  -"),
    "combine": table("union  intersection  difference  symmetric_difference"),
    "end": ["", "", "$small", "$int"],
    "slice": ["$end:$end", "$end:$end", "$end:$end:2", "$end:$end:-1", "$end:$end:($small or -3)"],
    "number": table("$int  $float  $float  $big  $bool"),
    "whole": table("$int  $int  $big  $big  $bool  Level.HIGH"),
    "sized": table("$list  $tuple  $dict  $set  $frozen  $deque  $counter  $point  range($small, $small * 9, 4)"),
    "ints": table("$sized  $list  $iterator"),
    "sets": table("$set  $set  $frozen"),
    "key": table("$int  $big  $float  $bool  $str  $tuple  $frozen  $point  $card  $suit  None  ($str, $int)"),
    "any": table("$key  $key  $list  $dict  $set  $mixed  $counter  $ordered  $deque  $bag  $coin  $groups"),
    "iterator": table("""
        iter($sized)  reversed($list)  reversed($dict)  $dict.values()  $dict.keys()  $counter.elements()
        (n + $int for n in $ints if n % 3 != $small)  (n - m for n in $tuple for m in $ints)  steps($list, $int)
        map($function, $ints)  map(operator.sub, $ints, $ints)  filter($function, $ints)  filter(None, $ints)
        (n * m for n, m in zip($ints, $ints))  (n ^ m for n, m in enumerate($ints, $small))
        (n - m for n, m in $dict.items())  itertools.chain($ints, $ints)  itertools.accumulate($ints)
        itertools.accumulate($ints, max, initial=$int)  itertools.islice($ints, $small % 4, 9, 2)
        itertools.islice(itertools.cycle($ints), 7)  itertools.islice(itertools.count($int, $small), 3)
        itertools.takewhile($function, $ints)  itertools.dropwhile($function, $ints)  itertools.repeat($int, $small)
        itertools.compress($ints, $ints)  itertools.starmap(weigh, itertools.pairwise($ints))
        itertools.starmap(weigh, itertools.product($list[:3], $tuple[:3]))
        itertools.starmap(weigh, itertools.permutations($list[:4], $small % 3 + 1))
        map(hash, itertools.combinations($list[:5], $small % 4))
        map(hash, itertools.combinations_with_replacement($list[:3], $small % 3))
        map(sum, itertools.zip_longest($ints, $ints, fillvalue=$int))
        (n + len(list(group)) for n, group in itertools.groupby($ints, $function))
    """),
}
"""Kinds that have no variables, and no leaves of their own."""

EXPRESSIONS = {
    "small": table("($int % 5)  ($int % 7 - 3)"),
    "int": table("""
        ($int $operator $int)  ($int $operator $int)  ($whole % ($int or 7))  ($int // ($whole or -2))  (-$int)  (~$int)
        ($int << $small % 4)  ($big >> 60)  ($small ** ($small % 4))  abs($int)  len($sized)  len($str)  int($bool)
        $list[$small]  $tuple[$small]  $deque[$small]  $dict[$small]  $dict.get($int, $int)  $counter[$int]
        sum($ints)  sum($ints, $int)  min($ints)  max($ints, key=$function, default=$int)  min($int, $int, $int)
        min($int, $int, key=$function)  next(iter($ints), $int)  next((n for n in $ints if n > $int), $int)
        $list.count($int)  $list.index($int)  $str.find($str)  $str.count($str)  ord(($str + "z")[0])
        ($int if $any else $int)  ($int and $int)  ($int or $int)  noted(trace, $int)  (hash($key) % 1009)
        $big.bit_length()  $big.bit_count()  pow($int, 5, 97)  divmod($int, $int)[$bool]  math.gcd($int, $big % 999)
        math.isqrt(abs($int))  math.comb(7, $small)  math.prod($list[:3])  $function($int)  round($int, -1)
        weigh($int, *$list, scale=$small)  weigh(*$point, **{"x": 1, "scale": $small})  $point.x  $card.rank
        $bag.size  $coin.n  $coin.worth()  $coin.worth($small, plus=$int)  $suit.value  (Level.HIGH + $int)
        bisect.bisect(sorted($ints), $int)  bisect.bisect_left($list, $int, key=$function)  $counter.total()
        functools.reduce(operator.xor, $ints, $int)  @list.pop()  @set.pop()  @dict.pop($int, $int)
        @dict.setdefault($small, $int)  @deque.popleft()  len(@groups[$small])
    """),
    "big": table("""
        ($big + $whole)  ($whole - $big)  ($big * $small)  ($big % 2**63 * ($big % 2**62))  ($big // ($whole or 3))
        ($big % ($whole or -5))  ($big & $whole)  ($big | $whole)  ($big ^ $whole)  (-$big)  (~$big)  abs($big)
        ($small << $int % 100)  ($big >> $int % 140)  ($small ** ($int % 45))  sum([$big, $big, $int])  hash($key)
        int($float % 1e30)  round($float % -1e19)  math.floor($float % 99 - 50)  math.ceil($float % -1e17)
        max($big, $big)  int(str($big))
    """),
    "float": table("""
        ($float $arithmetic $number)  ($number $arithmetic $float)  ($whole / $whole)  ($int / 8)  (-$float)
        abs($float)  float($number)  round($float, $small)  (abs($float) ** 0.5)  (1.5 ** $small)  float(repr($float))
        sum([$float, $float, $float, $float])  sum((n / 10 for n in $ints), $float)  math.fsum([$float, $float, 0.1])
        math.sqrt(abs($number))  math.log(abs($number) + 1)  math.log2(abs($number) + 1)  math.exp($float % 9)
        math.sin($float)  math.atan2($number, $number)  math.hypot($float, $int)  math.radians($number)
        math.copysign($float, $float)  min($float, $float)  max($float, $float, $float)
    """),
    "bool": table("""
        ($number $relation $number)  ($int $relation $int $relation $int)  ($big $relation float($big))  (not $any)
        ($str $relation $str)  ($list $relation $list)  ($tuple $relation $point)  ($sets $relation $sets)
        ($card $relation $card)  ($counter $relation $counter)  ($coin < $coin)  ($coin > $coin)  ($any == $any)
        ($any != $any)  ($key in $mixed)  ($number in $sized)  ($int not in $ints)  ($str in $str)  bool($any)
        ($key in ($key, $key))  ($list is $list)  ($bag.items is not $list)  ($suit is $suit)  ($any is None)
        ($bool and $bool)  ($bool or $bool)  ($bool ^ $bool)  any($ints)  all(n > $int for n in $ints)
        isinstance($any, int | tuple)  isinstance($coin, Gold)  $str.startswith($str)  $str.endswith(($str, "b"))
        $str.isalpha()  $sets.issubset($ints)  $sets.issuperset($ints)  $sets.isdisjoint($ints)
        ($dict == $ordered)  ($ordered == $ordered)  math.isclose($float, $float)
    """),
    "str": table("""
        ($str + $str)  ($str[:9] * $small)  $str[$slice]  $str[$small]  $str.upper()  $str.lower()  $str.title()
        $str.strip()  $str.replace("a", $str[:3])  $str.center(7, "é")  $str.partition(",")[2]  str($any)[:60]
        $str[:3].join(map(str, $ints))  "|".join($str.split())  "".join(sorted($str))  "".join(reversed($str))
        repr($any)[:60]  format($float, ".3g")  format($big, ",")  ("%d %5.2f %r" % ($whole, $float, $str))
        ("%s" % ($any,))  "{} {:>4} {n!r}".format($any, $int, n=$str)  "{0.x}{1[0]}".format($point, $list)
        max($str, $str)  chr($int % 900 + 32)  bin($big)  $suit.name  $card.name  type($any).__name__
        f"{@float:.2f} {@int:+04d} {@str!r:>8} {@big:x}"  f"{@list}{@bool}{@float}{@suit}{@coin}{@int=}"
        f"{@float:{@small % 9}.{@small % 4}e} {@float:.0%}"
    """),
    "list": table("""
        [$int, $int, $int]  [*$ints, $int][:40]  list($ints)[:40]  ($list + $list)[:40]  ($list[:5] * $small)
        $list[$slice]  $list.copy()  sorted($ints)  sorted($ints, key=$function, reverse=$bool)
        sorted($ints, key=lambda n: (n % 2, -n // 4))  sorted($list, key=functools.cmp_to_key(operator.sub))
        [n * $small for n in $ints if $bool]  [n % 5 for n in $ints if n]  ($list or $list)  $bag.items
        [f() for f in [lambda: n for n in $tuple]]  heapq.nsmallest($small, $ints)  copy.copy($list)
        heapq.nlargest($small, $ints, key=$function)  [n for n, _ in $counter.most_common($small)]
        @groups[$small]  [coin.n for coin in sorted([$coin, $coin, $coin])]  noted(trace, $list)
    """),
    "tuple": table("($int, $int)  tuple($ints)[:9]  ($tuple + $point)[:9]  $tuple[$slice]  divmod($int, 7)"),
    "dict": table("""
        {$int: $int, $int: $int}  {**$dict, $int: $int}  ($dict | $dict)  dict(zip($ints, $ints))  $dict.copy()
        {n % 7: n for n in $ints}  dict.fromkeys($ints, $int)  dict($counter)  dict(sorted($dict.items()))
        {m: n for n, m in $dict.items()}  copy.deepcopy($dict)
    """),
    "set": table("""
        {@int, $int, $int}  {*$ints, $int}  set($ints)  set($sized)  {n * 8 for n in $ints}  ($set $setwise $sets)
        ($set $setwise $sets)  $set.$combine($ints)  $set.$combine($sized)  $set.union($ints, $ints)  $set.copy()
        $set.intersection($sized, $ints)  $set.difference($sized, $sized)  copy.copy($set)  copy.deepcopy($set)
    """),
    "frozen": table("frozenset($ints)  ($frozen $setwise $sets)  $frozen.$combine($ints)  copy.deepcopy($frozen)"),
    "mixed": table("{@int, $key, $key}  ($mixed $setwise $mixed)  ($mixed | $sets)  set($str)  set($dict.items())"),
    "counter": table("""
        Counter(n % 4 for n in $ints)  Counter($list)  ($counter + $counter)  ($counter $countwise $counter)
        (+$counter)  $counter.copy()
    """),
    "groups": table("@groups.copy()  copy.deepcopy(@groups)"),
    "ordered": table("OrderedDict($dict)  $ordered.copy()"),
    "deque": table("deque($list)  deque($ints, maxlen=$small % 5)  $deque.copy()"),
    "point": table("Point($int, $int)  Point(y=$int, x=$int)  $point._replace(y=$int)  max($point, $point)"),
    "card": table("Card($int, $str)  replace($card, rank=$int)  min($card, $card)"),
    "bag": table("Bag($int, $list)  Bag(items=$list)  copy.copy($bag)  copy.deepcopy($bag)  replace($bag, size=$int)"),
    "coin": table("Coin($int)  Gold.of($int, $int)  ($coin + $coin)  ($int + $coin)  (-$coin)  ($coin or $coin)"),
    "suit": table("Suit($int % 3 + 1)  list(Suit)[$small % 3]"),
    "function": table("""
        (lambda n: n % 4 - @small)  (lambda n, m=$int: n ^ m)  functools.partial(weigh, $int, scale=$small)
        $coin.worth  $counter.__getitem__
    """),
}

STATEMENTS = table("""
    trace.append(repr($any))  trace.append($number)  trace.append(list($ints))  trace.append($bool)  trace.append($str)
    trace.append(list($sets))  trace.append(list($mixed))  trace.append($list)  trace.append($bag)
    @int $operator= $int  @big += $whole  @float $arithmetic= $number  @str += $str[:9]  @int, @int = $int, $int
    @int, *@list = $ints  *@list, @int, @int = $list  @int, (@int, @str) = $int, ($int, $str)  @list = @list = $list
    trace.append((int_0 := $int) + int_0)  @list.append($int)  @list.extend($tuple)  @list += $list[:5]
    @list.insert($int, $int)  @list.remove($int)  @list.reverse()  @list.sort()  @list[$small] = $int
    @list.sort(key=$function, reverse=$bool)  @list[$small] $operator= $int  @list[$slice] = $tuple  del @list[$slice]
    del @list[$small]  @list[$small], @list[$small] = $int, $int  @list *= $small % 3  heapq.heapify(@list)
    heapq.heappush(@list, $int)  trace.append(heapq.heappop(@list))  trace.append(heapq.heappushpop(@list, $int))
    bisect.insort(@list, $int)  @dict[$int] = $int  @dict[$small] += $int  del @dict[$small]  @dict.update($dict)
    @dict |= $dict  trace.append(@dict.popitem())  @dict.clear()  @set.add($int)  @set.discard($int)  @set.remove($int)
    @set $setwise= $sets  @set $setwise= $sets  @frozen $setwise= $sets  @set.update($list, $sized)  @set.clear()
    @set.difference_update($sized)  @set.intersection_update($sized)  @set.symmetric_difference_update($sized)
    @mixed.add($key)  @mixed.discard($key)  @counter[$small] += $small  @counter.update($list)  del @counter[$small]
    @counter.subtract($tuple)  @counter += $counter  @counter $countwise= $counter  @groups[$small].append($int)
    @ordered[$small] = $int  @ordered.move_to_end($small, $bool)  trace.append(@ordered.popitem($bool))
    @deque.append($int)  @deque.appendleft($int)  @deque.rotate($int)  @deque.extendleft($tuple)  @deque.remove($int)
    @bag.size += $int  @bag.items = $list  @bag.items += $tuple  @coin.n = $int  @coin.n -= $int  @coin += $coin
    trace.append([last for n in $list if (last := n % 5)])
""")

BLOCKS = [
    "if $bool:\n $body",
    "if $any:\n $body\nelif $bool:\n $body\nelse:\n $body",
    "for @int in list($ints)[:5]:\n $loop",
    "for @int in range($small, $small, $small or 1):\n $loop\nelse:\n $body",
    "for @int, @int in zip(range(5), $list):\n $loop",
    "for @int, @str in enumerate($str[:4]):\n $loop",
    "for @int, _ in zip(@list, range(9)):\n @list.insert($small, $int) if $bool else @list.pop()\n $loop",
    "for key in list($dict)[::2]:\n @dict.pop(key, 0)",
    "for key in list($set)[$small % 3::2]:\n @set.discard(key)",
    "while (fuel := fuel - 1) > 0 and $bool:\n $loop\nelse:\n $body",
    "try:\n $body\nexcept KeyError:\n $body\nexcept (IndexError, ValueError):\n $body\nelse:\n $body",
    "try:\n $body\n if $bool:\n  raise KeyError($int)\nexcept ERRORS:\n $body\nfinally:\n $body",
    "try:\n $body\nfinally:\n $body",
    "try:\n raise ValueError($str, $int)\nexcept ValueError as error:\n trace.append(error.args)\n if $bool:\n  raise",
    "with Guard(trace, $bool) as @int:\n $body\n @int = 1 // $small",
    "match $any:\n case 0 | 'a' | None:\n  $body\n case int(@big) if $bool:\n  $body\n case Point(@int, y=0):\n  $body"
    "\n case Card(@int) if $bool:\n  $body\n case _:\n  $body",
    "match $sized:\n case []:\n  $body\n case [@int, *@list] if $bool:\n  $body\n case {1: @int, **@dict}:\n  $body",
    "def change(n, m=$int):\n nonlocal int_0, list_0\n int_0, list_0 = m % 99, $list\n return n + $int\n"
    "@int = int_0 + change($int) + int_0",
    "def produce(items):\n for n in items[:4]:\n  yield n + $int\n  trace.append(n)\n"
    "for @int in produce($list):\n $loop",
]

RISKY_STATEMENTS = table("""
    trace.append($huge $operator $whole)  trace.append($huge $relation $number)  trace.append($huge $operator $huge)
    trace.append(-$huge)  trace.append(abs($huge))  trace.append(hash($huge))  trace.append($big << $int % 130)
    trace.append($big * $big)  trace.append($big ** $small)  trace.append(float($huge))  trace.append($huge >> 70)
    trace.append($float ** $small)  trace.append($list[$big])  trace.append($list[$big:$big])
    trace.append(sum([$number, $number, $number]))  trace.append(list(range($big, $big)[:3]))
""")
"""Those that may well bail out. So they are few, and come last."""

ARGUMENTS = [(0, 1, 0.5), (7, 2**62 - 1, -3.25), (-12, -(2**63), 1e9)]
"""For `int_0`, `big_0` and `float_0`."""

_PLACEHOLDER = re.compile(r"([$@])([a-z]+)")
_VARIABLE_KINDS = [kind for kind in LEAVES if kind != "huge"]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.variables = {}

    def function(self, name):
        self.variables = {"int_0": None, "big_0": None, "float_0": None, "list_0": "[1, 2]"}
        body = [line for _ in range(self.random.randint(3, 7)) for line in self.guarded(self.statement(2, False))]
        if self.random.random() < 0.1:
            body += self.guarded([self.filled(self.random.choice(RISKY_STATEMENTS), 0)])
        start = [f"{variable} = {value}" for variable, value in self.variables.items() if value]
        results = [self.result(variable) for variable in self.variables if not variable.startswith("function")]
        lines = ["trace, fuel = [], 9", *start, *body, f"return trace, {', '.join(results)}"]
        return f"def {name}(int_0, big_0, float_0):\n" + textwrap.indent("\n".join(lines), "    ")

    def result(self, variable):
        """A set cannot always be rebuilt in Python with its order, so its members stand for it."""
        return f"list({variable})" if variable.startswith(("set", "frozen", "mixed")) else variable

    def guarded(self, lines):
        return [
            "try:",
            *[f"    {line}" for line in lines],
            "except ERRORS as failure:",
            "    trace.append(type(failure).__name__)",
        ]

    def statement(self, depth, in_loop):
        roll = self.random.random()
        if depth and roll < 0.25:
            return self.block(self.random.choice(BLOCKS), depth - 1, in_loop)
        if depth < 2 and roll > 0.88:
            jump = self.random.choice(["break", "continue"] * 3 * in_loop + ["return trace"])
            return [self.filled(f"if $bool and $bool: {jump}", 1)]
        kind = self.random.choice(_VARIABLE_KINDS[:-1])
        return [self.filled(f"@{kind} = ${kind}" if roll < 0.45 else self.random.choice(STATEMENTS), 2)]

    def block(self, template, depth, in_loop):
        lines = []
        for line in template.splitlines():
            text = line.lstrip()
            indent = "    " * (len(line) - len(text))
            if text in ("$body", "$loop"):
                for _ in range(self.random.randint(1, 2)):
                    lines += [indent + inner for inner in self.statement(depth, in_loop or text == "$loop")]
            else:
                lines.append(indent + self.filled(text, 1))
        return lines

    def filled(self, template, depth):
        return _PLACEHOLDER.sub(
            lambda found: self.variable(found[2]) if found[1] == "@" else self.expression(found[2], depth), template
        )

    def variable(self, kind):
        name = f"{kind}_{self.random.randrange(2)}"
        self.variables.setdefault(name, self.random.choice(LEAVES[kind]))
        return name

    def expression(self, kind, depth):
        if kind in CHOICES:
            return self.filled(self.random.choice(CHOICES[kind]), depth - (kind == "iterator"))
        if kind in EXPRESSIONS and depth > 0 and self.random.random() < (0.2 if kind == "small" else 0.7):
            return self.filled(self.random.choice(EXPRESSIONS[kind]), depth - 1)
        if kind != "huge" and self.random.random() < 0.55:
            return self.variable(kind)
        leaf = self.random.choice(LEAVES[kind])
        return f"({leaf})" if leaf[0].isdigit() else leaf


def module(seed, count):
    """The text of a module of `count` functions. Its `CALLS` pairs each with some arguments."""
    names = [f"program_{seed}_{number}" for number in range(count)]
    functions = [Writer(name).function(name) for name in names]
    calls = f"CALLS = [(function, arguments) for function in [{', '.join(names)}] for arguments in {ARGUMENTS}]\n"
    return "\n\n".join([PRELUDE, *functions, calls])
