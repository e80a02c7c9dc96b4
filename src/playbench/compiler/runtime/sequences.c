/* Lists, tuples, ranges and iterators. */

#define MAX_LENGTH ((size_t)1 << 26)

typedef struct {
  V start, stop, step;
} Slice;

enum IteratorKind { SPENT, FORWARD, BACKWARD, NUMBERS, KEYS_BACKWARD, KEYS, VALUES, PAIRS, MEMBERS };

typedef struct {
  V source;
  I position;
  enum IteratorKind kind;
  uint32_t changes; /* of the dict, or the length of the set, when the loop began */
} Iterator;

static V letter_at(V text, I position);

INLINE V empty_sequence(int tag, size_t count, size_t capacity) {
  NEED(capacity < MAX_LENGTH, "memory");
  return new_sequence(tag, count, capacity);
}

/* A short loop beats a call. The empty statement keeps the compiler from turning it into one. */
INLINE void copy_items(V *to, const V *from, size_t count) {
  if (count > 16) memmove(to, from, count * sizeof(V));
  else for (size_t at = 0; at < count; at++) { to[at] = from[at]; __asm__(""); }
}

INLINE V sequence_from(int tag, const V *items, size_t count) {
  V sequence = empty_sequence(tag, count, (count + 1) & ~(size_t)1);
  copy_items(OWN_ITEMS(sequence), items, count);
  return sequence;
}

void grow(Sequence *list, size_t capacity) {
  NEED(capacity < MAX_LENGTH, "memory");
  V *items = allocate_any(capacity * sizeof(V));
  copy_items(items, list->items, list->length);
  list->items = items;
  list->capacity = (uint32_t)capacity;
}

static int plain_tag(V sequence) { return IS_LIST(sequence) ? TAG_LIST : TAG_TUPLE; }

V list_copy(V list) { return sequence_from(TAG_LIST, ITEMS(list), LENGTH(list)); }

V list_extend(V v, V iterable) {
  Sequence *list = AS(Sequence, v);
  V others = LIKELY(IS_SEQUENCE(iterable)) ? iterable : iterate_at_once(iterable);
  if (!IS_SEQUENCE(others)) {
    for (V item; (item = next_slow(others));) list_append(v, item);
    return NONE;
  }
  size_t count = LENGTH(others), total = list->length + count;
  if (total > list->capacity) grow(list, total + list->length);
  copy_items(list->items + list->length, ITEMS(others), count);
  list->length = (uint32_t)total;
  return NONE;
}

/* Like `iterate`, for code that reads all the items before anything else can run. */
V iterate_at_once(V v) {
  V uncopied = IS_INSTANCE(v) ? type_of(v)->special[SPECIAL_uncopied] : 0;
  return iterate(uncopied ? CALL(uncopied, v) : v);
}

V to_list(V iterable) {
  if (IS_INSTANCE(iterable)) iterable = iterate_at_once(iterable);
  if (IS_SEQUENCE(iterable)) return list_copy(iterable);
  if (TAG(iterable) == TAG_RANGE) {
    Range range = *AS(Range, iterable);
    V list = empty_sequence(TAG_LIST, range.length, range.length);
    for (I at = 0; at < range.length; at++) OWN_ITEMS(list)[at] = INT(range.start + at * range.step);
    return list;
  }
  if (IS_DICT(iterable)) return dict_keys_list(iterable);
  V list = new_list();
  list_extend(list, iterable);
  return list;
}

/* The items as a list or a tuple that is only to be read. */
V to_sequence(V iterable) { return IS_SEQUENCE(iterable) ? iterable : to_list(iterable); }

V to_tuple(V iterable) {
  if (IS_PLAIN_TUPLE(iterable)) return iterable;
  V items = to_sequence(iterable);
  return sequence_from(TAG_TUPLE, ITEMS(items), LENGTH(items));
}

V tuple_of_class(V class_value, V items) {
  items = to_sequence(items);
  int tag = (int)AS(Class, class_value)->tag;
  NEED(tag && LENGTH(items) + SEQUENCE_WORDS >= (uint32_t)types[tag >> 6].words, "error");
  return sequence_from(tag, ITEMS(items), LENGTH(items));
}

V unpack_slow(V iterable, I count) {
  V items = new_list();
  FOR_EACH(item, iterable) {
    if (LENGTH(items) == count) throw_error(VALUE_ERROR);
    list_append(items, item);
  }
  if (LENGTH(items) != count) throw_error(VALUE_ERROR);
  return items;
}

static I position_in(I count, V key) {
  I position = as_index(key);
  if (position < 0) position += count;
  if (position < 0 || position >= count) throw_error(INDEX_ERROR);
  return position;
}

INLINE I find_item(V sequence, V item) {
  V *items = ITEMS(sequence);
  for (I at = 0, count = LENGTH(sequence); at < count; at++) {
    if (items[at] == item) return at;
    if (LIKELY(!NEEDS_CLOSER_LOOK(items[at], item))) continue;
    int is_equal = equal_slow(items[at], item);
    NEED(LENGTH(sequence) == count && ITEMS(sequence) == items, "changed in loop");
    if (is_equal) return at;
  }
  return -1;
}

static V remove_at(Sequence *list, I position) {
  V item = list->items[position];
  copy_items(list->items + position, list->items + position + 1, --list->length - position);
  return item;
}

V list_pop(V list, V position) {
  if (position == INT(-1) && LENGTH(list)) return ITEMS(list)[--LENGTH(list)];
  return remove_at(AS(Sequence, list), position_in(LENGTH(list), position));
}

V list_insert(V list, V position, V item) {
  I at = as_index(position), count = LENGTH(list);
  at = at < -count ? 0 : at < 0 ? at + count : at > count ? count : at;
  list_append(list, item);
  if (at < count) memmove(ITEMS(list) + at + 1, ITEMS(list) + at, (count - at) * sizeof(V));
  ITEMS(list)[at] = item;
  return NONE;
}

V sequence_index(V sequence, V item) {
  I position = find_item(sequence, item);
  if (position < 0) throw_error(VALUE_ERROR);
  return INT(position);
}

V list_remove(V list, V item) {
  remove_at(AS(Sequence, list), UNTAG(sequence_index(list, item)));
  return NONE;
}

V sequence_count(V sequence, V item) {
  I count = 0;
  for (uint32_t at = 0; at < LENGTH(sequence); at++) {
    V other = ITEMS(sequence)[at];
    count += UNLIKELY(NEEDS_CLOSER_LOOK(other, item)) ? equal(other, item) : other == item;
  }
  return INT(count);
}

V list_clear(V list) {
  LENGTH(list) = 0;
  return NONE;
}

V list_reverse(V list) {
  V *items = ITEMS(list);
  for (I low = 0, high = (I)LENGTH(list) - 1; low < high; low++, high--) {
    V item = items[low];
    items[low] = items[high];
    items[high] = item;
  }
  return NONE;
}

static V join_sequences(V a, V b) {
  size_t count = (size_t)LENGTH(a) + LENGTH(b);
  V joined = empty_sequence(plain_tag(a), count, count);
  copy_items(OWN_ITEMS(joined), ITEMS(a), LENGTH(a));
  copy_items(OWN_ITEMS(joined) + LENGTH(a), ITEMS(b), LENGTH(b));
  return joined;
}

static V repeat_sequence(V sequence, I times) {
  size_t each = LENGTH(sequence);
  if (times < 0 || !each) times = 0;
  NEED((size_t)times < MAX_LENGTH, "memory");
  V repeated = empty_sequence(plain_tag(sequence), each * times, each * times);
  for (V *to = OWN_ITEMS(repeated); times--; to += each) copy_items(to, ITEMS(sequence), each);
  return repeated;
}

/* Ranges and slices. */

static Range range_of(I start, I stop, I step) {
  if (!step) throw_error(VALUE_ERROR);
  I span = step > 0 ? stop - start : start - stop, stride = step > 0 ? step : -step;
  NEED(span < (I)1 << 62, "big number");
  return (Range){start, stop, step, span <= 0 ? 0 : stride == 1 ? span : (span - 1) / stride + 1};
}

V new_range(V start, V stop, V step) {
  Range range = range_of(as_index(start), as_index(stop), as_index(step)), *box = allocate(sizeof(Range));
  *box = range;
  return BOX(box, TAG_RANGE);
}

V new_slice(V start, V stop, V step) { return BOX(duplicate(&(Slice){start, stop, step}, sizeof(Slice)), TAG_SLICE); }

static I clamp_end(V end, I count, I usual, I lowest) {
  if (end == NONE) return usual;
  I position = as_index(end);
  if (position < 0) position += count;
  return position < lowest ? lowest : position > count + lowest ? count + lowest : position;
}

/* The positions that a slice takes from `count` items. */
static Range slice_positions(Slice slice, I count) {
  I step = slice.step == NONE ? 1 : as_index(slice.step);
  if (step < 0)
    return range_of(clamp_end(slice.start, count, count - 1, -1), clamp_end(slice.stop, count, -1, -1), step);
  return range_of(clamp_end(slice.start, count, 0, 0), clamp_end(slice.stop, count, count, 0), step);
}

static V sequence_slice(V sequence, Slice slice) {
  Range taken = slice_positions(slice, LENGTH(sequence));
  if (IS_PLAIN_TUPLE(sequence) && taken.length == LENGTH(sequence) && taken.step == 1) return sequence;
  V part = empty_sequence(plain_tag(sequence), taken.length, taken.length);
  for (I at = 0; at < taken.length; at++) OWN_ITEMS(part)[at] = ITEMS(sequence)[taken.start + at * taken.step];
  return part;
}

/* With no `iterable`, it deletes the slice. */
static void assign_slice(V list, Slice slice, V iterable) {
  V others = iterable ? to_list(iterable) : 0;
  Range taken = slice_positions(slice, LENGTH(list));
  if (taken.step == 1) {
    I after = taken.start + taken.length;
    V rest = sequence_from(TAG_LIST, ITEMS(list) + after, LENGTH(list) - after);
    LENGTH(list) = (uint32_t)taken.start;
    if (others) list_extend(list, others);
    list_extend(list, rest);
    return;
  }
  if (others && LENGTH(others) != taken.length) throw_error(VALUE_ERROR);
  for (I at = 0; at < taken.length; at++) {
    if (others) ITEMS(list)[taken.start + at * taken.step] = ITEMS(others)[at];
    else remove_at(AS(Sequence, list), taken.start + at * taken.step - (taken.step > 0 ? at : 0));
  }
}

/* Iterators. */

static V new_iterator(enum IteratorKind kind, V source, I position) {
  Iterator *iterator = allocate(sizeof(Iterator));
  *iterator = (Iterator){source, position, kind, 0};
  if (kind >= KEYS_BACKWARD) iterator->changes = kind == MEMBERS ? AS(Set, source)->length : AS(Dict, source)->changes;
  return BOX(iterator, TAG_ITERATOR);
}

V dict_values(V dict) { return new_iterator(VALUES, dict, 0); }
V dict_items(V dict) { return new_iterator(PAIRS, dict, 0); }

static V letters_of(V text) {
  V letters = empty_sequence(TAG_TUPLE, TEXT(text)->length, TEXT(text)->length);
  for (uint32_t at = 0; at < LENGTH(letters); at++) OWN_ITEMS(letters)[at] = letter_at(text, at);
  return letters;
}

V iterate_slow(V v) {
  if (IS_INSTANCE(v)) {
    V *special = type_of(v)->special;
    if (special[SPECIAL_items]) return iterate(CALL(special[SPECIAL_items], v));
    if (special[SPECIAL_iter]) {
      V iterator = CALL(special[SPECIAL_iter], v);
      NEED(!IS_SEQUENCE(iterator), "error");
      return iterator;
    }
    NEED(type_of(v)->flags & TYPE_ENUM, "error");
    return iterate(PURE("tuple", v));
  }
  if (IS_SEQUENCE(v) || TAG(v) == TAG_ITERATOR || TAG(v) == TAG_GENERATOR) return v;
  if (IS_DICT(v)) return new_iterator(KEYS, v, 0);
  if (IS_SET(v)) return new_iterator(MEMBERS, v, 0);
  if (TAG(v) == TAG_RANGE && AS(Range, v)->length <= 32) return to_list(v);
  if (TAG(v) == TAG_RANGE) return new_iterator(NUMBERS, v, 0);
  if (IS_STR(v)) return letters_of(v);
  if (TAG(v) == TAG_CLASS) return PURE("tuple", v);
  return PYTHON("iter", v);
}

V to_iterator(V iterable) {
  V source = iterate(iterable);
  return IS_SEQUENCE(source) ? new_iterator(FORWARD, source, 0) : source;
}

V to_reversed(V v) {
  V *special = type_of(v)->special;
  if (special[SPECIAL_reversed]) return CALL(special[SPECIAL_reversed], v);
  if (IS_FOREIGN(v)) return PYTHON("reversed", v);
  NEED(IS_SEQUENCE(v) || IS_STR(v) || IS_DICT(v) || TAG(v) == TAG_RANGE || TAG(v) == TAG_CLASS ||
           (special[SPECIAL_getitem] && special[SPECIAL_len]), "error");
  if (IS_DICT(v)) return new_iterator(KEYS_BACKWARD, v, AS(Dict, v)->filled);
  if (TAG(v) == TAG_CLASS) v = to_list(v);
  return new_iterator(BACKWARD, v, UNTAG(length(v)));
}

/* The first entry of an iterator's dict from a position on, or 0. */
INLINE DictEntry *entry_from(Iterator *iterator, I at) {
  Dict *dict = AS(Dict, iterator->source);
  NEED(dict->changes == iterator->changes, "changed in loop");
  while (at < dict->filled && !dict->entries[at].key) at++;
  iterator->position = at + 1;
  return at < dict->filled ? &dict->entries[at] : 0;
}

INLINE V advance(Iterator *iterator) {
  V source = iterator->source;
  I at = iterator->position++;
  switch (iterator->kind) {
  case SPENT: return 0;
  case FORWARD: return at < LENGTH(source) ? ITEMS(source)[at] : 0;
  case BACKWARD:
    iterator->position = --at;
    return at >= 0 && at < UNTAG(length(source)) ? get_item(source, INT(at)) : 0;
  case NUMBERS:
    return at < AS(Range, source)->length ? INT(AS(Range, source)->start + at * AS(Range, source)->step) : 0;
  case KEYS_BACKWARD:
    NEED(AS(Dict, source)->changes == iterator->changes, "changed in loop");
    while (at && !AS(Dict, source)->entries[at - 1].key) at--;
    iterator->position = at - 1;
    return at ? AS(Dict, source)->entries[at - 1].key : 0;
  case MEMBERS: {
    Set *set = AS(Set, source);
    NEED(set->length == iterator->changes, "changed in loop");
    while (at <= set->mask && !set->table[at].key) at++;
    iterator->position = at + 1;
    return at <= set->mask ? set->table[at].key : 0;
  }
  default: {
    DictEntry *entry = entry_from(iterator, at);
    if (!entry) return 0;
    if (iterator->kind == PAIRS) return sequence_of(TAG_TUPLE, 2, ARRAY(entry->key, entry->value));
    return iterator->kind == KEYS ? entry->key : entry->value;
  }
  }
}

COLD static V next_by_method(V iterator) {
  V method = type_of(iterator)->special[SPECIAL_next];
  NEED(method || IS_FOREIGN(iterator), "error");
  Handler attempt;
  push_handler(&attempt);
  if (SET_JUMP(attempt.jump)) {
    if (PURE("ends_iteration", class_of(exception)) == TRUE) return 0;
    throw(exception);
  }
  V item = IS_FOREIGN(iterator) ? PYTHON("next", iterator) : CALL(type_of(iterator)->special[SPECIAL_next], iterator);
  handler = attempt.outer;
  return item;
}

static V resume(Generator *generator) {
  if (generator->state == FINISHED) return 0;
  NEED(generator->state != RUNNING, "error");
  running_generators++;
  V item = generator->resume(generator);
  running_generators--;
  if (!item) generator->state = FINISHED;
  return item;
}

/* Raises an exception inside a context manager's generator, which must then end. */
V throw_into(V generator, V error) {
  AS(Generator, generator)->thrown = error;
  NEED(!resume(AS(Generator, generator)), "error");
  return NONE;
}

/* 0 at the end. */
V next_slow(V v) {
  count_iteration();
  if (TAG(v) == TAG_GENERATOR) return resume(AS(Generator, v));
  if (TAG(v) != TAG_ITERATOR) return next_by_method(v);
  V item = advance(AS(Iterator, v));
  if (!item) AS(Iterator, v)->kind = SPENT;
  return item;
}

V next_or(V iterator, V otherwise) {
  V item = next_slow(iterator);
  if (!item && !otherwise) throw_error(STOP_ITERATION);
  return item ? item : otherwise;
}
