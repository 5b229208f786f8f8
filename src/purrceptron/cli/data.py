"""`purrceptron data`: choose the pictures that the notebooks load."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)


@click.group()
def data() -> None:
    """Choose the pictures that the notebooks load."""


@data.command()
@click.option(
    "--mirror",
    "mirrors",
    metavar="URL",
    multiple=True,
    help="A web folder with the two files, in place of the usual mirrors. May be repeated.",
)
def fetch(mirrors: tuple[str, ...]) -> None:
    """Download the classic photographs and use them."""
    from purrceptron.cats import obtain

    _choose(obtain.fetch(mirrors or obtain.MIRRORS, click.echo))


@data.command("import")
@click.argument("path", type=PATH)
def import_(path: Path) -> None:
    """Use the two .h5 files in the folder PATH."""
    from purrceptron.cats import obtain

    _choose(obtain.read_folder(path))


@data.command()
@click.argument("cats", type=PATH)
@click.argument("others", type=PATH)
@click.option(
    "--test-percent",
    type=click.IntRange(1, 99),
    default=20,
    show_default=True,
    help="How much of each folder is held out for testing.",
)
def pack(cats: Path, others: Path, test_percent: int) -> None:
    """Make a set from two folders of photos and use it."""
    from purrceptron.cats import pack, store

    _choose(store.encode(pack.pack(cats, others, test_percent / 100, click.echo)))


@data.command()
@click.option("--redraw", is_flag=True, help="First draw all the drawn sets again.")
def drawn(redraw: bool) -> None:
    """Go back to the drawn set."""
    from purrceptron.cats import store
    from purrceptron.cats.drawing.pictures import draw_set
    from purrceptron.cats.drawing.shortcut import draw_shortcut_sets

    if redraw:
        click.echo("Drawing about 3,500 pictures.")
        store.save_drawn(store.home(Path.cwd()), store.encode(draw_set()), draw_shortcut_sets())
    _choose({})


@data.command()
def info() -> None:
    """Say which set is in use, and check its files."""
    from purrceptron.cats import store
    from purrceptron.cats.chosen import as_problem, lr_utils

    _describe()
    click.echo("Whichever set is in use, the later lessons also load:")
    with as_problem():
        for name in lr_utils.DRAWINGS:
            path = lr_utils.find_drawings(name, Path.cwd())
            arrays = lr_utils.read_drawings(path).values()
            count = sum(len(each) for each in arrays if each.ndim == 4)
            click.echo(f"  {path}: {count:,} drawings")
    for folder in store.kept_sets(store.home(Path.cwd())):
        click.echo(f"An earlier set is kept in {folder}")


def _choose(files: dict[str, bytes]) -> None:
    from purrceptron.cats import store

    if kept := store.choose(store.home(Path.cwd()), files):
        click.echo(f'The last set is kept. To go back: purrceptron data import "{kept}"')
    _describe()
    click.echo("In a notebook that is open, run the cells again from the top.")


def _describe() -> None:
    from purrceptron.cats.chosen import as_problem, lr_utils

    with as_problem():
        click.echo(lr_utils.describe_dataset())
        files = lr_utils.find_files(Path.cwd())
        for path, (_, labels) in zip(files.values(), lr_utils.read_set(files), strict=True):
            click.echo(f"  {path}: {labels.sum()} cat, {(labels == 0).sum()} non-cat")
