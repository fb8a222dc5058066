"""Train a small network with MultiWorkerMirroredStrategy.

The loop is written out because Keras 3's `fit` does not work under that strategy.
"""

import argparse
import hashlib
import json
import os
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf


def read(channel: str) -> tuple[np.ndarray, np.ndarray]:
    files = sorted(Path(os.environ[f"SM_CHANNEL_{channel.upper()}"]).glob("*.csv"))
    rows = np.concatenate([np.loadtxt(file, delimiter=",", dtype="float32") for file in files])
    return rows[:, 1:], rows[:, 0].astype("int32")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--batch-size", type=int, default=128, help="over all replicas")
    parser.add_argument("--learning-rate", type=float, default=0.01)
    args = parser.parse_args()
    host, hosts = os.environ["SM_CURRENT_HOST"], json.loads(os.environ["SM_HOSTS"])

    # It reads the cluster from TF_CONFIG, and must come before any other TensorFlow operation.
    strategy = tf.distribute.MultiWorkerMirroredStrategy()
    keras.utils.set_random_seed(0)
    with strategy.scope():
        hidden = [keras.layers.Dense(64, activation="relu") for _ in range(2)]
        model = keras.Sequential([keras.Input((4,)), *hidden, keras.layers.Dense(3)])
        optimizer = keras.optimizers.Adam(args.learning_rate)
        optimizer.build(model.trainable_variables)

    # Equal shares, since a host with one batch more would wait for the others for ever.
    dataset = tf.data.Dataset.from_tensor_slices(read("train"))
    rows = len(dataset) // len(hosts)
    share = dataset.shard(len(hosts), hosts.index(host)).take(rows).shuffle(rows)
    batches = strategy.distribute_datasets_from_function(
        lambda context: share.batch(
            context.get_per_replica_batch_size(args.batch_size), drop_remainder=True
        ).repeat()
    )

    def step(x: tf.Tensor, y: tf.Tensor) -> None:
        with tf.GradientTape() as tape:
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(y, model(x, training=True))
            loss = tf.nn.compute_average_loss(losses, global_batch_size=args.batch_size)
        variables = model.trainable_variables
        optimizer.apply(tape.gradient(loss, variables), variables)

    step_everywhere = tf.function(lambda batch: strategy.run(step, batch))
    stream = iter(batches)
    features, labels = read("validation")
    for epoch in range(1, args.epochs + 1):
        for _ in range(len(dataset) // args.batch_size):
            step_everywhere(next(stream))
        if host == hosts[0]:
            logits = model(features)
            loss = np.mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
            accuracy = np.mean(np.argmax(logits, 1) == labels)
            print(f"epoch={epoch} val_loss={loss:.4f} val_accuracy={accuracy:.4f}")

    digest = hashlib.sha256(b"".join(w.tobytes() for w in model.get_weights())).hexdigest()[:12]
    print(f"{host} trained on {rows} rows and holds model {digest}")
    if host == hosts[0]:
        model.save(Path(os.environ["SM_MODEL_DIR"], "model.keras"))
    # A sum over all hosts, so that none leaves while the first is still saving.
    strategy.reduce("SUM", strategy.run(tf.function(lambda: tf.constant(1.0))), axis=None)


if __name__ == "__main__":
    main()
