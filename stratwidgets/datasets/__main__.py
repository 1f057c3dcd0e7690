"""Remake the shipped samples: `python -m stratwidgets.datasets FOLDER`."""

import argparse
from pathlib import Path

import numpy as np

from stratwidgets.datasets import cyclooctane, henneberg

parser = argparse.ArgumentParser(prog="python -m stratwidgets.datasets", description=__doc__)
parser.add_argument("folder", type=Path)
folder = parser.parse_args().folder
folder.mkdir(parents=True, exist_ok=True)
for generate in (henneberg, cyclooctane):
    np.save(folder / f"generated_{generate.__name__}.npy", generate().points.astype(np.float32))
