/* The URL functions. Presto reads URLs with java.net.URI, which follows RFC 2396 strictly: one
 * space or stray % makes every part NULL. GUri is too forgiving to stand in for it. */
#include "spleval/cast.h"
#include "spleval/number.h"

#include <arpa/inet.h>

/* A part that is not there has a NULL pointer. */
typedef struct {
    D2sStr scheme, host, port, path, query, fragment;
} Url;

static bool has_escape_at(D2sStr text, size_t at)
{
    return at + 2 < text.len && g_ascii_isxdigit(text.ptr[at + 1]) &&
           g_ascii_isxdigit(text.ptr[at + 2]);
}

static bool is_legal(D2sStr text, bool takes_brackets)
{
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at];
        if (g_ascii_isalnum(c) || is_continuation_byte(c))
            continue;
        if ((uint8_t)c >= 0x80) {
            gunichar wide = g_utf8_get_char(text.ptr + at);
            if (wide < 0xA0 || g_unichar_isspace(wide))
                return false;
        } else if (c == '%' ? !has_escape_at(text, at)
                            : !d2s_byte_is_among(c, "/.=&-_?:!~*'();@+$,") &&
                                  !(takes_brackets && d2s_byte_is_among(c, "[]"))) {
            return false;
        }
    }
    return true;
}

/* Takes what follows the first `mark` off `text`. */
static D2sStr cut_at(D2sStr *text, char mark)
{
    const char *found = memchr(text->ptr, mark, text->len);
    if (!found)
        return (D2sStr){0};
    D2sStr rest = d2s_str_slice(*text, (size_t)(found - text->ptr) + 1, text->len);
    text->len -= rest.len + 1;
    return rest;
}

static bool is_address(int family, D2sStr text)
{
    char copy[INET6_ADDRSTRLEN] = "";
    struct in6_addr address;
    return text.len < sizeof copy && inet_pton(family, memcpy(copy, text.ptr, text.len), &address);
}

static bool is_dotted_quad(D2sStr host)
{
    int parts = 0;
    for (D2sStr part = host; part.ptr; part = host, parts++) {
        host = cut_at(&part, '.');
        int64_t number;
        if (!d2s_spl_read_integer(part, 10, &number) || !g_ascii_isdigit(part.ptr[0]) ||
            number > 255)
            return false;
    }
    return parts == 4;
}

static bool is_host_name(D2sStr host)
{
    host.len -= host.len && host.ptr[host.len - 1] == '.';
    size_t label = 0;
    for (size_t at = 0; at <= host.len; at++) {
        if (at < host.len && host.ptr[at] != '.') {
            if (!g_ascii_isalnum(host.ptr[at]) && host.ptr[at] != '-')
                return false;
        } else if (at == label || host.ptr[label] == '-' || host.ptr[at - 1] == '-') {
            return false;
        } else if (at < host.len) {
            label = at + 1;
        }
    }
    return !label || g_ascii_isalpha(host.ptr[label]);
}

/* An authority that is legal but not a server's, such as a_b.com, gives no host and no port. */
static bool read_authority(D2sStr text, Url *url)
{
    D2sStr user = text, host = cut_at(&user, '@'), port;
    bool is_server = !host.ptr || is_legal(user, false);
    host = host.ptr ? host : text;
    if (host.len && host.ptr[0] == '[') {
        port = cut_at(&host, ']');
        is_server &= port.ptr && is_address(AF_INET6, d2s_str_slice(host, 1, host.len)) &&
                     (!port.len || port.ptr[0] == ':');
        port = d2s_str_slice(port, port.len > 0, port.len);
        host.len++;
    } else {
        port = cut_at(&host, ':');
        is_server &= is_dotted_quad(host) || is_host_name(host);
    }
    int64_t number;
    if (!is_server ||
        (port.len && !(g_ascii_isdigit(port.ptr[0]) && d2s_spl_read_integer(port, 10, &number) &&
                       number <= INT32_MAX)))
        return is_legal(text, false);
    url->host = host;
    url->port = port;
    return true;
}

static bool read_url(D2sStr text, Url *url)
{
    *url = (Url){.fragment = cut_at(&text, '#')};
    size_t end = 0;
    bool is_scheme = text.len && g_ascii_isalpha(text.ptr[0]);
    for (; end < text.len && !d2s_byte_is_among(text.ptr[end], ":/?"); end++)
        is_scheme &= g_ascii_isalnum(text.ptr[end]) || d2s_byte_is_among(text.ptr[end], "+-.");
    if (!is_legal(url->fragment, true))
        return false;
    if (end < text.len && text.ptr[end] == ':') {
        url->scheme = d2s_str_slice(text, 0, end);
        text = d2s_str_slice(text, end + 1, text.len);
        if (!is_scheme || !text.len || text.ptr[0] != '/')
            return is_scheme && text.len && is_legal(text, true);
    }
    url->query = cut_at(&text, '?');
    url->path = text;
    if (d2s_str_starts_with(text, D2S_STR("//"))) {
        D2sStr authority = d2s_str_slice(text, 2, text.len);
        cut_at(&authority, '/');
        url->path = d2s_str_slice(text, 2 + authority.len, text.len);
        if (authority.len ? !read_authority(authority, url)
                          : !url->path.len && !url->query.ptr && !url->fragment.ptr)
            return false;
    }
    return is_legal(url->path, false) && is_legal(url->query, true);
}

static inline int hex_value(char digit)
{
    return (digit & 15) + 9 * (digit >> 6);
}

static D2sSplValue decode(D2sSplRun *run, const D2sSplOp *op, D2sStr text, char for_plus)
{
    char *start = d2s_arena_alloc(&run->arena, text.len), *out = start;
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at];
        if (c != '%') {
            *out++ = c == '+' ? for_plus : c;
        } else if (has_escape_at(text, at)) {
            *out++ = (char)(hex_value(text.ptr[at + 1]) * 16 + hex_value(text.ptr[at + 2]));
            at += 2;
        } else {
            return fail_on(run, op, "a % is not followed by two hexadecimal digits", text);
        }
    }
    return of_text(d2s_spl_valid_text(&run->arena, (D2sStr){start, (size_t)(out - start)},
                                      D2S_SPL_REPLACEMENT_CHARACTER));
}

BODY(url_decode)
{
    return decode(run, op, text_of(args[0]), ' ');
}

BODY(url_encode)
{
    if (!text_fits(run, args[0].count))
        return fail_limit(run, op);
    char *start = d2s_arena_alloc(&run->arena, 3 * (size_t)args[0].count), *out = start;
    for (uint32_t i = 0; i < args[0].count; i++) {
        uint8_t byte = (uint8_t)args[0].bytes[i];
        if (g_ascii_isalnum(byte) || byte == '-' || byte == '_' || byte == '.' || byte == '*') {
            *out++ = (char)byte;
        } else if (byte == ' ') {
            *out++ = '+';
        } else {
            *out++ = '%';
            *out++ = "0123456789ABCDEF"[byte >> 4];
            *out++ = "0123456789ABCDEF"[byte & 15];
        }
    }
    return of_text((D2sStr){start, (size_t)(out - start)});
}

#define URL_PART(name, part)                                                                       \
    BODY(name)                                                                                     \
    {                                                                                              \
        Url url;                                                                                   \
        return read_url(text_of(args[0]), &url) ? decode(run, op, url.part, '+') : D2S_SPL_NULL;   \
    }

URL_PART(url_protocol, scheme)
URL_PART(url_host, host)
URL_PART(url_path, path)
URL_PART(url_query, query)
URL_PART(url_fragment, fragment)

BODY(url_port)
{
    Url url;
    int64_t port;
    return read_url(text_of(args[0]), &url) && d2s_spl_read_integer(url.port, 10, &port)
               ? of_integer(port)
               : D2S_SPL_NULL;
}

/* Presto decodes the query before it splits it. */
BODY(url_parameter)
{
    Url url;
    if (!read_url(text_of(args[0]), &url) || !url.query.ptr)
        return D2S_SPL_NULL;
    D2sStr rest = text_of(decode(run, op, url.query, '+'));
    for (D2sStr name = rest; name.ptr; name = rest) {
        rest = cut_at(&name, '&');
        D2sStr value = cut_at(&name, '=');
        if (d2s_str_equal(name, text_of(args[1])))
            return of_text(value);
    }
    return D2S_SPL_NULL;
}
