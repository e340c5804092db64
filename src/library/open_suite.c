#include "library/open_suite.h"

#include "federated/counterexamples/saved_runs.h"
#include "federated/suite.h"
#include "tabular/suite.h"

suite *open_suite(const config *file, const suite_options *options, GError **error)
{
    return (node_get(file->root, "subject") ? tabular_suite_new : federated_suite_new)(file, options, error);
}

suite *open_replay(const char *folder, GError **error)
{
    counterexample *saved = counterexample_open(folder, error);
    if (!saved)
        return NULL;
    return (g_strcmp0(saved->kind, FEDERATED_KIND) == 0 ? federated_replay_new : tabular_replay_new)(saved,
                                                                                                     error);
}
