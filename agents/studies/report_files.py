"""A report's files: its page, and for each game its plots and its table, and the sheets of them all."""

from collections.abc import Sequence

from agents.studies import plots, report_tables
from agents.studies.comparisons import Comparison
from agents.studies.report_folder import PAGE, TITLE
from agents.studies.report_tables import MOST_SHOWN, OWN_OPPONENT, main_measure, results, without_empty_columns
from agents.system.markup import Table, as_csv, as_latex, as_markdown, latex_text, markdown_text

_MOST_OWN_CURVES = 12
_METHOD = (
    "IQM is the mean of a setting's finished runs without the best and the worst quarter. The 95% interval is "
    "Student's, of the mean, and assumes that the runs' results are normally distributed."
)
_INTRODUCTION = (
    f"Runs that differ only in their seed form one setting. {_METHOD} In the plots, a line is the IQM, and a band is "
    "the range from the worst seed to the best."
)


def report_files(comparisons: Sequence[Comparison]) -> dict[str, bytes]:
    """Their contents, by name."""
    pictures, texts, page = dict[str, bytes](), dict[str, str](), [TITLE, _INTRODUCTION]
    for number, comparison in enumerate(comparisons, start=1):
        table = without_empty_columns(results(comparison))
        drawn = {f"curves-{number}": plots.draw_curves(comparison)}
        if tags := comparison.own_tags[:_MOST_OWN_CURVES]:
            drawn[f"own-curves-{number}"] = plots.draw_own_curves(comparison, tags)
        pictures |= {f"{stem}.{ending}": data for stem, forms in drawn.items() for ending, data in forms.items()}
        texts[f"results-{number}.tex"] = _latex_table(comparison, table)
        page += [f"## {markdown_text(comparison.title)}", *(f"![Learning curves]({stem}.png)" for stem in drawn)]
        page += [f"The {ranked_by(comparison)}:", as_markdown(table), *_between_settings(comparison)]
        page += map(markdown_text, remarks_on(comparison))
    texts[PAGE] = "\n\n".join(page) + "\n"
    texts["results.csv"] = as_csv(_all_results(comparisons))
    texts["runs.csv"] = as_csv(report_tables.all_runs(comparisons))
    texts["curves.csv"] = as_csv(report_tables.all_curves(comparisons))
    return pictures | {name: text.encode(errors="replace") for name, text in texts.items()}


def ranked_by(comparison: Comparison) -> str:
    fair = _fair_share(comparison)
    return f"final {main_measure(comparison).name}" + (f", where {fair:.3g} is fair" if fair else "")


def remarks_on(comparison: Comparison) -> list[str]:
    """What a reader of its tables must know."""
    remarks = list(comparison.doubts)
    if unfinished := [str(run.path) for run in comparison.runs if not run.finished]:
        remarks.append(f"Unfinished, and left out of these tables: {', '.join(unfinished)}.")
    if len(comparison.computes) > 1:
        remarks.append(f"The seconds are not like for like, since the runs differ: {'; '.join(comparison.computes)}.")
    if not comparison.has_one_objective:
        remarks.append(f"The runs trained against different opponents, so their figures {OWN_OPPONENT} are not ranked.")
    if len(tags := comparison.own_tags) > _MOST_OWN_CURVES:
        remarks.append(f"Of {len(tags)} further curves, the first {_MOST_OWN_CURVES} are drawn. Choose with --curves.")
    return remarks


def _between_settings(comparison: Comparison) -> list[str]:
    if len(comparison.settings) == 1:
        return []
    among = f", among the best {MOST_SHOWN}" if len(comparison.settings) > MOST_SHOWN else ""
    return [
        f"The probability that a run of each row beats a run of each column{among}:",
        as_markdown(report_tables.chances(comparison)),
        "The settings that differ:",
        as_markdown(report_tables.differences(comparison)),
    ]


def _latex_table(comparison: Comparison, table: Table) -> str:
    caption = latex_text(f"{comparison.title}: the {ranked_by(comparison)}. {_METHOD}")
    lines = [
        r"% This needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\footnotesize",
        rf"\caption{{{caption}}}",
    ]
    return "\n".join([*lines, as_latex(table) + r"\end{table}", ""])


def _all_results(comparisons: Sequence[Comparison]) -> Table:
    rows = Table()
    for comparison in comparisons:
        headings, *own = results(comparison)
        rows += ([comparison.title, main_measure(comparison).name, *row, _fair_share(comparison)] for row in own)
    return [["game", "measure", *headings, "fair share"], *rows]


def _fair_share(comparison: Comparison) -> float | None:
    return 1 / comparison.players if comparison.players > 1 and not comparison.stakes else None
