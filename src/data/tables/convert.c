#include "data/tables/convert.h"

#include <string.h>

#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "base/scratch.h"

static const converted_format parquet = { "parquet", "table.parquet", TRUE };
static const converted_format workbook = { "xlsx", "table.xlsx", FALSE };
static const converted_format json_lines = { "jsonl", "table.jsonl", TRUE };

const converted_format *convert_find_binary(GBytes *bytes)
{
    const size_t size = g_bytes_get_size(bytes);
    const char *start = g_bytes_get_data(bytes, NULL);
    if (size > 4 && memcmp(start, "PK\3\4", 4) == 0)
        return &workbook;
    /* A column of a CSV may be called PAR1. */
    return size > 4 && memcmp(start, "PAR1", 4) == 0 && memchr(start, 0, size) ? &parquet : NULL;
}

/* A list of objects too, so that the converter can say how to save it. */
const converted_format *convert_find_text(const char *text, const char *path)
{
    static const char spaces[] = " \t\r\n";
    if (g_regex_match_simple("\\.(jsonl|ndjson)(\\.(gz|bz2|xz|zst))?\\z", path, G_REGEX_RAW, 0))
        return &json_lines;
    text += strspn(text, "[ \t\r\n");
    return *text == '{' && text[1 + strspn(text + 1, spaces)] == '"' ? &json_lines : NULL;
}

const char *convert_describe_unread(GBytes *bytes)
{
    static const struct {
        size_t offset;
        const char *mark, *description;
    } formats[] = {
        { 0, "\xd0\xcf\x11\xe0",
          "an old or encrypted Excel workbook; save it as .xlsx or CSV, without a password" },
        { 0, "ARROW1", "a Feather file; save the table as Parquet or CSV" },
        { 0, "ORC\n", "an ORC file; save the table as Parquet or CSV" },
        { 0, "\x80\x04\x95", "a pickle; save the table as Parquet or CSV" },
        { 0, "\x80\x05\x95", "a pickle; save the table as Parquet or CSV" },
        { 0, "\x04\x22\x4d\x18", "compressed with LZ4; unpack it first" },
        { 257, "ustar", "a tar archive; unpack it first" },
    };
    size_t size;
    const char *start = g_bytes_get_data(bytes, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const size_t offset = formats[i].offset, length = strlen(formats[i].mark);
        if (size >= offset + length && memcmp(start + offset, formats[i].mark, length) == 0)
            return formats[i].description;
    }
    return NULL;
}

static gboolean run_converter(const converted_format *format, GBytes *bytes, const char *decimal,
                              const scratch_folder *scratch, const char *out, size_t limit, json_t **remarks,
                              GError **error)
{
    g_autofree char *python = process_find_python(error);
    g_autofree char *script =
        python ? scratch_unpack(scratch, "python/instar/tools/convert_table.py", error) : NULL;
    g_autofree char *copy = scratch_path(scratch, format->file_name);
    g_autofree char *remarks_path = scratch_path(scratch, "remarks.json");
    const process_options options = {
        .argv = (const char *const[]){ python, script, format->name, copy, out, remarks_path, decimal, NULL },
        .scratch = scratch->path,
        .answer_file = out,
        .answer_limit = limit,
    };
    if (!script ||
        !files_write_scratch(copy, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error) ||
        !process_run(&options, 0, NULL, error))
        return FALSE;
    *remarks = json_load_file(remarks_path, 0, NULL);
    const char *refusal = json_string_value(json_object_get(*remarks, "error"));
    return (*remarks && !refusal) ||
           FAIL(error, ERROR_INPUT, "%s", refusal ? refusal : "Python gave no answer; check INSTAR_PYTHON");
}

GBytes *convert_to_csv(const converted_format *format, GBytes *bytes, const char *path, const char *decimal,
                       size_t limit, json_t **remarks, GError **error)
{
    g_autoptr(scratch_folder) scratch = scratch_new(error);
    if (!scratch)
        return NULL;
    g_autofree char *out = scratch_path(scratch, "table.csv");
    g_autoptr(GError) cause = NULL;
    if (run_converter(format, bytes, decimal, scratch, out, limit, remarks, &cause))
        return files_read(out, limit, error);
    g_set_error(error, INSTAR_ERROR, cause->code == ERROR_SUBJECT ? ERROR_INPUT : cause->code, "%s: %s", path,
                cause->message);
    return NULL;
}
