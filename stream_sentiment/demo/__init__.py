"""The whole product in one process, on a stand-in broker and an invented feed."""
