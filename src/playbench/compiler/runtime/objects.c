/* Classes, attributes and calls, wherever the translator could not tell which is meant. */

Type types[MAX_TYPES];

enum { MEMBER_KIND, MEMBER_VALUE_OR_GETTER, MEMBER_SETTER };

V class_of(V v) {
  NEED(TAG(v) != TAG_ITERATOR && TAG(v) != TAG_GENERATOR, "untranslated:the class of an iterator");
  return IS_FOREIGN(v) || TAG(v) == TAG_CLASS ? operate_in_python("type", 1, &v) : type_of(v)->class_value;
}

int is_instance_slow(V v, V classes) {
  return (IS_FOREIGN(v) ? PYTHON("isinstance", v, classes) : PURE("issubclass", class_of(v), classes)) == TRUE;
}

int is_exactly(V foreign, V classes) { return PYTHON("is_exactly", foreign, classes) == TRUE; }

V is_callable(V v) {
  if (IS_FOREIGN(v)) return PYTHON("callable", v);
  return BOOL(TAG(v) == TAG_FUNCTION || TAG(v) == TAG_METHOD || TAG(v) == TAG_CLASS ||
              type_of(v)->special[SPECIAL_call]);
}

V blank_instance(V class_value) {
  int tag = (int)AS(Class, class_value)->tag;
  NEED(tag, "untranslated");
  return BOX(duplicate(types[tag >> 6].blank, types[tag >> 6].words * sizeof(V)), tag);
}

V to_exception(V v) {
  if (TAG(v) == TAG_CLASS) v = call_slow(v, 0, &v, 0);
  NEED(PURE("is_exception", class_of(v)) == TRUE, "error");
  return v;
}

/* Attributes. */

static V new_method(V function, V self) {
  return BOX(duplicate(&(Method){function, self}, sizeof(Method)), TAG_METHOD);
}

static V *extra_of(V v) {
  Type *type = type_of(v);
  return type->first_slot >= 0 ? &SLOT(v, type->first_slot + SLOT_EXTRA) : 0;
}

static int is_left_to_python(V v) { return IS_FOREIGN(v) || TAG(v) == TAG_CLASS || !type_of(v)->members; }

/* 0 if neither the instance nor its class has it. */
static V find_attribute(V v, V name) {
  Type *type = type_of(v);
  V slot = dict_find(type->slots, name), *extra = extra_of(v), value;
  if (slot && (value = SLOT(v, UNTAG(slot)))) return value;
  if (extra && *extra && (value = dict_find(*extra, name))) return value;
  V member = dict_find(type->members, name);
  if (!member) return 0;
  value = ITEMS(member)[MEMBER_VALUE_OR_GETTER];
  switch (UNTAG(ITEMS(member)[MEMBER_KIND])) {
  case MEMBER_METHOD: return new_method(value, v);
  case MEMBER_PROPERTY: return CALL(value, v);
  case MEMBER_VALUE: return value;
  default: NEED(is_constant(v), "untranslated"); return PURE("getattr", v, name);
  }
}

V get_attribute(V v, V name) {
  name = unwrapped(name);
  if (is_left_to_python(v)) return operate_in_python("getattr", 2, ARRAY(v, name));
  V value = find_attribute(v, name), fallback = type_of(v)->special[SPECIAL_getattr];
  if (!value && !fallback) throw_error(ATTRIBUTE_ERROR);
  return value ? value : CALL(fallback, v, name);
}

/* For a lookup that the translator took to be an error. */
void lacks_attribute(V v, V name) {
  if (!is_left_to_python(v) && has_attribute(v, name) == FALSE) throw_error(ATTRIBUTE_ERROR);
  bail("untranslated:an attribute");
}

/* Looking up may run the designer's code, which may raise AttributeError. */
COLD static V get_attribute_guarded(V v, V name, V otherwise) {
  Handler attempt;
  push_handler(&attempt);
  if (SET_JUMP(attempt.jump)) {
    if (PURE("lacks_attribute", class_of(exception)) == TRUE) return otherwise;
    throw(exception);
  }
  V value = get_attribute(v, name);
  handler = attempt.outer;
  return value;
}

V get_attribute_or(V v, V name, V otherwise) {
  if (is_left_to_python(v)) return has_attribute(v, name) == TRUE ? get_attribute(v, name) : otherwise;
  V member = dict_find(type_of(v)->members, name = unwrapped(name));
  if (type_of(v)->special[SPECIAL_getattr] || (member && ITEMS(member)[MEMBER_KIND] == INT(MEMBER_PROPERTY)))
    return get_attribute_guarded(v, name, otherwise);
  V value = find_attribute(v, name);
  return value ? value : otherwise;
}

V has_attribute(V v, V name) {
  if (is_left_to_python(v)) return operate_in_python("hasattr", 2, ARRAY(v, name));
  V member = dict_find(type_of(v)->members, name = unwrapped(name));
  if (type_of(v)->flags & TYPE_STAND_IN) return PURE("hasattr", class_of(v), name);
  return BOOL((member && ITEMS(member)[MEMBER_KIND] != INT(MEMBER_PROPERTY)) || get_attribute_or(v, name, 0));
}

/* `object.__setattr__`, which also changes a frozen instance. */
V force_attribute(V v, V name, V value) {
  if (IS_FOREIGN(v)) return PYTHON("setattr", v, name, value);
  Type *type = type_of(v);
  NEED(type->first_slot >= 0, TAG(v) == TAG_CLASS || TAG(v) == TAG_FUNCTION ? "shared state" : "error");
  V slot = dict_find(type->slots, name = unwrapped(name));
  if (slot) return SLOT(v, UNTAG(slot)) = value, NONE;
  V member = dict_find(type->members, name), *extra = extra_of(v);
  if (member) {
    NEED(ITEMS(member)[MEMBER_SETTER] != NONE, "hidden member");
    return CALL(ITEMS(member)[MEMBER_SETTER], v, value);
  }
  NEED(IS_STR(name) && PURE("takes_any_attribute", type->class_value) == TRUE, "error");
  if (!*extra) *extra = new_dict();
  return dict_store(*extra, name, value);
}

V set_attribute(V v, V name, V value) {
  NEED(!(type_of(v)->flags & TYPE_FROZEN), "error");
  return force_attribute(v, name, value);
}

/* The names of the attributes that are, or may be, set on an instance. */
V attribute_names(V v) {
  V names = to_list(type_of(v)->slots), *extra = extra_of(v);
  if (extra && *extra) list_extend(names, *extra);
  return names;
}

/* The name and the value of each attribute that an instance has, or that its class gives it to start with. */
V attribute_items(V v) {
  NEED(!is_left_to_python(v), "vars");
  Dict *slots = AS(Dict, type_of(v)->slots);
  V items = new_sequence(TAG_LIST, 0, slots->length), *extra = extra_of(v);
  FOR_ENTRIES(entry, slots) {
    V value = SLOT(v, UNTAG(entry->value));
    if (value) list_append(items, sequence_of(TAG_TUPLE, 2, ARRAY(entry->key, value)));
  }
  if (extra && *extra) list_extend(items, dict_items(*extra));
  return items;
}

/* Uncovers the class's value, if there is one. It does not mind if the attribute is not set. */
V delete_attribute(V v, V name) {
  V slot = dict_find(type_of(v)->slots, name), *extra = extra_of(v);
  if (slot) SLOT(v, UNTAG(slot)) = type_of(v)->blank[UNTAG(slot)];
  else if (extra && *extra) dict_pop(*extra, name, NONE);
  return NONE;
}

/* Whether a value is likely to lead to no game, and so can be handed to Python. */
int is_plain_data(V v) {
  if (IS_SEQUENCE(v) && LENGTH(v)) v = ITEMS(v)[0];
  return !IS_INSTANCE(v) || type_of(v)->flags & (TYPE_FROZEN | TYPE_ENUM);
}

/* `vars` of a record or a foreign object. No other instance keeps its attributes in a dict. */
V instance_dict(V v) {
  NEED(IS_FOREIGN(v) || IS_RECORD(v), "vars");
  return IS_FOREIGN(v) ? PYTHON("vars", v) : SLOT(v, SLOT_EXTRA);
}

V fill_record(V record, V fields, V hash) {
  SLOT(record, SLOT_EXTRA) = fields;
  SLOT(record, SLOT_HASH) = box_wide(wide_of(hash));
  FOR_ENTRIES(entry, AS(Dict, fields)) {
    V slot = dict_find(type_of(record)->slots, entry->key);
    if (slot) SLOT(record, UNTAG(slot)) = entry->value;
  }
  return NONE;
}

/* Functions and calls. `keywords` is a dict, or 0 for none. */

V new_cell(V value) {
  V *cell = allocate(sizeof(V));
  *cell = value;
  return BOX(cell, TAG_CELL);
}

V new_function(const Code *code, V defaults, V keyword_defaults, const V *cells) {
  Function *function = allocate_any(sizeof(Function) + code->cells * sizeof(V));
  *function = (Function){code, defaults, keyword_defaults};
  copy_items(function->cells, cells, code->cells);
  return BOX(function, TAG_FUNCTION);
}

/* The entry of a function takes its named parameters, and then its `*args` and its `**kwargs`. */
static V bind_and_call(V callee, V self, int count, const V *arguments, V keywords) {
  Function *function = AS(Function, callee);
  const Code *code = function->code;
  int named = code->positional + code->keyword_only, given = 0, taken = 0;
  V bound[MAX_ARGUMENTS], rest = code->has_args ? empty_sequence(TAG_TUPLE, 0, count + 1) : 0;
  for (int at = self ? -1 : 0; at < count; at++) {
    V argument = at < 0 ? self : arguments[at];
    NEED(given < code->positional || rest, "error");
    if (given < code->positional) bound[given++] = argument;
    else list_append(rest, argument);
  }
  V others = !code->has_kwargs ? 0 : keywords ? dict_copy(keywords) : new_bare_dict();
  for (int at = given; at < named; at++) {
    V name = ITEMS(constants[code->names])[at], value = 0;
    if (keywords && at >= code->positional_only && (value = dict_find(keywords, name))) {
      taken++;
      if (others) dict_pop(others, name, 0);
    } else if (at >= code->positional) {
      value = function->keyword_defaults ? dict_find(function->keyword_defaults, name) : 0;
    } else if (function->defaults && code->positional - at <= (int)LENGTH(function->defaults)) {
      value = ITEMS(function->defaults)[LENGTH(function->defaults) - (code->positional - at)];
    }
    bound[at] = assigned(value);
  }
  NEED(!keywords || others || taken == (int)AS(Dict, keywords)->length, "error");
  for (int at = code->positional_only; keywords && others && at < given; at++)
    NEED(!dict_find(others, ITEMS(constants[code->names])[at]), "error");
  if (rest) bound[named++] = rest;
  bound[named] = others;
  return code->entry(callee, bound);
}

/* An operation on a few operands, followed by the arguments of a call. */
static V call_in_python(const char *operation, int is_pure, int first, const V *operands, int count,
                        const V *arguments) {
  V few[16], *all = first + count <= 16 ? few : allocate_any((first + count) * sizeof(V));
  copy_items(all, operands, first);
  copy_items(all + first, arguments, count);
  return (is_pure ? call_python_pure : call_python)(operation, first + count, all);
}

static V as_pairs(V keywords) { return keywords ? to_tuple(dict_items(keywords)) : NONE; }

static V call_foreign(V callee, int count, const V *arguments, V keywords) {
  const char *operation = keywords ? "call_with_keywords" : "call";
  return call_in_python(operation, callee & FOREIGN_PURE, keywords ? 2 : 1, ARRAY(callee, as_pairs(keywords)), count,
                        arguments);
}

static V call_with_self(V callee, V self, int count, const V *arguments, V keywords) {
  if (TAG(callee) == TAG_FUNCTION && AS(Function, callee)->code->arity == count + 1 && !keywords) {
    V all[MAX_ARGUMENTS];
    all[0] = self;
    copy_items(all + 1, arguments, count);
    return AS(Function, callee)->code->entry(callee, all);
  }
  if (TAG(callee) == TAG_FUNCTION) return bind_and_call(callee, self, count, arguments, keywords);
  V all = sequence_from(TAG_LIST, arguments, count);
  list_insert(all, INT(0), self);
  return call_slow(callee, count + 1, ITEMS(all), keywords);
}

V call_slow(V callee, int count, const V *arguments, V keywords) {
  switch (TAG(callee)) {
  case TAG_FUNCTION: return bind_and_call(callee, 0, count, arguments, keywords);
  case TAG_METHOD:
    return call_with_self(AS(Method, callee)->function, AS(Method, callee)->self, count, arguments, keywords);
  case TAG_FOREIGN: return call_foreign(callee, count, arguments, keywords);
  case TAG_CLASS: {
    Class *class = AS(Class, callee);
    if (!class->construct) return call_foreign(class->foreign, count, arguments, keywords);
    V made =
        class->construct == NONE ? blank_instance(callee) : call_slow(class->construct, count, arguments, keywords);
    if (class->initialise && type_of(made)->tag == (int)class->tag)
      NEED(call_with_self(class->initialise, made, count, arguments, keywords) == NONE, "error");
    else NEED(class->construct != NONE || !(count || keywords), "error");
    return made;
  }
  default: return call_with_self(assigned(type_of(callee)->special[SPECIAL_call]), callee, count, arguments, keywords);
  }
}

V call_unpacked(V callee, V arguments, V keywords) {
  int count = (int)LENGTH(arguments);
  if (!keywords || !AS(Dict, keywords)->length) return call(callee, count, ITEMS(arguments));
  return call_slow(callee, count, ITEMS(arguments), keywords);
}

V call_method(V v, V name, int count, const V *arguments, V keywords) {
  V member = is_left_to_python(v) ? 0 : dict_find(type_of(v)->members, name);
  int is_pythons = member && ITEMS(member)[MEMBER_KIND] == INT(MEMBER_UNTRANSLATED) && !IS_INSTANCE(unwrapped(v));
  /* If there is no such method, Python would not have worked out the arguments. */
  if (!is_pythons && !IS_FOREIGN(v))
    return call_slow(assigned(get_attribute_or(v, name, 0)), count, arguments, keywords);
  return call_in_python("call_method", is_constant(v), 3, ARRAY(v, name, as_pairs(keywords)), count, arguments);
}
