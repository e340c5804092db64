"""As Flower's PyTorch template is: with no seed, shuffled batches and dropout."""

import torch
from flwr.app import ArrayRecord, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp
from torch import nn

app = ClientApp()


def make_net():
    return nn.Sequential(nn.Linear(6, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(0.1), nn.Linear(8, 2))


@app.train()
def train(message, context):
    part = context.node_config["partition-id"]
    x = torch.randn(32 + 16 * part, 6, generator=torch.Generator().manual_seed(part))
    net = make_net()
    received = message.content["arrays"].to_torch_state_dict()
    net.load_state_dict(received)
    rate = 0 if context.run_config["fault"] == "never_steps" else 0.1
    for rows in torch.randperm(len(x)).split(16):
        net.zero_grad()
        nn.functional.cross_entropy(net(x[rows]), (x[rows, 0] > 0).long()).backward()
        for weights in net.parameters():
            weights.data -= rate * weights.grad
    content = {"arrays": ArrayRecord(net.state_dict()), "metrics": MetricRecord({"num-examples": len(x)})}
    return Message(RecordDict(content), reply_to=message)
