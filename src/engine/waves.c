#include "engine/waves.h"

#include "base/interrupt.h"
#include "engine/compose.h"

gboolean waves_run_samples(case_waves *self, GError **error)
{
    const test_plan *setup = self->plan;
    size_t n_samples = 0;
    for (guint i = 0; i < setup->checks->len; i++)
        n_samples = MAX(n_samples, MIN(setup->n_samples, ((const check *)setup->checks->pdata[i])->n_cases));
    g_autofree subject_run *runs = g_new(subject_run, setup->wave_size);
    g_autofree subject_run **pointers = g_new(subject_run *, setup->wave_size);
    gint stop_flag = FALSE;
    progress_start(self->runner->means.bar, "Source runs", (double)n_samples);
    for (size_t start = 0; start < n_samples && !*error; start += setup->wave_size) {
        const size_t n_runs = MIN(setup->wave_size, n_samples - start);
        for (size_t i = 0; i < n_runs; i++) {
            runs[i] = (subject_run){ .subject = setup->subject,
                                     .input = setup->draw_sample(setup, start + i),
                                     .owns_input = TRUE,
                                     .kept = TRUE,
                                     .stop_flag = &stop_flag };
            pointers[i] = &runs[i];
        }
        runner_execute(self->runner, pointers, n_runs);
        for (size_t i = 0; i < n_runs; i++) {
            if (runs[i].error && !*error)
                *error = g_error_copy(runs[i].error);
            if (runs[i].output && setup->observe_sample)
                setup->observe_sample(setup, &runs[i]);
            subject_run_clear(&runs[i]);
        }
    }
    progress_finish(self->runner->means.bar);
    return !*error;
}

typedef struct {
    test_case *cases;
    check_state **states; /* One a case. */
    size_t n_cases;
    GPtrArray *samples; /* Those that the cases start from. The last is the one in turn. */
} wave;

static void gather(case_waves *self, check_state *state, test_case *finished)
{
    const case_method *method = finished->check->method;
    evidence_add(&state->gathered, finished);
    if (!self->mistake && g_error_matches(finished->error, INSTAR_ERROR, ERROR_INPUT))
        self->mistake = g_error_copy(finished->error);
    if (self->options->observe && !self->stopped &&
        !self->options->observe(finished, self->options->observer))
        self->stopped = TRUE;
    if (method->record && finished->result == CASE_VIOLATED && self->options->output_folder)
        method->record(finished, state->result);
    if (method->has_one_case) {
        if (!finished->account)
            test_case_conclude(finished, finished->result, "%s",
                               finished->error ? finished->error->message : finished->reason);
        outcome_free(state->result);
        state->result = g_steal_pointer(&finished->account);
    }
    if (finished->check->shows_case && finished->result != CASE_ERROR)
        method->show(finished, state->result);
}

static void finish_wave(case_waves *self, wave *current)
{
    const size_t runs_before = self->runner->n_runs;
    test_cases_run(self->runner, current->cases, current->n_cases);
    /* Each run advanced the bar, which counts cases. */
    if (!self->runner->label)
        progress_advance(self->runner->means.bar,
                         (double)current->n_cases - (double)(self->runner->n_runs - runs_before));
    for (size_t i = 0; i < current->n_cases; i++) {
        gather(self, current->states[i], &current->cases[i]);
        test_case_clear(&current->cases[i]);
    }
    current->n_cases = 0;
    if (current->samples->len)
        g_ptr_array_remove_range(current->samples, 0, current->samples->len - 1);
}

static void add_case(const case_waves *self, wave *current, check_state *state, size_t index,
                     size_t n_samples)
{
    const check *source = state->gathered.check;
    test_case *added = &current->cases[current->n_cases];
    *added = (test_case){
        .plan = self->plan,
        .check = source,
        .runner = self->runner,
        .stop = source->n_cases > 1 ? &state->stop : NULL,
        .index = index,
        .sample = index % n_samples,
        .base = self->plan->n_samples ? current->samples->pdata[current->samples->len - 1] : source->base,
    };
    added->steps = compose_draw_steps(source, index, n_samples, &added->n_steps);
    current->states[current->n_cases++] = state;
}

gboolean waves_are_out_of_time(const case_waves *self)
{
    return self->plan->deadline && g_get_monotonic_time() > self->plan->deadline;
}

/* Cases go sample by sample, so that each sample is drawn once. */
void waves_run_checks(case_waves *self, check_state *const *states, size_t n_states)
{
    const test_plan *setup = self->plan;
    const size_t n_samples = MAX(setup->n_samples, 1);
    g_autofree test_case *cases = g_new(test_case, setup->wave_size);
    g_autofree check_state **owners = g_new(check_state *, setup->wave_size);
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    wave current = { .cases = cases, .states = owners, .samples = samples };
    size_t most_cases = 0, n_cases = 0;
    for (size_t i = 0; i < n_states; i++) {
        n_cases += states[i]->gathered.n_planned;
        most_cases = MAX(most_cases, states[i]->gathered.n_planned);
    }
    self->runner->label = setup->n_samples ? NULL : "Training";
    progress_start(self->runner->means.bar, n_states == 1 ? states[0]->result->name : "Relations",
                   (double)n_cases);
    for (size_t sample = 0; sample < MIN(n_samples, most_cases) && !self->stopped; sample++) {
        if (setup->n_samples) {
            g_ptr_array_add(samples, setup->draw_sample(setup, sample));
            input_digest(samples->pdata[samples->len - 1]); /* Before threads share it. */
        }
        for (size_t i = 0; i < n_states; i++)
            for (size_t index = sample; index < states[i]->gathered.n_planned && !self->stopped;
                 index += n_samples) {
                add_case(self, &current, states[i], index, n_samples);
                if (current.n_cases == setup->wave_size) {
                    finish_wave(self, &current);
                    self->stopped |= interrupt_signal() != 0 || waves_are_out_of_time(self);
                }
            }
    }
    finish_wave(self, &current);
    progress_finish(self->runner->means.bar);
}
