"""Trains a model again with some candidates' answers spoiled, to see what their validation decides."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from instar.adapters.tabular.candidate_log import CandidateLog, Settings, agreement, as_columns
from instar.adapters.tabular.forms import copy_of, np
from instar.adapters.tabular.replies import Answer, Declined
from instar.adapters.tabular.run import Run
from instar.adapters.tabular.watching import Watcher

MOST_MEMBERS = 4


@dataclass
class Training:
    log: CandidateLog
    answers: Any  # Probabilities, if the model has them.


def train(run: Run, spoils: Callable[[Settings], bool]) -> tuple[Any, Training]:
    model, log = run.new_model(), CandidateLog(spoils)
    watcher = Watcher(model, log)
    with watcher.watching(is_serving=False):
        run.fit(model)
    with watcher.watching(is_serving=True):
        answers = getattr(model, "predict_proba", model.predict)(copy_of(run.test_rows()))
    return model, Training(log, as_columns(answers))


def is_same(one: Training, other: Training) -> bool:
    return bool(np.array_equal(one.answers, other.answers, equal_nan=True))


def spoil_search(run: Run, plain: Training, winner: Settings) -> dict[str, Any]:
    """The numbers that src/tabular/relations/training/validation_matters.c names."""
    rivals, tried = plain.log.rivals(), plain.log.candidates
    likeness = {each: agreement(tried[winner].answers[0], tried[each].answers[0]) for each in rivals}
    rival = max((each for each in rivals if each != winner), key=likeness.__getitem__)
    _, without_winner = train(run, winner.__eq__)
    stays = without_winner.log.kept() == [winner]
    rival_wins = stays and train(run, rival.__eq__)[1].log.kept() == [rival]
    is_overruled = False
    if stays and not rival_wins and winner in (rivals[0], rivals[-1]):
        for_winner, for_rival = (train(run, each.__ne__)[1] for each in (winner, rival))
        is_noticed = for_winner.log.remembered_settings() != for_rival.log.remembered_settings()
        is_overruled = is_noticed and is_same(for_winner, for_rival) and is_same(plain, for_rival)
    return {"spoiled search": [stays, rival_wins, is_overruled, likeness[rival]]}


def spoil_blend(run: Run, plain: Training, members: list[Settings]) -> dict[str, Any]:
    """For each member, how far the blend then moves towards it, and how straight."""
    moves = []
    for member in members:
        own = [each[:, -1] for each in plain.log.served_by(member) if len(each) == len(plain.answers)]
        if not own:
            raise Declined("its members answer otherwise than it does")
        way = np.mean(own, axis=0) - plain.answers[:, -1]
        move = train(run, member.__eq__)[1].answers[:, -1] - plain.answers[:, -1]
        moves.append([move @ way / (way @ way + 1e-300), agreement(way[:, None], move[:, None])])
    return {"spoiled blend": moves}


def spoiling_candidates(run: Run) -> Answer:
    model, plain = train(run, lambda _: False)
    rivals, kept = plain.log.rivals(), plain.log.kept()
    answer = Answer(model.predict(copy_of(run.test_rows())))
    if len(kept) == 1:
        answer.extras = spoil_search(run, plain, kept[0])
    elif kept and kept == rivals and len(kept) <= MOST_MEMBERS:
        answer.extras = spoil_blend(run, plain, kept)
    else:
        raise Declined("it keeps neither one of its candidates nor a few that are all of them")
    return answer
