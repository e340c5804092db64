#include "cli/session.h"

#include "base/interrupt.h"
#include "base/launcher.h"
#include "base/scratch.h"
#include "base/text.h"
#include "cli/inputs.h"

static struct {
    journal *log;
    gboolean complete, verbose;
    rank_group *ranks;
    char *excuse;
} session;

static G_GNUC_PRINTF(1, 2) void notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(text);
    fprintf(stderr, "%s\n", printable);
}

gboolean session_join(unsigned *n_cpus, GError **error)
{
    *n_cpus = thread_pool_allowed_cpus();
    if (launcher_n_ranks() < 2)
        return TRUE;
    if (!(session.ranks = ranks_join(notice, error)))
        return FALSE;
    *n_cpus = ranks_n_cpus(session.ranks);
    return session_leads() || freopen("/dev/null", "w", stdout) ||
           FAIL(error, ERROR_SYSTEM, "cannot open /dev/null");
}

gboolean session_leads(void)
{
    return ranks_is_leader(session.ranks);
}

void session_complain(const char *message)
{
    if (session_leads())
        notice("%s", message);
    else if (!session.excuse)
        session.excuse = g_strdup(message);
}

gboolean session_begin(const session_work *work, executor *means, GError **error)
{
    if (work->resume)
        scratch_remove_abandoned();
    if (!inputs_add(work->inputs, work->file, work->output_folder) && work->resume && session_leads())
        notice("The subject's folder is too large to compare whole; changes past its nearest %d files go "
               "unseen.",
               FINGERPRINT_MAX_ENTRIES);
    /* Cut short, the fingerprint would be incomplete, and is no reason to touch a journal. */
    if (!interrupt_check(error))
        return FALSE;
    if (session.ranks && !ranks_agree(session.ranks, work->inputs, thread_pool_size(means->pool), error))
        return FALSE;
    means->ranks = session.ranks;
    session.verbose = work->verbose;
    if (!session_leads())
        return TRUE;
    g_autofree char *stem = text_file_name(work->name);
    g_autofree char *base = g_strdup_printf("%s_%s.journal", stem, work->command);
    g_autofree char *path = g_build_filename(work->output_folder, base, NULL);
    means->log = session.log = journal_open(path, work->inputs, work->resume, notice, error);
    return session.log != NULL;
}

void session_reported(const findings *found)
{
    g_autoptr(GPtrArray) verdicts = findings_verdicts(found);
    session.complete = TRUE;
    for (guint i = 0; i < verdicts->len; i++)
        session.complete &= ((const outcome *)verdicts->pdata[i])->status != STATUS_ERROR;
}

int session_end(int code)
{
    if (session.ranks && session.verbose)
        ranks_tell_shares(session.ranks);
    if (journal_close(session.log, !session.complete || interrupt_signal()))
        notice("Finished runs were kept: repeat the command with --resume to go on from them.");
    /* A launcher passes on any rank's failure, so only the leader has one. */
    const int own_code = session_leads() ? code : EXIT_PASSED;
    if (session.ranks)
        fflush(stdout);
    ranks_leave(session.ranks, session.excuse);
    g_free(session.excuse);
    return own_code;
}
