import io
import urllib.error
import urllib.request

import pytest

from inspector.errors import InspectorError
from inspector.workbench import tokens

TEXT = "RW1 HO a-1 from=a to=b item=inv:Q-7 amt=1250.00 // Don't <|endoftext|> naïve 日本語\n\n  x"


@pytest.fixture(autouse=True)
def fetches(monkeypatch):
    """Stands in for the network: what is put in the list is served, and nothing else is."""
    served = []

    def urlopen(url, timeout):
        if not served:
            raise urllib.error.URLError("no route")
        return io.BytesIO(served.pop())

    monkeypatch.setattr(urllib.request, "urlopen", urlopen)
    return served


def test_without_a_vocabulary_there_is_no_count_and_no_fetch(fetches):
    fetches.append(b"unasked")
    assert tokens.count_tokens(TEXT) is None
    assert not tokens.is_available("cl100k_base")
    assert fetches == [b"unasked"]


@pytest.mark.parametrize("encoding", tokens.ENCODINGS)
def test_counts_equal_tiktokens_own(vocabularies, encoding):
    import tiktoken

    assert tokens.is_available(encoding)
    assert tokens.count_tokens(TEXT, encoding) == len(tiktoken.get_encoding(encoding).encode_ordinary(TEXT))


def test_a_damaged_file_is_neither_used_nor_removed(tmp_path, monkeypatch):
    damaged = tmp_path / "o200k_base.tiktoken"
    damaged.write_text("YQ== 0\n")
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    assert tokens.count_tokens("a") is None
    with pytest.raises(InspectorError, match="no intact"):
        tokens.use_folder(tmp_path)
    assert damaged.exists()


def test_a_chosen_folder_is_remembered(shared):
    tokens.use_folder(shared / "tokenizers")
    assert all(map(tokens.is_available, tokens.ENCODINGS))


def test_a_download_is_kept_when_its_hash_is_right(shared, fetches):
    fetches.append((shared / "tokenizers" / "fb374d419588a4632f3f557e76b4b70aebbca790").read_bytes())
    tokens.download("o200k_base")
    assert tokens.is_available("o200k_base")


def test_a_failed_or_wrong_download_says_so_and_keeps_nothing(fetches):
    with pytest.raises(InspectorError, match="could not be fetched"):
        tokens.download()
    fetches.append(b"<html>sign in</html>")
    with pytest.raises(InspectorError, match="nothing was kept"):
        tokens.download()
    assert not tokens.is_available()
