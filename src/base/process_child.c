/* Watching a started child, and ending it. */
#include "base/process_child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/guard.h"
#include "base/interrupt.h"
#include "base/text.h"

/* Microseconds. Only one thread gets a signal, so the others must wake to see the flag. */
enum { SHORTEST_NAP = 20, LONGEST_NAP = 20000, GRACE = 500000 };
enum { KEPT_ERROR_BYTES = 2000, KEPT_ERROR_LINES = 10 };

static gboolean output_is_open(const child_process *child)
{
    return child->output[0] >= 0 || child->output[1] >= 0;
}

/* FALSE when there was nothing to read. */
static gboolean read_output(child_process *child, int stream)
{
    char block[1 << 16];
    const ssize_t count = read(child->output[stream], block, sizeof block);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        descriptor_close(&child->output[stream]);
    if (count <= 0)
        return FALSE;
    child->printed += (size_t)count;
    if (stream == 1) {
        g_string_append_len(child->errors, block, count);
        if (child->errors->len > KEPT_ERROR_BYTES)
            g_string_erase(child->errors, 0, (gssize)(child->errors->len - KEPT_ERROR_BYTES));
    } else if (child->out && child->printed <= PROCESS_MAX_OUTPUT) {
        g_string_append_len(child->out, block, count);
    }
    return TRUE;
}

void child_drain(child_process *child)
{
    while (child->output[1] >= 0 && child->printed <= PROCESS_MAX_OUTPUT && read_output(child, 1))
        continue;
}

/* Waits a little and reads what was printed. TRUE when `fd` is ready. Pipes close just before an exit shows,
 * so from then on the naps start short. */
static gboolean nap(child_process *child, int fd, short events, long *length)
{
    struct pollfd watched[] = { { .fd = child->output[0], .events = POLLIN },
                                { .fd = child->output[1], .events = POLLIN },
                                { .fd = fd, .events = events } };
    *length = output_is_open(child) ? LONGEST_NAP : CLAMP(*length * 2, SHORTEST_NAP, LONGEST_NAP);
    if (ppoll(watched, G_N_ELEMENTS(watched), &(struct timespec){ .tv_nsec = *length * 1000 }, NULL) <= 0)
        return FALSE;
    for (int stream = 0; stream < 2; stream++)
        if (watched[stream].revents)
            read_output(child, stream);
    *length = 0;
    return watched[2].revents != 0;
}

/* Leaves it unreaped, so that nobody else can get the group's id before we signal it. */
static gboolean has_exited(const child_process *child)
{
    siginfo_t info = { 0 };
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void child_end(child_process *child)
{
    if (!child->pid)
        return;
    long length = 0;
    kill(-child->pid, SIGTERM);
    for (const gint64 end = g_get_monotonic_time() + GRACE;
         !has_exited(child) && g_get_monotonic_time() < end;)
        nap(child, -1, 0, &length);
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL); /* It may have moved to another group. */
    /* The pipes end when the last of the group has died. */
    for (const gint64 end = g_get_monotonic_time() + GRACE;
         output_is_open(child) && g_get_monotonic_time() < end;)
        nap(child, -1, 0, &length);
    guard_forget_group(child->pid);
    while (waitpid(child->pid, &child->status, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
}

void child_begin_turn(child_process *child, double timeout)
{
    const double year = 365 * 86400.0;
    child->timeout = timeout;
    child->deadline = g_get_monotonic_time() + (gint64)((timeout > 0 ? MIN(timeout, year) : year) * 1e6);
    child->printed = 0;
    g_string_truncate(child->errors, 0);
}

static char *describe_flood(const child_process *child)
{
    struct stat answer;
    if (child->printed > PROCESS_MAX_OUTPUT)
        return g_strdup_printf("flooded its output: it printed more than %d MiB", PROCESS_MAX_OUTPUT >> 20);
    if (child->answer_file && stat(child->answer_file, &answer) == 0 &&
        (size_t)answer.st_size > child->answer_limit)
        return g_strdup_printf("flooded its answer file: it wrote more than %zu bytes", child->answer_limit);
    return NULL;
}

child_event child_wait(child_process *child, int fd, short events, GError **error)
{
    for (long length = 0;;) {
        const gboolean ready = nap(child, fd, events, &length);
        const gboolean exited = !ready && has_exited(child);
        g_autofree char *flood = describe_flood(child);
        if (!flood && !interrupt_signal() && !exited) {
            if (ready)
                return CHILD_READY;
            if (g_get_monotonic_time() < child->deadline)
                continue;
        }
        child_end(child);
        if (!interrupt_check(error))
            return CHILD_FAILED;
        if (exited && !flood)
            return CHILD_EXITED;
        g_autofree char *late = g_strdup_printf("timed out: no answer within %g s", child->timeout);
        child_fail(child, flood ? ERROR_SUBJECT : ERROR_TIMEOUT, flood ? flood : late, error);
        return CHILD_FAILED;
    }
}

char *child_last_words(const child_process *child)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < child->errors->len; i++) {
        const char byte = child->errors->str[i];
        if (byte && byte != '\r')
            g_string_append_c(text, byte == '\t' ? ' ' : byte);
    }
    const char *start = text->str + strlen(g_strchomp(text->str));
    for (int lines = 0; start > text->str && (start[-1] != '\n' || ++lines < KEPT_ERROR_LINES);)
        start--;
    g_autofree char *lines = text_printable(start);
    return g_strconcat(*lines ? "; its stderr ends:\n" : "", lines, NULL);
}

gboolean child_fail(const child_process *child, int code, const char *cause, GError **error)
{
    g_autofree char *last_words = child_last_words(child);
    return FAIL(error, code, "'%s' %s%s", child->name, cause, last_words);
}

gboolean child_fail_with_status(const child_process *child, GError **error)
{
    g_autofree char *cause = WIFSIGNALED(child->status)
                                 ? g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(child->status),
                                                   g_strsignal(WTERMSIG(child->status)))
                                 : g_strdup_printf("exited with code %d", WEXITSTATUS(child->status));
    return child_fail(child, ERROR_SUBJECT, cause, error);
}

void child_clear(child_process *child)
{
    if (!child->name)
        return;
    child_end(child);
    descriptor_close(&child->output[0]);
    descriptor_close(&child->output[1]);
    g_string_free(child->errors, TRUE);
    g_free(child->answer_file);
    g_clear_pointer(&child->name, g_free);
}
