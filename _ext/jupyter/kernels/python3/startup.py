"""Runs in each page's kernel before its first cell."""


def _let_eval_follow_a_semicolon() -> None:
    """IPython hides a result if the last *stored* cell ends in ";", and {eval} is never stored."""
    from typing import Any

    from IPython.core.interactiveshell import ExecutionInfo, InteractiveShell

    shell: Any = InteractiveShell.instance()
    hook = shell.displayhook

    def judge_by_own_source(info: ExecutionInfo) -> None:
        source = shell.transform_cell(info.raw_cell)
        hook.quiet = lambda: hook.semicolon_at_end_of_expression(source)

    shell.events.register("pre_run_cell", judge_by_own_source)


def _keep_paths_out_of_warnings() -> None:
    """The path would be that of a temporary file on the machine that built the book."""
    import warnings

    def brief(message: Warning | str, category: type[Warning], *where: object) -> str:
        return f"{category.__name__}: {message}\n"

    warnings.formatwarning = brief  # type: ignore[assignment]


def _send_printed_text_whole() -> None:
    """MyST-NB starts a new line wherever the kernel's timer happened to flush."""
    import sys

    sys.stdout.flush_interval = 3600  # type: ignore[union-attr]


_let_eval_follow_a_semicolon()
_send_printed_text_whole()
_keep_paths_out_of_warnings()
