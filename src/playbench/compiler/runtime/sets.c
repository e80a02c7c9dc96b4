/* Sets and frozen sets.

   Rules may loop over a set, so its order must be CPython's. That takes the same hashes, the same sequence of probes,
   the same table sizes, and each operation going through the same operand. The differential tests hold it to that. */

#define MIN_TABLE_SIZE 8
#define LINEAR_PROBES 9
#define DELETED -1

/* Visits the places for a hash: a few in a row, and then a jump that brings in the hash's higher bits. */
#define FOR_PROBES(entry, set, hash) \
  for (size_t rest = (size_t)(hash), at = rest & (set)->mask;; rest >>= 5, at = (5 * at + 1 + rest) & (set)->mask) \
    for (SetEntry *entry = (set)->table + at, *last = entry + (at + LINEAR_PROBES <= (set)->mask ? LINEAR_PROBES : 0); \
         entry <= last; entry++)

static V empty_set(int tag) {
  Set *set = allocate(sizeof(Set) + MIN_TABLE_SIZE * sizeof(SetEntry));
  *set = (Set){.mask = MIN_TABLE_SIZE - 1, .table = (SetEntry *)(set + 1)};
  return BOX(set, tag);
}

V new_set(void) { return empty_set(TAG_SET); }

static SetEntry *find_member(Set *set, V key, I hash) {
  FOR_PROBES(entry, set, hash) {
    if (entry->hash == hash && entry->key && equal_keys(entry->key, key)) return entry;
    if (!entry->key && !entry->hash) return 0;
  }
}

static void place_new_member(Set *set, SetEntry member) {
  FOR_PROBES(entry, set, member.hash) {
    if (entry->key) continue;
    *entry = member;
    return;
  }
}

static void resize_set(Set *set, size_t least) {
  NEED(least < MAX_LENGTH / 8, "memory");
  size_t size = MIN_TABLE_SIZE;
  while (size <= least) size *= 2;
  if (size == MIN_TABLE_SIZE && set->mask < size && set->filled == set->length) return;
  SetEntry *table = allocate_any(size * sizeof(SetEntry));
  Set old = *set;
  *set = (Set){old.length, old.length, (uint32_t)size - 1, old.finger, table};
  FOR_MEMBERS(entry, &old) place_new_member(set, *entry);
}

static void resize_for_growth(Set *set) { resize_set(set, (size_t)set->length * (set->length > 50000 ? 2 : 4)); }

static void reserve_members(Set *set, size_t more) {
  if ((set->filled + more) * 5 >= (size_t)set->mask * 3) resize_set(set, (set->length + more) * 2);
}

static void add_member(Set *set, V key, I hash) {
  SetEntry *reusable = 0;
  FOR_PROBES(entry, set, hash) {
    if (entry->key) {
      if (entry->hash == hash && equal_keys(entry->key, key)) return;
    } else if (entry->hash == DELETED) {
      reusable = entry;
    } else {
      *(reusable ? reusable : entry) = (SetEntry){key, hash};
      set->length++;
      if (!reusable && (size_t)++set->filled * 5 >= (size_t)set->mask * 3) resize_for_growth(set);
      return;
    }
  }
}

static int discard_member(Set *set, V key, I hash) {
  SetEntry *entry = find_member(set, key, hash);
  if (!entry) return 0;
  *entry = (SetEntry){0, DELETED};
  set->length--;
  return 1;
}

/* A set may be looked up among frozen sets. */
INLINE V as_member(V key) { return TAG(key) == TAG_SET ? BOX(AS(Set, key), TAG_FROZENSET) : key; }

V set_add(V set, V key) {
  add_member(AS(Set, set), key, hash_of_key(key));
  return NONE;
}

V set_discard(V set, V key) {
  discard_member(AS(Set, set), key, hash_of(as_member(key)));
  return NONE;
}

V set_remove(V set, V key) {
  if (!discard_member(AS(Set, set), key, hash_of(as_member(key)))) throw_error(KEY_ERROR);
  return NONE;
}

V set_pop(V v) {
  Set *set = AS(Set, v);
  if (!set->length) throw_error(KEY_ERROR);
  uint32_t at = set->finger & set->mask;
  while (!set->table[at].key) at = (at + 1) & set->mask;
  V key = set->table[at].key;
  set->table[at] = (SetEntry){0, DELETED};
  set->length--;
  set->finger = at + 1;
  return key;
}

static void take_table(Set *set, V from) {
  uint32_t finger = set->finger;
  *set = *AS(Set, from);
  set->finger = finger;
}

V set_clear(V set) {
  take_table(AS(Set, set), new_set());
  return NONE;
}

static void merge_sets(Set *set, Set *other) {
  if (set == other || !other->length) return;
  reserve_members(set, other->length);
  if (set->filled) {
    FOR_MEMBERS(entry, other) add_member(set, entry->key, entry->hash);
    return;
  }
  if (set->mask == other->mask && other->filled == other->length) {
    memcpy(set->table, other->table, (set->mask + 1) * sizeof(SetEntry));
  } else {
    FOR_MEMBERS(entry, other) place_new_member(set, *entry);
  }
  set->filled = set->length = other->length;
}

V set_update(V set, V other) {
  if (IS_FOREIGN(other)) NEED(PYTHON("is_hashed", other) == FALSE, "crossing");
  if (IS_SET(other)) {
    merge_sets(AS(Set, set), AS(Set, other));
    return NONE;
  }
  if (TAG(other) == TAG_DICT) reserve_members(AS(Set, set), AS(Dict, other)->length);
  FOR_EACH(item, other) set_add(set, item);
  return NONE;
}

static V set_from(int tag, V iterable) {
  V set = empty_set(tag);
  set_update(set, iterable);
  return set;
}

V to_set(V iterable) { return set_from(TAG_SET, iterable); }
V to_frozenset(V iterable) { return TAG(iterable) == TAG_FROZENSET ? iterable : set_from(TAG_FROZENSET, iterable); }
V set_copy(V set) { return set_from(TAG(set), set); }

V set_intersection(V set, V other) {
  if (set == other) return set_copy(set);
  V common = empty_set(TAG(set));
  if (IS_SET(other)) {
    Set *looked_up = AS(Set, set), *walked = AS(Set, other);
    if (walked->length > looked_up->length) walked = looked_up, looked_up = AS(Set, other);
    FOR_MEMBERS(entry, walked)
      if (find_member(looked_up, entry->key, entry->hash)) add_member(AS(Set, common), entry->key, entry->hash);
  } else {
    FOR_EACH(item, other) {
      if (!find_member(AS(Set, set), item, hash_of(item))) continue;
      set_add(common, item);
      if (AS(Set, common)->length == AS(Set, set)->length) break;
    }
  }
  return common;
}

V set_intersection_update(V set, V other) {
  take_table(AS(Set, set), set_intersection(set, other));
  return NONE;
}

V set_difference_update(V v, V other) {
  if (v == other) return set_clear(v);
  Set *set = AS(Set, v);
  FOR_EACH(item, other) discard_member(set, item, hash_of(item));
  if (set->filled - set->length > set->mask / 4) resize_for_growth(set);
  return NONE;
}

V set_difference(V set, V other) {
  if (!(IS_SET(other) || TAG(other) == TAG_DICT) || AS(Set, set)->length / 4 > length_slow(other)) {
    V rest = set_copy(set);
    set_difference_update(rest, other);
    return rest;
  }
  V rest = empty_set(TAG(set));
  FOR_MEMBERS(entry, AS(Set, set))
    if (!contains(other, entry->key)) add_member(AS(Set, rest), entry->key, entry->hash);
  return rest;
}

static void toggle_members(V set, V other) {
  if (set == other) {
    set_clear(set);
    return;
  }
  FOR_MEMBERS(entry, AS(Set, other))
    if (!discard_member(AS(Set, set), entry->key, entry->hash)) add_member(AS(Set, set), entry->key, entry->hash);
}

V set_symmetric_difference(V set, V other) {
  V result = set_from(TAG(set), other);
  toggle_members(result, set);
  return result;
}

/* 0 if sets have no such operator. */
static V operate_on_sets(enum Special operator, V a, V b, int in_place) {
  in_place = in_place && TAG(a) == TAG_SET;
  switch (operator) {
  case SPECIAL_or: {
    V result = in_place ? a : set_copy(a);
    if (a != b) set_update(result, b);
    return result;
  }
  case SPECIAL_and: return in_place ? set_intersection_update(a, b), a : set_intersection(a, b);
  case SPECIAL_sub: return in_place ? set_difference_update(a, b), a : set_difference(a, b);
  case SPECIAL_xor: return in_place ? toggle_members(a, b), a : set_symmetric_difference(a, b);
  default: return 0;
  }
}

static int is_subset(Set *a, Set *b) {
  if (a->length > b->length) return 0;
  FOR_MEMBERS(entry, a)
    if (!find_member(b, entry->key, entry->hash)) return 0;
  return 1;
}

static I hash_frozenset(Set *set) {
  V hash = 0;
  FOR_MEMBERS(entry, set) hash ^= (((V)entry->hash ^ 89869747ull) ^ (V)entry->hash << 16) * 3644798167ull;
  hash ^= ((V)set->length + 1) * 1927868237ull;
  hash = (hash ^ hash >> 11 ^ hash >> 25) * 69069u + 907133923ull;
  return hash == (V)-1 ? 590923713 : (I)hash;
}
