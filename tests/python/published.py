"""Exercises published wheels, and prints the answers as JSON. It runs on Linux and on the device.

Its arguments are a model that finds faces, and a photograph of one.
"""

import io
import json
import sys
import zlib

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from PIL import Image, ImageFilter


def numpy_answers():
    random = np.random.default_rng(1)
    matrix = random.normal(size=(12, 12))
    numbers = random.normal(size=6) + 1j * random.normal(size=6)
    functions = (np.sqrt, np.exp, np.log, np.sin, np.tanh, np.arccos, np.arcsinh, np.fft.fft)
    results = [function(numbers) for function in functions] + [numbers**2.5]
    return [
        *np.concatenate(results).view(float),
        *np.linalg.solve(matrix, matrix[0] ** 2),
        *np.linalg.svd(matrix @ matrix.T).S,
        *np.sort(matrix, axis=None)[::20],
    ]


def pillow_answers(photograph):
    changed = photograph.rotate(90).reduce(4).filter(ImageFilter.BoxBlur(2)).convert("L")
    png = io.BytesIO()
    changed.save(png, "PNG")
    return [
        photograph.size,
        zlib.crc32(photograph.tobytes()),
        zlib.crc32(Image.open(png).tobytes()),
    ]


def cryptography_answers():
    key, message = bytes(range(32)), b"Windows on Arm" * 20
    digest = hashes.Hash(hashes.SHA512())
    digest.update(message)
    signer = ec.derive_private_key(12345, ec.SECP256R1())
    scheme = ec.ECDSA(hashes.SHA256())
    signer.public_key().verify(signer.sign(message, scheme), message, scheme)
    answers = [
        digest.finalize(),
        AESGCM(key).encrypt(bytes(12), message, None),
        ed25519.Ed25519PrivateKey.from_private_bytes(key).sign(message),
    ]
    return [answer.hex() for answer in answers]


def model_answers(model, photograph):
    interpreter = Interpreter(model)
    interpreter.allocate_tensors()
    pixels = np.asarray(photograph.resize((128, 128)), np.float32) / 127.5 - 1
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], pixels[None])
    interpreter.invoke()
    boxes, scores = (
        interpreter.get_tensor(it["index"])[0] for it in interpreter.get_output_details()
    )
    best = int(scores.argmax())
    return {"anchor": best, "score": float(scores.max()), "box": boxes[best].tolist()}


if __name__ == "__main__":
    image = Image.open(sys.argv[2])
    answers = {
        "numpy": numpy_answers(),
        "pillow": pillow_answers(image),
        "cryptography": cryptography_answers(),
        "model": model_answers(sys.argv[1], image),
    }
    print(json.dumps(answers))
