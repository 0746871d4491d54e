"""Runs in each page's kernel before its first cell."""


def _let_eval_follow_a_semicolon() -> None:
    """IPython hides a result if the last *stored* cell ends in ";", and {eval} is never stored."""
    from IPython.core.interactiveshell import ExecutionInfo, InteractiveShell

    shell = InteractiveShell.instance()
    hook = shell.displayhook

    def judge_by_own_source(info: ExecutionInfo) -> None:
        source = shell.transform_cell(info.raw_cell)
        hook.quiet = lambda: hook.semicolon_at_end_of_expression(source)

    shell.events.register("pre_run_cell", judge_by_own_source)


_let_eval_follow_a_semicolon()
