#include "base/progress.h"

#include <pthread.h>
#include <unistd.h>

enum { BAR_WIDTH = 24, REDRAW_MICROSECONDS = 100000, LOG_MICROSECONDS = 15 * G_USEC_PER_SEC };

struct progress {
    FILE *stream;
    gboolean is_log;
    pthread_mutex_t lock;
    char label[36];
    double total, done;
    gint64 started_at, drawn_at, logged_at;
};

progress *progress_new(FILE *stream)
{
    progress *bar = g_new0(progress, 1);
    bar->stream = stream;
    bar->is_log = !isatty(fileno(stream));
    bar->logged_at = g_get_monotonic_time();
    pthread_mutex_init(&bar->lock, NULL);
    return bar;
}

void progress_free(progress *bar)
{
    if (!bar)
        return;
    progress_finish(bar);
    pthread_mutex_destroy(&bar->lock);
    g_free(bar);
}

void progress_start(progress *bar, const char *label, double total)
{
    if (!bar)
        return;
    pthread_mutex_lock(&bar->lock);
    g_strlcpy(bar->label, label, sizeof bar->label);
    bar->total = total;
    bar->done = 0;
    bar->started_at = bar->drawn_at = g_get_monotonic_time();
    pthread_mutex_unlock(&bar->lock);
}

static void draw(const progress *bar)
{
    const double share = MIN(bar->done / bar->total, 1);
    const double elapsed = (double)(bar->drawn_at - bar->started_at) / G_USEC_PER_SEC;
    const long left = (long)(elapsed * (1 - share) / share + 0.5);
    char cells[BAR_WIDTH + 1] = { 0 };
    for (int i = 0; i < BAR_WIDTH; i++)
        cells[i] = i < share * BAR_WIDTH ? '#' : '.';
    fprintf(bar->stream, "\r%s [%s] %3.0f%%  ETA %ld:%02ld\033[K", bar->label, cells, 100 * share, left / 60,
            left % 60);
    fflush(bar->stream);
}

void progress_advance(progress *bar, double amount)
{
    if (!bar)
        return;
    const gint64 now = g_get_monotonic_time();
    pthread_mutex_lock(&bar->lock);
    bar->done += amount;
    if (bar->is_log && bar->total > 0 && now - bar->logged_at >= LOG_MICROSECONDS) {
        bar->logged_at = now;
        fprintf(bar->stream, "%s: %.0f%%\n", bar->label, 100 * CLAMP(bar->done / bar->total, 0, 1));
    } else if (!bar->is_log && bar->total > 0 && bar->done > 0 &&
               now - bar->drawn_at >= REDRAW_MICROSECONDS) {
        bar->drawn_at = now;
        draw(bar);
    }
    pthread_mutex_unlock(&bar->lock);
}

void progress_finish(progress *bar)
{
    if (!bar)
        return;
    pthread_mutex_lock(&bar->lock);
    if (bar->drawn_at != bar->started_at) {
        fputs("\r\033[K", bar->stream);
        fflush(bar->stream);
    }
    bar->total = 0;
    bar->drawn_at = bar->started_at;
    pthread_mutex_unlock(&bar->lock);
}
