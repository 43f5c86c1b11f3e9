"""Simulations of an orbit and of an angle."""

import numpy as np

from benchmarks.calibration.exact import Array
from benchmarks.calibration.simulated import Simulation


def velocity(mean_anomaly: Array, e: float, omega: float, k: float) -> Array:
    """By Newton's method from pi, which converges for every eccentricity."""
    mean, anomaly = mean_anomaly % (2 * np.pi), np.full_like(mean_anomaly, np.pi)
    for _ in range(40):
        anomaly -= (anomaly - e * np.sin(anomaly) - mean) / (1 - e * np.cos(anomaly))
    true = 2 * np.arctan(np.sqrt((1 + e) / (1 - e)) * np.tan(anomaly / 2))
    result: Array = k * (np.cos(true + omega) + e * np.cos(omega))
    return result


def orbit(random: np.random.Generator) -> Simulation:
    """From no signal to a strong one, at any of forty distinguishable periods."""
    period, k = np.exp(random.uniform(np.log(5), np.log(200))), random.uniform(0, 10)
    e, (omega, m0) = random.beta(0.867, 3.03), random.uniform(-np.pi, np.pi, 2)
    offset, t = random.normal(0, 5), random.uniform(0, 200, 30)
    v = random.normal(offset + velocity(m0 + 2 * np.pi * t / period, e, omega, k), 2)
    model = """period ~ log_uniform(5, 200)
        k ~ uniform(0, 10)
        e ~ beta(0.867, 3.03)
        omega ~ angle()
        m0 ~ angle()
        offset ~ normal(0, 5)
        e_cos = e * cos(omega)
        sin_m0 = sin(m0)
        t_peri = -m0 * period / (2 * pi)
        observe v ~ normal(offset + kepler_rv(t, period, t_peri, e, omega, k), 2)"""
    truths = {"period": period, "k": k, "e": e, "e_cos": e * np.cos(omega), "sin_m0": np.sin(m0)}
    return Simulation(model, {"t": t, "v": v}, truths)


def angle(random: np.random.Generator) -> Simulation:
    phase, height = random.uniform(-np.pi, np.pi), abs(random.normal(0, 2))
    t = random.uniform(0, 3, 6)
    model = """phase ~ angle()
        height ~ half_normal(2)
        cosine = cos(phase)
        sine = sin(phase)
        observe y ~ normal(height * cos(t + phase), 1)"""
    truths = {"height": height, "cosine": np.cos(phase), "sine": np.sin(phase)}
    return Simulation(model, {"t": t, "y": random.normal(height * np.cos(t + phase), 1)}, truths)
