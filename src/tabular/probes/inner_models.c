#include "tabular/probes/inner_models.h"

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
    if (sizes.count != 4 || !(output_array_at(&sizes, 0) >= 1))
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
                          .target = find_part(run, "target", index, ITEMS_FLOAT64),
                          .first_target = find_part(run, "first target", index, ITEMS_FLOAT64),
                          .weights = find_part(run, "weights", index, ITEMS_FLOAT64),
                          .answers = find_part(run, "answers", index, ITEMS_FLOAT64) };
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

void add_watched_run(test_case *self)
{
    if (!self->n_runs)
        probe_add(self, watched_on_own_rows((const problem *)self->base, FALSE));
}
