/* The tokens of an e_search query. */
%top{
#include "gen/search.tab.h"
#define YYSTYPE D2S_SEARCH_YYSTYPE
}
%option reentrant bison-bridge prefix="d2s_search_yy" extra-type="D2sSearchParser *" 8bit full ecs
%option never-interactive noyywrap nounput noinput nodefault warn case-insensitive
%option noyyalloc noyyrealloc noyyfree

%{
#define YY_FATAL_ERROR(message) ((void)yy_fatal_error, g_log(NULL, G_LOG_LEVEL_ERROR, "%s", message))
#define YY_USER_ACTION yyextra->token = (D2sStr){yytext, (size_t)yyleng};
#define REFUSE(problem) return d2s_search_fail(yyextra, "%s", problem), SEARCH_D2S_SEARCH_YYerror
%}

/* Any character but ASCII marks, curly quotes and the full-width colon. */
WIDE   [\x80-\xE1\xE3-\xEE\xF0-\xFF]|\xE2[^\x80]|\xE2\x80[^\x98\x99\x9C\x9D]|\xEF[^\xBC]|\xEF\xBC[^\x9A]
BARE   [^ \t\r\n:()\[\]"'=<>~!,&|\\\x80-\xFF]|\\(.|\n)|{WIDE}

%%

[ \t\r\n]+  ;
and|"&&"    return SEARCH_AND;
or|"||"     return SEARCH_OR;
not|"!"     return SEARCH_NOT;
"=="        return SEARCH_EQUALS;
"~="        return SEARCH_MATCHES;
"<="        return SEARCH_AT_MOST;
">="        return SEARCH_AT_LEAST;
[:\[\],=<>] return yytext[0];
")"         return yyextra->depth--, ')';
"(" {
    if (++yyextra->depth > D2S_REGEX_MAX_DEPTH)
        REFUSE("brackets nested more than " G_STRINGIFY(D2S_REGEX_MAX_DEPTH) " deep");
    return '(';
}
{BARE}+ {
    yylval->word = (D2sSearchWord){yyextra->token, false};
    return SEARCH_BARE;
}
\"([^"\\]|\\(.|\n))*\" {
    yylval->word = (D2sSearchWord){{yytext + 1, (size_t)yyleng - 2}, true};
    return SEARCH_QUOTED;
}
\"                  REFUSE("a quote that is not closed");
"!="                REFUSE("\"!=\", which queries lack: write not FIELD==VALUE");
'|“|”|‘|’           REFUSE("a quote other than \", the only one that queries have");
"："                REFUSE("a full-width colon outside quotes");
.                   return SEARCH_D2S_SEARCH_YYUNDEF;
<<EOF>>             return yyextra->token = (D2sStr){0}, 0;

%%

/* A query is short, and its scanner makes five small allocations. */
void *yyalloc(yy_size_t size, yyscan_t scanner)
{
    return d2s_arena_alloc(yyget_extra(scanner)->arena, size);
}

/* Flex widens only a buffer that it refills, or a stack of several. */
void *yyrealloc(void *memory G_GNUC_UNUSED, yy_size_t size G_GNUC_UNUSED,
                yyscan_t scanner G_GNUC_UNUSED)
{
    g_assert_not_reached();
}

void yyfree(void *memory G_GNUC_UNUSED, yyscan_t scanner G_GNUC_UNUSED)
{
}
