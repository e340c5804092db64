#include "engine/replay.h"

#include "engine/tester.h"

void replay_suite_init(replay_suite *self, counterexample *saved)
{
    self->saved = saved;
    /* Its own name, or its report would replace that of the run which found it. */
    self->base.name = self->name = g_strconcat(saved->name, "_replay", NULL);
    self->checks = check_list_new();
}

void replay_suite_clear(replay_suite *self)
{
    g_ptr_array_unref(self->checks);
    counterexample_free(self->saved);
    g_free(self->name);
}

check *replay_add_check(replay_suite *self, const relation_def *const *steps, size_t n_steps)
{
    check *added = check_list_add(self->checks, steps, n_steps);
    check_rename(added, self->saved->relation, self->saved->relation);
    added->shows_case = TRUE;
    return added;
}

/* It may not be the copy that the user has just mended. */
static void note_other_folder(const counterexample *saved, const test_subject *subject, findings *found)
{
    g_autofree char *there = g_canonicalize_filename(subject->folder, NULL), *here = g_get_current_dir();
    if (subject->capabilities & (SUBJECT_BUILT_IN | SUBJECT_IN_HOST))
        return;
    if (saved->lost_folder)
        findings_note(
            found,
            "The subject ran in the working folder, since %s, the subject_folder of case.json, is gone.",
            saved->lost_folder);
    else if (!g_str_equal(there, here))
        findings_note(found, "The subject ran in %s, the subject_folder of case.json.", there);
}

findings *replay_run(const replay_suite *self, test_subject *subject, const GError *start_error,
                     void *context, int n_tries, GError **error)
{
    const test_plan setup = {
        .name = self->name, .checks = self->checks, .subject = subject, .wave_size = 1, .context = context
    };
    test_options options = *subject->options;
    options.output_folder = NULL; /* It is shrunk and saved already. */
    g_autoptr(findings) found = findings_new("metamorphic", self->name);
    outcome *result;
    do {
        g_ptr_array_set_size(found->outcomes, 0);
        if (!tester_run(&setup, &options, start_error, found, error))
            return NULL;
        result = found->outcomes->pdata[0];
    } while (result->status == STATUS_PASS && --n_tries > 0);
    if (result->status != STATUS_ERROR)
        g_string_prepend(result->detail, result->status == STATUS_FAIL   ? "it still fails: "
                                         : result->status == STATUS_PASS ? "it no longer fails: "
                                                                         : "it shows nothing now: ");
    note_other_folder(self->saved, subject, found);
    return g_steal_pointer(&found);
}
