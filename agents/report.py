"""Draw and tabulate any run folders: curves, intervals over seeds, and what differs between them."""

from collections.abc import Sequence

from agents.system.cli import Parser, run
from agents.system.console import notice, say, show_table
from general_env.settings.text import user_path


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("report", __doc__)
    parser.add_argument("folders", metavar="DIR", nargs="+", help="run folders, or folders that hold some")
    parser.add_argument("--out", metavar="DIR", default="report", help="where to write it (default: report)")
    parser.add_argument("--curves", metavar="TAGS", help="further curves, as in 'train/*,my/tag' (default: your own)")
    args = parser.read(argv)

    from agents.studies.comparisons import read_comparisons  # Only now, to keep --help quick.
    from agents.studies.report_files import ranked_by, remarks_on, report_files
    from agents.studies.report_folder import PAGE, write_report
    from agents.studies.report_tables import results, without_empty_columns

    wanted = [tag.strip() for tag in args.curves.split(",")] if args.curves else None
    comparisons, out = read_comparisons(map(user_path, args.folders), wanted), user_path(args.out)
    write_report(out, report_files(comparisons))
    for comparison in comparisons:
        headings, *rows = without_empty_columns(results(comparison))
        say(f"\n{comparison.title}: the {ranked_by(comparison)}\n")
        show_table(headings, rows, numbers="{:.3f}")
        for remark in remarks_on(comparison):
            notice(remark)
    say(f"\nThe report is {out / PAGE}, with its plots, LaTeX tables and CSV files beside it.")


if __name__ == "__main__":
    run(main)
