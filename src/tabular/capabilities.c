#include "tabular/capabilities.h"

#include "tabular/cases/pair.h"
#include "tabular/probes/column_effect.h"

static gboolean needs_text_labels(const tabular_relation *relation)
{
    return (relation->base.needs & SUBJECT_TAKES_TEXT_LABELS) != 0;
}

static gboolean adds_column(const tabular_relation *relation)
{
    return relation->adds_column;
}

static gboolean any_step(const GPtrArray *checks, gboolean (*is_wanted)(const tabular_relation *))
{
    for (guint i = 0; i < checks->len; i++) {
        const check *each = checks->pdata[i];
        for (guint step = 0; step < each->steps->len; step++)
            if (is_wanted(each->steps->pdata[step]))
                return TRUE;
    }
    return FALSE;
}

/* Takes `asked`. */
static subject_run run_now(const test_plan *setup, runner *means, problem *asked)
{
    subject_run run = {
        .subject = setup->subject, .input = &asked->input, .role = RUN_PROBE, .owns_input = TRUE
    };
    runner_execute(means, (subject_run *[]){ &run }, 1);
    return run;
}

/* A model may rightly be written for its table's own labels: 0 and 1, or those that its costs name. */
static gboolean takes_other_labels(const test_plan *setup, runner *means, gboolean may_know_names)
{
    g_autoptr(problem) sample = (problem *)setup->draw_sample(setup, 0);
    if (!may_know_names && !labels_are_numbers(sample->train))
        return TRUE;
    for (size_t label = 0; label < sample->train->n_classes; label++)
        sample->train->classes[label] = table_keep(sample->train, g_strdup_printf("class_%zu", label));
    sample->labels_as_text = TRUE;
    subject_run run = run_now(setup, means, g_steal_pointer(&sample));
    const gboolean refused = g_error_matches(run.error, INSTAR_ERROR, ERROR_SUBJECT);
    subject_run_clear(&run);
    return !refused;
}

static gboolean drops_new_columns(const test_plan *setup, runner *means, gboolean may_refuse)
{
    g_autoptr(problem) sample = (problem *)setup->draw_sample(setup, 0);
    subject_run run = run_now(setup, means, column_effect_question_for_new(sample));
    const gboolean drops = run.output ? !column_had_effect(&run, 0, 1) : may_refuse;
    subject_run_clear(&run);
    return drops;
}

size_t find_capabilities(const test_plan *setup)
{
    const tabular_context *context = setup->context;
    test_subject *subject = setup->subject;
    const gboolean is_known = context->required->profile && !context->required->is_inferred;
    const gboolean is_lenient = !is_known && settings_are_default(context->settings);
    g_auto(runner) means = runner_new(subject->options);
    means.means.bar = NULL;
    means.retries = !is_lenient;
    if (!subject_can(subject, SUBJECT_TAKES_TEXT_LABELS) && any_step(setup->checks, needs_text_labels) &&
        takes_other_labels(setup, &means, is_lenient && subject_can(subject, SUBJECT_KEEPS_MODEL)))
        subject->capabilities |= SUBJECT_TAKES_TEXT_LABELS;
    if (!is_known && (is_lenient || subject_can(subject, SUBJECT_TAKES_FRAMES)) &&
        any_step(setup->checks, adds_column) && drops_new_columns(setup, &means, is_lenient))
        subject->capabilities |= SUBJECT_DROPS_NEW_COLUMNS;
    return means.n_runs;
}
