"""The errors that users see: one line that names the cause and, where there is one, the cure."""


class StreamSentimentError(Exception):
    """A failure that is no bug of ours. The command line prints it and exits with `exit_code`."""

    exit_code = 1


class SettingsError(StreamSentimentError):
    """An option, variable or configuration file is wrong."""

    exit_code = 2


class InputError(StreamSentimentError):
    """A data file cannot be read or used."""

    exit_code = 3


class ModelError(StreamSentimentError):
    """A model file or the model store cannot be used."""

    exit_code = 4


class BrokerError(StreamSentimentError):
    """Kafka refuses something that trying again will not mend."""

    exit_code = 5
