import os
import pytest

def test_reads(solution, monkeypatch):
    monkeypatch.setenv("SHOP_NAME", "corner")
    monkeypatch.setenv("SHOP_PORT", "81")
    assert solution.settings() == {"name": "corner", "port": 81}

def test_default(solution, monkeypatch):
    monkeypatch.delenv("SHOP_PORT", raising=False)
    got = solution.settings()
    assert "port" in got and got["port"] == 80
    assert "SHOP_PORT" not in os.environ

def test_bad(solution, monkeypatch):
    monkeypatch.setenv("SHOP_PORT", "many")
    with pytest.raises(ValueError):
        solution.settings()
