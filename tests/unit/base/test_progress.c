#include <stdio.h>
#include <stdlib.h>

#include "base/progress.h"

static gint64 now;

/* Takes the place of GLib's clock in this program's own objects. */
gint64 g_get_monotonic_time(void)
{
    return now;
}

static void test_a_log_gets_a_plain_line_now_and_then(void)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    progress *bar = progress_new(stream);
    progress_start(bar, "Training", 100);
    for (int second = 0; second < 40; second++) {
        now += G_USEC_PER_SEC;
        progress_advance(bar, 1);
    }
    progress_free(bar);
    fclose(stream);
    g_assert_cmpstr(text, ==, "Training: 15%\nTraining: 30%\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/progress/log", test_a_log_gets_a_plain_line_now_and_then);
    return g_test_run();
}
