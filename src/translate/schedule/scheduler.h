/* The scheduler's parts. branches.c walks the outputs and makes data sets; for each run of stages
 * share.c picks the values that get a field, stages.c orders them, and leave.c tidies up. */
#pragma once

#include "translate/infer/facts.h"
#include "translate/ir/short.h"
#include "translate/schedule/schedule.h"

#define GRAPH (s->ir)

typedef struct D2sTask D2sTask;

typedef struct {
    uint32_t field;
    D2sIr *value;
    uint32_t step;
} D2sWrite;

typedef D2S_LIST(D2sWrite) D2sWrites;

/* What an output's fields must be given, typed where that prints the same. */
typedef struct {
    D2sIr **values;   /* by slot; no node for nothing */
    D2sWrites writes; /* the same, in that order */
    D2sIr *additions; /* as JSON text; or no node */
} D2sWants;

/* An output, and those of its conditions that are still to be tested. */
typedef struct {
    const D2sOutput *output;
    D2sWants wants;
    D2sIrList conditions;
    D2sStr data_set;
} D2sWay;

typedef struct D2sNote {
    D2sIr *node;
    D2sIr *spelling;  /* in SPL's own functions, for an operation that is Python's */
    uint32_t written; /* a mark, for what a trunk is about to write */
    uint32_t mark;    /* of the latest walk */

    /* These count only in the run of stages `run`. */
    uint32_t run, owner, uses, weight, depth, readers;
    bool is_kept, is_held, is_computable;
    bool must_wait;    /* for a field that the run writes */
    bool goes_on_flat; /* its last part is the next arm of the same `case` */
    uint32_t part_count;
    D2sTask *task;           /* that gives it a field */
    const D2sWrite *direct;  /* of a group that parse-regexp writes straight to its field */
    struct D2sNote *parts[]; /* of the operands that must be computed or read */
} D2sNote;

/* A statement being written. Its fields are the plan's inputs, then scratch fields. */
typedef struct {
    D2sSplStatement *statement;
    D2sIrList contents; /* for each field; no node for a scratch field that is not there */
    uint32_t splits;    /* made so far */
} D2sPipeline;

typedef struct {
    D2sArena *arena;
    D2sIrGraph *ir;
    const D2sPlan *plan;
    D2sStyle style;
    uint32_t most_stages; /* past which it gives up */
    D2sSchedule result;
    D2S_LIST(D2sStr) names;                  /* of the fields */
    D2S_LIST(const D2sSplExpr *) references; /* to the fields, each made on first use */
    uint32_t written;                        /* expressions so far */
    D2sStr parameters[64];                   /* by level, those in scope */
    uint64_t open_levels;                    /* a bit for each of them */
} D2sScheduler;

typedef struct {
    D2sIr *value;
    uint32_t branch; /* from 1 */
} D2sLater;

/* A field that is renamed as the event leaves. */
typedef struct {
    uint32_t to, from, step;
} D2sMove;

/* What one run of stages must do, and what it must leave possible. */
typedef struct {
    D2sIrList conditions;
    D2sWrites writes;
    D2S_LIST(D2sLater) later;
    bool precedes_split, is_last;
    D2S_LIST(D2sMove) moves;
} D2sRun;

typedef enum {
    D2S_TASK_EXTEND,
    D2S_TASK_WHERE,
    D2S_TASK_PARSE, /* one parse-regexp for all of `groups` */
    D2S_TASK_PACK,
} D2sTaskKind;

struct D2sTask {
    D2sTaskKind kind;
    D2sIr *value;
    uint32_t field, step;
    D2sIrList groups; /* or the conditions of a `where` */
    D2sIrList reads;  /* values that come from fields */
    uint32_t order;   /* in which it was made */
    bool is_done;
    bool is_ready; /* as the present `extend` began */
    bool is_copy;  /* from a scratch field, so never part of a cycle */
};

typedef D2S_LIST(D2sTask *) D2sTasks;

static inline D2sNote *d2s_note(D2sScheduler *s, D2sIr *node)
{
    if (node->note)
        return node->note;
    /* A spelling may be the one operand of a leaf. */
    node->note =
        d2s_arena_alloc(s->arena, sizeof(D2sNote) + MAX(node->count, 1) * sizeof(D2sNote *));
    d2s_arena_zero(node->note, sizeof(D2sNote));
    node->note->node = node;
    return node->note;
}

/* Returns: a number that no note's `mark` or `run` has yet. */
static inline uint32_t d2s_new_mark(D2sScheduler *s)
{
    return ++GRAPH->marks;
}

/* Returns: the field that holds it, or D2S_NO_FIELD. */
static inline uint32_t d2s_holder(const D2sPipeline *pipeline, const D2sIr *node)
{
    uint32_t field = node->holder;
    bool holds = field < pipeline->contents.count && pipeline->contents.items[field] == node;
    return holds ? field : D2S_NO_FIELD;
}

static inline bool d2s_is_written(const D2sPipeline *pipeline, const D2sWrite *write)
{
    return pipeline->contents.items[write->field] == write->value;
}

/* A time field ignores NULL and what is out of range, so a value is never read back from one. */
static inline bool d2s_is_time_field(const D2sScheduler *s, uint32_t field)
{
    return field < s->plan->inputs.count && s->plan->inputs.items[field]->type != D2S_TYPE_VARCHAR;
}

/* pipeline.c */
void d2s_hold(D2sScheduler *s, D2sPipeline *pipeline, uint32_t field, D2sIr *node);
uint32_t d2s_new_scratch(D2sScheduler *s, D2sPipeline *pipeline, D2sStr hint);
D2sSplStage *d2s_add_stage(D2sScheduler *s, D2sPipeline *pipeline, D2sSplInstruction instruction);
void d2s_add_item(D2sScheduler *s, D2sSplStage *stage, D2sStr name, const D2sSplExpr *value);
void d2s_add_flag(D2sScheduler *s, D2sSplStage *stage, const char *name, const D2sSplExpr *value);
/* At the pipeline's last stage, and at its last item if that is an `extend`. */
void d2s_add_anchor(D2sScheduler *s, const D2sPipeline *pipeline, uint32_t step);
#define D2S_SCHEDULE_GUESS(s, id) ((s)->result.guesses |= (D2sGuessSet)1 << D2S_GUESS_##id)

/* spell.c */
void d2s_spell(D2sScheduler *s, D2sIr *node);

/* A node's operands as it is written; a Python operation has one, its spelling. */
static inline D2sIr *const *d2s_operands(D2sScheduler *s, D2sIr *node, uint32_t *count)
{
    bool is_python = node->op >= D2S_IR_TEXT_TO_INT && node->op <= D2S_IR_FLOAT_TO_TEXT;
    if (is_python && !d2s_note(s, node)->spelling)
        d2s_spell(s, node);
    bool is_spelt = is_python || (node->op == D2S_IR_SPLIT_INDEX && d2s_note(s, node)->spelling);
    *count = is_spelt ? 1 : node->count;
    return is_spelt ? &node->note->spelling : node->args;
}

/* What a field holds after split number `split`: the product's index, as text. */
D2sIr *d2s_index_text(D2sScheduler *s, uint32_t split);

/* emit.c */
const D2sSplExpr *d2s_emit(D2sScheduler *s, const D2sPipeline *pipeline, D2sIr *node);
const D2sSplExpr *d2s_emit_where(D2sScheduler *s, const D2sPipeline *pipeline,
                                 const D2sIrList *conditions);
const D2sSplExpr *d2s_emit_word(D2sScheduler *s, D2sSplExprKind kind, D2sStr text);

/* share.c */
D2sTasks d2s_share(D2sScheduler *s, const D2sPipeline *pipeline, const D2sRun *run);
/* stages.c */
void d2s_run_stages(D2sScheduler *s, D2sPipeline *pipeline, D2sRun *run);

/* leave.c */
D2sWants d2s_wants_of(D2sScheduler *s, const D2sOutput *output);
/* Whether renaming a field that holds `value` onto `field` leaves just that value there. */
bool d2s_may_move(const D2sPipeline *pipeline, uint32_t field, const D2sIr *value);
/* The stages that make the event what the output wants, for those that meet `conditions`. */
void d2s_leave(D2sScheduler *s, D2sPipeline *pipeline, const D2sWay *way, D2sIrList conditions);
