from dataclasses import replace

import numpy as np
import pytest

from workbench.batch.training import held_out_error
from workbench.core.labels import LabelledImage, LabelSet
from workbench.io.files import content_hash


def test_the_error_before_is_not_flattered_by_faces_that_the_model_has_seen(
    model, portrait, photos, imported
):
    labels = LabelSet(model.scheme, tuple(LabelledImage(path, (imported,)) for path in photos))
    left, right = anchors = model.scheme.anchors_of(imported.points)
    gaps = np.linalg.norm(model.fit(portrait, anchors).points - imported.points, axis=1)
    unseen = 100 * gaps.mean() / np.linalg.norm(right - left)

    def error(seen, validated):
        hashes = tuple(map(content_hash, seen))
        info = replace(model.info, image_hashes=hashes, cross_validated_error=validated)
        return held_out_error(replace(model, info=info), labels)

    assert error(photos[:1], 30.0) == pytest.approx((30 + 2 * unseen) / 3)
    assert error(photos[:1], None) == pytest.approx(unseen)
    assert error(photos, None) is None
