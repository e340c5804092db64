#include "data/npz.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <pthread.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

typedef struct archive zip_reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_reader, archive_read_free)

static gboolean starts_with(GBytes *file, const char *magic)
{
    size_t size;
    const void *start = g_bytes_get_data(file, &size);
    return size >= strlen(magic) && memcmp(start, magic, strlen(magic)) == 0;
}

gboolean npz_has_magic(GBytes *file)
{
    return starts_with(file, "PK");
}

static void clear_member(void *member)
{
    g_free(((npz_member *)member)->name);
    npy_free(((npz_member *)member)->array);
}

static gboolean refuse_damaged(const char *name, GError **error)
{
    return FAIL(error, ERROR_INPUT, "%s: its zip data is cut short or damaged", name);
}

static char *member_name(const char *path, guint index)
{
    char *name = path ? text_printable(path) : g_strdup_printf("arr_%u", index);
    if (g_str_has_suffix(name, ".npy"))
        *strrchr(name, '.') = '\0';
    return name;
}

/* The header comes first, so that a member which holds far more than it declares is not unpacked. */
static GBytes *unpack_member(zip_reader *reader, size_t size, const char *name, GError **error)
{
    const size_t n_first = MIN(size, NPY_MAX_HEADER_BYTES);
    g_autofree char *contents = g_malloc(n_first + 1);
    if (n_first && archive_read_data(reader, contents, n_first) != (la_ssize_t)n_first) {
        refuse_damaged(name, error);
        return NULL;
    }
    g_autoptr(GBytes) start = g_bytes_new(contents, n_first);
    const double declared = npy_declared_size(start);
    if (size > n_first && declared == 0)
        return g_steal_pointer(&start);
    if ((double)size > declared + NPY_MAX_HEADER_BYTES) {
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                    "%s: an array holds %zu bytes, but its header declares %.0f", name, size, declared);
        return NULL;
    }
    char *whole = g_try_realloc(contents, size + 1);
    if (!whole) {
        g_set_error(error, INSTAR_ERROR, ERROR_SYSTEM, "%s: not enough memory to unpack it", name);
        return NULL;
    }
    contents = whole;
    /* Asking for one byte more reaches the end, where the checksum is compared. */
    if (archive_read_data(reader, whole + n_first, size - n_first + 1) == (la_ssize_t)(size - n_first))
        return g_bytes_new_take(g_steal_pointer(&contents), size);
    refuse_damaged(name, error);
    return NULL;
}

static gboolean read_member(zip_reader *reader, struct archive_entry *entry, const char *name,
                            GArray *members, GError **error)
{
    const char *path = archive_entry_pathname(entry);
    if (path && g_str_has_suffix(path, "/data.pkl"))
        return FAIL(error, ERROR_INPUT, "%s: torch.save wrote it; use numpy.savez(path, **state_dict)", name);
    g_autoptr(GBytes) file = unpack_member(reader, archive_entry_size(entry), name, error);
    if (!file)
        return FALSE;
    npz_member member = { .name = member_name(path, members->len) };
    g_autofree char *where = g_strdup_printf("%s: '%s'", name, member.name);
    member.array = npy_parse(file, where, error);
    g_array_append_val(members, member);
    return member.array != NULL;
}

/* libarchive converts each member's date with mktime, whose own lock ThreadSanitizer cannot see. */
static int read_next_header(zip_reader *reader, struct archive_entry **entry)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const int status = archive_read_next_header(reader, entry);
    pthread_mutex_unlock(&lock);
    return status;
}

static gboolean read_members(GBytes *file, const char *name, GArray *members, GError **error)
{
    /* An archive without members starts with its closing record, and libarchive takes that for damage. */
    if (starts_with(file, "PK\5\6"))
        return TRUE;
    g_autoptr(zip_reader) reader = archive_read_new();
    archive_read_support_format_zip_seekable(reader);
    if (archive_read_open_memory(reader, g_bytes_get_data(file, NULL), g_bytes_get_size(file)) != ARCHIVE_OK)
        return refuse_damaged(name, error);
    struct archive_entry *entry;
    size_t room = NPY_MAX_BYTES;
    int status;
    /* A warning is about a name that cannot be converted. */
    while ((status = read_next_header(reader, &entry)) == ARCHIVE_OK || status == ARCHIVE_WARN) {
        if ((size_t)archive_entry_size(entry) > room)
            return FAIL(error, ERROR_INPUT, "%s: unpacks to more than %zu GiB", name, NPY_MAX_BYTES >> 30);
        room -= archive_entry_size(entry);
        if (archive_entry_filetype(entry) != AE_IFDIR && !read_member(reader, entry, name, members, error))
            return FALSE;
    }
    return status == ARCHIVE_EOF || refuse_damaged(name, error);
}

GArray *npz_parse(GBytes *file, const char *name, GError **error)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(npz_member));
    g_array_set_clear_func(members, clear_member);
    /* libarchive gives names in the thread's locale, and drops those that it cannot express. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t former = uselocale(utf8);
    const gboolean sound = read_members(file, name, members, error);
    uselocale(former);
    if (utf8)
        freelocale(utf8);
    return sound ? g_steal_pointer(&members) : NULL;
}
