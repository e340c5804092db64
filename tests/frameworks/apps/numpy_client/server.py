import client
from flwr.server import ServerApp, ServerAppComponents, ServerConfig
from flwr.server.strategy import FedAvg


class LastReplyWins(FedAvg):
    def aggregate_fit(self, server_round, results, failures):
        return super().aggregate_fit(server_round, results[-1:], failures)


def evaluate(server_round, parameters, config):
    client.weights[:] = parameters[0]


def server_fn(context):
    fault = context.run_config["fault"]
    strategy = (LastReplyWins if fault == "last_reply_wins" else FedAvg)(
        evaluate_fn=evaluate, min_available_clients=50 if fault == "waits" else 2
    )
    return ServerAppComponents(strategy=strategy, config=ServerConfig(num_rounds=100))


app = ServerApp(server_fn=server_fn)
