#include "base/process.h"
#include "base/rng.h"
#include "base/scratch.h"
#include "learner_support.h"

#define BUILTIN "{'builtin': 'id3'}"
#define EXAMPLE SOURCE_DIR "/examples/id3/"

static void assert_reference_cases(const char *json)
{
    static const char cases[] = SOURCE_DIR "/tests/learners/id3_cases";
    g_autoptr(data_table) lenses = read_table("lenses");
    g_auto(started) subject = start(json, lenses);
    g_autoptr(GDir) folder = g_dir_open(cases, 0, NULL);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (!g_ascii_isdigit(*name))
            continue;
        g_autofree char *train_path = g_build_filename(cases, name, "train.csv", NULL);
        g_autofree char *test_path = g_build_filename(cases, name, "test.csv", NULL);
        g_autofree char *expected_path = g_build_filename(cases, name, "expected.txt", NULL);
        const table_options options = { .header = TABLE_HEADER_YES };
        g_auto(table_reading) reading = { 0 };
        g_autoptr(data_table) train = table_read(train_path, &options, &reading, NULL);
        g_autoptr(data_table) test = table_read_test(test_path, train, &options, &reading, NULL);
        g_autoptr(GBytes) expected = files_read(expected_path, 1 << 20, NULL);
        g_autofree char *answer = run_to_text(&subject, &(learner_task){ .train = train, .test = test });
        g_assert_cmpstr(answer, ==, g_bytes_get_data(expected, NULL));
        count++;
    }
    g_assert_cmpint(count, ==, 7);
}

static data_table *random_table(rng *stream, size_t n_rows, size_t n_columns)
{
    static const char *const names[] = { "a", "b", "c", "d", "e" };
    static const char *const values[] = { "p", "q,\"r\"", " é" };
    data_table *table = table_new(n_rows, n_columns, 3);
    memcpy(table->classes, values, sizeof values);
    for (size_t column = 0; column < n_columns; column++)
        table->columns[column] = (table_column){ names[column], TRUE, values, 3 };
    for (size_t i = 0; i < n_rows * n_columns; i++)
        table->cells[i] = (double)rng_below(stream, 3);
    for (size_t row = 0; row < n_rows; row++)
        table->labels[row] = (uint32_t)rng_below(stream, 3);
    return table;
}

/* Noise is full of ties. Returns the number of marked rows on which the other ID3 differs. */
static int compare_on_noise(const char *json, int n_tables)
{
    rng stream = rng_stream(1, "noise", 0, 0);
    g_autoptr(data_table) source = random_table(&stream, 20, 3);
    g_auto(started) ours = start(BUILTIN, source);
    g_auto(started) other = start(json, source);
    int compared = 0, excused = 0;
    for (int i = 0; i < n_tables; i++) {
        g_autoptr(data_table) train = random_table(&stream, 1 + rng_below(&stream, 40), 1 + i % 5);
        g_autoptr(data_table) test = random_table(&stream, 20, train->n_columns);
        prediction mine[20], theirs[20];
        const learner_task task = { .train = train, .test = test };
        g_assert_true(fit_predict(ours.running, 0, &task, mine, NULL));
        g_assert_true(fit_predict(other.running, 0, &task, theirs, NULL));
        for (size_t row = 0; row < test->n_rows; row++) {
            if (theirs[row].label == LABEL_ABSTAINED)
                continue;
            if (!mine[row].tie)
                g_assert_cmpuint(mine[row].label, ==, theirs[row].label);
            compared += !mine[row].tie;
            excused += mine[row].label != theirs[row].label;
        }
    }
    g_assert_cmpint(compared, >, n_tables * 5);
    return excused;
}

static void test_builtin_matches_the_reference_cases(void)
{
    assert_reference_cases(BUILTIN);
}

static void test_weka_agrees_on_tie_free_rows(void)
{
    if (have_weka())
        g_assert_cmpint(compare_on_noise("{'weka': 'weka.classifiers.trees.Id3'}", 500), >, 0);
}

static void test_python_example_differs_on_ties_only(void)
{
    g_autofree char *python = process_python();
    g_autofree char *command =
        g_strdup_printf("{'command': ['%s', '" EXAMPLE "id3.py', '{train}', '{test}', '{out}']}", python);
    assert_reference_cases(command);
    g_assert_cmpint(compare_on_noise(command, 10), >, 0);
    g_assert_cmpint(compare_on_noise("{'python': '" EXAMPLE "id3.py:ID3'}", 500), >, 0);
}

static void test_c_example_is_the_builtin(void)
{
    g_autoptr(scratch_folder) scratch = scratch_new(NULL);
    g_autofree char *program = scratch_path(scratch, "id3");
    const char *const build[] = { "cc", "-o", program, "main.c", "id3.c", "-lm", NULL };
    g_assert_true(process_run(&(process_options){ .argv = build, .folder = EXAMPLE }, 120, NULL, NULL));
    g_autofree char *command = g_strdup_printf("{'command': ['%s', '{train}', '{test}', '{out}']}", program);
    assert_reference_cases(command);
    g_assert_cmpint(compare_on_noise(command, 100), ==, 0);
}

static void test_numbers_and_missing_cells_are_values(void)
{
    g_autoptr(data_table) train = table_new(5, 1, 3);
    memcpy(train->cells, (double[]){ 0.0, 2.5, NAN, 2.5, 1e300 }, 5 * sizeof(double));
    memcpy(train->labels, (uint32_t[]){ 0, 1, 2, 1, 1 }, 5 * sizeof(uint32_t));
    memcpy(train->classes, (const char *[]){ "zero", "most", "missing" }, 3 * sizeof(char *));
    g_autoptr(data_table) test = table_derive(train, 3, 1, 3);
    memcpy(test->cells, (double[]){ NAN, -0.0, 0.1 }, 3 * sizeof(double));
    g_auto(started) subject = start(BUILTIN, train);
    g_autofree char *answer = run_to_text(&subject, &(learner_task){ .train = train, .test = test });
    g_assert_cmpstr(answer, ==, "missing\nzero\nmost\n");
}

/* Each row has 30 columns of its own, so the tied paths are past counting. */
static void test_endless_ties_are_marked_without_walking_them(void)
{
    enum { ROWS = 20, COPIES = 30 };
    g_autoptr(data_table) train = table_new(ROWS, ROWS * COPIES, 2);
    for (size_t row = 0; row < ROWS; row++) {
        train->labels[row] = row % 2;
        for (size_t copy = 0; copy < COPIES; copy++)
            table_row(train, row)[row * COPIES + copy] = 1;
    }
    g_auto(started) subject = start(BUILTIN, train);
    prediction out[ROWS];
    g_assert_true(
        fit_predict(subject.running, 0, &(learner_task){ .train = train, .test = train }, out, NULL));
    for (size_t row = 0; row < ROWS; row++)
        g_assert_true(out[row].label == row % 2 && out[row].tie);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/id3/reference-cases", test_builtin_matches_the_reference_cases);
    g_test_add_func("/id3/weka", test_weka_agrees_on_tie_free_rows);
    g_test_add_func("/id3/python-example", test_python_example_differs_on_ties_only);
    g_test_add_func("/id3/c-example", test_c_example_is_the_builtin);
    g_test_add_func("/id3/numbers", test_numbers_and_missing_cells_are_values);
    g_test_add_func("/id3/endless-ties", test_endless_ties_are_marked_without_walking_them);
    return g_test_run();
}
