"""A script that needs ai-edge-litert, which gives Linux's answers for the models in a folder.

prepare: writes each model's inputs and answers, and prints those that it could run.
compare: prints how far the files of run_models.c lie from those answers.
"""

import json
import multiprocessing
import os
import sys
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType


def scaling_by_mean():
    """A model that multiplies each image by its own mean, which must keep its four dimensions."""
    kinds, operators = schema.TensorType, schema.BuiltinOperator
    shapes = [[2, 2, 2, 3], [2, 1, 1, 3], [2, 2, 2, 3]]
    tensors = [schema.TensorT(shape=shape, type=kinds.FLOAT32) for shape in shapes]
    tensors.append(schema.TensorT(shape=[2], type=kinds.INT32, buffer=1))
    mean = schema.OperatorT(0, [0, 3], [1], schema.BuiltinOptions.ReducerOptions)
    mean.builtinOptions = schema.ReducerOptionsT(keepDims=True)
    multiply = schema.OperatorT(1, [0, 1], [2], schema.BuiltinOptions.MulOptions)
    multiply.builtinOptions = schema.MulOptionsT()
    codes = [
        schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code)
        for code in (operators.MEAN, operators.MUL)
    ]
    axes = schema.BufferT(np.array([1, 2], np.int32).view(np.uint8))
    graph = schema.SubGraphT(tensors, [0], [2], [mean, multiply])
    model = schema.ModelT(3, codes, [graph], buffers=[schema.BufferT(), axes])
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return builder.Output()


def random_input(detail, generator):
    kind, shape = np.dtype(detail["dtype"]), detail["shape"]
    if kind.kind == "f":
        return generator.random(shape).astype(kind)
    if kind.kind in "iu" and kind.itemsize == 1:
        return generator.integers(np.iinfo(kind).min, np.iinfo(kind).max, shape).astype(kind)
    # Wider integers are counts and indices.
    assert kind.kind in "iub"
    return np.ones(shape, kind)


def answer(model):
    # TensorFlow's own kernels, so that XNNPACK is not compared with itself.
    kernels = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(str(model), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    generator = np.random.default_rng(1)
    for number, detail in enumerate(interpreter.get_input_details()):
        values = random_input(detail, generator)
        interpreter.set_tensor(detail["index"], values)
        values.tofile(f"{model}.in{number}")
    interpreter.invoke()
    outputs = [interpreter.get_tensor(it["index"]) for it in interpreter.get_output_details()]
    assert outputs and all(output.dtype.kind in "fiub" for output in outputs)
    np.savez(f"{model}.npz", *outputs)


def prepare(folder):
    (folder / "scaling_by_mean.tflite").write_bytes(scaling_by_mean())
    # Some of TensorFlow's models are broken on purpose, and crash or never end.
    for model in sorted(folder.glob("*.tflite")):
        process = multiprocessing.get_context("fork").Process(target=answer, args=[model])
        process.start()
        process.join(120)
        if process.is_alive():
            process.kill()
    return sorted(path.stem for path in folder.glob("*.npz"))


def distance(expected, file):
    """The largest difference: relative to the largest value for floats, else in steps."""
    actual = np.fromfile(file, expected.dtype).reshape(expected.shape)
    if np.array_equal(actual, expected, equal_nan=expected.dtype.kind == "f"):
        return 0.0
    gap = float(np.abs(actual.astype(float) - expected).max())
    return gap / max(1.0, float(np.abs(expected).max())) if expected.dtype.kind == "f" else gap


def compare(folder):
    distances = {}
    for answers in sorted(folder.glob("*.npz")):
        outputs = enumerate(np.load(answers).values())
        gaps = [distance(output, folder / f"{answers.stem}.out{n}") for n, output in outputs]
        distances[answers.stem] = float(np.max(gaps))
    return distances


if __name__ == "__main__":
    result = {"prepare": prepare, "compare": compare}[sys.argv[1]](Path(sys.argv[2]))
    os.write(1, json.dumps(result).encode())
