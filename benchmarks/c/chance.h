/* Random numbers, from splitmix64. */

#include <stdint.h>

static uint64_t chance_state = 1;

/* One of 0 .. count - 1. */
static inline int below(int count) {
    uint64_t word = chance_state += 0x9E3779B97F4A7C15;
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
    return ((word ^ (word >> 31)) >> 32) * count >> 32;
}
