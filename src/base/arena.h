/* A bump allocator. Everything in an arena is released at once, and a reset keeps the newest
 * (largest) block, so work that repeats stops calling malloc. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct D2sArenaBlock D2sArenaBlock;

/* All zero is an empty arena. */
typedef struct {
    char *next, *end;
    D2sArenaBlock *blocks;
    size_t retired; /* bytes in the blocks before the newest */
} D2sArena;

void *d2s_arena_grow(D2sArena *arena, size_t size);
void d2s_arena_reset(D2sArena *arena);
void d2s_arena_clear(D2sArena *arena);
/* An upper bound on the bytes handed out since the last reset. */
size_t d2s_arena_used(const D2sArena *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(D2sArena, d2s_arena_clear)

/* Uninitialised, aligned to 8, never NULL. */
static inline void *d2s_arena_alloc(D2sArena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (G_UNLIKELY((uintptr_t)arena->end - (uintptr_t)arena->next <= size))
        return d2s_arena_grow(arena, size);
    void *memory = arena->next;
    arena->next += size;
    return memory;
}

static inline void *d2s_arena_copy(D2sArena *arena, const void *data, size_t size)
{
    void *copy = d2s_arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

extern const char d2s_arena_zeros[256];

/* Compilers zero a struct of middling size with a string instruction, which takes long to start,
 * but copy one with a few moves. */
static inline void *d2s_arena_zero(void *memory, size_t size)
{
    bool copies = __builtin_constant_p(size) && size > 64 && size <= sizeof d2s_arena_zeros;
    return copies ? memcpy(memory, d2s_arena_zeros, size) : memset(memory, 0, size);
}

/* `count` zeroed values. */
#define D2S_NEW(arena, type, count)                                                                \
    ((type *)d2s_arena_zero(d2s_arena_alloc(arena, sizeof(type) * (count)), sizeof(type) * (count)))

/* A list that grows in an arena. All zero is empty. */
#define D2S_LIST(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

/* An empty one that uses `array` until it outgrows that. */
#define D2S_LIST_ON(array)                                                                         \
    {                                                                                              \
        array, 0, G_N_ELEMENTS(array)                                                              \
    }

static inline void *d2s_arena_widen(D2sArena *arena, void *items, uint32_t *capacity,
                                    size_t item_size)
{
    size_t used = *capacity * item_size;
    *capacity = *capacity ? 2 * *capacity : 4;
    void *wider = d2s_arena_alloc(arena, *capacity * item_size);
    return items ? memcpy(wider, items, used) : wider;
}

#define D2S_PUSH(arena, list, ...)                                                                 \
    do {                                                                                           \
        __typeof__(*(list)->items) pushed_ = __VA_ARGS__;                                          \
        if ((list)->count == (list)->capacity)                                                     \
            (list)->items =                                                                        \
                d2s_arena_widen(arena, (list)->items, &(list)->capacity, sizeof pushed_);          \
        (list)->items[(list)->count++] = pushed_;                                                  \
    } while (0)
