"""Running a network on the calling thread alone, and making the recogniser cheaper to run.

Exports of one model name and arrange their nodes differently, so each rewrite goes by shapes alone
and leaves whatever it does not recognise as it is.
"""

from collections import Counter
from functools import cache

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from app.labels.pixels import Pixels

RUNTIME_DOMAIN = "com.microsoft"
SIGNS = "œŒ€‘’“”„–—•†‡™≤≥"
WIDE_LAYER = 96
WEIGHT_LIMIT = 63
"""Seven bits, since full bytes overflow the integer instructions of processors without VNNI."""


@cache
def _share_working_memory() -> None:
    """Left alone, each network would keep its own, as large as it has ever needed."""
    kinds = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    store = onnxruntime.OrtArenaCfg({})
    onnxruntime.create_and_register_allocator(onnxruntime.OrtMemoryInfo("Cpu", *kinds), store)


class Network:
    """An image in, an array out. ONNX Runtime releases the GIL, and threads may share one."""

    def __init__(self, model: bytes) -> None:
        _share_working_memory()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # Every line has its own width, so a memory plan for each shape would only pile up.
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def __call__(self, pixels: Pixels) -> NDArray[np.float32]:
        blue_green_red = pixels.transpose(2, 0, 1)[None, ::-1]
        planes = np.ascontiguousarray(blue_green_red, np.float32) / 127.5 - 1
        return np.asarray(self._session.run(None, {self._input: planes})[0][0])


def drop_unused_characters(model: onnx.ModelProto, characters: list[str]) -> list[str]:
    """Remove the 18,000 outputs that our languages never use, and give the characters left."""
    last_layer = [t for t in _constants(model).values() if t.dims[-1:] == [len(characters)]]
    if len(last_layer) != 2:
        return characters
    kept = [index for index, character in enumerate(characters) if _is_european(character)]
    for tensor in last_layer:
        narrow = numpy_helper.to_array(tensor)[..., kept]
        tensor.CopyFrom(numpy_helper.from_array(narrow, tensor.name))
    del model.graph.value_info[:]
    model.graph.output[0].type.tensor_type.ClearField("shape")
    return [characters[index] for index in kept]


def use_integers(model: onnx.ModelProto) -> None:
    """Turn the wide 1×1 convolutions, most of the work, into products of 8-bit matrices."""
    constants = _constants(model)
    _fold_biases(model.graph, constants)
    nodes = []
    for node in model.graph.node:
        weights = constants.get(node.input[1]) if node.op_type == "Conv" else None
        if weights and _mixes_channels(node, weights):
            nodes += _as_integer_product(model.graph, node, weights)
        else:
            nodes.append(node)
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))


def _constants(model: onnx.ModelProto) -> dict[str, onnx.TensorProto]:
    inline = {n.output[0]: n.attribute[0].t for n in model.graph.node if n.op_type == "Constant"}
    return inline | {tensor.name: tensor for tensor in model.graph.initializer}


def _fold_biases(graph: onnx.GraphProto, constants: dict[str, onnx.TensorProto]) -> None:
    """Move a bias that is added after a convolution into it, which saves a pass over the data."""
    uses = Counter(name for node in graph.node for name in node.input)
    makers = {node.output[0]: node for node in graph.node if node.op_type == "Conv"}
    for node in graph.node:
        if node.op_type == "Add" and node.input[0] in makers and node.input[1] in constants:
            convolution, bias = makers[node.input[0]], constants[node.input[1]]
            is_alone = len(convolution.input) == 2 and all(uses[name] == 1 for name in node.input)
            if is_alone and bias.dims[2:] == [1, 1] and bias.dims[1] > 1:
                bias.dims[:] = [bias.dims[1]]
                convolution.input.append(node.input.pop())
                node.op_type = "Identity"


def _is_european(character: str) -> bool:
    # A mark that our languages lack, as in "potašsium", is only ever a speck read as an accent.
    return all(
        point < "\u0100" or "\u0370" <= point < "\u0460" or point in SIGNS for point in character
    )


def _mixes_channels(node: onnx.NodeProto, weights: onnx.TensorProto) -> bool:
    """Whether this is a plain 1×1 convolution between many channels and about as many."""
    plain = {"group": 1, "strides": [1, 1], "pads": [0, 0, 0, 0]}
    given = {a.name: helper.get_attribute_value(a) for a in node.attribute if a.name in plain}
    narrow, wide = sorted(weights.dims[:2])
    is_pointwise = weights.dims[2:] == [1, 1] and plain | given == plain
    return bool(is_pointwise and narrow >= WIDE_LAYER and wide <= 2 * narrow)


def _as_integer_product(
    graph: onnx.GraphProto, node: onnx.NodeProto, weights: onnx.TensorProto
) -> list[onnx.NodeProto]:
    (source, _, *bias), (target,) = node.input, node.output
    matrix = numpy_helper.to_array(weights)[:, :, 0, 0].T
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / WEIGHT_LIMIT
    whole, scale, before, after = (f"{target}/{part}" for part in ("whole", "scale", "in", "out"))
    graph.initializer.append(numpy_helper.from_array(np.round(matrix / scales).astype("i1"), whole))
    graph.initializer.append(numpy_helper.from_array(scales, scale))
    factors = [before, whole, scale, "", *bias]
    return [
        helper.make_node("Transpose", [source], [before], perm=[0, 2, 3, 1]),
        helper.make_node("DynamicQuantizeMatMul", factors, [after], domain=RUNTIME_DOMAIN),
        helper.make_node("Transpose", [after], [target], perm=[0, 3, 1, 2]),
    ]
