"""What one notebook may use. docs/grading.md lists these."""

from dataclasses import dataclass

MB = 2**20

THREADS = 64
OPEN_FILES = 4096  # As many as Jupyter gives a kernel.
FILE_BYTES = 64 * MB
SCRATCH_BYTES = 256 * MB
REPLY_BYTES = 16 * MB
MOST_RESTARTS = 30
# After a hang more are likely, so what is like it gets this share of the time.
SHORT_SHARE = 0.2
# PyTorch's first import can take a minute.
IMPORT_SHARE = 12
# For a test's own computing. The student's is counted in their own process.
OWN_SHARE = 3


@dataclass(frozen=True)
class Limits:
    """`seconds` bounds the CPU time, and also the time spent waiting, of one statement or call."""

    seconds: float = 10.0
    memory_mb: int = 2048
    isolated: bool = True

    @property
    def total_seconds(self) -> float:
        return 60 * self.seconds
