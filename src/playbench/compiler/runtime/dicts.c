/* Dicts: entries in the order of insertion, and two ways to find one.

   Each dict has a few hints, which go by a key's word and so need no hash. While it is small, and its keys are equal
   only to their own words, that is all. Otherwise it also gets an index by Python's hashes, with open addressing. */

#define GOLDEN_RATIO 0x9E3779B97F4A7C15ull
#define MAX_WITHOUT_INDEX 32

INLINE uint32_t first_place(I hash) { return (uint32_t)((V)hash * GOLDEN_RATIO >> 32); }

INLINE void set_hint(Dict *dict, V key, size_t position) {
  dict->hints[HINT_FOR(key)] = position < 255 ? position + 1 : 0;
}

static void add_to_index(Dict *dict, IndexEntry added) {
  uint32_t place = added.hash, mask = 2 * dict->capacity - 1;
  while (dict->index[place & mask].entry) place++;
  dict->index[place & mask] = added;
}

static void make_index(Dict *dict) {
  Dict indexed = *dict;
  indexed.index = allocate_any(2 * dict->capacity * sizeof(IndexEntry));
  FOR_ENTRIES(entry, dict)
    add_to_index(&indexed, (IndexEntry){first_place(hash_of(entry->key)), entry - dict->entries + 1});
  dict->index = indexed.index;
}

/* Makes room for `count` entries, and drops the deleted ones. */
static void resize_dict(Dict *dict, size_t count) {
  NEED(count < MAX_LENGTH / 8, "memory");
  size_t capacity = 8;
  while (capacity < count) capacity *= 2;
  DictEntry *entries = allocate_any(capacity * sizeof(DictEntry));
  IndexEntry *index = dict->index ? allocate_any(2 * capacity * sizeof(IndexEntry)) : 0;
  Dict old = *dict;
  *dict = (Dict){old.length, 0, (uint32_t)capacity, old.changes, entries, index};
  FOR_ENTRIES(entry, &old) {
    set_hint(dict, entry->key, dict->filled);
    entries[dict->filled++] = *entry;
    if (index) entry->value = dict->filled; /* where it has gone */
  }
  for (size_t place = 0; index && place < 2 * old.capacity; place++) {
    IndexEntry moved = old.index[place];
    if (moved.entry && old.entries[moved.entry - 1].key)
      add_to_index(dict, (IndexEntry){moved.hash, (uint32_t)old.entries[moved.entry - 1].value});
  }
  if (!index && capacity > MAX_WITHOUT_INDEX) make_index(dict);
}

/* Where a key that is not there would go in the index. */
static uint32_t missing_hash;

__attribute__((noinline)) static DictEntry *find_by_hash(Dict *dict, V key) {
  uint32_t hash = first_place(hash_of_key(key));
  if (!dict->capacity) resize_dict(dict, 1);
  if (!dict->index) make_index(dict);
  for (uint32_t place = hash, changes = dict->changes;; place++) {
    IndexEntry found = dict->index[place & (2 * dict->capacity - 1)];
    if (!found.entry) return missing_hash = hash, (DictEntry *)0;
    DictEntry *entry = &dict->entries[found.entry - 1];
    if (found.hash != hash || !entry->key) continue;
    if (entry->key == key) return set_hint(dict, key, found.entry - 1), entry;
    int is_equal = equal_keys(entry->key, key);
    NEED(dict->changes == changes, "changed in loop");
    if (is_equal) return entry;
  }
}

INLINE DictEntry *find_entry(Dict *dict, V key) {
  size_t hint = dict->hints[HINT_FOR(key)];
  if (hint && LIKELY(dict->entries[hint - 1].key == key)) return &dict->entries[hint - 1];
  if (UNLIKELY(dict->index || !IS_OWN_EQUAL(key))) return find_by_hash(dict, key);
  for (size_t at = hint ? dict->filled : 0; at--;)
    if (dict->entries[at].key == key) return &dict->entries[at];
  return 0;
}

/* Adds a key that `find_entry` has just missed. */
INLINE void add_entry(Dict *dict, V key, V value) {
  if (UNLIKELY(dict->filled == dict->capacity || dict->index)) {
    uint32_t hash = dict->index ? missing_hash : first_place(hash_of(key));
    if (dict->filled == dict->capacity) resize_dict(dict, 2 * dict->length);
    if (dict->index) add_to_index(dict, (IndexEntry){hash, dict->filled + 1});
  }
  set_hint(dict, key, dict->filled);
  dict->entries[dict->filled++] = (DictEntry){key, value};
  dict->length++;
  dict->changes++;
}

/* 0 if the key is not there. */
V dict_find(V dict, V key) {
  DictEntry *entry = find_entry(AS(Dict, dict), key);
  return entry ? entry->value : 0;
}

V dict_get(V dict, V key, V otherwise) {
  DictEntry *entry = find_entry(AS(Dict, dict), key);
  return entry ? entry->value : otherwise;
}

V dict_store(V dict, V key, V value) {
  DictEntry *entry = find_entry(AS(Dict, dict), key);
  if (entry) entry->value = value;
  else add_entry(AS(Dict, dict), key, value);
  return NONE;
}

V dict_of(int count, const V *pairs) {
  V dict = new_dict();
  for (int at = 0; at < count; at++) dict_add(dict, pairs[2 * at], pairs[2 * at + 1]);
  return dict;
}

V dict_setdefault(V dict, V key, V value) {
  DictEntry *entry = find_entry(AS(Dict, dict), key);
  if (entry) return entry->value;
  add_entry(AS(Dict, dict), key, value);
  return value;
}

static V delete_entry(Dict *dict, DictEntry *entry) {
  V value = entry->value;
  entry->key = entry->value = 0;
  dict->length--;
  dict->changes++;
  return value;
}

V dict_pop(V dict, V key, V otherwise) {
  DictEntry *entry = find_entry(AS(Dict, dict), key);
  if (!entry && !otherwise) throw_error(KEY_ERROR);
  return entry ? delete_entry(AS(Dict, dict), entry) : otherwise;
}

V dict_popitem(V v) {
  Dict *dict = AS(Dict, v);
  if (!dict->length) throw_error(KEY_ERROR);
  DictEntry *last = dict->entries + dict->filled - 1;
  while (!last->key) last--;
  V key = last->key;
  return sequence_of(TAG_TUPLE, 2, ARRAY(key, delete_entry(dict, last)));
}

V dict_clear(V dict) {
  *AS(Dict, dict) = (Dict){.changes = AS(Dict, dict)->changes + 1};
  return NONE;
}

static void copy_table(Dict *to, const Dict *from) {
  DictEntry *entries = from->capacity ? duplicate(from->entries, from->capacity * sizeof(DictEntry)) : 0;
  IndexEntry *index = from->index ? duplicate(from->index, 2 * from->capacity * sizeof(IndexEntry)) : 0;
  *to = *from;
  to->entries = entries;
  to->index = index;
}

V dict_copy(V dict) {
  Dict *twin = allocate(sizeof(Dict));
  copy_table(twin, AS(Dict, dict));
  return BOX(twin, TAG_DICT);
}

/* `other` is a mapping, or gives pairs. */
V dict_update(V dict, V other) {
  if (IS_FOREIGN(other)) other = PYTHON("dict", other);
  if (IS_DICT(other)) {
    for (uint32_t at = 0; at < AS(Dict, other)->filled; at++) {
      DictEntry entry = AS(Dict, other)->entries[at];
      if (entry.key) dict_add(dict, entry.key, entry.value);
    }
    return NONE;
  }
  NEED(!IS_FOREIGN(other) && (!IS_INSTANCE(other) || PURE("has_keys", class_of(other)) == FALSE), "own mapping");
  FOR_EACH(item, other) {
    V pair = unpack(item, 2);
    dict_add(dict, ITEMS(pair)[0], ITEMS(pair)[1]);
  }
  return NONE;
}

V merge_keywords(V keywords, V more) {
  NEED(IS_DICT(more), "own mapping");
  FOR_ENTRIES(entry, AS(Dict, more)) NEED(IS_STR(entry->key), "error");
  uint32_t expected = AS(Dict, keywords)->length + AS(Dict, more)->length;
  dict_update(keywords, more);
  NEED(AS(Dict, keywords)->length == expected, "error");
  return NONE;
}

/* Adds 1 to the count of each item. */
V count_items(V counts, V items) {
  FOR_EACH(item, items) {
    DictEntry *entry = find_entry(AS(Dict, counts), item);
    if (entry) entry->value = op_add(entry->value, INT(1));
    else add_entry(AS(Dict, counts), item, INT(1));
  }
  return counts;
}

static int dicts_equal(Dict *a, Dict *b) {
  if (a->length != b->length) return 0;
  FOR_ENTRIES(entry, a) {
    DictEntry *other = find_entry(b, entry->key);
    if (!other || !equal(entry->value, other->value)) return 0;
  }
  return 1;
}

V dict_keys_list(V dict) {
  V keys = empty_sequence(TAG_LIST, AS(Dict, dict)->length, AS(Dict, dict)->length), *to = OWN_ITEMS(keys);
  FOR_ENTRIES(entry, AS(Dict, dict)) *to++ = entry->key;
  return keys;
}
