/* Documents from JSON that a program wrote. Jansson's own reader is over ten times slower on long
 * strings, and refuses a NUL in a key, which a field's name may hold. */
#pragma once

#include "codec/document.h"

/* Returns: (transfer full): NULL unless all of `text` is JSON whose numbers fit in 64 bits. */
json_t *d2s_doc_load(D2sStr text);
