/* How Python's values are held in C. Each is one 64-bit word, whose low bits say what it is.

     ...1   an int of 63 bits
     ..10   a float with a usual exponent, rotated so that no bit is lost
     .000   something that is equal only to itself: None, an interned string, a function, most instances
     .100   something whose equality takes a closer look: a bool, a list, a dataclass

   In the last two, the low 16 bits are a tag that names the exact class, and the high 48 are an address or a number.
   Of the tuples, records and frozen dataclasses that a program starts with, one of each value has .000, as no other
   word with .000 equals it. That makes comparing cards as quick as comparing numbers.
   The word 0 is no value: an attribute that is not set, or an iterator's end. */

#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t V;
typedef int64_t I;

#define INLINE static inline __attribute__((always_inline, unused))
#define LOCAL static __attribute__((unused))
#define COLD __attribute__((cold, noinline))
#define NORETURN __attribute__((noreturn, cold))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#ifdef __x86_64__
#define SET_JUMP(buffer) _setjmp(buffer, 0) /* with no frame, the jump does not unwind */
#else
#define SET_JUMP setjmp
#endif
#define LONG_JUMP longjmp
#else
#define EXPORT __attribute__((visibility("default")))
#define SET_JUMP _setjmp /* which does not save the signal mask */
#define LONG_JUMP _longjmp
#pragma GCC visibility push(hidden)
#endif

/* Python reads the hexadecimal constants of this file, in `words.py`. */

/* A tag is a class's number times 64, plus its family. */
enum Family {
  FAMILY_ATOM = 0x00,
  FAMILY_BOXED = 0x04,
  FAMILY_OBJECT = 0x10,
  FAMILY_OBJECT_WITH_EQ = 0x14,
  FAMILY_LIST = 0x0c,
  FAMILY_TUPLE = 0x1c,
  FAMILY_DICT = 0x24,
  FAMILY_SET = 0x34,
};

enum Bit {
  CLOSER_LOOK = 0x4,
};

enum Tag {
  TAG_NONE = 0x040,
  TAG_STR = 0x080,
  TAG_FUNCTION = 0x0c0,
  TAG_CLASS = 0x100,
  TAG_ITERATOR = 0x140,
  TAG_GENERATOR = 0x180,
  TAG_CELL = 0x1c0,
  TAG_NOT_IMPLEMENTED = 0x200,
  TAG_BOOL = 0x284,
  TAG_INT = 0x2c4,     /* of up to 128 bits, which may also hold a small one */
  TAG_FLOAT = 0x304,   /* a huge or a tiny one */
  TAG_FOREIGN = 0x344, /* an object that stays in Python */
  TAG_RANGE = 0x384,
  TAG_SLICE = 0x3c4,
  TAG_METHOD = 0x404,
  TAG_LIST = 0x44c,
  TAG_TUPLE = 0x49c,
  TAG_DICT = 0x4e4,
  TAG_SET = 0x534,
  TAG_FROZENSET = 0x574,
  TAG_RECORD = 0x594,
  TAG_FLOAT_SUM = 0x5c4, /* the state of `sum` */
};

enum Limit {
  FIRST_OWN_TYPE = 0x20,
  MAX_TYPES = 0x400,
  MAX_ARGUMENTS = 0x40,
  COUNTED_LINES = 0x1000,
};

enum TypeFlag {
  TYPE_UNCHANGING = 0x01, /* snapshots share it */
  TYPE_ENUM = 0x02,
  TYPE_WRAPS_VALUE = 0x04, /* an IntEnum or a StrEnum */
  TYPE_FROZEN = 0x08,
  TYPE_UNHASHABLE = 0x10,
  TYPE_UNCOPYABLE = 0x20, /* it has its own way to be copied */
  TYPE_PLAYER = 0x40,
  TYPE_STAND_IN = 0x100, /* its slots are not the attributes that Python has */
  TYPE_OWN_ORDER = 0x80, /* the designer wrote its `<`, which may be inconsistent */
};

enum MemberKind {
  MEMBER_METHOD = 0x0,
  MEMBER_PROPERTY = 0x1,
  MEMBER_VALUE = 0x2,
  MEMBER_UNTRANSLATED = 0x3,
};

/* An instance is an array of slots. The first holds a dict of the attributes that have no slot, if there are any.
   In a subclass of list or dict, the slots follow the list or the dict. */
enum Slot {
  SLOT_EXTRA = 0x0,
  SLOT_HASH = 0x1,   /* of a record or an enum's member */
  SLOT_VALUE = 0x2,  /* of an enum's member */
  SEQUENCE_WORDS = 0x2,
  DICT_WORDS = 0x8,
};

enum Foreign {
  FOREIGN_PURE = 0x10000, /* a function whose result depends on nothing but its arguments */
};

typedef struct {
  uint32_t length, capacity;
  V *items;
} Sequence;

typedef struct {
  V key, value; /* the key is 0 once deleted */
} DictEntry;

typedef struct {
  uint32_t hash, entry; /* the entry's position plus 1, or 0 */
} IndexEntry;

typedef struct {
  uint32_t length, filled, capacity, changes;
  DictEntry *entries;
  IndexEntry *index; /* twice `capacity` places, or none */
  uint8_t hints[32]; /* for each `HINT_FOR`, the position plus 1 of some key that has it, or 0 */
} Dict;

#define HINT_FOR(key) (((key) >> 1 ^ (key) >> 16 ^ (key) >> 21) & 31)

typedef struct {
  V key;
  I hash; /* -1 where a key was deleted */
} SetEntry;

typedef struct {
  uint32_t length, filled, mask, finger;
  SetEntry *table;
} Set;

typedef struct {
  I hash;
  V order_bits; /* its first letters, as a number that sorts as they do */
  uint32_t length, letters[];
} Text;

typedef struct {
  I start, stop, step, length;
} Range;

typedef struct {
  V (*entry)(V function, V *arguments);
  int arity; /* the number of parameters if all are positional, or else -1 */
  int positional, positional_only, keyword_only, has_args, has_kwargs, cells;
  int names; /* the constant that holds the parameters' names */
} Code;

typedef struct {
  const Code *code;
  V defaults, keyword_defaults, cells[];
} Function;

typedef struct {
  V function, self;
} Method;

typedef struct {
  V foreign, construct, initialise, tag;
} Class;

typedef struct Generator {
  V (*resume)(struct Generator *);
  I state;  /* the number of the `yield` at which it stands, or one of those below */
  V thrown; /* what is to be raised there. Its variables follow. */
} Generator;

enum { FINISHED = -1, RUNNING = -2 /* or left by an exception */ };

#define OPERATORS(X) \
  X(add) X(sub) X(mul) X(truediv) X(floordiv) X(mod) X(pow) X(and) X(or) X(xor) X(lshift) X(rshift) X(matmul)
#define OTHER_SPECIALS(X) \
  X(lt) X(le) X(gt) X(ge) X(eq) X(ne) X(hash) X(bool) X(len) X(iter) X(items) X(uncopied) X(next) X(reversed) \
  X(contains) X(getitem) X(setitem) X(delitem) X(missing) X(call) X(getattr) X(str) X(repr) X(format) X(neg) X(pos) \
  X(invert) X(abs) X(int) X(float) X(index)

/* The special methods, such as `__add__`. Each operator is followed by its reflected and its in-place form. */
enum Special {
#define X(name) SPECIAL_##name, SPECIAL_r##name, SPECIAL_i##name,
  OPERATORS(X)
#undef X
#define X(name) SPECIAL_##name,
  OTHER_SPECIALS(X)
#undef X
  SPECIALS
};

typedef struct {
  V class_value;
  V slots;   /* a dict of each attribute's position */
  V members; /* a dict of (kind, value, setter) for all that the class has */
  V *blank;  /* a new instance, whose slots hold the class's own values */
  int tag, words, first_slot, flags;
  int lasting_words; /* all but the slots of cached properties */
  V special[SPECIALS];
} Type;

#define TAG(v) ((uint16_t)(v))
#define CLASS_TAG(v) (TAG(v) | CLOSER_LOOK) /* for a class whose instances may have that bit or not */
#define FAMILY(v) ((v) & 63)
#define BOX(pointer, tag) ((V)(uintptr_t)(pointer) << 16 | (tag))
#define AS(Struct, v) ((Struct *)(uintptr_t)((v) >> 16))
#define SLOT(v, position) (AS(V, v)[position])
#define LENGTH(v) (AS(Sequence, v)->length)
#define ITEMS(v) (AS(Sequence, v)->items)
#define TEXT(v) (texts[(v) >> 16])
#define ARRAY(...) ((V[]){__VA_ARGS__})

#define NONE ((V)TAG_NONE)
#define NOT_IMPLEMENTED ((V)TAG_NOT_IMPLEMENTED)
#define BOOL(condition) ((V)(condition) << 16 | TAG_BOOL) /* of 0 or 1 */
#define FALSE BOOL(0)
#define TRUE BOOL(1)
#define INT(number) ((V)(number) << 1 | 1)
#define UNTAG(v) ((I)(v) >> 1)
#define STR(number) ((V)(number) << 16 | TAG_STR)
#define EMPTY_STR STR(0)

#define IS_SMALL(v) ((v) & 1)
#define IS_INLINE_FLOAT(v) (((v) & 3) == 2)
#define IS_SEQUENCE(v) (((v) & 11) == 8)
#define IS_LIST(v) (FAMILY(v) == FAMILY_LIST)
#define IS_TUPLE(v) (((v) & 59) == (FAMILY_TUPLE & 59))
#define IS_PLAIN_TUPLE(v) (CLASS_TAG(v) == TAG_TUPLE)
#define IS_RECORD(v) (CLASS_TAG(v) == TAG_RECORD)
#define IS_DICT(v) (FAMILY(v) == FAMILY_DICT)
#define IS_SET(v) (FAMILY(v) == FAMILY_SET)
#define IS_STR(v) (TAG(v) == TAG_STR)
#define IS_INSTANCE(v) (((v) & 0x3b) == FAMILY_OBJECT)
#define IS_EXACT_INT(v) (IS_SMALL(v) || TAG(v) == TAG_INT)
#define IS_FLOAT(v) (IS_INLINE_FLOAT(v) || TAG(v) == TAG_FLOAT)
#define IS_OWN_EQUAL(v) (IS_SMALL(v) || !((v) & 7)) /* no other word of its kind equals it */
#define IS_FOREIGN(v) (TAG(v) == TAG_FOREIGN)
