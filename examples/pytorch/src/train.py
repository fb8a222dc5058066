"""Train a small network with DistributedDataParallel, under torchrun. Resumes from checkpoints."""

import argparse
import hashlib
import os
from pathlib import Path

import numpy as np
import torch
import torch.distributed as dist
from torch import nn
from torch.utils.data import DataLoader, DistributedSampler, TensorDataset


def make_model() -> nn.Module:
    return nn.Sequential(
        nn.Linear(4, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 3)
    )


def read(channel: str) -> tuple[torch.Tensor, torch.Tensor]:
    files = sorted(Path(os.environ[f"SM_CHANNEL_{channel.upper()}"]).glob("*.csv"))
    rows = torch.from_numpy(np.concatenate([np.loadtxt(file, delimiter=",") for file in files]))
    return rows[:, 1:].float(), rows[:, 0].long()


def train(args: argparse.Namespace, device: torch.device) -> None:
    is_leader = dist.get_rank() == 0
    torch.manual_seed(0)
    model = make_model().to(device)
    optimizer = torch.optim.Adam(model.parameters(), args.learning_rate)

    # At the start of a job every host gets the saved checkpoints, so every process can load.
    done, checkpoint = 0, args.checkpoint_dir and args.checkpoint_dir / "latest.pt"
    if checkpoint and checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu")
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        done = state["epoch"]
        print(f"Resuming after epoch {done}")

    parallel = nn.parallel.DistributedDataParallel(model)
    dataset = TensorDataset(*read("train"))
    sampler = DistributedSampler(dataset)
    batches = DataLoader(dataset, args.batch_size // dist.get_world_size(), sampler=sampler)
    features, labels = (tensor.to(device) for tensor in read("validation"))

    for epoch in range(done + 1, args.epochs + 1):
        sampler.set_epoch(epoch)
        for x, y in batches:
            optimizer.zero_grad()
            nn.functional.cross_entropy(parallel(x.to(device)), y.to(device)).backward()
            optimizer.step()
        if not is_leader:
            continue
        with torch.no_grad():
            logits = model(features)
        loss = nn.functional.cross_entropy(logits, labels)
        accuracy = (logits.argmax(1) == labels).float().mean()
        print(f"epoch={epoch} val_loss={loss:.4f} val_accuracy={accuracy:.4f}")
        if checkpoint:
            # Renamed into place, so that an interruption cannot leave half a checkpoint.
            draft = checkpoint.with_suffix(".tmp")
            state = {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
            torch.save({**state, "epoch": epoch}, draft)
            draft.replace(checkpoint)

    weights = nn.utils.parameters_to_vector(model.parameters()).detach().cpu().numpy()
    digest = hashlib.sha256(weights.tobytes()).hexdigest()[:12]
    print(
        f"{os.environ['SM_CURRENT_HOST']} trained on {len(sampler)} rows and holds model {digest}"
    )
    if is_leader:
        state = {name: tensor.cpu() for name, tensor in model.state_dict().items()}
        torch.save(state, Path(os.environ["SM_MODEL_DIR"], "model.pt"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--batch-size", type=int, default=128, help="over all processes")
    parser.add_argument("--learning-rate", type=float, default=0.01)
    parser.add_argument("--checkpoint-dir", type=Path)
    args = parser.parse_args()

    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    train(args, device)
    dist.barrier()  # no host leaves while the first is still saving
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
