/* The kill matrix, and the figures that follow from it. */
#pragma once

#include "mutation/mutant.h"
#include "mutation/mutant_result.h"

/* Borrows all that it points to. */
typedef struct {
    const GPtrArray *relations; /* The unmutated subject's outcomes. */
    const GPtrArray *cases;     /* For each of those, a GArray of case_record. */
    const GPtrArray *mutants;
    const GPtrArray *results; /* GBytes, one a mutant. */
    gboolean partial;         /* Mutants stopped at their first kill, so rows cannot be compared. */
} kill_matrix;

static inline const outcome *matrix_relation(const kill_matrix *matrix, guint row)
{
    return matrix->relations->pdata[row];
}

static inline const mutant *matrix_mutant(const kill_matrix *matrix, guint column)
{
    return matrix->mutants->pdata[column];
}

static inline const mutant_result *matrix_result(const kill_matrix *matrix, guint column)
{
    return mutant_result_of(matrix->results->pdata[column]);
}

/* Whether the relation, required or not, objects to a judged mutant. */
gboolean matrix_kills(const kill_matrix *matrix, guint row, guint column);

/* How many of the required, or of the advisory, relations do. */
guint matrix_count_killers(const kill_matrix *matrix, guint column, gboolean advisory);

typedef struct {
    guint total, judged, by_status[N_MUTANT_STATUSES];
    guint advisory_kills; /* Survivors that an advisory relation objects to. */
    guint tie_survivors;  /* Survivors whose answers differ on ties alone. */
    double score;         /* NaN when none was judged. */
} mutant_counts;

/* Of one operator's mutants, or of all for NULL. */
mutant_counts matrix_count(const kill_matrix *matrix, const mutation_operator *made_by);

typedef struct {
    guint cases;      /* That the unmutated subject passes. */
    guint kills;      /* Mutants. */
    guint sole_kills; /* Those that no other required relation kills. */
    guint64 violations;
} relation_figures;

relation_figures matrix_count_row(const kill_matrix *matrix, guint row);

/* What the single relations, or the composites, achieve together. */
typedef struct {
    gboolean composite, with_advisory;
} relation_group;

guint group_cases(const kill_matrix *matrix, relation_group group);

/* The mean number of mutants that `budget` of the group's cases kill, over every choice of that many. */
double group_expected_kills(const kill_matrix *matrix, relation_group group, guint budget);

/* The rows (guint) of the fewest required relations that kill every killed mutant. *proven is FALSE when the
 * search was cut short, and a smaller set may exist. */
GArray *matrix_smallest_set(const kill_matrix *matrix, gboolean *proven);
