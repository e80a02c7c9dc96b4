/* The heap: a conservative mark-and-sweep collector, which moves nothing and counts no references.

   The heap is cut into blocks. A block holds objects of one size, or part of one large object, so any address leads
   to the start of its object. Any word that looks like an address, tagged or not, keeps that object. */

#define HEAP_BYTES ((size_t)1 << 31)
#define BLOCK_BYTES ((size_t)8192)
#define BLOCKS (HEAP_BYTES / BLOCK_BYTES)
#define GROWTH_BYTES ((size_t)1 << 20)
#define SIZE_CLASSES 25
#ifndef MIN_BYTES_BETWEEN_COLLECTIONS
#define MIN_BYTES_BETWEEN_COLLECTIONS ((size_t)2 << 20)
#endif

enum { FREE_BLOCK = 0, LARGE_BLOCK = SIZE_CLASSES, LARGE_TAIL };
enum { LIVE = 1, SHARED = 2 /* by all the copies of a game */ };

typedef struct {
  uint8_t kind, has_live; /* the kind is a size class, or one of the above */
  uint32_t link; /* the next block with room; for a large object its blocks, or in its tail the way back to its start */
} Block;

static const uint32_t class_bytes[SIZE_CLASSES] = {0,   16,  32,  48,  64,  80,  96,  112, 128,  144,  160,  176, 192,
                                                   208, 224, 240, 256, 384, 512, 768, 1024, 1360, 2048, 2720, 4096};

FreeRun free_runs[SIZE_CLASSES];

static struct {
  char *start;
  uint8_t *marks; /* one for each 16 bytes */
  size_t committed, used_blocks, first_free, allocated, allowance, live;
  Block *blocks;
  uint32_t with_room[SIZE_CLASSES], reciprocals[SIZE_CLASSES];
  char *sweep_at[SIZE_CLASSES], *sweep_end[SIZE_CLASSES];
  char *stack_base;
  int is_pinned; /* while Python holds words that the collector cannot see */
  V **pending;   /* the starts and ends of objects that are marked but not yet scanned */
  size_t pending_count, pending_room;
} heap;

#define MARK_OF(pointer) (heap.marks[((char *)(pointer) - heap.start) / 16])

#ifdef _WIN32
__declspec(dllimport) void *__stdcall VirtualAlloc(void *, size_t, unsigned long, unsigned long);
static void *reserve(size_t bytes) { return VirtualAlloc(0, bytes, 0x2000 /* MEM_RESERVE */, 1 /* PAGE_NOACCESS */); }
static int commit(void *at, size_t bytes) {
  return !!VirtualAlloc(at, bytes, 0x1000 /* MEM_COMMIT */, 4 /* PAGE_READWRITE */);
}
#else
static void *reserve(size_t bytes) {
  void *start = mmap(0, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
  return start == MAP_FAILED ? 0 : start;
}
static int commit(void *at, size_t bytes) { return !mprotect(at, bytes, PROT_READ | PROT_WRITE); }
#endif

/* Forgets every object. It is false if the system has no room for a heap. */
COLD static int reset_heap(void) {
  if (!heap.start) heap.start = reserve(HEAP_BYTES + HEAP_BYTES / 16);
  if (!heap.blocks) heap.blocks = calloc(BLOCKS + 1, sizeof(Block));
  if (!heap.start || !heap.blocks) return 0;
  heap.marks = (uint8_t *)heap.start + HEAP_BYTES;
  memset(heap.marks, 0, heap.committed / 16);
  memset(heap.blocks, 0, heap.used_blocks * sizeof(Block));
  for (int size = 1; size < SIZE_CLASSES; size++) {
    free_runs[size] = (FreeRun){0, 0};
    heap.with_room[size] = 0;
    heap.sweep_at[size] = heap.sweep_end[size] = 0;
    heap.reciprocals[size] = UINT32_MAX / class_bytes[size] + 1;
  }
  heap.used_blocks = heap.first_free = 1; /* so that 0 can mean no block */
  heap.allocated = 0;
  heap.allowance = MIN_BYTES_BETWEEN_COLLECTIONS;
  return 1;
}

static void mark_address(size_t offset) {
  size_t number = offset / BLOCK_BYTES, bytes;
  Block *block = &heap.blocks[number];
  if (block->kind == FREE_BLOCK) return;
  if (block->kind < LARGE_BLOCK) {
    bytes = class_bytes[block->kind];
    size_t within = (offset % BLOCK_BYTES * heap.reciprocals[block->kind] >> 32) * bytes;
    if (within + bytes > BLOCK_BYTES) return;
    offset = number * BLOCK_BYTES + within;
  } else {
    if (block->kind == LARGE_TAIL) block = &heap.blocks[number -= block->link];
    offset = number * BLOCK_BYTES;
    bytes = block->link * BLOCK_BYTES;
  }
  if (heap.marks[offset / 16] & LIVE) return;
  heap.marks[offset / 16] |= LIVE;
  block->has_live = 1;
  heap.live += bytes;
  if (heap.pending_count == heap.pending_room) {
    heap.pending = realloc(heap.pending, (heap.pending_room = 2 * heap.pending_room + 1024) * sizeof(V *));
    if (!heap.pending) abort();
  }
  heap.pending[heap.pending_count++] = (V *)(heap.start + offset);
  heap.pending[heap.pending_count++] = (V *)(heap.start + offset + bytes);
}

__attribute__((no_sanitize_address)) static void mark_words(const void *from, const void *to) {
  typedef V __attribute__((may_alias)) AnyWord;
  size_t start = (uintptr_t)heap.start, bytes = heap.used_blocks * BLOCK_BYTES;
  for (const AnyWord *word = from; word < (const AnyWord *)to; word++) {
    if ((*word >> 16) - start < bytes) mark_address((*word >> 16) - start);
    else if (*word - start < bytes) mark_address(*word - start);
    else if (UNLIKELY(IS_FOREIGN(*word))) mark_foreign(*word);
  }
}

/* Not inlined, so that its frame lies beyond the registers that its caller has saved. */
__attribute__((noinline)) static void mark_stack(void) { mark_words(__builtin_frame_address(0), heap.stack_base); }

static void free_dead_blocks(void) {
  for (int size = 1; size < SIZE_CLASSES; size++) {
    free_runs[size] = (FreeRun){0, 0};
    heap.with_room[size] = 0;
    heap.sweep_at[size] = heap.sweep_end[size] = 0;
  }
  for (size_t number = heap.used_blocks - 1; number; number--) {
    Block *block = &heap.blocks[number];
    if (block->kind == FREE_BLOCK || block->kind == LARGE_TAIL) continue;
    if (!block->has_live) {
      memset(block, 0, (block->kind == LARGE_BLOCK ? block->link : 1) * sizeof(Block));
    } else if (block->kind < LARGE_BLOCK) {
      block->link = heap.with_room[block->kind];
      heap.with_room[block->kind] = (uint32_t)number;
    }
  }
  heap.first_free = 1;
}

__attribute__((noinline)) static void collect(void) {
  __builtin_unwind_init();
  for (size_t number = 1; number < heap.used_blocks; number++) {
    if (!heap.blocks[number].has_live) continue;
    heap.blocks[number].has_live = 0;
    uint8_t *marks = heap.marks + number * BLOCK_BYTES / 16;
    for (size_t at = 0; at < BLOCK_BYTES / 16; at++) marks[at] &= ~LIVE;
  }
  heap.live = 0;
  mark_stack();
  mark_roots();
  while (heap.pending_count) {
    heap.pending_count -= 2;
    mark_words(heap.pending[heap.pending_count], heap.pending[heap.pending_count + 1]);
  }
  free_dead_blocks();
  release_unmarked_foreign();
  heap.allocated = 0;
  heap.allowance = MIN_BYTES_BETWEEN_COLLECTIONS + (heap.live < HEAP_BYTES / 64 ? 8 * heap.live : heap.live);
}

static void collect_if_due(void) {
  if (heap.allocated >= heap.allowance && !heap.is_pinned) collect();
}

/* The number of the first of `count` free blocks in a row. */
static size_t take_blocks(size_t count) {
  while (heap.blocks[heap.first_free].kind != FREE_BLOCK) heap.first_free++;
  size_t first = heap.first_free, end = first;
  for (; end < first + count && end < heap.used_blocks; end++)
    if (heap.blocks[end].kind != FREE_BLOCK) first = end + 1;
  end = first + count;
  NEED(end < BLOCKS, "memory");
  for (; end * BLOCK_BYTES > heap.committed; heap.committed += GROWTH_BYTES)
    NEED(commit(heap.start + heap.committed, GROWTH_BYTES) &&
             commit(heap.marks + heap.committed / 16, GROWTH_BYTES / 16),
         "memory");
  if (end > heap.used_blocks) heap.used_blocks = end;
  return first;
}

/* Finds the next run of free objects of a size, zeroes it, and returns the first. */
void *refill(int size) {
  collect_if_due();
  size_t bytes = class_bytes[size], usable = BLOCK_BYTES / bytes * bytes;
  char *at = heap.sweep_at[size], *end = heap.sweep_end[size], *stop;
  for (;;) {
    while (at != end && MARK_OF(at)) at += bytes;
    if (at != end) {
      for (stop = at; stop != end && !MARK_OF(stop);) stop += bytes;
      break;
    }
    size_t number = heap.with_room[size];
    int is_new = !number;
    if (is_new) heap.blocks[number = take_blocks(1)].kind = (uint8_t)size;
    else heap.with_room[size] = heap.blocks[number].link;
    at = heap.start + number * BLOCK_BYTES;
    stop = end = at + usable;
    if (is_new) break;
  }
  heap.sweep_at[size] = stop;
  heap.sweep_end[size] = end;
  heap.allocated += stop - at;
  free_runs[size] = (FreeRun){at + bytes, stop};
  return memset(at, 0, stop - at);
}

void *allocate_large(size_t bytes) {
  if (bytes <= class_bytes[SIZE_CLASSES - 1]) {
    int size = 17;
    while (class_bytes[size] < bytes) size++;
    char *object = free_runs[size].next;
    if (object == free_runs[size].end) return refill(size);
    free_runs[size].next += class_bytes[size];
    return object;
  }
  NEED(bytes < HEAP_BYTES / 8, "memory");
  collect_if_due();
  size_t count = (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES, first = take_blocks(count);
  heap.blocks[first] = (Block){LARGE_BLOCK, 0, (uint32_t)count};
  for (size_t tail = 1; tail < count; tail++) heap.blocks[first + tail] = (Block){LARGE_TAIL, 0, (uint32_t)tail};
  heap.allocated += count * BLOCK_BYTES;
  return memset(heap.start + first * BLOCK_BYTES, 0, count * BLOCK_BYTES);
}

/* `allocate` out of line, for sizes that are not known when compiling. */
static void *allocate_any(size_t bytes) { return allocate(bytes); }

static void *duplicate(const void *original, size_t bytes) { return memcpy(allocate_any(bytes), original, bytes); }
