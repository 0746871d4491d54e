"""Write the digits, and the network trained on them, into fwdlib/data.

Needs scikit-learn and PyTorch. Training does not repeat bit for bit on other hardware, and the
book and the capstone quote this network, so run the tests after replacing it.
"""

import numpy as np
import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

import fwdlib as fw
from fwdlib.examples import DATA, Digits
from fwdlib.pytorch import from_torch, to_torch

SEED = 0


def split_digits() -> Digits:
    images, labels = load_digits(return_X_y=True)
    train_images, test_images, train_labels, test_labels = train_test_split(
        images.astype(np.uint8), labels, test_size=450, stratify=labels, random_state=SEED
    )
    return Digits(train_images, train_labels, test_images, test_labels)


def train(digits: Digits) -> fw.Network:
    torch.manual_seed(SEED)
    model = to_torch(fw.Network.random([64, 32, 16, 10], rng=SEED))
    X, y = torch.tensor(digits.train_images / 16), torch.tensor(digits.train_labels)
    # Steps this large also push a few ReLU units below zero for good, which the capstone finds.
    optimiser = torch.optim.AdamW(model.parameters(), lr=0.008, weight_decay=0.1)
    epochs = 150
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs)
    for _ in range(epochs):
        for batch in torch.randperm(len(X)).split(64):
            # Noise makes the weights smoother, and the network kinder to other handwriting.
            noisy = (X[batch] + 0.2 * torch.randn_like(X[batch])).clamp(0, 1)
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(model(noisy), y[batch]).backward()
            optimiser.step()
        schedule.step()
    return from_torch(model)


def main() -> None:
    digits = split_digits()
    np.savez_compressed(DATA / "digits.npz", **digits._asdict())
    parameters = {}
    for l, layer in enumerate(train(digits).layers, start=1):
        parameters |= {f"W{l}": layer.W.round(4), f"b{l}": layer.b.round(4)}
    np.savez_compressed(DATA / "digits_network.npz", **parameters)
    right = fw.examples.digits_network().predict(digits.test_images / 16) == digits.test_labels
    print(f"{right.sum()} of {len(right)} held-out digits are read correctly.")


if __name__ == "__main__":
    main()
