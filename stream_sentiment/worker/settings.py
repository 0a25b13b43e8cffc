"""What a worker is told to do."""

from dataclasses import astuple, dataclass, field

from stream_sentiment.broker.names import Topics, check_topic_name
from stream_sentiment.errors import SettingsError
from stream_sentiment.pipeline.settings import PipelineSettings


@dataclass(frozen=True, slots=True)
class ModelChoice:
    """A `model` is pinned. Without one the worker follows the `store`, or serves `lr`."""

    model: str | None = None
    store: str | None = None
    shadow: str | None = None


@dataclass(frozen=True, slots=True)
class Review:
    topic: str
    per_minute: float


@dataclass(frozen=True, slots=True)
class WorkerSettings:
    topics: Topics
    pipeline: PipelineSettings = field(default_factory=PipelineSettings)
    models: ModelChoice = field(default_factory=ModelChoice)
    exactly_once: bool = True
    # The least time from the start of one batch to that of the next, when there is no backlog.
    batch_interval: float | None = None
    review: Review | None = None

    def __post_init__(self) -> None:
        if self.review:
            check_topic_name(self.review.topic)
            if self.review.topic in astuple(self.topics)[:-1]:
                raise SettingsError("--review-topic holds posts' text: give it a topic of its own")

    @property
    def interval(self) -> float:
        """A transaction costs some milliseconds of CPU however small it is, so it waits longer."""
        if self.batch_interval is not None:
            return self.batch_interval
        return 0.05 if self.exactly_once else 0.01

    @property
    def written_topics(self) -> list[str]:
        topics = [self.topics.output, self.topics.distributions, self.topics.dead_letters]
        return list(dict.fromkeys([*topics, self.review.topic] if self.review else topics))
