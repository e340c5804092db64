/* Names and writes the sweeps' files: <name>_<kind>_sweeps/<relation>-<parameter>-<metric>.csv and .svg. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "report/report.h"
#include "report/sweep/sweep.h"

#define FOLDER_SUFFIX "_sweeps"

/* What sweep_file can give. Anything else in the folder, such as a PDF made from a chart, is the user's. */
#define OWN_NAMES "^[a-z0-9_]*-[a-z0-9_]*-[a-z0-9_]*(-[0-9]+)?\\.(csv|svg)$"

enum { LONGEST_PART = 60 };

static const struct {
    const char *suffix;
    char *(*render)(const outcome *result);
} formats[] = { { ".csv", sweep_to_csv }, { ".svg", sweep_to_svg } };

/* Only letters that a shell, LaTeX and a file system that ignores case all leave alone. */
static char *stem_of(const outcome *result)
{
    const char *parts[] = { result->relation, text_at(result->figure, "parameter"),
                            text_at(result->figure, "metric") };
    GString *stem = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_string_append(stem, i ? "-" : "");
        for (size_t k = 0; parts[i][k] && k < LONGEST_PART; k++)
            g_string_append_c(stem, g_ascii_isalnum(parts[i][k]) ? g_ascii_tolower(parts[i][k]) : '_');
    }
    return g_string_free(stem, FALSE);
}

char *sweep_file(const findings *found, const outcome *result, const char *suffix)
{
    g_autofree char *folder = report_path(found, "", FOLDER_SUFFIX);
    g_autofree char *stem = stem_of(result);
    size_t number = 1;
    for (guint i = 0; i < found->outcomes->len && found->outcomes->pdata[i] != result; i++) {
        g_autofree char *earlier =
            sweep_points(found->outcomes->pdata[i]) ? stem_of(found->outcomes->pdata[i]) : NULL;
        number += g_strcmp0(earlier, stem) == 0;
    }
    return number > 1 ? g_strdup_printf("%s/%s-%zu%s", folder, stem, number, suffix)
                      : g_strdup_printf("%s/%s%s", folder, stem, suffix);
}

static gboolean remove_earlier_files(const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_regex_match_simple(OWN_NAMES, name, G_REGEX_RAW, 0) && unlink(path) != 0 && errno != ENOENT)
            return FAIL(error, ERROR_SYSTEM, "%s: cannot remove this file of an earlier run: %s", path,
                        g_strerror(errno));
    }
    rmdir(folder); /* Only if nothing else is in it. */
    return TRUE;
}

gboolean sweep_write_files(const findings *found, const char *folder, GError **error)
{
    g_autofree char *own_folder = report_path(found, folder, FOLDER_SUFFIX);
    gboolean written = remove_earlier_files(own_folder, error);
    for (guint i = 0; i < found->outcomes->len; i++) {
        const outcome *result = found->outcomes->pdata[i];
        for (size_t k = 0; sweep_points(result) && k < G_N_ELEMENTS(formats); k++) {
            g_autofree char *file = sweep_file(found, result, formats[k].suffix);
            g_autofree char *path = g_build_filename(folder, file, NULL);
            g_autofree char *text = formats[k].render(result);
            written &= files_write_atomically(path, text, strlen(text), written ? error : NULL);
        }
    }
    return written;
}
