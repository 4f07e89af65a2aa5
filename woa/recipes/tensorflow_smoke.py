"""Uses each main part of an installed TensorFlow once. It downloads nothing."""

import importlib.util
import platform
import shutil
import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf

POINTS = np.random.RandomState(0).uniform(-1, 1, (1024, 2)).astype("float32")
INSIDE = (np.square(POINTS).sum(axis=1) < 0.6).astype("float32")


def check_ragged_tensors():
    ragged = tf.ragged.constant([[1, 2, 3], [], [4]])
    np.testing.assert_array_equal(tf.reduce_sum(ragged, axis=1), [6, 0, 4])
    np.testing.assert_equal([list(row) for row in ragged.numpy()], [[1, 2, 3], [], [4]])
    np.testing.assert_equal(str(ragged), "<tf.RaggedTensor [[1, 2, 3], [], [4]]>")


def check_data(folder):
    records = str(folder / "numbers.tfrecord")
    with tf.io.TFRecordWriter(records, "GZIP") as writer:
        for number in range(10):
            writer.write(str(number).encode())
    numbers = tf.data.TFRecordDataset(records, "GZIP").map(tf.strings.to_number, 2)
    odd = numbers.filter(lambda number: number % 2 == 1).batch(3).prefetch(1)
    np.testing.assert_equal([list(batch) for batch in odd.as_numpy_iterator()], [[1, 3, 5], [7, 9]])


def check_summaries(folder):
    """Write a summary and read it back.

    Returns the function that it used: tf.summary.scalar comes from tensorboard.
    """
    name = "scalar" if importlib.util.find_spec("tensorboard") else "write"
    writer = tf.summary.create_file_writer(str(folder / "logs"))
    with writer.as_default():
        getattr(tf.summary, name)("loss", 0.25, step=7)
    writer.close()
    (file,) = (folder / "logs").iterdir()
    records = tf.data.TFRecordDataset(str(file)).as_numpy_iterator()
    *_, event = map(tf.compat.v1.Event.FromString, records)
    (value,) = event.summary.value
    np.testing.assert_equal((event.step, value.tag), (7, "loss"))
    np.testing.assert_array_equal(tf.make_ndarray(value.tensor), 0.25)
    return f"tf.summary.{name}"


def new_model():
    hidden = tf.keras.layers.Dense(32, activation="relu", input_shape=(2,))
    return tf.keras.Sequential([hidden, tf.keras.layers.Dense(1, activation="sigmoid")])


def train(model):
    """Train the model. Returns the accuracy on points that it has not seen."""
    model.compile(tf.keras.optimizers.Adam(0.03), "binary_crossentropy", metrics=["accuracy"])
    model.fit(POINTS[:768], INSIDE[:768], epochs=15, batch_size=64, verbose=0)
    accuracy = model.evaluate(POINTS[768:], INSIDE[768:], verbose=0)[1]
    np.testing.assert_array_less(0.9, accuracy, "the model did not learn")
    return accuracy


def check_checkpoint(model, folder):
    path = tf.train.Checkpoint(model=model).save(str(folder / "checkpoint"))
    restored = new_model()
    tf.train.Checkpoint(model=restored).restore(path).expect_partial()
    np.testing.assert_allclose(restored(POINTS), model(POINTS), atol=1e-5)


def check_saved_model(model, saved):
    tf.saved_model.save(model, str(saved))
    np.testing.assert_allclose(tf.saved_model.load(str(saved))(POINTS), model(POINTS), atol=1e-5)


def check_lite(model, saved):
    converted = tf.lite.TFLiteConverter.from_saved_model(str(saved)).convert()
    interpreter = tf.lite.Interpreter(model_content=converted)
    source, result = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
    interpreter.resize_tensor_input(source["index"], POINTS.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(source["index"], POINTS)
    interpreter.invoke()
    np.testing.assert_allclose(interpreter.get_tensor(result["index"]), model(POINTS), atol=1e-4)


def main():
    tf.random.set_seed(0)
    check_ragged_tensors()
    folder = Path(tempfile.mkdtemp())
    try:
        check_data(folder)
        summary = check_summaries(folder)
        model = new_model()
        accuracy = train(model)
        check_checkpoint(model, folder)
        check_saved_model(model, folder / "saved")
        check_lite(model, folder / "saved")
    finally:
        # Windows cannot delete a file that TensorFlow still has open.
        shutil.rmtree(folder, ignore_errors=True)
    print(f"Passed: ragged tensors, tf.data, {summary}, checkpoint, SavedModel, TFLite")
    print(f"TensorFlow {tf.__version__} on {platform.machine()}: accuracy {accuracy:.2f}")


main()
