#include "tabular/campaign.h"

#include "base/interrupt.h"
#include "tabular/split.h"

/* Enough to keep the threads busy, and few enough that small tables stay in the cache. */
enum { MOST_TRIALS_A_THREAD = 16, MOST_CELLS_A_WAVE = 1 << 22 };

/* The size of a wave decides only which equal runs are shared, never a result. */
static size_t wave_size(const campaign *self)
{
    const data_table *table = self->settings->table, *test = self->settings->test_table;
    const size_t n_cells = (table->n_rows + (test ? test->n_rows : 0)) * (table->n_columns + 2);
    const size_t n_threads = executor_n_threads(&self->exam->means);
    return CLAMP(MOST_CELLS_A_WAVE / n_cells, n_threads, n_threads * MOST_TRIALS_A_THREAD);
}

gboolean campaign_run_sources(campaign *self, size_t most_cases, GError **error)
{
    self->n_sources = MIN(self->settings->n_splits, most_cases);
    self->sources = g_new0(subject_run, self->n_sources);
    const size_t size = wave_size(self);
    g_autofree subject_run **runs = g_new(subject_run *, size);
    gint given_up = FALSE;
    const GError *first = NULL;
    progress_start(self->exam->means.bar, "Source runs", (double)self->n_sources);
    for (size_t start = 0; start < self->n_sources && !first; start += size) {
        const size_t n_runs = MIN(size, self->n_sources - start);
        for (size_t i = 0; i < n_runs; i++) {
            problem *input = split_draw(self->settings, self->made, start + i);
            runs[i] = &self->sources[start + i];
            *runs[i] =
                (subject_run){ .input = input, .digest = problem_digest(input), .given_up = &given_up };
        }
        examiner_execute(self->exam, runs, n_runs, TRUE, self->exam->means.bar);
        for (size_t i = 0; i < n_runs; i++) {
            g_clear_pointer(&runs[i]->input, problem_free);
            runs[i]->given_up = NULL;
            first = first ? first : runs[i]->error;
        }
    }
    progress_finish(self->exam->means.bar);
    if (first)
        g_propagate_error(error, g_error_copy(first));
    return !first;
}

typedef struct {
    tally *counted;
    size_t case_index, split;
} case_place;

typedef struct {
    trial *trials;
    case_place *places;
    size_t n_trials;
    GPtrArray *bases; /* The last is the current split's. */
} wave;

static void finish_wave(const campaign *self, wave *current)
{
    trials_run(self->exam, current->trials, current->n_trials, self->exam->means.bar);
    for (size_t i = 0; i < current->n_trials; i++) {
        const case_place *place = &current->places[i];
        tally_add(place->counted, place->case_index, place->split, &current->trials[i]);
        trial_clear(&current->trials[i]);
    }
    current->n_trials = 0;
    g_ptr_array_remove_range(current->bases, 0, current->bases->len - 1);
}

static void add_case(const campaign *self, wave *current, case_place place)
{
    const subject_run *source = &self->sources[place.split];
    trial *added = &current->trials[current->n_trials];
    *added = (trial){ .base = current->bases->pdata[current->bases->len - 1],
                      .source = { .digest = source->digest, .answers = g_bytes_ref(source->answers) },
                      .followup.given_up = place.counted->given_up,
                      .extremes_given_up = &place.counted->extremes_given_up };
    added->steps =
        agenda_draw_steps(place.counted->entry, place.case_index, self->settings->n_splits, &added->n_steps);
    current->places[current->n_trials++] = place;
}

void campaign_run_cases(const campaign *self, tally *tallies, size_t n_tallies)
{
    const size_t size = wave_size(self), n_splits = self->settings->n_splits;
    g_autofree trial *trials = g_new(trial, size);
    g_autofree case_place *places = g_new(case_place, size);
    g_autoptr(GPtrArray) bases = g_ptr_array_new_with_free_func((GDestroyNotify)problem_free);
    wave current = { .trials = trials, .places = places, .bases = bases };
    size_t most_cases = 0, n_cases = 0;
    for (size_t i = 0; i < n_tallies; i++) {
        n_cases += tallies[i].entry->n_cases;
        most_cases = MAX(most_cases, tallies[i].entry->n_cases);
    }
    progress_start(self->exam->means.bar, n_tallies == 1 ? tallies->entry->name : "Relations",
                   (double)n_cases);
    for (size_t split = 0; split < MIN(n_splits, most_cases) && !interrupt_signal(); split++) {
        g_ptr_array_add(bases, split_draw(self->settings, self->made, split));
        for (tally *counted = tallies; counted < tallies + n_tallies; counted++)
            for (size_t index = split; index < counted->entry->n_cases && !interrupt_signal();
                 index += n_splits) {
                add_case(self, &current, (case_place){ counted, index, split });
                if (current.n_trials == size)
                    finish_wave(self, &current);
            }
    }
    if (current.n_trials)
        finish_wave(self, &current);
    progress_finish(self->exam->means.bar);
}

void campaign_clear(campaign *self)
{
    for (size_t i = 0; i < self->n_sources; i++)
        subject_run_clear(&self->sources[i]);
    g_free(self->sources);
}
