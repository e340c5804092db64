#include "data/images/download.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "data/images/libcurl.h"

enum { CONNECT_SECONDS = 15, STALL_SECONDS = 30, MAX_REDIRECTS = 5 };
enum { MAX_FRUITLESS_TRIES = 3, MAX_TRIES = 20, FIRST_PAUSE_MICROSECONDS = 300000 };

typedef struct {
    libcurl library;
    CURL *curl;
    GByteArray *body;
    size_t limit;
    const char *label;
    progress *bar;
    size_t resumed_at; /* The bytes that earlier tries brought. */
} transfer;

static size_t receive(char *bytes, G_GNUC_UNUSED size_t one, size_t size, void *data)
{
    transfer *state = data;
    if (size > state->limit - state->body->len)
        return 0;
    if (state->body->len == state->resumed_at) {
        curl_off_t total = 0;
        state->library.getinfo(state->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
        progress_start(state->bar, state->label, (double)total);
    }
    g_byte_array_append(state->body, (const guint8 *)bytes, size);
    progress_advance(state->bar, (double)size);
    return size;
}

/* libcurl calls this at least once a second, even while nothing arrives. */
static int should_stop(G_GNUC_UNUSED void *data, G_GNUC_UNUSED curl_off_t to_get,
                       G_GNUC_UNUSED curl_off_t got, G_GNUC_UNUSED curl_off_t to_send,
                       G_GNUC_UNUSED curl_off_t sent)
{
    return interrupt_signal() != 0;
}

static CURLcode perform(const char *url, transfer *state, char *detail)
{
    const libcurl *library = &state->library;
    CURL *curl = state->curl;
    library->setopt(curl, CURLOPT_URL, url);
    library->setopt(curl, CURLOPT_ERRORBUFFER, detail);
    library->setopt(curl, CURLOPT_USERAGENT, "instar");
    library->setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    library->setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    library->setopt(curl, CURLOPT_FAILONERROR, 1L);
    library->setopt(curl, CURLOPT_NOSIGNAL, 1L);
    library->setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    library->setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    library->setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    library->setopt(curl, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)state->limit);
    library->setopt(curl, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)state->resumed_at);
    library->setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    library->setopt(curl, CURLOPT_WRITEDATA, state);
    library->setopt(curl, CURLOPT_XFERINFOFUNCTION, should_stop);
    library->setopt(curl, CURLOPT_NOPROGRESS, 0L);
    /* This also limits where a redirect may lead. CURLOPT_PROTOCOLS_STR would need libcurl 7.85. */
    const CURLcode limited =
        library->setopt(curl, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
    return limited == CURLE_OK ? library->perform(curl) : limited;
}

/* Not a host that is unknown or refuses: being offline should be told at once. */
static gboolean may_pass(const transfer *state, CURLcode result)
{
    long status = 0;
    state->library.getinfo(state->curl, CURLINFO_RESPONSE_CODE, &status);
    if (result == CURLE_HTTP_RETURNED_ERROR)
        return status == 408 || status == 429 || (status >= 500 && status <= 504);
    return result == CURLE_PARTIAL_FILE || result == CURLE_RECV_ERROR || result == CURLE_GOT_NOTHING ||
           result == CURLE_HTTP2_STREAM || (result == CURLE_OPERATION_TIMEDOUT && status != 0);
}

/* Each try asks only for what is still missing. The caller's checksum shows whether the pieces fit. */
static CURLcode perform_with_retries(const char *url, transfer *state, char *detail)
{
    size_t furthest = 0;
    for (int n_tries = 1, n_fruitless = 0;; n_tries++) {
        state->resumed_at = state->body->len;
        const CURLcode result = perform(url, state, detail);
        if (result == CURLE_RANGE_ERROR && state->resumed_at) { /* The server sends only whole files. */
            g_byte_array_set_size(state->body, 0);
            continue;
        }
        n_fruitless = state->body->len > furthest ? 0 : n_fruitless + 1;
        furthest = MAX(furthest, state->body->len);
        if (!may_pass(state, result) || n_fruitless == MAX_FRUITLESS_TRIES || n_tries >= MAX_TRIES ||
            interrupt_signal())
            return result;
        g_usleep((gulong)FIRST_PAUSE_MICROSECONDS * n_fruitless * n_fruitless);
    }
}

GBytes *download(const char *url, const char *label, size_t limit, progress *bar, GError **error)
{
    libcurl library;
    if (!libcurl_load(&library, error))
        return NULL;
    char detail[CURL_ERROR_SIZE] = "";
    CURL *curl = library.init();
    g_autoptr(GByteArray) body = g_byte_array_new();
    transfer state = { library, curl, body, limit, label, bar, 0 };
    const CURLcode result = curl ? perform_with_retries(url, &state, detail) : CURLE_FAILED_INIT;
    library.cleanup(curl);
    progress_finish(bar);
    if (!interrupt_check(error))
        return NULL;
    if (result == CURLE_OK)
        return g_byte_array_free_to_bytes(g_steal_pointer(&body));
    const gboolean too_large = result == CURLE_WRITE_ERROR || result == CURLE_FILESIZE_EXCEEDED;
    g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: %s", url,
                too_large ? "the reply is far larger than the published file"
                : *detail ? detail
                          : library.strerror(result));
    return NULL;
}
