from tests.support.small_project import write_files
from woa.builders.autotools.source import show_source
from woa.engine.watch import SourceWatch
from woa.system.host import this_host


def show(tree, place):
    watch = SourceWatch(
        this_host().home, place.with_name("r.json"), [tree], "", lambda: [tree / "z"]
    )
    show_source(place, watch)
    watch.save()
    watch.end()


def test_a_copy_gets_the_edits_and_keeps_what_was_generated(tmp_path):
    tree, place = tmp_path / "tree", tmp_path / "place"
    write_files(tree, {"configure.ac": "", "src/a.c": "one", "z": "delivered"})
    (tree / "src/up").symlink_to("..")
    show(tree, place)
    (place / "configure").write_text("generated")
    write_files(tree, {"src/a.c": "two"})
    show(tree, place)
    files = {path.name: path.read_text() for path in place.rglob("*") if path.is_file()}
    assert files == {"configure.ac": "", "a.c": "two", "configure": "generated"}


def test_a_tree_with_its_configure_is_linked(tmp_path):
    write_files(tmp_path / "tree", {"configure": "", "configure.ac": ""})
    show(tmp_path / "tree", tmp_path / "place")
    assert (tmp_path / "place").resolve() == tmp_path / "tree"
