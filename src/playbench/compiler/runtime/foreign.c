/* Objects that stay in Python, and calls on them that run none of Playbench's Python code.

   A foreign word holds the object's address. If the object came from such a call, the runtime owns a reference to it
   until the collector finds no word for it. Python itself keeps all others alive. */

#define MAX_DIRECT_ITEMS 16 /* of a tuple in a result */
#define MAX_DIRECT_NESTING 3
#define MIN_OWNED_BETWEEN_COLLECTIONS 1024
#define KNOWN_PLACES 1024
#define ADDRESS_OF(v) ((Object *)(uintptr_t)((v) >> 16 & ~(V)1))
#define py (host.python)

/* A hash set of addresses. The lowest bit of an entry is its mark. */
static struct {
  uintptr_t *table;
  size_t room, count, allowance;
} owned;

/* What Python has said of an operation's name, or of a class. */
static struct { const void *key; V answer; } known_operations[KNOWN_PLACES], known_classes[KNOWN_PLACES];

/* Once taken, the GIL is held until the request ends. Other threads have their turn in `check_time`. */
static struct Gil { int is_held, state; } gil;

static uint32_t direct_calls[COUNTED_LINES]; /* for each line of the rules, since Python last asked */

static void need_gil(void) {
  if (!gil.is_held) gil = (struct Gil){1, py.take_gil()};
}

static uintptr_t *owned_entry(uintptr_t address) {
  for (size_t place = first_place((I)address >> 4);; place++) {
    uintptr_t *entry = &owned.table[place & (owned.room - 1)];
    if (!*entry || (*entry & ~(uintptr_t)1) == address) return entry;
  }
}

static void mark_foreign(V word) {
  uintptr_t *entry = owned.count ? owned_entry((uintptr_t)ADDRESS_OF(word)) : 0;
  if (entry && *entry) *entry |= 1;
}

/* Moves the entries to a new table, and lets go of those that lack all of `required_marks`. */
static void rebuild_owned(size_t room, uintptr_t required_marks) {
  need_gil();
  uintptr_t *old = owned.table, *end = old ? old + owned.room : 0;
  if (!(owned.table = calloc(owned.room = room, sizeof *old))) abort();
  for (uintptr_t *entry = old; entry != end; entry++) {
    uintptr_t address = *entry & ~(uintptr_t)1;
    if (!address) continue;
    if ((*entry & required_marks) == required_marks) *owned_entry(address) = address;
    else owned.count--, py.release((Object *)address);
  }
  free(old);
}

static void release_unmarked_foreign(void) {
  if (owned.count) rebuild_owned(owned.room, 1);
  owned.allowance = 2 * owned.count + MIN_OWNED_BETWEEN_COLLECTIONS;
}

static void reset_foreign(void) {
  release_unmarked_foreign();
  memset(known_operations, 0, sizeof known_operations);
  memset(known_classes, 0, sizeof known_classes);
}

/* Takes a new reference to an object, and returns its word. */
static V own(Object *object) {
  need_gil();
  if (2 * owned.count >= owned.room) rebuild_owned(owned.room ? 2 * owned.room : 64, 0);
  uintptr_t *entry = owned_entry((uintptr_t)object);
  if (!*entry) {
    py.retain(object);
    *entry = (uintptr_t)object;
    if (++owned.count > owned.allowance) heap.allowance = 0;
  }
  return BOX(object, TAG_FOREIGN);
}

/* Direct calls. Their arguments and results are values that cannot change, or foreign objects. A pure function neither
   changes nor keeps its arguments, so it may be given lists and dicts too. Any other may be lent a list of numbers. */

static int can_go_directly(V v, int may_nest, int is_pure) {
  if (v & 3 || v == NONE || IS_STR(v) || TAG(v) == TAG_BOOL || TAG(v) == TAG_CLASS || IS_FOREIGN(v)) return 1;
  if (TAG(v) == TAG_FLOAT || TAG(v) == TAG_RANGE) return 1;
  if (!may_nest--) return 0;
  if (TAG(v) == TAG_DICT && is_pure) {
    FOR_ENTRIES(entry, AS(Dict, v))
      if (!(IS_SMALL(entry->key) || IS_STR(entry->key)) || !can_go_directly(entry->value, may_nest, 1)) return 0;
    return 1;
  }
  int is_slice = TAG(v) == TAG_SLICE;
  if (!(is_slice || IS_PLAIN_TUPLE(v) || (TAG(v) == TAG_LIST && is_pure))) return 0;
  for (uint32_t at = 0; at < (is_slice ? 3 : LENGTH(v)); at++)
    if (!can_go_directly(is_slice ? SLOT(v, at) : ITEMS(v)[at], may_nest, is_pure)) return 0;
  return 1;
}

static Object *retained(Object *object) { return py.retain(object), object; }

static Object *to_object(V v);

/* A new tuple of the objects for some words. */
static Object *to_objects(int count, const V *words) {
  Object *tuple = py.new_tuple(count);
  if (!tuple) abort();
  for (int at = 0; at < count; at++) py.fill_tuple(tuple, at, to_object(words[at]));
  return tuple;
}

static Object *to_dict_object(V v) {
  Object *dict = py.new_dict();
  FOR_ENTRIES(entry, AS(Dict, v)) {
    Object *key = to_object(entry->key), *value = to_object(entry->value);
    py.fill_dict(dict, key, value);
    py.release(key), py.release(value);
  }
  return dict;
}

static Object *to_range_object(Range *range) {
  Object *bounds = to_objects(3, ARRAY(INT(range->start), INT(range->stop), INT(range->step)));
  Object *made = py.call(py.range_class, bounds, 0);
  return py.release(bounds), made;
}

static Object *to_object(V v) {
  if (IS_SMALL(v)) return py.new_int(UNTAG(v));
  if (IS_FLOAT(v)) return py.new_float(float_slow(v));
  if (IS_FOREIGN(v)) return retained(ADDRESS_OF(v));
  if (IS_STR(v)) return py.new_str(sizeof(uint32_t), TEXT(v)->letters, TEXT(v)->length);
  if (TAG(v) == TAG_CLASS) return to_object(AS(Class, v)->foreign);
  if (IS_TUPLE(v)) return to_objects((int)LENGTH(v), ITEMS(v));
  if (v == NONE || TAG(v) == TAG_BOOL) return retained(v == NONE ? py.none : v == TRUE ? py.yes : py.no);
  if (IS_DICT(v)) return to_dict_object(v);
  if (TAG(v) == TAG_RANGE) return to_range_object(AS(Range, v));
  Object *parts = IS_LIST(v) ? to_objects((int)LENGTH(v), ITEMS(v)) : to_objects(3, AS(V, v));
  Object *made = IS_LIST(v) ? py.to_list(parts) : py.call(py.slice_class, parts, 0);
  py.release(parts);
  return made;
}

static Object *class_of_object(Object *object) { return *(Object **)((char *)object + py.class_offset); }

/* The word for a result, or 0 if it is for Python to say. */
static V from_object(Object *object, int may_nest) {
  Object *class = class_of_object(object);
  if (class == py.int_class) {
    int has_overflowed;
    I number = py.int_value(object, &has_overflowed);
    return !has_overflowed && UNTAG(INT(number)) == number ? INT(number) : 0;
  }
  if (object == py.none || object == py.yes || object == py.no)
    return object == py.none ? NONE : BOOL(object == py.yes);
  if (known_classes[(uintptr_t)class / 16 % KNOWN_PLACES].key == class)
    return known_classes[(uintptr_t)class / 16 % KNOWN_PLACES].answer == TRUE ? own(object) : 0;
  if (class == py.float_class) {
    double number = py.float_value(object);
    return number == number ? new_float(number) : 0;
  }
  uint32_t letters[256];
  if (class == py.str_class && py.length(object) <= 256)
    return intern(py.read_str(object, letters, 256, 0), (size_t)py.length(object));
  if (class != py.tuple_class || !may_nest || py.length(object) > MAX_DIRECT_ITEMS) return 0;
  V items[MAX_DIRECT_ITEMS];
  int count = (int)py.length(object);
  for (int at = 0; at < count; at++)
    if (!(items[at] = from_object(py.read_tuple(object, at), may_nest - 1))) return 0;
  return sequence_from(TAG_TUPLE, items, count);
}

static Object *operation_named(const char *name) {
  size_t place = (uintptr_t)name % KNOWN_PLACES;
  if (known_operations[place].key != name) {
    known_operations[place].answer = ask_python("operation", 1, ARRAY(ascii_text(name)));
    known_operations[place].key = name;
  }
  return ADDRESS_OF(known_operations[place].answer);
}

static void learn_class(Object *class) {
  size_t place = (uintptr_t)class / 16 % KNOWN_PLACES;
  int is_built_in = class == py.float_class || class == py.str_class || class == py.tuple_class;
  if (is_built_in || known_classes[place].key == class) return;
  known_classes[place].answer = ask_python("is_always_foreign", 1, ARRAY(BOX(class, TAG_FOREIGN)));
  known_classes[place].key = class;
}

/* Hands the exception that has been raised to Python, which has the runtime throw it or bail out. */
static void post_exception(void) {
  Object *class, *error, *traceback;
  py.fetch_error(&class, &error, &traceback);
  py.normalise_error(&class, &error, &traceback);
  py.set_traceback(error, py.none); /* whose frames would keep the arguments */
  py.append(py.mailbox, error);
  py.release(class), py.release(error), py.release(traceback);
}

/* Makes a list hold what its copy does after a call. It returns any reason to bail out. */
static const char *take_back(V list, Object *copy, Object *result) {
  Object *alone = py.new_tuple(1);
  py.fill_tuple(alone, 0, retained(copy));
  Object *references = py.call(py.count_references, alone, 0), *items = py.to_tuple(copy);
  int has_overflowed, is_kept = py.int_value(references, &has_overflowed) > 2 + (copy == result);
  const char *trouble = is_kept ? "retained:a library" : 0;
  for (intptr_t at = LENGTH(list) = 0; at < py.length(items) && !trouble; at++) {
    V item = from_object(py.read_tuple(items, at), MAX_DIRECT_NESTING);
    if (item) list_append(list, item);
    else trouble = "crossing:a list that is to be filled";
  }
  py.release(alone), py.release(references), py.release(items);
  return trouble;
}

/* `lent` is the position of a list among the arguments that the call may change, or -1. */
static V call_directly(const char *name, int count, const V *arguments, int lent) {
  Object *operation = operation_named(name);
  collect_if_due();
  heap.is_pinned++;
  need_gil();
  direct_calls[current_line % COUNTED_LINES]++;
  Object *given = to_objects(count, arguments), *result = py.call(operation, given, 0);
  if (!result) post_exception();
  Object *copy = lent < 0 ? 0 : py.read_tuple(given, lent), *class = result ? class_of_object(result) : 0;
  const char *trouble = copy ? take_back(arguments[lent], copy, result) : 0;
  V word = !result ? 0 : result == copy ? arguments[lent] : from_object(result, MAX_DIRECT_NESTING);
  if (result && !word && !trouble) py.append(py.mailbox, result);
  py.release(given), py.release(result);
  heap.is_pinned--;
  if (trouble && !class) ask_python("drop_error", 0, arguments);
  if (trouble) bail(trouble);
  if (word) return word;
  if (class) learn_class(class);
  return ask_python(class ? "take_result" : "take_error", 0, arguments);
}

static int is_list_of_numbers(V v) {
  if (TAG(v) != TAG_LIST || !LENGTH(v)) return 0;
  for (uint32_t at = 0; at < LENGTH(v); at++)
    if (!(ITEMS(v)[at] & 3)) return 0;
  return 1;
}

static V call_out(const char *operation, int count, const V *arguments, int is_pure) {
  int lent = -1;
  for (int at = 0; at < count; at++) {
    if (can_go_directly(arguments[at], MAX_DIRECT_NESTING, is_pure)) continue;
    if (lent >= 0 || !is_list_of_numbers(arguments[at])) return ask_python(operation, count, arguments);
    lent = at;
  }
  return call_directly(operation, count, arguments, lent);
}

V call_python(const char *operation, int count, const V *arguments) { return call_out(operation, count, arguments, 0); }

/* Calls a C function on a list of small ints, which it reads in place. The list is left empty. */
V call_with_numbers(V address, V numbers) {
  I *items = (I *)ITEMS(numbers), count = LENGTH(numbers), tags = 1;
  LENGTH(numbers) = 0;
  for (I at = 0; at < count; at++) tags &= items[at], items[at] >>= 1;
  NEED(tags, "big number");
  return INT(((I(*)(I *, I))(uintptr_t)as_index(address))(items, count));
}
