"""From one file to its faces. The same code runs in every worker, whatever the device."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from famtag.errors import FamtagError
from famtag.formats.frames import Box
from famtag.media.decode import JpegDecoder, Picture
from famtag.media.opening import Unreadable
from famtag.media.walk import Skipped
from famtag.vision.crops import alignment, to_webp
from famtag.vision.detection.detections import Detections, Detector
from famtag.vision.detection.mtcnn import Mtcnn
from famtag.vision.detection.scrfd import Scrfd
from famtag.vision.detection.search import face_in, find_faces
from famtag.vision.quality import quality
from famtag.vision.results import CROP_PX, Analysis, Face, Turned
from famtag.vision.runtimes.runtime import Network
from famtag.vision.vectors import unit
from famtag.vision.view import View

ENOUGH_PX = 48  # across a face: more pixels would hardly change its embedding


@dataclass(frozen=True)
class Analyser:
    detector: Detector
    embedder: Network
    decoder: JpegDecoder | None = None

    def analyse(self, file: Path | Turned, *, expect_face: bool = False) -> Analysis | Skipped:
        """With `expect_face` the file is a portrait to compare: it is never stored, so its crops are kept whole."""
        path, orientation = (file.path, file.orientation) if isinstance(file, Turned) else (file, None)
        try:
            picture = Picture(path, self.decoder, orientation=orientation)
            view = View(picture)
            found = find_faces(view, self.detector, expect_face=expect_face)
            faces = self._describe(view, found[np.argsort(found.boxes[:, 0])], lossless=expect_face)
        except Unreadable as error:
            return error.skipped
        except FamtagError:
            raise
        except Exception as error:  # one bad file never stops a scan
            return Skipped(path, f"could not be analysed ({error!r})", transient=True)
        return Analysis(
            path=path,
            digest=picture.digest,
            width=picture.width,
            height=picture.height,
            faces=tuple(faces),
            orientation=picture.orientation,
            embedded=picture.embedded,
            warning=picture.warning,
        )

    def faces_at(self, path: Path, boxes: Sequence[Box], orientation: int | None) -> list[Face]:
        view = View(Picture(path, orientation=orientation))
        in_pixels = (np.reshape(boxes, (-1, 4)) * np.tile(view.size, 2)).astype(np.float32)
        return self._describe(view, sum((face_in(view, self.detector, box) for box in in_pixels), Detections.none()))

    def _describe(self, view: View, found: Detections, *, lossless: bool = False) -> list[Face]:
        if not len(found):
            return []
        view.sharpen(ENOUGH_PX / max(float(found.sizes.min()), 1))
        crops = np.stack([view.warp(alignment(points), CROP_PX, CROP_PX) for points in found.landmarks])
        embeddings = unit(self.embedder(crops)[0])
        boxes = (found.boxes.astype(float) / np.tile(view.size, 2)).clip(0, 1).round(6)
        return [
            Face(
                box=tuple(box.tolist()),
                confidence=float(confidence),
                pixels=round(float(size)),
                quality=quality(crop, landmarks, size, confidence),
                embedding=embedding,
                crop=to_webp(crop, lossless=lossless),
            )
            for box, confidence, size, landmarks, crop, embedding in zip(
                boxes, found.confidence, found.sizes, found.landmarks, crops, embeddings, strict=True
            )
        ]


def detector_from(family: str, networks: Sequence[Network]) -> Detector:
    return Scrfd(*networks) if family == "scrfd" else Mtcnn(*networks)
