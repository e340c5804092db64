/* Tests a nearest-neighbour classifier inside this process. With any argument, it plants a bug first. */
#include <instar/instar.h>
#include <stdio.h>

static const char yaml[] = "dataset: iris\n"
                           "subject: {callback: nearest, params: {k: 1}}\n"
                           "profile: knn\n";

static double distance(const double *a, const double *b, size_t first_column, size_t n_columns)
{
    double sum = 0;
    for (size_t column = first_column; column < n_columns; column++)
        sum += (a[column] - b[column]) * (a[column] - b[column]);
    return sum;
}

static const char *fit_predict(const instar_task *task, instar_prediction *predictions, void *data)
{
    const size_t width = task->n_columns, first = *(const size_t *)data;
    for (size_t tested = 0; tested < task->n_test; tested++) {
        const double *query = task->test + tested * width;
        size_t nearest = 0;
        for (size_t row = 1; row < task->n_train; row++)
            if (distance(query, task->train + row * width, first, width) <
                distance(query, task->train + nearest * width, first, width))
                nearest = row;
        predictions[tested].label = task->labels[nearest];
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argv;
    size_t first_column = argc > 1 ? 1 : 0; /* The bug: it skips a column of ids that is not there. */
    instar_options options = INSTAR_OPTIONS_INIT;
    options.fit_predict = fit_predict;
    options.data = &first_column;
    options.abilities = INSTAR_THREAD_SAFE;
    options.output_folder = "reports";

    instar_config *config = NULL;
    instar_results *results = NULL;
    instar_error error;
    if (instar_config_parse(&config, yaml, "own_learner", &error) ||
        instar_run(&results, config, &options, &error))
        fprintf(stderr, "%s\n", error.message);
    else
        fputs(instar_results_text(results), stdout);

    const int code = instar_results_exit_code(results);
    instar_results_free(results);
    instar_config_free(config);
    return code;
}
