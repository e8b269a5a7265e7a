#include "codec/hash.h"

#include <nettle/nettle-meta.h>
#include <zlib.h>

enum {
    LONGEST_DIGEST = 64
};

static const guchar *bytes_of(D2sStr s)
{
    return (const guchar *)(s.len ? s.ptr : "");
}

D2sStr d2s_hash_digest(D2sArena *arena, GChecksumType type, D2sStr data)
{
    /* Nettle uses the processor's hashing instructions, which GLib does not. */
    static const struct nettle_hash *const hashes[] = {[G_CHECKSUM_MD5] = &nettle_md5,
                                                       [G_CHECKSUM_SHA1] = &nettle_sha1,
                                                       [G_CHECKSUM_SHA256] = &nettle_sha256,
                                                       [G_CHECKSUM_SHA384] = &nettle_sha384,
                                                       [G_CHECKSUM_SHA512] = &nettle_sha512};
    const struct nettle_hash *hash = hashes[type];
    void *state = d2s_arena_alloc(arena, hash->context_size);
    uint8_t *digest = d2s_arena_alloc(arena, hash->digest_size);
    hash->init(state);
    hash->update(state, data.len, bytes_of(data));
    hash->digest(state, hash->digest_size, digest);
    return (D2sStr){(char *)digest, hash->digest_size};
}

D2sStr d2s_hash_hmac(D2sArena *arena, GChecksumType type, D2sStr key, D2sStr data)
{
    g_autoptr(GHmac) hmac = g_hmac_new(type, bytes_of(key), key.len);
    gsize len = LONGEST_DIGEST;
    guint8 *digest = d2s_arena_alloc(arena, len);
    g_hmac_update(hmac, bytes_of(data), (gssize)data.len);
    g_hmac_get_digest(hmac, digest, &len);
    return (D2sStr){(char *)digest, len};
}

uint32_t d2s_hash_crc32(D2sStr data)
{
    return (uint32_t)crc32_z(0, bytes_of(data), data.len);
}

D2sStr d2s_hex_encode(D2sArena *arena, D2sStr data, bool upper_case)
{
    const char *digits = upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
    char *text = d2s_arena_alloc(arena, 2 * data.len);
    for (size_t i = 0; i < data.len; i++) {
        text[2 * i] = digits[(guchar)data.ptr[i] >> 4];
        text[2 * i + 1] = digits[data.ptr[i] & 0xF];
    }
    return (D2sStr){text, 2 * data.len};
}

bool d2s_hex_decode(D2sArena *arena, D2sStr text, D2sStr *data)
{
    if (text.len % 2)
        return false;
    char *bytes = d2s_arena_alloc(arena, text.len / 2);
    for (size_t i = 0; i < text.len; i += 2) {
        int high = g_ascii_xdigit_value(text.ptr[i]), low = g_ascii_xdigit_value(text.ptr[i + 1]);
        if (high < 0 || low < 0)
            return false;
        bytes[i / 2] = (char)(high << 4 | low);
    }
    *data = (D2sStr){bytes, text.len / 2};
    return true;
}

D2sStr d2s_base64_encode(D2sArena *arena, D2sStr data, bool url_safe)
{
    char *text = d2s_arena_alloc(arena, (data.len / 3 + 1) * 4 + 4);
    int state = 0, save = 0;
    size_t len = g_base64_encode_step(bytes_of(data), data.len, FALSE, text, &state, &save);
    len += g_base64_encode_close(FALSE, text + len, &state, &save);
    for (size_t i = 0; url_safe && i < len; i++)
        text[i] = text[i] == '+' ? '-' : text[i] == '/' ? '_' : text[i];
    return (D2sStr){text, len};
}

/* GLib skips what it does not know and needs the padding, so the text is checked and completed. */
bool d2s_base64_decode(D2sArena *arena, D2sStr text, bool url_safe, D2sStr *data)
{
    size_t len = text.len;
    while (len && text.ptr[len - 1] == '=')
        len--;
    size_t padded = (len + 3) / 4 * 4;
    if (len % 4 == 1 || (text.len != len && text.len != padded))
        return false;
    char *plain = memset(d2s_arena_alloc(arena, padded), '=', padded);
    for (size_t i = 0; i < len; i++) {
        char c = text.ptr[i];
        if (c == (url_safe ? '-' : '+'))
            c = '+';
        else if (c == (url_safe ? '_' : '/'))
            c = '/';
        else if (!g_ascii_isalnum(c))
            return false;
        plain[i] = c;
    }
    guchar *bytes = d2s_arena_alloc(arena, padded / 4 * 3 + 3);
    int state = 0;
    guint save = 0;
    *data = (D2sStr){(char *)bytes, g_base64_decode_step(plain, padded, bytes, &state, &save)};
    return true;
}
