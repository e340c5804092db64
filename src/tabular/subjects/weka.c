/* {weka: weka.classifiers.trees.J48, options: [-U]}, through adapters/WekaLearner.java. */
#include "base/process.h"
#include "tabular/subjects/adapter.h"

#define DEBIANS_JAR "/usr/share/java/weka.jar"

static gboolean read_weka(learner_spec *spec, const config_node *value, const config_node *options,
                          GError **error)
{
    if (value->kind != NODE_SCALAR)
        return FAIL_AT(value, error, "weka must name a class, such as weka.classifiers.trees.J48");
    g_auto(GStrv) words = node_to_strings(options, "options", error);
    if (!words)
        return FALSE;
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add(arguments, value->text);
    for (char **word = words; *word; word++)
        g_strv_builder_add(arguments, *word);
    spec->name = g_strdup(value->text);
    spec->arguments = g_strv_builder_end(arguments);
    return TRUE;
}

/* Debian's jar and the files that it brings would break a newer Weka. Only Java knows all that a path
 * reaches. */
static gboolean has_weka(const test_subject *self, const char *java, const char *class_path)
{
    const process_options options = {
        .argv =
            (const char *const[]){ java, "-XX:-UsePerfData", "-cp", class_path, "weka.core.Version", NULL },
        .folder = self->folder,
    };
    return process_run(&options, LEAST_SECONDS_TO_LOAD, NULL, NULL);
}

static gboolean start_weka(test_subject *self, GError **error)
{
    const char *users_path = g_getenv("CLASSPATH");
    g_autofree char *java = g_find_program_in_path("java");
    if (!java || (!users_path && !g_file_test(DEBIANS_JAR, G_FILE_TEST_EXISTS)))
        return FAIL(error, ERROR_SUBJECT,
                    "cannot find %s; run: sudo apt-get install weka default-jdk-headless",
                    java ? "weka.jar, and CLASSPATH is not set" : "java");
    g_autofree char *class_path = users_path && has_weka(self, java, users_path)
                                      ? g_strdup(users_path)
                                      : g_strjoin(":", users_path ? users_path : ".", DEBIANS_JAR, NULL);
    /* Jobs already fill the CPUs, so the collector and the compiler are the frugal ones. */
    const char *const argv[] = { java,
                                 "-XX:+UseSerialGC",
                                 "-XX:TieredStopAtLevel=1",
                                 "-XX:-UsePerfData",
                                 "-Djava.awt.headless=true",
                                 "-Djava.io.tmpdir={scratch}",
                                 "-XX:ErrorFile={scratch}/crash.log",
                                 "-cp",
                                 class_path,
                                 "{source}",
                                 NULL };
    const worker_program program = { .argv = argv, .source = "adapters/WekaLearner.java" };
    return learner_adapter_start((learner *)self, &program, error);
}

const learner_def learner_weka = {
    .base.name = "weka",
    .base.summary = "Such as weka.classifiers.trees.J48",
    .base.program = "java",
    .base.library = DEBIANS_JAR,
    .base.path_variable = "CLASSPATH",
    .flag_argument = "CLASS",
    .extra_key = "options",
    .read = read_weka,
    .base.start = start_weka,
    .base.stop = learner_adapter_stop,
    .base.run = learner_run,
    .fit_predict = learner_adapter_run,
};
