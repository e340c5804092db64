/* The output of a subject that owns its data: every message of a run, and its reply.
 *
 * It is stored as the doubles APP_NUMBERS and the JSON text APP_MESSAGES, which is {epsilon, n_reversed,
 * exchanges: [{kind, round, node, sent, reply?, metrics?, keeps_arrays?, error?}]}. Each of `sent` and
 * `reply` is {start, count, arrays: [[name, size]]}, and points into the numbers. */
#pragma once

#include "base/json.h"
#include "federated/probes/vector.h"

#define APP_MESSAGES "messages"
#define APP_NUMBERS "numbers"

typedef struct {
    gboolean is_train, is_evaluate;
    unsigned round; /* That of the last train message; 0 before the first. */
    unsigned node;
    vector sent, reply;    /* As they arrived. Either may be empty. */
    const json_t *arrays;  /* The names and sizes of those that were sent. */
    const json_t *metrics; /* NULL if no reply came. */
    gboolean keeps_arrays; /* The node has arrays in its state. */
    const char *error;     /* What the client raised, or NULL. */
} app_exchange;

typedef struct {
    json_t *document;
    double epsilon;    /* Of the coarsest type among the arrays, and no finer than a float's. */
    size_t n_reversed; /* The batches of train replies whose order was reversed. */
    size_t count;
    app_exchange exchanges[];
} app_trace;

/* It points into the output. Sums of its vectors go into the arena. NULL if the output is garbled. */
app_trace *app_trace_read(GBytes *output, GPtrArray *arena);
void app_trace_free(app_trace *trace);

#define FOR_EXCHANGES(each, trace) \
    for (const app_exchange *each = (trace)->exchanges; (each) < (trace)->exchanges + (trace)->count; \
         (each)++)

static inline gboolean app_exchange_trained(const app_exchange *exchange, unsigned round)
{
    return exchange->is_train && exchange->round == round && exchange->metrics;
}

/* The node's answered train message of a round, or with node 0 the first such. NULL if there is none. */
const app_exchange *app_trace_training(const app_trace *trace, unsigned round, unsigned node);

/* The last round in which a node trained; 0 if none did. */
unsigned app_trace_n_rounds(const app_trace *trace);

/* The model that a round led to: the one that is next sent to train, or else to evaluate. May be empty. */
vector app_trace_model_after(const app_trace *trace, unsigned round);

/* The greatest distance between the models that two runs sent out in their corresponding messages.
 * Infinite if the messages do not correspond. */
double app_trace_distance(const app_trace *a, const app_trace *b);

/* How far rounding alone may move a model of this size. */
double app_trace_rounding(const app_trace *trace, vector model);

/* Infinite if their lengths differ, or if one holds a NaN where the other does not. */
double model_distance(vector a, vector b);

typedef struct {
    const char *name;
    size_t start, count;
} app_array;

/* Steps through the arrays that were sent. FALSE after the last. */
gboolean app_exchange_next_array(const app_exchange *exchange, size_t index, app_array *array);

#define FOR_ARRAYS(index, array, exchange) \
    for (size_t index = 0; app_exchange_next_array(exchange, index, &(array)); (index)++)

/* The metric with that name, or NaN. */
double app_exchange_metric(const app_exchange *exchange, const char *name);

/* The number of examples that the reply states, or NaN. */
double app_exchange_size(const app_exchange *exchange);
