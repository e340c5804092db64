#include "mutation/front_end.h"

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/process.h"
#include "base/scratch.h"
#include "config/suggest.h"

enum { PARSE_SECONDS = 300 };
#define C_HELPER "instar-c-sites"

static const char *const kind_names[N_SITE_KINDS + 1] = {
    [SITE_OPERATOR] = "operator",
    [SITE_SIGN] = "sign",
    [SITE_NUMBER] = "number",
    [SITE_STRING] = "string",
    [SITE_EMPTY_STRING] = "empty_string",
    [SITE_STATEMENT] = "statement",
    [SITE_ITERABLE] = "iterable",
    [SITE_WHILE_HEADER] = "while_header",
    [SITE_LOOP_CONDITION] = "loop_condition",
    [SITE_LOOP_BODY] = "loop_body",
    [SITE_COUNTED_LOOP] = "counted_loop",
};

/* Those that decide what the compiler sees, each with its value whether attached or apart. */
static void add_parsing_flags(GStrvBuilder *command, char *const *build)
{
    static const char *const flags[] = { "-I", "-D", "-U", "-isystem", "-iquote", "-include", "-std=" };
    for (size_t i = 0; build && build[i]; i++)
        for (size_t f = 0; f < G_N_ELEMENTS(flags); f++)
            if (g_str_has_prefix(build[i], flags[f])) {
                g_strv_builder_add(command, build[i]);
                if (g_str_equal(build[i], flags[f]) && build[i + 1])
                    g_strv_builder_add(command, build[++i]);
                break;
            }
}

static char **front_end_command(const source_file *source, const scratch_folder *scratch, const char *output,
                                char *const *build, GError **error)
{
    const gboolean is_c = source->language == LANGUAGE_C;
    g_autofree char *program = is_c ? files_find_companion(C_HELPER)
                                    : scratch_unpack(scratch, "python/instar/tools/mutation_sites.py", error);
    if (!program && is_c)
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                    "C sources need the program " C_HELPER
                    ", which a wheel lacks; install libclang's headers and build Instar from source");
    if (!program)
        return NULL;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *python = process_python();
    g_autofree char *path = g_strconcat(*source->path == '-' ? "./" : "", source->path, NULL);
    if (!is_c)
        g_strv_builder_add(command, python);
    g_strv_builder_add(command, program);
    g_strv_builder_add(command, path);
    g_strv_builder_add(command, output);
    if (is_c) {
        g_strv_builder_add(command, "-w");
        add_parsing_flags(command, build);
    }
    return g_strv_builder_end(command);
}

static void clear_site(void *data)
{
    mutation_site *site = data;
    g_free(site->text);
    g_free(site->scope);
    for (size_t i = 0; i < N_PARTS; i++)
        g_free(site->parts[i]);
}

/* NULL for a span outside the file. */
static char *excerpt(const source_file *source, const json_t *start, const json_t *end)
{
    size_t size;
    const char *text = g_bytes_get_data(source->bytes, &size);
    const size_t from = json_integer_value(start), to = json_integer_value(end);
    return from <= to && to <= size ? g_strndup(text + from, to - from) : NULL;
}

static gboolean read_site(const source_file *source, const json_t *json, GArray *sites)
{
    const char *kind = json_string_value(json_object_get(json, "kind"));
    const json_t *start = json_object_get(json, "start"), *end = json_object_get(json, "end");
    const int index = kind ? find_name(kind, kind_names) : -1;
    mutation_site site = { .language = source->language,
                           .kind = MAX(index, 0),
                           .start = json_integer_value(start),
                           .end = json_integer_value(end),
                           .text = excerpt(source, start, end),
                           .scope = g_strdup(json_string_value(json_object_get(json, "scope"))) };
    gboolean whole = index >= 0 && site.text && site.scope;
    for (size_t i = 0; site.kind == SITE_COUNTED_LOOP && i < N_PARTS; i++) {
        const json_t *span = json_array_get(json_object_get(json, "parts"), i);
        site.parts[i] = excerpt(source, json_array_get(span, 0), json_array_get(span, 1));
        whole &= site.parts[i] != NULL;
    }
    g_array_append_val(sites, site);
    return whole;
}

static GArray *read_sites(const source_file *source, const char *path, GError **error)
{
    g_autoptr(json_t) list = json_load_file(path, 0, NULL);
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(mutation_site));
    g_array_set_clear_func(sites, clear_site);
    gboolean whole = json_is_array(list);
    for (size_t i = 0; whole && i < json_array_size(list); i++)
        whole = read_site(source, json_array_get(list, i), sites);
    if (whole)
        return g_steal_pointer(&sites);
    g_set_error(error, INSTAR_ERROR, ERROR_SYSTEM, "%s: its parser's answer does not fit the file",
                source->path);
    return NULL;
}

/* The Debian package only suggests libclang and its headers, so either may be missing. */
static const char *c_parsing_hint(const char *message)
{
    if (strstr(message, "while loading shared libraries") || strstr(message, "'stddef.h' file not found"))
        return " (install libclang with its headers; on Debian, libclang-dev)";
    return " (headers are found through -I in 'build', or CPATH)";
}

GArray *front_end_find_sites(const source_file *source, const char *folder, char *const *build,
                             GError **error)
{
    g_autoptr(scratch_folder) scratch = scratch_new(error);
    if (!scratch)
        return NULL;
    g_autofree char *output = scratch_path(scratch, "sites.json");
    g_auto(GStrv) command = front_end_command(source, scratch, output, build, error);
    if (!command)
        return NULL;
    g_autoptr(GError) cause = NULL;
    const process_options options = { .argv = (const char *const *)command, .folder = folder };
    if (process_run(&options, PARSE_SECONDS, NULL, &cause))
        return read_sites(source, output, error);
    g_set_error(error, INSTAR_ERROR, cause->code == ERROR_SUBJECT ? ERROR_INPUT : cause->code,
                "cannot parse %s%s: %s", source->path,
                source->language == LANGUAGE_C ? c_parsing_hint(cause->message) : "", cause->message);
    return NULL;
}
