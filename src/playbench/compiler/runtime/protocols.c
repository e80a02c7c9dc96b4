/* What any value may be asked: its truth, length and hash, comparisons, operators and items. */

static const char *const special_names[SPECIALS] = {
#define X(name) "__" #name "__", "__r" #name "__", "__i" #name "__",
    OPERATORS(X)
#undef X
#define X(name) "__" #name "__",
    OTHER_SPECIALS(X)
#undef X
};

/* Whether a value never changes, and Python has an exact counterpart of it. */
static int is_constant(V v) {
  if (IS_PLAIN_TUPLE(v)) {
    for (uint32_t at = 0; at < LENGTH(v); at++)
      if (!is_constant(ITEMS(v)[at])) return 0;
    return 1;
  }
  return is_number(v) || IS_STR(v) || v == NONE || TAG(v) == TAG_CLASS || TAG(v) == TAG_RANGE || TAG(v) == TAG_SLICE ||
         type_of(v)->flags & TYPE_ENUM;
}

static V operate_in_python(const char *operation, int count, const V *operands) {
  for (int at = 0; at < count; at++)
    if (!is_constant(operands[at])) return call_python(operation, count, operands);
  return call_python_pure(operation, count, operands);
}

/* The result of `a.special(b)`, or 0 if there is no such method or it declines. */
static V try_special(enum Special special, V a, V b) {
  V method = type_of(a)->special[special], result = method ? CALL(method, a, b) : 0;
  return result == NOT_IMPLEMENTED ? 0 : result;
}

/* The same for an operator's two operands. A subclass on the right is asked first. */
static V try_both_sides(enum Special special, enum Special reflected, V a, V b) {
  Type *left = type_of(a), *right = type_of(b);
  int is_comparison = special >= SPECIAL_lt;
  if (!right->special[reflected] || (left == right && !is_comparison)) return try_special(special, a, b);
  if (left != right && left->special[special] &&
      PURE("goes_first", class_of(b), class_of(a), ascii_text(special_names[reflected])) == TRUE) {
    V result = try_special(reflected, b, a);
    return result ? result : try_special(special, a, b);
  }
  V result = try_special(special, a, b);
  return result ? result : try_special(reflected, b, a);
}

/* Truth and length. */

I length_slow(V v) {
  if (IS_SEQUENCE(v)) return LENGTH(v);
  if (IS_DICT(v)) return AS(Dict, v)->length;
  if (IS_SET(v)) return AS(Set, v)->length;
  if (IS_STR(v)) return TEXT(v)->length;
  if (TAG(v) == TAG_RANGE) return AS(Range, v)->length;
  V count = apply_unary(SPECIAL_len, "len", v);
  NEED(as_index(count) >= 0, "error");
  return as_index(count);
}

__attribute__((noinline)) static int truth_in_general(V v) {
  if (IS_INSTANCE(v)) {
    V *special = type_of(v)->special;
    if (!special[SPECIAL_bool])
      return special[SPECIAL_len] ? length_slow(v) != 0 : unwrapped(v) == v || truth(unwrapped(v));
    V result = CALL(special[SPECIAL_bool], v);
    NEED(TAG(result) == TAG_BOOL, "error");
    return result == TRUE;
  }
  if (is_number(v)) return double_of(v) != 0;
  if (IS_DICT(v) || IS_SET(v) || TAG(v) == TAG_RANGE) return length_slow(v) != 0;
  return !IS_FOREIGN(v) || PYTHON("truth", v) == TRUE;
}

int truth_slow(V v) {
  if (v == NONE || v == EMPTY_STR) return 0;
  return IS_STR(v) || (TAG(v) == (TAG_RECORD & ~CLOSER_LOOK)) || truth_in_general(v);
}

/* Hashes, which are Python's own, except for those that come from an address. */

static I hash_tuple(V tuple) {
  V hash = TUPLE_HASH_START;
  for (uint32_t at = 0; at < LENGTH(tuple); at++) hash = hash_step(hash, hash_of(ITEMS(tuple)[at]));
  return hash_end(hash, LENGTH(tuple));
}

I hash_slow(V v) {
  if (IS_PLAIN_TUPLE(v)) return hash_tuple(v);
  if (is_int(v)) return hash_int(wide_of(v));
  Type *type = type_of(v);
  if (IS_RECORD(v) || type->flags & TYPE_ENUM) return (I)low_word(SLOT(v, SLOT_HASH));
  if (type->special[SPECIAL_hash]) {
    V hash = CALL(type->special[SPECIAL_hash], v);
    NEED(is_int(hash), "error");
    return wide_of(hash) == (I)wide_of(hash) && wide_of(hash) != -1 ? (I)wide_of(hash) : hash_int(wide_of(hash));
  }
  NEED(!(type->flags & TYPE_UNHASHABLE), "unhashable");
  if (IS_TUPLE(v)) return hash_tuple(v);
  if (IS_STR(v)) return TEXT(v)->hash;
  if (IS_FLOAT(v)) return hash_float(double_of(v));
  if (v == NONE) return host.hash_of_none;
  if (TAG(v) == TAG_FROZENSET) return hash_frozenset(AS(Set, v));
  if (TAG(v) == TAG_METHOD) return (I)(AS(Method, v)->self >> 20);
  if (FAMILY(v) == FAMILY_BOXED || TAG(v) == TAG_CLASS) return (I)low_word(operate_in_python("hash", 1, &v));
  return (I)(v >> 20);
}

static int is_unhashable(V v) {
  if (!IS_PLAIN_TUPLE(v)) return type_of(v)->flags & TYPE_UNHASHABLE;
  for (uint32_t at = 0; at < LENGTH(v); at++)
    if (is_unhashable(ITEMS(v)[at])) return 1;
  return 0;
}

V hash_value(V v) {
  if (handler && is_unhashable(v)) throw_error(TYPE_ERROR);
  return box_wide(hash_of(v));
}

/* `id`. It is negative, unlike any that Python has given, as those may be keys in a bot's memory. */
V identity(V v) { return v & 3 || v < (V)1 << 40 ? new_int(-(Wide)v - ((Wide)1 << 48)) : INT(-(I)(v >> 16)); }

/* Comparisons. */

/* The first position at which two sequences differ, or the length of the shorter. */
static uint32_t first_difference(V a, V b) {
  uint32_t at = 0;
  while (at < LENGTH(a) && at < LENGTH(b) && equal(ITEMS(a)[at], ITEMS(b)[at])) at++;
  return at;
}

static int containers_equal(V a, V b) {
  if (IS_SET(a)) return AS(Set, a)->length == AS(Set, b)->length && is_subset(AS(Set, a), AS(Set, b));
  enter(1);
  int are_equal = IS_DICT(a) ? dicts_equal(AS(Dict, a), AS(Dict, b))
                             : LENGTH(a) == LENGTH(b) && first_difference(a, b) == LENGTH(a);
  depth--;
  return are_equal;
}

INLINE int are_of_one_family(V a, V b) { return !((a ^ b) & 59); }
INLINE int is_container(V v) { return IS_SEQUENCE(v) || IS_DICT(v) || IS_SET(v); }

__attribute__((noinline)) static int equal_in_general(V a, V b) {
  if (type_of(a)->special[SPECIAL_eq] || type_of(b)->special[SPECIAL_eq]) {
    V result =
        CLASS_TAG(a) == CLASS_TAG(b) ? try_special(SPECIAL_eq, a, b) : try_both_sides(SPECIAL_eq, SPECIAL_eq, a, b);
    if (result) return truth(result);
  }
  if (is_container(a) && are_of_one_family(a, b)) return containers_equal(a, b);
  if (IS_FOREIGN(a) || IS_FOREIGN(b)) return truth(PYTHON("eq", a, b));
  a = unwrapped(a), b = unwrapped(b);
  if (is_number(a) && is_number(b)) return !compare_numbers(a, b);
  if (a == b || CLASS_TAG(a) != CLASS_TAG(b)) return a == b;
  if (IS_RECORD(a)) return containers_equal(SLOT(a, SLOT_EXTRA), SLOT(b, SLOT_EXTRA));
  if (TAG(a) == TAG_METHOD)
    return AS(Method, a)->self == AS(Method, b)->self && AS(Method, a)->function == AS(Method, b)->function;
  return (TAG(a) == TAG_RANGE || TAG(a) == TAG_SLICE) && PURE("eq", a, b) == TRUE;
}

/* Whether `v` is an int or an atom, and `other` is of a kind that never equals one. */
INLINE int is_unlike(V v, V other) {
  if (!IS_OWN_EQUAL(v) || IS_TUPLE(v) || IS_INSTANCE(v)) return 0;
  return !(other & 7) || IS_RECORD(other) || (is_container(other) && !type_of(other)->special[SPECIAL_eq]);
}

int equal_slow(V a, V b) {
  if (CLASS_TAG(a) == CLASS_TAG(b)) {
    if (IS_RECORD(a) && *AS(I, SLOT(a, SLOT_HASH)) != *AS(I, SLOT(b, SLOT_HASH))) return 0;
    if (IS_TUPLE(a) && !type_of(a)->special[SPECIAL_eq]) {
      if (LENGTH(a) != LENGTH(b)) return 0;
      for (uint32_t at = 0; at < LENGTH(a); at++)
        if (OWN_ITEMS(a)[at] != OWN_ITEMS(b)[at])
          return NEEDS_CLOSER_LOOK(OWN_ITEMS(a)[at], OWN_ITEMS(b)[at]) && containers_equal(a, b);
      return 1;
    }
  } else if (is_unlike(a, b) || is_unlike(b, a)) {
    return 0;
  }
  return equal_in_general(a, b);
}

int differs_slow(V a, V b) {
  if (LIKELY(!type_of(a)->special[SPECIAL_ne] && !type_of(b)->special[SPECIAL_ne] && !IS_FOREIGN(a) && !IS_FOREIGN(b)))
    return !equal_slow(a, b);
  V result = IS_FOREIGN(a) || IS_FOREIGN(b) ? PYTHON("ne", a, b) : try_both_sides(SPECIAL_ne, SPECIAL_ne, a, b);
  return result ? truth(result) : !equal_slow(a, b);
}

INLINE int satisfies(enum Special operator, int sign) {
  const int accepted_signs[] = {1 /* lt */, 3 /* le */, 4 /* gt */, 6 /* ge */};
  return accepted_signs[operator - SPECIAL_lt] >> (sign + 1) & 1;
}

/* The sign of comparing two small numbers or two strings, or UNDECIDED. */
enum { UNDECIDED = 2 };
INLINE int compare_quickly(V a, V b) {
  if (IS_SMALL(a & b) || (TAG(a) == TAG_BOOL && TAG(b) == TAG_BOOL)) return ((I)a > (I)b) - ((I)a < (I)b);
  if (a & 3 && b & 3) {
    double x = AS_DOUBLE(a), y = AS_DOUBLE(b);
    return x != y || a == b ? (x > y) - (x < y) : UNDECIDED;
  }
  return IS_STR(a) && IS_STR(b) ? compare_texts(TEXT(a), TEXT(b)) : UNDECIDED;
}

/* Any comparison, with whatever it returns: NumPy's gives an array. */
V compare(enum Special operator, V a, V b) {
  int is_equality = operator == SPECIAL_eq || operator == SPECIAL_ne;
  if (is_equality && IS_PLAIN_TUPLE(a) && IS_PLAIN_TUPLE(b)) return BOOL(equal(a, b) == (operator == SPECIAL_eq));
  if (IS_FOREIGN(a) || IS_FOREIGN(b)) return PYTHON(special_names[operator], a, b);
  if (is_equality) {
    V own =
        type_of(a)->special[operator] || type_of(b)->special[operator] ? try_both_sides(operator, operator, a, b) : 0;
    return own ? own : BOOL(operator == SPECIAL_eq ? equal_slow(a, b) : differs_slow(a, b));
  }
  own_orders_asked += IS_SET(a) || (type_of(a)->flags | type_of(b)->flags) & TYPE_OWN_ORDER;
  if (is_number(a) && is_number(b)) return BOOL(satisfies(operator, compare_numbers(a, b)));
  int is_less = operator <= SPECIAL_le;
  V result = try_both_sides(operator, is_less ? operator + 2 : operator - 2, a, b);
  if (result) return result;
  a = unwrapped(a), b = unwrapped(b);
  if (is_number(a) && is_number(b)) return BOOL(satisfies(operator, compare_numbers(a, b)));
  if (IS_STR(a) && IS_STR(b)) return BOOL(satisfies(operator, compare_texts(TEXT(a), TEXT(b))));
  NEED(is_container(a) && are_of_one_family(a, b) && !IS_DICT(a), "error");
  if (IS_SET(a)) {
    Set *smaller = AS(Set, is_less ? a : b), *larger = AS(Set, is_less ? b : a);
    return BOOL((satisfies(operator, 0) || smaller->length < larger->length) && is_subset(smaller, larger));
  }
  enter(1);
  uint32_t at = first_difference(a, b);
  int is_prefix = at == LENGTH(a) || at == LENGTH(b);
  result = is_prefix ? compare(operator, length(a), length(b)) : compare(operator, ITEMS(a)[at], ITEMS(b)[at]);
  depth--;
  return result;
}

__attribute__((noinline)) static int order_in_general(enum Special operator, V a, V b) {
  V x = a, y = b;
  if (IS_TUPLE(a) && CLASS_TAG(a) == CLASS_TAG(b) && LENGTH(a) == LENGTH(b) && !types[TAG(a) >> 6].special[operator]) {
    uint32_t at = 0;
    while (at < LENGTH(a) && OWN_ITEMS(a)[at] == OWN_ITEMS(b)[at]) at++;
    if (at == LENGTH(a)) return satisfies(operator, 0);
    x = OWN_ITEMS(a)[at], y = OWN_ITEMS(b)[at];
  }
  int sign = compare_quickly(x, y);
  return LIKELY(sign != UNDECIDED) ? satisfies(operator, sign) : truth(compare(operator, a, b));
}

#define X(name, operator) \
  int is_##name##_slow(V a, V b) { \
    if (IS_EXACT_AS_FLOAT(a) && IS_EXACT_AS_FLOAT(b)) return AS_DOUBLE(a) operator AS_DOUBLE(b); \
    if (TAG(a) == TAG(b) && rank_of(a) && rank_of(b)) return rank_of(a) operator rank_of(b); \
    return order_in_general(SPECIAL_##name, a, b); \
  }
X(lt, <) X(le, <=) X(gt, >) X(ge, >=)
#undef X

int is_identical_slow(V a, V b) {
  int is_always_one_object = IS_SMALL(a) && UNTAG(a) >= -5 && UNTAG(a) <= 256;
  if (IS_EXACT_INT(a) || IS_FLOAT(a) || IS_STR(a))
    NEED(type_of(a) != type_of(b) || !equal(a, b) || (a == b && is_always_one_object), "identity");
  else if (IS_PLAIN_TUPLE(a) || TAG(a) == TAG_FROZENSET)
    NEED(a == b || CLASS_TAG(a) != CLASS_TAG(b) || !equal(a, b), "identity");
  return a == b;
}

/* Operators. */

/* 0 where Python must work it out. */
static V operate_on_built_ins(enum Special operator, V a, V b, int in_place) {
  if (is_int(a) && is_int(b)) return operate_on_ints(operator, a, b);
  if (is_number(a) && is_number(b)) return operate_on_floats(operator, double_of(a), double_of(b));
  if (IS_SET(a) && IS_SET(b)) return operate_on_sets(operator, a, b, in_place);
  if (operator == SPECIAL_add) {
    if (IS_LIST(a) && in_place) return list_extend(a, b), a;
    if (IS_SEQUENCE(a) && are_of_one_family(a, b)) return join_sequences(a, b);
    if (IS_STR(a) && IS_STR(b)) return concatenate(2, ARRAY(a, b));
  } else if (operator == SPECIAL_mul) {
    if (IS_SEQUENCE(b) && is_int(a)) return repeat_sequence(b, as_index(a));
    if (!IS_SEQUENCE(a) || !is_int(b)) return 0;
    V repeated = repeat_sequence(a, as_index(b));
    return IS_LIST(a) && in_place ? *AS(Sequence, a) = *AS(Sequence, repeated), a : repeated;
  } else if (operator == SPECIAL_or && IS_DICT(a) && (in_place || (TAG(a) == TAG_DICT && TAG(b) == TAG_DICT))) {
    V merged = in_place ? a : dict_copy(a);
    return dict_update(merged, b), merged;
  }
  return 0;
}

static V apply_operator(enum Special operator, V a, V b, int in_place) {
  V result = 0;
  if (type_of(a) >= &types[FIRST_OWN_TYPE] || type_of(b) >= &types[FIRST_OWN_TYPE]) {
    if (in_place) result = try_special(operator + 2, a, b);
    if (!result && !(in_place && IS_LIST(a) && operator == SPECIAL_add))
      result = try_both_sides(operator, operator + 1, a, b);
    if (result) return result;
  }
  if (!IS_FOREIGN(a) && !IS_FOREIGN(b)) result = operate_on_built_ins(operator, unwrapped(a), unwrapped(b), in_place);
  if (result) return result;
  if (IS_STR(a) && operator == SPECIAL_mod && !IS_FOREIGN(b)) return PURE("mod", a, b);
  return operate_in_python(special_names[operator + 2 * in_place], 2, ARRAY(a, b));
}

/* Items. */

__attribute__((noinline)) static int contains_slow(V container, V item) {
  if (IS_SEQUENCE(container)) return find_item(container, item) >= 0;
  if (IS_DICT(container)) return dict_find(container, item) != 0;
  if (IS_SET(container)) return find_member(AS(Set, container), item, hash_of_key(as_member(item))) != 0;
  if (IS_STR(container) && IS_STR(item)) return text_contains(TEXT(container), TEXT(item));
  if (TAG(container) == TAG_RANGE && IS_SMALL(item)) {
    Range *range = AS(Range, container);
    I offset = UNTAG(item) - range->start;
    return offset % range->step == 0 && (V)(offset / range->step) < (V)range->length;
  }
  V method = type_of(container)->special[SPECIAL_contains];
  if (method) return truth(CALL(method, container, item));
  if (IS_FOREIGN(container) || is_constant(container))
    return operate_in_python("contains", 2, ARRAY(container, item)) == TRUE;
  FOR_EACH(other, container)
    if (equal(other, item)) return 1;
  return 0;
}

/* A short sequence is read to its end, as a branch on each item would often be mispredicted. */
int contains(V container, V item) {
  if (!IS_SEQUENCE(container) || LENGTH(container) > 24) return contains_slow(container, item);
  V any_bits = item, all_bits = item;
  int is_found = 0;
  for (V *other = ITEMS(container), *end = other + LENGTH(container); other != end; other++)
    is_found |= *other == item, any_bits |= *other, all_bits &= *other;
  return IS_SMALL(all_bits) || !(any_bits & 7) ? is_found : contains_slow(container, item);
}

V get_slice(V container, V start, V stop, V step) {
  if (IS_SEQUENCE(container)) return sequence_slice(container, (Slice){start, stop, step});
  if (IS_STR(container)) return text_slice(container, (Slice){start, stop, step});
  return get_item_slow(container, new_slice(start, stop, step));
}

__attribute__((noinline)) static V get_item_in_general(V container, V key) {
  if (IS_DICT(container)) {
    V value = dict_find(container, key), missing = type_of(container)->special[SPECIAL_missing];
    if (!value && !missing) throw_error(KEY_ERROR);
    return value ? value : CALL(missing, container, key);
  }
  if (IS_SEQUENCE(container) || IS_STR(container)) {
    if (TAG(key) == TAG_SLICE)
      return get_slice(container, AS(Slice, key)->start, AS(Slice, key)->stop, AS(Slice, key)->step);
    if (IS_STR(container)) return letter_at(container, position_in(TEXT(container)->length, key));
    return ITEMS(container)[position_in(LENGTH(container), key)];
  }
  V method = type_of(container)->special[SPECIAL_getitem];
  return method ? CALL(method, container, key) : operate_in_python("getitem", 2, ARRAY(container, key));
}

V get_item_slow(V container, V key) {
  DictEntry *entry = hinted_entry(container, key);
  return LIKELY(entry) ? entry->value : get_item_in_general(container, key);
}

static V change_by_method(enum Special special, int count, V *arguments) {
  V method = type_of(arguments[0])->special[special];
  return method ? call(method, count, arguments) : call_python(special_names[special], count, arguments);
}

void set_item_slow(V container, V key, V item) {
  if (IS_DICT(container)) dict_store(container, key, item);
  else if (!IS_LIST(container)) change_by_method(SPECIAL_setitem, 3, ARRAY(container, key, item));
  else if (TAG(key) == TAG_SLICE) assign_slice(container, *AS(Slice, key), item);
  else ITEMS(container)[position_in(LENGTH(container), key)] = item;
}

void delete_item(V container, V key) {
  if (IS_DICT(container) && !type_of(container)->special[SPECIAL_delitem]) dict_pop(container, key, 0);
  else if (!IS_LIST(container) || type_of(container)->special[SPECIAL_delitem])
    change_by_method(SPECIAL_delitem, 2, ARRAY(container, key));
  else if (TAG(key) == TAG_SLICE) assign_slice(container, *AS(Slice, key), 0);
  else list_pop(container, key);
}
