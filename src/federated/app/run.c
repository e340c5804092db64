#include "federated/app/run.h"

#include <string.h>

#include "base/hash.h"

static const char *const action_names[] = {
    [APP_UNCHANGED] = "none",
    [APP_PERTURB_TRAIN] = "perturb_train",
    [APP_PERTURB_EVALUATE] = "perturb_evaluate",
    [APP_PERTURB_REPLY] = "perturb_reply",
    [APP_EVALUATE_FIRST_MODEL] = "evaluate_first_model",
    [APP_REVERSE_REPLIES] = "reverse_replies",
    [APP_DROP_REPLY] = "drop_reply",
    [APP_REPEAT_REPLY] = "repeat_reply",
    [APP_SEED_ALIKE] = "seed_alike",
};

json_t *app_change_to_json(const app_change *change)
{
    return json_pack("{si,ss,si,si,si,sf,si}", "n_rounds", change->n_rounds, "action",
                     action_names[change->action], "round", change->round, "node", change->node, "array",
                     change->array, "size", change->size, "partner", change->partner);
}

char *app_run_to_text(const app_run *run)
{
    const param_value *keys = run->spec->keys;
    g_autoptr(json_t) plan = app_change_to_json(&run->change);
    json_object_update_new(plan, json_pack("{sb,sI,sI,so}", "with_replies", run->change.with_replies,
                                           "n_nodes", (json_int_t)run->spec->n_clients, "seed",
                                           (json_int_t)keys[KEY_SEED].integer, "params",
                                           node_to_json(keys[KEY_PARAMS].node)));
    return json_to_text(plan);
}

static uint64_t digest(const test_input *input)
{
    const app_run *run = (const app_run *)input;
    g_autofree char *text = app_run_to_text(run);
    return hash_digest(run->change.is_rerun, text, strlen(text));
}

static double cost(const test_input *input)
{
    return ((const app_run *)input)->change.n_rounds;
}

static void free_run(test_input *input)
{
    g_free(input);
}

static const input_type app_run_type = { .free = free_run, .digest = digest, .cost = cost };

app_run *app_run_new(const run_spec *spec, app_change change)
{
    return g_memdup2(&(app_run){ .input.type = &app_run_type, .spec = spec, .change = change },
                     sizeof(app_run));
}
