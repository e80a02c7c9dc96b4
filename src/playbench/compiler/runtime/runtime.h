/* What translated code calls: the quick cases of Python's operations inline, and declarations of the rest. */

#include "values.h"

/* bridge.c, foreign.c and pure_calls.c: leaving native code. */

typedef struct Handler {
  jmp_buf jump;
  struct Handler *outer;
  int depth, generators;
} Handler;

enum Error {
  KEY_ERROR,
  INDEX_ERROR,
  VALUE_ERROR,
  ZERO_DIVISION_ERROR,
  STOP_ITERATION,
  ATTRIBUTE_ERROR,
  TYPE_ERROR,
  ERRORS
};

extern Handler *handler;
extern V exception;
extern int current_line, depth, running_generators, max_depth, loop_fuel;

NORETURN void bail(const char *reason);
NORETURN void throw(V error);
NORETURN void throw_error(enum Error error);
COLD void check_time(void);
V read_clock(void), call_with_numbers(V address, V numbers);
V call_python(const char *operation, int count, const V *arguments);
V call_python_pure(const char *operation, int count, const V *arguments);

INLINE void push_handler(Handler *new) {
  new->outer = handler;
  new->depth = depth;
  new->generators = running_generators;
  handler = new;
}

INLINE V assigned(V v) {
  if (UNLIKELY(!v)) bail("error");
  return v;
}

INLINE void count_iteration(void) {
  if (UNLIKELY(--loop_fuel < 0)) check_time();
}

/* Counts the frames that Python would need, so as to bail out before it would raise RecursionError. */
INLINE void enter(int frames) {
  if (UNLIKELY((depth += frames) > max_depth)) bail("recursion");
}

/* memory.c: the heap. Memory comes zeroed. */

typedef struct {
  char *next, *end;
} FreeRun;

extern FreeRun free_runs[];
void *refill(int size_class);
void *allocate_large(size_t bytes);

INLINE void *allocate(size_t bytes) {
  if (bytes > 256) return allocate_large(bytes);
  size_t size_class = (bytes + 15) / 16;
  FreeRun *run = &free_runs[size_class];
  char *object = run->next;
  if (UNLIKELY(object == run->end)) return refill((int)size_class);
  run->next = object + 16 * size_class;
  return object;
}

/* numbers.c */

#define X(name) V name##_slow(V a, V b), i##name##_slow(V a, V b);
OPERATORS(X)
#undef X
V box_float(double number), box_wide(__int128 number);
I index_slow(V v);
double float_slow(V v);
V negative(V v), positive(V v), invert(V v), absolute_slow(V v), to_int(V v), to_float(V v);
V real(V v), round_even(V v), round_down(V v), round_up(V v), square_root(V v), apply_math(V function, V x, V y);
V sum_start(V start), sum_slow(V total, V item), sum_end(V total), exact_sum(V items), bit_count(V v), bit_length(V v);
V mix_word(V word), game_key(V seed, V index), branch_key(V key, V branch), fold_word(V trail, V value);
V word_fraction(V state);

#define FLOAT_BIAS (5ull << 59)

INLINE V new_float(double number) {
  union { double number; V bits; } cast = {number};
  V bits = cast.bits + FLOAT_BIAS, v = bits << 4 | bits >> 60;
  return LIKELY(IS_INLINE_FLOAT(v) && number == number) ? v : box_float(number);
}

INLINE double inline_float(V v) {
  union { V bits; double number; } cast = {(v >> 4 | v << 60) - FLOAT_BIAS};
  return cast.number;
}

INLINE I as_index(V v) { return LIKELY(IS_SMALL(v)) ? UNTAG(v) : index_slow(v); }

/* The splitmix64 generator of `core/splitmix.py`. Its words are always boxed, which spares a branch. */

#define SPLITMIX_STEP 0x9E3779B97F4A7C15ull

INLINE V low_word(V v) { return TAG(v) == TAG_INT ? (V)*AS(__int128, v) : (V)as_index(v); }

INLINE V boxed_word(V word) {
  __int128 *box = allocate(sizeof(__int128));
  *box = word;
  return BOX(box, TAG_INT);
}

INLINE V mix(V word) {
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9ull;
  word = (word ^ word >> 27) * 0x94D049BB133111EBull;
  return word ^ word >> 31;
}

INLINE V next_word(V state) { return boxed_word(low_word(state) + SPLITMIX_STEP); }

INLINE V word_below(V state, V count) {
  V outcomes = (V)as_index(count);
  if (UNLIKELY(outcomes > (V)1 << 32)) bail("big number");
  return INT((mix(low_word(state)) >> 32) * outcomes >> 32);
}

/* Each operator has two forms, as in `op_add` for `+` and `op_iadd` for `+=`. */
#define OPERATOR(name, is_quick, result) \
  INLINE V op_##name(V a, V b) { \
    I r __attribute__((unused)); \
    return LIKELY(IS_SMALL(a & b) && (is_quick)) ? (V)(result) : name##_slow(a, b); \
  } \
  INLINE V op_i##name(V a, V b) { \
    I r __attribute__((unused)); \
    return LIKELY(IS_SMALL(a & b) && (is_quick)) ? (V)(result) : i##name##_slow(a, b); \
  }
#define ARE_NATURAL_32 (!((a | b) >> 32) && b != INT(0))
OPERATOR(add, !__builtin_add_overflow((I)a, (I)b - 1, &r), r | 1)
OPERATOR(sub, !__builtin_sub_overflow((I)a, (I)b - 1, &r), r | 1)
OPERATOR(mul, !__builtin_mul_overflow(UNTAG(a), (I)b - 1, &r), r | 1)
OPERATOR(floordiv, ARE_NATURAL_32, INT((uint32_t)(a >> 1) / (uint32_t)(b >> 1)))
OPERATOR(mod, ARE_NATURAL_32, INT((uint32_t)(a >> 1) % (uint32_t)(b >> 1)))
OPERATOR(and, 1, a & b)
OPERATOR(or, 1, a | b)
OPERATOR(xor, 1, (a ^ b) | 1)
OPERATOR(lshift, !(a >> 31) && b < INT(31), INT((a >> 1) << (b >> 1)))
OPERATOR(rshift, b < INT(63), (I)a >> (b >> 1) | 1)
OPERATOR(truediv, 0, 0)
OPERATOR(pow, 0, 0)
OPERATOR(matmul, 0, 0)

/* The same, for where floats are likely. */
#define AS_DOUBLE(v) (IS_SMALL(v) ? (double)UNTAG(v) : inline_float(v))
#define ARE_FOR_FLOATS(a, b) ((a) & 3 && (b) & 3 && !IS_SMALL((a) & (b)))
#define FLOAT_OPERATOR(name, operator, is_quick) \
  INLINE V float_##name(V a, V b) { \
    return LIKELY(is_quick) ? new_float(AS_DOUBLE(a) operator AS_DOUBLE(b)) : name##_slow(a, b); \
  } \
  INLINE V float_i##name(V a, V b) { \
    return LIKELY(is_quick) ? new_float(AS_DOUBLE(a) operator AS_DOUBLE(b)) : i##name##_slow(a, b); \
  }
#define IS_EXACT_AS_FLOAT(v) (IS_INLINE_FLOAT(v) || (IS_SMALL(v) && !(((v) + (1ull << 53)) >> 54)))
FLOAT_OPERATOR(add, +, ARE_FOR_FLOATS(a, b))
FLOAT_OPERATOR(sub, -, ARE_FOR_FLOATS(a, b))
FLOAT_OPERATOR(mul, *, ARE_FOR_FLOATS(a, b))
FLOAT_OPERATOR(truediv, /, IS_EXACT_AS_FLOAT(a) && IS_EXACT_AS_FLOAT(b) && AS_DOUBLE(b) != 0)

INLINE V op_neg(V v) { return LIKELY(IS_SMALL(v) && v != INT(1ull << 62)) ? 2 - v : negative(v); }
INLINE V absolute(V v) { return LIKELY(IS_SMALL(v)) ? ((I)v < 0 ? op_neg(v) : v) : absolute_slow(v); }

INLINE V sum_step(V total, V item) {
  I r;
  if (TAG(item) == TAG_BOOL) item = LIKELY(IS_SMALL(total)) ? INT(item >> 16) : item;
  return LIKELY(IS_SMALL(total & item) && !__builtin_add_overflow((I)total, (I)item - 1, &r)) ? (V)r | 1
                                                                                              : sum_slow(total, item);
}

/* protocols.c: what any value may be asked. */

int equal_slow(V a, V b), differs_slow(V a, V b), truth_slow(V v);
int contains(V container, V item), is_identical_slow(V a, V b);
V compare(enum Special operator, V a, V b);
I hash_slow(V v), length_slow(V v);
V get_item_slow(V container, V key), get_slice(V container, V start, V stop, V step);
V new_slice(V start, V stop, V step);
void set_item_slow(V container, V key, V item), delete_item(V container, V key);
V hash_value(V v), identity(V v);

/* Two different words are unequal if both are ints, or if neither needs a closer look. */
#define NEEDS_CLOSER_LOOK(a, b) (!IS_SMALL((a) & (b)) && ((a) | (b)) & 7)

INLINE int equal(V a, V b) { return a == b || (NEEDS_CLOSER_LOOK(a, b) && equal_slow(a, b)); }
INLINE int differs(V a, V b) { return a != b && (!NEEDS_CLOSER_LOOK(a, b) || differs_slow(a, b)); }

/* `atom` is a constant string or None. */
INLINE int equal_to_atom(V v, V atom) { return v == atom || (UNLIKELY((v & 7) == 4) && equal_slow(v, atom)); }

/* Whether equal numbers, strings or tuples are one object is CPython's own affair. */
INLINE int is_identical(V a, V b) { return LIKELY(IS_INSTANCE(a)) ? a == b : is_identical_slow(a, b); }

/* `is_lt` is for a condition, and `op_lt` for where the result is kept, as it may be no bool. */
#define ORDER(name, operator) \
  int is_##name##_slow(V a, V b); \
  INLINE int is_##name(V a, V b) { return LIKELY(IS_SMALL(a & b)) ? (I)a operator (I)b : is_##name##_slow(a, b); } \
  INLINE V op_##name(V a, V b) { \
    return LIKELY(IS_SMALL(a & b)) ? BOOL((I)a operator (I)b) : compare(SPECIAL_##name, a, b); \
  }
ORDER(lt, <)
ORDER(le, <=)
ORDER(gt, >)
ORDER(ge, >=)

/* Containers take an item to equal itself, but the operators ask it. */
#define MUST_ASK(a, b) (NEEDS_CLOSER_LOOK(a, b) && (a != b || IS_INSTANCE(a) || IS_FOREIGN(a)))
INLINE V op_eq(V a, V b) { return UNLIKELY(MUST_ASK(a, b)) ? compare(SPECIAL_eq, a, b) : BOOL(a == b); }
INLINE V op_ne(V a, V b) { return UNLIKELY(MUST_ASK(a, b)) ? compare(SPECIAL_ne, a, b) : BOOL(a != b); }
INLINE int is_eq(V a, V b) { return UNLIKELY(MUST_ASK(a, b)) ? equal_slow(a, b) : a == b; }
INLINE int is_ne(V a, V b) { return UNLIKELY(MUST_ASK(a, b)) ? differs_slow(a, b) : a != b; }

INLINE int truth(V v) {
  return TAG(v) == TAG_BOOL ? v != FALSE : IS_SEQUENCE(v) ? LENGTH(v) != 0 : IS_SMALL(v) ? v != INT(0) : truth_slow(v);
}

INLINE V length(V v) { return INT(LIKELY(IS_SEQUENCE(v)) ? (I)LENGTH(v) : length_slow(v)); }

INLINE V get_item(V container, V key) {
  if (LIKELY(IS_SEQUENCE(container) && IS_SMALL(key))) {
    V position = (V)UNTAG(key) + (__builtin_constant_p(key) && (I)key < 0 ? LENGTH(container) : 0);
    if (LIKELY(position < LENGTH(container))) return ITEMS(container)[position];
  }
  return get_item_slow(container, key);
}

/* The entry that a dict's hint for a key leads to, if that is the right one. */
INLINE DictEntry *hinted_entry(V container, V key) {
  size_t hint = LIKELY(IS_DICT(container)) ? AS(Dict, container)->hints[HINT_FOR(key)] : 0;
  if (UNLIKELY(!hint)) return 0;
  DictEntry *entry = &AS(Dict, container)->entries[hint - 1];
  return LIKELY(entry->key == key) ? entry : 0;
}

/* These two are for where the container is likely to be a dict. */

INLINE V get_by_key(V container, V key) {
  DictEntry *entry = hinted_entry(container, key);
  return LIKELY(entry) ? entry->value : get_item_slow(container, key);
}

INLINE void set_by_key(V container, V key, V item) {
  DictEntry *entry = hinted_entry(container, key);
  if (LIKELY(entry)) entry->value = item;
  else set_item_slow(container, key, item);
}

INLINE void set_item(V container, V key, V item) {
  if (LIKELY(IS_LIST(container) && IS_SMALL(key) && key >> 1 < LENGTH(container))) ITEMS(container)[key >> 1] = item;
  else set_item_slow(container, key, item);
}

/* sequences.c and sorting.c: lists, tuples, ranges and iterators. */

void grow(Sequence *list, size_t capacity);
V to_list(V iterable), to_tuple(V iterable), to_sequence(V iterable), unpack_slow(V iterable, I count);
V list_copy(V list), list_extend(V list, V iterable), list_insert(V list, V position, V item);
V list_pop(V list, V position);
V list_remove(V list, V item), list_clear(V list), list_reverse(V list), list_sort(V list, V keys, V reverse);
V sequence_index(V sequence, V item), sequence_count(V sequence, V item), tuple_of_class(V class_value, V items);
V new_range(V start, V stop, V step), iterate_slow(V iterable), iterate_at_once(V iterable);
V to_iterator(V iterable), next_slow(V iterator);
V throw_into(V generator, V error), next_or(V iterator, V otherwise), to_reversed(V v), dict_values(V dict);
V dict_items(V dict);

INLINE V new_sequence(int tag, size_t count, size_t capacity) {
  Sequence *sequence = allocate(sizeof(Sequence) + sizeof(V) * capacity);
  *sequence = (Sequence){(uint32_t)count, (uint32_t)capacity, (V *)(sequence + 1)};
  return BOX(sequence, tag);
}

/* The items of a sequence that was just made, or of any tuple. */
#define OWN_ITEMS(v) (AS(V, v) + SEQUENCE_WORDS)

INLINE V sequence_of(int tag, int count, const V *items) {
  V sequence = new_sequence(tag, count, count);
  for (int at = 0; at < count; at++) OWN_ITEMS(sequence)[at] = items[at];
  return sequence;
}

LOCAL V new_list(void) { return new_sequence(TAG_LIST, 0, 6); }

INLINE V list_append(V v, V item) {
  Sequence *list = AS(Sequence, v);
  if (UNLIKELY(list->length == list->capacity)) grow(list, 2 * (size_t)list->length + 6);
  list->items[list->length++] = item;
  return NONE;
}

/* A sequence with the `count` items of `iterable`. */
INLINE V unpack(V iterable, I count) {
  return LIKELY(IS_SEQUENCE(iterable) && LENGTH(iterable) == count) ? iterable : unpack_slow(iterable, count);
}

/* What a loop reads from: a sequence, by position, or else an iterator. */
INLINE V iterate(V iterable) { return LIKELY(IS_SEQUENCE(iterable)) ? iterable : iterate_slow(iterable); }

#define NEXT(item, source, position, done) \
  if (LIKELY(IS_SEQUENCE(source))) { \
    if (position >= LENGTH(source)) goto done; \
    item = ITEMS(source)[position++]; \
  } else if (!(item = next_slow(source))) goto done

/* dicts.c */

V dict_keys_list(V dict), dict_of(int count, const V *pairs), dict_find(V dict, V key);
V dict_store(V dict, V key, V value);
V dict_get(V dict, V key, V otherwise), dict_setdefault(V dict, V key, V value), dict_pop(V dict, V key, V otherwise);
V dict_popitem(V dict), dict_copy(V dict), dict_update(V dict, V other), dict_clear(V dict);
V merge_keywords(V keywords, V more), count_items(V counts, V items);

LOCAL V new_dict(void) {
  Dict *dict = allocate(sizeof(Dict) + 8 * sizeof(DictEntry));
  dict->capacity = 8;
  dict->entries = (DictEntry *)(dict + 1);
  return BOX(dict, TAG_DICT);
}

/* One that will likely stay empty. */
LOCAL V new_bare_dict(void) { return BOX(allocate(sizeof(Dict)), TAG_DICT); }

/* `dict_store`, for where the key is likely to be new. */
INLINE void dict_add(V v, V key, V value) {
  Dict *dict = AS(Dict, v);
  uint8_t *hint = &dict->hints[HINT_FOR(key)];
  if (UNLIKELY(*hint || dict->index || dict->filled == dict->capacity || !IS_OWN_EQUAL(key)))
    return (void)dict_store(v, key, value);
  dict->entries[dict->filled] = (DictEntry){key, value};
  *hint = (uint8_t)++dict->filled;
  dict->length++, dict->changes++;
}

/* A step of a loop over a dict, which has had `changes_` when the loop began. */
#define NEXT_ENTRY(entry, source, position, changes_, done) \
  if (UNLIKELY(AS(Dict, source)->changes != changes_)) bail("changed in loop"); \
  do { \
    if (position >= AS(Dict, source)->filled) goto done; \
    entry = &AS(Dict, source)->entries[position++]; \
  } while (UNLIKELY(!entry->key))

/* sets.c */

V new_set(void), to_set(V iterable), to_frozenset(V iterable), set_add(V set, V key), set_discard(V set, V key);
V set_remove(V set, V key), set_pop(V set), set_clear(V set), set_copy(V set), set_update(V set, V other);
V set_intersection(V set, V other), set_difference(V set, V other), set_symmetric_difference(V set, V other);
V set_intersection_update(V set, V other), set_difference_update(V set, V other);

/* text.c */

extern Text **texts;
V to_str(V v), to_repr(V v), format_value(V v, V specification), concatenate(int count, const V *parts);
V str_join(V separator, V parts), str_starts_with(V text, V prefix), str_ends_with(V text, V suffix);

/* objects.c: classes, attributes and calls. */

extern Type types[];
extern V constants[];
extern const Code codes[];
extern const int constant_count;

V get_attribute(V v, V name), get_attribute_or(V v, V name, V otherwise), has_attribute(V v, V name);
V set_attribute(V v, V name, V value), force_attribute(V v, V name, V value), instance_dict(V v);
NORETURN void lacks_attribute(V v, V name);
V attribute_names(V v), attribute_items(V v), delete_attribute(V v, V name);
V fill_record(V record, V fields, V hash), class_of(V v), is_callable(V v), blank_instance(V class_value);
V new_function(const Code *code, V defaults, V keyword_defaults, const V *cells), new_cell(V value);
V call_slow(V callee, int count, const V *arguments, V keywords), call_unpacked(V callee, V arguments, V keywords);
V call_method(V v, V name, int count, const V *arguments, V keywords), to_exception(V v);
int is_instance_slow(V v, V classes), is_exactly(V foreign, V classes), is_plain_data(V v);

INLINE V new_instance(int tag, int words, int has_class_values) {
  V *slots = allocate(sizeof(V) * words);
  if (has_class_values) __builtin_memcpy(slots, types[tag >> 6].blank, sizeof(V) * words);
  return BOX(slots, tag);
}

INLINE V call(V callee, int count, V *arguments) {
  if (LIKELY(TAG(callee) == TAG_FUNCTION && AS(Function, callee)->code->arity == count))
    return AS(Function, callee)->code->entry(callee, arguments);
  return call_slow(callee, count, arguments, 0);
}

/* copying.c */

V begin_copy(V is_snapshot), pair_copy(V original, V twin), copy_of(V original), clone(V v), shallow_copy(V v);
