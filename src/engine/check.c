#include "engine/check.h"

#include <string.h>

static void check_free(void *data)
{
    check *self = data;
    g_free(self->relation);
    g_free(self->name);
    g_ptr_array_unref(self->steps);
    if (self->free_settings)
        self->free_settings(self->settings);
    g_free(self);
}

GPtrArray *check_list_new(void)
{
    return g_ptr_array_new_with_free_func(check_free);
}

check *check_list_add(GPtrArray *checks, const relation_def *const *steps, size_t n_steps)
{
    check *self = g_new(check, 1);
    *self = (check){ .method = n_steps ? steps[0]->method : NULL, .steps = g_ptr_array_new(), .n_cases = 1 };
    g_ptr_array_add(checks, self);

    /* "permute_attributes (MR-2)", or "add_constant_attribute + permute_attributes (MR-1.2)". */
    GString *relation = g_string_new(NULL), *name = g_string_new(NULL);
    g_autoptr(GString) alias = g_string_new("MR-");
    gboolean has_alias = n_steps > 0;
    for (size_t i = 0; i < n_steps; i++) {
        g_ptr_array_add(self->steps, (void *)steps[i]);
        g_string_append_printf(relation, "%s%s", i ? "+" : "", steps[i]->name);
        g_string_append_printf(name, "%s%s", i ? " + " : "", steps[i]->name);
        if ((has_alias &= steps[i]->alias != NULL))
            g_string_append_printf(alias, "%s%s", i ? "." : "", steps[i]->alias + strlen("MR-"));
    }
    if (has_alias)
        g_string_append_printf(name, " (%s)", alias->str);
    self->relation = g_string_free(relation, FALSE);
    self->name = g_string_free(name, FALSE);
    return self;
}

void check_rename(check *self, const char *relation, const char *name)
{
    char *const former[] = { self->relation, self->name };
    self->relation = g_strdup(relation);
    self->name = g_strdup(name);
    g_free(former[0]);
    g_free(former[1]);
}

check *check_list_find_control(const GPtrArray *checks, control_kind control)
{
    for (guint i = 0; i < checks->len; i++)
        if (check_control(checks->pdata[i]) == control)
            return checks->pdata[i];
    return NULL;
}

void check_judge_as_trait(check *self, const char *const *intended)
{
    const gboolean is_intended = intended && g_strv_contains(intended, check_step(self, 0)->name);
    if (!intended || is_intended)
        self->advisory =
            "this is a trait; list the ones that you intend as traits (--traits), and any other FAILs";
    self->expected = is_intended ? "it is among the traits that you intend" : NULL;
}
