"""The peers, the settings that suit each, and how to start one."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from benchmarks.mcmc.problem import Settings
from benchmarks.process import CORES, Reply, run_worker

GPU_CHAINS = [16, 64, 256]

XLA_CPU_FLAGS = (
    f"--xla_force_host_platform_device_count={CORES}",  # a device, and so a thread, per core
    "--xla_cpu_prefer_vector_width=512",
    # Compile each loop whole, rather than dispatching its operations one at a time.
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000000",
)


@dataclass(frozen=True)
class Peer:
    name: str
    module: str
    packages: tuple[str, ...]
    settings: Callable[[int], Settings]  # on the CPU, from the number of rows


def _numpyro(rows: int) -> Settings:
    return Settings("JAX", 32, CORES, warmup=200)


def _blackjax(rows: int) -> Settings:
    return Settings("JAX", 32, CORES * (8 if rows < 2_000 else 4), warmup=100)


def _nutpie(rows: int) -> Settings:
    # JAX's vectorised rows outweigh its calls through Python only on long tables.
    backend, precision = ("Numba", 64) if rows < 2_000 else ("JAX", 32)
    return Settings(backend, precision, CORES, warmup=100)


def _pymc(rows: int) -> Settings:
    return Settings("Numba", 64, CORES, warmup=200 if rows < 10_000 else 100)


def vectorised_numpyro(chains: int) -> Settings:
    """Every chain pays for its own warm-up, so that is kept short."""
    return Settings("JAX", 32, chains, warmup=100)


PEERS = {
    "numpyro": Peer("NumPyro", "numpyro_nuts", ("numpyro", "jax"), _numpyro),
    "nutpie": Peer("nutpie", "nutpie_nuts", ("nutpie", "pymc", "numba", "jax"), _nutpie),
    "blackjax": Peer("BlackJAX", "blackjax_chees", ("blackjax", "jax"), _blackjax),
    "pymc": Peer("PyMC", "pymc_nuts", ("pymc", "pytensor", "numba"), _pymc),
}


@dataclass(frozen=True)
class Entrant:
    """A peer with its settings, on a device."""

    peer: Peer
    settings: Settings
    device: str

    def run(self, problem: Path, cache: Path, **task: Any) -> Reply:
        job = {
            "module": f"benchmarks.mcmc.{self.peer.module}",
            "settings": asdict(self.settings),
            "problem": str(problem),
            **task,
        }
        return run_worker("benchmarks.mcmc.worker", job, self._environment(cache))

    def _environment(self, cache: Path) -> dict[str, str]:
        precision = self.settings.precision
        environment = {
            "JAX_PLATFORMS": self.device,  # so a missing GPU is an error
            "JAX_ENABLE_X64": str(int(precision == 64)),
            "JAX_ENABLE_COMPILATION_CACHE": "0",
            "JAX_DEFAULT_MATMUL_PRECISION": "highest",
            "NUMBA_CACHE_DIR": str(cache / "numba"),
            "CUDA_CACHE_PATH": str(cache / "cuda"),
            "PYTENSOR_FLAGS": f"base_compiledir={cache / 'pytensor'},floatX=float{precision}",
        }
        if self.device == "cpu":
            environment["XLA_FLAGS"] = " ".join(XLA_CPU_FLAGS)
        return environment
