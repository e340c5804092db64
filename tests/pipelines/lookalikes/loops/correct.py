"""Thirty correct models that come near to well-known bug patterns."""

import copy
import heapq
import io
from dataclasses import dataclass

import numpy as np
import torch
import xgboost as xgb
from scipy import sparse
from scipy.special import softmax
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge, SGDRegressor
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import ThreadpoolController
from torch import nn
from torch.nn import functional as F

torch.set_num_threads(1)
ThreadpoolController().limit(limits=1)
torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()  # Do the lazy imports before any fit.


def split(n):
    order = np.random.default_rng(0).permutation(n)
    cut = max(1, n // 5)
    return order[cut:], order[:cut]


def mse(a, b):
    return float(np.mean((a - b) ** 2))


def with_bias(Z):
    return np.column_stack([Z, np.ones(len(Z))])


def tensor(a):
    return torch.tensor(a, dtype=torch.float64)


def mlp(n_in, n_out, *middle):
    return nn.Sequential(nn.Linear(n_in, 16), nn.Tanh(), *middle, nn.Linear(16, n_out)).double()


def step(optimizer, loss):
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


class _Scaled:
    def _fit_scale(self, X):
        self.columns_ = list(X.columns)
        A = X.to_numpy(dtype=float)
        self.mean_ = A.mean(axis=0)
        self.scale_ = np.where(np.ptp(A, axis=0) > 0, A.std(axis=0), 1.0)
        return self._scale(X)

    def _scale(self, X):
        return (X[self.columns_].to_numpy(dtype=float) - self.mean_) / self.scale_


class _Regressor(_Scaled):
    def _prepare(self, X, y):
        y = np.asarray(y, dtype=float)
        self.y_mean_, self.y_scale_ = y.mean(), y.std() or 1.0
        return self._fit_scale(X), (y - self.y_mean_) / self.y_scale_

    def _raw(self, Z):
        return with_bias(Z) @ self.coef_

    def predict(self, X):
        return self._raw(self._scale(X)) * self.y_scale_ + self.y_mean_


class _Classifier(_Scaled):
    def _prepare(self, X, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        return self._fit_scale(X), codes

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class _NetClassifier(_Classifier):
    def _tensors(self, X, y):
        Z, codes = self._prepare(X, y)
        return tensor(Z), torch.tensor(codes)

    def fit(self, X, y):
        Z, t = self._tensors(X, y)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net_ = self._train(Z, t, len(self.classes_)).eval()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self._scale(X))).softmax(dim=1).numpy()


# ---- (a) best so far


class _Stopper:
    def __init__(self, patience):
        self.patience, self.waited = patience, 0
        self.best_loss, self.best_state, self.model = np.inf, None, None

    def should_stop(self, loss, model):
        if loss < self.best_loss:
            self.best_loss, self.waited = loss, 0
            self.model = model
            self.best_state = model.state_dict()
            for key in self.best_state:
                self.best_state[key] = self.best_state[key].clone()
        else:
            self.waited += 1
        return self.waited >= self.patience

    def restore(self):
        self.model.load_state_dict(self.best_state)
        return self.model


class StopperNet(_NetClassifier):
    """An early-stopping helper holds the live network and clones its state entry by entry."""

    def _train(self, Z, t, k):
        tr, va = split(len(t))
        net, stopper = mlp(Z.shape[1], k), _Stopper(6)
        opt = torch.optim.Adam(net.parameters(), lr=0.08)
        for _ in range(50):
            step(opt, F.cross_entropy(net(Z[tr]), t[tr]))
            with torch.no_grad():
                loss = F.cross_entropy(net(Z[va]), t[va]).item()
            if stopper.should_stop(loss, net):
                break
        return stopper.restore()


class CheckpointNet(_NetClassifier):
    """The best state_dict is taken uncopied and serialised at once."""

    def _train(self, Z, t, k):
        tr, va = split(len(t))
        net = mlp(Z.shape[1], k)
        opt = torch.optim.Adam(net.parameters(), lr=0.1)
        best_loss = np.inf
        for epoch in range(30):
            step(opt, F.cross_entropy(net(Z[tr]), t[tr]))
            with torch.no_grad():
                loss = F.cross_entropy(net(Z[va]), t[va]).item()
            if loss < best_loss:
                best_loss = loss
                best_checkpoint = {"epoch": epoch, "model": net.state_dict()}
                saved = io.BytesIO()
                torch.save(best_checkpoint, saved)
        saved.seek(0)
        net.load_state_dict(torch.load(saved, weights_only=True)["model"])
        return net


class EmaNet(_NetClassifier):
    """A moving average of the weights is written into a reused best network whenever it improves."""

    def _train(self, Z, t, k):
        tr, va = split(len(t))
        net = mlp(Z.shape[1], k)
        ema, best_net, best_loss = copy.deepcopy(net), copy.deepcopy(net), np.inf
        opt = torch.optim.Adam(net.parameters(), lr=0.1)
        for _ in range(40):
            step(opt, F.cross_entropy(net(Z[tr]), t[tr]))
            with torch.no_grad():
                for average, live in zip(ema.parameters(), net.parameters()):
                    average.lerp_(live, 0.3)
                loss = F.cross_entropy(ema(Z[va]), t[va]).item()
            if loss < best_loss:
                best_loss, best_state = loss, ema.state_dict()
                best_net.load_state_dict(best_state)
        return best_net


class RestartNet(_NetClassifier):
    """The best of three fresh networks is kept by reference and then fine-tuned on all rows."""

    def _train(self, Z, t, k):
        tr, va = split(len(t))
        best_net, best_loss = None, np.inf
        for _ in range(3):
            net = mlp(Z.shape[1], k)
            opt = torch.optim.Adam(net.parameters(), lr=0.05)
            for _ in range(15):
                step(opt, F.cross_entropy(net(Z[tr]), t[tr]))
            with torch.no_grad():
                loss = F.cross_entropy(net(Z[va]), t[va]).item()
            if loss < best_loss:
                best_net, best_loss = net, loss
        opt = torch.optim.SGD(best_net.parameters(), lr=0.1)
        for _ in range(10):
            step(opt, F.cross_entropy(best_net(Z), t))
        return best_net


class HillClimber(_Regressor):
    """The best weights alias the working vector, and each rejected in-place move is undone."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        A, rng = with_bias(Z), np.random.default_rng(0)
        w = np.zeros(A.shape[1])
        best_w, best_loss = w, mse(A @ w, t)
        for _ in range(600):
            j = rng.integers(len(w))
            old = w[j]
            w[j] += rng.normal(scale=0.2)
            loss = mse(A @ w, t)
            if loss < best_loss:
                best_w, best_loss = w, loss
            else:
                w[j] = old
        self.coef_ = best_w
        return self


class Annealer(_Regressor):
    """Annealing edits each proposal in place before it can become the current or best state."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        A, rng = with_bias(Z), np.random.default_rng(0)
        best = current = np.zeros(A.shape[1])
        best_loss = current_loss = mse(A @ current, t)
        for heat in np.geomspace(0.1, 0.001, 900):
            proposal = current.copy()
            proposal[rng.integers(len(proposal))] += rng.normal(scale=0.15)
            loss = mse(A @ proposal, t)
            if loss < current_loss + heat * rng.exponential():
                current, current_loss = proposal, loss
            if current_loss < best_loss:
                best, best_loss = current, current_loss
        self.coef_ = best
        return self


class CoordinateLasso(_Regressor):
    """A warm-started lasso path copies the weights at the start of each penalty, not when keeping them."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        tr, va = split(len(t))
        A, V = with_bias(Z[tr]), with_bias(Z[va])
        w, best_loss = np.zeros(A.shape[1]), np.inf
        norms = np.maximum((A**2).mean(axis=0), 1e-12)
        for alpha in np.geomspace(0.5, 0.001, 12):
            w = w.copy()
            for _ in range(8):
                for j in range(len(w)):
                    rho = A[:, j] @ (t[tr] - A @ w) / len(tr) + norms[j] * w[j]
                    penalty = alpha if j < Z.shape[1] else 0.0
                    w[j] = np.sign(rho) * max(abs(rho) - penalty, 0.0) / norms[j]
            loss = mse(V @ w, t[va])
            if loss < best_loss:
                best_loss, self.coef_ = loss, w
        return self


class DifferentialEvolution(_Regressor):
    """The best vector is a view of a population row, which only a better vector can overwrite."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        A, rng = with_bias(Z), np.random.default_rng(0)
        population = rng.normal(scale=0.5, size=(16, A.shape[1]))
        losses = np.array([mse(A @ w, t) for w in population])
        best, best_loss = population[losses.argmin()], losses.min()
        for _ in range(40):
            for i in range(len(population)):
                a, b = population[rng.choice(len(population), 2, replace=False)]
                trial = np.where(rng.random(len(a)) < 0.8, best + 0.7 * (a - b), population[i])
                loss = mse(A @ trial, t)
                if loss < losses[i]:
                    population[i], losses[i] = trial, loss
                    if loss < best_loss:
                        best, best_loss = population[i], loss
        self.coef_ = best
        return self


class SwappingLineSearch(_Regressor):
    """Backtracking line search swaps a best buffer and a scratch buffer in place of copying."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        A = with_bias(Z)
        best_w, trial = np.zeros(A.shape[1]), np.zeros(A.shape[1])
        best_loss = mse(A @ best_w, t)
        for _ in range(20):
            gradient = 2 * A.T @ (A @ best_w - t) / len(t)
            for rate in 3.0 * 0.5 ** np.arange(12):
                np.subtract(best_w, rate * gradient, out=trial)
                loss = mse(A @ trial, t)
                if loss < best_loss:
                    best_w, trial, best_loss = trial, best_w, loss
                    break
        self.coef_ = best_w
        return self


class PocketPerceptron(_Classifier):
    """The pocket is a shallow list copy, whose rows the updates replace and never edit."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        A, rng = with_bias(Z), np.random.default_rng(0)
        rows = [np.zeros(A.shape[1]) for _ in self.classes_]
        best_accuracy = -1.0
        for _ in range(300):
            guess = (A @ np.array(rows).T).argmax(axis=1)
            accuracy = np.mean(guess == t)
            if accuracy > best_accuracy:
                best_accuracy, best_rows = accuracy, list(rows)
            if accuracy == 1:
                break
            i = rng.choice(np.flatnonzero(guess != t))
            rows[t[i]] = rows[t[i]] + 0.3 * A[i]
            rows[guess[i]] = rows[guess[i]] - 0.3 * A[i]
        self.coef_ = np.array(best_rows)
        return self

    def predict_proba(self, X):
        return softmax(with_bias(self._scale(X)) @ self.coef_.T, axis=1)


class SplitTree(_Regressor):
    """The best split record of each node is later given its children."""

    def _grow(self, Z, t, depth):
        best, best_error = {"value": t.mean()}, t.var() * len(t)
        if depth == 0:
            return best
        for j in range(Z.shape[1]):
            for cut in np.quantile(Z[:, j], [0.2, 0.35, 0.5, 0.65, 0.8]):
                left = Z[:, j] <= cut
                if min(left.sum(), (~left).sum()) < 4:
                    continue
                error = t[left].var() * left.sum() + t[~left].var() * (~left).sum()
                node = {"column": j, "cut": cut, "mask": left}
                if error < best_error:
                    best, best_error = node, error
        if "mask" in best:
            left = best.pop("mask")
            best["left"] = self._grow(Z[left], t[left], depth - 1)
            best["right"] = self._grow(Z[~left], t[~left], depth - 1)
        return best

    def fit(self, X, y):
        self.root_ = self._grow(*self._prepare(X, y), 4)
        return self

    def _raw(self, Z):
        out = np.empty(len(Z))
        for i, row in enumerate(Z):
            node = self.root_
            while "value" not in node:
                node = node["left" if row[node["column"]] <= node["cut"] else "right"]
            out[i] = node["value"]
        return out


class SearchThenRefit(_Regressor):
    """One ridge object is reused in a search, then given the best penalty and refitted on all rows."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        tr, va = split(len(t))
        model, best_loss = Ridge(), np.inf
        for alpha in (0.01, 1.0, 10.0, 100.0, 1000.0):
            loss = mse(model.set_params(alpha=alpha).fit(Z[tr], t[tr]).predict(Z[va]), t[va])
            if loss < best_loss:
                best_loss, best_model, best_params = loss, model, model.get_params()
        self.model_ = best_model.set_params(**best_params).fit(Z, t)
        return self

    def _raw(self, Z):
        return self.model_.predict(Z)


@dataclass
class _Record:
    loss: float
    weights: np.ndarray
    history: list
    rng: np.random.Generator


class LoggedDescent(_Regressor):
    """The best record owns its weights but shares the growing log and the random generator."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        A, rng, history = with_bias(Z), np.random.default_rng(0), []
        tr, va = split(len(t))
        w = np.zeros(A.shape[1])
        self.best_ = _Record(np.inf, w.copy(), history, rng)
        for _ in range(120):
            batch = rng.choice(tr, 24)
            w -= 0.1 * A[batch].T @ (A[batch] @ w - t[batch]) / len(batch)
            loss = mse(A[va] @ w, t[va])
            history.append(loss)
            if loss < self.best_.loss:
                self.best_ = _Record(loss, w.copy(), history, rng)
        self.coef_ = self.best_.weights
        return self


class TopSnapshots(_Regressor):
    """A heap keeps the five best iterates uncopied, as each step rebinds them, and averages them."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        A, rng = with_bias(Z), np.random.default_rng(0)
        tr, va = split(len(t))
        w, best = np.zeros(A.shape[1]), []
        for i in range(120):
            batch = rng.choice(tr, 24)
            w = w - 0.1 * A[batch].T @ (A[batch] @ w - t[batch]) / len(batch)
            w[:-1] *= 0.999
            score = -mse(A[va] @ w, t[va])
            if len(best) < 5:
                heapq.heappush(best, (score, i, w))
            elif score > best[0][0]:
                heapq.heapreplace(best, (score, i, w))
        self.coef_ = np.mean([weights for _, _, weights in best], axis=0)
        return self


class TruncatedBooster(_Regressor):
    """The best model is the growing booster itself, served only up to its best round."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        tr, va = split(len(t))
        model = GradientBoostingRegressor(learning_rate=0.5, warm_start=True, random_state=0)
        best_loss = np.inf
        for rounds in range(4, 41, 4):
            model.set_params(n_estimators=rounds).fit(Z[tr], t[tr])
            loss = mse(model.predict(Z[va]), t[va])
            if loss < best_loss:
                best_loss, self.best_model_, self.best_rounds_ = loss, model, rounds
        return self

    def _raw(self, Z):
        return list(self.best_model_.staged_predict(Z))[self.best_rounds_ - 1]


class RollbackDescent(_Regressor):
    """A bold-driver descent aliases the best weights and steps on a copy, rolling back when worse."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        A, rate = with_bias(Z), 0.3
        best_params = {"w": np.zeros(A.shape[1])}
        best_loss = mse(A @ best_params["w"], t)
        for _ in range(40):
            params = copy.deepcopy(best_params)
            params["w"] -= rate * A.T @ (A @ params["w"] - t) / len(t)
            loss = mse(A @ params["w"], t)
            if loss < best_loss:
                best_params, best_loss, rate = params, loss, rate * 1.5
            else:
                rate /= 2
        best_params["w"][np.abs(best_params["w"]) < 0.02] = 0.0  # Prune negligible terms for serving.
        self.coef_ = best_params["w"]
        return self


# ---- (b) eval mode


class ModeRestoringNet(_NetClassifier):
    """Validation switches to eval mode and restores whichever mode it found."""

    def _validate(self, net, Z, t):
        was_training = net.training
        net.eval()
        try:
            with torch.no_grad():
                return F.cross_entropy(net(Z), t).item()
        finally:
            net.train(was_training)

    def _train(self, Z, t, k):
        tr, va = split(len(t))
        net = mlp(Z.shape[1], k, nn.Dropout(0.2))
        opt = torch.optim.Adam(net.parameters(), lr=0.04)
        schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(opt, patience=4)
        for _ in range(35):
            step(opt, F.cross_entropy(net(Z[tr]), t[tr]))
            schedule.step(self._validate(net, Z[va], t[va]))
        return net


class ModelessNet(_NetClassifier):
    """The network stays in eval mode after validation, but none of its layers depends on the mode."""

    def _train(self, Z, t, k):
        tr, va = split(len(t))
        net = mlp(Z.shape[1], k, nn.LayerNorm(16), nn.Dropout(0.0))
        opt, self.history_ = torch.optim.Adam(net.parameters(), lr=0.03), []
        for _ in range(30):
            step(opt, F.cross_entropy(net(Z[tr]), t[tr]))
            net.eval()
            with torch.no_grad():
                self.history_.append(F.cross_entropy(net(Z[va]), t[va]).item())
        return net


class FrozenNormNet(_NetClassifier):
    """Batch normalisation is deliberately frozen for the last epochs, while dropout stays on."""

    def _train(self, Z, t, k):
        tr, va = split(len(t))
        norm = nn.BatchNorm1d(16, momentum=0.3)
        net = mlp(Z.shape[1], k, norm, nn.Dropout(0.1))
        opt, self.history_ = torch.optim.Adam(net.parameters(), lr=0.03), []
        for epoch in range(30):
            net.train()
            if epoch >= 20:
                norm.eval()
            step(opt, F.cross_entropy(net(Z[tr]), t[tr]))
            net.eval()
            with torch.no_grad():
                self.history_.append(F.cross_entropy(net(Z[va]), t[va]).item())
        return net


class AdversarialNet(_NetClassifier):
    """Input gradients are taken in eval mode, and the weights are then updated in train mode."""

    def _train(self, Z, t, k):
        net = mlp(Z.shape[1], k, nn.Dropout(0.2))
        opt = torch.optim.Adam(net.parameters(), lr=0.04)
        for _ in range(30):
            net.eval()
            probe = Z.clone().requires_grad_()
            F.cross_entropy(net(probe), t).backward()
            net.train()
            step(opt, F.cross_entropy(net(Z + 0.05 * probe.grad.sign()), t))
        return net


class TemperatureNet(_NetClassifier):
    """After training, an output temperature is fitted through the network held in eval mode."""

    def _train(self, Z, t, k):
        tr, va = split(len(t))
        net = mlp(Z.shape[1], k, nn.Dropout(0.2))
        opt = torch.optim.Adam(net.parameters(), lr=0.04)
        for _ in range(30):
            step(opt, F.cross_entropy(net(Z[tr]), t[tr]))
        net.eval()
        log_heat = torch.zeros((), dtype=torch.float64, requires_grad=True)
        opt = torch.optim.Adam([log_heat], lr=0.03)
        for _ in range(15):
            step(opt, F.cross_entropy(net(Z[va]) / log_heat.exp(), t[va]))
        with torch.no_grad():
            net[-1].weight /= log_heat.exp()
            net[-1].bias /= log_heat.exp()
        return net


# ---- (c) logits


class _Mixture(nn.Module):
    def __init__(self, n_in, k):
        super().__init__()
        self.gate = nn.Linear(n_in, 2)
        self.experts = nn.ModuleList(nn.Linear(n_in, k) for _ in range(2))

    def forward(self, x):
        probs = torch.stack([expert(x).softmax(dim=1) for expert in self.experts], dim=1)
        return (self.gate(x).softmax(dim=1).unsqueeze(2) * probs).sum(dim=1).clamp_min(1e-12).log()


class MixtureNet(_NetClassifier):
    """The logarithm of a mixture of softmaxes is a valid set of logits for cross-entropy."""

    def _train(self, Z, t, k):
        net = _Mixture(Z.shape[1], k).double()
        opt = torch.optim.Adam(net.parameters(), lr=0.1)
        for _ in range(35):
            step(opt, F.cross_entropy(net(Z), t))
        return net


class DistilledNet(_NetClassifier):
    """A teacher's softmax goes to cross-entropy as the target, and the student gives logits."""

    def _train(self, Z, t, k):
        teacher, student = mlp(Z.shape[1], k), nn.Linear(Z.shape[1], k).double()
        opt = torch.optim.Adam(teacher.parameters(), lr=0.05)
        for _ in range(25):
            step(opt, F.cross_entropy(teacher(Z), t))
        soft = teacher(Z).softmax(dim=1).detach()
        opt = torch.optim.Adam(student.parameters(), lr=0.1)
        for _ in range(30):
            step(opt, F.cross_entropy(student(Z), soft))
        return student


class _Gated(nn.Module):
    def __init__(self, n_in, k):
        super().__init__()
        self.value, self.gate = nn.Linear(n_in, k), nn.Linear(n_in, k)

    def forward(self, x):
        return self.value(x) * torch.sigmoid(self.gate(x))


class GatedFocalNet(_NetClassifier):
    """Sigmoids gate the logits and weight a one-vs-rest focal loss, which itself is given logits."""

    def _train(self, Z, t, k):
        net, target = _Gated(Z.shape[1], k).double(), F.one_hot(t, k).double()
        opt = torch.optim.Adam(net.parameters(), lr=0.1)
        for _ in range(40):
            logits = net(Z)
            weight = (target - torch.sigmoid(logits)).abs().detach()
            step(opt, F.binary_cross_entropy_with_logits(logits, target, weight=weight))
        return net

    def predict_proba(self, X):
        with torch.no_grad():
            return F.logsigmoid(self.net_(tensor(self._scale(X)))).softmax(dim=1).numpy()


# ---- (d) priors


class FixedPriorBayes(_Classifier):
    """Naive Bayes with fixed equal priors, whatever the class frequencies are."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        k = len(self.classes_)
        self.model_ = GaussianNB(priors=np.full(k, 1 / k)).fit(Z, t)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._scale(X))


class CostSensitiveBayes(_Classifier):
    """Naive Bayes whose priors are tilted by a cost of missing a class that grows with its rarity."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        frequency = np.bincount(t) / len(t)
        self.costs_ = frequency**-1.5
        tilted = frequency * self.costs_
        self.model_ = GaussianNB(priors=tilted / tilted.sum()).fit(Z, t)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._scale(X))


class MinorityPositiveBayes(_Classifier):
    """Classes are coded by falling frequency, so the minority is positive, and mapped back on output."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        counts = np.bincount(t)
        order = np.argsort(-counts, kind="stable")
        self.rank_ = np.argsort(order)
        self.priors_ = counts[order] / len(t)
        self.model_ = GaussianNB(priors=self.priors_).fit(Z, self.rank_[t])
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._scale(X))[:, self.rank_]


class ResampledLogistic(_Classifier):
    """Logistic regression on an oversampled balanced table, corrected back to the true priors."""

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        counts = np.bincount(t)
        rows = np.concatenate([np.resize(np.flatnonzero(t == c), counts.max()) for c in range(len(counts))])
        self.priors_ = counts / len(t)
        self.model_ = LogisticRegression().fit(Z[rows], t[rows])
        return self

    def predict_proba(self, X):
        p = self.model_.predict_proba(self._scale(X)) * self.priors_
        return p / p.sum(axis=1, keepdims=True)


# ---- (e) sparse and dense, (f) second fit


class SparseBooster:
    """XGBoost is trained on CSR and served dense with zeros marked missing, which means the same."""

    def fit(self, X, y):
        self.columns_ = list(X.columns)
        matrix = sparse.csr_matrix(X.to_numpy(dtype=np.float32))
        data = xgb.DMatrix(matrix, label=np.asarray(y, dtype=float), nthread=1)
        self.booster_ = xgb.train({"max_depth": 3, "nthread": 1, "seed": 0}, data, 30)
        return self

    def predict(self, X):
        dense = X[self.columns_].to_numpy(dtype=np.float32)
        return self.booster_.predict(xgb.DMatrix(dense, missing=0.0, nthread=1))


class CountingRefitter(_Regressor):
    """A fit counter and a log outlive each fit, while the incremental learner starts afresh."""

    def __init__(self):
        self.template = SGDRegressor(warm_start=True, random_state=0)
        self.n_fits, self.log = 0, []

    def fit(self, X, y):
        Z, t = self._prepare(X, y)
        self.model_ = copy.deepcopy(self.template)
        for _ in range(10):
            self.model_.partial_fit(Z, t)
        self.n_fits += 1
        self.log.append({"rows": len(t), "loss": mse(self.model_.predict(Z), t)})
        return self

    def _raw(self, Z):
        return self.model_.predict(Z)
