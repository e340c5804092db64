#include "engine/compose.h"

relation_step *compose_draw_steps(const check *source, size_t index, size_t n_samples, size_t *n_steps)
{
    rng stream = rng_stream(source->seed, "", index, 0);
    relation_step *steps =
        g_new0(relation_step, source->draw_steps ? CHECK_MAX_DRAWN_STEPS : source->steps->len);
    *n_steps = source->draw_steps ? source->draw_steps(source->settings, &stream, steps) : source->steps->len;
    for (size_t i = 0; i < *n_steps; i++) {
        if (!source->draw_steps)
            steps[i].relation = check_step(source, i);
        steps[i].seed = rng_next(&stream);
        steps[i].variant = (uint32_t)rng_next(&stream);
    }
    if (*n_steps == 1) {
        /* Consecutive within a sample, so that each sample tries each class. */
        const size_t per_sample = (source->n_cases + n_samples - 1) / n_samples;
        const size_t turn = index % n_samples * per_sample + index / n_samples;
        steps->variant = source->first_variant + turn * (1 + source->skipped_variants);
        steps->may_be_extreme = !source->is_moderate;
    }
    return steps;
}

typedef struct {
    const GPtrArray *relations;
    composite_visitor visit;
    void *data;
    const relation_def *steps[COMPOSE_MAX_STEPS];
} composer;

/* Fills steps[n_chosen] to steps[length - 1] in every way, from the relations at `first` and after. */
static gboolean fill_steps(composer *self, size_t n_chosen, size_t length, guint first)
{
    if (n_chosen == length)
        return self->visit(self->steps, length, self->data);
    for (guint i = first; i < self->relations->len; i++) {
        self->steps[n_chosen] = self->relations->pdata[i];
        if (!fill_steps(self, n_chosen + 1, length, i))
            return FALSE;
    }
    return TRUE;
}

void compose_each(const GPtrArray *relations, size_t depth, composite_visitor visit, void *data)
{
    composer self = { .relations = relations, .visit = visit, .data = data };
    for (size_t length = 2; length <= depth; length++)
        if (!fill_steps(&self, 0, length, 0))
            return;
}
