"""To be squashed into one revision."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    pass
