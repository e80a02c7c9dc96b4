/* Deep copies: the snapshots of `core/copying.py`, and `copy.deepcopy`. One copy is made at a time. */

typedef struct {
  V original, twin;
} Pairing;

static struct {
  Pairing *table;
  uint32_t mask, count;
  int is_snapshot;
} copying;

#define FIRST_PAIRINGS 128

static Pairing first_pairings[FIRST_PAIRINGS];

V begin_copy(V is_snapshot) {
  copying.table = memset(first_pairings, 0, sizeof first_pairings);
  copying.mask = FIRST_PAIRINGS - 1;
  copying.count = 0;
  copying.is_snapshot = is_snapshot == TRUE;
  return NONE;
}

INLINE Pairing *pairing_of(V original) {
  for (uint32_t place = first_place((I)(original >> 20));; place++) {
    Pairing *pairing = &copying.table[place & copying.mask];
    if (!pairing->original || pairing->original == original) return pairing;
  }
}

V pair_copy(V original, V twin) {
  if (++copying.count > copying.mask / 2) {
    Pairing *old = copying.table, *end = old + copying.mask + 1;
    copying.table = allocate_any(4 * (copying.mask + 1) * sizeof(Pairing));
    copying.mask = 4 * copying.mask + 3;
    for (; old != end; old++)
      if (old->original) *pairing_of(old->original) = *old;
  }
  *pairing_of(original) = (Pairing){original, twin};
  return twin;
}

V copy_of(V original) { return pairing_of(original)->original ? pairing_of(original)->twin : NONE; }

static V clone_slow(V v);

INLINE V clone_quickly(V v) {
  return v & 3 || TAG(v) <= TAG_STR || TAG(v) == TAG_BOOL || TAG(v) == TAG_INT ? v : clone_slow(v);
}

static void clone_in_place(V *items, size_t count) {
  for (size_t at = 0; at < count; at++) items[at] = clone_quickly(items[at]);
}

V shallow_copy(V v) {
  Type *type = type_of(v);
  if (IS_FOREIGN(v)) return PYTHON("copy", v);
  NEED(!(type->flags & TYPE_UNCOPYABLE), "uncopyable");
  if (TAG(v) == TAG_LIST) return list_copy(v);
  if (TAG(v) == TAG_DICT) return dict_copy(v);
  if (TAG(v) == TAG_SET) return set_copy(v);
  if (type->first_slot < 0 || type->flags & TYPE_ENUM) return v;
  V twin = BOX(duplicate(AS(V, v), type->words * sizeof(V)), type->tag);
  if (IS_LIST(v)) *AS(Sequence, twin) = *AS(Sequence, list_copy(v));
  if (IS_DICT(v)) copy_table(AS(Dict, twin), AS(Dict, v));
  V *extra = &SLOT(twin, type->first_slot + SLOT_EXTRA);
  if (*extra) *extra = dict_copy(*extra);
  return twin;
}

static void clone_entries(V twin) {
  int keys_are_kept = 1;
  FOR_ENTRIES(entry, AS(Dict, twin)) {
    V key = clone_quickly(entry->key);
    keys_are_kept &= key == entry->key;
    *entry = (DictEntry){key, clone_quickly(entry->value)};
  }
  if (keys_are_kept) return;
  Dict unhashed = *AS(Dict, twin);
  dict_clear(twin);
  FOR_ENTRIES(entry, &unhashed) dict_store(twin, entry->key, entry->value);
}

/* A tuple or a frozen set is shared if all that it holds is. */
static V clone_frozen(V v) {
  V originals = to_sequence(v), items = 0;
  for (uint32_t at = 0; at < LENGTH(originals); at++) {
    V item = clone_quickly(ITEMS(originals)[at]);
    if (item != ITEMS(originals)[at] && !items)
      items = sequence_from(IS_SET(v) ? TAG_LIST : CLASS_TAG(v), ITEMS(originals), LENGTH(originals));
    if (items) ITEMS(items)[at] = item;
  }
  if (IS_SET(v) && !copying.is_snapshot) return to_frozenset(items ? items : originals);
  return !items ? v : IS_SET(v) ? to_frozenset(items) : items;
}

/* A lambda that mentions the game or a player must mention the copy's. */
static V clone_function(V v) {
  Function *function = AS(Function, v);
  if (!copying.is_snapshot || (!function->code->cells && !function->defaults)) return v;
  V twin = pair_copy(v, new_function(function->code, 0, function->keyword_defaults, function->cells));
  AS(Function, twin)->defaults = clone_quickly(function->defaults);
  for (int at = 0; at < function->code->cells; at++)
    AS(Function, twin)->cells[at] = new_cell(clone_quickly(SLOT(function->cells[at], 0)));
  return twin;
}

/* What an instance has from its class is not its own. */
INLINE void clone_slots(V *slots, Type *type) {
  for (int slot = type->first_slot + 1; slot < type->words; slot++)
    if (slots[slot] != type->blank[slot]) slots[slot] = clone_quickly(slots[slot]);
}

static V clone_anew(V v, Type *type) {
  if (IS_TUPLE(v) || TAG(v) == TAG_FROZENSET) {
    V twin = clone_frozen(v);
    return twin == v || copying.is_snapshot ? twin : pair_copy(v, twin);
  }
  if (TAG(v) == TAG_FUNCTION) return clone_function(v);
  if (TAG(v) == TAG_METHOD) return new_method(AS(Method, v)->function, clone_quickly(AS(Method, v)->self));
  if (TAG(v) == TAG_SET) {
    V twin = pair_copy(v, new_set());
    FOR_MEMBERS(entry, AS(Set, v)) set_add(twin, clone_quickly(entry->key));
    return twin;
  }
  V twin = pair_copy(v, shallow_copy(v));
  if (IS_LIST(v)) clone_in_place(ITEMS(twin), LENGTH(twin));
  if (IS_DICT(v)) clone_entries(twin);
  if (type->first_slot < 0) return twin;
  if (SLOT(twin, type->first_slot)) clone_entries(SLOT(twin, type->first_slot));
  clone_slots(AS(V, twin), type);
  return twin;
}

static V clone_slow(V v) {
  if (IS_FOREIGN(v)) {
    if (pairing_of(v)->original) return pairing_of(v)->twin;
    return pair_copy(v, PYTHON("copy_foreign", v, BOOL(copying.is_snapshot)));
  }
  Type *type = type_of(v);
  if (type->flags & (copying.is_snapshot ? TYPE_UNCHANGING : TYPE_ENUM)) return v;
  if (TAG(v) == TAG_CLASS || TAG(v) == TAG_FLOAT || TAG(v) == TAG_RANGE || v == NOT_IMPLEMENTED) return v;
  if (copying.is_snapshot && MARK_OF(AS(V, v)) & SHARED) return v;
  Pairing *pairing = pairing_of(v);
  if (pairing->original) return pairing->twin;
  enter(2);
  V twin = clone_anew(v, type);
  depth -= 2;
  return twin;
}

V clone(V v) { return clone_quickly(v); }
