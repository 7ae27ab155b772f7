"""MediaPipe's face mesh for each photo. It runs in an environment of its own, as a script.

Reads a path a line, and writes a line of JSON for each: the (x, y) of every face's mesh. The mesh's
own detector is for near faces, so it also gets a crop around each find of the full-range detector.
"""

import json
import sys

import cv2
import numpy as np
from mediapipe.python.solutions.face_detection import FaceDetection
from mediapipe.python.solutions.face_mesh import FaceMesh

mesh = FaceMesh(static_image_mode=True, max_num_faces=10, refine_landmarks=True)
detector = FaceDetection(model_selection=1)
for path in sys.stdin.read().splitlines():
    image = cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2RGB)
    size = np.array(image.shape[1::-1])
    areas, meshes = [(0 * size, size)], []
    for found in detector.process(image).detections or ():
        box = found.location_data.relative_bounding_box
        corner, sides = size * (box.xmin, box.ymin), size * (box.width, box.height)
        areas.append(np.clip([corner - sides / 2, corner + 1.5 * sides], 0, size).astype(int))
    for low, high in areas:
        crop = np.ascontiguousarray(image[low[1] : high[1], low[0] : high[0]])
        for face in mesh.process(crop).multi_face_landmarks or ():
            points = low + (high - low) * [(each.x, each.y) for each in face.landmark] - 0.5
            middle, width = points.mean(axis=0), np.ptp(points[:, 0])
            if all(np.linalg.norm(middle - old.mean(axis=0)) > width / 4 for old in meshes):
                meshes.append(points)
    print(json.dumps([each.tolist() for each in meshes]))
