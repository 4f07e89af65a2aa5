"""Run with TensorFlow on Linux: `make DIGITS FOLDER`, `compare FOLDER FOLDER` or `ops FILE`.

Each prints JSON. For each model, `make` gives the words with which train.c uses it.
"""

import json
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.core.framework.kernel_def_pb2 import KernelList
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

BATCH, SIDE = 32, 28
layers, optimizers, v1 = tf.keras.layers, tf.keras.optimizers, tf.compat.v1
IMAGES = tf.TensorSpec([BATCH, SIDE, SIDE], tf.float32, "images")
LABELS = tf.TensorSpec([BATCH], tf.int32, "labels")
CROSS_ENTROPY = tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True)


def beginners():
    """The network of TensorFlow's "quickstart for beginners"."""
    return [layers.Flatten(), layers.Dense(128, "relu"), layers.Dropout(0.2), layers.Dense(10)]


def convolutional():
    return [
        layers.Reshape((SIDE, SIDE, 1)),
        layers.Conv2D(4, 3, strides=2, padding="same", use_bias=False),
        layers.BatchNormalization(),
        layers.ReLU(6),
        layers.MaxPooling2D(),
        layers.ZeroPadding2D(),
        layers.DepthwiseConv2D(3, activation="elu"),
        layers.Conv2D(8, 3, activation="tanh", kernel_regularizer="l2"),
        layers.AveragePooling2D(),
        layers.Flatten(),
        layers.Dense(10),
    ]


def upsampling():
    return [
        layers.Reshape((SIDE, SIDE, 1)),
        layers.AveragePooling2D(4),
        layers.Conv2D(2, 3, dilation_rate=2, padding="same", activation="softsign"),
        layers.UpSampling2D(),
        layers.Conv2DTranspose(2, 3),
        layers.UpSampling2D(interpolation="bilinear"),
        layers.Cropping2D(4),
        layers.Flatten(),
        layers.Dense(10),
    ]


def embedding():
    shades = layers.Lambda(lambda pixels: tf.cast(pixels * 3, tf.int32))
    stack = [layers.Flatten(), shades, layers.Embedding(4, 2), layers.Conv1D(2, 3, strides=3)]
    return [*stack, layers.Flatten(), layers.Dense(10)]


def dense(activation, *more):
    return [layers.Flatten(), layers.Dense(16, activation), *more, layers.Dense(10)]


def one_hot(loss):
    return lambda labels, logits: tf.reduce_mean(loss(tf.one_hot(labels, 10), logits))


def keras_models():
    """Each name's layers, optimiser, loss and number of steps."""
    losses = tf.keras.losses
    softmax, falling = layers.Softmax(), optimizers.schedules.CosineDecay(0.01, 40)
    return {
        "beginners": (beginners(), optimizers.Adam(), CROSS_ENTROPY, 150),
        "convolutional": (convolutional(), optimizers.SGD(0.05, momentum=0.9), CROSS_ENTROPY, 40),
        "upsampling": (upsampling(), optimizers.Adam(falling), CROSS_ENTROPY, 20),
        "embedding": (embedding(), optimizers.Adam(0.01), CROSS_ENTROPY, 20),
        "rmsprop": (dense("sigmoid"), optimizers.RMSprop(0.01), CROSS_ENTROPY, 20),
        "adagrad": (dense("softplus"), optimizers.Adagrad(0.1), one_hot(losses.mse), 20),
        "adadelta": (dense("selu"), optimizers.Adadelta(1.0), one_hot(losses.mae), 20),
        "adamax": (dense("swish"), optimizers.Adamax(0.01), one_hot(losses.huber), 20),
        "adamw": (
            dense("leaky_relu", layers.LayerNormalization(), layers.BatchNormalization()),
            optimizers.AdamW(0.01, global_clipnorm=1.0),
            one_hot(losses.BinaryCrossentropy(from_logits=True)),
            20,
        ),
        "nadam": (
            [*dense("gelu"), softmax],
            optimizers.Nadam(0.01),
            one_hot(losses.categorical_crossentropy),
            20,
        ),
        "ftrl": (dense("tanh"), optimizers.Ftrl(0.1), CROSS_ENTROPY, 20),
    }


def saved_model(path, stack, optimizer, loss_of, steps):
    tf.keras.utils.set_random_seed(1)
    module = tf.Module()
    module.model = model = tf.keras.Sequential([tf.keras.Input((SIDE, SIDE)), *stack])
    module.optimizer = optimizer
    optimizer.build(model.trainable_variables)

    @tf.function(input_signature=[IMAGES, LABELS])
    def train(images, labels):
        with tf.GradientTape() as tape:
            loss = loss_of(labels, model(images, training=True)) + sum(model.losses)
        optimizer.minimize(loss, model.trainable_variables, tape)
        return loss

    tf.saved_model.save(module, str(path), {"train": train})
    graph = meta_graph(path)
    signature = graph.signature_def["train"]
    inputs = {name: tensor.name for name, tensor in signature.inputs.items()}
    return words(path.name, [], inputs, signature.outputs["output_0"].name, steps, graph.saver_def)


def graph_def(path, optimizer):
    """A graph in the manner of TensorFlow 1, whose variables start at random values."""
    with tf.Graph().as_default() as graph:
        v1.set_random_seed(1)
        inputs = {it.name: v1.placeholder(it.dtype, it.shape) for it in (IMAGES, LABELS)}
        weights = v1.Variable(tf.random.truncated_normal([SIDE * SIDE, 10], stddev=0.1))
        logits = tf.reshape(inputs["images"], [BATCH, -1]) @ weights + v1.Variable(tf.zeros(10))
        loss = v1.losses.sparse_softmax_cross_entropy(inputs["labels"], logits)
        with tf.control_dependencies([optimizer.minimize(loss, v1.train.create_global_step())]):
            loss = tf.identity(loss)
        start, saver = ["run", v1.global_variables_initializer().name], v1.train.Saver()
    path.write_bytes(graph.as_graph_def().SerializeToString())
    names = {name: tensor.name for name, tensor in inputs.items()}
    return words(path.name, start, names, loss.name, 20, saver.saver_def)


def served(path, *stack):
    """What Keras itself saves, for inference alone."""
    tf.keras.utils.set_random_seed(1)
    tf.keras.Sequential([tf.keras.Input((SIDE, SIDE)), *stack]).save(path)
    signature = meta_graph(path).signature_def["serving_default"]
    (image,), (scores,) = signature.inputs.values(), signature.outputs.values()
    return [path.name, "batches", node(image.name), "images.bin", "steps", node(scores.name), "5"]


def words(name, start, inputs, loss, steps, saver):
    feeds = [it for key in inputs for it in ("batches", node(inputs[key]), f"{key}.bin")]
    file = ["text", node(saver.filename_tensor_name), "CHECKPOINT"]
    return {
        "start": [name, *start],
        "train": [*feeds, "steps", node(loss), str(steps)],
        "save": [*file, "run", node(saver.save_tensor_name)],
        "restore": [name, *file, "run", node(saver.restore_op_name)],
    }


def meta_graph(path):
    return SavedModel.FromString((path / "saved_model.pb").read_bytes()).meta_graphs[0]


def node(tensor):
    return tensor.partition(":")[0]


def make(digits, folder):
    table = np.random.default_rng(1).permutation(np.loadtxt(digits, delimiter=","))
    (table[:, :-1] / 255).astype(np.float32).tofile(folder / "images.bin")
    table[:, -1].astype(np.int32).tofile(folder / "labels.bin")
    trained = {name: saved_model(folder / name, *parts) for name, parts in keras_models().items()}
    for optimizer in (
        v1.train.GradientDescentOptimizer(0.1),
        v1.train.MomentumOptimizer(0.05, 0.9),
        v1.train.AdamOptimizer(0.01),
        v1.train.AdagradOptimizer(0.1),
        v1.train.RMSPropOptimizer(0.05),
    ):
        name = f"graph-{optimizer.get_name().lower()}"
        trained[name] = graph_def(folder / f"{name}.pb", optimizer)
    head = [layers.GlobalAveragePooling2D(), layers.Dense(10, "softmax")]
    return {
        "trained": trained,
        "served": served(folder / "served", *convolutional()[:-3], *head),
        "sine": served(folder / "sine", layers.Flatten(), layers.Dense(1, tf.sin)),
    }


def compare(first, second):
    """For each checkpoint in two folders, the largest difference between their numbers."""
    distances = {}
    for name in (path.stem for path in first.glob("*.index")):
        one, other = (tf.train.load_checkpoint(str(folder / name)) for folder in (first, second))
        types = one.get_variable_to_dtype_map()
        assert types == other.get_variable_to_dtype_map()
        keys = [key for key in types if types[key] != tf.string]
        gaps = [np.abs(one.get_tensor(key) - other.get_tensor(key)).max() for key in keys]
        distances[name] = float(np.max(gaps))
    return distances


def ops(file):
    return sorted({kernel.op for kernel in KernelList.FromString(file.read_bytes()).kernel})


if __name__ == "__main__":
    verbs = {"make": make, "compare": compare, "ops": ops}
    print(json.dumps(verbs[sys.argv[1]](*map(Path, sys.argv[2:]))))
