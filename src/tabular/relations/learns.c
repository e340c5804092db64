/* The positive control. A subject that learns nothing keeps every other relation, so it is given one target
 * after another until it learns one. */
#include <math.h>

#include "base/hash.h"
#include "tabular/cases/pair.h"
#include "tabular/relations/planted_target.h"
#include "tabular/relations/relation.h"

enum {
    MOST_ROWS = 600,
    MOST_COLUMNS = 8,
    LEAST_ROWS = 10,
    LEAST_HELD_OUT = 25,       /* A smaller table is scored on its training rows. */
    LEAST_TRAINING_ROWS = 200, /* Fewer are repeated, so that a least size of a leaf or a batch is met. */
    N_SAMPLES = 4,         /* A learner that mixes up its rows points the right way by luck in one or two. */
    EXCHANGED = N_SAMPLES, /* The last run has the classes exchanged, which a fixed rule would not notice. */
};

/* The skill on the training rows that shows learning by itself. A tenth of them is left out of each sample.
 */
static const double MEMORIZED = 0.8;

typedef struct {
    data_table *rows; /* A sample of the training rows, in a random order. */
    size_t *columns, n_columns;
    rng stream;

    size_t n_targets, n_answered;
    data_table *target; /* The one under way. Its first `n_held` rows never train. */
    size_t n_held, first_run;
    double skill; /* The least so far on this target. */
    double best_skill;
    gboolean learned;
} search;

static void search_free(void *data)
{
    search *self = data;
    table_free(self->rows);
    table_free(self->target);
    g_free(self->columns);
    g_free(self);
}

static data_table *sample_rows(const data_table *table, size_t first, size_t count, size_t n_copies,
                               rng *stream)
{
    const size_t n_rows = table->n_rows - first;
    g_autofree uint32_t *order = g_new(uint32_t, n_rows);
    g_autofree size_t *rows = g_new(size_t, count * n_copies);
    rng_permutation(stream, order, n_rows);
    for (size_t i = 0; i < count * n_copies; i++)
        rows[i] = first + order[i % count];
    return table_take_rows(table, rows, count * n_copies);
}

static void exchange_classes(data_table *table)
{
    g_autofree size_t *counts = table_count_classes(table);
    for (size_t row = 0; row < table->n_rows; row++)
        do
            table->labels[row] = (table->labels[row] + 1) % table->n_classes;
        while (!counts[table->labels[row]]);
}

/* The test rows are the target's first ones: those held out, and then some that may have trained. */
static void add_run(test_case *self, search *state, gboolean exchanged)
{
    const size_t n_rest = state->target->n_rows - state->n_held,
                 n_train = state->n_held ? n_rest * 9 / 10 : n_rest;
    data_table *train = sample_rows(state->target, state->n_held, n_train,
                                    (LEAST_TRAINING_ROWS + n_train - 1) / n_train, &state->stream);
    data_table *test = table_copy(state->target);
    test->n_rows = MIN(test->n_rows, MOST_ROWS);
    if (exchanged)
        exchange_classes(train);
    test_case_add_run(
        self,
        (subject_run){ .input = &problem_new(train, test)->input, .role = RUN_PROBE, .owns_input = TRUE });
}

/* The mean, over the classes, of the correlation between having a class and being given it. */
static double measure_skill(const data_table *target, const uint32_t *labels, size_t first, size_t end)
{
    const double n_rows = (double)(end - first);
    double sum = 0, n_classes = 0;
    for (uint32_t label = 0; label < target->n_classes; label++) {
        double n_true = 0, n_given = 0, n_both = 0;
        for (size_t row = first; row < end; row++) {
            n_true += target->labels[row] == label;
            n_given += labels[row] == label;
            n_both += target->labels[row] == label && labels[row] == label;
        }
        const double spread = n_true * (n_rows - n_true) * n_given * (n_rows - n_given);
        sum += spread > 0 ? (n_rows * n_both - n_true * n_given) / sqrt(spread) : 0;
        n_classes += n_true > 0;
    }
    return n_classes > 0 ? sum / n_classes : 0;
}

/* Three standard errors of chance, but no weak correlation, and none that a simple model cannot reach. */
static double clear_skill(const search *state)
{
    return CLAMP(3 / sqrt((double)(state->n_held ? state->n_held : state->target->n_rows)), 0.3, 0.6);
}

static double skill_of(const search *state, const subject_run *run)
{
    const uint32_t *labels = answers_of(run->output).labels;
    const double on_training =
        measure_skill(state->target, labels, state->n_held, MIN(state->target->n_rows, MOST_ROWS));
    if (!state->n_held)
        return on_training;
    const double held_out = measure_skill(state->target, labels, 0, state->n_held);
    return on_training >= MEMORIZED ? fmax(on_training, held_out) : held_out;
}

/* Whether every run so far shows this target to be learned. */
static gboolean is_promising(const test_case *self, search *state)
{
    state->skill = 1;
    for (size_t i = state->first_run; i < self->n_runs; i++) {
        if (!self->runs[i].output)
            return FALSE;
        const double skill = skill_of(state, &self->runs[i]);
        if (i - state->first_run != EXCHANGED)
            state->skill = fmin(state->skill, skill);
        else if (skill >= fmax(clear_skill(state), state->skill / 2))
            state->skill = 0;
    }
    if (state->skill >= clear_skill(state))
        return TRUE;
    state->n_answered++;
    state->best_skill = fmax(state->best_skill, state->skill);
    return FALSE;
}

/* One in each chosen column, then the real labels, and last the easiest, with all the rows. */
static data_table *next_target(const test_case *self, search *state)
{
    const size_t turn = state->n_targets++;
    if (turn < state->n_columns)
        return planted_in_column(state->rows, state->columns[turn]);
    if (turn == state->n_columns)
        return table_copy(state->rows);
    return turn == state->n_columns + 1
               ? planted_in_all_columns(((const problem *)self->base)->train, &state->stream)
               : NULL;
}

static search *start_search(const test_case *self)
{
    const data_table *train = ((const problem *)self->base)->train;
    search *state = g_new0(search, 1);
    state->stream = rng_stream(self->steps->seed, "learns", 0, 0);
    state->rows = sample_rows(train, 0, MIN(train->n_rows, MOST_ROWS), 1, &state->stream);
    state->columns = planted_choose_columns(state->rows, MOST_COLUMNS, &state->n_columns);
    state->n_held = state->rows->n_rows / 3 >= LEAST_HELD_OUT ? state->rows->n_rows / 3 : 0;
    return state;
}

static const GError *find_timeout(const test_case *self)
{
    for (size_t i = 0; i < self->n_runs; i++)
        if (self->runs[i].error && self->runs[i].error->code != ERROR_SUBJECT)
            return self->runs[i].error;
    return NULL;
}

static void add_runs(test_case *self)
{
    if (!self->state) {
        self->state = start_search(self);
        self->free_state = search_free;
    }
    search *state = self->state;
    if (state->rows->n_rows < LEAST_ROWS || !state->n_columns || find_timeout(self))
        return;
    if (state->target && is_promising(self, state)) {
        state->learned = self->n_runs - state->first_run > 1;
        for (size_t i = 1; !state->learned && i <= EXCHANGED; i++)
            add_run(self, state, i == EXCHANGED);
        return;
    }
    table_free(state->target);
    state->first_run = self->n_runs;
    if ((state->target = next_target(self, state)))
        add_run(self, state, FALSE);
}

static void tell_success(test_case *self, const search *state)
{
    const size_t turn = state->n_targets - 1;
    g_autofree char *target = turn < state->n_columns
                                  ? g_strdup_printf("labels planted in the column '%s'",
                                                    state->rows->columns[state->columns[turn]].name)
                                  : g_strdup(turn == state->n_columns ? "the table's own labels"
                                                                      : "labels planted in every column");
    test_case_conclude(self, CASE_HELD, "it learned %s: a correlation of at least %.2f in %d trainings%s",
                       target, state->skill, N_SAMPLES, state->n_held ? "" : ", scored on the training rows");
    json_object_set_new(self->account->evidence, "skill", json_from_double(state->skill));
}

static void compare(test_case *self)
{
    const search *state = self->state;
    if ((self->error = find_timeout(self)))
        self->result = CASE_ERROR;
    else if (state->learned)
        tell_success(self, state);
    else if (!self->n_runs)
        test_case_conclude(self, CASE_SKIPPED, "%s",
                           state->rows->n_rows < LEAST_ROWS ? "the table has too few rows"
                                                            : "no column can hold a planted signal");
    else if (state->n_answered < 2)
        test_case_conclude(self, CASE_SKIPPED, "the subject does not run with other labels");
    else
        test_case_conclude(
            self, CASE_VIOLATED,
            "it learned none of %zu simple targets: its answers' correlation with the labels reached %.2f at "
            "best\nUsual cause: %s.",
            state->n_answered, state->best_skill, self->steps->relation->usual_cause);
}

static case_digests digest(const test_case *self)
{
    case_digests digests = { .decided = 1 };
    /* Later runs differ with what the first showed. Ties are unknown here, so no answer counts as decided. */
    const output_array labels = self->n_runs && self->runs->output
                                    ? output_find(self->runs->output, OUTPUT_LABELS)
                                    : (output_array){ 0 };
    digests.all = labels.items ? hash_digest(0, labels.items, output_array_size(&labels)) : 0;
    return digests;
}

const tabular_relation relation_learns_table = {
    .base.name = "learns",
    .base.summary = "Plant a simple signal in the table's own columns; predictions must follow it.",
    .base.usual_cause =
        "rows and labels that fall out of step, rows prepared otherwise for predict than for fit, "
        "or a model that is never trained",
    .base.method = &(const case_method){ .has_one_case = TRUE,
                                         .add_runs = add_runs,
                                         .compare = compare,
                                         .summarize = set_evidence_fields,
                                         .digest = digest },
    .base.control = CONTROL_LEARNS,
};
