/* The file is a line with the format's version, and then records. The first holds the fingerprint as JSON.
 * Each checksum covers the one before it, so reading stops at the first record that is torn, damaged, out of
 * place or from another journal. Numbers are in the machine's byte order: only the same build reads them. */
#include "exec/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

#define SIGNATURE "instar journal "
static const char first_line[] = SIGNATURE "1\n";
enum { FIRST_LINE_SIZE = sizeof first_line - 1, MAX_JOURNAL_BYTES = 1 << 30 };

typedef struct {
    uint64_t name, size, checksum;
} record_head;

typedef struct {
    uint64_t name; /* First, as the hash table's key. */
    GQueue results;
} shelf;

struct journal {
    char *path;
    notice_function notice;
    pthread_mutex_t lock;
    int fd; /* Locked by us, or -1. */
    gboolean stopped;
    off_t end;
    uint64_t last_checksum;
    size_t n_results;
    GHashTable *earlier; /* shelf */
};

static void shelf_free(void *data)
{
    g_queue_clear_full(&((shelf *)data)->results, (GDestroyNotify)g_bytes_unref);
    g_free(data);
}

static uint64_t digest_record(uint64_t name, GBytes *contents)
{
    return hash_digest(name, g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
}

static uint64_t next_checksum(const journal *log, uint64_t digest)
{
    return hash_digest(log->last_checksum, &digest, sizeof digest);
}

static GBytes *read_record(journal *log, off_t file_size, uint64_t *name)
{
    record_head head;
    const off_t start = log->end + (off_t)sizeof head;
    if (start > file_size || pread(log->fd, &head, sizeof head, log->end) != sizeof head ||
        head.size > (uint64_t)MIN(file_size - start, MAX_JOURNAL_BYTES))
        return NULL;
    void *block = g_try_malloc(head.size);
    g_autoptr(GBytes) contents = block ? g_bytes_new_take(block, head.size) : NULL;
    if (!contents || pread(log->fd, block, head.size, start) != (ssize_t)head.size ||
        head.checksum != next_checksum(log, digest_record(head.name, contents)))
        return NULL;
    log->end = start + (off_t)head.size;
    log->last_checksum = head.checksum;
    *name = head.name;
    return g_steal_pointer(&contents);
}

static void stop_writing(journal *log, const char *cause)
{
    log->stopped = TRUE;
    log->notice("%s: %s; runs that finish from now on cannot be resumed.", log->path, cause);
}

static gboolean write_whole(journal *log, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = pwrite(log->fd, (const char *)bytes + done, size - done, log->end);
        if (written < 0 && errno != EINTR) {
            stop_writing(log, g_strerror(errno));
            return FALSE;
        }
        done += MAX(written, 0);
        log->end += MAX(written, 0);
    }
    return TRUE;
}

static gboolean write_record(journal *log, uint64_t name, uint64_t digest, GBytes *contents)
{
    const record_head head = { name, g_bytes_get_size(contents), next_checksum(log, digest) };
    if (!log->stopped && log->end + sizeof head + head.size > MAX_JOURNAL_BYTES)
        stop_writing(log, "this journal has reached its limit of 1 GiB");
    log->last_checksum = head.checksum;
    return !log->stopped && write_whole(log, &head, sizeof head) &&
           write_whole(log, g_bytes_get_data(contents, NULL), head.size);
}

static void cut_at_end(journal *log)
{
    if (ftruncate(log->fd, log->end) != 0)
        stop_writing(log, g_strerror(errno));
}

static void start_afresh(journal *log, fingerprint *inputs)
{
    char *text = json_dumps(inputs, JSON_COMPACT);
    g_autoptr(GBytes) header = g_bytes_new_with_free_func(text, strlen(text), free, text);
    log->end = 0;
    log->last_checksum = 0;
    cut_at_end(log);
    if (!log->stopped && write_whole(log, first_line, FIRST_LINE_SIZE))
        write_record(log, 0, digest_record(0, header), header);
}

static void read_results(journal *log, off_t file_size)
{
    uint64_t name;
    for (GBytes *result; (result = read_record(log, file_size, &name)); log->n_results++) {
        shelf *place = g_hash_table_lookup(log->earlier, &name);
        if (!place)
            g_hash_table_add(log->earlier, place = g_memdup2(&(shelf){ .name = name }, sizeof *place));
        g_queue_push_tail(&place->results, result);
    }
    log->notice("%s: resuming after %zu finished run%s%s.", log->path, log->n_results,
                text_plural(log->n_results),
                log->end < file_size ? "; the rest was cut short or damaged" : "");
    cut_at_end(log);
}

static gboolean resume_from_file(journal *log, off_t file_size, fingerprint *inputs, GError **error)
{
    char line[sizeof first_line] = "";
    const gboolean has_line = pread(log->fd, line, FIRST_LINE_SIZE, 0) == FIRST_LINE_SIZE;
    if (has_line && g_str_has_prefix(line, SIGNATURE) && !g_str_equal(line, first_line))
        return FAIL(error, ERROR_INPUT,
                    "%s: cannot resume, since another version of Instar wrote this journal; leave out "
                    "--resume to start afresh",
                    log->path);
    uint64_t name;
    log->end = FIRST_LINE_SIZE;
    g_autoptr(GBytes) header = g_str_equal(line, first_line) ? read_record(log, file_size, &name) : NULL;
    g_autoptr(json_t) earlier =
        header ? json_loadb(g_bytes_get_data(header, NULL), g_bytes_get_size(header), 0, NULL) : NULL;
    if (!earlier) {
        log->notice("%s: %s; starting afresh.", log->path,
                    file_size ? "this journal is damaged from its start" : "there is no journal to resume");
        start_afresh(log, inputs);
        return TRUE;
    }
    g_autofree char *difference = fingerprint_difference(earlier, inputs);
    if (difference)
        return FAIL(
            error, ERROR_INPUT,
            "%s: cannot resume, since this has changed: %s; undo that, or leave out --resume to start "
            "afresh",
            log->path, difference);
    read_results(log, file_size);
    return TRUE;
}

/* The reason why not, or NULL. */
static const char *lock_file(journal *log, struct stat *status)
{
    static const char busy[] = "another Instar process is using this journal";
    const int fd = open(log->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (fd < 0)
        return g_strerror(errno);
    const char *obstacle = NULL;
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 || fstat(fd, status) != 0)
        obstacle = errno == EWOULDBLOCK ? busy : g_strerror(errno);
    else if (status->st_nlink == 0) /* Its last user removed it just before letting go. */
        obstacle = busy;
    if (obstacle)
        close(fd);
    else
        log->fd = fd;
    return obstacle;
}

static void journal_free(journal *log)
{
    if (log->fd >= 0)
        close(log->fd);
    g_hash_table_unref(log->earlier);
    g_free(log->path);
    g_free(log);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(journal, journal_free)

journal *journal_open(const char *path, fingerprint *inputs, gboolean resume, notice_function notice,
                      GError **error)
{
    g_autoptr(journal) log = g_new(journal, 1);
    *log = (journal){ .path = g_strdup(path),
                      .notice = notice,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .fd = -1,
                      .earlier = g_hash_table_new_full(g_int64_hash, g_int64_equal, shelf_free, NULL) };
    struct stat status = { 0 };
    const char *obstacle = lock_file(log, &status);
    if (resume && obstacle) {
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: cannot resume: %s", path, obstacle);
        return NULL;
    }
    if (resume)
        return resume_from_file(log, status.st_size, inputs, error) ? g_steal_pointer(&log) : NULL;
    if (obstacle) {
        stop_writing(log, obstacle);
    } else {
        if (status.st_size)
            notice("%s: replacing the journal of an unfinished run, as --resume was not given.", path);
        start_afresh(log, inputs);
    }
    return g_steal_pointer(&log);
}

gboolean journal_close(journal *log, gboolean keep)
{
    if (!log)
        return FALSE;
    const gboolean stays = keep && log->n_results;
    if (log->fd >= 0 && !stays)
        unlink(log->path);
    journal_free(log);
    return stays;
}

GBytes *journal_take(journal *log, uint64_t name)
{
    shelf *place = g_hash_table_lookup(log->earlier, &name);
    if (!place)
        return NULL;
    pthread_mutex_lock(&log->lock);
    GBytes *result = g_queue_pop_head(&place->results);
    pthread_mutex_unlock(&log->lock);
    return result;
}

void journal_add(journal *log, uint64_t name, GBytes *result)
{
    const uint64_t digest = digest_record(name, result);
    pthread_mutex_lock(&log->lock);
    log->n_results += write_record(log, name, digest, result);
    pthread_mutex_unlock(&log->lock);
}
