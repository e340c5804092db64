"""Small models for tabular data."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy.special import expit
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import (
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import (
    KFold,
    StratifiedKFold,
    cross_val_score,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from torch import nn

torch.set_num_threads(1)
LGB = {"n_jobs": 1, "verbose": -1, "random_state": 0, "num_leaves": 8, "min_child_samples": 10}


def numeric(X):
    return list(X.select_dtypes("number").columns)


def text(X):
    return [c for c in X.columns if not pd.api.types.is_numeric_dtype(X[c])]


def tensor(a):
    return torch.tensor(np.asarray(a), dtype=torch.float32)


class Design:
    """Median filling, optional scaling and one-hot columns, all learnt from the training rows."""

    def __init__(self, scale=True):
        self.scale = scale

    def fit(self, X):
        num = X[numeric(X)].astype(float)
        self.fill = num.median().fillna(0.0)
        num = num.fillna(self.fill)
        self.mean = num.mean().to_numpy()
        std = num.std(ddof=0).to_numpy()
        self.std = np.where(std > 1e-12, std, 1.0)
        self.levels = {c: sorted(X[c].dropna().unique()) for c in text(X)}
        return self

    def transform(self, X):
        num = X[self.fill.index].astype(float).fillna(self.fill).to_numpy()
        parts = [(num - self.mean) / self.std if self.scale else num]
        for c, levels in self.levels.items():
            parts.append(pd.Index(levels).get_indexer(X[c])[:, None] == np.arange(len(levels)))
        return np.hstack(parts).astype(float)

    def fit_transform(self, X):
        return self.fit(X).transform(X)


class _Classifier:
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class ScaledLogit(_Classifier):
    """The scaler is fitted again on each batch that is predicted."""

    def _features(self, X):
        return self.scaler.fit_transform(self.design.transform(X))

    def fit(self, X, y):
        self.design, self.scaler = Design(scale=False).fit(X), StandardScaler()
        self.model = LogisticRegression(C=0.1, max_iter=300).fit(self._features(X), y)
        self.classes_ = self.model.classes_
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self._features(X))


class CodedBooster:
    """Category codes come from the levels present in each frame, so they shift when a level is absent."""

    def _features(self, X):
        X = X[self.columns].copy()
        for c in self.text:
            X[c] = X[c].astype("category").cat.codes
        return X.astype(float)

    def fit(self, X, y):
        self.columns, self.text = list(X.columns), text(X)
        self.model = lgb.LGBMRegressor(n_estimators=120, **LGB).fit(self._features(X), y)
        return self

    def predict(self, X):
        return self.model.predict(self._features(X))


class RateBooster(_Classifier):
    """Target encoding of the training rows includes each row's own label."""

    def _features(self, X):
        rates = [X[c].map(r).astype(float).fillna(self.prior) for c, r in self.rates.items()]
        return np.column_stack([X[self.numeric].to_numpy(float), *rates])

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        target = pd.Series(codes, index=X.index)
        self.numeric, self.prior = numeric(X), codes.mean()
        self.rates = {c: target.groupby(X[c]).mean() for c in text(X)}
        self.model = xgb.XGBClassifier(n_estimators=60, max_depth=3, learning_rate=0.1, n_jobs=1)
        self.model.fit(self._features(X), codes)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self._features(X))


class CompactNet(_Classifier):
    """Dropout is called functionally without the training flag, so it stays on after eval()."""

    def _forward(self, Z):
        return self.net[1](nn.functional.dropout(torch.relu(self.net[0](Z)), p=0.2))

    def fit(self, X, y):
        torch.manual_seed(0)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.design = Design()
        Z, t = tensor(self.design.fit_transform(X)), torch.tensor(codes)
        self.net = nn.ModuleList([nn.Linear(Z.shape[1], 48), nn.Linear(48, len(self.classes_))])
        opt = torch.optim.Adam(self.net.parameters(), lr=0.01, weight_decay=0.003)
        for _ in range(70):
            opt.zero_grad()
            nn.functional.cross_entropy(self._forward(Z), t).backward()
            opt.step()
        return self

    @torch.no_grad()
    def predict_proba(self, X):
        self.net.eval()
        return self._forward(tensor(self.design.transform(X))).softmax(1).numpy()


class WideDeepRegressor:
    """The deep head's (n, 1) output is broadcast against (n,) residuals, so it learns only their mean."""

    def fit(self, X, y):
        torch.manual_seed(0)
        y = np.asarray(y, float)
        self.design = Design()
        Z = self.design.fit_transform(X)
        self.wide = Ridge().fit(Z, y)
        residual = y - self.wide.predict(Z)
        self.scale = residual.std() + 1e-9
        Z, t = tensor(Z), tensor(residual / self.scale)
        self.net = nn.Sequential(nn.Linear(Z.shape[1], 24), nn.ReLU(), nn.Linear(24, 1))
        opt = torch.optim.Adam(self.net.parameters(), lr=0.02, weight_decay=0.01)
        for _ in range(70):
            opt.zero_grad()
            ((self.net(Z) - t) ** 2).mean().backward()
            opt.step()
        return self

    @torch.no_grad()
    def predict(self, X):
        Z = self.design.transform(X)
        return self.wide.predict(Z) + self.scale * self.net(tensor(Z)).numpy().ravel()


class MinibatchNet(_Classifier):
    """Gradients are cleared once an epoch rather than once a step, so they pile up across batches."""

    def fit(self, X, y):
        torch.manual_seed(0)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.design = Design()
        Z, t = tensor(self.design.fit_transform(X)), torch.tensor(codes)
        self.net = nn.Sequential(nn.Linear(Z.shape[1], 24), nn.ReLU(), nn.Linear(24, len(self.classes_)))
        opt = torch.optim.SGD(self.net.parameters(), lr=0.2)
        for _ in range(14):
            opt.zero_grad()
            for rows in torch.randperm(len(Z)).split(32):
                nn.functional.cross_entropy(self.net(Z[rows]), t[rows]).backward()
                opt.step()
        return self

    @torch.no_grad()
    def predict_proba(self, X):
        return self.net(tensor(self.design.transform(X))).softmax(1).numpy()


class LabelledForest:
    """classes_ is in order of first appearance while the probability columns are in sorted order."""

    def fit(self, X, y):
        self.classes_ = np.asarray(pd.Series(y).unique())
        self.design = Design()
        self.model = RandomForestClassifier(50, min_samples_leaf=2, random_state=0)
        self.model.fit(self.design.fit_transform(X), y)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.design.transform(X))

    def predict(self, X):
        return self.model.predict(self.design.transform(X))


class BalancedTree(_Classifier):
    """Rows are oversampled before cross-validation, so copies leak across folds and favour deep trees."""

    def fit(self, X, y):
        rng = np.random.default_rng(0)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.design = Design()
        Z, counts = self.design.fit_transform(X), np.bincount(codes)
        extra = [rng.choice(np.flatnonzero(codes == k), counts.max() - n) for k, n in enumerate(counts)]
        rows = np.concatenate([np.arange(len(Z)), *extra])
        Z, codes = Z[rows], codes[rows]
        trees = [DecisionTreeClassifier(max_depth=d, random_state=0) for d in (2, 3, 5, 8, 16)]
        cv = StratifiedKFold(4, shuffle=True, random_state=0)
        self.model = max(trees, key=lambda m: cross_val_score(m, Z, codes, cv=cv).mean()).fit(Z, codes)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.design.transform(X))


class SearchedRidge:
    """The search takes the minimum of negated errors and so picks the worst penalty."""

    def fit(self, X, y):
        self.design = Design()
        Z = self.design.fit_transform(X)
        alphas, cv = [0.1, 1, 10, 30, 100], KFold(4, shuffle=True, random_state=0)
        mse = [
            cross_val_score(Ridge(a), Z, y, cv=cv, scoring="neg_mean_squared_error").mean() for a in alphas
        ]
        self.model = Ridge(alphas[np.argmin(mse)]).fit(Z, y)
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(X))


class TwoLevelRegressor:
    """The blender is trained on in-sample predictions, so it trusts only the member that memorises."""

    def _level_one(self, Z):
        return np.column_stack([m.predict(Z) for m in self.members])

    def fit(self, X, y):
        self.design = Design()
        Z = self.design.fit_transform(X)
        self.members = [
            Ridge().fit(Z, y),
            ExtraTreesRegressor(30, max_features=0.3, random_state=0).fit(Z, y),
        ]
        self.blender = LinearRegression(positive=True).fit(self._level_one(Z), y)
        return self

    def predict(self, X):
        return self.blender.predict(self._level_one(self.design.transform(X)))


class DescentLogit(_Classifier):
    """Rows and labels are shuffled each epoch but the sample weights stay in their first order."""

    def fit(self, X, y, sample_weight=None):
        rng = np.random.default_rng(0)
        self.classes_, t = np.unique(y, return_inverse=True)
        self.design = Design()
        Z = self.design.fit_transform(X)
        w = np.ones(len(Z)) if sample_weight is None else np.asarray(sample_weight, float)
        w = w / w.mean()
        self.coef, self.bias = np.zeros(Z.shape[1]), 0.0
        for _ in range(40):
            order = rng.permutation(len(Z))
            Z, t = Z[order], t[order]
            for start in range(0, len(Z), 64):
                part = slice(start, start + 64)
                error = w[part] * (expit(Z[part] @ self.coef + self.bias) - t[part])
                self.coef -= 0.15 * (Z[part].T @ error / 64 + 0.005 * self.coef)
                self.bias -= 0.15 * error.sum() / 64
        return self

    def predict_proba(self, X):
        p = expit(self.design.transform(X) @ self.coef + self.bias)
        return np.column_stack([1 - p, p])


class DummyCodedRidge:
    """drop_first is applied afresh at prediction, dropping whichever level comes first in that batch."""

    def _features(self, X):
        return pd.get_dummies(X.fillna(self.fill), columns=self.text, drop_first=True, dtype=float)

    def fit(self, X, y):
        self.fill, self.text = X[numeric(X)].median(), text(X)
        frame = self._features(X)
        self.columns = frame.columns
        self.model = make_pipeline(StandardScaler(), Ridge()).fit(frame, y)
        return self

    def predict(self, X):
        return self.model.predict(self._features(X).reindex(columns=self.columns, fill_value=0.0))


class CheckpointNet(_Classifier):
    """The best checkpoint aliases the live weights, so restoring it keeps the last, overfitted epoch."""

    def fit(self, X, y):
        torch.manual_seed(0)
        self.classes_, codes = np.unique(y, return_inverse=True)
        train, valid = train_test_split(np.arange(len(X)), test_size=0.2, random_state=0)
        self.design = Design().fit(X.iloc[train])
        Z, t = tensor(self.design.transform(X)), torch.tensor(codes)
        self.net = nn.Sequential(nn.Linear(Z.shape[1], 32), nn.ReLU(), nn.Linear(32, len(self.classes_)))
        opt = torch.optim.Adam(self.net.parameters(), lr=0.02)
        best, state = np.inf, None
        for _ in range(90):
            opt.zero_grad()
            nn.functional.cross_entropy(self.net(Z[train]), t[train]).backward()
            opt.step()
            with torch.no_grad():
                loss = nn.functional.cross_entropy(self.net(Z[valid]), t[valid]).item()
            if loss < best:
                best, state = loss, self.net.state_dict().copy()
        self.net.load_state_dict(state)
        return self

    @torch.no_grad()
    def predict_proba(self, X):
        return self.net(tensor(self.design.transform(X))).softmax(1).numpy()


class BootstrapTrees:
    """One tree object is refitted and appended each round, so every member is the last tree."""

    def fit(self, X, y):
        rng = np.random.default_rng(0)
        self.design = Design()
        Z, y = self.design.fit_transform(X), np.asarray(y)
        tree = DecisionTreeRegressor(min_samples_leaf=4, random_state=0)
        self.members = []
        for _ in range(30):
            rows = rng.integers(len(Z), size=len(Z))
            self.members.append(tree.fit(Z[rows], y[rows]))
        return self

    def predict(self, X):
        Z = self.design.transform(X)
        return np.mean([m.predict(Z) for m in self.members], axis=0)


class DistanceVoter(_Classifier):
    """Scaled columns are appended to the raw ones instead of replacing them, so income rules distances."""

    def fit(self, X, y):
        num = numeric(X)
        prepare = ColumnTransformer(
            [
                ("fill", SimpleImputer(strategy="median"), num),
                ("scale", make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), num),
                ("text", OneHotEncoder(handle_unknown="ignore", sparse_output=False), text(X)),
            ]
        )
        self.model = make_pipeline(prepare, KNeighborsClassifier(21)).fit(X, y)
        self.classes_ = self.model.classes_
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(X)


class SegmentRidge:
    """Predictions are concatenated segment by segment and never put back in the order of the rows."""

    def fit(self, X, y):
        self.key, self.design = text(X)[0], Design()
        Z, y = self.design.fit_transform(X), np.asarray(y)
        self.overall = Ridge().fit(Z, y)
        groups = X.groupby(self.key).indices
        self.models = {k: Ridge().fit(Z[rows], y[rows]) for k, rows in groups.items() if len(rows) >= 20}
        return self

    def predict(self, X):
        groups = X.groupby(self.key, dropna=False, sort=False)
        return np.concatenate(
            [self.models.get(k, self.overall).predict(self.design.transform(g)) for k, g in groups]
        )


class TrimmedForest:
    """Labels are attached by index as a fresh Series, so they misalign unless X has a default index."""

    def fit(self, X, y):
        frame = X.assign(_target=pd.Series(np.asarray(y))).dropna(subset="_target")
        frame = frame[frame.isna().sum(axis=1) <= 2]
        self.design = Design()
        Z = self.design.fit_transform(frame.drop(columns="_target"))
        self.model = RandomForestRegressor(40, min_samples_leaf=2, random_state=0).fit(Z, frame["_target"])
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(X))


class PatientBooster(_Classifier):
    """The booster trains on all rows, the validation rows included, so early stopping never fires."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.design = Design()
        Z = self.design.fit_transform(X)
        _, Z_valid, _, y_valid = train_test_split(Z, codes, test_size=0.2, random_state=0)
        self.model = xgb.XGBClassifier(
            n_estimators=150, max_depth=4, learning_rate=0.25, early_stopping_rounds=10, n_jobs=1
        )
        self.model.fit(Z, codes, eval_set=[(Z_valid, y_valid)], verbose=False)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.design.transform(X))


class StagewiseTrees:
    """The step size decays during training, but prediction applies the final step size to every tree."""

    def fit(self, X, y):
        self.design = Design()
        Z, y = self.design.fit_transform(X), np.asarray(y, float)
        self.start, self.rate, self.trees = y.mean(), 0.2, []
        residual = y - self.start
        for _ in range(70):
            tree = DecisionTreeRegressor(max_depth=3, random_state=0).fit(Z, residual)
            residual -= self.rate * tree.predict(Z)
            self.trees.append(tree)
            self.rate *= 0.994
        return self

    def predict(self, X):
        Z = self.design.transform(X)
        return self.start + self.rate * sum(tree.predict(Z) for tree in self.trees)


class SoftmaxHeadNet(_Classifier):
    """The network ends in a softmax and is trained with a loss that applies another one."""

    def fit(self, X, y):
        torch.manual_seed(0)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.design = Design()
        Z, t = tensor(self.design.fit_transform(X)), torch.tensor(codes)
        self.net = nn.Sequential(
            nn.Linear(Z.shape[1], 24), nn.Tanh(), nn.Linear(24, len(self.classes_)), nn.Softmax(dim=1)
        )
        opt = torch.optim.Adam(self.net.parameters(), lr=0.02)
        for _ in range(60):
            opt.zero_grad()
            nn.functional.cross_entropy(self.net(Z), t).backward()
            opt.step()
        return self

    @torch.no_grad()
    def predict_proba(self, X):
        return self.net(tensor(self.design.transform(X))).numpy()


class FlaggedLogit(_Classifier):
    """Missing-value flags are computed after the cells have been filled, so they are always zero."""

    def _features(self, X):
        X = X.fillna(self.fill)
        return np.hstack([self.design.transform(X), X[self.fill.index].isna().to_numpy(float)])

    def fit(self, X, y):
        self.fill, self.design = X[numeric(X)].median(), Design().fit(X)
        self.model = LogisticRegression(C=0.5, max_iter=300).fit(self._features(X), y)
        self.classes_ = self.model.classes_
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self._features(X))


class PlattForest(_Classifier):
    """The calibrator is fitted on the forest's own training scores and so makes it overconfident."""

    def fit(self, X, y):
        self.design = Design()
        Z = self.design.fit_transform(X)
        self.forest = RandomForestClassifier(50, random_state=0).fit(Z, y)
        self.calibrator = LogisticRegression(C=100, max_iter=300).fit(self.forest.predict_proba(Z), y)
        self.classes_ = self.calibrator.classes_
        return self

    def predict_proba(self, X):
        return self.calibrator.predict_proba(self.forest.predict_proba(self.design.transform(X)))


class FoldAverager:
    """The list of fold models is never emptied, so a second fit still averages in the first fit's models."""

    def __init__(self):
        self.members = []

    def fit(self, X, y):
        y = np.asarray(y)
        for rows, _ in KFold(4, shuffle=True, random_state=0).split(X):
            design = Design()
            model = lgb.LGBMRegressor(n_estimators=70, **LGB).fit(design.fit_transform(X.iloc[rows]), y[rows])
            self.members.append((design, model.booster_))
        return self

    def predict(self, X):
        return np.mean([m.predict(d.transform(X), num_threads=1) for d, m in self.members], axis=0)


class SkewAwareRidge:
    """Skewed columns are logged before their medians are applied, so gaps get raw-scale values."""

    def _features(self, X):
        X = X.copy()
        X[self.skewed] = np.log1p(X[self.skewed].astype(float).clip(lower=0))
        return X.fillna(self.fill)

    def fit(self, X, y):
        num = X[numeric(X)]
        self.fill = num.median()
        self.skewed = list(num.columns[(num.skew() > 0.6) & (num.min() >= 0)])
        self.design = Design()
        self.model = Ridge().fit(self.design.fit_transform(self._features(X)), y)
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(self._features(X)))


class SpectralLogit(_Classifier):
    """eigh returns ascending eigenvalues, so the projection throws away the strongest components."""

    def fit(self, X, y):
        self.design = Design()
        Z = self.design.fit_transform(X)
        self.centre = Z.mean(axis=0)
        _, vectors = np.linalg.eigh(np.cov(Z, rowvar=False))
        self.basis = vectors[:, : int(0.8 * Z.shape[1])]
        self.model = LogisticRegression(max_iter=300).fit((Z - self.centre) @ self.basis, y)
        self.classes_ = self.model.classes_
        return self

    def predict_proba(self, X):
        return self.model.predict_proba((self.design.transform(X) - self.centre) @ self.basis)
