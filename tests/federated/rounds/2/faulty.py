"""Federated programs with one bug each, and their fixed twins."""

import common
import numpy as np


def _loader_length_weights(spec, bug):
    task = common.Task(spec)
    w = task.init()
    counts = common.rows(task.clients)
    if bug:
        counts = np.ceil(counts / spec["client_batch_size"])
    for rnd in task.rounds:
        w = w + np.average(task.updates(w, task.clients, rnd), axis=0, weights=counts)
        task.log(w)
    return task.result(w)


def loader_length_weights(spec):
    return _loader_length_weights(spec, True)


def loader_length_weights_fixed(spec):
    return _loader_length_weights(spec, False)


def _sampler_reseeded(spec, bug):
    task = common.Task(spec)
    w = task.init()
    for rnd in task.rounds:
        cohort = task.sample(0 if bug else rnd)
        w = w + common.shares(cohort) @ task.updates(w, cohort, rnd)
        task.log(w)
    return task.result(w)


def sampler_reseeded(spec):
    return _sampler_reseeded(spec, True)


def sampler_reseeded_fixed(spec):
    return _sampler_reseeded(spec, False)


def _failed_clients_counted(spec, bug):
    task = common.Task(spec)
    w = task.init()
    rate = common.param(spec, "failure_rate", 0.1)
    for rnd in task.rounds:
        done = [c for c in task.clients if common.stream(spec, "fail", rnd, c.id).random() >= rate]
        if done:
            total = common.rows(task.clients if bug else done).sum()
            w = common.rows(done) @ (w + task.updates(w, done, rnd)) / total
        task.log(w)
    return task.result(w)


def failed_clients_counted(spec):
    return _failed_clients_counted(spec, True)


def failed_clients_counted_fixed(spec):
    return _failed_clients_counted(spec, False)


def _aggregator_not_reset(spec, bug):
    task = common.Task(spec)
    w = task.init()
    total, count = np.zeros_like(w), 0
    for rnd in task.rounds:
        if not bug:
            total, count = np.zeros_like(w), 0
        for client in task.clients:
            total += len(client.y) * task.train(w, client, rnd)
            count += len(client.y)
        w = total / count
        task.log(w)
    return task.result(w)


def aggregator_not_reset(spec):
    return _aggregator_not_reset(spec, True)


def aggregator_not_reset_fixed(spec):
    return _aggregator_not_reset(spec, False)


def _arrival_order_weights(spec, bug):
    task = common.Task(spec)
    w = task.init()
    for rnd in task.rounds:
        latency = [common.stream(spec, "latency", rnd, c.id).exponential() for c in task.clients]
        arrived = [task.clients[i] for i in np.argsort(latency)]
        w = w + common.shares(task.clients if bug else arrived) @ task.updates(w, arrived, rnd)
        task.log(w)
    return task.result(w)


def arrival_order_weights(spec):
    return _arrival_order_weights(spec, True)


def arrival_order_weights_fixed(spec):
    return _arrival_order_weights(spec, False)


def _decay_per_client(spec, bug):
    task = common.Task(spec)
    w = task.init()
    lr, decay = task.lr, common.param(spec, "lr_decay", 0.98)
    for rnd in task.rounds:
        updates = []
        for client in task.clients:
            updates.append(task.update(w, client, rnd, lr=lr))
            if bug:
                lr *= decay
        if not bug:
            lr *= decay
        w = w + common.shares(task.clients) @ np.array(updates)
        task.log(w)
    return task.result(w)


def decay_per_client(spec):
    return _decay_per_client(spec, True)


def decay_per_client_fixed(spec):
    return _decay_per_client(spec, False)


def _exhausted_batch_iterator(spec, bug):
    task = common.Task(spec)
    w = task.init()
    for rnd in task.rounds:
        models = []
        for client in task.clients:
            local = w.copy()
            loader = task.batches(client, (rnd, 0), epochs=1)
            for epoch in range(spec["client_epochs"]):
                if not bug:
                    loader = task.batches(client, (rnd, epoch), epochs=1)
                for x, y in loader:
                    local -= task.lr * task.grad(local, x, y)
            models.append(local)
        w = common.shares(task.clients) @ np.array(models)
        task.log(w)
    return task.result(w)


def exhausted_batch_iterator(spec):
    return _exhausted_batch_iterator(spec, True)


def exhausted_batch_iterator_fixed(spec):
    return _exhausted_batch_iterator(spec, False)


def _server_momentum_lost(spec, bug):
    task = common.Task(spec)
    w = task.init()
    beta, eta = common.param(spec, "server_momentum", 0.7), common.param(spec, "server_lr", 1.0)
    velocity = np.zeros_like(w)
    for rnd in task.rounds:
        if bug:
            velocity = np.zeros_like(w)
        velocity = beta * velocity + common.shares(task.clients) @ task.updates(w, task.clients, rnd)
        w = w + eta * velocity
        task.log(w)
    return task.result(w)


def server_momentum_lost(spec):
    return _server_momentum_lost(spec, True)


def server_momentum_lost_fixed(spec):
    return _server_momentum_lost(spec, False)


def _scaffold_epoch_divisor(spec, bug):
    task = common.Task(spec)
    w = task.init()
    server = np.zeros_like(w)
    controls = np.zeros((len(task.clients), task.size))
    shares = common.shares(task.clients)
    for rnd in task.rounds:
        updates = []
        for i, client in enumerate(task.clients):
            correction = server - controls[i]
            update = task.update(w, client, rnd, extra=lambda _, c=correction: c)
            steps = spec["client_epochs"] if bug else task.steps(client)
            if steps * task.lr:
                controls[i] = -correction - update / (steps * task.lr)
            updates.append(update)
        w = w + shares @ np.array(updates)
        server = shares @ controls
        task.log(w)
    return task.result(w)


def scaffold_epoch_divisor(spec):
    return _scaffold_epoch_divisor(spec, True)


def scaffold_epoch_divisor_fixed(spec):
    return _scaffold_epoch_divisor(spec, False)


def _local_models_scored(spec, bug):
    task = common.Task(spec)
    w = task.init()
    shares = common.shares(task.clients)
    final = task.metrics(w, *task.test)
    for rnd in task.rounds:
        models = w + task.updates(w, task.clients, rnd)
        w = shares @ models
        if bug:
            scores = [task.metrics(m, *task.test) for m in models]
            final = {k: float(shares @ [s[k] for s in scores]) for k in final}
        else:
            final = task.metrics(w, *task.test)
        task.history.append(final)
    return task.result(w) | {"final": final}


def local_models_scored(spec):
    return _local_models_scored(spec, True)


def local_models_scored_fixed(spec):
    return _local_models_scored(spec, False)


def _clip_each_layer(spec, bug):
    task = common.Task(spec)
    w = task.init()
    p = common.defense(spec, "norm_clip")
    for rnd in task.rounds:
        updates = task.updates(w, task.clients, rnd)
        if p:
            parts = [part for part, _ in task.layout.values()] if bug else [slice(None)]
            for update in updates:
                for part in parts:
                    update[part] = common.clip(update[part], p["clip_norm"])
        w = w + common.shares(task.clients) @ updates
        task.log(w)
    return task.result(w)


def clip_each_layer(spec):
    return _clip_each_layer(spec, True)


def clip_each_layer_fixed(spec):
    return _clip_each_layer(spec, False)


def _clients_share_noise(spec, bug):
    task = common.Task(spec)
    w = task.init()
    p, updates = common.defense(spec, "gradient_noise"), None
    for rnd in task.rounds:
        updates = task.updates(w, task.clients, rnd)
        if p:
            for i, client in enumerate(task.clients):
                rng = common.stream(spec, "noise", rnd, "" if bug else client.id)
                updates[i] = common.clip(updates[i], p["clip_norm"]) + rng.normal(0, p["sigma"], task.size)
        w = w + common.shares(task.clients) @ updates
        task.log(w)
    return task.result(w, updates)


def clients_share_noise(spec):
    return _clients_share_noise(spec, True)


def clients_share_noise_fixed(spec):
    return _clients_share_noise(spec, False)


def _dpsgd_noise_unscaled(spec, bug):
    task = common.Task(spec)
    w = task.init()
    bound = common.param(spec, "max_grad_norm", 4.0)
    std = common.param(spec, "noise_multiplier", 0.5) * (1.0 if bug else bound)
    for rnd in task.rounds:
        models = []
        for client in task.clients:
            local, rng = w.copy(), common.stream(spec, "noise", rnd, client.id)
            for x, y in task.batches(client, rnd):
                error = np.exp(task.forward(local, x)[0]) - np.eye(spec["num_classes"])[y]
                each = np.hstack([(x[:, :, None] * error[:, None, :]).reshape(len(y), -1), error])
                factor = np.minimum(1.0, bound / (np.linalg.norm(each, axis=1) + 1e-6))
                noisy = factor @ each + rng.normal(0, std, task.size)
                local -= task.lr * noisy / min(spec["client_batch_size"], len(client.y))
            models.append(local)
        w = common.shares(task.clients) @ np.array(models)
        task.log(w)
    return task.result(w)


def dpsgd_noise_unscaled(spec):
    return _dpsgd_noise_unscaled(spec, True)


def dpsgd_noise_unscaled_fixed(spec):
    return _dpsgd_noise_unscaled(spec, False)


def _krum_unsorted_neighbours(spec, bug):
    task = common.Task(spec)
    w = task.init()
    p = common.defense(spec, "krum")
    for rnd in task.rounds:
        updates = task.updates(w, task.clients, rnd)
        if p:
            neighbours = max(1, len(updates) - p["num_byzantine"] - 2)
            scores = []
            for i, update in enumerate(updates):
                distances = ((np.delete(updates, i, axis=0) - update) ** 2).sum(axis=1)
                if not bug:
                    distances = np.sort(distances)
                scores.append(distances[:neighbours].sum())
            w = w + updates[np.argmin(scores)]
        else:
            w = w + common.shares(task.clients) @ updates
        task.log(w)
    return task.result(w)


def krum_unsorted_neighbours(spec):
    return _krum_unsorted_neighbours(spec, True)


def krum_unsorted_neighbours_fixed(spec):
    return _krum_unsorted_neighbours(spec, False)


def _trimmed_sum_over_all(spec, bug):
    task = common.Task(spec)
    w = task.init()
    p = common.defense(spec, "trimmed_mean")
    for rnd in task.rounds:
        updates = task.updates(w, task.clients, rnd)
        if p:
            trim = min(p["trim"], (len(updates) - 1) // 2)
            kept = np.sort(updates, axis=0)[trim : len(updates) - trim]
            w = w + kept.sum(axis=0) / len(updates if bug else kept)
        else:
            w = w + common.shares(task.clients) @ updates
        task.log(w)
    return task.result(w)


def trimmed_sum_over_all(spec):
    return _trimmed_sum_over_all(spec, True)


def trimmed_sum_over_all_fixed(spec):
    return _trimmed_sum_over_all(spec, False)


def _weighted_after_masking(spec, bug):
    task = common.Task(spec)
    w = task.init()
    p, uploads = common.defense(spec, "secure_aggregation"), None
    shares = common.shares(task.clients)
    for rnd in task.rounds:
        models = w + task.updates(w, task.clients, rnd)
        masks = common.float_masks(spec, p, rnd, *models.shape) if p else 0.0
        if bug:
            uploads = models + masks
            w = shares @ uploads
        else:
            uploads = shares[:, None] * models + masks
            w = uploads.sum(axis=0)
        task.log(w)
    return task.result(w, uploads)


def weighted_after_masking(spec):
    return _weighted_after_masking(spec, True)


def weighted_after_masking_fixed(spec):
    return _weighted_after_masking(spec, False)


def _ring_masks_reused(spec, bug):
    task = common.Task(spec)
    w = task.init()
    p, uploads = common.defense(spec, "mpc_aggregation"), None
    for rnd in task.rounds:
        uploads = common.shares(task.clients)[:, None] * task.updates(w, task.clients, rnd)
        if p:
            encoded = np.rint(uploads * 2.0 ** p["quant_bits"]).astype(np.int64)
            uploads = common.ring_mask(spec, p, 0 if bug else rnd, encoded)
            w = w + common.ring_sum(p, uploads)
        else:
            w = w + uploads.sum(axis=0)
        task.log(w)
    return task.result(w, uploads)


def ring_masks_reused(spec):
    return _ring_masks_reused(spec, True)


def ring_masks_reused_fixed(spec):
    return _ring_masks_reused(spec, False)


def _labels_flipped_again(spec, bug):
    task = common.Task(spec)
    w = task.init()
    labels = {c["id"]: c["y"].copy() for c in spec["clients"]}
    for rnd in task.rounds:
        cohort = []
        for client in task.clients:
            y = common.flip_labels(spec, client.id, labels[client.id])
            if bug:
                labels[client.id] = y
            cohort.append(client._replace(y=y))
        w = w + common.shares(cohort) @ task.updates(w, cohort, rnd)
        task.log(w)
    return task.result(w)


def labels_flipped_again(spec):
    return _labels_flipped_again(spec, True)


def labels_flipped_again_fixed(spec):
    return _labels_flipped_again(spec, False)


def _attacker_by_slot(spec, bug):
    task = common.Task(spec)
    w = task.init()
    for rnd in task.rounds:
        cohort, updates = task.sample(rnd), []
        for slot, client in enumerate(cohort):
            who = task.clients[slot].id if bug else client.id
            updates.append(common.tamper(spec, who, rnd, task.train(w, client, rnd) - w))
        w = w + common.shares(cohort) @ np.array(updates)
        task.log(w)
    return task.result(w)


def attacker_by_slot(spec):
    return _attacker_by_slot(spec, True)


def attacker_by_slot_fixed(spec):
    return _attacker_by_slot(spec, False)


def _best_checkpoint_metrics(spec, bug):
    task = common.Task(spec)
    w = task.init()
    for rnd in task.rounds:
        cohort = task.sample(rnd)
        w = w + common.shares(cohort) @ task.updates(w, cohort, rnd)
        task.log(w)
    out = task.result(w)
    if bug and task.history:
        out["final"] = max(task.history, key=lambda m: m["accuracy"])
    return out


def best_checkpoint_metrics(spec):
    return _best_checkpoint_metrics(spec, True)


def best_checkpoint_metrics_fixed(spec):
    return _best_checkpoint_metrics(spec, False)
