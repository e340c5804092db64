"""Carries messages to the clients and replies back, with the change that Instar asked for."""

from __future__ import annotations

import copy
from collections import Counter
from typing import Any

from flwr.app import Context, Error, Message, RecordDict
from flwr.common.constant import ErrorCode

from instar.adapters.flower_app.arrays import model_arrays, perturb, replace_model
from instar.adapters.flower_app.client_process import Answer, ClientProcess
from instar.adapters.flower_app.trace import Trace, metrics_of

RUN_ID = 1
NODE_ID_STEP = 1_000_003  # Flower's ids are large, and have nothing to do with partitions.


class Courier:
    """`plan` is an app_run of src/federated/app/run.h. As there, nodes are numbered from 1."""

    def __init__(self, plan: dict[str, Any], run_config: dict[str, Any], clients: ClientProcess) -> None:
        self.plan, self.clients = plan, clients
        self.trace = Trace()
        self.contexts = {
            node: Context(
                run_id=RUN_ID,
                node_id=node * NODE_ID_STEP,
                node_config={"partition-id": node - 1, "num-partitions": plan["n_nodes"]},
                state=RecordDict(),
                run_config=dict(run_config),
            )
            for node in range(1, plan["n_nodes"] + 1)
        }
        self.round = 0
        self.trained: set[int] = set()  # The nodes of this round.
        self.last_sent: tuple[str, object] = ("", None)  # The group and model of the last train message.
        self.first_model: list[Any] = []
        self.n_answered: Counter[tuple[int, str]] = Counter()

    @property
    def has_seen_enough(self) -> bool:
        return bool(self.round > self.plan["n_rounds"])

    def is_due(self, action: str, node: int = 0) -> bool:
        plan = self.plan
        return bool(plan["action"] == action and plan["round"] == self.round and plan["node"] in (0, node))

    def count_round(self, message: Any, node: int, opens_batch: bool) -> None:
        """A server may send a round's messages together, or one by one, and need not label them."""
        group, model = message.metadata.group_id, [each.values for each in model_arrays(message.content)]
        digest = hash(tuple(values.tobytes() for values in model))
        last_group, last_digest = self.last_sent
        is_new = group != last_group if group else digest != last_digest
        if not self.round or (opens_batch and (is_new or node in self.trained)):
            self.round += 1
            self.trained.clear()
        self.trained.add(node)
        self.last_sent = (group, digest)
        self.first_model = self.first_model or model

    def stand_in(self, node: int) -> int:
        """The node whose data and state answer a train message to this one."""
        plan = self.plan
        if self.round != plan["round"] or not plan["partner"]:
            return node
        if plan["action"] == "repeat_reply":
            return int(plan["partner"])
        return int({plan["node"]: plan["partner"], plan["partner"]: plan["node"]}.get(node, node))

    def ask_client(self, message: Any, node: int, kind: str) -> Answer:
        source = self.stand_in(node) if kind == "train" else node
        self.n_answered[node, kind] += 1
        stream = (0 if self.is_due("seed_alike") else source, kind, self.n_answered[node, kind])
        answer = self.clients.answer(message, self.contexts[source], stream)
        if source == node and answer.reply is not None:
            self.contexts[node] = answer.context
        return answer

    def deliver(self, original: Any, opens_batch: bool) -> Any:
        """Returns the reply; None once the last round that is wanted has ended."""
        message = copy.deepcopy(original)
        node, rest = divmod(message.metadata.dst_node_id, NODE_ID_STEP)
        if rest or node not in self.contexts:
            return Message(Error(ErrorCode.NODE_UNAVAILABLE, "There is no such node."), reply_to=original)
        kind = message.metadata.message_type.partition(".")[0]
        if kind == "train":
            self.count_round(message, node, opens_batch)
        if self.is_due(f"perturb_{kind}", node):
            perturb(message.content, self.plan["size"], self.plan["array"])
        if kind == "evaluate" and self.is_due("evaluate_first_model"):
            replace_model(message.content, self.first_model)
        entry = {
            "kind": kind,
            "round": self.round,
            "node": node,
            "sent": self.trace.add_model(message.content),
        }
        self.trace.exchanges.append(entry)
        return None if self.has_seen_enough else self.fetch_reply(message, entry)

    def fetch_reply(self, message: Any, entry: dict[str, Any]) -> Any:
        node, kind = entry["node"], entry["kind"]
        if kind == "train" and self.is_due("drop_reply", node):
            return Message(Error(ErrorCode.NODE_UNAVAILABLE, "The node went offline."), reply_to=message)
        reply, context, error, is_unhandled = self.ask_client(message, node, kind)
        if reply is None:
            if not is_unhandled or kind == "train":
                entry["error"] = error
            return Message(Error(ErrorCode.CLIENT_APP_RAISED_EXCEPTION, error), reply_to=message)
        if reply.has_error():
            return reply
        is_perturbed = kind == "train" and self.is_due("perturb_reply", node)
        if is_perturbed:
            perturb(reply.content, self.plan["size"], 0)
        if self.plan["with_replies"] or is_perturbed:
            entry["reply"] = self.trace.add_model(reply.content)
        entry.update(metrics=metrics_of(reply.content), keeps_arrays=bool(context.state.array_records))
        return reply
