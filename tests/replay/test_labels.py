import json

from linestamp import Stamper
from tests.support.programs import linestamp


def test_the_longest_label_keeps_its_number(tmp_path):
    words = "reconciliation acknowledgement unsuccessful xx"
    calls = "".join(f'log.info("{words} a b shard{number}x")\n' for number in range(1001))
    (tmp_path / "src").mkdir()
    (tmp_path / "src/jobs.py").write_text(f"import logging\nlog = logging.getLogger(__name__)\n{calls}")
    linestamp("symbols", "build", "src", "--name", "shop", "--out", "app.lib", cwd=tmp_path)
    lines = [f"{words} a b shard{number}x" for number in range(1001)]
    (tmp_path / "app.log").write_text("\n".join(lines))

    stamps = list(Stamper(library=tmp_path / "app.lib").stamp_all(lines))
    labels = [stamp.statement.pattern for stamp in stamps]
    assert max(map(len, labels)) > 64
    output = linestamp("stamp", "app.log", "--library", "app.lib", cwd=tmp_path).stdout
    assert [json.loads(row)["pattern"] for row in output.splitlines()] == labels
    assert [stamp.pattern for stamp in stamps] == labels
