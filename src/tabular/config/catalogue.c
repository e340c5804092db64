#include "tabular/suite.h"

#include "base/text_table.h"
#include "tabular/config/settings.h"

static void add_row(text_table *grid, const char *name, const char *alias, const char *summary)
{
    text_table_cell(grid, "%s", name);
    text_table_cell(grid, "%s", alias ? alias : "");
    text_table_cell(grid, "%s", summary);
    text_table_end_row(grid);
}

void tabular_catalogue(GString *out)
{
    g_autoptr(text_table) relations = text_table_new();
    g_autoptr(text_table) traits = text_table_new();
    for (const tabular_relation *const *each = all_tabular_relations; *each; each++)
        add_row((*each)->role == ROLE_TRAIT ? traits : relations, (*each)->base.name, (*each)->base.alias,
                (*each)->base.summary);
    g_string_append(out, "Classifier relations (each takes cases, required, scores and known_failure):\n");
    text_table_print(relations, "  ", out);
    g_string_append(out, "\nTabular traits (testing.traits lists the intended ones):\n");
    text_table_print(traits, "  ", out);

    g_autoptr(text_table) profiles = text_table_new();
    for (size_t i = 0; profile_at(i); i++)
        add_row(profiles, profile_at(i)->name, NULL, profile_at(i)->summary);
    g_string_append(out, "\nClassifier profiles:\n");
    text_table_print(profiles, "  ", out);

    g_string_append(out, "\nKeys of a classifier config:\n");
    tabular_settings_describe(out);
    g_string_append_c(out, '\n');
}
