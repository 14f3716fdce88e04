import pytest

from labkit.views.kit.esm import bundle


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('import { a } from "./missing.js";', "not a file beside it"),
        ('import "https://example.org/a.js";', "not a file beside it"),
        ('export {\n  a,\n} from "./main.js";', "in a circle"),
    ],
)
def test_an_import_that_cannot_be_inlined_is_refused(tmp_path, source, message):
    (tmp_path / "main.js").write_text(source)
    with pytest.raises(ImportError, match=message):
        bundle(tmp_path / "main.js")
