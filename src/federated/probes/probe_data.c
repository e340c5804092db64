#include "federated/probes/probe_data.h"

const size_t probe_client_sizes[N_CLIENTS] = { 18, 30, 50, 78, MOST_CLIENT_ROWS };

static row_set rows_between(const labelled_data *source, const row_set *all, size_t start, size_t n_rows)
{
    return (row_set){ n_rows, all->labels + start, all->x + start * data_x_size(source),
                      all->y ? all->y + start * data_y_size(source) : NULL };
}

void probe_data_cut(probe_data *data, const row_set *all, gboolean is_planted, size_t start, size_t n_right,
                    size_t n_wrong)
{
    const labelled_data *source = data->source;
    const row_set tests[N_TEST_KINDS] = {
        [TEST_RIGHT] = rows_between(source, all, start, n_right),
        [TEST_WRONG] = rows_between(source, all, start + n_right, n_wrong),
        [TEST_RIGHT_THEN_WRONG] = rows_between(source, all, start, n_right + n_wrong),
        [TEST_WRONG_THEN_RIGHT] = rows_between(source, all, start + n_right, n_wrong + n_right),
        [TEST_LONE_CLIENT] = rows_between(source, all, ROWS_SKEWED + LONE_CLIENT * MOST_CLIENT_ROWS,
                                          probe_client_sizes[LONE_CLIENT]),
    };
    for (test_kind kind = 0; kind < N_TEST_KINDS; kind++) {
        labelled_data *set = &data->sets[is_planted][kind];
        *set = *source;
        set->train = rows_between(source, all, 0, N_TRAINING_ROWS);
        set->test = tests[kind];
        set->sites = NULL;
    }
}

probe_data *probe_data_new(const labelled_data *source, uint64_t seed)
{
    return source->form == FORM_IMAGES ? probe_images_new(source, seed) : probe_rows_new(source, seed);
}
