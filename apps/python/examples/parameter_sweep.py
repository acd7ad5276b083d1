"""How a plate's edge cools as the air gets faster: a case for each coefficient, and a plot."""

import matplotlib.pyplot as plt
import numpy as np

import cartwright as cw

plate = {
    "parameters": {"h": 750},
    "domain": {"size": [0.6, 1.0], "cells": [30, 50]},
    "materials": [{"conductivity": 52, "density": 7850, "heat_capacity": 460}],
    "boundaries": {
        "x_min": {"flux": 0},
        "y_min": {"temperature": 100},
        "default": {"convection": {"coefficient": "h", "ambient": 0}},
    },
    "time": {"steady": 1e-8},
    "probes": {"edge": [0.6, 0.2]},
}

coefficients = np.geomspace(7.5, 7500, 7)
results = [cw.run(plate, set={"parameters.h": h}) for h in coefficients]
edge = [result.summary["probes"]["edge"]["temperature"] for result in results]

if cw.rank() == 0:
    figure, (curve, image) = plt.subplots(1, 2, figsize=(7, 3), layout="constrained")
    curve.semilogx(coefficients, edge, "o-")
    curve.set(xlabel="h in W/(m² K)", ylabel="the edge in °C")
    temperature = results[4].fields["temperature"]
    figure.colorbar(image.imshow(temperature, origin="lower", extent=(0, 0.6, 0, 1)))
    figure.savefig("sweep.png")
    print(f"the edge has {edge[4]:.3f} °C at h = {coefficients[4]:.0f}")
