"""A narrow ResNet with random weights, in the pretrained one's file layout."""

import numpy as np
from safetensors.numpy import save_file


def write_trunk(folder, widths=(8, 12, 16)):
    rng, weights = np.random.default_rng(0), {}

    def layer(name, norm, inputs, outputs, side):
        kernel = rng.normal(0, (2 / inputs) ** 0.5 / side, (outputs, inputs, side, side))
        weights[f"{name}.weight"] = kernel
        for part in ("weight", "running_var"):
            weights[f"{norm}.{part}"] = rng.uniform(0.8, 1.2, outputs)
        for part in ("bias", "running_mean"):
            weights[f"{norm}.{part}"] = rng.normal(0, 0.1, outputs)

    layer("conv1", "bn1", 3, inputs := widths[0], 7)
    for stage, outputs in enumerate(widths, 1):
        for block in (f"layer{stage}.0", f"layer{stage}.1"):
            layer(f"{block}.conv1", f"{block}.bn1", inputs, outputs, 3)
            layer(f"{block}.conv2", f"{block}.bn2", outputs, outputs, 3)
            if inputs != outputs:
                layer(f"{block}.downsample.0", f"{block}.downsample.1", inputs, outputs, 1)
            inputs = outputs
    folder.mkdir(exist_ok=True)
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    return folder
