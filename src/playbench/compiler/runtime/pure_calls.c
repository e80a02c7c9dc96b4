/* The results of pure calls are remembered under a key that spells out the arguments, exact types included. */

#define MAX_KEY_WORDS 256
#define MAX_REMEMBERED 65536

typedef struct Remembered {
  struct Remembered *next;
  V result, arguments; /* which are kept, as a key may hold their addresses */
  size_t count, hash;
  V key[];
} Remembered;

#define LATEST_ARGUMENTS 5

typedef struct {
  const char *operation;
  int count;
  V result, arguments[LATEST_ARGUMENTS];
} LatestCall;

/* Whether a word always means the same, since the collector never frees what it refers to. */
INLINE int is_lasting_atom(V v) { return v & 3 || TAG(v) <= TAG_STR || TAG(v) == TAG_CLASS || TAG(v) == TAG_BOOL; }

static LatestCall latest_calls[1024];
static Remembered **remembered;
static size_t remembered_count, buckets;

#define MIN_BUCKETS 256

static void forget_calls(void) {
  remembered = allocate_any(MIN_BUCKETS * sizeof(Remembered *));
  buckets = MIN_BUCKETS;
  remembered_count = 0;
}

static void remember(Remembered *call) {
  call->next = remembered[call->hash & (buckets - 1)];
  remembered[call->hash & (buckets - 1)] = call;
}

static void add_buckets(void) {
  Remembered **more = allocate_any(4 * buckets * sizeof(Remembered *)), **old = remembered, **end = old + buckets;
  remembered = more;
  for (buckets *= 4; old != end; old++)
    for (Remembered *call = *old, *next; call; call = next) next = call->next, remember(call);
}

typedef struct {
  size_t count;
  V words[MAX_KEY_WORDS];
} Key;

static int spell_word(Key *key, V word) { return key->count < MAX_KEY_WORDS && (key->words[key->count++] = word, 1); }

/* False if the value is too large, or may change unseen. */
static int spell(Key *key, V v) {
  if (IS_FOREIGN(v) && !(v & FOREIGN_PURE)) return 0;
  if (v & 3 || TAG(v) <= TAG_CLASS || TAG(v) == TAG_BOOL || IS_RECORD(v) || IS_FOREIGN(v)) return spell_word(key, v);
  Type *type = type_of(v);
  if (type->flags & TYPE_ENUM) return spell_word(key, v);
  if (!spell_word(key, TAG(v))) return 0;
  if (type->flags & TYPE_PLAYER) return spell(key, get_attribute(v, ascii_text("name")));
  if (TAG(v) == TAG_INT || TAG(v) == TAG_FLOAT) return spell_word(key, SLOT(v, 0)) && spell_word(key, SLOT(v, 1));
  if (TAG(v) == TAG_RANGE)
    return spell_word(key, SLOT(v, 0)) && spell_word(key, SLOT(v, 1)) && spell_word(key, SLOT(v, 2));
  if (TAG(v) == TAG_SLICE) return spell(key, SLOT(v, 0)) && spell(key, SLOT(v, 1)) && spell(key, SLOT(v, 2));
  if (is_container(v)) {
    if (!spell_word(key, length(v))) return 0;
    FOR_EACH(item, v)
      if (!spell(key, item) || (IS_DICT(v) && !spell(key, dict_find(v, item)))) return 0;
  }
  for (int slot = type->first_slot; slot >= 0 && slot < type->words; slot++)
    if (!spell(key, SLOT(v, slot))) return 0;
  return is_container(v) || IS_INSTANCE(v);
}

static V recall_or_call(const char *operation, int count, const V *arguments) {
  Key key;
  key.count = 1;
  key.words[0] = (V)(uintptr_t)operation;
  for (int at = 0; at < count; at++)
    if (!spell(&key, arguments[at])) return call_out(operation, count, arguments, 1);
  V hash = 0;
  for (size_t at = 0; at < key.count; at++) hash = ((hash << 23 | hash >> 41) ^ key.words[at]) * GOLDEN_RATIO;
  hash >>= 40;
  size_t bytes = key.count * sizeof(V);
  Remembered *known = remembered[hash & (buckets - 1)];
  while (known && (known->hash != hash || known->count != key.count || memcmp(known->key, key.words, bytes)))
    known = known->next;
  if (!known) {
    V result = call_out(operation, count, arguments, 1);
    if (IS_FOREIGN(result) && strcmp(operation, "getattr")) return result;
    if (IS_DICT(result) || TAG(result) == TAG_SET || TAG(result) == TAG_ITERATOR) return result;
    if (++remembered_count > MAX_REMEMBERED) forget_calls();
    else if (remembered_count > buckets) add_buckets();
    known = allocate_any(sizeof(Remembered) + bytes);
    *known = (Remembered){0, result, sequence_from(TAG_TUPLE, arguments, count), key.count, hash};
    memcpy(known->key, key.words, bytes);
    remember(known);
  }
  int is_made_anew = IS_LIST(known->result) && strcmp(operation, "getattr");
  return is_made_anew ? list_copy(known->result) : known->result;
}

/* The commonest calls have a few arguments that are their own keys, and are looked for in a table first. */
V call_python_pure(const char *operation, int count, const V *arguments) {
  V hash = (V)(uintptr_t)operation;
  if (count > LATEST_ARGUMENTS) return recall_or_call(operation, count, arguments);
  for (int at = 0; at < count; at++) {
    V v = arguments[at];
    if (!(is_lasting_atom(v) || (IS_FOREIGN(v) && v & FOREIGN_PURE)))
      return recall_or_call(operation, count, arguments);
    hash = (hash ^ v) * GOLDEN_RATIO;
  }
  LatestCall *latest = &latest_calls[hash >> 54];
  int is_same = latest->operation == operation && latest->count == count;
  for (int at = 0; at < count; at++) is_same &= latest->arguments[at] == arguments[at];
  if (is_same) return latest->result;
  V result = recall_or_call(operation, count, arguments);
  if (is_lasting_atom(result)) {
    *latest = (LatestCall){operation, count, result};
    copy_items(latest->arguments, arguments, count);
  }
  return result;
}
