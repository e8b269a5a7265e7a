/* The DSL: steps, whose arguments are Python expressions. A line break means nothing, since no
 * step can be read as the continuation of another. parse.c recovers from errors. */
%require "3.8"
%define api.pure full
%define api.prefix {d2s_dsl_yy}
%define api.token.prefix {DSL_}
%define api.location.type {D2sSpan}
%define parse.error custom
%locations
%expect 0
%param {D2sDslParser *parser}

%code requires {
#include "dsl/syntax.h"
}

%union {
    D2sDslSyntax *node;
    D2sDslSequence sequence;
    D2sDslOperator op;
}

%code {
#define YYLLOC_DEFAULT(span, parts, count)                                                         \
    (span) = (count) ? (D2sSpan){YYRHSLOC(parts, 1).start, YYRHSLOC(parts, count).end}             \
                     : (D2sSpan){YYRHSLOC(parts, 0).end, YYRHSLOC(parts, 0).end}
#define d2s_dsl_yylex(value, span, parser) d2s_dsl_next_token(&(value)->node, span, parser)
#define EMPTY NULL
#define ONE(item) d2s_dsl_append(EMPTY, item)
#define BRANCH(kind, ...) d2s_dsl_branch(parser, D2S_DSL_##kind, __VA_ARGS__)
#define OPERATOR(name, ...) d2s_dsl_operator(parser, D2S_DSL_OP_##name, __VA_ARGS__)

/* Called only when bison's own stack is full. */
static void d2s_dsl_yyerror(const D2sSpan *span, D2sDslParser *parser,
                            const char *message G_GNUC_UNUSED)
{
    d2s_dsl_too_deep(parser, *span);
}
}

%token END 0
%token <node> NAME STRING NUMBER
%token AND OR NOT IN IS EQ NE LE GE POWER FLOOR_DIVIDE
/* The grammar takes none of these; they are told apart for the message. */
%token RESERVED PARAMETER OPEN_STRING BAD_NUMBER STRAY TOO_DEEP

%type <node> call keyword expression bound stride
%type <sequence> arguments item_list pair_list strings
%type <op> comparator

/* Python's levels. One rule for all of them spares each operand a reduction at every level. */
%left OR
%left AND
%precedence NEGATION
%left EQ NE '<' LE '>' GE IN IS NOT
%left '+' '-'
%left '*' '/' FLOOR_DIVIDE '%'
%precedence SIGN
%right POWER
%precedence '['

%%

script: %empty | script step | script ';' | script ',';

step:
    call   { d2s_dsl_add_step(parser, $1); }
  | STRING { d2s_dsl_add_step(parser, $1); }
  | NAME   {
        /* The next token has been read by now, so an assignment gets one message, not two. */
        if (parser->token.kind != '=')
            d2s_dsl_add_step(parser, $1);
    };

call:
    NAME '(' ')'               { $$ = d2s_dsl_call(parser, @$, $1, EMPTY); }
  | NAME '(' arguments ')'     { $$ = d2s_dsl_call(parser, @$, $1, $3); }
  | NAME '(' arguments ',' ')' { $$ = d2s_dsl_call(parser, @$, $1, $3); };

arguments:
    expression               { $$ = ONE($1); }
  | keyword                  { $$ = ONE($1); }
  | arguments ',' expression { $$ = d2s_dsl_append($1, $3); }
  | arguments ',' keyword    { $$ = d2s_dsl_append($1, $3); };
keyword: NAME '=' expression { $$ = $3; $$->keyword = &$1->node; };

comparator:
    EQ     { $$ = D2S_DSL_OP_EQ; }
  | NE     { $$ = D2S_DSL_OP_NE; }
  | '<'    { $$ = D2S_DSL_OP_LT; }
  | LE     { $$ = D2S_DSL_OP_LE; }
  | '>'    { $$ = D2S_DSL_OP_GT; }
  | GE     { $$ = D2S_DSL_OP_GE; }
  | IN     { $$ = D2S_DSL_OP_IN; }
  | NOT IN { $$ = D2S_DSL_OP_NOT_IN; }
  | IS %prec NEGATION { $$ = D2S_DSL_OP_IS; }
  | IS NOT { $$ = D2S_DSL_OP_IS_NOT; };

expression:
    NAME | NUMBER | STRING | call
  | strings                   { $$ = d2s_dsl_join_strings(parser, @$, $1); }
  | expression OR expression  { $$ = d2s_dsl_logic(parser, D2S_DSL_OP_OR, @$, $1, $3); }
  | expression AND expression { $$ = d2s_dsl_logic(parser, D2S_DSL_OP_AND, @$, $1, $3); }
  | NOT expression %prec NEGATION { $$ = OPERATOR(NOT, @$, $2, NULL); }
  | expression comparator expression %prec EQ { $$ = d2s_dsl_compare(parser, $2, @$, $1, $3); }
  | expression '+' expression { $$ = OPERATOR(ADD, @$, $1, $3); }
  | expression '-' expression { $$ = OPERATOR(SUBTRACT, @$, $1, $3); }
  | expression '*' expression { $$ = OPERATOR(MULTIPLY, @$, $1, $3); }
  | expression '/' expression { $$ = OPERATOR(DIVIDE, @$, $1, $3); }
  | expression '%' expression { $$ = OPERATOR(MODULO, @$, $1, $3); }
  | expression FLOOR_DIVIDE expression { $$ = OPERATOR(FLOOR_DIVIDE, @$, $1, $3); }
  | expression POWER expression        { $$ = OPERATOR(POWER, @$, $1, $3); }
  | '-' expression %prec SIGN { $$ = d2s_dsl_sign(parser, D2S_DSL_OP_NEGATE, @$, $2); }
  | '+' expression %prec SIGN { $$ = d2s_dsl_sign(parser, D2S_DSL_OP_PLUS, @$, $2); }
  | '(' expression ')'        { $$ = $2; $$->last_compared = NULL; }
  | '(' ')'                   { $$ = BRANCH(TUPLE, @$, EMPTY); }
  | '(' item_list ',' ')'     { $$ = BRANCH(TUPLE, @$, $2); }
  | '(' item_list ',' expression ')' { $$ = BRANCH(TUPLE, @$, d2s_dsl_append($2, $4)); }
  | '[' ']'                   { $$ = BRANCH(LIST, @$, EMPTY); }
  | '[' item_list comma ']'   { $$ = BRANCH(LIST, @$, $2); }
  | '{' '}'                   { $$ = BRANCH(DICT, @$, EMPTY); }
  | '{' pair_list comma '}'   { $$ = BRANCH(DICT, @$, $2); }
  | expression '[' expression ']' { $$ = OPERATOR(INDEX, @$, $1, $3); }
  | expression '[' bound ':' bound stride ']' {
        D2sDslSequence bounded = d2s_dsl_append(d2s_dsl_append(ONE($1), $3), $5);
        $$ = BRANCH(OPERATOR, @$, d2s_dsl_append(bounded, $6));
        $$->node.op = D2S_DSL_OP_SLICE;
    };

comma: %empty | ',';

stride: %empty { $$ = d2s_dsl_leaf(parser, D2S_DSL_NONE, @$); } | ':' bound { $$ = $2; };
bound: %empty { $$ = d2s_dsl_leaf(parser, D2S_DSL_NONE, @$); } | expression;

strings:
    STRING STRING  { $$ = d2s_dsl_append(ONE($1), $2); }
  | strings STRING { $$ = d2s_dsl_append($1, $2); };

item_list: expression { $$ = ONE($1); } | item_list ',' expression { $$ = d2s_dsl_append($1, $3); };

pair_list:
    expression ':' expression               { $$ = d2s_dsl_append(ONE($1), $3); }
  | pair_list ',' expression ':' expression { $$ = d2s_dsl_append(d2s_dsl_append($1, $3), $5); };

%%

static int yyreport_syntax_error(const yypcontext_t *context, D2sDslParser *parser)
{
    /* After an operand, the likeliest omission is whatever would have ended it. */
    yysymbol_kind_t kinds[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
    D2sBuf expected = {.arena = parser->arena};
    bool takes_value = false;
    for (int i = 0; i < count; i++) {
        const char *name = yysymbol_name(kinds[i]);
        takes_value |= kinds[i] == YYSYMBOL_NUMBER;
        if (strlen(name) == 3 && strchr(",:)]}", name[1]))
            d2s_buf_printf(&expected, "%s\"%c\"", expected.len ? " or " : "", name[1]);
    }
    d2s_dsl_syntax_error(parser, takes_value ? "a value" : expected.len ? expected.ptr : NULL);
    return 0;
}
