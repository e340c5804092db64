/* A mutant is one source file with one stretch of its text replaced. */
#pragma once

#include "mutation/operators/operator.h"
#include "mutation/settings.h"

typedef struct {
    unsigned line, column; /* From 1; a column counts characters. */
    unsigned utf16_column; /* As JavaScript counts. */
} text_position;

typedef struct {
    char *id; /* From the file, the function and the change, so edits elsewhere leave it alone. */
    const mutation_operator *made_by;
    const source_file *source;
    size_t start, end;
    text_position from, to;
    char *replacement;
} mutant;

/* Every mutant of the sources, in the order of their text. The settings must outlive them. */
GPtrArray *mutants_find(const mutation_settings *settings, GError **error);

GString *mutant_text(const mutant *fault);

/* A unified diff that `patch -p1` applies. */
char *mutant_diff(const mutant *fault);

/* Only the lines that differ, each as "- old" or "+ new" after `indent`. */
void mutant_append_change(const mutant *fault, const char *indent, GString *out);
