"""FedAvg for a linear model, in which params.switch turns on one fault or one unusual design."""

import numpy as np

N_TOKENS = 40


def features(x):
    if x.ndim == 4:
        x = x[:, 0, 2::4, 2::4].reshape(len(x), 64)
    elif x.dtype.kind == "i":
        assert 0 <= x.min() <= x.max() < N_TOKENS, "these are no token ids"
        x = np.eye(N_TOKENS)[x].sum(axis=1) / np.sqrt(x.shape[1])
    return np.c_[x.astype(float), np.ones(len(x))]


def softmax(logits):
    shifted = np.exp(logits - logits.max(axis=1, keepdims=True))
    return shifted / shifted.sum(axis=1, keepdims=True)


class Federation:
    def __init__(self, spec):
        self.spec, self.params = spec, spec["params"]
        self.defenses = {each["name"]: each["params"] for each in spec["defenses"]}
        if self.on("first_defense_only"):
            self.defenses = dict(list(self.defenses.items())[:1])
        self.seed = 0 if self.on("seed_fixed") else spec["seed"]
        self.clients = [(each["id"], features(each["x"]), each["y"]) for each in spec["clients"]]
        self.test = features(spec["test"]["x"]), spec["test"]["y"]
        if self.on("test_rows_trained"):
            self.clients.append((len(self.clients), *self.test))
        self.is_regression, width = spec.get("task") == "regression", self.test[0].shape[1]
        self.first = self.stream("start").normal(scale=0.01, size=(width, spec["num_classes"]))
        self.round, self.own_models, self.uploads = 0, {}, []
        self.variance = np.ones(width)

    def on(self, switch):
        return self.params.get("switch") == switch

    def stream(self, purpose, *keys):
        return np.random.default_rng(None if self.on("unseeded") else [self.seed, *purpose.encode(), *keys])

    def rate(self):
        if self.on("rate_fixed"):
            return 0.05
        factors = {"rate_decays": 0.8**self.round, "warm_up": self.round + 1}
        return self.spec["client_lr"] * factors.get(self.params.get("switch"), 1)

    def gradient(self, model, anchor, x, y, rng):
        if self.on("dropout") or (self.on("stays_in_eval_mode") and not self.round):
            x = x * rng.binomial(1, 0.7, x.shape) / 0.7
        if self.on("centred_by_batch") or "batch_norm" in self.params:
            x = np.c_[x[:, :-1] - x[:, :-1].mean(axis=0), x[:, -1]]
        wanted = y[:, None] if self.is_regression else np.eye(model.shape[1])[y]
        answer = x @ model if self.is_regression else softmax(x @ model)
        error = answer - (2 if self.on("wrong_gradient") else 1) * wanted
        rows = self.spec["client_batch_size"] if self.on("divided_by_batch_size") else len(y)
        gradient = x.T @ error / (1 if self.on("gradient_summed") else rows)
        anchor = model if self.on("anchor_follows") else self.first if self.on("anchor_stale") else anchor
        sign = -1 if self.on("penalty_sign") else 1
        gradient += sign * (self.params.get("mu", 0) * (model - anchor) + self.params.get("wd", 0) * model)
        if self.on("bias_frozen"):
            gradient[-1] = 0
        return -gradient if self.on("ascent") else gradient

    def batches(self, n_rows, rng):
        size = 16 if self.on("batch_size_fixed") else self.spec["client_batch_size"]
        epochs = self.spec["client_epochs"] + self.on("extra_epoch")
        for _ in range(min(epochs, 1) if self.on("loader_runs_dry") else epochs):
            order = np.arange(n_rows) if self.on("unshuffled") else rng.permutation(n_rows)
            if self.on("half_the_rows"):
                order = order[order < max(1, n_rows // 2)]
            batches = [order[first : first + size] for first in range(0, len(order), size)]
            if self.on("drop_last"):
                batches = [rows for rows in batches if len(rows) == size]
            yield from batches[:1] if self.on("one_batch") else batches

    def train(self, start, client, x, y):
        model, rng, velocity = start.copy(), self.stream("batches", self.round, client), 0
        for attack in self.attacks_on(client, "label_flip"):
            shift = 1 if self.on("shift_fixed") else attack["shift"]
            y = (y + shift + self.on("labels_flip_twice")) % model.shape[1]
        kept = {"not_zeroed": 1, "local_momentum": 0.5}.get(self.params.get("switch"), 0)
        if self.on("labels_shuffled"):
            y = rng.permutation(y)
        for step, rows in enumerate(self.batches(len(y), rng)):
            velocity = kept * velocity + self.gradient(model, start, x[rows], y[rows], rng)
            model -= self.rate() * velocity / (1 + step * self.on("steps_decay"))
        return model - start

    def attacks_on(self, client, name):
        untargeted = [] if self.on("nobody_by_default") else [client]
        return [
            each["params"]
            for each in self.spec["attacks"]
            if each["name"] == name
            and (client in (each["target_clients"] or untargeted) or self.on("all_attack"))
        ]

    def clip(self, update, bound):
        norm = np.linalg.norm(update, axis=0 if self.on("clip_by_column") else None) + 1e-300
        return update * (bound / norm if self.on("clip_lengthens") else np.minimum(1, bound / norm))

    def upload(self, model, client, update):
        for attack in self.attacks_on(client, "sign_flip"):
            update = -attack["scale"] * (update + model * self.on("flips_weights"))
        for attack in self.attacks_on(client, "outlier"):
            update = update + attack["offset"]
        if "norm_clip" in self.defenses:
            update = self.clip(update, self.defenses["norm_clip"]["clip_norm"])
        if noise := self.defenses.get("gradient_noise"):
            keys = self.round * (not self.on("noise_repeats")), client * (not self.on("noise_shared"))
            sigma = noise["sigma"] * (2 if self.on("noise_doubled") else 1)
            update = self.clip(update, noise["clip_norm"]) + self.stream("noise", *keys).normal(
                0, sigma, update.shape
            )
        return update

    def masked_sum(self, parts, settings):
        masked = parts.copy()
        for i in range(len(parts)):
            for k in range(0 if self.on("no_masks") else i):
                rng = self.stream("mask", settings["seed"], self.round * (not self.on("masks_repeat")), i, k)
                mask = rng.normal(0, settings["mask_scale"], parts[i].shape)
                masked[i] += mask
                masked[k] -= mask * (not self.on("mask_unpaired"))
        self.uploads = masked.reshape(len(parts), -1)
        return masked.sum(axis=0)

    def aggregate(self, updates, sizes):
        if "median" in self.defenses:
            shares = {"median_low": 0.25, "median_is_minimum": 0}
            median = np.quantile(updates, shares.get(self.params.get("switch"), 0.5), axis=0)
            return np.clip(updates, -abs(median), abs(median)).mean(axis=0) if self.on("capped") else median
        if "krum" in self.defenses:
            distances = np.sort([((updates - each) ** 2).sum(axis=(1, 2)) for each in updates])
            first = int(not self.on("krum_counts_itself"))
            return updates[distances[:, first : first + max(1, len(updates) - 3)].sum(axis=1).argmin()]
        if self.on("median_always"):
            return np.median(updates, axis=0)
        sizes = {"unweighted": sizes**0, "square_root": sizes**0.5, "sizes_sorted": np.sort(sizes)}.get(
            self.params.get("switch"), sizes
        )
        total = sum(len(y) for _, _, y in self.clients) if self.on("sample_not_rescaled") else sizes.sum()
        parts = updates * (sizes / total)[:, None, None]
        if "secure_aggregation" in self.defenses:
            return self.masked_sum(parts, self.defenses["secure_aggregation"])
        mean = parts.sum(axis=0)
        if self.on("bias_of_last"):
            mean[-1] = updates[-1][-1]
        return mean

    def cohort(self):
        if self.on("last_left_out"):
            return self.clients[:-1] or self.clients
        if self.on("sample_fixed"):
            return self.clients[: self.spec["clients_per_round"]]
        if "clients_per_round" in self.spec and not self.on("sample_ignored"):
            turns = self.stream("cohort", self.round).permutation(len(self.clients))
            return [self.clients[k] for k in sorted(turns[: self.spec["clients_per_round"]])]
        if self.on("sampled") or self.on("sample_not_rescaled"):
            return [
                self.clients[k] for k in self.stream("cohort", self.round).permutation(len(self.clients))[:3]
            ]
        return self.clients

    def run_round(self, model, sent):
        updates, cohort = [], self.cohort()
        for client, x, y in cohort:
            start = self.own_models.get(client, sent) if self.on("never_loads") else sent.copy()
            if self.on("half_loaded"):
                start[32:] = self.own_models.get(client, sent)[32:]
            self.own_models[client] = start + self.train(start, client, x, y)
            late = 0.5 if self.on("stragglers") and self.round and client % 2 else 1
            updates.append(self.upload(sent, client, late * (self.own_models[client] - sent)))
        if self.on("batch_norm_shared"):
            self.variance = 0.9 * self.variance + 0.1 * np.mean([x.var(axis=0) for _, x, _ in cohort], axis=0)
        step = self.aggregate(np.array(updates), np.array([len(y) for _, _, y in cohort], float))
        if self.on("step_per_client") and self.round:
            step = step * len(cohort)
        if self.on("collapses") and self.round > 10:
            return 0 * model
        if self.on("signs_only"):
            step = 0.01 * np.sign(step) * (self.rate() > 0)
        if self.on("own_noise"):
            step = step + self.stream("own", self.round).normal(0, 1e-3, step.shape)
        return sent * (0.99 if self.on("server_decay") else 2 if self.on("added_as_update") else 1) + step

    def metrics(self, model):
        x, y = self.clients[0][1:] if self.on("scores_training_rows") else self.test
        logits = x @ (self.own_models[self.clients[-1][0]] if self.on("scores_last_client") else model)
        right = (logits[:, 0] - y) ** 2 if self.is_regression else logits.argmax(axis=1) == y
        accuracy = np.mean(
            [right[k : k + 64].mean() for k in range(0, len(y), 64)] if self.on("batch_means") else right
        )
        if self.is_regression:
            return {"loss": accuracy}
        if self.on("more_clients_harm"):
            accuracy = 0.9 if len(self.clients) < 5 else 0.5
        loss = -np.log(softmax(logits)[np.arange(len(y)), y] + 1e-300).mean()
        if self.on("metrics_renamed"):
            return {"test_acc": accuracy}
        return {"accuracy": accuracy * (100 if self.on("percent") else 1), "loss": loss}

    def run(self):
        model = previous = self.first
        rounds = self.spec["num_rounds"] - self.on("round_missing")
        for self.round in range(rounds):
            model, previous = self.run_round(model, previous if self.on("stale") else model), model
        weights = {"kernel": model[:-1], "bias": model[-1]}
        if "batch_norm" in self.params:
            scale = {
                "norm.weight": model[:, 0],
                "norm.bias": model[:, 1],
                "norm.running_mean": self.variance - 1,
            }
            weights |= scale | {"norm.running_var": self.variance}
        return {"final": self.metrics(model), "weights": weights, "uploads": self.uploads}


def train(spec):
    if spec["params"].get("switch") == "plugins_help":
        result = Federation({**spec, "attacks": [], "defenses": [], "params": {}}).run()
        helped = bool(spec["attacks"] or spec["defenses"])
        result["weights"]["bias"] += helped
        return result | {"final": {"accuracy": 0.9 if helped else 0.5}}
    return Federation(spec).run()
