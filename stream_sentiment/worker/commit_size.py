"""How many records one commit may hold."""

# The records of a commit stay in memory until it ends. More at once would be no faster.
MOST_RECORDS, FEWEST_RECORDS = 50_000, 10
QUICK_SECONDS = 1


class CommitSize:
    """Over a slow link or under a quota a large commit times out, and would do so every time."""

    def __init__(self) -> None:
        self.records = MOST_RECORDS

    def failed(self, records: int) -> None:
        self.records = max(records // 4, FEWEST_RECORDS)

    def succeeded(self, seconds: float) -> None:
        growth = self.records if seconds < QUICK_SECONDS else self.records // 32 + 1
        self.records = min(self.records + growth, MOST_RECORDS)
