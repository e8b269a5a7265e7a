/* The outputs as a tree of data sets. What neighbouring outputs have in common is done once, in a
 * `.let` that they all read; SPL has no way for branches to join again. */
#include "translate/schedule/ways.h"

enum {
    FEW_NODES = 5000,
    EXPANDED_AT_ONCE = 10, /* by expand-values */
};

typedef struct {
    D2sScheduler *s;
    D2S_LIST(D2sStr) taken; /* names of data sets */
} Walker;

static D2sStr new_data_set(Walker *walker, D2sStr wish)
{
    D2sBuf name = {.arena = walker->s->arena};
    d2s_buf_add_text(&name, g_ascii_isalpha(wish.ptr[0]) ? "" : "to_");
    for (size_t i = 0; i < wish.len; i++)
        if (g_ascii_isalnum(wish.ptr[i]) || !name.len || name.ptr[name.len - 1] != '_' ||
            wish.ptr[i] == '_')
            d2s_buf_add_byte(&name, g_ascii_isalnum(wish.ptr[i]) ? wish.ptr[i] : '_');
    size_t stem = name.len;
    for (uint32_t i = 0, number = 2; i < walker->taken.count;) {
        if (!d2s_str_equal(walker->taken.items[i++], d2s_buf_str(&name)))
            continue;
        name.len = stem;
        d2s_buf_printf(&name, "_%u", number++);
        i = 0;
    }
    D2S_PUSH(walker->s->arena, &walker->taken, d2s_buf_str(&name));
    return d2s_buf_str(&name);
}

static D2sSplStatement *new_statement(D2sScheduler *s, D2sStr source)
{
    D2sSplStatement *statement = D2S_NEW(s->arena, D2sSplStatement, 1);
    statement->source = source;
    return statement;
}

/* The numbers from `first` to `last`, in arrays of arrays of at most ten each. */
static D2sIr *nested_indexes(D2sScheduler *s, D2sIr *first, D2sIr *last, uint32_t stride)
{
    if (stride == 1)
        return IR(SEQUENCE, first, last);
    D2sIr *start = PARAMETER("i", D2S_TYPE_BIGINT), *end = IR(ADD, start, INT(stride - 1));
    D2sIr *inner =
        nested_indexes(s, start, IR(IF, IR(LT, end, last), end, last), stride / EXPANDED_AT_ONCE);
    return IR(TRANSFORM, IR(SEQUENCE, first, last, INT(stride)), LAMBDA(start, inner));
}

static void add_split(D2sScheduler *s, D2sPipeline *pipeline, D2sWay *ways, uint32_t count)
{
    const D2sSplit *split = &s->plan->splits.items[pipeline->splits];
    D2sRun run = d2s_ways_common_run(s, pipeline, ways, count);
    run.precedes_split = true;
    uint32_t stride = 1, levels = 1;
    for (; stride * EXPANDED_AT_ONCE < split->limit; levels++)
        stride *= EXPANDED_AT_ONCE;
    GRAPH->step = split->step;
    GRAPH->level = 0;
    D2sIr *indexes = nested_indexes(s, INT(0), IR(SUBTRACT, split->count, INT(1)), stride);
    uint32_t field = d2s_new_scratch(s, pipeline, D2S_STR("index"));
    D2S_PUSH(s->arena, &run.writes,
             (D2sWrite){field, IR(JSON_FORMAT, CAST(indexes, JSON)), split->step});
    for (uint32_t i = 0; i < count; i++)
        d2s_ways_add_later(s, pipeline, &run, &ways[i], 1);
    d2s_run_stages(s, pipeline, &run);
    for (uint32_t i = 0; i < levels; i++) {
        D2sSplStage *stage = d2s_add_stage(s, pipeline, D2S_SPL_EXPAND_VALUES);
        D2S_PUSH(s->arena, &stage->operands,
                 d2s_emit_word(s, D2S_SPL_EXPR_NAME, s->names.items[field]));
        d2s_add_anchor(s, pipeline, split->step);
    }
    D2S_SCHEDULE_GUESS(s, SPL_EXPAND);
    d2s_hold(s, pipeline, field, d2s_index_text(s, pipeline->splits++));
}

static void add_output(D2sScheduler *s, D2sPipeline *pipeline, const D2sWay *way)
{
    D2sIrList conditions = d2s_ways_simplified(s, pipeline, way->conditions);
    for (uint32_t i = 0; i < way->conditions.count; i++)
        d2s_facts_assume(GRAPH, way->conditions.items[i], true);
    s->result.least_stages += (conditions.count > 0) + (way->wants.additions ? 2 : 0);
    d2s_leave(s, pipeline, way, conditions);
    D2sSplStatement *statement = pipeline->statement;
    D2S_PUSH(s->arena, &s->result.script.statements, statement);
    if (!way->data_set.len) {
        /* A bare `$name;` would output to that data set, not to the unnamed one. */
        if (statement->source.len && !statement->stages.count) {
            D2sSplStage *stage = d2s_add_stage(s, pipeline, D2S_SPL_WHERE);
            D2S_PUSH(s->arena, &stage->operands, d2s_emit(s, pipeline, YES));
        }
        s->result.writes_default = true;
        return;
    }
    D2S_PUSH(s->arena, &s->result.anchors, (D2sAnchor){way->output->step, statement, .item = -1});
    statement->name = way->data_set;
    D2sSplStatement *output = new_statement(s, way->data_set);
    if (!d2s_str_equal(way->data_set, way->output->destination))
        output->destination = way->output->destination;
    D2S_PUSH(s->arena, &s->result.script.statements, output);
    D2S_PUSH(s->arena, &s->result.data_sets, way->data_set);
    D2S_PUSH(s->arena, &s->result.destinations, way->output->destination);
}

static void walk(Walker *walker, D2sPipeline *pipeline, D2sWay *ways, uint32_t count)
{
    D2sScheduler *s = walker->s;
    while (ways[0].output->split_count > pipeline->splits)
        add_split(s, pipeline, ways, count);
    if (count == 1) {
        add_output(s, pipeline, ways);
        return;
    }
    D2sRun run = d2s_ways_common_run(s, pipeline, ways, count);
    D2S_LIST(uint32_t) ends = {0};
    for (uint32_t first = 0; first < count;) {
        uint32_t end = d2s_ways_end_of_group(s, pipeline, &run, ways, first, count);
        D2S_PUSH(s->arena, &ends, end);
        for (; first < end; first++)
            d2s_ways_add_later(s, pipeline, &run, &ways[first], ends.count);
    }
    d2s_run_stages(s, pipeline, &run);
    D2sSplStatement *trunk = pipeline->statement;
    if (trunk->stages.count) {
        trunk->name = new_data_set(walker, trunk->source.len ? D2S_STR("rest") : D2S_STR("src"));
        D2S_PUSH(s->arena, &s->result.script.statements, trunk);
    }
    for (uint32_t i = 0, first = 0; i < ends.count && !s->result.is_too_long; i++) {
        D2sPipeline branch = {new_statement(s, trunk->name.len ? trunk->name : trunk->source),
                              .splits = pipeline->splits};
        uint32_t fields = pipeline->contents.count;
        branch.contents = (D2sIrList){
            d2s_arena_copy(s->arena, pipeline->contents.items, fields * sizeof(D2sIr *)), fields,
            fields};
        uint32_t mark = d2s_facts_mark(GRAPH);
        walk(walker, &branch, ways + first, ends.items[i] - first);
        d2s_facts_undo(GRAPH, mark);
        first = ends.items[i];
    }
}

/* Fewer characters than its SPL will have, as each node counts only once. */
static size_t least_length(D2sScheduler *s, D2sIr *node, uint32_t mark)
{
    if (!node || d2s_note(s, node)->mark == mark)
        return 0;
    node->note->mark = mark;
    size_t length = node->text.len + d2s_ir_ops[node->op].function.len + node->count;
    for (uint32_t i = 0; i < node->count; i++)
        length += least_length(s, node->args[i], mark);
    return length;
}

static bool is_hopeless(D2sScheduler *s)
{
    uint32_t mark = d2s_new_mark(s);
    size_t length = 0;
    for (uint32_t i = 0; i < s->plan->outputs.count; i++) {
        const D2sOutput *output = &s->plan->outputs.items[i];
        for (uint32_t j = 0; j < output->conditions.count; j++)
            length += least_length(s, output->conditions.items[j], mark);
        for (uint32_t slot = 0; slot < s->plan->inputs.count; slot++)
            length += least_length(s, output->fields[slot].text, mark);
    }
    return length > D2S_BYTES_MOST;
}

D2sSchedule d2s_schedule(D2sIrGraph *ir, const D2sPlan *plan, D2sStyle style, uint32_t most_stages)
{
    D2sScheduler scheduler = {ir->arena, ir, plan, style, most_stages}, *s = &scheduler;
    Walker walker = {s};
    D2sPipeline pipeline = {new_statement(s, (D2sStr){0})};
    for (uint32_t slot = 0; slot < plan->inputs.count; slot++) {
        D2S_PUSH(s->arena, &s->names, plan->inputs.items[slot]->text);
        D2S_PUSH(s->arena, &pipeline.contents, NULL);
        d2s_hold(s, &pipeline, slot, plan->inputs.items[slot]);
    }
    D2sOutput nothing = {{0}, {&NO, 1}, .fields = D2S_NEW(s->arena, D2sAssigned, s->names.count)};
    uint32_t count = MAX(plan->outputs.count, 1);
    D2sWay *ways = D2S_NEW(s->arena, D2sWay, count);
    for (uint32_t i = 0; i < count; i++) {
        const D2sOutput *output = plan->outputs.count ? &plan->outputs.items[i] : &nothing;
        ways[i].output = output;
        ways[i].wants = d2s_wants_of(s, output);
        for (uint32_t j = 0; j < output->conditions.count; j++)
            D2S_PUSH(s->arena, &ways[i].conditions, output->conditions.items[j]);
        if (output->destination.len)
            ways[i].data_set = new_data_set(&walker, output->destination);
    }
    if (ir->node_count > FEW_NODES && is_hopeless(s))
        return (D2sSchedule){.is_too_long = true};
    if (ir->rewrite && count > 1)
        d2s_ways_drop_implied(s, &pipeline, ways, count);
    walk(&walker, &pipeline, ways, count);
    d2s_facts_undo(ir, 0);
    return s->result;
}
