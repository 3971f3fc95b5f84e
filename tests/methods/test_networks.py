import math

import pytest
import torch
from torch import nn

from famtag.kinship.relations import BY_CODE
from famtag.training.methods.ensemble import Comparator
from famtag.training.methods.experts import ACTIVATIONS, Attention, Experts, attention_loss
from famtag.training.methods.heads import HEADS, DenseHead
from famtag.training.methods.members import Member
from famtag.training.methods.recipe import Concatenated
from famtag.vision.runtimes.runtime import load_network


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(("chain", "reached"), [(True, [0, 1, 2, 3, 4]), (False, [4])])
def test_an_expert_learns_through_those_before_it_only_in_a_chain(activation, chain, reached):
    experts = Experts(6, activation=activation, chain=chain)
    experts(torch.randn(8, 6))[:, 4].sum().backward()
    assert [number for number, layer in enumerate(experts.layers) if layer[0].weight.grad.any()] == reached


@pytest.mark.parametrize(("code", "right_cells"), [("BB", 2), ("SIBS", 1), ("FS", 1)])
def test_order_counts_for_attention_unless_both_roles_are_the_same(code, right_cells):
    loss = attention_loss(torch.zeros(1, 11), torch.zeros(1, 11), torch.tensor([BY_CODE[code].index]))
    assert loss.item() == pytest.approx(math.log(22 / right_cells))


@pytest.mark.parametrize("name", HEADS)
def test_a_dense_head_ignores_order(name):
    head, (x, y) = DenseHead(16, HEADS[name], batch_norm=True).eval(), torch.randn(2, 5, 16)
    assert torch.equal(head(x, y), head(y, x))
    assert not torch.equal(head(x, y), head(x, x))


@pytest.mark.parametrize("ensemble", [False, True])
def test_every_runtime_computes_the_comparator_as_torch_does(ensemble):
    torch.manual_seed(0)
    experts = Experts(16, width=32, activation="prelu")
    for values in (experts.weight, experts.bias):  # a runtime drops a bias of zero, and with it any fault in adding it
        nn.init.normal_(values, std=3)
    heads = [Concatenated(experts), *(DenseHead(8, head, batch_norm=True) for head in HEADS.values() if ensemble)]
    member = Member(None, 8, nn.ModuleList(heads), Concatenated(Attention(16)))
    comparator = Comparator([member] * (1 + ensemble), copies=ensemble).eval()
    comparator.threshold, comparator.scale = 0.3, 0.7
    inputs = {
        "a": torch.randn(200, comparator.width),
        "b": torch.randn(200, comparator.width),
        "faces": torch.ones(200, 2),
    }
    arrays, onnx = {name: values.numpy() for name, values in inputs.items()}, comparator.onnx()
    runs = [
        load_network(onnx, full_precision=True)(*arrays.values()),
        pytest.importorskip("onnxruntime").InferenceSession(onnx).run(None, arrays),
    ]
    for outputs in runs:
        for found, expected in zip(outputs, comparator(**inputs), strict=True):
            assert found == pytest.approx(expected.detach().numpy(), abs=1e-3)
