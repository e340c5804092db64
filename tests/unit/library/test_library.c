/* libinstar through its public header alone. */
#include <glib.h>
#include <instar/instar.h>
#include <pthread.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(instar_config, instar_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(instar_results, instar_results_free)

#define CALLBACK_ON(dataset, relations) \
    "{dataset: " dataset ", subject: {callback: mine}, testing: {metamorphic: [" relations "]}}"
#define FEDERATED \
    "{dataset: digits, model_name: MLP, dataset_partitions: 30, num_clients: 2, num_rounds: 1," \
    " testing: {metamorphic: [{relation: client_order}]}}"

typedef enum { SOUND, SKIPS_FIRST_ROW, IGNORES_WEIGHTS, TIES, ABSTAINS, SILENT, INVENTS, REFUSES } behaviour;

static pthread_t main_thread;
static gint calls_elsewhere;

/* Each training row votes with its weight, the more the nearer it is. */
static uint32_t vote(const instar_task *task, const double *query, behaviour how)
{
    g_autofree double *votes = g_new0(double, task->n_classes);
    for (size_t row = how == SKIPS_FIRST_ROW; row < task->n_train; row++) {
        double distance = 1e-3;
        for (size_t i = 0; i < task->n_columns; i++)
            distance += ABS(query[i] - task->train[row * task->n_columns + i]);
        const double weight = task->weights && how != IGNORES_WEIGHTS ? task->weights[row] : 1;
        votes[task->labels[row]] += weight / (distance * distance * distance * distance);
    }
    uint32_t best = 0;
    for (uint32_t label = 1; label < task->n_classes; label++)
        best = votes[label] > votes[best] ? label : best;
    return best;
}

static const char *fit_predict(const instar_task *task, instar_prediction *predictions, void *data)
{
    const behaviour how = GPOINTER_TO_INT(data);
    g_atomic_int_add(&calls_elsewhere, !pthread_equal(pthread_self(), main_thread));
    for (size_t row = 0; row < task->n_test - (how == SILENT); row++) {
        predictions[row].label = how == ABSTAINS  ? INSTAR_ABSTAIN
                                 : how == INVENTS ? (uint32_t)task->n_classes
                                 : how == TIES    ? task->labels[0]
                                                  : vote(task, task->test + row * task->n_columns, how);
        predictions[row].tie = how == TIES;
    }
    return how == REFUSES ? "out of \x1b paper" : NULL;
}

static instar_options with_callback(behaviour how, unsigned abilities)
{
    instar_options options = INSTAR_OPTIONS_INIT;
    options.fit_predict = fit_predict;
    options.data = GINT_TO_POINTER(how);
    options.abilities = abilities;
    options.jobs = 3;
    return options;
}

static instar_results *try_running(const char *yaml, instar_options options, instar_error *error)
{
    g_autoptr(instar_config) loaded = NULL;
    instar_results *results = NULL;
    if (instar_config_parse(&loaded, yaml, "text", error) == INSTAR_OK)
        g_assert_true((instar_run(&results, loaded, &options, error) == INSTAR_OK) == (results != NULL));
    return results;
}

static instar_results *run(const char *yaml, instar_options options, int exit_code, const char *text)
{
    instar_error error;
    instar_results *results = try_running(yaml, options, &error);
    g_assert_cmpstr(error.message, ==, "");
    if (instar_results_exit_code(results) != exit_code || !strstr(instar_results_text(results), text))
        g_error("exit code %d: %s", instar_results_exit_code(results), instar_results_text(results));
    return results;
}

static void assert_refused(const char *yaml, instar_options options, const char *message)
{
    instar_error error;
    g_assert_null(try_running(yaml, options, &error));
    g_assert_cmpint(error.code, ==, INSTAR_ERR_INPUT);
    g_assert_true(g_utf8_validate(error.message, -1, NULL));
    if (!strstr(error.message, message))
        g_error("%s", error.message);
}

static void test_a_fault_is_caught_and_replays_until_it_is_mended(void)
{
    static const char yaml[] = CALLBACK_ON("iris", "{relation: shuffle_rows, cases: 300}");
    instar_options faulty = with_callback(SKIPS_FIRST_ROW, 0), sound = with_callback(SOUND, 0);
    faulty.output_folder = "out";
    instar_results_free(run(yaml, sound, 0, "PASS=1"));
    g_autoptr(instar_results) results = run(yaml, faulty, 1, "Saved for instar_replay in out/");
    const instar_outcome *failed = instar_results_outcome(results, 0);
    g_assert_null(instar_results_outcome(results, 1));
    g_assert_cmpint(failed->verdict, ==, INSTAR_VERDICT_FAIL);
    g_assert_cmpstr(failed->relation, ==, "shuffle_rows");
    g_assert_nonnull(strstr(instar_results_json(results), "\"violating_rows\""));
    g_assert_true(g_file_test("out/text_metamorphic.html", G_FILE_TEST_IS_REGULAR));

    const instar_options *const ways[] = { &sound, &faulty, NULL };
    for (int code = 0; code < 3; code++) {
        g_autoptr(instar_results) again = NULL;
        instar_replay(&again, failed->counterexample, ways[code], NULL);
        g_assert_cmpint(instar_results_exit_code(again), ==, code);
    }
}

static void test_no_bad_answer_passes(void)
{
    static const char yaml[] = CALLBACK_ON("iris", "shuffle_rows");
    static const char *const causes[] = { [TIES] = "INCONCLUSIVE=1",
                                          [ABSTAINS] = "SKIP=1",
                                          [SILENT] = "short answer",
                                          [INVENTS] = "unknown label: 3",
                                          [REFUSES] = "refused: out of \\x1b paper" };
    for (behaviour how = TIES; how <= REFUSES; how++)
        instar_results_free(run(yaml, with_callback(how, 0), 3, causes[how]));
}

static void test_weights_come_only_to_a_learner_that_takes_them(void)
{
    static const char yaml[] = CALLBACK_ON("iris", "zero_weight");
    instar_results_free(run(yaml, with_callback(SOUND, 0), 3, "SKIP=1"));
    instar_results_free(run(yaml, with_callback(SOUND, INSTAR_TAKES_WEIGHTS), 0, "PASS=1"));
    instar_results_free(run(yaml, with_callback(IGNORES_WEIGHTS, INSTAR_TAKES_WEIGHTS), 1, "FAIL=1"));
}

static void test_marked_ties_make_label_relations_count(void)
{
    static const char yaml[] = "{dataset: iris, subject: {callback: mine}, profile: svm,"
                               " testing: {metamorphic: [permute_labels]}}";
    g_autoptr(instar_results) unmarked = run(yaml, with_callback(SOUND, 0), 0, "PASS=1");
    g_autoptr(instar_results) marked = run(yaml, with_callback(SOUND, INSTAR_MARKS_TIES), 0, "PASS=1");
    g_assert_nonnull(strstr(instar_results_json(unmarked), "\"required\": false"));
    g_assert_nonnull(strstr(instar_results_json(marked), "\"required\": true"));
}

static void test_strict_fails_a_warn(void)
{
    static const char yaml[] = "{dataset: lenses, subject: {builtin: id3}, testing: {metamorphic: [MR-5]}}";
    instar_options options = INSTAR_OPTIONS_INIT;
    for (; options.strict < 2; options.strict++)
        instar_results_free(run(yaml, options, options.strict, "WARN=1"));
}

static void test_mistakes_are_refused(void)
{
    instar_options plain = INSTAR_OPTIONS_INIT;
    const instar_options hosting = with_callback(SOUND, 0);
    assert_refused("{dataset: iris, subject: {builtin: id3}}", hosting, "in place of fit_predict");
    assert_refused(FEDERATED, hosting, "fit_predict would go untested");
    assert_refused(CALLBACK_ON("iris", "MR-1"), plain, "only a program that links libinstar");
    assert_refused("dataset: digits\nnum_round: 1", plain, "text:2:1: ");
    assert_refused(FEDERATED, (instar_options){ 0 }, "INSTAR_OPTIONS_INIT");
    g_autoptr(GString) long_key = g_string_new(": 1");
    for (int i = 0; i < 600; i++)
        g_string_prepend(long_key, "é");
    assert_refused(long_key->str, plain, "éé");
    assert_refused(g_string_prepend_c(long_key, 'x')->str, plain, "xéé");
    plain.output_folder = "/dev/null/out";
    assert_refused(FEDERATED, plain, "cannot write reports here");
}

static void test_only_a_thread_safe_callback_leaves_the_callers_thread(void)
{
    static const char yaml[] = CALLBACK_ON("iris", "{relation: shuffle_rows, cases: 300}");
    g_autoptr(instar_results) alone = run(yaml, with_callback(SOUND, 0), 0, "PASS=1");
    g_assert_cmpint(calls_elsewhere, ==, 0);
    g_autoptr(instar_results) shared = run(yaml, with_callback(SOUND, INSTAR_THREAD_SAFE), 0, "PASS=1");
    g_assert_cmpint(calls_elsewhere, >, 0);
    g_assert_cmpstr(instar_results_text(alone), ==, instar_results_text(shared));
}

static void *run_shared_config(void *loaded)
{
    instar_results *results;
    instar_run(&results, loaded, NULL, NULL);
    return results;
}

static void test_threads_share_a_config(void)
{
    g_autoptr(instar_config) loaded = NULL;
    g_assert_cmpint(instar_config_parse(&loaded, FEDERATED, "text", NULL), ==, INSTAR_OK);
    g_autoptr(instar_results) first = run_shared_config(loaded);
    g_assert_cmpint(instar_results_exit_code(first), ==, 0);
    pthread_t threads[2];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_assert_cmpint(pthread_create(&threads[i], NULL, run_shared_config, loaded), ==, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        g_autoptr(instar_results) results = NULL;
        pthread_join(threads[i], (void **)&results);
        g_assert_cmpstr(instar_results_text(results), ==, instar_results_text(first));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    main_thread = pthread_self();
    g_test_add_func("/library/replay", test_a_fault_is_caught_and_replays_until_it_is_mended);
    g_test_add_func("/library/bad-answers", test_no_bad_answer_passes);
    g_test_add_func("/library/weights", test_weights_come_only_to_a_learner_that_takes_them);
    g_test_add_func("/library/marked-ties", test_marked_ties_make_label_relations_count);
    g_test_add_func("/library/strict", test_strict_fails_a_warn);
    g_test_add_func("/library/mistakes", test_mistakes_are_refused);
    g_test_add_func("/library/threads/callback", test_only_a_thread_safe_callback_leaves_the_callers_thread);
    g_test_add_func("/library/threads/config", test_threads_share_a_config);
    return g_test_run();
}
