#include "tabular/probes/inner_models.h"

#include <string.h>

#include "tabular/probes/skill.h"

enum { FEW_TEST_ROWS = 10 };
static const double DEAD = 1e-9;

static output_array find_part(const subject_run *run, const char *part, size_t index, item_type type)
{
    char name[OUTPUT_NAME_SIZE];
    g_snprintf(name, sizeof name, "%s %zu", part, index);
    const output_array found = output_find(run->output, name);
    return found.type == type ? found : (output_array){ 0 };
}

inner_model inner_model_at(const subject_run *run, size_t index)
{
    const output_array sizes =
        probe_answered(run) ? find_part(run, "sizes", index, ITEMS_FLOAT64) : (output_array){ 0 };
    if (sizes.count != 5 || !(output_array_at(&sizes, 0) >= 1))
        return (inner_model){ 0 };
    const size_t width = (size_t)output_array_at(&sizes, 0);
    const output_array trained = find_part(run, "trained", index, ITEMS_FLOAT64);
    const output_array served = find_part(run, "served", index, ITEMS_FLOAT64);
    return (inner_model){ .name = find_part(run, "model", index, ITEMS_TEXT).items,
                          .width = width,
                          .trained = { trained.items, trained.count / width },
                          .served = { served.items, served.count / width },
                          .n_served = (size_t)output_array_at(&sizes, 1),
                          .n_members = (size_t)output_array_at(&sizes, 2),
                          .n_distinct = (size_t)output_array_at(&sizes, 3),
                          .n_samples = (size_t)output_array_at(&sizes, 4),
                          .target = find_part(run, "target", index, ITEMS_FLOAT64),
                          .first_target = find_part(run, "first target", index, ITEMS_FLOAT64),
                          .weights = find_part(run, "weights", index, ITEMS_FLOAT64),
                          .answers = find_part(run, "answers", index, ITEMS_FLOAT64) };
}

size_t count_distinct(const inner_model *seen, inner_rows rows)
{
    size_t count = 0;
    for (size_t row = 0, other; row < rows.n_rows; row++) {
        for (other = 0; other < row; other++)
            if (!memcmp(rows.cells + row * seen->width, rows.cells + other * seen->width,
                        seen->width * sizeof *rows.cells))
                break;
        count += other == row;
    }
    return count;
}

gboolean is_dead_feature(const inner_model *seen, size_t feature)
{
    const moments own = moments_of(seen->trained.cells + feature, seen->trained.n_rows, seen->width);
    return own.most - own.least <= DEAD;
}

gboolean has_dead_feature(const subject_run *run)
{
    for (size_t i = 0; inner_model_at(run, i).name; i++) {
        const inner_model seen = inner_model_at(run, i);
        for (size_t feature = 0; feature < seen.width; feature++)
            if (is_dead_feature(&seen, feature))
                return TRUE;
    }
    return FALSE;
}

gboolean serves_row_by_row(const inner_model *seen, const subject_run *run)
{
    const size_t n_rows = ((const problem *)run->input)->test->n_rows;
    return seen->name && seen->n_served == n_rows && seen->served.n_rows == n_rows;
}

double feature_likeness(const inner_model *seen, size_t feature, const double *values)
{
    g_autofree double *wanted = g_new(double, seen->served.n_rows), *own = g_new(double, seen->served.n_rows);
    size_t count = 0;
    for (size_t row = 0; row < seen->served.n_rows; row++)
        if (!isnan(values[row])) {
            wanted[count] = values[row];
            own[count++] = inner_cell(seen, seen->served, row, feature);
        }
    replace_by_ranks(wanted, count);
    replace_by_ranks(own, count);
    return fabs(correlation(wanted, own, count));
}

size_t find_feature(const inner_model *seen, const double *values)
{
    size_t feature = 0;
    while (feature < seen->width && feature_likeness(seen, feature, values) < SAME_ORDER)
        feature++;
    return feature;
}

output_array watched_numbers(const subject_run *run, const char *name)
{
    const output_array found = probe_answered(run) ? output_find(run->output, name) : (output_array){ 0 };
    return found.type == ITEMS_FLOAT64 ? found : (output_array){ 0 };
}

problem *watched_on_own_rows(const problem *base, gboolean is_shuffled)
{
    const data_table *rows = base->train;
    rng stream = rng_stream(0, "train_serve", 0, 0);
    const size_t n_rows = MIN(rows->n_rows, MOST_WATCHED_ROWS);
    data_table *test = draw_rows(rows, 0, n_rows, 1, &stream);
    data_table *train = is_shuffled ? draw_rows(test, 0, n_rows, 1, &stream) : table_copy(test);
    if (is_shuffled)
        rng_shuffle(&stream, train->labels, n_rows);
    problem *asked = probe_problem(base, train, test);
    asked->usage = USAGE_WATCH_INNER;
    return asked;
}

problem *watched_on_all_rows(const problem *base)
{
    problem *asked = probe_on_own_rows(base);
    asked->test->n_rows = MIN(asked->test->n_rows, FEW_TEST_ROWS);
    asked->usage = USAGE_WATCH_INNER;
    return asked;
}

void add_watched_run(test_case *self)
{
    if (!self->n_runs)
        probe_add(self, watched_on_own_rows((const problem *)self->base, FALSE));
}
