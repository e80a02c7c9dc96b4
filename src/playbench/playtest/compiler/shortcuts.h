/* Inline answers to the calls into Python that rules make most: small whole numbers, words, and lists of them.
 *
 * `build_script.py` includes this between mypyc's runtime and the C that it generates. Each function settles the
 * commonest case, exactly as the call that it stands in for would, and makes that call in every other.
 */

#ifndef Py_GIL_DISABLED

#ifdef __GNUC__
#define SHORTCUT static inline __attribute__((always_inline))
#else
#define SHORTCUT static inline
#endif

/* Failing. A game that fails is played again plain to find the line, so a traceback would only slow the build. */

static CPy_NOINLINE CPy_COLD void lacking(const char *message) {
    PyErr_SetString(PyExc_AttributeError, message);
}

#define CPy_AddTraceback(file, function, line, globals) ((void)0)
#define CPy_TypeErrorTraceback(file, function, line, globals, expected, found) CPy_TypeError(expected, found)
#define CPy_AttributeError(file, function, owner, name, line, globals) \
    lacking("attribute '" name "' of '" owner "' undefined")

/* Whole numbers. */

#define LOWEST_KEPT (-256)
#define NUMBERS_KEPT 1280
static PyObject *kept_numbers[NUMBERS_KEPT];

SHORTCUT int is_small(PyObject *thing) {
    return PyLong_CheckExact(thing) && (size_t)(CPY_LONG_SIZE_SIGNED((PyLongObject *)thing) + 1) < 3;
}

SHORTCUT int64_t value_of(PyObject *small_number) {
    PyLongObject *number = (PyLongObject *)small_number;
    return (int64_t)CPY_LONG_SIZE_SIGNED(number) * (int64_t)CPY_LONG_DIGIT(number, 0);
}

static CPy_NOINLINE PyObject *new_number(int64_t value) {
    PyObject *number = PyLong_FromLongLong(value);
    if (number == NULL) CPyError_OutOfMemory();
    if ((uint64_t)(value - LOWEST_KEPT) < NUMBERS_KEPT) kept_numbers[value - LOWEST_KEPT] = Py_NewRef(number);
    return number;
}

SHORTCUT PyObject *number_of(int64_t value) {
    uint64_t place = (uint64_t)(value - LOWEST_KEPT);
    return likely(place < NUMBERS_KEPT && kept_numbers[place]) ? Py_NewRef(kept_numbers[place]) : new_number(value);
}

static inline PyObject *boxed(CPyTagged number) {
    if (unlikely(CPyTagged_CheckLong(number))) return CPyTagged_StealAsObject(number);
    return number_of(CPyTagged_ShortAsSsize_t(number));
}

#define ARITHMETIC(name, sign) \
    static PyObject *quick_##name(PyObject *one, PyObject *other) { \
        if (is_small(one) && is_small(other)) return number_of(value_of(one) sign value_of(other)); \
        return PyNumber_##name(one, other); \
    }

ARITHMETIC(Add, +)
ARITHMETIC(Subtract, -)
ARITHMETIC(Multiply, *)
ARITHMETIC(InPlaceAdd, +)
ARITHMETIC(InPlaceSubtract, -)

static inline double as_float(CPyTagged number) {
    return likely(CPyTagged_CheckShort(number)) ? CPyTagged_ShortAsSsize_t(number) : CPyFloat_FromTagged(number);
}

#define CPyFloat_FromTagged as_float
#define CPyTagged_StealAsObject boxed
#define PyNumber_Add quick_Add
#define PyNumber_Subtract quick_Subtract
#define PyNumber_Multiply quick_Multiply
#define PyNumber_InPlaceAdd quick_InPlaceAdd
#define PyNumber_InPlaceSubtract quick_InPlaceSubtract

/* Comparing. */

static PyObject *compared(PyObject *one, PyObject *other, int how) {
    if (is_small(one) && is_small(other)) Py_RETURN_RICHCOMPARE(value_of(one), value_of(other), how);
    return PyObject_RichCompare(one, other, how);
}

static inline int is_true(PyObject *thing) {
    return thing == Py_True ? 1 : thing == Py_False ? 0 : PyObject_IsTrue(thing);
}

SHORTCUT int is_interned(PyObject *thing) {
    return PyUnicode_CheckExact(thing) && PyUnicode_CHECK_INTERNED(thing);
}

#define ABSENT (-1)
#define UNSURE (-2)

/* Where `wanted` is in a list, as far as that can be told without running anyone's `__eq__`. */
SHORTCUT Py_ssize_t place_in(PyObject *list, PyObject *wanted) {
    if (!PyList_CheckExact(list)) return UNSURE;
    PyObject **items = ((PyListObject *)list)->ob_item;
    Py_ssize_t count = PyList_GET_SIZE(list);
    if (is_small(wanted)) {
        int64_t value = value_of(wanted);
        for (Py_ssize_t at = 0; at < count; at++) {
            if (!is_small(items[at])) return UNSURE;
            if (value_of(items[at]) == value) return at;
        }
        return ABSENT;
    }
    for (Py_ssize_t at = 0; at < count; at++) {
        if (items[at] == wanted) return at;
        if (!is_interned(items[at]) || !is_interned(wanted)) return UNSURE;
    }
    return ABSENT;
}

static int contains(PyObject *things, PyObject *wanted) {
    Py_ssize_t place = place_in(things, wanted);
    return place == UNSURE ? PySequence_Contains(things, wanted) : place != ABSENT;
}

static int is_subclass(PyTypeObject *kind, PyTypeObject *base) {
    return kind->tp_base == base || PyType_IsSubtype(kind, base);
}

#define PyObject_RichCompare compared
#define PyObject_IsTrue is_true
#define PySequence_Contains contains
#undef PyObject_TypeCheck
#define PyObject_TypeCheck(thing, base) is_subclass(Py_TYPE(thing), base)

/* Lists. A tagged position that is negative or huge fails the one unsigned test. */

SHORTCUT int is_within(PyObject *list, CPyTagged position) {
    return likely(CPyTagged_CheckShort(position) && position >> 1 < (size_t)Py_SIZE(list));
}

SHORTCUT PyObject *item_borrowed(PyObject *list, CPyTagged position) {
    if (is_within(list, position)) return ((PyListObject *)list)->ob_item[position >> 1];
    return CPyList_GetItemBorrow(list, position);
}

SHORTCUT PyObject *item_at(PyObject *list, CPyTagged position) {
    if (is_within(list, position)) return Py_NewRef(((PyListObject *)list)->ob_item[position >> 1]);
    return CPyList_GetItem(list, position);
}

SHORTCUT PyObject *item_at_constant(PyObject *list, CPyTagged position) {
    size_t place = CPyTagged_ShortAsSsize_t(position) + (CPyTagged_IsNegative(position) ? Py_SIZE(list) : 0);
    if (likely(place < (size_t)Py_SIZE(list))) return Py_NewRef(((PyListObject *)list)->ob_item[place]);
    return CPyList_GetItemShort(list, position);
}

static inline bool item_set(PyObject *list, CPyTagged position, PyObject *item) {
    if (!is_within(list, position)) return CPyList_SetItem(list, position, item);
    Py_SETREF(((PyListObject *)list)->ob_item[position >> 1], item);
    return true;
}

static inline int appended(PyObject *list, PyObject *item) {
    Py_ssize_t count = Py_SIZE(list);
    if (unlikely(count >= ((PyListObject *)list)->allocated)) return PyList_Append(list, item);
    ((PyListObject *)list)->ob_item[count] = Py_NewRef(item);
    Py_SET_SIZE(list, count + 1);
    return 0;
}

static inline PyObject *popped(PyObject *list) {
    Py_ssize_t count = Py_SIZE(list);
    if (unlikely(count == 0)) return CPyList_PopLast(list);
    Py_SET_SIZE(list, count - 1);
    return ((PyListObject *)list)->ob_item[count - 1];
}

static int removed(PyObject *list, PyObject *unwanted) {
    Py_ssize_t place = place_in(list, unwanted);
    if (place < 0) return CPyList_Remove(list, unwanted);
    PyObject **items = ((PyListObject *)list)->ob_item, *item = items[place];
    Py_SET_SIZE(list, Py_SIZE(list) - 1);
    memmove(items + place, items + place + 1, (Py_SIZE(list) - place) * sizeof *items);
    Py_DECREF(item);
    return 0;
}

#define CPyList_GetItem item_at
#define CPyList_GetItemShort item_at_constant
#define CPyList_SetItem item_set
#define CPyList_GetItemBorrow item_borrowed
#define PyList_Append appended
#define CPyList_PopLast popped
#define CPyList_Remove removed

/* Freeing. Python's guard against too deep a recursion is asked for only once it is deep. */

#if defined(Py_TRASHCAN_BEGIN_CONDITION) && PY_VERSION_HEX < 0x030d0000
static int freeing;
#undef CPy_TRASHCAN_BEGIN
#undef CPy_TRASHCAN_END
#define CPy_TRASHCAN_BEGIN(thing, how) \
    freeing++; \
    Py_TRASHCAN_BEGIN_CONDITION(thing, freeing > 20 && Py_TYPE(thing)->tp_dealloc == (destructor)how)
#define CPy_TRASHCAN_END(thing) Py_TRASHCAN_END freeing--;
#endif

/* Calling a compiled function that was passed as a value, as a strategy is. */

typedef PyObject *(*Compiled)(PyObject *, PyObject *const *, Py_ssize_t, PyObject *);

static PyObject *called(PyObject *function, PyObject *const *arguments, size_t count, PyObject *names) {
    if (!Py_IS_TYPE(function, &PyCFunction_Type) || PyCFunction_GET_FLAGS(function) != (METH_FASTCALL | METH_KEYWORDS))
        return PyObject_Vectorcall(function, arguments, count, names);
    Compiled code = (Compiled)(void (*)(void))PyCFunction_GET_FUNCTION(function);
    return code(PyCFunction_GET_SELF(function), arguments, PyVectorcall_NARGS(count), names);
}

SHORTCUT int unpacked(PyObject *const *arguments, size_t given, PyObject **places[], size_t count) {
    if (given != count) return 0;
    for (size_t at = 0; at < count; at++) *places[at] = arguments[at];
    return 1;
}

#define PyObject_Vectorcall called
#define CPyArg_ParseStackAndKeywordsSimple(arguments, given, names, parser, ...) \
    ((!names && unpacked(arguments, given, (PyObject **[]){__VA_ARGS__}, \
                         sizeof((PyObject **[]){__VA_ARGS__}) / sizeof(PyObject **))) \
     || (CPyArg_ParseStackAndKeywordsSimple)(arguments, given, names, parser, __VA_ARGS__))

#endif
