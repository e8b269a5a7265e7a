/* mask(text, rules). The vendor's page names the rules but does not define them exactly, so these
 * patterns follow its descriptions. In each, the last group that took part is the secret. */
#include "spleval/json.h"
#include "spleval/notation.h"
#include "spleval/number.h"
#include "spleval/regex.h"

typedef struct {
    const D2sSplRegex *regex;
    D2sStr cover;
    int64_t kept_first, kept_last;
} Rule;

typedef D2S_LIST(Rule) Rules;

static const struct {
    const char *name, *pattern;
} kinds[] = {
    {"IDCARD", "\\b([1-9]\\d{5}(?:18|19|20)\\d{9}[\\dXx])\\b"},
    {"PHONE", "(?:\\+86|\\b)(1[3-9]\\d{9})\\b"},
    {"LANDLINE_PHONE", "\\b(0\\d{2,3}-\\d{7,8})\\b"},
    {"CREDIT_CARD", "\\b((?:4\\d|5[1-5]|62)\\d{14,17}|3[47]\\d{13})\\b"},
    {"EMAIL", "([\\w.%+-]+@[A-Za-z\\d.-]+\\.[A-Za-z]{2,})"},
    {"IP_ADDRESS",
     "\\b((?:(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)\\.){3}(?:25[0-5]|2[0-4]\\d|1?\\d?\\d))\\b"},
};

static const D2sJson *member(const D2sJson *object, const char *name)
{
    return d2s_spl_json_follow(object, &(D2sSplPath){&(D2sSplPathStep){d2s_str(name), -1}, 1});
}

static D2sStr member_text(const D2sJson *object, const char *name, const char *otherwise)
{
    const D2sJson *found = member(object, name);
    return found ? found->text : d2s_str(otherwise);
}

static const char *pattern_for(D2sArena *arena, bool is_keyword, D2sStr word)
{
    if (is_keyword) {
        g_autofree char *key = g_regex_escape_string(word.ptr, (int)word.len);
        return d2s_str_printf(arena,
                              "(?:^|[^\\w])%s\\\\?[\"']?\\s*[:=]\\s*(?:\\\\\"(.*?)\\\\\"|"
                              "\"((?:[^\"\\\\]|\\\\.)*)\"|'([^']*)'|([^\\s,;&\"'{}\\[\\]]+))",
                              key)
            .ptr;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (d2s_str_is(word, kinds[i].name))
            return kinds[i].pattern;
    return NULL;
}

static bool add_rules(D2sSplRun *run, Rules *rules, const D2sJson *written)
{
    D2sStr mode = member_text(written, "mode", "");
    bool is_keyword = d2s_str_is(mode, "keyword");
    const D2sJson *words = member(written, is_keyword ? "keys" : "types");
    Rule rule = {.cover = member_text(written, "maskChar", "*")};
    if ((!is_keyword && !d2s_str_is(mode, "buildin")) || !words || words->kind != D2S_JSON_ARRAY ||
        d2s_str_char_count(rule.cover) != 1 ||
        !d2s_spl_read_integer(member_text(written, "keepPrefix", "0"), 10, &rule.kept_first) ||
        !d2s_spl_read_integer(member_text(written, "keepSuffix", "0"), 10, &rule.kept_last) ||
        rule.kept_first < 0 || rule.kept_last < 0)
        return false;
    for (const D2sJson *word = words->first; word; word = word->next) {
        const char *reason,
            *pattern = word->text.len ? pattern_for(&run->arena, is_keyword, word->text) : NULL;
        rule.regex = pattern ? d2s_spl_regex_find(run, d2s_str(pattern), &reason) : NULL;
        if (!rule.regex)
            return false;
        D2S_PUSH(&run->arena, rules, rule);
    }
    return true;
}

BODY(read_mask_rules)
{
    const D2sJson *list = d2s_spl_json_parse(run, text_of(args[0]));
    Rules *rules = D2S_NEW(&run->arena, Rules, 1);
    bool is_valid = list && list->kind == D2S_JSON_ARRAY;
    for (const D2sJson *rule = is_valid ? list->first : NULL; rule; rule = rule->next)
        is_valid &= add_rules(run, rules, rule);
    return is_valid
               ? of_notation(rules)
               : fail(run, op,
                      "the rules are not a JSON array of {\"mode\":\"keyword\",\"keys\":[...]} "
                      "and {\"mode\":\"buildin\",\"types\":[...]}");
}

/* A secret too short to keep its ends is covered whole. */
static void cover(D2sBuf *out, const Rule *rule, D2sStr secret)
{
    int64_t length = (int64_t)d2s_str_char_count(secret), index = 0;
    bool keeps_ends = length - rule->kept_first > rule->kept_last;
    for (size_t at = 0; at < secret.len; at = next_char(secret, at), index++)
        d2s_buf_add(out,
                    keeps_ends && (index < rule->kept_first || length - index <= rule->kept_last)
                        ? d2s_str_slice(secret, at, next_char(secret, at))
                        : rule->cover);
}

BODY(mask)
{
    const Rules *rules = args[1].notation;
    D2sStr text = text_of(args[0]);
    for (uint32_t i = 0; i < rules->count && text_fits(run, text.len); i++) {
        const Rule *rule = &rules->items[i];
        uint32_t groups = d2s_spl_regex_group_count(rule->regex) + 1;
        D2sSplSearch search;
        d2s_spl_search_start(&search, run, rule->regex, text, groups);
        D2sBuf out = {.arena = &run->arena};
        size_t copied = 0;
        while (d2s_spl_search_next(&search)) {
            size_t group = groups - 1;
            while (!found_group(&search, group).ptr)
                group--;
            d2s_buf_add(&out, d2s_str_slice(text, copied, search.bounds[2 * group]));
            cover(&out, rule, found_group(&search, group));
            copied = search.bounds[2 * group + 1];
        }
        if (copied) {
            d2s_buf_add(&out, d2s_str_slice(text, copied, text.len));
            text = d2s_buf_str(&out);
        }
    }
    return of_text(text);
}
