"""Gets the rows' weights to every step of a model, by keyword prefixes or by scikit-learn's metadata routing.

A step that missed them would learn from rows that are meant to count for nothing. So a model takes weights
only if all its steps do.
"""

from __future__ import annotations

import importlib
import sys
import traceback
from typing import Any

from instar.adapters.tabular.loading import accepts, settings_of
from instar.adapters.tabular.pipelines import fitted_steps

WEIGHTS = "sample_weight"


def routing_is_on() -> bool:
    sklearn = sys.modules.get("sklearn")
    return bool(sklearn and sklearn.get_config().get("enable_metadata_routing"))


def request_weights(estimator: Any) -> str | None:
    """Has the estimator request weights, unless the user decided that. Returns the keyword that it wants."""
    if not hasattr(estimator, "set_fit_request"):
        return None
    # The base class's method gives the estimator's own requests, without those of the estimators in it.
    own_routing = importlib.import_module("sklearn.base").BaseEstimator.get_metadata_routing(estimator)
    request = own_routing.fit.requests.get(WEIGHTS, False)
    if request is None:
        estimator.set_fit_request(sample_weight=True)
    if request is None or request is True:
        return WEIGHTS
    return request if isinstance(request, str) and request.isidentifier() else None


def receives_weights(step: Any, keywords: set[str]) -> bool:
    try:
        routing = importlib.import_module("sklearn.utils.metadata_routing").get_routing_for_object(step)
    except NotImplementedError:  # AdaBoost, for one, has no routing.
        return False
    return hasattr(routing, "consumes") and bool(routing.consumes("fit", keywords))


def routed_keywords(model: Any, steps: list[Any]) -> list[str]:
    estimators = [each for each in settings_of(model).values() if not isinstance(each, type)]
    keywords = {keyword for keyword in map(request_weights, estimators) if keyword}
    if steps[0] is model:
        return [WEIGHTS]
    return sorted(keywords) if all(receives_weights(step, keywords) for step in steps) else []


def prepare_for_weights(model: Any) -> list[str]:
    """Readies an unfitted model, and returns the keywords under which its `fit` takes weights, if any."""
    steps = fitted_steps(model)
    if not all(accepts(step.estimator.fit, WEIGHTS) for step in steps):
        return []
    if routing_is_on():
        return routed_keywords(model, [step.estimator for step in steps])
    return [step.prefix + WEIGHTS for step in steps]


def is_routing_refusal(error: Exception) -> bool:
    """Whether routing itself would not pass the weights on, which is no fault of the model."""
    return traceback.extract_tb(error.__traceback__)[-1].filename.endswith("_metadata_requests.py")
