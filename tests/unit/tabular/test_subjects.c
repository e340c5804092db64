#include "learner_support.h"

#define TASK(table, ...) (&(learner_task){ .train = table, .test = table, __VA_ARGS__ })

static const char *const colours[] = { "red", "blue", "green" };

/* colour,size,class: red,1.5,10; ?,?,-2; blue,4,10. No row is green. */
static data_table *mixed_table(void)
{
    data_table *table = table_new(3, 2, 2);
    table->columns[0] = (table_column){ "colour", TRUE, colours, 3 };
    table->columns[1] = (table_column){ .name = "size" };
    memcpy(table->cells, (double[]){ 0, 1.5, NAN, NAN, 1, 4 }, 6 * sizeof(double));
    table->labels[1] = 1;
    table->classes[0] = "10";
    table->classes[1] = "-2";
    return table;
}

static data_table *numeric_table(size_t n_rows, size_t n_columns, const double *cells, const char *labels)
{
    data_table *table = table_new(n_rows, n_columns, 3);
    memcpy(table->cells, cells, n_rows * n_columns * sizeof *cells);
    memcpy(table->classes, colours, sizeof colours);
    for (size_t column = 0; column < n_columns; column++)
        table->columns[column].name = colours[column];
    for (size_t row = 0; labels && row < n_rows; row++)
        table->labels[row] = (uint32_t)(labels[row] - '0');
    return table;
}

static void assert_error(const GError *error, int code, const char *pattern)
{
    g_assert_error(error, INSTAR_ERROR, code);
    if (!g_pattern_match_simple(pattern, error->message))
        g_error("'%s' does not match '%s'", error->message, pattern);
}

static void assert_fails(const started *subject, const learner_task *task, int code, const char *pattern)
{
    g_autofree prediction *out = g_new(prediction, task->test->n_rows);
    g_autoptr(GError) error = NULL;
    g_assert_false(fit_predict(subject->running, 0, task, out, &error));
    assert_error(error, code, pattern);
}

static void assert_answers(const started *subject, const learner_task *task, const char *expected)
{
    g_autofree char *answer = run_to_text(subject, task);
    g_assert_cmpstr(answer, ==, expected);
}

static void assert_cannot_start(const char *json, int code, const char *pattern)
{
    g_autoptr(data_table) table = read_table("iris");
    g_autoptr(GError) error = NULL;
    G_GNUC_UNUSED g_auto(started) subject = try_start(json, table, (test_options){ 0 }, &error);
    g_assert_nonnull(error);
    assert_error(error, code, pattern);
}

/* In the script, $1 to $4 are the train, test, out and weights files. */
static started start_script(const char *script, const data_table *table, test_options options)
{
    g_autofree char *json = g_strdup_printf(
        "{'command': ['sh', '-c', '%s', 'sh', '{train}', '{test}', '{out}', '{weights}']}", script);
    return try_start(json, table, options, NULL);
}

static void test_command_gets_the_files_of_the_protocol(void)
{
    g_autoptr(data_table) table = mixed_table();
    g_auto(started) subject = start_script("{ pwd; cat $1; tail -n 2 $2; cat $4; } >&2; exit 1", table,
                                           (test_options){ .subject_folder = "/usr" });
    g_assert_true(subject_can(&subject.running->base, SUBJECT_WEIGHS_ROWS));
    assert_fails(&subject, TASK(table, .weights = (double[]){ 2, 0, 0.5 }), ERROR_SUBJECT,
                 "*\n/usr\ncolour,size,class\nred,1.5,10\n,,-2\nblue,4,10\n,\nblue,4\n2\n0\n0.5");
    assert_fails(&subject, TASK(table), ERROR_SUBJECT, "*\nblue,4\n1\n1\n1");
}

static void test_command_answers_read_alike_however_they_are_saved(void)
{
    static const char *const texts[] = {
        "10\\n-2,tie\\n?\\n",
        "10,\\r\\n-2,tie\\r\\n?,\\r\\n\\r\\n",
        "\\\\357\\\\273\\\\27710\\n\\'-2\\',\\'tie\\'\\n?",
        " 10 \\n-2, tie\\n ?\\n",
    };
    g_autoptr(data_table) table = mixed_table();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *json =
            g_strdup_printf("{'command': ['sh', '-c', 'printf \\'$0\\' > $1', '%s', '{out}']}", texts[i]);
        g_auto(started) subject = start(json, table);
        assert_answers(&subject, TASK(table), "10\n-2,tie\n?\n");
    }
}

static void test_each_fault_of_a_command_has_its_cause(void)
{
    static const char *const faults[][2] = {
        { "kill -ABRT $$", "'sh' was killed by signal 6*" },
        { "echo why >&2", "'sh' gave no answer: it did not write the {out} file; its stderr ends:\nwhy" },
        { ": > $3", "*short answer: 0 lines for 3 test rows" },
        { "yes 10 | head -n 4 > $3", "*long answer: 4 lines for 3 test rows" },
        { "yes 10 | head -c 9000000 > $3", "*flooded its answer file*" },
        { "echo 10.0 > $3", "*unknown label: line 1 has '10.0'*" },
        { "echo 10,0.9 > $3", "*garbled answer: line 1 has '0.9'*" },
        { "echo \\\\\\'10 > $3", "*garbled answer: line 1 has a stray quote" },
        { "head -c 9 /dev/zero > $3", "*garbled answer: it is not UTF-8 text" },
        { "dd if=/dev/null bs=200M count=1", "*memory exhausted*" },
    };
    g_autoptr(data_table) table = mixed_table();
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(started) subject =
            start_script(faults[i][0], table, (test_options){ .memory_limit = 50 << 20 });
        assert_fails(&subject, TASK(table), ERROR_SUBJECT, faults[i][1]);
    }
    g_auto(started) slow = start_script("sleep 60", table, (test_options){ .timeout = 0.1 });
    assert_fails(&slow, TASK(table), ERROR_TIMEOUT, "*within 0.1 s");
}

static void test_an_earlier_answer_is_never_reused(void)
{
    g_autoptr(data_table) table = mixed_table();
    g_auto(started) subject =
        start_script("if grep -q 7 $4; then yes 10 | head -n 3 > $3; fi", table, (test_options){ 0 });
    assert_answers(&subject, TASK(table, .weights = (double[]){ 7, 7, 7 }), "10\n10\n10\n");
    assert_fails(&subject, TASK(table), ERROR_SUBJECT, "*gave no answer*");
}

static void test_a_worker_recovers_from_each_fault(void)
{
    static const char *const faults[][2] = {
        { "raise",
          "'subjects.py:Obedient' raised ValueError: bad fit; its stderr ends:\nlast words\n*in fit*" },
        { "exit", "*raised SystemExit: 4*" },
        { "segfault", "*killed by signal 11*" },
        { "hang", "*timed out*" },
        { "flood", "*flooded its output*" },
        { "hoard", "*raised MemoryError*" },
        { "short", "*short answer: 0 labels for 1 test row*" },
        { "none", "*garbled answer: predict returned None*" },
        { "matrix", "*garbled answer: test row 1 got [1.0, 1.0]*" },
        { "invent", "*unknown label: test row 1 got 'zebra'*" },
    };
    g_autoptr(data_table) source = read_table("iris");
    g_autoptr(data_table) order = table_take_rows(source, (size_t[]){ 0 }, 1);
    g_auto(started) subject = try_start("{'python': 'subjects.py:Obedient'}", source,
                                        (test_options){ .timeout = 4, .memory_limit = 1 << 30 }, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        order->classes[0] = faults[i][0];
        assert_fails(&subject, TASK(order), g_str_equal(faults[i][0], "hang") ? ERROR_TIMEOUT : ERROR_SUBJECT,
                     faults[i][1]);
        order->classes[0] = "behave";
        assert_answers(&subject, TASK(order), "behave\n");
    }
    order->classes[0] = "abstain";
    assert_answers(&subject, TASK(order), "?\n");
}

static void test_a_class_gets_the_form_that_it_needs(void)
{
    static const char *const forms[][2] = {
        { "Witness", "*: [['red', 1.5], [None, nan], ['blue', 4.0]] [10, -2, 10] [2.0, 0.0, 0.5] 7;*" },
        { "NeedsNames", "*: {'colour': ['red', nan, 'blue'], 'size': [1.5, nan, 4.0]} [10,*" },
        { "NeedsNumbers", "*: [[1.0, 0.0, 0.0, 1.5], [0.0, 0.0, 0.0, nan], [0.0, 1.0, 0.0, 4.0]] [10,*" },
    };
    const double weights[] = { 2, 0, 0.5 };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(data_table) table = mixed_table();
        g_autofree char *json = g_strdup_printf("{'python': 'subjects.py:%s'}", forms[i][0]);
        g_auto(started) subject = start(json, table);
        assert_fails(&subject, TASK(table, .weights = weights), ERROR_SUBJECT, forms[i][1]);
        assert_fails(&subject, TASK(table, .weights = weights, .labels_as_text = TRUE), ERROR_SUBJECT,
                     "*['10', '-2', '10']*");
        table->classes[1] = "made up";
        assert_fails(&subject, TASK(table, .weights = weights), ERROR_SUBJECT, "*[10, 12, 10]*");
    }
}

static void test_close_scores_are_ties_but_broken_ones_are_not(void)
{
    g_autoptr(data_table) table =
        numeric_table(5, 2, (double[]){ 0.5, 0.5, 0.5, 0.5 + 1e-12, 0.5001, 0.4999, 0, 0, NAN, NAN }, NULL);
    g_auto(started) subject = start("{'python': 'subjects.py:FixedScores'}", table);
    g_assert_true(subject_can(&subject.running->base, SUBJECT_GIVES_SCORES));
    assert_answers(&subject, TASK(table), "red,tie\nred,tie\nred\nred\nred\n");
}

static void test_an_svm_marks_rows_on_a_boundary(void)
{
    g_autoptr(data_table) train = numeric_table(3, 1, (double[]){ 0, 10, 20 }, "012");
    g_autoptr(data_table) test = numeric_table(4, 1, (double[]){ 1, 10, 19, 15.001 }, NULL);
    g_auto(started) subject = start("{'sklearn': 'sklearn.svm.SVC', 'params': {'kernel': 'linear'}}", train);
    const learner_traits *traits = &subject.running->traits;
    g_assert_cmpstr(traits->class_name, ==, "sklearn.svm.SVC");
    g_assert_cmpstr(json_string_value(json_object_get(traits->settings, "gamma")), ==, "scale");
    g_assert_cmpint(json_integer_value(json_object_get(traits->settings, "random_state")), ==, 7);
    g_assert_cmpuint(json_array_size(traits->changed_settings), ==, 1);
    g_assert_cmpstr(json_string_value(json_array_get(traits->changed_settings, 0)), ==, "kernel");
    g_assert_false(traits->has_earlier_steps);
    assert_answers(&subject, &(learner_task){ .train = train, .test = test },
                   "red\nblue\ngreen\ngreen,tie\n");
}

static void test_missing_numbers_are_filled_once_if_refused(void)
{
    g_autoptr(data_table) table = mixed_table();
    g_auto(started) subject =
        start("{'sklearn': 'sklearn.neighbors.KNeighborsClassifier', 'params': {'n_neighbors': 1}}", table);
    g_assert_true(subject.running->traits.needs_filling);
    g_assert_false(subject_can(&subject.running->base, SUBJECT_WEIGHS_ROWS));
    learner_fill_missing(table, table);
    g_assert_true(isnan(table_row(table, 1)[0]) && table_row(table, 1)[1] == 1.5);
    assert_answers(&subject, TASK(table), "10\n-2\n10\n");
}

static void test_a_pipeline_gets_names_but_no_weights_that_a_step_would_miss(void)
{
    g_autoptr(data_table) table = mixed_table();
    g_auto(started) subject = start("{'python': 'subjects.py:pipeline'}", table);
    g_assert_true(subject.running->traits.has_earlier_steps);
    g_assert_false(subject.running->traits.needs_filling);
    assert_answers(&subject, TASK(table), "10\n-2\n10\n");
    g_assert_false(subject_can(&subject.running->base, SUBJECT_WEIGHS_ROWS));
}

static void test_class_weights_reach_integer_labels(void)
{
    g_autoptr(data_table) table = mixed_table();
    g_auto(started) subject =
        start("{'sklearn': 'sklearn.tree.DecisionTreeClassifier', 'params': "
              "{'min_samples_leaf': 9, 'max_depth': 'None', 'class_weight': {'-2': 5}}}",
              table);
    assert_answers(&subject, TASK(table), "-2\n-2\n-2\n");
}

/* Left to itself, it counts a column's values in the training rows, and crashes on a later one. */
static void test_categorical_bayes_knows_every_value(void)
{
    g_autoptr(data_table) table = mixed_table();
    g_autoptr(data_table) train = table_take_rows(table, (size_t[]){ 0, 0 }, 2);
    g_auto(started) subject = start("{'sklearn': 'sklearn.naive_bayes.CategoricalNB'}", table);
    assert_answers(&subject, &(learner_task){ .train = train, .test = table }, "10\n10\n10\n");
    assert_answers(&subject, TASK(table), "10\n-2\n10\n");
}

/* XGBoost wants its labels to be 0, 1, 2 without gaps, and both refuse some column names. */
static void test_boosters_take_any_labels_and_names(void)
{
    static const char *const boosters[] = {
        "{'sklearn': 'xgboost.XGBClassifier', 'params': {'min_child_weight': 0}}",
        "{'sklearn': 'lightgbm.LGBMClassifier', 'params': {'min_child_samples': 1, 'min_data_in_bin': 1}}",
    };
    g_autoptr(data_table) source = numeric_table(6, 1, (double[]){ 1, 2, 3, 4, 5, 6 }, "001122");
    source->columns[0].name = "a[<\":,]";
    g_autoptr(data_table) without_blue = table_take_rows(source, (size_t[]){ 0, 1, 4, 5 }, 4);
    for (size_t i = 0; i < G_N_ELEMENTS(boosters); i++) {
        g_auto(started) subject = start(boosters[i], source);
        assert_answers(&subject, TASK(without_blue), "red\nred\ngreen\ngreen\n");
    }
}

static void test_weka_gets_options_weights_and_missing_cells(void)
{
    if (!have_weka())
        return;
    g_autoptr(data_table) table = mixed_table();
    table->columns[1].name = "class";
    g_auto(started) subject = start("{'weka': 'weka.classifiers.trees.J48', 'options': ['-M', 50]}", table);
    const learner_traits *traits = &subject.running->traits;
    g_autofree char *settings = json_to_text(traits->settings);
    g_assert_true(subject_can(&subject.running->base, SUBJECT_WEIGHS_ROWS) &&
                  g_pattern_match_simple("*\"-M\",*\"50\"*", settings));
    assert_answers(&subject, TASK(table, .weights = (double[]){ 1, 5, 1 }), "-2\n-2\n-2\n");
    assert_answers(&subject, TASK(table, .weights = (double[]){ 1, 2, 1 }), "10,tie\n10,tie\n10,tie\n");

    g_auto(started) choosy = start("{'weka': 'weka.classifiers.trees.Id3'}", table);
    assert_fails(&choosy, TASK(table), ERROR_SUBJECT, "*threw weka.core.*Cannot handle*");
    assert_cannot_start("{'weka': 'weka.classifiers.trees.J48', 'options': ['-Y']}", ERROR_INPUT,
                        "*Illegal options: -Y*");
}

static void test_mistakes_in_a_subject_say_what_to_do(void)
{
    static const char *const mistakes[][2] = {
        { "{}", "*exactly one of the keys builtin, sklearn, python, trained, weka, command*" },
        { "{'builtin': 'id3', 'weka': 'x'}", "*exactly one*" },
        { "{'sklern': 'x'}", "*did you mean 'sklearn'?*" },
        { "{'builtin': 'id4'}", "*id3*" },
        { "{'weka': 'x', 'params': {}}", "*takes no params; use options" },
        { "{'command': './learner {train}'}", "*must be a list of words*" },
        { "{'command': ['x'], 'params': {'depth': 3}}", "*takes no params but a whole number k*" },
        { "{'sklearn': 'SVC'}", "*with its module*" },
        { "{'python': 'model.py'}", "*a file and a class*" },
        { "{'python': 'absent.py:A'}", "test: there is no Python file 'absent.py'*" },
        { "{'python': 'subjects.py:Witnes'}", "*did you mean 'Witness'?" },
        { "{'python': 'subjects.py:Witness', 'params': {'random_stat': 1}}",
          "*did you mean 'random_state'?" },
        { "{'sklearn': 'fractions.Fraction'}", "*has no fit method*" },
        { "{'sklearn': 'instar_absent.Tree'}", "*-m pip install instar_absent*" },
        { "{'sklearn': 'sklearn.svm.SVC', 'params': {'C': -1}}", "*The 'C' parameter of SVC*" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        assert_cannot_start(mistakes[i][0], ERROR_INPUT, mistakes[i][1]);
}

static void run_on_thread(G_GNUC_UNUSED size_t index, unsigned thread, void *data)
{
    g_autoptr(data_table) table = mixed_table();
    prediction out[3];
    g_assert_true(fit_predict(data, thread, TASK(table), out, NULL));
    g_assert_true(out[0].label == 0 && out[1].label == 1 && out[2].label == 0);
}

static void test_threads_share_a_subject(void)
{
    static const char *const subjects[] = {
        "{'python': '../../examples/id3/id3.py:ID3'}",
        "{'command': ['sh', '-c', 'tail -n +2 $0 | cut -d, -f3 > $1', '{train}', '{out}']}",
    };
    g_autoptr(data_table) table = mixed_table();
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
        g_auto(started) subject = start(subjects[i], table);
        thread_pool_for(subject.pool, 50, run_on_thread, subject.running);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/subjects/command-files", test_command_gets_the_files_of_the_protocol);
    g_test_add_func("/subjects/command-answers", test_command_answers_read_alike_however_they_are_saved);
    g_test_add_func("/subjects/command-faults", test_each_fault_of_a_command_has_its_cause);
    g_test_add_func("/subjects/command-stale-answer", test_an_earlier_answer_is_never_reused);
    g_test_add_func("/subjects/python-faults", test_a_worker_recovers_from_each_fault);
    g_test_add_func("/subjects/python-forms", test_a_class_gets_the_form_that_it_needs);
    g_test_add_func("/subjects/python-ties", test_close_scores_are_ties_but_broken_ones_are_not);
    g_test_add_func("/subjects/svm-ties", test_an_svm_marks_rows_on_a_boundary);
    g_test_add_func("/subjects/filling", test_missing_numbers_are_filled_once_if_refused);
    g_test_add_func("/subjects/pipeline", test_a_pipeline_gets_names_but_no_weights_that_a_step_would_miss);
    g_test_add_func("/subjects/categorical-bayes", test_categorical_bayes_knows_every_value);
    g_test_add_func("/subjects/class-weights", test_class_weights_reach_integer_labels);
    g_test_add_func("/subjects/boosters", test_boosters_take_any_labels_and_names);
    g_test_add_func("/subjects/weka", test_weka_gets_options_weights_and_missing_cells);
    g_test_add_func("/subjects/mistakes", test_mistakes_in_a_subject_say_what_to_do);
    g_test_add_func("/subjects/threads/shared", test_threads_share_a_subject);
    return g_test_run();
}
