#include "tabular/suite.h"

#include <string.h>

#include "base/text.h"
#include "base/text_table.h"
#include "engine/known_failure.h"
#include "tabular/campaign.h"
#include "tabular/explain.h"

typedef struct {
    suite base;
    tabular_settings settings;
} tabular_suite;

static char *describe_setup(const tabular_settings *settings, const promises *made)
{
    const data_table *table = settings->table;
    return g_strdup_printf(
        "%s on %s (%zu rows, %zu column%s, label %s, %zu split%s), %s%s", learner_spec_name(settings->spec),
        settings->dataset, table->n_rows, table->n_columns, text_plural(table->n_columns), table->label_name,
        settings->n_splits, text_plural(settings->n_splits), made->profile ? "profile " : "no profile",
        made->profile ? made->profile->name : "");
}

/* What can be known without starting the subject. */
static promises foreseen_promises(const tabular_settings *settings)
{
    g_autoptr(json_t) none = json_object();
    const learner_traits traits = { .class_name = learner_spec_name(settings->spec), .settings = none };
    return promises_of(settings->profile, node_get(settings->subject, "command") ? NULL : &traits,
                       settings->table);
}

static void describe(const suite *base, GString *out)
{
    const tabular_settings *settings = &((const tabular_suite *)base)->settings;
    const promises made = foreseen_promises(settings);
    g_autoptr(GArray) entries = agenda_new(settings, &made, FALSE, NULL);
    g_autofree char *setup = describe_setup(settings, &made);
    g_autoptr(text_table) grid = text_table_new();
    for (guint i = 0; i < entries->len; i++) {
        const agenda_entry *entry = &g_array_index(entries, agenda_entry, i);
        text_table_cell(grid, "%s", entry->name);
        text_table_cell(grid, "%zu case%s", entry->n_cases, text_plural(entry->n_cases));
        text_table_cell(grid, "%s", entry->doubt ? "advisory" : "required");
        text_table_end_row(grid);
    }
    for (guint i = 0; settings->reading.notes && i < settings->reading.notes->len; i++)
        g_string_append_printf(out, "%s\n", (char *)settings->reading.notes->pdata[i]);
    g_string_append_printf(out, "%s: %s\n", settings->name, setup);
    text_table_print(grid, "  ", out);
    if (!node_get(settings->subject, "builtin"))
        g_string_append(
            out,
            "The subject's own settings, scores and support for weights may change this once it starts.\n");
}

enum { LEAST_CONSTANT_ROWS = 10 }; /* Fewer may share a label by chance. */

/* One call of `check`. */
typedef struct {
    const tabular_settings *settings;
    const check_options *options;
    promises made;
    examiner exam;
    tally *tallies; /* The first is rerun's. */
    size_t n_tallies;
    findings *found;
} inspection;

static void publish(inspection *run, tally *counted)
{
    const outcome_status status = counted->result->status;
    const gboolean hidden = counted->entry->unlisted && status != STATUS_FAIL && status != STATUS_ERROR;
    known_failure_apply(counted->result, counted->entry->known_failure);
    if (!hidden) {
        g_ptr_array_add(run->found->outcomes, counted->result);
        counted->published = TRUE;
    }
}

static void give_up(inspection *run, const char *what, const GError *cause)
{
    const case_state state = g_error_matches(cause, INSTAR_ERROR, ERROR_TIMEOUT)   ? CASE_TIMED_OUT
                             : g_error_matches(cause, INSTAR_ERROR, ERROR_SUBJECT) ? CASE_CRASHED
                                                                                   : CASE_NOT_JUDGED;
    const size_t first_shown = run->tallies->entry->unlisted;
    for (size_t i = 0; i < run->n_tallies; i++) {
        outcome *result = run->tallies[i].result;
        /* A traceback is worth reading once. */
        const int length = (int)strcspn(cause->message, i == first_shown ? "" : "\n");
        tally_conclude(&run->tallies[i]);
        outcome_set(result, i < first_shown ? STATUS_SKIP : STATUS_ERROR, "%s: %.*s", what, length,
                    cause->message);
        for (guint index = 0; index < result->cases->len; index++)
            g_array_index(result->cases, case_record, index).state = state;
        publish(run, &run->tallies[i]);
    }
}

static void explain_one(size_t index, G_GNUC_UNUSED unsigned thread, void *data)
{
    const inspection *run = data;
    tally *counted = &run->tallies[index];
    examiner unjournaled = run->exam;
    unjournaled.means.log = NULL;
    g_autofree char *stem = text_file_name(run->settings->name);
    g_autofree char *parent = g_strconcat(stem, "_counterexamples", NULL);
    g_autofree char *name =
        g_strdup_printf("%02zu_%.100s", index + !run->tallies->entry->unlisted, counted->entry->relation);
    g_autofree char *folder = g_build_filename(run->options->output_folder, parent, name, NULL);
    explain(run->settings, &run->made, &unjournaled, counted, folder);
    progress_advance(run->exam.means.bar, counted->n_failed > 0);
}

static void explain_all(inspection *run)
{
    size_t n_failed = 0;
    for (size_t i = 0; i < run->n_tallies; i++)
        n_failed += run->tallies[i].n_failed > 0;
    progress_start(run->exam.means.bar, "Shrinking", (double)n_failed);
    thread_pool_for(run->exam.means.pool, run->n_tallies, explain_one, run);
    progress_finish(run->exam.means.bar);
}

static void check_relations(inspection *run, const campaign *work)
{
    const check_options *options = run->options;
    /* Together they make fuller waves, but then none is judged before all are. */
    const size_t at_once = options->has_seen_enough ? 1 : run->n_tallies - 1;
    for (size_t first = 1; first < run->n_tallies; first += at_once) {
        const GPtrArray *judged = run->found->outcomes;
        if (options->has_seen_enough && judged->len &&
            options->has_seen_enough(judged->len - 1, judged->pdata[judged->len - 1], options->data))
            return;
        campaign_run_cases(work, run->tallies + first, at_once);
        for (size_t i = first; i < first + at_once; i++) {
            tally_conclude(&run->tallies[i]);
            publish(run, &run->tallies[i]);
        }
    }
}

/* A subject that gives every row one label keeps most relations, however broken it is. */
static void warn_of_constant_answers(const inspection *run, const campaign *work)
{
    size_t n_rows = 0;
    for (size_t split = 0; split < work->n_sources; split++) {
        const subject_run *source = &work->sources[split];
        const size_t n = source->answers ? g_bytes_get_size(source->answers) / sizeof(prediction) : 0;
        for (size_t row = 1; row < n; row++, n_rows++)
            if (run_answers(source)[row].label != run_answers(source)[0].label)
                return;
    }
    const GPtrArray *outcomes = run->found->outcomes;
    for (guint i = 0; n_rows >= LEAST_CONSTANT_ROWS && i < outcomes->len; i++)
        if (((outcome *)outcomes->pdata[i])->status == STATUS_PASS) {
            outcome_warn(
                outcomes->pdata[i], "at_chance",
                "the subject gives every test row the same label, so no PASS here says much; look for "
                "NaN in its model, or a wrong label column");
            return;
        }
}

static void examine(inspection *run)
{
    size_t most_cases = 0;
    for (size_t i = 0; i < run->n_tallies; i++)
        most_cases = MAX(most_cases, run->tallies[i].entry->n_cases);
    g_auto(campaign) work = { run->settings, &run->made, &run->exam, NULL, 0 };
    g_autoptr(GError) cause = NULL;
    if (!campaign_run_sources(&work, most_cases, &cause)) {
        give_up(run, "the subject did not run on the unchanged data", cause);
        return;
    }
    tally *rerun = run->tallies;
    campaign_run_cases(&work, rerun, 1);
    tally_conclude(rerun);
    publish(run, rerun);
    if (rerun->counts.violations) {
        g_string_prepend(rerun->result->detail, "the subject is nondeterministic; give it a fixed seed\n");
        for (tally *counted = rerun + 1; counted < rerun + run->n_tallies; counted++) {
            tally_conclude(counted);
            outcome_set(counted->result, STATUS_SKIP, "not judged, as the subject is nondeterministic");
            publish(run, counted);
        }
    } else {
        check_relations(run, &work);
        warn_of_constant_answers(run, &work);
    }
    if (run->options->output_folder)
        explain_all(run);
}

static void add_notes(const inspection *run, findings *found)
{
    const GPtrArray *notes = run->settings->reading.notes;
    for (guint i = 0; notes && i < notes->len; i++)
        findings_note(found, "%s", (char *)notes->pdata[i]);
    const char *remark = run->exam.subject ? learner_get_traits(run->exam.subject)->remark : NULL;
    if (remark && *remark)
        findings_note(found, "%s", remark);
    if (run->made.needs_filling)
        findings_note(found,
                      "The subject refuses missing numbers, so each was replaced by its column's median.");
    if (run->made.screen.mark == screen_knn && !run->made.screen.neighbors)
        findings_note(found,
                      "The number of neighbors is unknown, so a tie for any k up to %d was left out. Give it "
                      "as the subject's param k.",
                      MOST_GUESSED_NEIGHBORS);
    const char *doubted = NULL;
    for (size_t i = run->n_tallies; i-- > 0;)
        if (run->tallies[i].n_doubted && !run->tallies[i].n_failed && run->tallies[i].entry->steps->len == 1)
            doubted = run->tallies[i].entry->relation;
    for (size_t i = 0; !doubted && i < run->n_tallies; i++)
        if (run->tallies[i].n_doubted)
            doubted = "RELATION";
    if (doubted)
        findings_note(
            found,
            "An advisory relation is only a WARN: a correct learner may violate it. To make one count, list "
            "it\n"
            "with 'required: true', or pass --require %s to 'instar check'.%s",
            doubted,
            run->made.profile
                ? ""
                : "\nA profile (see 'instar list') requires all that follow from a kind of learner.");
}

static findings *start_findings(const tabular_settings *settings, const promises *made)
{
    findings *found = findings_new("metamorphic", settings->name);
    g_autofree char *setup = describe_setup(settings, made);
    g_free(found->heading);
    found->heading = g_strconcat("METAMORPHIC: ", setup, NULL);
    json_object_update_new(found->extra, json_pack("{so,ss?,sI}", "subject",
                                                   json_from_text(learner_spec_name(settings->spec)),
                                                   "profile", made->profile ? made->profile->name : NULL,
                                                   "seed", (json_int_t)settings->seed));
    return found;
}

static findings *check(const suite *base, const check_options *options, GError **error)
{
    const tabular_settings *settings = &((const tabular_suite *)base)->settings;
    g_autoptr(GError) cause = NULL;
    const gint64 started_at = g_get_monotonic_time();
    g_autoptr(learner) subject = learner_start(settings->spec, settings->table, options, &cause);
    if (g_error_matches(cause, INSTAR_ERROR, ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    const learner_traits *traits = subject ? learner_get_traits(subject) : NULL;
    const promises made =
        traits ? promises_of(settings->profile, traits, settings->table) : foreseen_promises(settings);
    g_autoptr(GArray) entries = agenda_new(settings, &made, traits && traits->takes_weights, error);
    if (!entries)
        return NULL;
    g_autofree tally *tallies = g_new(tally, entries->len);
    for (guint i = 0; i < entries->len; i++) {
        tally_init(&tallies[i], &g_array_index(entries, agenda_entry, i), options->output_folder != NULL);
        if (options->give_up_early)
            tallies[i].given_up = tallies[0].given_up;
    }
    gint slowest_run = 1 + (gint)((g_get_monotonic_time() - started_at) / 1000);
    inspection run = { .settings = settings,
                       .options = options,
                       .made = made,
                       .exam = { subject, made.screen, *options->executor, options->give_up_early,
                                 options->wants_firm_digests, &slowest_run },
                       .tallies = tallies,
                       .n_tallies = entries->len,
                       .found = start_findings(settings, &made) };
    if (subject)
        examine(&run);
    else
        give_up(&run, "the subject did not start", cause);
    add_notes(&run, run.found);
    run.found->slowest_run = slowest_run / 1000.0;
    for (guint i = 0; i < entries->len; i++)
        tally_clear(&tallies[i]);
    return run.found;
}

static void free_suite(suite *base)
{
    tabular_settings_clear(&((tabular_suite *)base)->settings);
    g_free(base);
}

suite *tabular_suite_new(const config *file, const suite_options *options, GError **error)
{
    tabular_suite *self = g_new0(tabular_suite, 1);
    g_autoptr(suite) base = &self->base;
    *base = (suite){ .describe = describe, .check = check, .free = free_suite };
    if (!tabular_settings_read(&self->settings, file, options, error))
        return NULL;
    base->name = self->settings.name;
    const promises made = foreseen_promises(&self->settings);
    g_autoptr(GArray) within_limits = agenda_new(&self->settings, &made, FALSE, error);
    return within_limits ? g_steal_pointer(&base) : NULL;
}
