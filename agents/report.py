"""Draw and tabulate any run folders: curves, intervals over seeds, and what differs between them."""

from collections.abc import Sequence

from agents.system.cli import Parser, run
from agents.system.console import notice, say, show_table
from agents.system.files import make_folder, write_atomically, writing_to
from general_env.settings.text import user_path

_METHOD = """# Runs compared

Runs that differ only in their seed form one setting. IQM is the mean of its finished runs without the best and
the worst quarter. The 95% interval is Student's, of the mean, and assumes that the runs' results are normally
distributed. In the plots, a line is the IQM, and a band runs from the worst seed to the best."""


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("report", __doc__)
    parser.add_argument("folders", metavar="DIR", nargs="+", help="run folders, or folders that hold some")
    parser.add_argument("--out", metavar="DIR", default="report", help="where to write it (default: report)")
    args = parser.read(argv)

    from agents.studies import plots  # Only now, to keep --help quick.
    from agents.studies import report_tables as tables
    from agents.studies.comparisons import read_comparisons

    comparisons, out = read_comparisons(map(user_path, args.folders)), make_folder(user_path(args.out))
    page, all_results = [_METHOD], tables.Table()
    for number, comparison in enumerate(comparisons, start=1):
        with writing_to(out):
            plots.draw_curves(comparison, out / f"curves-{number}.png")
        measure, (headings, *rows) = tables.main_measure(comparison)[1], tables.results(comparison)
        page += [f"## {tables.markdown_text(comparison.title)}", f"![Learning curves](curves-{number}.png)"]
        fair = 1 / comparison.players if comparison.players > 1 else None
        final = f"final {measure}" + (f", where {fair:.3g} is fair" if fair else "")
        page += [f"The {final}:", tables.as_markdown([headings, *rows])]
        if len(comparison.settings) > 1:
            page += [
                "The probability that a run of each row beats a run of each column:",
                tables.as_markdown(tables.chances(comparison)),
            ]
            page += ["The settings that differ:", tables.as_markdown(tables.differences(comparison))]
        if unfinished := [str(run.path) for group in comparison.settings.values() for run in group if not run.finished]:
            page.append(f"Unfinished, and left out of these tables: {tables.markdown_text(', '.join(unfinished))}.")
        for doubt in comparison.doubts:
            notice(doubt)
            page.append(tables.markdown_text(doubt))
        all_results[:1] = [["game", "measure", *headings, "fair share"]]
        all_results += ([comparison.title, measure, *row, fair] for row in rows)
        say(f"\n{comparison.title}: the {final}\n")
        show_table([str(heading) for heading in headings[:7]], (row[:7] for row in rows), numbers="{:.3f}")
    sheets = {"results": all_results, "runs": tables.all_runs(comparisons), "curves": tables.all_curves(comparisons)}
    with writing_to(out):
        write_atomically(out / "report.md", "\n\n".join(page) + "\n")
        for name, table in sheets.items():
            write_atomically(out / f"{name}.csv", tables.as_csv(table))
    say(f"\nThe report is {out / 'report.md'}, with its plots and CSV files beside it.")


if __name__ == "__main__":
    run(main)
