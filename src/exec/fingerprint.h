/* What a command's results depend on, part by part. Results are reused, or taken from another process, only
 * where every part is equal. */
#pragma once

#include "base/json.h"

/* An object. A key names its part in messages, such as "the config", and the value is a digest. */
typedef json_t fingerprint;

void fingerprint_add(fingerprint *parts, const char *part, const void *bytes, size_t size);

/* Adds nothing for NULL, which thereby differs from every text. */
void fingerprint_add_text(fingerprint *parts, const char *part, const char *text);

/* A file that must stay as it is, or stay absent. */
void fingerprint_add_file(fingerprint *parts, const char *part, const char *path);

/* A file that may as well be the subject's output, such as a log. It counts only if it has contents now. */
void fingerprint_add_named_file(fingerprint *parts, const char *name, const char *path);

/* Whether the name is that of source code, a library or a file of settings. */
gboolean fingerprint_is_code(const char *name);

enum { FINGERPRINT_MAX_ENTRIES = 20000 };

/* Those files, and programs, below `folder`, each named `prefix` and then its path from there.
 * Leaves out hidden folders, virtual environments and the folder `left_out`. FALSE if there were more files
 * and folders than the limit, and only the nearest were taken. */
gboolean fingerprint_add_code(fingerprint *parts, const char *prefix, const char *folder,
                              const char *left_out);

/* The parts that differ, as a list for a message, or NULL. */
char *fingerprint_difference(fingerprint *earlier, fingerprint *later);
