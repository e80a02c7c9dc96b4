/* Sorting.

   Up to 63 items are sorted with the very comparisons that CPython makes, as its `listsort.txt` describes them. So
   even an order that is not consistent, like that of rock, paper and scissors, gives the same list. More items are
   merged in another way, which gives the same list only if the order is consistent. */

#define MAX_INSERTED 63
#define MAX_CHECKED 400

typedef struct {
  V key, item;
} Keyed;

static int own_orders_asked;

INLINE int is_before(Keyed a, Keyed b) { return is_lt(a.key, b.key); }

static void reverse_keyed(Keyed *first, Keyed *end) {
  for (; first + 1 < end; first++) {
    Keyed last = *--end;
    *end = *first;
    *first = last;
  }
}

static size_t rising_run(Keyed *items, size_t run, size_t count) {
  while (run < count && !is_before(items[run], items[run - 1])) run++;
  return run;
}

/* The length of the run that the items begin with. One that falls is reversed. */
static size_t first_run(Keyed *items, size_t count) {
  size_t run = rising_run(items, 1, count), ties = 0;
  if (run == count || (run > 1 && (!host.runs_fall_with_ties || is_before(items[0], items[run - 1])))) return run;
  reverse_keyed(items, items + run);
  for (run++; run < count; run++) {
    if (is_before(items[run], items[run - 1])) {
      reverse_keyed(items + run - ties - 1, items + run); /* so that they end up in their first order */
      ties = 0;
    } else if (!host.runs_fall_with_ties || is_before(items[run - 1], items[run])) {
      break;
    } else {
      ties++;
    }
  }
  reverse_keyed(items + run - ties - 1, items + run);
  reverse_keyed(items, items + run);
  return host.runs_fall_with_ties ? rising_run(items, run, count) : run;
}

static void insertion_sort(Keyed *items, size_t count) {
  for (size_t next = first_run(items, count); next < count; next++) {
    Keyed moved = items[next];
    size_t low = 0, high = next;
    while (low < high) {
      size_t middle = (low + high) / 2;
      if (is_before(moved, items[middle])) high = middle;
      else low = middle + 1;
    }
    for (size_t at = next; at > low; at--) items[at] = items[at - 1];
    items[low] = moved;
  }
}

static void merge_sort(Keyed *items, Keyed *spare, size_t count) {
  if (count <= MAX_INSERTED) return insertion_sort(items, count);
  size_t half = count / 2, left = 0, right = half, to = 0;
  merge_sort(items, spare, half);
  merge_sort(items + half, spare, count - half);
  memcpy(spare, items, half * sizeof(Keyed));
  while (left < half)
    items[to++] = right < count && is_before(items[right], spare[left]) ? items[right++] : spare[left++];
}

/* Bails out unless every pair compares as its places in the sorted list say. */
COLD static void check_order(Keyed *items, size_t count) {
  NEED(count <= MAX_CHECKED, "own order");
  for (size_t later = 1, first_tie = 0; later < count; later++) {
    if (is_before(items[later - 1], items[later])) first_tie = later;
    for (size_t at = 0; at < later; at++)
      NEED(!is_before(items[later], items[at]) && is_before(items[at], items[later]) == (at < first_tie), "own order");
  }
}

/* The tuples that a program starts with, such as cards, are ranked beforehand among those of their class.
   The rank is kept in place of the capacity. It is 0 if there is none. */
INLINE uint32_t rank_of(V v) { return FAMILY(v) == (FAMILY_TUPLE & ~CLOSER_LOOK) ? AS(Sequence, v)->capacity : 0; }

#define MAX_RANKED 16

static int sort_by_rank(V *items, const V *keys, size_t count, int is_reversed) {
  typedef int32_t Four __attribute__((vector_size(16)));
  union { int32_t each[MAX_RANKED]; Four four[MAX_RANKED / 4]; } ranks = {{0}}, places = {{0}};
  V originals[MAX_RANKED];
  for (size_t at = 0; at < count; at++) {
    int32_t rank = (int32_t)rank_of(keys[at]);
    if (!rank || TAG(keys[at]) != TAG(keys[0])) return 0;
    ranks.each[at] = (is_reversed ? -rank : rank) * MAX_RANKED + (int32_t)at;
    originals[at] = items[at];
  }
  for (size_t at = 0; at < count; at++)
    for (int four = 0; four < MAX_RANKED / 4; four++) places.four[four] -= ranks.four[four] > ranks.each[at];
  for (size_t at = 0; at < count; at++) items[places.each[at]] = originals[at];
  return 1;
}

/* Few keys that are numbers, strings or tuples of those are sorted by counting, without a branch.

   Each key is cut down to a word that keeps the order but may make ties. If one matters, this gives up. */

#define MAX_COUNTED 32

enum KeyKind { NUMBER_KEY = 1, TEXT_KEY = 2, OTHER_KEY = 3 };

INLINE V order_bits(V v, int *kinds) {
  if (IS_STR(v)) return *kinds |= TEXT_KEY, TEXT(v)->order_bits;
  if (TAG(v) == TAG_BOOL) v = INT(v >> 16);
  *kinds |= v & 3 ? NUMBER_KEY : OTHER_KEY;
  union { double number; V bits; } cast = {0.0 + AS_DOUBLE(v)};
  return cast.bits ^ ((V)((I)cast.bits >> 63) | (V)1 << 63);
}

static int sort_by_counting(V *items, const V *keys, size_t count, int is_reversed) {
  V bits[MAX_COUNTED], firsts[MAX_COUNTED], seconds[MAX_COUNTED], originals[MAX_COUNTED];
  int first_kinds = 0, second_kinds = 0, is_tuple = IS_TUPLE(keys[0]);
  if (is_tuple && type_of(keys[0])->special[SPECIAL_lt] + type_of(keys[0])->special[SPECIAL_gt] +
                      type_of(keys[0])->special[SPECIAL_eq])
    return 0;
  for (size_t at = 0; at < count; at++) {
    V key = keys[at], word;
    if (is_tuple) {
      if (CLASS_TAG(key) != CLASS_TAG(keys[0]) || LENGTH(key) < 2) return 0;
      firsts[at] = OWN_ITEMS(key)[0], seconds[at] = OWN_ITEMS(key)[1];
      word = order_bits(firsts[at], &first_kinds) >> 32 << 32 | order_bits(seconds[at], &second_kinds) >> 32;
    } else {
      word = order_bits(firsts[at] = seconds[at] = key, &first_kinds);
    }
    bits[at] = ((is_reversed ? ~word : word) & -MAX_COUNTED) | at;
    originals[at] = items[at];
  }
  if (first_kinds == OTHER_KEY || second_kinds == OTHER_KEY) return 0;
  uint8_t order[MAX_COUNTED];
  for (size_t at = 0; at < count; at++) {
    size_t place = 0;
    for (size_t other = 0; other < count; other++) place += bits[other] < bits[at];
    order[place] = (uint8_t)at;
  }
  int is_unsure = 0;
  for (size_t place = 1; place < count; place++) {
    size_t a = order[place - 1], b = order[place];
    V difference = bits[a] ^ bits[b];
    is_unsure |= is_tuple && !(difference >> 32) && firsts[a] != firsts[b];
    if (difference < MAX_COUNTED && keys[a] != keys[b])
      is_unsure |= seconds[a] != seconds[b] || LENGTH(keys[a]) + LENGTH(keys[b]) > 4;
  }
  for (size_t place = 0; place < count && !is_unsure; place++) items[place] = originals[order[place]];
  return !is_unsure;
}

V list_sort(V list, V keys, V reverse) {
  size_t count = LENGTH(list);
  int is_reversed = truth(reverse), asked_before = own_orders_asked;
  NEED(LENGTH(keys) == count, "error");
  if (count < 2 || (count <= MAX_RANKED && sort_by_rank(ITEMS(list), ITEMS(keys), count, is_reversed))) return NONE;
  if (count <= MAX_COUNTED && sort_by_counting(ITEMS(list), ITEMS(keys), count, is_reversed)) return NONE;
  Keyed few[MAX_INSERTED], *keyed = count <= MAX_INSERTED ? few : allocate_any(2 * count * sizeof(Keyed));
  for (size_t at = 0; at < count; at++)
    keyed[is_reversed ? count - 1 - at : at] = (Keyed){ITEMS(keys)[at], ITEMS(list)[at]};
  merge_sort(keyed, keyed + count, count);
  if (count > MAX_INSERTED && own_orders_asked != asked_before) check_order(keyed, count);
  NEED(LENGTH(list) == count, "changed in loop");
  for (size_t at = 0; at < count; at++) ITEMS(list)[at] = keyed[is_reversed ? count - 1 - at : at].item;
  return NONE;
}
