#include "library/open_suite.h"

#include "aggregation/suite.h"
#include "federated/counterexamples/saved_runs.h"
#include "federated/suite.h"
#include "tabular/suite.h"

suite *open_suite(const config *file, const suite_options *options, GError **error)
{
    if (node_get(file->root, AGGREGATOR_KEY))
        return aggregator_suite_new(file, options, error);
    return (node_get(file->root, "subject") ? tabular_suite_new : federated_suite_new)(file, options, error);
}

suite *open_replay(const char *folder, GError **error)
{
    counterexample *saved = counterexample_open(folder, error);
    if (!saved)
        return NULL;
    if (g_strcmp0(saved->kind, AGGREGATOR_KEY) == 0)
        return aggregator_replay_new(saved, error);
    return (g_strcmp0(saved->kind, FEDERATED_KIND) == 0 ? federated_replay_new : tabular_replay_new)(saved,
                                                                                                     error);
}
