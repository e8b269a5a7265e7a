/* The DSL interpreter. */
#pragma once

#include "base/program.h"
#include "dsl/tree.h"

/* Returns: (transfer full): NULL if errors were added. The arguments, but for `diags`, must outlive
 * the program. */
D2sProgram *d2s_dsleval_prepare(const D2sDslScript *script, const D2sEnvironment *environment,
                                D2sDiags *diags);

/* Prepares one script after another only to see whether they could start. It keeps the regexes that
 * it has compiled. */
typedef struct D2sDslProgram D2sDslVetter;

/* `environment` must outlive the result. */
D2sDslVetter *d2s_dsleval_vetter_new(const D2sEnvironment *environment);
void d2s_dsleval_vetter_free(D2sDslVetter *vetter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(D2sDslVetter, d2s_dsleval_vetter_free)
/* Adds the errors that preparing would find in constants. */
void d2s_dsleval_vet(D2sDslVetter *vetter, const D2sDslScript *script, D2sDiags *diags);
