"""The SST-2 model in PyTorch. Import this only inside a peer function."""

import logging
import warnings

import torch
import transformers.models.bert.modeling_bert
import transformers.models.distilbert.modeling_distilbert
from frame import SST2_MODEL, THREADS, timed
from gated import GatedClassifier

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def onednn_product(rows, packed, bias):
    return torch.ops.mkldnn._linear_pointwise(rows, packed, bias, "none", [], "")


class PackedProduct(torch.autograd.Function):
    @staticmethod
    def forward(context, rows, layer):
        context.layer = layer
        return onednn_product(rows, layer.packed, layer.bias)

    @staticmethod
    def backward(context, gradient):
        return onednn_product(gradient.contiguous(), context.layer.transposed, None), None


def use_onednn(layer, backward):
    """PyTorch multiplies with MKL, which on AMD processors has half the speed of its own oneDNN
    on weights packed ahead. torch.compile makes this swap too, but only for inference."""
    pack = torch.ops.mkldnn._reorder_linear_weight
    layer.packed = pack(layer.weight, 256)
    layer.transposed = pack(layer.weight.T.contiguous(), 256) if backward else None
    layer.forward = lambda rows: PackedProduct.apply(rows, layer)


def onednn_wins():
    """On a layer of the encoder's shape."""
    torch.set_num_threads(THREADS)
    layer, rows = torch.nn.Linear(768, 3072).requires_grad_(False), torch.randn(400, 768)
    default = min(timed(layer, rows)[0] for _ in range(10))
    use_onednn(layer, backward=False)
    return min(timed(layer, rows)[0] for _ in range(10)) < default


class TrainedProduct(torch.autograd.Function):
    """oneDNN for all three products of a layer whose weights change."""

    @staticmethod
    def forward(context, rows, weight, bias):
        context.save_for_backward(rows, weight)
        return onednn_product(rows, weight, bias)

    @staticmethod
    def backward(context, gradient):
        rows, weight = context.saved_tensors
        flat = gradient.flatten(0, -2)
        by_weight = onednn_product(flat.T, rows.flatten(0, -2).T, None)
        return onednn_product(gradient.contiguous(), weight.T, None), by_weight, flat.sum(0)


def train_on_onednn(model):
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.forward = lambda rows, x=layer: TrainedProduct.apply(rows, x.weight, x.bias)


def load(onednn, backward=False):
    torch.set_num_threads(THREADS)
    classifier = GatedClassifier(SST2_MODEL)
    for layer in classifier.model.modules():
        if onednn and isinstance(layer, torch.nn.Linear):
            use_onednn(layer, backward)
    return classifier


def tensors(batch):
    return {name: torch.from_numpy(rows) for name, rows in batch.items()}


def predictor(onednn):
    model = load(onednn).model
    return torch.inference_mode()(lambda batch: model(**tensors(batch)).logits.argmax(1))


def export_onnx():
    """Writes fp32.onnx, with ONNX Runtime's transformer fusions, and int8.onnx from it."""
    from onnx import TensorProto
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    classifier = load(onednn=False)
    model, batch = classifier.model, classifier.encode(["short", "one that is longer"])
    model.set_attn_implementation("eager")
    inputs = ["input_ids", "attention_mask"]
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            tuple(batch[name] for name in inputs),
            "plain.onnx",
            input_names=inputs,
            dynamic_axes={name: {0: "batch", 1: "length"} for name in inputs},
            opset_version=17,
            dynamo=False,
        )
    fused = optimize_model("plain.onnx", "bert", model.config.n_heads, model.config.dim)
    fused.save_model_to_file("fp32.onnx")
    options = {"DefaultTensorType": TensorProto.FLOAT}
    logging.disable(logging.WARNING)  # it advises the optimising that was just done
    quantize_dynamic("fp32.onnx", "int8.onnx", extra_options=options)
