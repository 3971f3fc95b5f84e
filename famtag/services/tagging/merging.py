"""Bringing one sidecar up to date with the library, without undoing what anyone else has written in it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from famtag.formats import region_writing as writing
from famtag.formats import xmp
from famtag.formats.frames import Frame, to_stored, to_upright
from famtag.formats.regions import Regions, mwg_entries, read_regions
from famtag.formats.tags import BadTags, Region
from famtag.services.tagging.following import Conflict
from famtag.services.tagging.names import Names, names_nobody, same_name, tidied
from famtag.services.tagging.places import LIVE, lies_on_forgotten, nearness, pair_up, place_of
from famtag.store.photos import StoredPhoto
from famtag.store.tagging.tags import Source, Standing, State, Tag


@dataclass(frozen=True)
class Shown:
    """What the library knows of one photo."""

    photo: StoredPhoto
    frame: Frame
    standings: Mapping[int, Standing]
    tags: list[Tag]
    wanted: Mapping[int, Region]  # by face


def wanted_regions(
    photo: StoredPhoto, orientation: int, standings: Mapping[int, Standing], *, suggested: bool
) -> dict[int, Region]:
    return {
        face.id: Region(
            xmp.writable(one.name), to_stored(face.box, orientation), ours=True, suggested=not one.confirmed
        )
        for face in sorted(photo.faces, key=lambda face: face.box)
        if (one := standings[face.id]).name and (one.confirmed or suggested)
    }


class Merge:
    """Edits the packet. Afterwards `tags` holds the photo's tags as they are once the sidecar is saved."""

    def __init__(self, packet: xmp.Node, path: Path, file_id: int, source: Source, shown: Shown, names: Names) -> None:
        self._packet, self._path, self._shown, self._names = packet, path, shown, names
        self._blank = Tag(file_id, source, "", State.WRITTEN)
        self._boxes = {face.id: face.box for face in shown.photo.faces}
        self._said = [one for one in shown.tags if (one.file_id, one.source) == (file_id, source)]
        self._to_add = dict(shown.wanted)
        self.tags = list(shown.tags)
        self.agreed: dict[int, Region] = {}  # the wanted faces that the sidecar now names
        self.conflicts: list[Conflict] = []

    def run(self, inside: list[Region]) -> None:
        """`inside` are the regions in the photo itself."""
        found = read_regions(self._packet)
        regions = [one for one in found.faces if one.box and not names_nobody(one)]
        fresh = self._shown.frame.fits(found.size)
        if not fresh and not all(one.ours for one in regions):
            raise BadTags("its regions were drawn before the photo was cropped or turned")
        known = self._said or [one for one in self.tags if one.source == Source.EMBEDDED]
        pairs = pair_up(regions, self._shown.frame.orientation, self._boxes, known)
        for at, region in enumerate(regions):
            if region.ours and (not fresh or self._was_seen(region, pairs.get(at), orphaned=at in pairs)):
                self._renew(region, pairs.get(at), fresh=fresh)
            else:
                self._leave(region, pairs.get(at))
        self._respect_removals([one for one in found.record if one.name and not any(map(one.repeats, regions))])
        self._add(fresh=fresh and found.size is not None)
        self._keep_hidden(found, inside)

    def _keep_hidden(self, found: Regions, inside: list[Region]) -> None:
        """A list of famtag's hides only what is in its record, so what the sidecar has replaced so far goes there."""
        record = read_regions(self._packet).record
        for one in inside if record or found.record else ():
            if one.name and one.box and found.hides(one) and not any(map(one.lies_on, record)):
                writing.record(self._packet, Region("", one.box))

    def _was_seen(self, region: Region, face_id: int | None, *, orphaned: bool) -> bool:
        """Whether the library knows of this region. Another library may have written it since the last scan."""
        if region.suggested or self._is_forgotten(region, face_id):
            return True
        if face_id is None:
            return orphaned
        return any(one.face_id == face_id and one.name == tidied(region.name) for one in self.tags)

    def _is_forgotten(self, region: Region, face_id: int | None) -> bool:
        box = region.box and to_upright(region.box, self._shown.frame.orientation)
        on_their_face = box and lies_on_forgotten(self._shown.photo, box, self._boxes.get(face_id or 0))
        return bool(on_their_face) or self._names.is_forgotten(tidied(region.name))

    def _renew(self, region: Region, face_id: int | None, *, fresh: bool) -> None:
        wanted = self._to_add.get(face_id or 0)
        if face_id and wanted and fresh and wanted.box and region.box and nearness(wanted.box, region.box):
            self._to_add[face_id] = wanted = replace(wanted, box=region.box)  # someone may have adjusted it
            if wanted == region:
                self._agree(face_id, region)
                return
        writing.remove_region(self._packet, region)
        self.tags = [one for one in self.tags if not (one in self._said and one.place == place_of(region))]

    def _leave(self, region: Region, face_id: int | None) -> None:
        if face_id is None:  # a box far off its face is no reason for a second one
            face_id = next((one for one, wanted in self._to_add.items() if same_name(wanted.name, region.name)), None)
        wanted, standing = self._to_add.pop(face_id or 0, None), self._shown.standings.get(face_id or 0)
        if face_id and wanted and same_name(wanted.name, tidied(region.name)):
            self.agreed[face_id] = region
            if all(one.name != region.name for _, one in mwg_entries(self._packet)):  # Immich reads no other kind
                writing.add_to_mwg(self._packet, region)
        elif self._is_forgotten(region, face_id) or (
            standing and (standing.confirmed or self._is_denied(region, standing))
        ):
            name = standing.name if standing and standing.confirmed else None
            reason = f"Another program's tag says {tidied(region.name)}, and here it is {name or 'nobody'}."
            self.conflicts.append(Conflict(str(self._path), face_id, region.name, name, reason))

    def _is_denied(self, region: Region, standing: Standing) -> bool:
        return standing.ignored or bool(standing.rejected & self._names.people_called(tidied(region.name)))

    def _respect_removals(self, leftovers: list[Region]) -> None:
        """`leftovers` are in famtag's record, but someone has renamed or removed their regions."""
        pairs = pair_up(leftovers, self._shown.frame.orientation, self._boxes, self._said)
        removed = {one.face_id: one.name for one in self._said if one.state == State.REMOVED}
        unseen = {one.face_id for one in self._said if one.state in LIVE and one in self.tags}
        for at, region in enumerate(leftovers):
            wanted = self._shown.wanted.get(pairs.get(at) or 0)
            if wanted and wanted.name == region.name and wanted.suggested >= region.suggested:
                removed[pairs[at]] = tidied(region.name)
            elif pairs.get(at) not in unseen:
                writing.remove_region(self._packet, region)
        for face_id, wanted in list(self._to_add.items()):
            if face_id in unseen or same_name(removed.get(face_id), wanted.name):
                del self._to_add[face_id]
                if not wanted.suggested:
                    reason = f"Another program has removed the tag of {wanted.name}."
                    self.conflicts.append(Conflict(str(self._path), face_id, None, wanted.name, reason))

    def _add(self, *, fresh: bool) -> None:
        for region in self._to_add.values():
            writing.add_region(self._packet, region)
        entries = [one for _, one in mwg_entries(self._packet)]
        for face_id, region in list(self._to_add.items()):
            as_written = next((one for one in entries if one.repeats(region)), region)
            self._agree(face_id, replace(region, box=as_written.box))
        if entries and self.agreed and not fresh:
            writing.set_size(self._packet, self._shown.frame.size)

    def _agree(self, face_id: int, region: Region) -> None:
        del self._to_add[face_id]
        self.agreed[face_id] = region
        tag = replace(
            self._blank,
            name=tidied(region.name),
            state=State.SUGGESTED if region.suggested else State.WRITTEN,
            face_id=face_id,
            place=place_of(region),
            drawn=any(one.drawn and one.face_id == face_id for one in self._shown.tags),
        )
        self.tags = [one for one in self.tags if not (one in self._said and one.face_id == face_id)] + [tag]
