/* A wave on several ranks. Each thread of each rank is dealt one run, and asks for the next when it is done.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "exec/rank_messages.h"
#include "exec/wave.h"

enum { NO_ERROR = -1, RESULTS_BYTES_A_MESSAGE = 8 << 20 };

/* Followed by the result, or the error's message. */
typedef struct {
    uint64_t index, size;
    int64_t error_code;
} packed_run;

static void pack_run(const run_wave *wave, size_t index, GString *out)
{
    const batch_run *run = wave->runs[index];
    size_t size = run->error ? strlen(run->error->message) : 0;
    const char *bytes = run->error ? run->error->message : g_bytes_get_data(run->result, &size);
    const packed_run head = { index, size, run->error ? run->error->code : NO_ERROR };
    g_string_append_len(out, (const char *)&head, sizeof head);
    g_string_append_len(out, bytes, (gssize)size);
}

static gboolean is_finished(const batch_run *run)
{
    return run->result || run->error;
}

/* Reads one run at *at, and moves past it. */
static batch_run *unpack_run(const run_wave *wave, const char **at)
{
    packed_run head;
    memcpy(&head, *at, sizeof head);
    const char *bytes = *at + sizeof head;
    *at = bytes + head.size;
    batch_run *run = wave->runs[head.index];
    if (is_finished(run))
        return run;
    if (head.error_code == NO_ERROR)
        run->result = g_bytes_new(bytes, head.size);
    else
        run->error = g_error_new(INSTAR_ERROR, (int)head.error_code, "%.*s", (int)head.size, bytes);
    return run;
}

static uint64_t digest_wave(const run_wave *wave)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < wave->n_runs; i++)
        digest = hash_digest(digest, &wave->runs[i]->name, sizeof wave->runs[i]->name);
    return digest;
}

/* A worker's side */

typedef struct {
    const run_wave *wave;
    const size_t *dealt;
    pthread_mutex_t turn; /* To talk. */
} worker;

static void work_until_none_left(size_t lane, unsigned thread, void *data)
{
    worker *self = data;
    for (size_t index = self->dealt[lane];;) {
        const gboolean worth_keeping = wave_do(self->wave, self->wave->runs[index], thread);
        g_autoptr(GString) done = g_string_new(NULL);
        pack_run(self->wave, index, done);
        g_auto(rank_message) next = { 0 };
        pthread_mutex_lock(&self->turn);
        const gboolean answered =
            ranks_ask(self->wave->means->ranks, MESSAGE_DONE, worth_keeping, done->str, done->len, &next);
        pthread_mutex_unlock(&self->turn);
        if (!answered || !next.size)
            return;
        memcpy(&index, next.body, sizeof index);
    }
}

static void follow(const run_wave *wave)
{
    rank_group *group = wave->means->ranks;
    g_auto(rank_message) dealt = { 0 };
    if (!ranks_ask(group, MESSAGE_ARRIVED, digest_wave(wave), "", 0, &dealt))
        return;
    worker self = { wave, (const size_t *)dealt.body, PTHREAD_MUTEX_INITIALIZER };
    thread_pool_for(wave->means->pool, dealt.size / sizeof(size_t), work_until_none_left, &self);
    for (size_t n_received = 0; n_received < wave->n_runs;) {
        g_auto(rank_message) results = { 0 };
        if (!ranks_receive(group, LEADER, &results))
            return;
        for (const char *at = results.body; at < results.body + results.size; n_received++)
            unpack_run(wave, &at);
    }
}

/* The leader's side */

typedef struct {
    const run_wave *wave;
    rank_group *group;
    GArray *to_do; /* size_t: the runs that the journal lacks. */
    atomic_size_t n_taken, n_done_here;
    GArray *dealt_here; /* size_t */
    size_t n_away;      /* Runs that workers are doing. */
} leader;

static gboolean take_next(leader *self, size_t *index)
{
    const size_t place = self->n_taken++;
    if (place < self->to_do->len)
        *index = g_array_index(self->to_do, size_t, place);
    return place < self->to_do->len;
}

/* A rank with another batch, as when the subject did not start there, would give answers to other
 * questions.
 */
static void await_workers(leader *self)
{
    rank_group *group = self->group;
    const uint64_t digest = digest_wave(self->wave);
    for (int rank = 1; rank < group->place.n_ranks; rank++) {
        g_auto(rank_message) message = { 0 };
        if (!group->members[rank].n_threads || !ranks_receive(group, rank, &message) ||
            (message.kind == MESSAGE_ARRIVED && message.number == digest))
            continue;
        group->notice("Going on without rank %d: %s", rank,
                      message.size ? message.body : "the subject does not behave there as on rank 0.");
        ranks_dismiss(group, &message);
    }
}

/* One at a time round the ranks, so that a few runs spread over all the machines. */
static void deal(leader *self)
{
    rank_group *group = self->group;
    const int n_ranks = group->place.n_ranks;
    g_autoptr(GPtrArray) hands = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    unsigned most_threads = 0;
    for (int rank = 0; rank < n_ranks; rank++) {
        g_ptr_array_add(hands, g_array_new(FALSE, FALSE, sizeof(size_t)));
        most_threads = MAX(most_threads, group->members[rank].n_threads);
    }
    size_t index;
    for (unsigned thread = 0; thread < most_threads; thread++)
        for (int rank = 0; rank < n_ranks; rank++)
            if (thread < group->members[rank].n_threads && take_next(self, &index))
                g_array_append_val(hands->pdata[rank], index);
    self->dealt_here = g_array_ref(hands->pdata[LEADER]);
    for (int rank = 1; rank < n_ranks; rank++) {
        const GArray *hand = hands->pdata[rank];
        self->n_away += hand->len;
        if (group->members[rank].n_threads)
            ranks_send(group, rank, MESSAGE_WORK, 0, hand->data, hand->len * sizeof(size_t));
    }
}

static void *serve_workers(void *data)
{
    leader *self = data;
    const executor *means = self->wave->means;
    while (self->n_away) {
        g_auto(rank_message) done = { 0 };
        if (!ranks_receive(self->group, TRANSPORT_ANY_RANK, &done))
            break;
        if (done.kind != MESSAGE_DONE) { /* From one that was dismissed before. */
            ranks_dismiss(self->group, &done);
            continue;
        }
        size_t index = 0;
        const gboolean has_next = take_next(self, &index);
        ranks_send(self->group, done.from, MESSAGE_WORK, 0, &index, has_next ? sizeof index : 0);
        self->n_away -= !has_next;
        self->group->members[done.from].n_runs++;
        const batch_run *run = unpack_run(self->wave, &done.body);
        if (done.number && means->log)
            journal_add(means->log, run->name, run->result);
        progress_advance(means->bar, run->cost);
    }
    return NULL;
}

static void do_until_none_left(size_t lane, unsigned thread, void *data)
{
    leader *self = data;
    size_t index = g_array_index(self->dealt_here, size_t, lane);
    do {
        wave_do(self->wave, self->wave->runs[index], thread);
        self->n_done_here++;
    } while (take_next(self, &index));
}

static void share_results(const run_wave *wave, rank_group *group)
{
    g_autoptr(GString) results = g_string_new(NULL);
    for (size_t i = 0; i < wave->n_runs && !interrupt_signal(); i++) {
        pack_run(wave, i, results);
        if (results->len < RESULTS_BYTES_A_MESSAGE && i + 1 < wave->n_runs)
            continue;
        for (int rank = 1; rank < group->place.n_ranks; rank++)
            if (group->members[rank].n_threads)
                ranks_send(group, rank, MESSAGE_RESULTS, 0, results->str, results->len);
        g_string_truncate(results, 0);
    }
}

static void lead(const run_wave *wave)
{
    g_autoptr(GArray) to_do = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < wave->n_runs; i++)
        if (!wave_recall(wave, wave->runs[i]))
            g_array_append_val(to_do, i);
    leader self = { .wave = wave, .group = wave->means->ranks, .to_do = to_do };
    await_workers(&self);
    deal(&self);
    pthread_t server;
    const gboolean serves_meanwhile = pthread_create(&server, NULL, serve_workers, &self) == 0;
    if (!serves_meanwhile)
        serve_workers(&self);
    thread_pool_for(wave->means->pool, self.dealt_here->len, do_until_none_left, &self);
    if (serves_meanwhile)
        pthread_join(server, NULL);
    self.group->members[LEADER].n_runs += self.n_done_here;
    g_array_unref(self.dealt_here);
    share_results(wave, self.group);
}

void wave_execute_shared(const run_wave *wave)
{
    (ranks_is_leader(wave->means->ranks) ? lead : follow)(wave);
    for (size_t i = 0; i < wave->n_runs; i++)
        if (!is_finished(wave->runs[i]))
            g_set_error(&wave->runs[i]->error, INSTAR_ERROR, ERROR_INTERRUPTED, "interrupted");
}
