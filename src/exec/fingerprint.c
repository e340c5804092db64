#include "exec/fingerprint.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/interrupt.h"
#include "base/text.h"

/* Larger files are known by size and time, since every run pays for reading them. */
enum { MOST_BYTES_OF_NAMED_FILE = 256 << 20, MOST_BYTES_OF_FOUND_FILE = 1 << 20 };
enum { MOST_PARTS_SHOWN = 5 };

#define NAMED_FILE "the file "

static void add_digest(fingerprint *parts, const char *part, uint64_t digest)
{
    g_autofree char *key = text_printable(part);
    json_object_set_new(parts, key, json_sprintf("%" G_GINT64_MODIFIER "x", digest));
}

void fingerprint_add(fingerprint *parts, const char *part, const void *bytes, size_t size)
{
    add_digest(parts, part, hash_digest(0, bytes, size));
}

void fingerprint_add_text(fingerprint *parts, const char *part, const char *text)
{
    if (text)
        fingerprint_add(parts, part, text, strlen(text));
}

static void add_contents(fingerprint *parts, const char *part, const char *path, const struct stat *status,
                         off_t most_bytes)
{
    const int fd = status->st_size <= most_bytes ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0) {
        const gint64 stamp[] = { status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec };
        fingerprint_add(parts, part, stamp, sizeof stamp);
        return;
    }
    uint64_t digest = 0;
    char block[1 << 16];
    ssize_t size;
    for (off_t at = 0; at < status->st_size && (size = pread(fd, block, sizeof block, at)) > 0; at += size)
        digest = hash_digest(digest, block, size);
    close(fd);
    add_digest(parts, part, digest);
}

void fingerprint_add_file(fingerprint *parts, const char *part, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        add_contents(parts, part, path, &status, MOST_BYTES_OF_NAMED_FILE);
}

void fingerprint_add_named_file(fingerprint *parts, const char *name, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    g_autofree char *part = g_strconcat(S_ISFIFO(status.st_mode) ? "the pipe " : NAMED_FILE, name, NULL);
    if (S_ISFIFO(status.st_mode)) /* It cannot be read twice, so it equals nothing. */
        add_digest(parts, part, g_get_real_time() + getpid());
    else if (status.st_size)
        fingerprint_add_file(parts, part, path);
}

/* Not every file counts, since the subject may write logs, results and weights beside its code. */
gboolean fingerprint_is_code(const char *name)
{
    static const char *const endings[] = { "bash", "c",    "cc",  "cfg", "class", "conf", "cpp",  "cu",
                                           "go",   "h",    "hpp", "ini", "ipynb", "jar",  "java", "jl",
                                           "js",   "lua",  "m",   "mjs", "pl",    "pm",   "py",   "pyx",
                                           "R",    "r",    "rb",  "rs",  "scala", "sh",   "so",   "toml",
                                           "ts",   "yaml", "yml", NULL };
    const char *dot = strrchr(name, '.');
    return dot ? g_strv_contains(endings, dot + 1) || strstr(name, ".so.") : g_str_equal(name, "Makefile");
}

typedef struct {
    fingerprint *parts;
    const char *prefix, *root;
    GQueue waiting;     /* Paths from the root. */
    GHashTable *passed; /* Folders seen or left out, since links may lead in circles. */
    int n_entries;
} walk;

static gboolean is_first_visit(walk *state, const struct stat *status)
{
    return g_hash_table_add(state->passed,
                            g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

static void visit_entry(walk *state, const char *folder, const struct dirent *entry)
{
    const char *name = entry->d_name;
    const gboolean may_be_program = !strchr(name, '.');
    if (*name == '.' || (entry->d_type == DT_REG && !fingerprint_is_code(name) && !may_be_program))
        return;
    g_autofree char *relative = g_build_filename(folder, name, NULL);
    g_autofree char *path = g_build_filename(state->root, relative, NULL);
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    if (S_ISDIR(status.st_mode)) {
        g_autofree char *marker = g_build_filename(path, "pyvenv.cfg", NULL);
        if (!g_file_test(marker, G_FILE_TEST_EXISTS) && is_first_visit(state, &status))
            g_queue_push_tail(&state->waiting, g_steal_pointer(&relative));
    } else if (S_ISREG(status.st_mode) &&
               (fingerprint_is_code(name) || (may_be_program && status.st_mode & S_IXUSR))) {
        g_autofree char *part = g_strconcat(state->prefix, relative, NULL);
        add_contents(state->parts, part, path, &status, MOST_BYTES_OF_FOUND_FILE);
    }
}

static void visit_folder(walk *state, const char *folder)
{
    g_autofree char *path = g_build_filename(state->root, folder, NULL);
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (++state->n_entries <= FINGERPRINT_MAX_ENTRIES)
            visit_entry(state, folder, entries[i]);
        free(entries[i]);
    }
    free(entries);
}

gboolean fingerprint_add_code(fingerprint *parts, const char *prefix, const char *folder,
                              const char *left_out)
{
    g_autoptr(GHashTable) passed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    walk state = { .parts = parts, .prefix = prefix, .root = folder, .passed = passed };
    struct stat status;
    if (stat(left_out, &status) == 0)
        is_first_visit(&state, &status);
    if (stat(folder, &status) == 0)
        is_first_visit(&state, &status);
    for (char *next = g_strdup(""); next; next = g_queue_pop_head(&state.waiting)) {
        if (state.n_entries <= FINGERPRINT_MAX_ENTRIES && !interrupt_signal())
            visit_folder(&state, next);
        g_free(next);
    }
    return state.n_entries <= FINGERPRINT_MAX_ENTRIES;
}

static void list_part(GString *list, size_t *count, const char *part)
{
    if (++*count <= MOST_PARTS_SHOWN)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", part);
}

char *fingerprint_difference(fingerprint *earlier, fingerprint *later)
{
    GString *list = g_string_new(NULL);
    size_t count = 0;
    const char *part;
    json_t *digest;
    json_object_foreach (earlier, part, digest)
        if (!json_equal(digest, json_object_get(later, part)))
            list_part(list, &count, part);
    json_object_foreach (later, part, digest)
        if (!json_object_get(earlier, part) && !g_str_has_prefix(part, NAMED_FILE))
            list_part(list, &count, part);
    if (count > MOST_PARTS_SHOWN)
        g_string_append_printf(list, " and %zu more", count - MOST_PARTS_SHOWN);
    return g_string_free(list, count == 0);
}
