from client import make_net
from flwr.app import ArrayRecord
from flwr.serverapp import ServerApp
from flwr.serverapp.strategy import FedAvg

app = ServerApp()


@app.main()
def main(grid, context):
    FedAvg().start(grid=grid, initial_arrays=ArrayRecord(make_net().state_dict()), num_rounds=2)
