"""Users' strategies, of both of Flower's kinds."""

from flwr.server import strategy as legacy
from flwr.serverapp.strategy import DifferentialPrivacyClientSideFixedClipping, FedAvg, FedMedian


class Faulty(FedAvg):
    """Drops the last reply, and never reads `momentum`."""

    def __init__(self, momentum=0.0):
        super().__init__()

    def aggregate_train(self, server_round, replies):
        return super().aggregate_train(server_round, replies[:-1] or replies)


class LegacyMean(legacy.FedAvg):
    def aggregate_evaluate(self, server_round, results, failures):
        assert not failures and all(0 <= result.metrics["accuracy"] <= 1 for _, result in results)
        return super().aggregate_evaluate(server_round, results, failures)


class Crashing(FedAvg):
    def aggregate_train(self, server_round, replies):
        raise KeyError("no such layer")


class SkipsSecondRound(FedAvg):
    def configure_train(self, server_round, *arguments):
        return [] if server_round == 2 else super().configure_train(server_round, *arguments)


class LegacyChoosesNobody(legacy.FedAvg):
    def configure_fit(self, server_round, parameters, client_manager):
        return []


def make_median():
    return FedMedian()


class NoStrategy:
    pass


def clips_on_clients():
    return DifferentialPrivacyClientSideFixedClipping(FedAvg(fraction_evaluate=0), 0, 0.05, 5)


def legacy_clips_on_clients():
    return legacy.DifferentialPrivacyClientSideFixedClipping(legacy.FedAvg(fraction_evaluate=0), 0, 0.05, 5)
