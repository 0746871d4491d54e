"""What one submission may use. docs/grading.md lists these."""

from dataclasses import dataclass

from fwdcourse.notebooks.restarts import STEP_SECONDS

MB = 2**20

THREADS = 64
OPEN_FILES = 64
FILE_BYTES = 64 * MB
SCRATCH_BYTES = 256 * MB
REPLY_BYTES = 16 * MB


@dataclass(frozen=True)
class Limits:
    """`seconds` bounds the CPU time, and also the time spent waiting, of one statement or call."""

    seconds: float = STEP_SECONDS
    memory_mb: int = 2048
    isolated: bool = True

    @property
    def total_seconds(self) -> float:
        return 60 * self.seconds
