/* Jansson, with the two values that it refuses made safe. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* null for NaN and the infinities. */
json_t *json_from_double(double value);

/* null for NULL; invalid UTF-8 is replaced. */
json_t *json_from_text(const char *text);
json_t *json_from_texts(const char *const *texts, size_t n_texts);

/* For a path or an argument, whose every byte matters. One that is no UTF-8 becomes a private-use character,
 * and json_restore_bytes turns that back, in place. */
json_t *json_from_bytes(const char *text);
json_t *json_from_arguments(const char *const *texts);
char *json_restore_bytes(char *text);

/* Indented, with each number in its shortest exact form. Free with g_free. */
char *json_to_text(const json_t *value);

gboolean json_write_file(const char *path, const json_t *value, GError **error);
