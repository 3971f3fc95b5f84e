"""To be squashed into one revision."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    pass
