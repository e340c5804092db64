"""Tabular models, each with one silent bug."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR, LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from torch import nn

torch.set_num_threads(1)
LGB = {"n_jobs": 1, "verbose": -1, "random_state": 0, "num_leaves": 8, "min_child_samples": 10}


def numeric(X):
    return [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]


def text(X):
    return [c for c in X.columns if not pd.api.types.is_numeric_dtype(X[c])]


def words(column):
    return column.astype(object).where(column.notna(), "(missing)").astype(str)


class Design:
    """Median imputation, optional standardisation and one-hot coding of the commoner levels."""

    def __init__(self, scale=True):
        self.scale = scale

    def fit(self, X):
        self.num = numeric(X)
        self.fill = X[self.num].median().fillna(0.0)
        values = X[self.num].fillna(self.fill).to_numpy(float)
        self.mean = values.mean(axis=0)
        self.std = np.where(values.std(axis=0) > 1e-12, values.std(axis=0), 1.0)
        self.levels = {}
        for c in text(X):
            share = words(X[c]).value_counts(normalize=True)
            self.levels[c] = np.array(sorted(share.index[share >= 0.025]), dtype=object)
        return self

    def transform(self, X):
        values = X[self.num].astype(float).fillna(self.fill).to_numpy(float)
        parts = [(values - self.mean) / self.std if self.scale else values]
        for c, levels in self.levels.items():
            parts.append(words(X[c]).to_numpy(object)[:, None] == levels[None, :])
        return np.hstack(parts).astype(float)


class Classifier:
    def encode(self, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        return codes

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def tensor(values):
    return torch.tensor(np.asarray(values), dtype=torch.float32)


def learn_design(model, X, scale=True):
    model.design = Design(scale).fit(X)
    return model.design.transform(X)


class Alder(Classifier):
    """Target means include each training row's own label, so the booster over-trusts the trainer column."""

    def features(self, X):
        coded = [words(X[c]).map(m).astype(float).fillna(self.prior) for c, m in self.means.items()]
        return np.column_stack([X[self.num].to_numpy(float), *coded])

    def fit(self, X, y):
        target = pd.Series(self.encode(y), index=X.index)
        self.num, self.prior, self.means = numeric(X), target.mean(), {}
        for c in text(X):
            stats = target.groupby(words(X[c]).to_numpy()).agg(["sum", "count"])
            self.means[c] = (stats["sum"] + self.prior) / (stats["count"] + 1)
        self.model = xgb.XGBClassifier(n_estimators=60, max_depth=3, learning_rate=0.15, n_jobs=1)
        self.model.fit(self.features(X), target.to_numpy())
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.features(X))


class Basalt:
    """Outliers are clipped at quantiles of whichever batch is passed in, not at the training quantiles."""

    def winsorise(self, X):
        X = X.copy()
        for c in self.num:
            column = X[c].astype(float)
            X[c] = column.clip(column.quantile(0.02), column.quantile(0.98))
        return X

    def fit(self, X, y, sample_weight=None):
        self.num = numeric(X)
        Z = learn_design(self, self.winsorise(X))
        self.model = Ridge(1.0).fit(Z, y, sample_weight=sample_weight)
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(self.winsorise(X)))


class Cobalt(Classifier):
    """Category codes are rebuilt from each frame, so they shift when a batch lacks one of the levels."""

    def features(self, X):
        X = X[self.columns].copy()
        for c in self.text:
            X[c] = X[c].astype("category").cat.codes
        return X.to_numpy(float)

    def fit(self, X, y):
        self.columns, self.text = list(X.columns), text(X)
        self.model = RandomForestClassifier(50, min_samples_leaf=2, random_state=0)
        self.model.fit(self.features(X), self.encode(y))
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.features(X))


class Dunlin(Classifier):
    """The hidden layers sit in a plain list, so the optimiser never sees them and they stay random."""

    class Net(nn.Module):
        def __init__(self, sizes, outputs):
            super().__init__()
            self.hidden = [nn.Linear(sizes[i], sizes[i + 1]) for i in range(len(sizes) - 1)]
            self.head = nn.Linear(sizes[-1], outputs)

        def forward(self, x):
            for layer in self.hidden:
                x = torch.relu(layer(x))
            return self.head(x)

    def fit(self, X, y):
        torch.manual_seed(0)
        Z, target = tensor(learn_design(self, X)), torch.tensor(self.encode(y))
        self.net = self.Net([Z.shape[1], 64, 48], len(self.classes_))
        optimiser = torch.optim.Adam(self.net.parameters(), lr=0.03, weight_decay=1e-3)
        for _ in range(100):
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.net(Z), target).backward()
            optimiser.step()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net(tensor(self.design.transform(X))).double().softmax(1).numpy()


class Ember:
    """The best weights are kept as a live state_dict, so restoring them leaves the last, overfitted epoch."""

    def fit(self, X, y):
        torch.manual_seed(0)
        y = np.asarray(y, float)
        self.centre, self.spread = y.mean(), y.std() or 1.0
        split = train_test_split(learn_design(self, X), (y - self.centre) / self.spread, random_state=0)
        train, valid, y_train, y_valid = map(tensor, split)
        self.net = nn.Sequential(nn.Linear(train.shape[1], 64), nn.ReLU(), nn.Linear(64, 1), nn.Flatten(0))
        optimiser = torch.optim.Adam(self.net.parameters(), lr=0.02)
        best, best_state = np.inf, None
        for _ in range(200):
            optimiser.zero_grad()
            nn.functional.mse_loss(self.net(train), y_train).backward()
            optimiser.step()
            with torch.no_grad():
                loss = nn.functional.mse_loss(self.net(valid), y_valid).item()
            if loss < best:
                best, best_state = loss, self.net.state_dict()
        self.net.load_state_dict(best_state)
        return self

    def predict(self, X):
        with torch.no_grad():
            return self.net(tensor(self.design.transform(X))).double().numpy() * self.spread + self.centre


class Fennel(Classifier):
    """Validation switches the network to eval mode and nothing switches it back, so dropout is lost."""

    def fit(self, X, y):
        torch.manual_seed(0)
        Z, target = tensor(learn_design(self, X)), torch.tensor(self.encode(y))
        valid, train = torch.randperm(len(Z)).tensor_split([len(Z) // 8])
        layers = [nn.Linear(Z.shape[1], 48), nn.ReLU(), nn.Dropout(0.5), nn.Linear(48, len(self.classes_))]
        self.net, self.history = nn.Sequential(*layers), []
        optimiser = torch.optim.Adam(self.net.parameters(), lr=0.01)
        self.net.train()
        for _ in range(30):
            for rows in train[torch.randperm(len(train))].split(128):
                optimiser.zero_grad()
                nn.functional.cross_entropy(self.net(Z[rows]), target[rows]).backward()
                optimiser.step()
            self.net.eval()
            with torch.no_grad():
                self.history.append(nn.functional.cross_entropy(self.net(Z[valid]), target[valid]).item())
        return self

    def predict_proba(self, X):
        self.net.eval()
        with torch.no_grad():
            return self.net(tensor(self.design.transform(X))).double().softmax(1).numpy()


class Garnet(Classifier):
    """The network ends in a softmax and the cross-entropy loss applies a second one."""

    def fit(self, X, y):
        torch.manual_seed(0)
        Z, target = tensor(learn_design(self, X)), torch.tensor(self.encode(y))
        self.net = nn.Sequential(
            nn.Linear(Z.shape[1], 24), nn.Tanh(), nn.Linear(24, len(self.classes_)), nn.Softmax(dim=1)
        )
        optimiser = torch.optim.AdamW(self.net.parameters(), lr=0.02)
        criterion = nn.CrossEntropyLoss()
        for _ in range(100):
            optimiser.zero_grad()
            criterion(self.net(Z), target).backward()
            optimiser.step()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net(tensor(self.design.transform(X))).numpy()


class Hazel:
    """The search takes the argmin of a negated error, so it selects the worst candidate."""

    def fit(self, X, y):
        Z, y = learn_design(self, X), np.asarray(y, float)
        self.centre, self.spread = y.mean(), y.std() or 1.0
        target = (y - self.centre) / self.spread
        candidates = [SVR(C=c, gamma=g) for c in (0.3, 3.0) for g in (0.02, 0.1)]
        folds = KFold(3, shuffle=True, random_state=0)
        errors = [
            cross_val_score(m, Z, target, cv=folds, scoring="neg_mean_squared_error").mean()
            for m in candidates
        ]
        self.model = candidates[int(np.argmin(errors))].fit(Z, target)
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(X)) * self.spread + self.centre


class Indigo(Classifier):
    """The minority class is oversampled before cross-validation, so duplicates decide the choice of k."""

    def fit(self, X, y):
        Z, codes = learn_design(self, X), self.encode(y)
        rng, counts = np.random.default_rng(0), np.bincount(codes)
        extra = [rng.choice(np.flatnonzero(codes == k), counts.max() - n) for k, n in enumerate(counts)]
        rows = rng.permutation(np.concatenate([np.arange(len(Z)), *extra]))
        Z, codes = Z[rows], codes[rows]
        candidates = [KNeighborsClassifier(k) for k in (1, 5, 15, 25)]
        scores = [cross_val_score(m, Z, codes, cv=5).mean() for m in candidates]
        self.model = candidates[int(np.argmax(scores))].fit(Z, codes)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.design.transform(X))


class Juniper:
    """The stacker learns from in-sample predictions, so it hands all weight to the memorising member."""

    def fit(self, X, y):
        Z = learn_design(self, X)
        self.members = [Ridge(1.0).fit(Z, y), ExtraTreesRegressor(30, random_state=0).fit(Z, y)]
        self.stacker = Ridge(1.0, positive=True).fit(self.outputs(Z), y)
        return self

    def outputs(self, Z):
        return np.column_stack([m.predict(Z) for m in self.members])

    def predict(self, X):
        return self.stacker.predict(self.outputs(self.design.transform(X)))


class Kestrel:
    """Sample weights guide the early-stopping run but are left out of the final refit."""

    def fit(self, X, y, sample_weight=None):
        Z, y = learn_design(self, X, scale=False), np.asarray(y, float)
        w = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        train, valid = train_test_split(np.arange(len(y)), test_size=0.2, random_state=0)
        probe = xgb.XGBRegressor(
            n_estimators=120, max_depth=3, learning_rate=0.2, early_stopping_rounds=10, n_jobs=1
        )
        probe.fit(
            Z[train],
            y[train],
            sample_weight=w[train],
            eval_set=[(Z[valid], y[valid])],
            sample_weight_eval_set=[w[valid]],
            verbose=False,
        )
        rounds = probe.best_iteration + 1
        self.model = xgb.XGBRegressor(n_estimators=rounds, max_depth=3, learning_rate=0.2, n_jobs=1).fit(Z, y)
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(X))


class Larch(Classifier):
    """One estimator object is refitted and appended for every fold, so the ensemble is the last fold only."""

    def fit(self, X, y):
        Z, codes = learn_design(self, X, scale=False), self.encode(y)
        model = lgb.LGBMClassifier(n_estimators=50, **LGB)
        self.members = []
        for train, _ in KFold(4, shuffle=True, random_state=0).split(Z):
            self.members.append(model.fit(Z[train], codes[train]))
        return self

    def predict_proba(self, X):
        Z = self.design.transform(X)
        return np.mean([m.predict_proba(Z) for m in self.members], axis=0)


class Marlin:
    """Every bag reseeds its generator with the same seed, so all the trees see the same bootstrap sample."""

    seed = 7

    def grow(self, Z, y):
        rows = np.random.default_rng(self.seed).integers(len(y), size=len(y))
        return DecisionTreeRegressor(min_samples_leaf=3, random_state=self.seed).fit(Z[rows], y[rows])

    def fit(self, X, y):
        Z = learn_design(self, X, scale=False)
        self.trees = [self.grow(Z, np.asarray(y, float)) for _ in range(40)]
        return self

    def predict(self, X):
        Z = self.design.transform(X)
        return np.mean([t.predict(Z) for t in self.trees], axis=0)


class Nettle(Classifier):
    """The missing-value flags are computed after imputation, so they are always zero."""

    def features(self, X):
        X = X.fillna(self.design.fill.to_dict())
        flags = X[self.design.num].isna().to_numpy(float)
        return np.hstack([self.design.transform(X), flags])

    def fit(self, X, y, sample_weight=None):
        self.design = Design().fit(X)
        self.model = LogisticRegression(max_iter=300)
        self.model.fit(self.features(X), self.encode(y), sample_weight=sample_weight)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.features(X))


class Onyx:
    """Training leaves missing numbers as NaN for the booster, but prediction fills them with zero."""

    def dummies(self, X):
        return pd.get_dummies(X, columns=self.text, dtype=float)

    def fit(self, X, y, sample_weight=None):
        self.text = text(X)
        frame = self.dummies(X)
        self.columns = frame.columns
        self.model = lgb.LGBMRegressor(n_estimators=120, **LGB)
        self.model.fit(frame.to_numpy(float), y, sample_weight=sample_weight)
        return self

    def predict(self, X):
        frame = self.dummies(X).reindex(columns=self.columns).fillna(0)
        return self.model.predict(frame.to_numpy(float))


class Petrel:
    """Text is lower-cased for training only, so capitalised levels are treated as unseen at prediction."""

    def fit(self, X, y):
        X = X.assign(**{c: X[c].astype("string").str.strip().str.lower() for c in text(X)})
        self.model = Ridge(1.0).fit(learn_design(self, X), y)
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(X))


class Quartz(Classifier):
    """The labels get a fresh index before being joined to X, so they misalign when X's index is shuffled."""

    def fit(self, X, y):
        frame = X.copy()
        frame["_label"] = pd.Series(self.encode(y))
        frame = frame.dropna(subset=["_label"]).drop_duplicates()
        Z = learn_design(self, frame.drop(columns="_label"))
        self.model = LogisticRegression(max_iter=300).fit(Z, frame["_label"].astype(int))
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.design.transform(X))


class Rowan(Classifier):
    """Neighbours vote in proportion to their distance instead of its inverse."""

    def fit(self, X, y):
        self.rows, self.codes = learn_design(self, X), self.encode(y)
        return self

    def predict_proba(self, X):
        distance = cdist(self.design.transform(X), self.rows)
        nearest = np.argsort(distance, axis=1, kind="stable")[:, :11]
        weight = np.take_along_axis(distance, nearest, axis=1) + 1e-9
        votes = (np.eye(len(self.classes_))[self.codes[nearest]] * weight[:, :, None]).sum(axis=1)
        return votes / votes.sum(axis=1, keepdims=True)


class Sorrel(Classifier):
    """Class priors come in frequency order while the class means come in sorted order."""

    def fit(self, X, y):
        Z, codes = learn_design(self, X), self.encode(y)
        means = pd.DataFrame(Z).groupby(codes).mean().to_numpy()
        priors = pd.Series(codes).value_counts(normalize=True).to_numpy()
        covariance = np.cov((Z - means[codes]).T) + 0.02 * np.eye(Z.shape[1])
        self.coef = np.linalg.solve(covariance, means.T)
        self.offset = np.log(priors) - 0.5 * (means * self.coef.T).sum(axis=1)
        return self

    def predict_proba(self, X):
        return softmax(self.design.transform(X) @ self.coef + self.offset, axis=1)


class Teasel:
    """Prediction applies the final, decayed learning rate to every tree instead of each tree's own rate."""

    def fit(self, X, y):
        Z, y = learn_design(self, X, scale=False), np.asarray(y, float)
        self.base, self.rate, self.trees = y.mean(), 0.2, []
        fitted = np.full(len(y), self.base)
        for _ in range(70):
            tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=5, random_state=0).fit(Z, y - fitted)
            fitted += self.rate * tree.predict(Z)
            self.trees.append(tree)
            self.rate *= 0.995
        return self

    def predict(self, X):
        Z = self.design.transform(X)
        return self.base + self.rate * sum(t.predict(Z) for t in self.trees)


class Umber(Classifier):
    """The early-stopping rows are also in the training set, so stopping comes far too late."""

    def fit(self, X, y):
        Z, codes = learn_design(self, X, scale=False), self.encode(y)
        _, valid, _, y_valid = train_test_split(Z, codes, test_size=0.2, random_state=0)
        self.model = xgb.XGBClassifier(
            n_estimators=250, max_depth=5, learning_rate=0.25, early_stopping_rounds=15, n_jobs=1
        )
        self.model.fit(Z, codes, eval_set=[(valid, y_valid)], verbose=False)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.design.transform(X))


class Vetch(Classifier):
    """The calibrator is fitted on decision margins but is fed hard 0/1 predictions when predicting."""

    def fit(self, X, y):
        Z, codes = learn_design(self, X), self.encode(y)
        train, held, y_train, y_held = train_test_split(Z, codes, stratify=codes, random_state=0)
        self.model = LinearSVC(C=0.3, random_state=0).fit(train, y_train)
        self.calibrator = LogisticRegression().fit(self.model.decision_function(held)[:, None], y_held)
        return self

    def predict_proba(self, X):
        scores = self.model.predict(self.design.transform(X))
        return self.calibrator.predict_proba(scores[:, None])


class Willow:
    """Feature selection ranks by signed correlation, so it discards the strong negative predictors."""

    def fit(self, X, y):
        Z, y = learn_design(self, X), np.asarray(y, float)
        strength = pd.DataFrame(Z).corrwith(pd.Series(y)).fillna(0.0)
        self.keep = strength.nlargest(8).index.to_numpy()
        self.model = Ridge(1.0).fit(Z[:, self.keep], y)
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(X)[:, self.keep])


class Yarrow(Classifier):
    """The linear member is trained on standardised features, but the blend passes it unscaled ones."""

    def fit(self, X, y):
        Z, codes = learn_design(self, X, scale=False), self.encode(y)
        self.scaler = StandardScaler().fit(Z)
        self.members = [
            RandomForestClassifier(40, min_samples_leaf=2, random_state=0).fit(Z, codes),
            DecisionTreeClassifier(max_depth=4, min_samples_leaf=8, random_state=0).fit(Z, codes),
            LogisticRegression(max_iter=300).fit(self.scaler.transform(Z), codes),
        ]
        return self

    def predict_proba(self, X):
        Z = self.design.transform(X)
        return np.average([m.predict_proba(Z) for m in self.members], axis=0, weights=[0.55, 0.25, 0.2])


class Zircon:
    """The month is passed to sine and cosine without the factor 2*pi/12, which scrambles the seasons."""

    def features(self, X):
        angle = X["month"].astype(float).fillna(self.month)
        return X.drop(columns="month").assign(month_sin=np.sin(angle), month_cos=np.cos(angle))

    def fit(self, X, y):
        self.month = X["month"].median()
        self.model = Ridge(1.0).fit(learn_design(self, self.features(X)), y)
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(self.features(X)))
