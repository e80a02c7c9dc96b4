/* Arithmetic beyond small ints: floats, ints of up to 128 bits, and the generator of luck.

   A result that would be larger, or not a number, makes the game bail out. */

typedef __int128 Wide;

#define MAX_EXACT_INT ((I)1 << 53)
#define HASH_MODULUS (((V)1 << 61) - 1)

enum { MATH_POW };

V box_float(double number) {
  NEED(number == number, "nan");
  double *box = allocate(sizeof(double));
  *box = number;
  return BOX(box, TAG_FLOAT);
}

V box_wide(Wide number) {
  Wide *box = allocate(sizeof(Wide));
  *box = number;
  return BOX(box, TAG_INT);
}

static V new_int(Wide number) { return number == UNTAG(INT(number)) ? INT(number) : box_wide(number); }

INLINE int is_int(V v) { return IS_EXACT_INT(v) || TAG(v) == TAG_BOOL; }
INLINE int is_number(V v) { return v & 3 || TAG(v) == TAG_BOOL || TAG(v) == TAG_INT || TAG(v) == TAG_FLOAT; }
INLINE Wide wide_of(V v) { return IS_SMALL(v) ? UNTAG(v) : TAG(v) == TAG_BOOL ? v == TRUE : *AS(Wide, v); }
INLINE int is_finite(double number) { return number - number == 0; }

/* The C compiler would call its support library for these two, which `ziglang` takes a long time to build. */

static double wide_to_double(Wide number) {
  if (number == (I)number) return (double)(I)number;
  unsigned __int128 size = number < 0 ? -(unsigned __int128)number : (unsigned __int128)number;
  double scale = number < 0 ? -1 : 1;
  for (; size >> 62; scale *= 2) size = size >> 1 | (size & 1); /* the last bit tells whether any was lost */
  return scale * (double)(I)size;
}

/* It rounds towards zero. */
static Wide wide_quotient(Wide x, Wide y) {
  unsigned __int128 rest = x < 0 ? -(unsigned __int128)x : (unsigned __int128)x, quotient = 0;
  unsigned __int128 divisor = y < 0 ? -(unsigned __int128)y : (unsigned __int128)y;
  if (!((rest | divisor) >> 64)) quotient = (V)rest / (V)divisor;
  else
    for (int bit = 127; bit >= 0; bit--)
      if (rest >> bit >= divisor) rest -= divisor << bit, quotient |= (unsigned __int128)1 << bit;
  return (Wide)((x < 0) != (y < 0) ? -quotient : quotient);
}

/* Whether a float can hold the number without rounding. */
static int fits_float(V v) {
  return IS_FLOAT(v) || (wide_of(v) <= MAX_EXACT_INT && wide_of(v) >= -MAX_EXACT_INT);
}

INLINE double double_of(V v) {
  return IS_INLINE_FLOAT(v) ? inline_float(v) : IS_SMALL(v) ? (double)UNTAG(v) : float_slow(v);
}

double float_slow(V v) {
  v = unwrapped(v);
  if (is_int(v)) return wide_to_double(wide_of(v));
  if (!IS_FLOAT(v)) {
    NEED(!IS_STR(v), "error");
    v = to_float(v);
  }
  return IS_INLINE_FLOAT(v) ? inline_float(v) : *AS(double, v);
}

I index_slow(V v) {
  V method = type_of(v)->special[SPECIAL_index];
  v = IS_FOREIGN(v) ? PYTHON("index", v) : method ? CALL(method, v) : unwrapped(v);
  NEED(is_int(v), "error");
  NEED(wide_of(v) == UNTAG(INT(wide_of(v))), "big number");
  return (I)wide_of(v);
}

static Wide checked_product(Wide x, Wide y) {
  Wide product;
  if (x == (I)x && y == (I)y) return x * y;
  NEED(!__builtin_mul_overflow(x, y, &product), "big number");
  return product;
}

/* These three return 0 where Python must work it out. */

/* Rules tend to ask for the same few powers, so the latest are remembered. */
static V float_power(double x, double y) {
  static struct { double base, exponent, power; } latest[512];
  union { double number; V bits; } base = {x}, exponent = {y};
  __typeof__(*latest) *known = &latest[(base.bits ^ exponent.bits >> 7) * 0x9E3779B97F4A7C15ull >> 55];
  if (known->base != x || known->exponent != y || !x)
    known->base = x, known->exponent = y, known->power = ((double (*)(double, double))host.math[MATH_POW])(x, y);
  return is_finite(x) && is_finite(y) && is_finite(known->power) ? new_float(known->power) : 0;
}

static V operate_on_floats(enum Special operator, double x, double y) {
  if (!y && operator >= SPECIAL_truediv && operator <= SPECIAL_mod) throw_error(ZERO_DIVISION_ERROR);
  switch (operator) {
  case SPECIAL_add: return new_float(x + y);
  case SPECIAL_sub: return new_float(x - y);
  case SPECIAL_mul: return new_float(x * y);
  case SPECIAL_truediv: return new_float(x / y);
  case SPECIAL_mod: return x > 0 && y > 0 ? new_float(__builtin_fmod(x, y)) : 0;
  case SPECIAL_floordiv:
    return x > 0 && y > 0 && x / y < 1e9 ? new_float(__builtin_rint((x - __builtin_fmod(x, y)) / y)) : 0;
  case SPECIAL_pow: return float_power(x, y);
  default: return 0;
  }
}

static V operate_on_ints(enum Special operator, V a, V b) {
  Wide x = wide_of(a), y = wide_of(b), result = 1;
  int are_bools = TAG(a) == TAG_BOOL && TAG(b) == TAG_BOOL;
  switch (operator) {
  case SPECIAL_add: NEED(!__builtin_add_overflow(x, y, &result), "big number"); break;
  case SPECIAL_sub: NEED(!__builtin_sub_overflow(x, y, &result), "big number"); break;
  case SPECIAL_mul: result = checked_product(x, y); break;
  case SPECIAL_truediv: return fits_float(a) && fits_float(b) ? operate_on_floats(operator, (I)x, (I)y) : 0;
  case SPECIAL_floordiv:
  case SPECIAL_mod: {
    if (!y) throw_error(ZERO_DIVISION_ERROR);
    if (y == -1) return operator == SPECIAL_mod ? INT(0) : operate_on_ints(SPECIAL_sub, INT(0), a);
    Wide quotient = IS_SMALL(a & b) ? (I)x / (I)y : wide_quotient(x, y), remainder = x - quotient * y;
    if (remainder && (remainder ^ y) < 0) quotient--, remainder += y;
    result = operator == SPECIAL_mod ? remainder : quotient;
    break;
  }
  case SPECIAL_pow:
    if (y < 0) return operate_on_floats(operator, wide_to_double(x), wide_to_double(y));
    for (; y; y >>= 1) {
      if (y & 1) result = checked_product(result, x);
      if (y > 1) x = checked_product(x, x);
    }
    break;
  case SPECIAL_and: return are_bools ? a & b : new_int(x & y);
  case SPECIAL_or: return are_bools ? a | b : new_int(x | y);
  case SPECIAL_xor: return are_bools ? BOOL(a != b) : new_int(x ^ y);
  case SPECIAL_lshift:
    if (y < 0) return 0;
    NEED(y < 127 && (result = (Wide)((unsigned __int128)x << y)) >> y == x, "big number");
    break;
  case SPECIAL_rshift: return y < 0 ? 0 : new_int(x >> (y > 127 ? 127 : y));
  default: return 0;
  }
  return new_int(result);
}

INLINE V operate(enum Special operator, V a, V b, int in_place) {
  int are_exact_ints = IS_EXACT_AS_FLOAT(a) && IS_EXACT_AS_FLOAT(b);
  int is_for_floats = operator <= SPECIAL_truediv || operator == SPECIAL_pow;
  if (is_for_floats && a & 3 && b & 3 && (!IS_SMALL(a & b) || (operator == SPECIAL_truediv && are_exact_ints))) {
    double x = AS_DOUBLE(a), y = AS_DOUBLE(b);
    if (operator == SPECIAL_add) return new_float(x + y);
    if (operator == SPECIAL_sub) return new_float(x - y);
    if (operator == SPECIAL_mul) return new_float(x * y);
    if (operator == SPECIAL_truediv && y) return new_float(x / y);
    V power = operator == SPECIAL_pow ? float_power(x, y) : 0;
    if (power) return power;
  }
  if ((operator == SPECIAL_mod || operator == SPECIAL_floordiv) && IS_SMALL(a & b) && (I)b > 1) {
    I quotient = UNTAG(a) / UNTAG(b), remainder = UNTAG(a) % UNTAG(b);
    return operator == SPECIAL_mod ? INT(remainder + (remainder < 0 ? UNTAG(b) : 0)) : INT(quotient - (remainder < 0));
  }
  if (operator == SPECIAL_add && TAG(a) == TAG_LIST && (TAG(b) == TAG_LIST || (in_place && TAG(b) == TAG_TUPLE)))
    return in_place ? list_extend(a, b), a : join_sequences(a, b);
  return apply_operator(operator, a, b, in_place);
}

#define X(name) \
  V name##_slow(V a, V b) { return operate(SPECIAL_##name, a, b, 0); } \
  V i##name##_slow(V a, V b) { return operate(SPECIAL_##name, a, b, 1); }
OPERATORS(X)
#undef X

/* -1, 0 or 1. */
static int compare_numbers(V a, V b) {
  if (is_int(a) && is_int(b)) return (wide_of(a) > wide_of(b)) - (wide_of(a) < wide_of(b));
  double x = double_of(a), y = double_of(b);
  if (x == y && !(fits_float(a) && fits_float(b))) return (PURE("gt", a, b) == TRUE) - (PURE("lt", a, b) == TRUE);
  return (x > y) - (x < y);
}

static I hash_int(Wide number) {
  unsigned __int128 size = number < 0 ? -(unsigned __int128)number : (unsigned __int128)number;
  while (size > HASH_MODULUS) size = (size & HASH_MODULUS) + (size >> 61);
  I hash = (I)(size == HASH_MODULUS ? 0 : size) * (number < 0 ? -1 : 1);
  return hash == -1 ? -2 : hash;
}

/* Python's documented hash of a number: its value modulo 2**61 - 1, in which a power of two is a rotation. */
static I hash_float(double number) {
  if (!is_finite(number)) return number > 0 ? 314159 : -314159;
  int exponent;
  V digits = (V)__builtin_fabs(__builtin_frexp(number, &exponent) * (double)MAX_EXACT_INT);
  int turn = ((exponent - 53) % 61 + 61) % 61;
  I hash = (I)((digits << turn & HASH_MODULUS) | digits >> (61 - turn));
  return hash_int(number < 0 ? -hash : hash);
}

/* Functions of one number. */

static V apply_unary(enum Special special, const char *operation, V v) {
  V method = type_of(v)->special[special];
  return method ? CALL(method, v) : operate_in_python(operation, 1, &v);
}

V negative(V v) {
  if (IS_FLOAT(v)) return new_float(-double_of(v));
  return is_int(v) ? operate_on_ints(SPECIAL_sub, INT(0), v) : apply_unary(SPECIAL_neg, "neg", v);
}

V positive(V v) { return IS_SMALL(v) || IS_FLOAT(v) ? v : apply_unary(SPECIAL_pos, "pos", v); }
V invert(V v) { return IS_EXACT_INT(v) ? new_int(~wide_of(v)) : apply_unary(SPECIAL_invert, "invert", v); }

V absolute_slow(V v) {
  return IS_FLOAT(v) ? new_float(__builtin_fabs(double_of(v))) : apply_unary(SPECIAL_abs, "abs", v);
}

static int fits_small_int(V v) { return IS_INLINE_FLOAT(v) && __builtin_fabs(inline_float(v)) < 1e15; }

V to_int(V v) {
  if (is_int(v)) return new_int(wide_of(v));
  V number = fits_small_int(v) ? INT((I)inline_float(v)) : apply_unary(SPECIAL_int, "int", v);
  NEED(IS_EXACT_INT(number) || IS_FOREIGN(number), "error");
  return number;
}

V to_float(V v) {
  V number = is_number(v) ? new_float(double_of(v)) : apply_unary(SPECIAL_float, "float", v);
  NEED(IS_FLOAT(number), IS_FOREIGN(number) ? "nan" : "error");
  return number;
}

/* What the functions of `math` make of an argument. */
V real(V v) { return new_float(double_of(v)); }

V round_down(V v) {
  if (!fits_small_int(v)) return IS_SMALL(v) ? v : operate_in_python("floor", 1, &v);
  I whole = (I)inline_float(v);
  return INT(whole - (whole > inline_float(v)));
}

V round_up(V v) {
  if (!fits_small_int(v)) return IS_SMALL(v) ? v : operate_in_python("ceil", 1, &v);
  I whole = (I)inline_float(v);
  return INT(whole + (whole < inline_float(v)));
}

V round_even(V v) {
  if (!fits_small_int(v)) return IS_SMALL(v) ? v : operate_in_python("round", 1, &v);
  return INT((I)__builtin_rint(inline_float(v)));
}

V square_root(V v) {
  double number = double_of(v);
  if (number < 0) throw_error(VALUE_ERROR);
  return new_float(__builtin_sqrt(number));
}

/* Calls the very function of the C library that Python does. `y` is None if it takes one number, and the result is
   None if it is not finite. */
V apply_math(V function, V x, V y) {
  double (*apply)() = host.math[UNTAG(function)];
  double result = y == NONE ? ((double (*)(double))apply)(double_of(x))
                            : ((double (*)(double, double))apply)(double_of(x), double_of(y));
  return is_finite(result) ? new_float(result) : NONE;
}

V bit_count(V v) {
  unsigned __int128 size = (unsigned __int128)(wide_of(v) < 0 ? -wide_of(v) : wide_of(v));
  return INT(__builtin_popcountll((V)size) + __builtin_popcountll((V)(size >> 64)));
}

V bit_length(V v) {
  unsigned __int128 size = (unsigned __int128)(wide_of(v) < 0 ? -wide_of(v) : wide_of(v));
  return INT(size >> 64 ? 128 - __builtin_clzll((V)(size >> 64)) : size ? 64 - __builtin_clzll((V)size) : 0);
}

/* Sums. From Python 3.12, `sum` adds floats by Neumaier's method, which keeps the rounding errors apart. */

typedef struct {
  double total, error;
} FloatSum;

static double rounding_error(double x, double y) {
  double sum = x + y;
  return __builtin_fabs(x) >= __builtin_fabs(y) ? (x - sum) + y : (y - sum) + x;
}

static V new_float_sum(double total) { return BOX(duplicate(&(FloatSum){total, 0}, sizeof(FloatSum)), TAG_FLOAT_SUM); }

V sum_start(V start) {
  NEED(!IS_STR(unwrapped(start)), "error");
  return start;
}

V sum_slow(V total, V item) {
  if (!host.compensates_floats) return op_add(total, item);
  if (TAG(total) != TAG_FLOAT_SUM && !IS_FLOAT(total)) {
    V sum = op_add(total, item);
    NEED(!IS_FLOAT(sum) || (IS_SMALL(total) && IS_FLOAT(item)), "mixed sum");
    return sum;
  }
  if (TAG(total) != TAG_FLOAT_SUM) total = new_float_sum(double_of(total));
  item = unwrapped(item);
  NEED(is_number(item) && TAG(item) != TAG_INT, "mixed sum");
  FloatSum *sum = AS(FloatSum, total);
  if (IS_FLOAT(item) || host.compensates_ints) sum->error += rounding_error(sum->total, double_of(item));
  sum->total += double_of(item);
  return total;
}

V sum_end(V total) {
  if (TAG(total) != TAG_FLOAT_SUM) return total;
  FloatSum *sum = AS(FloatSum, total);
  return new_float(sum->error && is_finite(sum->error) ? sum->total + sum->error : sum->total);
}

/* `math.fsum` of a list, as long as two floats can hold the exact sum. */
V exact_sum(V items) {
  FloatSum sum = {0, 0};
  FOR_EACH(item, items) {
    double number = double_of(item), error = rounding_error(sum.total, number);
    if (rounding_error(sum.error, error) != 0) return PURE("fsum", items);
    sum = (FloatSum){sum.total + number, sum.error + error};
  }
  return new_float(sum.total + sum.error);
}

/* The rest of the splitmix64 generator, of which runtime.h has the busiest parts. */

#define SPLITMIX_BRANCH 0xD1B54A32D192ED03ull

V mix_word(V word) { return boxed_word(mix(low_word(word))); }
V game_key(V seed, V index) {
  return boxed_word(mix(mix(low_word(seed) + SPLITMIX_STEP) + low_word(index) * SPLITMIX_STEP));
}
V branch_key(V key, V branch) { return boxed_word(low_word(key) + low_word(branch) * SPLITMIX_BRANCH); }
V word_fraction(V state) { return new_float((double)(I)(mix(low_word(state)) >> 11) / (double)MAX_EXACT_INT); }

V fold_word(V trail, V value) {
  V word = (low_word(trail) + low_word(value) + 1) * SPLITMIX_BRANCH;
  return boxed_word(word ^ word >> 29);
}
