/* A mutation operator is one file here and one row in registry.c. */
#pragma once

#include "mutation/site.h"

/* For a SITE_OPERATOR. A table of these ends with a NULL `from`. */
typedef struct {
    const char *from, *to;
    gboolean python_only;
} token_swap;

/* It has `swaps`, `mutate` or both. */
typedef struct {
    const char *name;
    const char *summary;
    const token_swap *swaps;                    /* Each row that fits gives a mutant. */
    char *(*mutate)(const mutation_site *site); /* A new text for the site's place, or NULL. */
} mutation_operator;

extern const mutation_operator *const all_mutation_operators[]; /* Ends with NULL. */

const char *mutation_operator_name(size_t index); /* NULL past the last. */

/* For `instar list`. */
void mutation_operators_describe(GString *out);
