/* Dicts: entries in the order of insertion, and an index into them by open addressing. */

#define GOLDEN_RATIO 0x9E3779B97F4A7C15ull

INLINE uint32_t first_place(I hash) { return (uint32_t)((V)hash * GOLDEN_RATIO >> 32); }
INLINE size_t table_bytes(size_t capacity) { return capacity * (sizeof(DictEntry) + 2 * sizeof(uint32_t)); }

V new_dict(void) { return BOX(allocate(sizeof(Dict)), TAG_DICT); }

INLINE DictEntry *find_entry(Dict *dict, V key, I hash) {
  if (!dict->length) return 0;
  for (uint32_t place = first_place(hash), mask = 2 * dict->capacity - 1, at; (at = dict->index[place & mask]); place++) {
    DictEntry *entry = &dict->entries[at - 1];
    if (LIKELY(entry->key == key) || (entry->hash == hash && entry->key && equal(entry->key, key))) return entry;
  }
  return 0;
}

INLINE void append_entry(Dict *dict, DictEntry entry) {
  uint32_t place = first_place(entry.hash), mask = 2 * dict->capacity - 1;
  while (dict->index[place & mask]) place++;
  dict->entries[dict->filled++] = entry;
  dict->index[place & mask] = dict->filled;
}

/* Makes room for `count` entries, and drops the deleted ones. */
static void resize_dict(Dict *dict, size_t count) {
  NEED(count < MAX_LENGTH / 8, "memory");
  size_t capacity = 4;
  while (capacity < count) capacity *= 2;
  DictEntry *entries = allocate_any(table_bytes(capacity));
  Dict old = *dict;
  *dict = (Dict){old.length, 0, (uint32_t)capacity, old.changes, entries, (uint32_t *)(entries + capacity)};
  FOR_ENTRIES(entry, &old) append_entry(dict, *entry);
}

static void add_entry(Dict *dict, V key, V value, I hash) {
  if (dict->filled == dict->capacity) resize_dict(dict, dict->length ? 2 * dict->length : 8);
  append_entry(dict, (DictEntry){key, value, hash});
  dict->length++;
  dict->changes++;
}

static void store_hashed(Dict *dict, V key, V value, I hash) {
  DictEntry *entry = find_entry(dict, key, hash);
  if (entry) entry->value = value;
  else add_entry(dict, key, value, hash);
}

/* 0 if the key is not there. */
V dict_find(V dict, V key) {
  DictEntry *entry = find_entry(AS(Dict, dict), key, hash_of(key));
  return entry ? entry->value : 0;
}

V dict_get(V dict, V key, V otherwise) {
  V value = dict_find(dict, key);
  return value ? value : otherwise;
}

V dict_store(V dict, V key, V value) {
  store_hashed(AS(Dict, dict), key, value, hash_of(key));
  return NONE;
}

V dict_of(int count, const V *pairs) {
  V dict = new_dict();
  if (count) resize_dict(AS(Dict, dict), count);
  for (int at = 0; at < count; at++) dict_store(dict, pairs[2 * at], pairs[2 * at + 1]);
  return dict;
}

V dict_setdefault(V dict, V key, V value) {
  I hash = hash_of(key);
  DictEntry *entry = find_entry(AS(Dict, dict), key, hash);
  if (entry) return entry->value;
  add_entry(AS(Dict, dict), key, value, hash);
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
  DictEntry *entry = find_entry(AS(Dict, dict), key, hash_of(key));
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
  *to = *from;
  if (!from->capacity) return;
  to->entries = duplicate(from->entries, table_bytes(from->capacity));
  to->index = (uint32_t *)(to->entries + from->capacity);
}

V dict_copy(V dict) {
  V twin = new_dict();
  copy_table(AS(Dict, twin), AS(Dict, dict));
  return twin;
}

/* `other` is a mapping, or gives pairs. */
V dict_update(V dict, V other) {
  if (IS_FOREIGN(other)) other = PYTHON("dict", other);
  if (IS_DICT(other)) {
    FOR_ENTRIES(entry, AS(Dict, other)) store_hashed(AS(Dict, dict), entry->key, entry->value, entry->hash);
    return NONE;
  }
  NEED(!IS_FOREIGN(other) && (!IS_INSTANCE(other) || PURE("has_keys", class_of(other)) == FALSE), "own mapping");
  FOR_EACH(item, other) {
    V pair = unpack(item, 2);
    dict_store(dict, ITEMS(pair)[0], ITEMS(pair)[1]);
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
    I hash = hash_of(item);
    DictEntry *entry = find_entry(AS(Dict, counts), item, hash);
    if (entry) entry->value = op_add(entry->value, INT(1));
    else add_entry(AS(Dict, counts), item, INT(1), hash);
  }
  return counts;
}

static int dicts_equal(Dict *a, Dict *b) {
  if (a->length != b->length) return 0;
  FOR_ENTRIES(entry, a) {
    DictEntry *other = find_entry(b, entry->key, entry->hash);
    if (!other || !equal(entry->value, other->value)) return 0;
  }
  return 1;
}
