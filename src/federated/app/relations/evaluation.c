/* What the clients report of the model that they are sent to evaluate. */
#include "federated/app/relation.h"

/* A trained model's loss may be a little worse than the first one's, but not this many times. */
#define MUCH_WORSE 1.5

static gboolean is_evaluation(const app_exchange *each, unsigned round)
{
    return each->is_evaluate && each->round == round && each->metrics && each->sent.count;
}

/* The last evaluation that follows training. Skips the probe if there is none. */
static const app_exchange *last_evaluation(app_probe *self)
{
    const app_exchange *last = NULL;
    FOR_EXCHANGES (each, app_source(self))
        if (each->round && is_evaluation(each, each->round))
            last = each;
    if (!last)
        APP_SKIP(self, "no client evaluates a model");
    return last;
}

static gboolean name_matches(const char *pattern, const char *name)
{
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS, 0);
}

/* Not a count or a duration. */
static gboolean is_loss(const char *name)
{
    return name_matches("(^|[^a-z])(loss|r?mse|mae)$", name);
}

static gboolean is_score(const char *name)
{
    return name_matches("(^|[^a-z])(acc|accuracy|auc|f1|r2)$", name);
}

static double mean_metric(const app_trace *trace, unsigned round, const char *name)
{
    double sum = 0, total = 0;
    FOR_EXCHANGES (each, trace) {
        const double value = app_exchange_metric(each, name), size = app_exchange_size(each);
        if (is_evaluation(each, round) && !isnan(value)) {
            sum += value * (size > 0 ? size : 1);
            total += size > 0 ? size : 1;
        }
    }
    return sum / total;
}

static const app_trace *with_first_model(app_probe *self, unsigned round)
{
    return app_watch(self,
                     (app_change){ .n_rounds = round, .action = APP_EVALUATE_FIRST_MODEL, .round = round });
}

static const char *metric_that_differs(app_probe *self, const app_exchange *last, const app_trace *changed)
{
    const char *name;
    json_t *unused;
    json_object_foreach ((json_t *)last->metrics, name, unused)
        if ((is_loss(name) || is_score(name)) &&
            mean_metric(changed, last->round, name) != mean_metric(app_source(self), last->round, name))
            return name;
    return NULL;
}

static const app_exchange *last_with_known_metric(app_probe *self)
{
    const app_exchange *last = last_evaluation(self);
    const char *name;
    json_t *unused;
    json_object_foreach ((json_t *)last->metrics, name, unused)
        if (is_loss(name) || is_score(name))
            return last;
    APP_SKIP(self, "no metric is named like a loss or an accuracy");
}

static void metrics_follow_model(app_probe *self)
{
    const app_exchange *last = last_with_known_metric(self);
    const unsigned round = last->round;
    const char *name = metric_that_differs(self, last, with_first_model(self, round));
    if (name)
        APP_PASS(self, "%s changes when the clients are sent the first model instead", name);
    const app_trace *perturbed = app_watch(
        self, (app_change){
                  .n_rounds = round, .action = APP_PERTURB_EVALUATE, .round = round, .size = APP_OUTLIER });
    if ((name = metric_that_differs(self, last, perturbed)))
        APP_PASS(self, "%s changes when the clients are sent a perturbed model", name);
    if (app_trace_distance(perturbed, app_watch(self, (app_change){ .n_rounds = round })) == 0)
        APP_UNCLEAR(self, "the model holds no floating-point array");
    const char *found = "the clients report the same metrics, whatever model they are sent to evaluate";
    if (last->keeps_arrays)
        APP_WARN(self, "they keep arrays in their state, and may be meant to evaluate a personal model", "%s",
                 found);
    APP_FAIL(self, "%s", found);
}

const app_relation app_metrics_follow_model = {
    APP_RELATION("metrics_follow_model", metrics_follow_model, "Evaluation depends on the model sent."),
    .base.usual_cause = "evaluate never loads the arrays that it receives",
};

#define COMPARED "after round %u, %s is %.4g; with the first model it is %.4g"

static void training_helps(app_probe *self)
{
    const app_exchange *last = last_with_known_metric(self);
    const unsigned round = last->round;
    const app_trace *source = app_source(self), *untrained = with_first_model(self, round);
    const char *name, *worse = NULL;
    json_t *unused;
    gboolean is_much_worse = FALSE;
    json_object_foreach ((json_t *)last->metrics, name, unused) {
        const double now = mean_metric(source, round, name), before = mean_metric(untrained, round, name);
        if (!(is_loss(name) || is_score(name)) || now == before || isnan(before) || is_much_worse)
            continue;
        if (is_loss(name) ? now < before : now > before)
            continue;
        worse = name;
        is_much_worse = is_loss(name) && before > 0 && now > MUCH_WORSE * before;
    }
    json_object_foreach ((json_t *)last->metrics, name, unused) {
        const double now = mean_metric(source, round, name), before = mean_metric(untrained, round, name);
        if (is_loss(name) ? now < before : is_score(name) && now > before)
            APP_PASS(self, COMPARED, round, name, now, before);
    }
    if (!worse)
        APP_SKIP(self, "the first model has the same metrics");
    const double now = mean_metric(source, round, worse), before = mean_metric(untrained, round, worse);
    if (!is_much_worse)
        APP_WARN(self, "so few rounds, or noise, may not show a gain", COMPARED, round, worse, now, before);
    APP_FAIL(self, COMPARED, round, worse, now, before);
}

const app_relation app_training_helps = {
    APP_RELATION("training_helps", training_helps,
                 "By the app's own metrics, training beats the first model."),
    .base.usual_cause = "a step with the wrong sign, or a rate or noise so large that training diverges",
};
