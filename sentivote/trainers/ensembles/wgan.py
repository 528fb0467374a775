"""A Wasserstein GAN with gradient penalty, which makes more vectors like those of one class."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sentivote.trainers.loop import device, seeded

_BATCH_SIZE = 256
_CRITIC_STEPS = 3  # for each step of the generator
_PENALTY = 10.0
_NOISE = 0.1  # added to the generator's input, so that one real vector can give many


def synthesise(real: NDArray[np.float32], count: int, epochs: int, seed: int) -> NDArray[np.float32]:
    """`count` new vectors, within the range that each column of `real` has."""
    middle, half_range = (real.max(axis=0) + real.min(axis=0)) / 2, np.ptp(real, axis=0) / 2
    scaled = torch.from_numpy((real - middle) / np.maximum(half_range, 1e-9)).to(device())
    with seeded(seed):
        generator = _train(scaled, epochs)
        with torch.no_grad():
            sources = torch.arange(count, device=scaled.device) % len(scaled)
            made = torch.cat([_generate(generator, scaled[rows]) for rows in sources.split(_BATCH_SIZE)])
    return np.asarray(made.cpu().numpy() * half_range + middle)


def _train(real: Tensor, epochs: int) -> nn.Module:
    width = real.shape[1]
    generator = _layers(width, 512, 512, width).append(nn.Tanh()).to(real.device)
    critic = _layers(width, 512, 256, 1).to(real.device)
    generator_optimizer, critic_optimizer = (
        torch.optim.Adam(network.parameters(), lr=1e-4, betas=(0.0, 0.9), fused=True)
        for network in (generator, critic)
    )
    for _ in range(epochs):
        for batch in real[torch.randperm(len(real))].split(_BATCH_SIZE):
            # The generator stands still during the critic's steps, so one pass of it serves all four.
            fake = _generate(generator, batch)
            for _ in range(_CRITIC_STEPS):
                _step(critic_optimizer, _critic_loss(critic, batch, fake.detach()))
            _step(generator_optimizer, -critic(fake).mean())
    return generator


def _layers(inputs: int, first: int, second: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, first), nn.LeakyReLU(0.2), nn.Linear(first, second), nn.LeakyReLU(0.2),
        nn.Linear(second, outputs),
    )  # fmt: skip


def _generate(generator: nn.Module, real: Tensor) -> Tensor:
    made: Tensor = generator(real + _NOISE * torch.randn_like(real))
    return made


def _critic_loss(critic: nn.Module, real: Tensor, fake: Tensor) -> Tensor:
    between = real.lerp(fake, torch.rand_like(real[:, :1])).requires_grad_()
    [slopes] = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    penalty = (slopes.norm(dim=1) - 1).square().mean()
    loss: Tensor = critic(fake).mean() - critic(real).mean() + _PENALTY * penalty
    return loss


def _step(optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
    optimizer.zero_grad()
    loss.backward(inputs=optimizer.param_groups[0]["params"])
    optimizer.step()
