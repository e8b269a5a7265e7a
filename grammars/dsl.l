/* The DSL's tokens: Python's, and what word processors and Chinese input methods make of them. */
%top{
#include "gen/dsl.tab.h"
}
%option reentrant prefix="d2s_dsl_yy" extra-type="D2sDslParser *" 8bit full never-interactive
%option noyywrap nounput noinput nodefault warn noyyalloc noyyrealloc noyyfree

%{
#define YY_FATAL_ERROR(message) ((void)yy_fatal_error, g_log(NULL, G_LOG_LEVEL_ERROR, "%s", message))
#define TEXT ((D2sStr){yytext, (size_t)yyleng})
#define TOKEN(kind) return (yyextra->token.span = d2s_dsl_source_span(yyextra, TEXT), kind)
#define VALUE(kind, make, ...)                                                                     \
    return (yyextra->token.span = d2s_dsl_source_span(yyextra, TEXT),                              \
            yyextra->token.value = make(yyextra, TEXT, ##__VA_ARGS__), kind)
#define STRING(open, close) VALUE(DSL_STRING, d2s_dsl_string, open, close)
#define COMMENT(mark)                                                                              \
    d2s_dsl_add_comment(yyextra, d2s_dsl_source_span(yyextra, TEXT),                               \
                        d2s_str_slice(TEXT, mark, (size_t)yyleng))
%}

BREAK     \r\n|\r|\n
BLANK     [ \t\f]|\xC2\xA0|\xE3\x80\x80|\xE2\x80[\x80-\x8D\xAF]|\xEF\xBB\xBF
DIGITS    [0-9](_?[0-9])*
EXPONENT  [eE][-+]?{DIGITS}
PREFIX    ([rRuUbBfF]|[bBfF][rR]|[rR][bBfF])?
ESCAPE    \\(\r\n|.|\n)
/* A character in a string between curly or full-width quotes, but for a straight quote. */
PASTED    [^\\\r\n"'\xE2\xEF]|{ESCAPE}|\xE2[^\x80].|\xEF[^\xBC].|\xEF\xBC[^\x82\x87]|\xE2\x80[^\x98\x99\x9C\x9D]
CURLY1    \xE2\x80[\x98\x99]|\xEF\xBC\x87
CURLY2    \xE2\x80[\x9C\x9D]|\xEF\xBC\x82

%%

{BLANK}+        ;
\\[ \t]*{BREAK} ;
{BREAK}" "* {
    size_t len = 1 + (yytext[0] == '\r' && yytext[1] == '\n');
    yyextra->at_line_start = true;
    yyextra->line_start = d2s_dsl_source_span(yyextra, (D2sStr){yytext, len}).end;
}
"#"[^\r\n]*     COMMENT(1);
"＃"[^\r\n]*    COMMENT(3);

{PREFIX}\"([^"\\\r\n]|{ESCAPE})*\"               STRING(1, 1);
{PREFIX}'([^'\\\r\n]|{ESCAPE})*'                 STRING(1, 1);
{PREFIX}\"\"\"(\"?\"?([^"\\]|{ESCAPE}))*\"\"\"   STRING(3, 3);
{PREFIX}'''('?'?([^'\\]|{ESCAPE}))*'''           STRING(3, 3);
{PREFIX}{CURLY2}({PASTED}|{CURLY1}|["'])*"”"     STRING(3, 3);
{PREFIX}{CURLY1}({PASTED}|{CURLY2}|["'])*"’"     STRING(3, 3);
{PREFIX}{CURLY2}({PASTED}|{CURLY1}|')*{CURLY2}   STRING(3, 3);
{PREFIX}{CURLY1}({PASTED}|{CURLY2}|\")*{CURLY1}  STRING(3, 3);
{PREFIX}{CURLY2}({PASTED}|{CURLY1}|')*\"         STRING(3, 1);
{PREFIX}{CURLY1}({PASTED}|{CURLY2}|\")*'         STRING(3, 1);
{PREFIX}(\"\"\"|''')                             TOKEN(DSL_OPEN_STRING);
{PREFIX}\"([^"\\\r\n]|{ESCAPE})*                 TOKEN(DSL_OPEN_STRING);
{PREFIX}'([^'\\\r\n]|{ESCAPE})*                  TOKEN(DSL_OPEN_STRING);
{PREFIX}({CURLY1}|{CURLY2}){PASTED}*             TOKEN(DSL_OPEN_STRING);

[1-9](_?[0-9])*|0(_?0)*|0[xX](_?[0-9a-fA-F])+|0[oO](_?[0-7])+|0[bB](_?[01])+ {
    VALUE(DSL_NUMBER, d2s_dsl_integer);
}
({DIGITS}?"."{DIGITS}|{DIGITS}"."){EXPONENT}?|{DIGITS}{EXPONENT} {
    VALUE(DSL_NUMBER, d2s_dsl_float);
}
[0-9][0-9a-zA-Z_]* TOKEN(DSL_BAD_NUMBER);

and             TOKEN(DSL_AND);
or              TOKEN(DSL_OR);
not             TOKEN(DSL_NOT);
in              TOKEN(DSL_IN);
is              TOKEN(DSL_IS);
if|elif|else|for|while|def|lambda|import|from|class|return|try|with|del TOKEN(DSL_RESERVED);
[a-zA-Z_][a-zA-Z0-9_]*  VALUE(DSL_NAME, d2s_dsl_name);
"${"[^}\r\n]*"}"        TOKEN(DSL_PARAMETER);

"("|"（"        TOKEN('(');
")"|"）"        TOKEN(')');
"["|"［"|"【"   TOKEN('[');
"]"|"］"|"】"   TOKEN(']');
"{"|"｛"        TOKEN('{');
"}"|"｝"        TOKEN('}');
","|"，"|"、"   TOKEN(',');
", "            yyleng = 1; TOKEN(',');
":"|"："        TOKEN(':');
";"|"；"        TOKEN(';');
"="|"＝"        TOKEN('=');
"+"|"＋"        TOKEN('+');
"-"|"－"|"−"    TOKEN('-');
"*"|"＊"        TOKEN('*');
"/"|"／"        TOKEN('/');
"%"|"％"        TOKEN('%');
"<"|"＜"        TOKEN('<');
">"|"＞"        TOKEN('>');
"**"            TOKEN(DSL_POWER);
"//"            TOKEN(DSL_FLOOR_DIVIDE);
("="|"＝"){2}           TOKEN(DSL_EQ);
("!"|"！")("="|"＝")    TOKEN(DSL_NE);
("<"|"＜")("="|"＝")    TOKEN(DSL_LE);
(">"|"＞")("="|"＝")    TOKEN(DSL_GE);

"&&"|"||"|.[\x80-\xBF]* TOKEN(DSL_STRAY);

%%

void *yyalloc(yy_size_t size, yyscan_t scanner G_GNUC_UNUSED)
{
    return g_malloc(size);
}

void *yyrealloc(void *memory, yy_size_t size, yyscan_t scanner G_GNUC_UNUSED)
{
    return g_realloc(memory, size);
}

void yyfree(void *memory, yyscan_t scanner G_GNUC_UNUSED)
{
    g_free(memory);
}
