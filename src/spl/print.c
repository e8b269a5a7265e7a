/* Statements and stages as text. */
#include "spl/print.h"

#include "spl/printer.h"

/* A comma, and a new line if this one is full. */
static void print_comma(Printer *p)
{
    ADD(p, ",");
    bool full = !p->flat && p->out->len - p->line_start > WIDTH - 5 * INDENT;
    p->indent += INDENT;
    if (full)
        new_line(p);
    else
        ADD(p, " ");
    p->indent -= INDENT;
}

static void print_comments(Printer *p, const D2sStr *comments, uint32_t count)
{
    for (const D2sStr *text = comments; count--; text++) {
        d2s_buf_add_text(p->out, text->len ? "-- " : "--");
        d2s_spl_comment_print(p->out, *text);
        new_line(p);
    }
}

static bool has_item_comments(const D2sSplStage *stage)
{
    for (uint32_t i = 0; i < stage->items.count; i++)
        if (stage->items.items[i].comments.count)
            return true;
    return false;
}

static size_t least_width(const D2sSplStage *stage)
{
    size_t width = 0;
    for (uint32_t i = 0; i < stage->operands.count; i++)
        width += stage->operands.items[i]->least_width;
    for (uint32_t i = 0; i < stage->items.count && width <= WIDTH; i++) {
        const D2sSplItem *item = &stage->items.items[i];
        width += item->name.len + (item->value ? item->value->least_width : 0);
    }
    return width;
}

static void print_items(Printer *p, const D2sSplStage *stage)
{
    bool one_a_line = !p->flat && stage->instruction == D2S_SPL_EXTEND &&
                      (stage->items.count > 1 || has_item_comments(stage));
    p->indent = one_a_line ? INDENT : 0;
    for (uint32_t i = 0; i < stage->items.count; i++) {
        const D2sSplItem *item = &stage->items.items[i];
        if (one_a_line) {
            d2s_buf_add_text(p->out, i ? "," : "");
            new_line(p);
            print_comments(p, item->comments.items, item->comments.count);
        } else if (i) {
            print_comma(p);
        } else if (stage->instruction < D2S_SPL_PARSE_REGEXP) {
            ADD(p, " ");
        } else {
            p->indent = INDENT;
            space_or_line(p);
            p->indent = 0;
            ADD(p, "as ");
        }
        d2s_spl_print_name(p, item->name);
        if (item->value) {
            ADD(p, " = ");
            d2s_spl_print_expr(p, item->value, BINDS_OR);
        }
    }
    p->indent = 0;
}

static void print_stage(Printer *p, const D2sSplStage *stage)
{
    d2s_buf_add_text(p->out, d2s_spl_instruction_info(stage->instruction)->name);
    for (uint32_t i = 0; i < stage->flags.count; i++) {
        const D2sSplFlag *flag = &stage->flags.items[i];
        ADD(p, " -");
        d2s_buf_add(p->out, flag->name);
        if (flag->value) {
            ADD(p, "=");
            d2s_spl_print_expr(p, flag->value, BINDS_LAMBDA);
        }
    }
    for (uint32_t i = 0; i < stage->operands.count; i++) {
        d2s_buf_add_text(p->out, i ? ", " : " ");
        d2s_spl_print_expr(p, stage->operands.items[i], BINDS_OR);
    }
    print_items(p, stage);
}

static D2sSpan *print_statement(Printer *p, const D2sSplStatement *statement, bool alone,
                                D2sSpan *places)
{
    print_comments(p, statement->comments.items, statement->comments.count);
    bool one_line = alone && statement->stages.count == 1;
    if (one_line)
        print_comments(p, statement->stages.items[0]->comments.items,
                       statement->stages.items[0]->comments.count);
    if (statement->name.len) {
        ADD(p, ".let ");
        d2s_buf_add(p->out, statement->name);
        ADD(p, " = ");
    }
    d2s_buf_add_byte(p->out, statement->source.len ? '$' : '*');
    d2s_buf_add(p->out, statement->source);
    for (uint32_t i = 0; i < statement->stages.count; i++) {
        const D2sSplStage *stage = statement->stages.items[i];
        if (one_line) {
            ADD(p, " ");
        } else {
            new_line(p);
            print_comments(p, stage->comments.items, stage->comments.count);
        }
        ADD(p, "| ");
        size_t start = p->out->len;
        Printer attempt = flat_attempt(p);
        bool may_be_flat = least_width(stage) <= WIDTH && !has_item_comments(stage);
        if (may_be_flat)
            print_stage(&attempt, stage);
        if (!may_be_flat || !kept(&attempt, start))
            print_stage(p, stage);
        if (places)
            *places++ = (D2sSpan){start, p->out->len};
    }
    if (!alone || statement->name.len || statement->destination.len)
        ADD(p, ";");
    if (statement->destination.len) {
        ADD(p, " -- destination: ");
        d2s_spl_comment_print(p->out, statement->destination);
    }
    new_line(p);
    return places;
}

void d2s_spl_print(D2sBuf *out, const D2sSplScript *script, D2sSpan *places)
{
    Printer p = {out, out->len, .give_up = SIZE_MAX};
    for (uint32_t i = 0; i < script->statements.count; i++) {
        const D2sSplStatement *statement = script->statements.items[i];
        if (i && (statement->name.len || statement->stages.count))
            new_line(&p);
        places = print_statement(&p, statement, script->statements.count == 1, places);
    }
}
