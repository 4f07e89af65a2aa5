from woa.builders.autotools.source import show_source
from woa.builders.folders import files_in
from woa.system.files import write_file


def test_a_copy_follows_the_tree_and_keeps_what_was_generated(tmp_path):
    tree, copy = tmp_path / "tree", tmp_path / "tree/home/source"
    for name in ("configure.ac", "a.c", "gone.c", ".git/HEAD", "../outside/b.c"):
        write_file(tree / name, name)
    (tree / "linked").symlink_to("../outside")
    (tree / "loop").symlink_to(".")
    (tmp_path / "outside/back").symlink_to(tree)
    show_source(tree, copy, [tree / "home"])
    write_file(copy / "configure", "generated")
    write_file(tree / "a.c", "edited")
    (tree / "gone.c").unlink()

    show_source(tree, copy, [tree / "home"])

    names = {name for name in files_in(copy) if not name.startswith(".woa")}
    assert names == {"configure.ac", "configure", "a.c", "linked/b.c"}
    assert (copy / "a.c").read_text() == "edited"


def test_changing_between_link_and_copy_leaves_the_tree_whole(tmp_path):
    tree, place = tmp_path / "tree", tmp_path / "source"
    write_file(tree / "configure.ac", "")
    for has_script in (False, True, False):
        (tree / "configure").unlink(missing_ok=True)
        if has_script:
            write_file(tree / "configure", "")
        show_source(tree, place, [])
        assert place.is_symlink() == has_script
        assert len(files_in(tree)) == 1 + has_script
