"""TauFactor on the CPU: taufactor_peer.py IMAGE.npy THREADS. The image is 1 where it conducts."""

import json
import sys
import time

import numpy as np
import taufactor
import torch

torch.set_num_threads(int(sys.argv[2]))
image = np.load(sys.argv[1])
start, cpu_start = time.perf_counter(), time.process_time()
solver = taufactor.Solver(image, device="cpu")
solver.solve(verbose=False)
report = {
    "seconds": time.perf_counter() - start,
    "cpu_seconds": time.process_time() - cpu_start,
    "iterations": solver.iter,
    "converged": bool(solver.converged),
    "effective_conductivity": float(solver.D_eff[0]),
}
print(json.dumps(report))
