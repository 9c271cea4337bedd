"""The one error that the benchmarks raise."""


class BenchError(Exception):
    """A figure cannot be taken. The first line of the message goes into the table."""
