#include "library/open_suite.h"

#include "federated/suite.h"
#include "tabular/suite.h"

suite *open_suite(const config *file, const suite_options *options, GError **error)
{
    return (node_get(file->root, "subject") ? tabular_suite_new : federated_suite_new)(file, options, error);
}
