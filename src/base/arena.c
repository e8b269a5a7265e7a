#include "base/arena.h"

enum {
    FIRST_BLOCK = 16 * 1024,
    LARGEST_STEP = 8 * 1024 * 1024
};

struct D2sArenaBlock {
    D2sArenaBlock *older;
    size_t size;
    char bytes[];
};

const char d2s_arena_zeros[sizeof d2s_arena_zeros] = {0};

void *d2s_arena_grow(D2sArena *arena, size_t size)
{
    size_t last = arena->blocks ? arena->blocks->size : 0;
    size_t room = MAX(size + 8, CLAMP(2 * last, FIRST_BLOCK, LARGEST_STEP));
    D2sArenaBlock *block = g_malloc(sizeof *block + room);
    block->older = arena->blocks;
    block->size = room;
    *arena = (D2sArena){block->bytes + size, block->bytes + room, block, arena->retired + last};
    return block->bytes;
}

static void free_blocks(D2sArenaBlock *block)
{
    while (block) {
        D2sArenaBlock *older = block->older;
        g_free(block);
        block = older;
    }
}

void d2s_arena_reset(D2sArena *arena)
{
    if (!arena->blocks)
        return;
    free_blocks(g_steal_pointer(&arena->blocks->older));
    arena->next = arena->blocks->bytes;
    arena->retired = 0;
}

void d2s_arena_clear(D2sArena *arena)
{
    free_blocks(arena->blocks);
    *arena = (D2sArena){0};
}

size_t d2s_arena_used(const D2sArena *arena)
{
    return arena->blocks ? arena->retired + (size_t)(arena->next - arena->blocks->bytes) : 0;
}
