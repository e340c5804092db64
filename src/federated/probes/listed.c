#include "federated/probes/listed.h"

const plugin *find_listed(const probe *self, const char *const *names)
{
    for (const plugin *each = self->base->plugins; each < self->base->plugins + self->base->n_plugins; each++)
        if (each->def && g_strv_contains(names, each->name))
            return each;
    return NULL;
}

const plugin *require_listed(probe *self, const char *const *names)
{
    const plugin *found = find_listed(self, names);
    if (found)
        return found;
    char *all = g_strjoinv(" or ", (char **)names);
    g_ptr_array_add(self->arena, all);
    PROBE_SKIP(self, "the config lists no %s", all);
}

recipe as_configured(probe *self, recipe how)
{
    for (const plugin *each = self->base->plugins; each < self->base->plugins + self->base->n_plugins; each++)
        how = with_plugin(self, how, each->kind,
                          each->targets ? item_aimed_at(self, each->node, 1) : each->node);
    return how;
}
