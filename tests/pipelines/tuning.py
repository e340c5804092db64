"""Correct ways to tune and combine models, into which `fault` plants one fault or one unusual design."""

import numpy as np
from models import Features
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeRegressor

HELD_OUT, REST = slice(50), slice(50, None)


class Model:
    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, X, y):
        self.features = Features().fit(X)
        self.train(self.features.transform(X), np.asarray(y))
        return self

    def predict(self, X):
        return self.answer(self.features.transform(X))

    def answer(self, rows):
        return self.model.predict(rows)


def tree(depth, seed=0):
    return DecisionTreeRegressor(max_depth=depth, max_features=4, random_state=seed)


class Depths(Model):
    def train(self, rows, y):
        scored = REST if self.fault == "scores_training_rows" else HELD_OUT
        errors = {}
        for depth in (3, 5, 20):
            errors[depth] = np.mean(
                (tree(depth).fit(rows[REST], y[REST]).predict(rows[scored]) - y[scored]) ** 2
            )
        if self.fault != "only_logs":
            self.best = (max if self.fault == "keeps_the_greatest_error" else min)(errors, key=errors.get)
        self.model = tree(depth if self.fault in ("keeps_the_last", "only_logs") else self.best).fit(rows, y)


class Blend(Model):
    def train(self, rows, y):
        self.members = [each.fit(rows[REST], y[REST]) for each in (Ridge(), tree(4))]
        errors = np.array([np.std(each.predict(rows[HELD_OUT]) - y[HELD_OUT]) for each in self.members])
        self.weights = errors if self.fault == "weighs_by_error" else 1 / errors

    def answer(self, rows):
        return np.average([each.predict(rows) for each in self.members], axis=0, weights=self.weights)


class Stack(Model):
    def train(self, rows, y):
        self.member = tree(5).fit(rows, y)
        in_sample = self.fault == "stacks_in_sample"
        guesses = self.member.predict(rows) if in_sample else cross_val_predict(tree(5), rows, y)
        self.model = LinearRegression().fit(guesses[:, None], y)

    def answer(self, rows):
        return self.model.predict(self.member.predict(rows)[:, None])


class Bag(Model):
    def train(self, rows, y):
        self.members = []
        for seed in range(6):
            drawn = np.random.default_rng(0 if self.fault else seed).integers(len(y), size=len(y))
            if self.fault == "counts_one_draw":
                self.members.append(tree(4, seed).fit(rows, y, np.bincount(drawn, minlength=len(y))))
            else:
                kept = np.unique(drawn) if self.fault == "shares_a_split" else drawn
                self.members.append(tree(4, seed).fit(rows[kept], y[kept]))

    def answer(self, rows):
        return np.mean([each.predict(rows) for each in self.members], axis=0)


class Stopped(Model):
    def train(self, rows, y):
        sets = [(rows[REST], y[REST]), (rows[HELD_OUT], y[HELD_OUT])]
        if self.fault in ("fits_all_rows", "lists_training_last_in_lightgbm"):
            import lightgbm

            self.model = lightgbm.LGBMRegressor(n_estimators=9, n_jobs=1, verbose=-1)
            trained = (rows, y) if self.fault == "fits_all_rows" else sets[0]
            seen, labels = zip(*sets[::-1])
            self.model.fit(
                *trained, eval_X=seen, eval_y=labels, callbacks=[lightgbm.early_stopping(3, verbose=False)]
            )
        else:
            import xgboost

            self.model = xgboost.XGBRegressor(n_estimators=9, early_stopping_rounds=3, n_jobs=1)
            self.model.fit(*sets[0], eval_set=sets[::-1] if self.fault else sets, verbose=False)


class NativeLightGBM(Model):
    def train(self, rows, y):
        import lightgbm

        trained = slice(None) if self.fault == "fits_all_rows" else REST
        self.model = lightgbm.train(
            {"num_threads": 1, "verbose": -1},
            lightgbm.Dataset(rows[trained], y[trained]),
            9,
            [lightgbm.Dataset(rows[HELD_OUT], y[HELD_OUT])],
            callbacks=[lightgbm.early_stopping(3, verbose=False)],
        )


class NativeXGBoost(Model):
    def train(self, rows, y):
        import xgboost

        sets = [(xgboost.DMatrix(rows[part], y[part]), str(part.start)) for part in (REST, HELD_OUT)]
        listed = sets[::-1] if self.fault == "lists_training_last" else sets
        self.model = xgboost.train(
            {"nthread": 1}, sets[0][0], 9, evals=listed, early_stopping_rounds=3, verbose_eval=False
        )

    def answer(self, rows):
        import xgboost

        return self.model.predict(
            xgboost.DMatrix(rows, missing=0 if self.fault == "serves_zeros_as_gaps" else np.nan)
        )


class Layers(Model):
    def train(self, rows, y):
        import torch

        class Network(torch.nn.Module):
            def forward(self, rows):
                return self.last(self.first[0](rows))[:, 0]

        self.net, first = (
            Network(),
            torch.nn.Linear(rows.shape[1], 6).requires_grad_(self.fault != "freezes_one"),
        )
        self.net.first = [first] if self.fault else torch.nn.ModuleList([first])
        self.net.last = torch.nn.Linear(6, 1)
        added = list(first.parameters()) if self.fault == "lists_it_by_hand" else []
        optimizer = torch.optim.Adam([*self.net.parameters(), *added], 0.1)
        for _ in range(10):
            optimizer.zero_grad()
            ((self.net(torch.tensor(rows).float()) - torch.tensor(y)) ** 2).mean().backward()
            optimizer.step()

    def answer(self, rows):
        import torch

        return self.net(torch.tensor(rows).float()).detach().numpy()


class Threshold(Model):
    def train(self, rows, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.model = LogisticRegression().fit(rows[REST], codes[REST])
        scores = self.model.predict_proba(rows[HELD_OUT])[:, 0 if self.fault else 1]
        truth = codes[HELD_OUT] == (0 if self.fault == "scores_the_first_class" else 1)
        self.cut = max((0.3, 0.5, 0.7), key=lambda cut: f1_score(truth, scores >= cut))

    def answer(self, rows):
        return self.classes_[(self.model.predict_proba(rows)[:, 1] >= self.cut).astype(int)]


class Scheduled(Model):
    """A linear network, for 12 epochs in batches of 32."""

    def scheduler(self, optimizer, n_steps):
        from torch.optim import lr_scheduler as made

        return {
            "halves_each_batch": lambda: (made.StepLR(optimizer, 2, 0.5), True),
            "anneals_each_batch": lambda: (made.CosineAnnealingLR(optimizer, 12), True),
            "cycles_each_epoch": lambda: (made.OneCycleLR(optimizer, 0.1, n_steps), False),
            "anneals_over_all_batches": lambda: (made.CosineAnnealingLR(optimizer, n_steps), True),
            "fades_over_all_batches": lambda: (made.ExponentialLR(optimizer, 1e-8 ** (1 / n_steps)), True),
        }.get(self.fault, lambda: (made.CosineAnnealingLR(optimizer, 12), False))()

    def loss(self, outputs, targets):
        from torch.nn.functional import mse_loss

        if self.fault == "compares_pairs":
            return ((outputs - outputs.T - (targets[:, None] - targets)) ** 2).mean()
        if self.fault == "subtracts_a_row":
            return ((outputs - targets) ** 2).mean()
        return mse_loss(outputs if self.fault == "keeps_a_column" else outputs[:, 0], targets)

    def train(self, rows, y):
        import torch

        rows, y = torch.tensor(rows), torch.tensor(y)
        self.net = torch.nn.Linear(rows.shape[1], 1).double()
        optimizer, batches = torch.optim.SGD(self.net.parameters(), 0.1), torch.arange(len(y)).split(32)
        scheduler, steps_each_batch = self.scheduler(optimizer, 12 * len(batches))
        for _ in range(12):
            for batch in batches:
                optimizer.zero_grad()
                steps = [
                    self.loss(self.net(rows[batch]), y[batch]).backward,
                    lambda: torch.nn.utils.clip_grad_norm_(self.net.parameters(), 50),
                    optimizer.step,
                ]
                for index in {"clips_first": (1, 0, 2), "clips_last": (0, 2, 1)}.get(self.fault, (0, 1, 2)):
                    steps[index]()
                if steps_each_batch or batch is batches[-1]:
                    scheduler.step()

    def answer(self, rows):
        import torch

        return self.net(torch.tensor(rows)).detach().numpy()[:, 0]
