/* Starting a child. This uses vfork because posix_spawn cannot set resource limits, and limits set afterwards
 * miss whatever the child has started by then. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "base/guard.h"
#include "base/interrupt.h"
#include "base/launcher.h"
#include "base/process_child.h"

enum { MOST_DESCRIPTORS = 5 };

typedef struct {
    const process_options *options;
    char **environment;
    int descriptors[MOST_DESCRIPTORS]; /* What becomes 0, 1, 2 and so on. */
    int n_descriptors;
    volatile int failure; /* An errno, written by the child while it shares our memory. */
} launch;

void descriptor_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

gboolean descriptor_pipe(int ends[2], int ours, GError **error)
{
    return (pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[ours], F_SETFL, O_NONBLOCK) == 0) ||
           FAIL(error, ERROR_SYSTEM, "cannot create a pipe: %s", g_strerror(errno));
}

static char **child_environment(const process_options *options)
{
    /* Byte code would litter the user's folder, and can outlive a change to its source. */
    char **environment =
        g_environ_setenv(launcher_hide(g_get_environ()), "PYTHONDONTWRITEBYTECODE", "1", TRUE);
    if (options->scratch)
        environment = g_environ_setenv(environment, "TMPDIR", options->scratch, TRUE);
    for (const char *const *item = options->environment; item && *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

/* In two steps, since one of them may now have the number that another is to get. */
static gboolean place_descriptors(const launch *plan)
{
    int moved[MOST_DESCRIPTORS];
    for (int i = 0; i < plan->n_descriptors; i++)
        moved[i] = fcntl(plan->descriptors[i], F_DUPFD_CLOEXEC, MOST_DESCRIPTORS);
    for (int i = 0; i < plan->n_descriptors; i++)
        if (moved[i] < 0 || dup2(moved[i], i) < 0)
            return FALSE;
    return TRUE;
}

static void lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && most < limit.rlim_cur)
        setrlimit(resource, &(struct rlimit){ .rlim_cur = most, .rlim_max = limit.rlim_max });
}

/* Runs on our memory, so it makes system calls and nothing else. */
static G_GNUC_NORETURN void become_program(launch *plan)
{
    const process_options *options = plan->options;
    signal(SIGPIPE, SIG_DFL);
    lower_limit(RLIMIT_CORE, 0);
    if (options->memory_limit)
        lower_limit(RLIMIT_DATA, options->memory_limit);
    guard_watch_group(getpid());
    if (setpgid(0, 0) == 0 && place_descriptors(plan) && (!options->folder || chdir(options->folder) == 0))
        execvpe(options->argv[0], (char *const *)options->argv, plan->environment);
    plan->failure = errno;
    _exit(127);
}

static __attribute__((noinline)) pid_t spawn(launch *plan)
{
    const pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (pid == 0)
        become_program(plan); /* NOLINT(clang-analyzer-unix.Vfork) */
    return pid;
}

static gboolean launch_child(child_process *child, launch *plan, GError **error)
{
    const pid_t pid = spawn(plan);
    if (pid < 0)
        return FAIL(error, ERROR_SYSTEM, "cannot start '%s': %s", child->name, g_strerror(errno));
    child->pid = pid;
    if (!plan->failure)
        return TRUE;
    const char *program = plan->options->argv[0];
    const char *advice = "";
    if (plan->failure == ENOENT && !strchr(program, '/'))
        advice = "; install it, or give its path, which for the working folder starts with ./";
    else if (plan->failure == EACCES)
        advice = "; make it executable, or put its interpreter before it";
    return FAIL(error, ERROR_SUBJECT, "cannot start '%s': %s%s", program, g_strerror(plan->failure), advice);
}

gboolean child_start(child_process *child, const process_options *options, const int channel[2],
                     GError **error)
{
    int in[2] = { -1, -1 }, out[2] = { -1, -1 }, err[2] = { -1, -1 };
    const gboolean ready = interrupt_check(error) && descriptor_pipe(in, 1, error) &&
                           descriptor_pipe(out, 0, error) && descriptor_pipe(err, 0, error);
    *child = (child_process){
        .name = options->name ? g_strdup(options->name) : g_path_get_basename(options->argv[0]),
        .output = { out[0], err[0] },
        .errors = g_string_new(NULL),
        .answer_file = g_strdup(options->answer_file),
        .answer_limit = options->answer_limit,
    };
    descriptor_close(&in[1]);
    g_auto(GStrv) environment = child_environment(options);
    launch plan = {
        .options = options,
        .environment = environment,
        .descriptors = { in[0], out[1], err[1], channel ? channel[0] : -1, channel ? channel[1] : -1 },
        .n_descriptors = channel ? MOST_DESCRIPTORS : 3,
    };
    const gboolean started = ready && launch_child(child, &plan, error);
    descriptor_close(&in[0]);
    descriptor_close(&out[1]);
    descriptor_close(&err[1]);
    return started;
}
