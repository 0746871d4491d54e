"""What one submission may use. docs/grading.md lists these."""

from dataclasses import dataclass

MB = 2**20

THREADS = 64
OPEN_FILES = 64
FILE_BYTES = 64 * MB
SCRATCH_BYTES = 256 * MB
REPLY_BYTES = 16 * MB
OUTPUT_CHARACTERS = 2000


@dataclass(frozen=True)
class Limits:
    """`seconds` bounds the CPU time, and also the time spent waiting, of one statement or call."""

    seconds: float = 10.0
    memory_mb: int = 2048
    isolated: bool = True

    @property
    def total_seconds(self) -> float:
        return 60 * self.seconds


def cut(text: str) -> str:
    if len(text) <= OUTPUT_CHARACTERS:
        return text
    return text[:OUTPUT_CHARACTERS] + "\n[cut short]"
