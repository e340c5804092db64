#include "tabular/text_labels.h"

#include "tabular/problem.h"

static gboolean any_check_needs_text(const GPtrArray *checks)
{
    for (guint i = 0; i < checks->len; i++) {
        const check *each = checks->pdata[i];
        for (guint step = 0; step < each->steps->len; step++)
            if (check_step(each, step)->needs & SUBJECT_TAKES_TEXT_LABELS)
                return TRUE;
    }
    return FALSE;
}

static gboolean labels_are_numbers(const data_table *table)
{
    double number;
    for (size_t label = 0; label < table->n_classes; label++)
        if (!node_to_real(&(config_node){ .kind = NODE_SCALAR, .text = table->classes[label] }, &number))
            return FALSE;
    return TRUE;
}

size_t find_whether_text_labels_work(const test_plan *setup)
{
    test_subject *subject = setup->subject;
    if (subject_can(subject, SUBJECT_TAKES_TEXT_LABELS) || !any_check_needs_text(setup->checks))
        return 0;
    problem *sample = (problem *)setup->draw_sample(setup, 0);
    subject_run run = { .subject = subject, .input = &sample->input, .role = RUN_PROBE, .owns_input = TRUE };
    g_auto(runner) means = runner_new(subject->options);
    if (labels_are_numbers(sample->train)) {
        for (size_t label = 0; label < sample->train->n_classes; label++)
            sample->train->classes[label] = table_keep(sample->train, g_strdup_printf("class_%zu", label));
        sample->labels_as_text = TRUE;
        means.means.bar = NULL;
        runner_execute(&means, (subject_run *[]){ &run }, 1);
    }
    if (!g_error_matches(run.error, INSTAR_ERROR, ERROR_SUBJECT))
        subject->capabilities |= SUBJECT_TAKES_TEXT_LABELS;
    subject_run_clear(&run);
    return means.n_runs;
}
