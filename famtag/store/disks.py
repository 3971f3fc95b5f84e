"""Whether a folder is on a network drive, where SQLite's write-ahead log can lose data."""

import os
import re
import sys
from pathlib import Path

NETWORK_FILE_SYSTEMS = re.compile(
    r"(fuse\.)?(nfs\d?|cifs|smb(3|fs)|afpfs|afs|webdav|davfs2?|sshfs|rclone|s3fs|gvfsd-fuse|ceph(-fuse)?|glusterfs)"
)


def network_drive(folder: Path) -> str | None:
    """Where the network drive that holds this folder begins, if one does. The folder need not exist yet."""
    real = Path(os.path.realpath(folder))
    if sys.platform == "win32":  # where resolving turns a mapped letter into its share
        return real.drive if real.drive.startswith("\\\\") and not real.drive.endswith(":") else None
    import psutil

    try:
        kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    except OSError:  # a sandbox may hide the list
        return None
    nearest = next((place for place in (real, *real.parents) if place in kinds), None)
    return str(nearest) if nearest and NETWORK_FILE_SYSTEMS.fullmatch(kinds[nearest]) else None
