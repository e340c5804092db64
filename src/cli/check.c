/* Turns flags into a config, so that everything else is as in `instar metamorphic`. */
#include <string.h>

#include "base/files.h"
#include "cli/commands.h"
#include "cli/table_flags.h"
#include "tabular/subjects/learner.h"
#include "tabular/suite.h"

typedef struct {
    char **subjects; /* One for each row of all_learners. */
    char *profile, *test, *splits, *timeout, *task, *rows, *budget;
    char **params, **require, **invariant, **increasing, **decreasing;
    gboolean thorough;
} check_flags;

static void check_flags_clear(check_flags *flags)
{
    char *const texts[] = { flags->profile, flags->test, flags->splits, flags->timeout,
                            flags->task,    flags->rows, flags->budget };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    for (size_t i = 0; flags->subjects && all_learners[i]; i++)
        g_free(flags->subjects[i]);
    g_free(flags->subjects);
    char **const lists[] = { flags->params, flags->require, flags->invariant, flags->increasing,
                             flags->decreasing };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(check_flags, check_flags_clear)

static void set_text(json_t *map, const char *key, const char *text)
{
    if (text)
        json_object_set_new(map, key, json_from_text(text));
}

static void set_path(json_t *map, const char *key, const char *path)
{
    if (path)
        json_object_set_new(map, key, json_from_bytes(path));
}

static void set_texts(json_t *map, const char *key, const char *const *texts)
{
    if (texts)
        json_object_set_new(map, key, json_from_texts(texts, g_strv_length((char **)texts)));
}

/* Typed as in a config: 3 and true are a number and a boolean, and [1, 2] is a list. */
static json_t *parse_value(const char *text)
{
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    return value ? value : node_to_json(&(config_node){ .kind = NODE_SCALAR, .text = text });
}

static gboolean add_params(json_t *subject, const check_flags *flags, gboolean as_options, GError **error)
{
    if (!flags->params)
        return TRUE;
    json_t *params = as_options ? json_array() : json_object();
    json_object_set_new(subject, as_options ? "options" : "params", params);
    for (char **param = flags->params; *param; param++) {
        const char *equals = strchr(*param, '=');
        if (equals == *param || !**param || (!equals && !as_options))
            return FAIL(error, ERROR_INPUT, "--param takes KEY=VALUE, such as max_depth=3, not '%s'", *param);
        g_autofree char *key = g_utf8_make_valid(*param, equals ? equals - *param : -1);
        if (as_options) {
            json_array_append_new(params, json_sprintf("%s%s", *key == '-' ? "" : "-", key));
            if (equals)
                json_array_append_new(params, json_from_text(equals + 1));
        } else if (json_object_get(params, key)) {
            return FAIL(error, ERROR_INPUT, "--param sets '%s' twice; keep one of them", key);
        } else {
            json_object_set_new(params, key, parse_value(equals + 1));
        }
    }
    return TRUE;
}

static gboolean add_subject(json_t *json, const check_flags *flags, char **command, GError **error)
{
    json_t *subject = json_object();
    json_object_set_new(json, "subject", subject);
    g_autoptr(GString) choices = g_string_new(NULL);
    gboolean as_options = FALSE;
    for (size_t i = 0; all_learners[i]; i++) {
        const learner_def *def = all_learners[i];
        set_path(subject, def->base.name, flags->subjects[i]);
        as_options |= flags->subjects[i] && g_strcmp0(def->extra_key, "options") == 0;
        if (def->takes_list && command)
            json_object_set_new(subject, def->base.name, json_from_arguments((const char *const *)command));
        if (def->flag_argument)
            g_string_append_printf(choices, "--%s %s, ", def->base.name, def->flag_argument);
    }
    if (json_object_size(subject) != 1)
        return FAIL(error, ERROR_INPUT,
                    "instar check needs exactly one subject: %sor -- COMMAND {train} {test} {out}",
                    choices->str);
    return add_params(subject, flags, as_options, error);
}

/* A flag for each kind of subject that has one, and then `others`. */
static GArray *with_subject_flags(check_flags *flags, const GOptionEntry *others)
{
    GArray *entries = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
    flags->subjects = g_new0(char *, g_strv_length((char **)all_learners));
    for (size_t i = 0; all_learners[i]; i++) {
        const learner_def *def = all_learners[i];
        const GOptionEntry entry = {
            def->base.name,    0, 0, G_OPTION_ARG_FILENAME, &flags->subjects[i], def->base.summary,
            def->flag_argument
        };
        if (def->flag_argument)
            g_array_append_val(entries, entry);
    }
    for (; others->long_name; others++)
        g_array_append_vals(entries, others, 1);
    return entries;
}

/* With `expect`, each is COLUMN or COLUMN:LABEL. */
static void add_rules(json_t *extra, char *const *columns, const char *expect)
{
    for (; columns && *columns; columns++) {
        const char *colon = expect ? strrchr(*columns, ':') : NULL;
        g_autofree char *column = g_strndup(*columns, colon ? (size_t)(colon - *columns) : strlen(*columns));
        json_t *item =
            json_pack("{ss,ss*}", "relation", expect ? "monotonic" : "invariant", "expect", expect);
        set_text(item, "column", column);
        set_text(item, "label", colon && colon[1] ? colon + 1 : NULL);
        json_array_append_new(extra, item);
    }
}

static json_t *compose_testing(const check_flags *flags)
{
    json_t *testing = json_pack("{s[],sb}", "extra", "thorough", flags->thorough);
    set_texts(testing, "require", (const char *const *)flags->require);
    add_rules(json_object_get(testing, "extra"), flags->invariant, NULL);
    add_rules(json_object_get(testing, "extra"), flags->increasing, "non_decreasing");
    add_rules(json_object_get(testing, "extra"), flags->decreasing, "non_increasing");
    return testing;
}

static json_t *compose_config(const char *data, const check_flags *flags, const table_options *table)
{
    g_autofree char *name = files_stem(data);
    json_t *json = json_object();
    set_text(json, "name", name);
    set_path(json, "dataset", data);
    set_text(json, "label", table->label);
    set_texts(json, "ignore", table->ignore);
    set_texts(json, "nominal", table->nominal);
    set_texts(json, "missing", table->missing);
    set_text(json, "separator", table->separator);
    set_text(json, "decimal", table->decimal);
    set_text(json, "thousands", table->thousands);
    set_text(json, "encoding", table->encoding);
    if (table->header != TABLE_HEADER_GUESS)
        json_object_set_new(json, "header", json_boolean(table->header == TABLE_HEADER_YES));
    set_text(json, "profile", flags->profile);
    set_path(json, "test", flags->test);
    set_text(json, "splits", flags->splits);
    set_text(json, "timeout", flags->timeout);
    set_text(json, "task", flags->task);
    set_text(json, "rows", flags->rows);
    set_text(json, "budget", flags->budget);
    json_object_set_new(json, "testing", compose_testing(flags));
    return json;
}

/* Cuts off what follows "--", which is the subject's and not ours to parse. NULL if there is none. */
static char **take_command(int *argc, char **argv)
{
    for (int i = 1; i < *argc; i++)
        if (g_str_equal(argv[i], "--")) {
            *argc = i;
            argv[i] = NULL;
            return argv + i + 1;
        }
    return NULL;
}

static int run(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_auto(cli_options) options = { 0 };
    g_auto(table_flags) reading = { 0 };
    g_auto(check_flags) flags = { 0 };
    const GOptionArg text = G_OPTION_ARG_FILENAME, list = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry own[] = {
        { "param", 0, 0, list, &flags.params, "A parameter of the class, or a Weka option; may be repeated",
          "KEY=VALUE" },
        { "profile", 0, 0, text, &flags.profile, "The kind of learner (known classes choose their own)",
          "NAME" },
        { "require", 0, 0, list, &flags.require, "Advisory relations that are to count", "RELATION,..." },
        { "task", 0, 0, text, &flags.task, "classification, regression or transform (the subject's own)",
          "TASK" },
        { "invariant", 0, 0, list, &flags.invariant,
          "A column that must not change any answer; may be repeated", "COLUMN" },
        { "increasing", 0, 0, list, &flags.increasing,
          "Raising it must not lower the value, or the label's score", "COLUMN[:LABEL]" },
        { "decreasing", 0, 0, list, &flags.decreasing, "Raising it must not raise them", "COLUMN[:LABEL]" },
        { "rows", 0, 0, text, &flags.rows, "Test on a sample of so many, or 0 for all (2000)", "N" },
        { "budget", 0, 0, text, &flags.budget, "Start no further case after so long", "SECONDS" },
        { "thorough", 0, 0, G_OPTION_ARG_NONE, &flags.thorough,
          "All rows, and 30 cases of every advisory relation", NULL },
        { "test", 0, 0, text, &flags.test, "The share of rows held out (0.25), or train, or a file", "ROWS" },
        { "splits", 0, 0, text, &flags.splits, "How often that share is drawn (up to 10)", "N" },
        { "timeout", 0, 0, text, &flags.timeout, "For one run of the subject (120)", "SECONDS" },
        { 0 },
    };
    char **command = options.subject_command = take_command(&argc, argv);
    g_autoptr(GArray) entries = with_subject_flags(&flags, own);
    table_options table;
    if (!cli_parse(&command_check, table_flags_entries(&reading, (GOptionEntry *)entries->data), &options, 1,
                   &argc, &argv, &error) ||
        !table_flags_finish(&reading, &table, &error))
        return cli_fail(error);
    flags_split_list(&flags.require);
    g_autoptr(json_t) json = compose_config(argv[1], &flags, &table);
    if (!add_subject(json, &flags, command, &error))
        return cli_fail(error);
    g_autoptr(config) file = config_from_json(json, "instar check", ".", &error);
    g_autoptr(suite) checked = file ? tabular_suite_new(file, &options.suite, &error) : NULL;
    return checked ? cli_check_suite(checked, file, &options) : cli_fail(error);
}

const command_def command_check = {
    .name = "check",
    .arguments = "DATA [-- COMMAND...]",
    .summary = "Check a model on a table, without a config file.",
    .only = ONLY_PICKS_OUTCOMES,
    .run = run,
};
