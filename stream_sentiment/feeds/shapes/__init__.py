"""One module for each shape of JSON message. `feeds.reader.Shape` says what each defines."""
