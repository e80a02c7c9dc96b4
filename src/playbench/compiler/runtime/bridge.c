/* The ways in and out of native code: Python's requests, calls into Python, exceptions and bailing out. */

#define ITERATIONS_BETWEEN_CHECKS 1024
#define SECONDS_BETWEEN_CHECKS 0.02

Handler *handler;
V exception;
int current_line, depth, running_generators, max_depth, loop_fuel;

static jmp_buf *way_out;
static const char *bail_reason;
static V error_classes[ERRORS];
static V kept;    /* all that Python refers to */
static V watched; /* the data that all games share, each followed by its checksum */

void bail(const char *reason) {
  bail_reason = reason;
  LONG_JUMP(*way_out, 1);
}

void throw(V error) {
  Handler *catcher = handler;
  if (!catcher) bail("error");
  if (catcher->generators != running_generators) NEED(PURE("ends_iteration", class_of(error)) == FALSE, "error");
  running_generators = catcher->generators;
  exception = error;
  handler = catcher->outer;
  depth = catcher->depth;
  LONG_JUMP(catcher->jump, 1);
}

/* The exception has no message, and to ask for one is to bail out. */
void throw_error(enum Error error) { throw(blank_instance(error_classes[error])); }

/* Calls into Python that go through `call_outs.py`, which copies their arguments and their results. */

static V ask_python(const char *operation, int count, const V *arguments) {
  enum { LINE, RESULT, ERROR, ARGUMENTS };
  V *exchange = allocate_any((ARGUMENTS + count) * sizeof(V));
  exchange[LINE] = current_line;
  copy_items(exchange + ARGUMENTS, arguments, count);
  heap.is_pinned++;
  host.call(operation, count, exchange);
  heap.is_pinned--;
  if (exchange[ERROR]) throw(exchange[ERROR]);
  return assigned(exchange[RESULT]);
}

#ifdef _WIN32
__declspec(dllimport) int __stdcall QueryPerformanceCounter(int64_t *ticks);
__declspec(dllimport) int __stdcall QueryPerformanceFrequency(int64_t *ticks_a_second);

static double seconds_now(void) {
  int64_t ticks, ticks_a_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&ticks_a_second);
  return (double)ticks / (double)ticks_a_second;
}
#else
static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
#endif

V read_clock(void) { return new_float(seconds_now()); }

/* Lets Python stop a loop that goes on for too long. */
void check_time(void) {
  static double checked_at;
  loop_fuel = ITERATIONS_BETWEEN_CHECKS;
  if (__builtin_fabs(seconds_now() - checked_at) < SECONDS_BETWEEN_CHECKS) return;
  checked_at = seconds_now();
  ask_python("check_time", 0, &exception);
}

/* Watching the data that all games share. */

static V checksum(V v) {
  V sum = 0;
  Type *type = type_of(v);
#define ADD(word) (sum = mix(sum + (word)))
  if (TAG(v) == TAG_CELL) ADD(SLOT(v, 0));
  if (is_container(v)) FOR_EACH(item, v) ADD(item);
  if (IS_DICT(v)) FOR_ENTRIES(entry, AS(Dict, v)) ADD(entry->value);
  for (int slot = type->first_slot; slot >= 0 && slot < type->lasting_words; slot++) ADD(SLOT(v, slot));
  if (type->first_slot >= 0 && *extra_of(v)) ADD(checksum(*extra_of(v)));
#undef ADD
  return sum | 1;
}

static void mark_roots(void) {
  V others[] = {kept, watched, exception, (V)(uintptr_t)remembered, (V)(uintptr_t)copying.table};
  mark_words(others, others + sizeof others / sizeof(V));
  mark_words(first_pairings, first_pairings + FIRST_PAIRINGS);
  mark_words(constants, constants + constant_count);
  for (Type *type = types; type < types + FIRST_OWN_TYPE || type->class_value; type++) mark_words(type, type + 1);
}

/* What Python may ask for, through `pb_run`. Each takes its arguments as an array of words. */

static V do_call(const V *words, size_t count) { return call_slow(words[0], (int)count - 1, words + 1, 0); }
static V do_next(const V *words, size_t count) { return next_or(words[0], TAG_CELL /* for the end */); }
static V do_new(const V *words, size_t count) { return BOX(duplicate(words + 1, (count - 1) * sizeof(V)), words[0]); }
static V do_fill_list(const V *words, size_t count) {
  return *AS(Sequence, words[0]) = *AS(Sequence, sequence_from(TAG_LIST, words + 1, count - 1)), NONE;
}
static V do_function(const V *words, size_t count) {
  return new_function(&codes[words[0]], words[1], words[2], words + 3);
}
static V do_letters(const V *words, size_t count) { return (V)(uintptr_t)TEXT(words[0]); }
static V do_text_bytes(const V *words, size_t count) { return INT(strings.bytes); }
static V do_range(const V *words, size_t count) { return new_range(words[0], words[1], words[2]); }
static V do_keep(const V *words, size_t count) { return list_extend(kept, sequence_from(TAG_LIST, words, count)); }
static V do_own(const V *words, size_t count) { return own((Object *)(uintptr_t)words[0]); }
static V do_direct_calls(const V *words, size_t count) { return (V)(uintptr_t)direct_calls; }
static V do_constants(const V *words, size_t count) { return copy_items(constants, words, count), NONE; }
static V do_errors(const V *words, size_t count) { return copy_items(error_classes, words, ERRORS), NONE; }

static V do_reset(const V *words, size_t count) {
  host = *(Host *)(uintptr_t)words[0];
  max_depth = host.max_depth;
  NEED(reset_heap(), "memory");
  reset_strings();
  reset_foreign();
  memset(types, 0, sizeof types);
  for (int number = 0; number < FIRST_OWN_TYPE; number++) types[number].first_slot = -1;
  memset(latest_calls, 0, sizeof latest_calls);
  begin_copy(FALSE);
  exception = 0;
  forget_calls();
  kept = new_list();
  watched = new_list();
  return (V)(uintptr_t)heap.start;
}

static V do_tuple(const V *words, size_t count) {
  V tuple = sequence_from((int)words[0], words + 1, count - 1);
  AS(Sequence, tuple)->capacity = 0; /* it has no rank yet */
  return tuple;
}

/* Takes tuples in rising order. */
static V do_rank(const V *words, size_t count) {
  for (size_t at = 0; at < count; at++) AS(Sequence, words[at])->capacity = (uint32_t)at + 1;
  return NONE;
}

static V do_text(const V *words, size_t count) {
  uint32_t *letters = scratch_for(count);
  for (size_t at = 0; at < count; at++) letters[at] = (uint32_t)words[at];
  return intern(letters, count);
}

static V do_fill_dict(const V *words, size_t count) {
  dict_clear(words[0]);
  for (size_t at = 1; at < count; at += 2) dict_store(words[0], words[at], words[at + 1]);
  return NONE;
}

/* Takes the set, and the key and the hash at each place of Python's own table, which is kept if the hashes agree. */
static V do_fill_set(const V *words, size_t count) {
  Set given = {.mask = (uint32_t)(count / 2 - 1), .table = duplicate(words + 1, (count - 1) * sizeof(V))};
  int hashes_agree = 1;
  for (SetEntry *entry = given.table; entry <= given.table + given.mask; entry++) {
    given.filled += entry->key || entry->hash;
    given.length += entry->key != 0;
    hashes_agree &= !entry->key || entry->hash == hash_of(entry->key);
  }
  if (hashes_agree) return *AS(Set, words[0]) = given, NONE;
  set_clear(words[0]);
  FOR_MEMBERS(entry, &given) set_add(words[0], entry->key);
  return NONE;
}

static V do_define_type(const V *words, size_t count) {
  types[words[0] >> 6] = (Type){words[1],      words[2],      words[3],      AS(V, words[4]), (int)words[0],
                                (int)words[5], (int)words[6], (int)words[7], (int)words[8]};
  return NONE;
}

/* Takes a tag, and the name and the function of one of its special methods. */
static V do_special(const V *words, size_t count) {
  for (int special = 0; special < SPECIALS; special++)
    if (ascii_text(special_names[special]) == words[1]) types[words[0] >> 6].special[special] = words[2];
  return NONE;
}

static V do_share(const V *words, size_t count) {
  while (count--) MARK_OF(AS(V, words[count])) |= SHARED;
  return NONE;
}

static V do_watch(const V *words, size_t count) {
  for (size_t at = 0; at < count; at++)
    list_extend(watched, sequence_from(TAG_LIST, ARRAY(words[at], checksum(words[at])), 2));
  return NONE;
}

/* The first watched value that has changed, or None. */
static V do_find_change(const V *words, size_t count) {
  for (uint32_t at = 0; at < LENGTH(watched); at += 2)
    if (checksum(ITEMS(watched)[at]) != ITEMS(watched)[at + 1]) return ITEMS(watched)[at];
  return NONE;
}

#define REQUESTS(X) \
  X(call) X(next) X(new) X(fill_list) X(tuple) X(function) X(text) X(letters) X(text_bytes) X(range) X(keep) \
  X(constants) X(rank) X(own) X(direct_calls) X(errors) X(reset) X(fill_dict) X(fill_set) X(define_type) X(special) \
  X(share) X(watch) X(find_change)

#define X(name) do_##name,
static V (*const requests[])(const V *, size_t) = {REQUESTS(X)};
#undef X

#define X(name) #name " "
EXPORT const char *pb_requests(void) { return REQUESTS(X); }
#undef X

EXPORT const char *pb_bail_reason(void) { return bail_reason; }
EXPORT int pb_line(void) { return current_line; }

/* Carries out a request. It returns 0 if native code bails out. Only the outermost call collects garbage. */
EXPORT V pb_run(int request, const V *words, size_t count) {
  jmp_buf here, *const outer_way_out = way_out;
  Handler *const outer_handler = handler;
  const int outer_depth = depth, outer_generators = running_generators, outer_pins = heap.is_pinned;
  const struct Gil outer_gil = gil;
  volatile V result = 0;
  gil.is_held = 0;
  if (!outer_way_out) heap.stack_base = __builtin_frame_address(0);
  if (!outer_way_out && requests[request] == do_call) current_line = 0, loop_fuel = ITERATIONS_BETWEEN_CHECKS;
  heap.is_pinned += requests[request] != do_call;
  way_out = &here;
  handler = 0;
  if (!SET_JUMP(here))
    result = requests[request](requests[request] == do_call ? duplicate(words, count * sizeof(V)) : words, count);
  if (gil.is_held) py.give_gil(gil.state);
  gil = outer_gil;
  way_out = outer_way_out;
  handler = outer_handler;
  depth = outer_depth;
  running_generators = outer_generators;
  heap.is_pinned = outer_pins;
  return result;
}

#ifdef BARE_DLL
/* What MinGW's start-up code would give. It is left out, as `ziglang` takes minutes to build it. */
int __stdcall DllMainCRTStartup(void *module, unsigned long reason, void *reserved) { return 1; }
#ifdef __x86_64__
/* Touches each page of a frame of `rax` bytes in turn, which is how Windows grows a stack. */
__asm__(".text; .globl ___chkstk_ms; ___chkstk_ms:"
        "push %rcx; xor %ecx, %ecx;"
        "1: sub $4096, %rcx; test %eax, 16(%rsp, %rcx); add %rax, %rcx; jle 2f; sub %rax, %rcx; jmp 1b;"
        "2: pop %rcx; ret");
#endif
#endif
