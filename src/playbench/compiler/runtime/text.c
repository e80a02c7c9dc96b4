/* Strings. Each is interned, so equal strings are equal words, and it lasts until the runtime is reset.

   Only what makes new strings all the time is here. Python works out the other methods, and `call_python_pure`
   remembers its answers. */

#define MAX_TEXT_BYTES ((size_t)1 << 28)

Text **texts;

static struct {
  uint32_t count, room;
  uint32_t *index; /* twice `room` places, each 0 or a string's number plus 1 */
  size_t bytes;
  uint32_t *scratch;
  size_t scratch_room;
  V letters[256], numerals[1024];
} strings;

static uint32_t *scratch_for(size_t count) {
  NEED(count < MAX_LENGTH, "memory");
  if (count >= strings.scratch_room) {
    uint32_t *larger = realloc(strings.scratch, 2 * (count + 64) * sizeof(uint32_t));
    NEED(larger, "memory");
    strings.scratch = larger;
    strings.scratch_room = 2 * (count + 64);
  }
  return strings.scratch;
}

static uint32_t place_of_letters(const uint32_t *letters, size_t count) {
  V hash = count;
  for (size_t at = 0; at < count; at++) hash = (hash << 7 | hash >> 57) + hash + letters[at];
  return first_place((I)hash);
}

/* Python hashes a string's bytes, at the narrowest width that holds all its letters. */
static I hash_letters(const uint32_t *letters, size_t count) {
  uint32_t widest = 0;
  for (size_t at = 0; at < count; at++) widest |= letters[at];
  size_t width = widest < 0x100 ? 1 : widest < 0x10000 ? 2 : 4;
  char *bytes = allocate_any(count * width + 1);
  for (size_t at = 0; at < count * width; at++) bytes[at] = (char)(letters[at / width] >> 8 * (at % width));
  I hash = count ? host.hash_bytes(bytes, count * width) : 0;
  return hash == -1 ? -2 : hash;
}

static void index_text(uint32_t number) {
  uint32_t place = place_of_letters(texts[number]->letters, texts[number]->length), mask = 2 * strings.room - 1;
  while (strings.index[place & mask]) place++;
  strings.index[place & mask] = number + 1;
}

static V add_text(const uint32_t *letters, size_t count) {
  if (strings.count == strings.room) {
    strings.room = strings.room ? 2 * strings.room : 1024;
    free(strings.index);
    strings.index = calloc(2 * strings.room, sizeof(uint32_t));
    texts = realloc(texts, strings.room * sizeof(Text *));
    if (!strings.index || !texts) abort();
    for (uint32_t number = 0; number < strings.count; number++) index_text(number);
  }
  size_t bytes = sizeof(Text) + count * sizeof(uint32_t);
  NEED((strings.bytes += bytes + 32) < MAX_TEXT_BYTES, "memory");
  I hash = hash_letters(letters, count);
  Text *text = texts[strings.count] = malloc(bytes);
  NEED(text, "memory");
  text->hash = hash;
  text->order_bits = 0;
  for (size_t at = 0; at < count && at < 8; at++) {
    text->order_bits |= (V)(letters[at] < 255 ? letters[at] : 255) << (56 - 8 * at);
    if (letters[at] >= 255) break;
  }
  text->length = (uint32_t)count;
  memcpy(text->letters, letters, count * sizeof(uint32_t));
  index_text(strings.count);
  return STR(strings.count++);
}

static V intern(const uint32_t *letters, size_t count) {
  uint32_t mask = 2 * strings.room - 1, found;
  for (uint32_t place = place_of_letters(letters, count); strings.count && (found = strings.index[place & mask]);
       place++) {
    Text *text = texts[found - 1];
    if (text->length == count && !memcmp(text->letters, letters, count * sizeof(uint32_t))) return STR(found - 1);
  }
  return add_text(letters, count);
}

static V ascii_text(const char *ascii) {
  size_t count = strlen(ascii);
  uint32_t *letters = scratch_for(count);
  for (size_t at = 0; at < count; at++) letters[at] = (uint32_t)ascii[at];
  return intern(letters, count);
}

COLD static void reset_strings(void) {
  while (strings.count) free(texts[--strings.count]);
  strings.room = strings.bytes = 0;
  memset(strings.letters, 0, sizeof strings.letters);
  memset(strings.numerals, 0, sizeof strings.numerals);
}

static V letter_at(V text, I position) {
  uint32_t letter = TEXT(text)->letters[position];
  if (letter >= 256) return intern(&letter, 1);
  return strings.letters[letter] ? strings.letters[letter] : (strings.letters[letter] = intern(&letter, 1));
}

static V text_slice(V text, Slice slice) {
  Range taken = slice_positions(slice, TEXT(text)->length);
  uint32_t *letters = scratch_for(taken.length);
  for (I at = 0; at < taken.length; at++) letters[at] = TEXT(text)->letters[taken.start + at * taken.step];
  return intern(letters, taken.length);
}

static V join_texts(V separator, size_t count, const V *parts) {
  size_t filled = 0;
  for (size_t at = 0; at + 1 < 2 * count; at++) {
    V part = at % 2 ? separator : unwrapped(parts[at / 2]);
    NEED(IS_STR(part), "error");
    Text *text = TEXT(part);
    uint32_t *letters = scratch_for(filled + text->length);
    for (uint32_t letter = 0; letter < text->length; letter++) letters[filled++] = text->letters[letter];
  }
  return intern(scratch_for(filled), filled);
}

V concatenate(int count, const V *parts) { return join_texts(EMPTY_STR, count, parts); }

V str_join(V separator, V parts) {
  parts = to_sequence(parts);
  return join_texts(separator, LENGTH(parts), ITEMS(parts));
}

static int matches_at(Text *text, Text *part, I position) {
  if (position < 0 || position + part->length > text->length) return 0;
  for (uint32_t at = 0; at < part->length; at++)
    if (text->letters[position + at] != part->letters[at]) return 0;
  return 1;
}

static int text_contains(Text *text, Text *part) {
  for (I position = 0; position + part->length <= text->length; position++)
    if (matches_at(text, part, position)) return 1;
  return 0;
}

V str_starts_with(V text, V prefix) { return BOOL(matches_at(TEXT(text), TEXT(prefix), 0)); }

V str_ends_with(V text, V suffix) {
  return BOOL(matches_at(TEXT(text), TEXT(suffix), (I)TEXT(text)->length - TEXT(suffix)->length));
}

static int compare_texts(Text *a, Text *b) {
  if (a->order_bits != b->order_bits) return a->order_bits < b->order_bits ? -1 : 1;
  for (uint32_t at = 0; a != b && at < a->length && at < b->length; at++)
    if (a->letters[at] != b->letters[at]) return a->letters[at] < b->letters[at] ? -1 : 1;
  return (a->length > b->length) - (a->length < b->length);
}

/* Values as text. */

static V numeral(I number) {
  V *known = number >= 0 && number < 1024 ? &strings.numerals[number] : &(V){0};
  if (*known) return *known;
  uint32_t digits[20], *first = digits + 20;
  for (I rest = number < 0 ? -number : number; rest || first == digits + 20; rest /= 10) *--first = '0' + rest % 10;
  if (number < 0) *--first = '-';
  return *known = intern(first, digits + 20 - first);
}

static V container_repr(V v, const char *opening, const char *closing) {
  V parts = new_list();
  enter(1);
  FOR_EACH(item, v) {
    V text = to_repr(item);
    list_append(parts, IS_DICT(v) ? concatenate(3, ARRAY(text, ascii_text(": "), to_repr(dict_find(v, item)))) : text);
  }
  depth--;
  return concatenate(3, ARRAY(ascii_text(opening), str_join(ascii_text(", "), parts), ascii_text(closing)));
}

static V text_by_method(V method, int count, V *arguments) {
  V text = unwrapped(call(method, count, arguments));
  NEED(IS_STR(text), "error");
  return text;
}

V to_repr(V v) {
  if (IS_SMALL(v)) return numeral(UNTAG(v));
  V method = type_of(v)->special[SPECIAL_repr];
  if (method) return text_by_method(method, 1, &v);
  if (IS_LIST(v)) return container_repr(v, "[", "]");
  if (IS_TUPLE(v)) return container_repr(v, "(", LENGTH(v) == 1 ? ",)" : ")");
  if (TAG(v) == TAG_DICT || (TAG(v) == TAG_SET && AS(Set, v)->length)) return container_repr(v, "{", "}");
  if (IS_INSTANCE(v) && !(type_of(v)->flags & TYPE_ENUM))
    return concatenate(3, ARRAY(PURE("default_repr", class_of(v)), numeral((I)(v >> 16)), ascii_text(">")));
  return operate_in_python("repr", 1, &v);
}

V to_str(V v) {
  if (IS_STR(v)) return v;
  V method = type_of(v)->special[SPECIAL_str];
  if (method) return text_by_method(method, 1, &v);
  return IS_FOREIGN(v) || type_of(v)->flags & TYPE_ENUM ? operate_in_python("str", 1, &v) : to_repr(v);
}

V format_value(V v, V specification) {
  Type *type = type_of(v);
  if (type->special[SPECIAL_format]) return text_by_method(type->special[SPECIAL_format], 2, ARRAY(v, specification));
  if (specification == EMPTY_STR && !IS_FOREIGN(v) && !(type->flags & TYPE_ENUM)) return to_str(v);
  return operate_in_python("format", 2, ARRAY(v, specification));
}
