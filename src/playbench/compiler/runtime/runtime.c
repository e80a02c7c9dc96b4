/* The runtime, which is compiled once and linked with every translated program. It needs only the C library.

   Each file handles the usual cases of its subject, and leaves the rest to Python, through `call_python`. */

#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifndef _WIN32
#include <sys/mman.h>
#endif

#include "runtime.h"

#define NEED(condition, reason) \
  do { \
    if (UNLIKELY(!(condition))) bail(reason); \
  } while (0)

#define PYTHON(operation, ...) call_python(operation, sizeof ARRAY(__VA_ARGS__) / sizeof(V), ARRAY(__VA_ARGS__))
#define PURE(operation, ...) call_python_pure(operation, sizeof ARRAY(__VA_ARGS__) / sizeof(V), ARRAY(__VA_ARGS__))
#define CALL(callee, ...) call(callee, sizeof ARRAY(__VA_ARGS__) / sizeof(V), ARRAY(__VA_ARGS__))

#define FOR_EACH(item, iterable) \
  for (V source = iterate_slow(iterable), position = 0, item; (item = next_from(source, &position));)
#define FOR_ENTRIES(entry, dict) \
  for (DictEntry *entry = (dict)->entries, *end = entry ? entry + (dict)->filled : 0; entry != end; entry++) \
    if (entry->key)
#define FOR_MEMBERS(entry, set) \
  for (SetEntry *entry = (set)->table, *end = entry + (set)->mask + 1; entry != end; entry++) \
    if (entry->key)

typedef struct Object Object; /* any object of Python's */

/* The parts of CPython's C API that `foreign.c` uses, in the order of `host.py`. */
typedef struct {
  int (*take_gil)(void);
  void (*give_gil)(int state);
  void (*retain)(Object *), (*release)(Object *);
  Object *(*call)(Object *callee, Object *arguments, Object *keywords);
  Object *(*new_int)(long long), *(*new_float)(double), *(*new_tuple)(intptr_t count);
  Object *(*new_str)(int width, const void *letters, intptr_t count);
  int (*fill_tuple)(Object *tuple, intptr_t at, Object *item), (*append)(Object *list, Object *item);
  Object *(*to_list)(Object *), *(*to_tuple)(Object *), *(*new_dict)(void);
  int (*fill_dict)(Object *dict, Object *key, Object *value);
  long long (*int_value)(Object *, int *has_overflowed);
  double (*float_value)(Object *);
  intptr_t (*length)(Object *);
  uint32_t *(*read_str)(Object *, uint32_t *letters, intptr_t room, int ends_in_zero);
  Object *(*read_tuple)(Object *, intptr_t at);
  void (*fetch_error)(Object **, Object **, Object **), (*normalise_error)(Object **, Object **, Object **);
  int (*set_traceback)(Object *error, Object *traceback);
  Object *none, *yes, *no, *int_class, *float_class, *str_class, *tuple_class, *slice_class, *range_class;
  Object *count_references;
  Object *mailbox; /* a list, for results that Python is to convert */
  size_t class_offset;
} Python;

/* What Python lends to the runtime, and how this version of it behaves. `host.py` has the same structure. */
typedef struct {
  void (*call)(const char *operation, int count, V *exchange);
  intptr_t (*hash_bytes)(const void *bytes, intptr_t count);
  double (*math[16])();
  I hash_of_none;
  int compensates_floats, compensates_ints; /* in `sum` */
  int runs_fall_with_ties;                  /* in sorting */
  int max_depth;
  Python python;
} Host;

static Host host;

INLINE Type *type_of(V v) {
  return &types[(IS_SMALL(v) ? TAG_INT : IS_INLINE_FLOAT(v) ? TAG_FLOAT : TAG(v)) >> 6];
}

/* The int or the string that a member of an IntEnum or a StrEnum stands for, or else `v`. */
INLINE V unwrapped(V v) { return IS_INSTANCE(v) && type_of(v)->flags & TYPE_WRAPS_VALUE ? SLOT(v, SLOT_VALUE) : v; }

INLINE V next_from(V source, V *position) {
  if (IS_SEQUENCE(source)) return *position < LENGTH(source) ? ITEMS(source)[(*position)++] : 0;
  return next_slow(source);
}

/* Whether it is a small int whose hash is the number itself, or -2 for -1. */
INLINE int is_own_hash(V v) { return IS_SMALL(v) && !((v + (1ull << 60)) >> 61); }
INLINE I own_hash(V v) { return UNTAG(v) - (v == INT(-1)); }

/* CPython's hash of a tuple is xxHash. */
#define TUPLE_HASH_START 2870177450012600261ull

INLINE V hash_step(V hash, I item) {
  hash += (V)item * 14029467366897019727ull;
  return (hash << 31 | hash >> 33) * 11400714785074694791ull;
}

INLINE I hash_end(V hash, V count) {
  hash += count ^ TUPLE_HASH_START ^ 3527539u;
  return hash == (V)-1 ? 1546275796 : (I)hash;
}

/* Pairs of ints, as places on a board are, make the commonest keys after strings and ints. */
INLINE int is_int_pair(V v) {
  return IS_PLAIN_TUPLE(v) && LENGTH(v) == 2 && is_own_hash(OWN_ITEMS(v)[0]) && is_own_hash(OWN_ITEMS(v)[1]);
}

INLINE I hash_of(V v) {
  if (IS_STR(v)) return TEXT(v)->hash;
  if (is_own_hash(v)) return own_hash(v);
  return hash_slow(v);
}

INLINE I hash_of_key(V v) {
  if (!is_int_pair(v)) return hash_of(v);
  return hash_end(hash_step(hash_step(TUPLE_HASH_START, own_hash(OWN_ITEMS(v)[0])), own_hash(OWN_ITEMS(v)[1])), 2);
}

/* `equal`, for keys whose hashes agree. */
INLINE int equal_keys(V a, V b) {
  int are_pairs = IS_PLAIN_TUPLE(a) && IS_PLAIN_TUPLE(b) && LENGTH(a) == 2 && LENGTH(b) == 2;
  return (are_pairs && OWN_ITEMS(a)[0] == OWN_ITEMS(b)[0] && OWN_ITEMS(a)[1] == OWN_ITEMS(b)[1]) || equal(a, b);
}

static V join_sequences(V a, V b);
static V apply_operator(enum Special operator, V a, V b, int in_place);
static V operate_in_python(const char *operation, int count, const V *operands);
static V ask_python(const char *operation, int count, const V *arguments);
static void mark_roots(void), mark_foreign(V word), release_unmarked_foreign(void);

#include "memory.c"
#include "numbers.c"
#include "sequences.c"
#include "sorting.c"
#include "dicts.c"
#include "sets.c"
#include "text.c"
#include "protocols.c"
#include "objects.c"
#include "copying.c"
#include "foreign.c"
#include "pure_calls.c"
#include "bridge.c"
