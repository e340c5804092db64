/* What the user says of one column, for `invariant` or `monotonic`, or of a function of their own. */
#pragma once

#include "config/node.h"
#include "tabular/relations/own/own_code.h"
#include "tabular/task.h"

typedef struct {
    const config_node *node; /* Where it was written. */
    const char *column;      /* NULL beside a function. */
    const char *label;       /* May be NULL. */
    int direction;           /* 1 for non_decreasing, -1 for non_increasing, and 0 for an invariant. */
    const char *function;    /* "FILE:NAME", or NULL. */
    own_code *code;          /* Calls it. */
} domain_rule;

/* The column of that name in any letter case, an exact match first; or n_columns. */
size_t domain_rule_column(const domain_rule *rule, const data_table *table);

/* Without a label, the greater of two that are numbers. TABLE_NO_LABEL if there is none. */
uint32_t domain_rule_label(const domain_rule *rule, const data_table *table);

/* With TASK_UNKNOWN, only its column is checked. */
gboolean domain_rule_check(const domain_rule *rule, const data_table *table, task_kind task, GError **error);
