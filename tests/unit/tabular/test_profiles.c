#include "tabular/profiles/profiles.h"
#include "tabular/relations/relation.h"

/* A misspelt name would quietly make its relation advisory. */
static void test_every_name_is_a_relation(void)
{
    for (size_t i = 0; profile_at(i); i++) {
        const profile_def *each = profile_at(i);
        const relation_names lists[] = { each->necessary, each->vote_ties, each->split_ties,
                                         each->needs_numbers, each->limit.relations };
        for (size_t k = 0; k < G_N_ELEMENTS(lists); k++) {
            g_auto(GStrv) names = g_strsplit(lists[k] ? lists[k] : "", " ", -1);
            g_assert_true(!names[0] || !*names[0]);
            for (size_t n = 1; n < g_strv_length(names); n++)
                g_assert_nonnull(tabular_relation_find(names[n]));
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/profiles/names", test_every_name_is_a_relation);
    return g_test_run();
}
