/* A run request as the engine's input: how it is told apart, what it costs, and how it shrinks. */
#include <string.h>

#include "base/hash.h"
#include "federated/requests.h"
#include "federated/simulator/federation.h"

static const run_spec *spec_of(const test_input *input)
{
    return ((const run_request *)input)->spec;
}

static void free_request(test_input *input)
{
    run_request *request = (run_request *)input;
    g_array_unref(request->read_rounds);
    scenario_free(request->owner);
    g_free(request);
}

static uint64_t digest_request(const test_input *input)
{
    const run_request *request = (const run_request *)input;
    g_autofree char *identity = run_spec_identity(request->spec, TRUE);
    const uint64_t digest =
        hash_digest(request->with_weights + 2 * request->with_history, identity, strlen(identity));
    return hash_digest(digest, request->read_rounds->data, request->read_rounds->len * sizeof(unsigned));
}

static double cost_of(const test_input *input)
{
    return federation_round_cost(spec_of(input)) * spec_of(input)->n_rounds;
}

static size_t count_rows(const test_input *input)
{
    return spec_of(input)->n_training_rows;
}

static size_t count_clients(const test_input *input)
{
    return spec_of(input)->n_clients;
}

static size_t count_rounds(const test_input *input)
{
    return spec_of(input)->n_rounds;
}

static size_t count_test_rows(const test_input *input)
{
    return spec_of(input)->n_test_rows;
}

/* `is_kept` has a flag for each row of each client in turn. Clients without rows go, and the others are
 * numbered anew, since programs take ids to run from 0. NULL if the run is then no longer valid, as when an
 * attack names a client that is gone. */
static test_input *keep_flagged(const run_spec *spec, const guint8 *is_kept, run_key key, size_t count)
{
    scenario *owner = scenario_derive(spec->origin);
    client_choice *chosen =
        scenario_keep(owner, client_choice_new(spec->data, spec->n_clients, spec->n_training_rows));
    for (const client *holder = spec->clients; holder != spec->clients + spec->n_clients; holder++) {
        g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        for (size_t i = 0; i < holder->n_rows; i++)
            if (!is_kept || *is_kept++)
                g_array_append_val(rows, holder->rows[i]);
        if (rows->len)
            client_choice_add(chosen, chosen->n_clients, (const uint32_t *)rows->data, rows->len);
    }
    const config_node *settings = scenario_with_number(owner, spec->settings, run_keys[key].name,
                                                       key == KEY_CLIENTS ? chosen->n_clients : count);
    const run_spec *smaller = scenario_bound_spec(owner, settings, (client_layout){ .chosen = chosen });
    if (!smaller) {
        scenario_free(owner);
        return NULL;
    }
    run_request *request = request_new(smaller, 0);
    request->owner = owner;
    return &request->input;
}

static test_input *keep_rows(const test_input *input, const size_t *rows, size_t n_rows)
{
    g_autofree guint8 *is_kept = g_new0(guint8, count_rows(input));
    for (size_t i = 0; i < n_rows; i++)
        is_kept[rows[i]] = TRUE;
    return keep_flagged(spec_of(input), is_kept, KEY_CLIENTS, 0);
}

static test_input *keep_clients(const test_input *input, const size_t *clients, size_t n_clients)
{
    const run_spec *spec = spec_of(input);
    g_autofree guint8 *is_kept = g_new0(guint8, spec->n_training_rows);
    for (size_t place = 0, start = 0, next = 0; next < n_clients; start += spec->clients[place++].n_rows)
        if (place == clients[next]) {
            memset(is_kept + start, TRUE, spec->clients[place].n_rows);
            next++;
        }
    return keep_flagged(spec, is_kept, KEY_CLIENTS, 0);
}

static test_input *keep_rounds(const test_input *input, G_GNUC_UNUSED const size_t *rounds, size_t n_rounds)
{
    return keep_flagged(spec_of(input), NULL, KEY_ROUNDS, n_rounds);
}

static test_input *keep_test_rows(const test_input *input, G_GNUC_UNUSED const size_t *rows, size_t n_rows)
{
    return keep_flagged(spec_of(input), NULL, KEY_TEST_ROWS, n_rows);
}

static const input_dimension dimensions[] = {
    { "training row", count_rows, keep_rows, .fewest = 2 },
    { "client", count_clients, keep_clients, .fewest = 1 },
    { "round", count_rounds, keep_rounds, .fewest = 1, .only_count_matters = TRUE },
    { "test row", count_test_rows, keep_test_rows, .fewest = 16, .only_count_matters = TRUE },
    { 0 },
};

const input_type request_type = {
    .free = free_request,
    .digest = digest_request,
    .cost = cost_of,
    .dimensions = dimensions,
    .shrink_budget = 20, /* A try may start a program twice, and that can take seconds. */
};
