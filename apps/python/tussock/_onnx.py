"""A model as an ONNX graph: one TreeEnsembleRegressor, which sums the leaves, and then the link."""

import json
from collections import defaultdict
from typing import Any

import onnx
from onnx import TensorProto, helper

from tussock import _core

# Later sets drop TreeEnsembleRegressor for an operator that has no vector leaves.
_OPERATOR_SETS = {"": 13, "ai.onnx.ml": 3}
_NODE_FIELDS = (
    "treeids",
    "nodeids",
    "modes",
    "featureids",
    "values",
    "truenodeids",
    "falsenodeids",
    "missing_value_tracks_true",
)
_VOTE_FIELDS = ("treeids", "nodeids", "ids", "weights")


def _flatten(number: int, tree: "_core._Tree", outputs: int) -> tuple[list[Any], list[Any]]:
    """Rows of _NODE_FIELDS and of _VOTE_FIELDS."""
    nodes, output, leaf_vectors, category_sets = tree
    rows: list[Any] = []
    chained: list[Any] = []
    votes: list[Any] = []
    for at, (left, index, value, missing_left, categorical) in enumerate(nodes):
        if left == 0:
            rows.append((number, at, "LEAF", 0, 0.0, 0, 0, 0))
            weights = (
                enumerate(leaf_vectors[index * outputs : (index + 1) * outputs])
                if leaf_vectors
                else [(output, value)]
            )
            votes += [(number, at, target, weight) for target, weight in weights]
        elif not categorical:
            rows.append((number, at, "BRANCH_LT", index, value, left, left + 1, int(missing_left)))
        else:
            # A chain of tests, each of which goes right on its category. No input equals NaN.
            members = [float(member) for member in category_sets[int(value)]] or [float("nan")]
            first_new = len(nodes) + len(chained)
            chain = [at, *range(first_new, first_new + len(members) - 1), left]
            tests = [
                (
                    number,
                    chain[step],
                    "BRANCH_EQ",
                    index,
                    member,
                    left + 1,
                    chain[step + 1],
                    int(not missing_left),
                )
                for step, member in enumerate(members)
            ]
            rows.append(tests[0])
            chained += tests[1:]
    return rows + chained, votes


def _link_nodes(link: _core.Link, trees: int) -> list[onnx.NodeProto]:
    make = helper.make_node
    if link == _core.Link.logistic:
        return [
            make("Neg", ["sums"], ["against"]),
            make("Concat", ["against", "sums"], ["both"], axis=1),
            make("Sigmoid", ["both"], ["prediction"]),
        ]
    if link == _core.Link.average:
        return [
            make("Constant", [], ["trees"], value_float=float(trees)),
            make("Div", ["sums", "trees"], ["prediction"]),
        ]
    operators = {
        _core.Link.identity: "Identity",
        _core.Link.softmax: "Softmax",
        _core.Link.exponential: "Exp",
    }
    return [make(operators[link], ["sums"], ["prediction"])]


def to_onnx(model: _core.Model) -> onnx.ModelProto:
    base_scores, trees = model.describe_for_export()
    if not trees:
        raise ValueError("ONNX cannot hold a model that has no trees")
    attributes: dict[str, Any] = defaultdict(list)
    for number, tree in enumerate(trees):
        rows, votes = _flatten(number, tree, len(base_scores))
        for prefix, fields, table in (("nodes", _NODE_FIELDS, rows), ("target", _VOTE_FIELDS, votes)):
            for field, values in zip(fields, zip(*table, strict=True), strict=True):
                attributes[f"{prefix}_{field}"] += values
    attributes |= {"n_targets": len(base_scores), "base_values": base_scores}
    ensemble = helper.make_node(
        "TreeEnsembleRegressor", ["features"], ["sums"], domain="ai.onnx.ml", **attributes
    )
    width = len(model.classes) or len(base_scores)
    graph = helper.make_graph(
        [ensemble, *_link_nodes(model.link, len(trees))],
        "tussock",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["rows", len(model.features)])],
        [helper.make_tensor_value_info("prediction", TensorProto.FLOAT, ["rows", width])],
    )
    operator_sets = [helper.make_opsetid(*entry) for entry in _OPERATOR_SETS.items()]
    result = helper.make_model_gen_version(graph, opset_imports=operator_sets, producer_name="tussock")
    helper.set_model_props(
        result, {"features": json.dumps(model.features), "classes": json.dumps(model.classes)}
    )
    return result
