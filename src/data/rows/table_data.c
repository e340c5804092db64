#include "data/rows/table_data.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "data/rows/features.h"
#include "data/rows/fixed_shuffle.h"
#include "data/rows/ranks.h"
#include "data/rows/targets.h"
#include "data/tables/cell.h"

typedef struct {
    const table_source *source;
    table_reading reading;
    data_table *table, *test_table;
    double *targets; /* By the table's class: its number if the target is one, and else its rank. */
    gboolean is_numeric;
    size_t site_column, n_sites;
    uint32_t *sites; /* By row, or NULL. */
    uint32_t *train_rows, *test_rows;
    table_part train, test;
} table_job;

static void table_job_clear(table_job *job)
{
    table_reading_clear(&job->reading);
    table_free(job->table);
    table_free(job->test_table);
    g_free(job->targets);
    g_free(job->sites);
    g_free(job->train_rows);
    g_free(job->test_rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table_job, table_job_clear)

static int by_text(const void *left, const void *right, void *texts)
{
    return strcmp(((const char **)texts)[*(const uint32_t *)left],
                  ((const char **)texts)[*(const uint32_t *)right]);
}

/* The first text that is no number, or NULL if all are now in `numbers`. */
static const char *read_numbers(const char *const *texts, size_t count, double *numbers)
{
    for (size_t i = 0; i < count; i++) {
        if (!cell_is_number(cell_classify(texts[i], NULL)))
            return texts[i];
        numbers[i] = cell_number(texts[i]);
    }
    return NULL;
}

/* Values that sort as the texts should: by number if all are numbers. Returns as read_numbers does. */
static const char *sort_keys(const char *const *texts, size_t count, double *keys)
{
    const char *text = read_numbers(texts, count, keys);
    if (!text)
        return NULL;
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)count, sizeof *order, by_text, (void *)texts);
    for (size_t i = 0; i < count; i++)
        keys[order[i]] = (double)i;
    return text;
}

/* "1,234" alone could be either. */
static const char *find_grouped_number(const table_job *job)
{
    const char *grouped = NULL;
    for (size_t i = 0; i < job->table->n_classes && job->reading.decimal != ','; i++) {
        const char *text = job->table->classes[i];
        if (cell_classify(text, NULL) == CELL_COMMA && !cell_may_be_grouped(text))
            return NULL;
        grouped = cell_may_be_grouped(text) ? text : grouped;
    }
    return grouped;
}

static gboolean check_target(const table_job *job, const char *text, size_t n_distinct, GError **error)
{
    const char *path = job->source->path;
    const cell_excerpt label = cell_shorten(job->table->label_name);
    size_t n_numbers = 0;
    for (size_t i = 0; i < job->table->n_classes; i++)
        n_numbers += cell_is_number(cell_classify(job->table->classes[i], NULL));
    const gboolean is_mostly_numbers =
        job->source->reading == READ_AS_IT_LOOKS && n_numbers > 10 * (job->table->n_classes - n_numbers);
    if (text && (job->is_numeric || is_mostly_numbers))
        return FAIL(
            error, ERROR_INPUT,
            "%s: the target '%s' holds '%s', which is no number; list it in 'missing', or set task to "
            "classification",
            path, label.text, cell_shorten(text).text);
    if (job->is_numeric && (text = find_grouped_number(job)))
        return FAIL(error, ERROR_INPUT,
                    "%s: the comma in the target '%s' may set off thousands; remove such commas, or set "
                    "decimal to ','",
                    path, cell_shorten(text).text);
    return job->is_numeric || n_distinct <= DATA_MAX_CLASSES ||
           FAIL(error, ERROR_INPUT,
                "%s: '%s' has %zu classes, and the limit is %d; name the class column with label", path,
                label.text, n_distinct, DATA_MAX_CLASSES);
}

static gboolean read_targets(table_job *job, GError **error)
{
    const size_t count = job->table->n_classes;
    const target_reading reading = job->source->reading;
    job->targets = g_new0(double, count);
    const char *text = sort_keys(job->table->classes, count, job->targets);
    size_t n_distinct;
    g_autofree uint32_t *ranks = rank_numbers(job->targets, count, &n_distinct, NULL);
    g_autofree double *sorted = g_new0(double, n_distinct);
    for (size_t i = 0; i < count; i++)
        sorted[ranks[i]] = job->targets[i];
    job->is_numeric = reading == READ_AS_NUMBERS ||
                      (reading == READ_AS_IT_LOOKS && !numbers_look_like_classes(sorted, n_distinct));
    for (size_t i = 0; i < count && !job->is_numeric; i++)
        job->targets[i] = ranks[i];
    return check_target(job, text, n_distinct, error);
}

static gboolean find_site_column(table_job *job, GError **error)
{
    const char *name = job->source->site_column;
    const GPtrArray *in_file = job->reading.file_columns;
    guint64 position;
    if (!g_ptr_array_find_with_equal_func((GPtrArray *)in_file, name, g_str_equal, NULL) &&
        g_ascii_string_to_unsigned(name, 10, 1, in_file->len, &position, NULL))
        name = in_file->pdata[position - 1];
    for (job->site_column = 0; job->site_column < job->table->n_columns; job->site_column++)
        if (g_str_equal(job->table->columns[job->site_column].name, name))
            return TRUE;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < job->table->n_columns && names->len < 200; i++)
        g_string_append_printf(names, "%s'%s'", i ? ", " : "",
                               cell_shorten(job->table->columns[i].name).text);
    return FAIL(error, ERROR_INPUT,
                "%s: partition_by names '%s', which is %s; the columns to choose from start with %s",
                job->source->path, cell_shorten(name).text,
                g_ptr_array_find_with_equal_func((GPtrArray *)in_file, name, g_str_equal, NULL)
                    ? "the label, or left out"
                    : "no column",
                names->str);
}

static gboolean read_sites(table_job *job, GError **error)
{
    const data_table *table = job->table;
    if (job->source->site_path)
        return (job->sites = sites_read(job->source->site_path, table->n_rows, &job->n_sites, error)) != NULL;
    if (!job->source->site_column)
        return TRUE;
    if (!find_site_column(job, error))
        return FALSE;
    const table_column *column = &table->columns[job->site_column];
    g_autofree double *keys = g_new(double, column->n_values), *ids = g_new(double, table->n_rows);
    if (column->nominal) { /* As categories, "1" and "01" are two sites. */
        g_autofree uint32_t *order = g_new(uint32_t, column->n_values);
        sort_keys(column->values, column->n_values, keys);
        g_free(rank_numbers(keys, column->n_values, &(size_t){ 0 }, order));
        for (size_t i = 0; i < column->n_values; i++)
            keys[order[i]] = (double)i;
    }
    for (size_t row = 0; row < table->n_rows; row++) {
        const double cell = table_row(table, row)[job->site_column];
        if (isnan(cell))
            return FAIL(error, ERROR_INPUT,
                        "%s: data row %zu has no '%s', so no client holds it; fill the gap, or set 'missing' "
                        "if that text is a name",
                        job->source->path, row + 1, cell_shorten(column->name).text);
        ids[row] = column->nominal ? keys[(size_t)cell] : cell;
    }
    job->sites = rank_numbers(ids, table->n_rows, &job->n_sites, NULL);
    return TRUE;
}

static uint32_t *shuffled_rows(size_t n_rows)
{
    g_autofree uint32_t *places = fixed_shuffle_places(n_rows);
    uint32_t *rows = g_new(uint32_t, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        rows[places[row]] = row;
    return rows;
}

/* Holds out the first rows of the shuffle, but never a site's or a class's last. */
static void hold_out(table_job *job, guint8 *is_held_out)
{
    const data_table *table = job->table;
    g_autofree size_t *in_class = table_count_classes(table), *at_site = g_new0(size_t, job->n_sites + 1);
    for (size_t row = 0; row < table->n_rows; row++)
        at_site[job->sites ? job->sites[row] : 0]++;
    const size_t wanted = (size_t)ceil(job->source->test_share * (double)table->n_rows);
    job->test.n_rows = 0;
    for (size_t i = 0; i < table->n_rows && job->test.n_rows < wanted; i++) {
        const uint32_t row = job->test_rows[i];
        size_t *site = &at_site[job->sites ? job->sites[row] : 0], *class = &in_class[table->labels[row]];
        if (*site == 1 || (*class == 1 && !job->is_numeric))
            continue;
        --*site;
        --*class;
        is_held_out[row] = TRUE;
        job->test_rows[job->test.n_rows++] = row;
    }
}

static gboolean split(table_job *job, GError **error)
{
    const data_table *tested = job->test_table ? job->test_table : job->table;
    g_autofree guint8 *is_held_out = g_new0(guint8, job->table->n_rows);
    job->test = (table_part){ tested, job->test_rows = shuffled_rows(tested->n_rows), tested->n_rows };
    job->train = (table_part){ job->table, job->train_rows = g_new(uint32_t, job->table->n_rows), 0 };
    if (job->source->test_share)
        hold_out(job, is_held_out);
    for (size_t row = 0; row < job->table->n_rows; row++)
        if (!is_held_out[row])
            job->train_rows[job->train.n_rows++] = row;
    for (size_t row = 0; job->test_table && row < tested->n_rows; row++)
        if (tested->labels[row] == TABLE_NO_LABEL)
            return FAIL(error, ERROR_INPUT, "%s: data row %zu has no '%s', which every test row needs",
                        job->source->test_path, row + 1, cell_shorten(tested->label_name).text);
    return job->test.n_rows ||
           FAIL(error, ERROR_INPUT,
                "%s: each row is the only one of its class or site, so none can be held out; check label and "
                "partition_by",
                job->source->path);
}

static npy_array *take_targets(const table_job *job, table_part part)
{
    const npy_array item =
        job->is_numeric ? npy_scalar_type('f', sizeof(float)) : npy_scalar_type('i', sizeof(int64_t));
    npy_array *y = npy_new(&item, part.n_rows);
    for (size_t i = 0; i < part.n_rows; i++) {
        const double target = job->targets[part.table->labels[part.rows[i]]];
        if (job->is_numeric)
            ((float *)npy_items(y))[i] = (float)target;
        else
            ((int64_t *)npy_items(y))[i] = (int64_t)target;
    }
    return y;
}

static void standardize_target(labelled_data *data)
{
    const float *y = (const float *)data->train.y;
    const double count = (double)data->train.n_rows;
    double sum = 0, squares = 0;
    for (size_t row = 0; row < data->train.n_rows; row++)
        sum += y[row];
    data->target_mean = sum / count;
    for (size_t row = 0; row < data->train.n_rows; row++)
        squares += (y[row] - data->target_mean) * (y[row] - data->target_mean);
    data->target_scale = squares ? sqrt(squares / count) : 1;
}

static void add_notes(const table_job *job, labelled_data *data)
{
    const table_reading *reading = &job->reading;
    for (guint i = 0; i < reading->notes->len; i++)
        if (!job->is_numeric || i - reading->first_class_note >= reading->n_class_notes)
            labelled_data_note(data, "%s", (const char *)reading->notes->pdata[i]);
    if (job->is_numeric && job->source->reading == READ_AS_IT_LOOKS)
        labelled_data_note(data,
                           "%s: '%s' is read as a number to predict; if it holds classes, set task to "
                           "classification",
                           job->source->path, cell_shorten(job->table->label_name).text);
}

static labelled_data *build(table_job *job, GError **error)
{
    const char *path = job->source->path, *test_path = job->test_table ? job->source->test_path : path;
    g_autoptr(feature_plan) plan = feature_plan_new(job->train, job->site_column, path, job->reading.notes);
    g_autoptr(npy_array) x = feature_plan_apply(plan, job->train, path, error);
    g_autoptr(npy_array) test_x = x ? feature_plan_apply(plan, job->test, test_path, error) : NULL;
    g_autoptr(npy_array) y = take_targets(job, job->train), test_y = take_targets(job, job->test);
    labelled_data *data = test_x ? raw_data_new((npy_array *[]){ x, y, test_x, test_y },
                                                (const char *[]){ path, path, test_path, test_path },
                                                job->is_numeric ? READ_AS_NUMBERS : READ_AS_CLASSES, error)
                                 : NULL;
    if (!data)
        return NULL;
    data->form = FORM_TABLE;
    if (job->is_numeric)
        standardize_target(data);
    for (size_t i = 0; job->sites && i < job->train.n_rows; i++)
        job->sites[i] = job->sites[job->train_rows[i]];
    data->sites = g_steal_pointer(&job->sites);
    data->n_sites = job->n_sites;
    add_notes(job, data);
    return data;
}

labelled_data *table_data_read(const table_source *source, GError **error)
{
    g_auto(table_job) job = { .source = source, .site_column = SIZE_MAX };
    if (!(job.table = table_read(source->path, &source->options, &job.reading, error)))
        return NULL;
    if (source->test_path && !(job.test_table = table_read_test(source->test_path, job.table,
                                                                &source->options, &job.reading, error)))
        return NULL;
    return read_targets(&job, error) && read_sites(&job, error) && split(&job, error) ? build(&job, error)
                                                                                      : NULL;
}
