#include "base/guard.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/scratch.h"

enum { NAP_MICROSECONDS = 20000, NAPS_OF_GRACE = 25 };

typedef struct {
    gboolean is_watched;
    pid_t group; /* 0 for a folder. */
    char path[PATH_MAX];
} notice;

static int channel = -1;
static pid_t guard;

static gboolean signal_groups(GHashTable *groups, int signal_number)
{
    gboolean any_left = FALSE;
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (void *group; g_hash_table_iter_next(&each, &group, NULL);) {
        if (kill(-GPOINTER_TO_INT(group), signal_number) == 0)
            any_left = TRUE;
        else
            g_hash_table_iter_remove(&each);
    }
    return any_left;
}

static void end_groups(GHashTable *groups, int signal_number)
{
    signal_groups(groups, signal_number);
    for (int naps = 0; naps < NAPS_OF_GRACE && signal_groups(groups, 0); naps++)
        g_usleep(NAP_MICROSECONDS);
}

/* Whoever reads our output waits until the last copy of it is closed. */
static void close_all_but(int kept)
{
    g_autoptr(GDir) open_ones = g_dir_open("/proc/self/fd", 0, NULL);
    guint64 highest = STDERR_FILENO;
    for (const char *name; open_ones && (name = g_dir_read_name(open_ones));)
        highest = MAX(highest, g_ascii_strtoull(name, NULL, 10));
    g_clear_pointer(&open_ones, g_dir_close);
    for (int fd = 0; fd <= (int)highest; fd++)
        if (fd != kept)
            close(fd);
}

static G_GNUC_NORETURN void keep_watch(int notices)
{
    /* So that a signal to our group, or to all of our name, misses it. */
    setsid();
    prctl(PR_SET_NAME, "subject-guard");
    close_all_but(notices);
    GHashTable *groups = g_hash_table_new(NULL, NULL);
    GHashTable *folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    notice told;
    for (ssize_t count;
         (count = recv(notices, &told, sizeof told, 0)) != 0 && (count > 0 || errno == EINTR);) {
        if (count < 0)
            continue;
        void *key = told.group ? GINT_TO_POINTER(told.group) : told.path;
        if (told.is_watched)
            g_hash_table_add(told.group ? groups : folders, told.group ? key : g_strdup(key));
        else
            g_hash_table_remove(told.group ? groups : folders, key);
    }
    end_groups(groups, SIGTERM);
    end_groups(groups, SIGKILL);
    for (GList *folder = g_hash_table_get_keys(folders); folder; folder = folder->next)
        scratch_remove(folder->data);
    _exit(0);
}

void guard_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    guard = fork();
    if (guard == 0)
        keep_watch(ends[0]);
    close(ends[0]);
    channel = ends[1];
}

void guard_stop(void)
{
    if (channel < 0)
        return;
    shutdown(channel, SHUT_WR);
    while (guard > 0 && waitpid(guard, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static void tell(gboolean is_watched, pid_t group, const char *path)
{
    notice told = { is_watched, group, "" };
    const size_t size = strlen(path) + 1;
    if (channel < 0 || size > sizeof told.path)
        return;
    memcpy(told.path, path, size);
    while (send(channel, &told, offsetof(notice, path) + size, MSG_NOSIGNAL) < 0 && errno == EINTR)
        continue;
}

void guard_watch_group(pid_t group)
{
    tell(TRUE, group, "");
}

void guard_forget_group(pid_t group)
{
    tell(FALSE, group, "");
}

void guard_watch_folder(const char *path)
{
    tell(TRUE, 0, path);
}

void guard_forget_folder(const char *path)
{
    tell(FALSE, 0, path);
}
