#include "translate/regex/analyse.h"

#include "dsl/regex_match.h"
#include "translate/regex/work.h"

/* A spelling is one way through the regex, as UTF-8 with these bytes, which UTF-8 lacks. */
#define ANY_RUN "\xFF"
#define LINE_RUN "\xFE" /* .* where the text may hold a newline */
#define FULL_RUN "\xFD" /* .+ */
#define AT_START "\xFC"
#define AT_END "\xFB"

typedef D2S_LIST(D2sStr) Spellings;

typedef struct {
    D2sArena *arena;
    D2sRegexSubject subject;
    uint32_t limit;
} Speller;

static bool spell(const Speller *speller, D2sRx node, Spellings *out);

static bool add_spelling(const Speller *speller, Spellings *out, D2sStr first, D2sStr second)
{
    D2sStr text = d2s_str_concat(speller->arena, first, second);
    D2S_PUSH(speller->arena, out, text);
    return out->count <= speller->limit && text.len <= 4096;
}

static bool append(const Speller *speller, Spellings *starts, D2sRx node)
{
    Spellings ends = {0}, both = {0};
    if (!spell(speller, node, &ends))
        return false;
    for (uint32_t i = 0; i < starts->count; i++)
        for (uint32_t j = 0; j < ends.count; j++)
            if (!add_spelling(speller, &both, starts->items[i], ends.items[j]))
                return false;
    *starts = both;
    return true;
}

static bool add_all(const Speller *speller, Spellings *out, Spellings more)
{
    for (uint32_t i = 0; i < more.count; i++)
        D2S_PUSH(speller->arena, out, more.items[i]);
    return out->count <= speller->limit;
}

static bool spell_set(const Speller *speller, D2sCharSet set, Spellings *out)
{
    gunichar members[16];
    uint32_t count = d2s_charset_list(set, members, G_N_ELEMENTS(members));
    for (uint32_t i = 0; i < count && count <= G_N_ELEMENTS(members); i++) {
        char bytes[6];
        if (!add_spelling(speller, out, (D2sStr){bytes, g_unichar_to_utf8(members[i], bytes)},
                          (D2sStr){0}))
            return false;
    }
    return count <= G_N_ELEMENTS(members);
}

static bool spell_repeat(const Speller *speller, D2sRx node, Spellings *out)
{
    if (d2s_rx_run(node, false) && node->repeat.min <= 1) {
        D2sCharSet lacking = d2s_charset_not(speller->arena, node->items[0]->set);
        bool takes_all = d2s_charset_is_empty(lacking) || speller->subject == D2S_REGEX_ON_NAMES;
        const char *run = node->repeat.min ? FULL_RUN : takes_all ? ANY_RUN : LINE_RUN;
        return d2s_charset_within(lacking, d2s_charset_range(speller->arena, '\n', '\n')) &&
               add_spelling(speller, out, d2s_str(run), (D2sStr){0});
    }
    Spellings turns = {0};
    D2S_PUSH(speller->arena, &turns, D2S_STR(""));
    for (uint32_t count = 0; node->repeat.max <= 64; count++) {
        if (count >= node->repeat.min && !add_all(speller, out, turns))
            return false;
        if (count == node->repeat.max)
            return true;
        if (!append(speller, &turns, node->items[0]))
            return false;
    }
    return false;
}

static bool spell(const Speller *speller, D2sRx node, Spellings *out)
{
    if (node->kind == D2S_REGEX_SET)
        return spell_set(speller, node->set, out);
    if (node->kind == D2S_REGEX_REPEAT)
        return spell_repeat(speller, node, out);
    if (d2s_rx_is_anchor(node, D2S_REGEX_TEXT_START))
        return add_spelling(speller, out, D2S_STR(AT_START), (D2sStr){0});
    if (d2s_rx_is_anchor(node, D2S_REGEX_TEXT_END) ||
        (d2s_rx_is_anchor(node, D2S_REGEX_LAST_LINE_END) &&
         speller->subject != D2S_REGEX_ON_VALUES))
        return add_spelling(speller, out, D2S_STR(AT_END), (D2sStr){0});
    Spellings ways = {0};
    if (node->kind != D2S_REGEX_CHOICE)
        D2S_PUSH(speller->arena, &ways, D2S_STR(""));
    for (uint32_t i = 0; i < node->count && node->kind <= D2S_REGEX_GROUP; i++)
        if (node->kind == D2S_REGEX_CHOICE ? !spell(speller, node->items[i], &ways)
                                           : !append(speller, &ways, node->items[i]))
            return false;
    return node->kind <= D2S_REGEX_GROUP && add_all(speller, out, ways);
}

static bool strip(D2sStr *text, const char *mark, bool at_end)
{
    bool found = (at_end ? d2s_str_ends_with : d2s_str_starts_with)(*text, d2s_str(mark));
    if (found)
        *text = d2s_str_slice(*text, !at_end, text->len - at_end);
    return found;
}

static bool to_wildcard(const Speller *speller, D2sStr text, D2sWildcard *wildcard)
{
    bool is_open[2];
    for (int at_end = 0; at_end < 2; at_end++) {
        is_open[at_end] = !strip(&text, at_end ? AT_END : AT_START, at_end) &&
                          speller->subject == D2S_REGEX_ON_VALUES;
        while (is_open[at_end] && (strip(&text, LINE_RUN, at_end) || strip(&text, ANY_RUN, at_end)))
            ;
    }
    if (speller->subject == D2S_REGEX_ON_NAMES &&
        (d2s_str_is(text, FULL_RUN) || d2s_str_is(text, "__tag__:" FULL_RUN)))
        is_open[1] = strip(&text, FULL_RUN, true);
    if (is_open[0])
        D2S_PUSH(speller->arena, wildcard, D2S_STR(""));
    for (size_t at = 0, start = 0; at <= text.len; at++) {
        if (at < text.len && text.ptr[at] != ANY_RUN[0]) {
            if ((unsigned char)text.ptr[at] >= (unsigned char)AT_END[0])
                return false;
            continue;
        }
        bool is_end = !wildcard->count || (at == text.len && !is_open[1]);
        if (at > start || is_end)
            D2S_PUSH(speller->arena, wildcard,
                     d2s_str_copy(speller->arena, d2s_str_slice(text, start, at)));
        start = at + 1;
    }
    if (is_open[1])
        D2S_PUSH(speller->arena, wildcard, D2S_STR(""));
    return true;
}

bool d2s_regex_as_wildcards(D2sArena *arena, const D2sRegex *regex, D2sRegexSubject subject,
                            uint32_t limit, D2sWildcards *wildcards)
{
    Speller speller = {arena, subject, limit};
    Spellings spellings = {0};
    D2sWildcards found = {0};
    if (!spell(&speller, regex->root, &spellings))
        return false;
    for (uint32_t i = 0; i < spellings.count; i++) {
        D2S_PUSH(arena, &found, {0});
        if (!to_wildcard(&speller, spellings.items[i], &found.items[i]))
            return false;
    }
    *wildcards = found;
    return true;
}

D2sRegexAnswer d2s_regex_matches(const D2sRegex *regex, D2sStr text, bool whole)
{
    if (text.len < regex->root->min_length)
        return D2S_REGEX_NO;
    g_auto(D2sArena) arena = {0};
    const char *error;
    g_autoptr(D2sMatcher) matcher = d2s_matcher_new(&arena, regex, whole, false, &error);
    if (!matcher)
        return D2S_REGEX_UNKNOWN;
    g_autoptr(D2sPcreState) state = d2s_pcre_state_new(100000);
    D2sMatch match = d2s_match_start(matcher, state, text);
    return d2s_match_next(&match) ? D2S_REGEX_YES
           : match.gave_up        ? D2S_REGEX_UNKNOWN
                                  : D2S_REGEX_NO;
}

static void add_facts(D2sArena *arena, D2sRx node, uint32_t group, D2sRegexGroupFacts *facts)
{
    if (!group || (node->kind == D2S_REGEX_GROUP && node->group.number == group)) {
        facts->characters =
            d2s_charset_or(arena, facts->characters, d2s_rx_characters(arena, node));
        facts->min_length = MIN(facts->min_length, node->min_length);
        facts->max_length = MAX(facts->max_length, node->max_length);
    }
    for (uint32_t i = 0; i < node->count && group && node->has_group; i++)
        add_facts(arena, node->items[i], group, facts);
}

D2sRegexGroupFacts d2s_regex_group_facts(D2sArena *arena, const D2sRegex *regex, uint32_t group)
{
    D2sRegexGroupFacts facts = {.min_length = D2S_REGEX_UNBOUNDED};
    add_facts(arena, regex->root, group, &facts);
    facts.may_be_absent = group && !d2s_rx_always_sets(regex->root, group);
    facts.only_digits = d2s_charset_within(facts.characters, d2s_charset_class('d', false));
    return facts;
}
