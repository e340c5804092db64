/* A relation whose change is a Python function of the user's, as "mine.py:change" names it. */
#pragma once

#include "tabular/relations/relation.h"

/* Whether the text has the form FILE:NAME. */
gboolean own_relation_is_named(const char *text);

/* Loads the function, and fills in the relation and its rule. */
gboolean own_relation_load(tabular_relation *relation, domain_rule *rule, own_code *code,
                           const config_node *target, GError **error);

/* "test" or "train", for the rows that it changes; NULL for a built-in relation. */
const char *own_relation_side(const tabular_relation *relation);

/* What all relations on that side have in common, which is enough for a replay. NULL for any other text. */
const tabular_relation *own_relation_of_side(const char *side);
