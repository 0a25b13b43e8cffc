"""An algorithm with its settings: what `train` runs once, and cross-validation once a fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from stream_sentiment.errors import SettingsError
from stream_sentiment.model.catalog import resolve
from stream_sentiment.model.table import Model
from stream_sentiment.training import algorithms as fast
from stream_sentiment.training.dataset import Progress
from stream_sentiment.training.posts import Posts
from stream_sentiment.training.textbook import algorithms as textbook
from stream_sentiment.training.textbook.settings import TextbookSettings

# Each setting, and the algorithms that it means something to.
APPLIES_TO = {
    "class_weights": tuple(fast.ALGORITHMS),
    **dict.fromkeys(("tokenizer", "stop_words", "vocabulary_size"), tuple(textbook.ALGORITHMS)),
    **dict.fromkeys(("distinct", "learning_rate", "steps", "tolerance"), ("frequency-lr",)),
}


@dataclass(frozen=True, slots=True)
class Recipe:
    algorithm: str
    # A model is the base to adapt.
    settings: fast.TrainSettings | TextbookSettings | Model

    @property
    def title(self) -> str:
        return (
            f"adapted {self.settings.name}" if isinstance(self.settings, Model) else self.algorithm
        )

    def fit(self, posts: Posts, progress: Progress) -> Model:
        if isinstance(self.settings, Model):
            # Imported here: SciPy's optimisers are slow to load.
            from stream_sentiment.training.adapt import adapt

            posts.data.require_two_classes()
            progress("Adapting", 0, 1)
            return adapt(self.settings, posts.data, posts.samples)
        if isinstance(self.settings, TextbookSettings):
            return textbook.train_textbook(self.algorithm, posts.data, self.settings, progress)
        return fast.train(self.algorithm, posts.data, self.settings, progress)


def recipes_from(algorithms: Sequence[str], options: Mapping[str, Any]) -> list[Recipe]:
    """Each setting that is given goes to the algorithms it applies to, and there must be one.

    A base stands in for its own algorithm, or else for one on the fast features.
    """
    given = {
        name: options[name]
        for name in APPLIES_TO
        if options[name] is not None and options[name] is not False
    }
    base = resolve(options["base"], options["store"]) if options["base"] else None
    adapted = None
    if base:
        own_algorithm = base.manifest.algorithm
        algorithms = algorithms or [own_algorithm]
        adapted = next((a for a in (own_algorithm, *fast.ALGORITHMS) if a in algorithms), None)
        if not adapted:
            raise SettingsError(f"--base {base.name} does not go with --algorithm {algorithms[0]}")
    trained = [algorithm for algorithm in algorithms if algorithm != adapted]
    for name in given:
        if base and not trained:
            raise SettingsError(f"--{name.replace('_', '-')} does not apply with --base")
        if not set(trained) & set(APPLIES_TO[name]):
            raise SettingsError(
                f"--{name.replace('_', '-')} applies only to --algorithm "
                + ", ".join(APPLIES_TO[name])
            )
    recipes = []
    for algorithm in dict.fromkeys(algorithms):
        own = {name: value for name, value in given.items() if algorithm in APPLIES_TO[name]}
        if base and algorithm == adapted:
            recipes.append(Recipe(algorithm, base))
        elif algorithm in textbook.ALGORITHMS:
            recipes.append(Recipe(algorithm, TextbookSettings(**own)))
        else:
            balanced = own.get("class_weights") != "none"
            recipes.append(Recipe(algorithm, fast.TrainSettings(balanced=balanced)))
    return recipes
