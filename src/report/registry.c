#include "report/report.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "report/sweep/sweep.h"

#define FORMATS(ROW) \
    ROW(report_json) \
    ROW(report_junit) \
    ROW(report_html)

#define DECLARE(def) extern const report_format def;
#define ADDRESS(def) &def,
FORMATS(DECLARE)
static const report_format *const all_formats[] = { FORMATS(ADDRESS) };

gboolean reports_prepare_folder(const char *folder, const char *option, GError **error)
{
    return (files_make_folder(folder, NULL) && access(folder, W_OK) == 0) ||
           FAIL(error, ERROR_INPUT, "%s: cannot write reports here (%s); choose another folder with %s",
                folder, g_strerror(errno), option);
}

gboolean reports_write(const report_source *source, const char *folder, GError **error)
{
    gboolean written = TRUE;
    for (size_t i = 0; i < G_N_ELEMENTS(all_formats); i++) {
        g_autofree char *path = report_path(source->found, folder, all_formats[i]->suffix);
        g_autofree char *text = all_formats[i]->render(source);
        written &= files_write_atomically(path, text, strlen(text), written ? error : NULL);
    }
    return sweep_write_files(source->found, folder, written ? error : NULL) && written;
}
