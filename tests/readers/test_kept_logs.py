"""Logs as people keep them: compressed, behind a logger's prefix, exported, or saved from a spreadsheet."""

import bz2
import csv
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest
import zstandard

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.files import check_paths
from pytest_cachecheck.jsonio import thaw
from pytest_cachecheck.model import Usage
from pytest_cachecheck.readers import limits
from pytest_cachecheck.readers.damage import NotARecording
from tests.readers.recorders import URL, body, entry, lines, load, salvage, save, text
from tests.readers.services import MODEL, USAGE, attributes, bedrock

HALF_PAST_NINE = 1772357400
COMPRESSIONS = {"zst": zstandard.compress, "bz2": bz2.compress, "xz": lzma.compress}


def bodies(path, named=False):
    return [thaw(exchange.body) for exchange in load(path, named=named)]


@pytest.mark.parametrize("ending", COMPRESSIONS)
def test_compressed_and_appended_to(tmp_path, ending):
    data = b"".join(COMPRESSIONS[ending](lines(entry(turn)).encode()) for turn in (1, 0))
    assert bodies(save(tmp_path, f"app.log.2.{ending}", data)) == [body(0), body(1)]
    found, error = salvage(save(tmp_path, f"app.jsonl.{ending}", data[:-20]), named=False)
    assert (body(1) in [thaw(e.body) for e in found], "damaged or cut off" in error.message) == (True, True)


@pytest.mark.parametrize("ending", COMPRESSIONS)
def test_a_bomb_is_refused(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(limits, "INFLATED_BYTES", 1000)
    _, error = salvage(save(tmp_path, f"a.jsonl.{ending}", COMPRESSIONS[ending](b"\n" * 8_000_000)), named=False)
    assert "decompresses to more than" in error.message


def test_an_archive_is_named_and_a_program_is_not(tmp_path):
    log = save(tmp_path, "a.jsonl", lines(entry()))
    for name in ("old.zip", "tool.jar"):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.write(log, "a.jsonl")
    with tarfile.open(tmp_path / "older.tar.gz", "w:gz") as archive:
        archive.add(log, "a.jsonl")
    report = check_paths([tmp_path], Settings())
    assert [name for name in ("old.zip", "older.tar.gz", "tool.jar") if name in str(report.not_judged)] == [
        "old.zip",
        "older.tar.gz",
    ]
    assert (len(report.requests), report.exit_code()) == (1, 0)
    assert "unpack it" in check_paths([tmp_path / "old.zip"], Settings()).problems[0].message


@pytest.mark.parametrize("name", ["app.log", "app.log.2026-03-01", "000000", "out.txt"])
@pytest.mark.parametrize(
    "form",
    [
        "2026-03-01 09:30:00,123 INFO [llm] {}",
        "[2026-03-01T09:30:00Z] {}\r",
        "INFO:app.llm:{}",
        "web-1  | {}",
        'Mar  1 09:30:00 host app[7]: sent={} path="/chat"',
        "\x1b[32m09:30:00 {}\x1b[0m",
    ],
)
def test_lines_behind_a_prefix(tmp_path, name, form):
    logged = [text(entry(1)), "Listening", text({"model": "invoice", "rows": 3}), '{"cut', text(entry(0))]
    found = load(save(tmp_path, name, "".join(form.format(it) + "\n" for it in logged)), named=False)
    assert [(thaw(e.body), e.line) for e in found] == [(body(0), 5), (body(1), 1)]


def test_the_prefix_gives_the_time_that_an_entry_lacks(tmp_path):
    logged = "Starting\n" + "".join(f"2026-03-01 10:30:0{n} +0100 {text({'body': body(n)})}\n" for n in (2, 1))
    assert [e.time for e in load(save(tmp_path, "out", logged))] == [HALF_PAST_NINE + 1, HALF_PAST_NINE + 2]


def test_an_entry_that_the_logger_cut_short(tmp_path):
    found, error = salvage(save(tmp_path, "a.log", f"INFO {text(entry())}\nINFO {text(entry(1))[:-90]}\n"), named=False)
    assert (len(found), error.line) == (1, 2)


@pytest.mark.parametrize("name", ["test_app.py", "README.md"])
def test_code_and_prose_are_no_text_logs(tmp_path, name):
    assert type(salvage(save(tmp_path, name, f"INFO = {text(entry())}\n"), named=False)[1]) is NotARecording


def table(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


LOGGED = [bedrock(turn, {}) for turn in (1, 0)]
MESSAGES = [text(LOGGED[0]), "START RequestId: 1", text({"level": "info"}), text(LOGGED[1])]
PICKED = {"modelId": MODEL} | {
    f"{side}.{k}": str(n) for side in ("input", "output") for k, n in LOGGED[0][side].items()
}
SPANS = [{"traceId": str(n), "timestamp": (HALF_PAST_NINE + n) * 10**6, "tags": attributes(n)} for n in (1, 0)]
EXPORTS = {
    "pages.json": lines({"events": []}, *({"events": [{"message": it}]} for it in MESSAGES), {"events": []}),
    "subscription": "".join(text({"logEvents": [{"message": it}]}) for it in MESSAGES),
    "000000.gz": gzip.compress("".join(f"2026-03-01T09:31:00.000Z {it}\n" for it in MESSAGES).encode()),
    "insights.json": text({"results": [[{"field": "@message", "value": it}] for it in MESSAGES]}, indent=2),
    "insights-console.json": text([{"@timestamp": "2026-03-01 09:31:00.000", "@message": it} for it in LOGGED]),
    "insights.csv": table([("@timestamp", "@message"), *(("2026-03-01 09:31:00.000", it) for it in MESSAGES)]),
    "insights-fields.json": text(
        {
            "results": [
                [{"field": k, "value": v} for k, v in (PICKED | {"@timestamp": f"2026-03-01 09:30:0{n}.000"}).items()]
                for n in (1, 0)
            ]
        }
    ),
    "docker-json.log": lines(*({"log": f"INFO {it}\n", "stream": "stdout"} for it in MESSAGES)),
    "zipkin.json": text([[span] for span in SPANS]),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports(tmp_path, name):
    found = load(save(tmp_path, name, EXPORTS[name]), named=False)
    assert [(e.reply.usage, e.time) for e in found] == [(USAGE, HALF_PAST_NINE), (USAGE, HALF_PAST_NINE + 1)]


def test_a_damaged_event_costs_a_page_no_other(tmp_path):
    events = [{"message": it} for it in (MESSAGES[0][:-9], MESSAGES[3])]
    found, error = salvage(save(tmp_path, "a.json", text({"events": events})))
    assert (len(found), error.line) == (1, 1)


@pytest.mark.parametrize("key", ["ts", "start_time", "startTime"])
def test_other_names_for_the_time(tmp_path, key):
    assert load(save(tmp_path, "a.jsonl", lines({key: HALF_PAST_NINE, "body": body()})))[0].time == HALF_PAST_NINE


HEADER = "time,model,input_tokens,cache_read_input_tokens,cache_creation_input_tokens,output_tokens"
ROW = f"2026-03-01 09:30:00,{MODEL},3,2000,500,9"


@pytest.mark.parametrize(
    "data",
    [
        f"{HEADER}\n{ROW}",
        f"{HEADER}\nUTC,,tokens,tokens,tokens,tokens\n{ROW}\n2026-03-02,,0,0,0,0",
        f"\ufeffsep=;\r\n{HEADER}\r\n{ROW}\r\n".replace(",", ";").replace("2000", "2.000"),
        f"{HEADER}\r{ROW}\r".replace(",", "\t").encode("utf-16"),
        f"Usage, März\n\n{HEADER},,\n,,,,,,,\n{ROW},,\nTotal,,3,2000,500,9,,\nExported today\n".encode("cp1252"),
        f"{HEADER}\n{ROW}\n{HEADER}\n".replace("2000", '"2,000.00"').replace("2026-03-01 09:30:00", "46082.39583333"),
        f"Date,Model Name, Input Tokens,Cache Read Tokens,Cache Creation Tokens,Output Tokens\n{ROW}",
        f"ts,model,prompt_tokens,cached_tokens,cache_write_tokens,completion_tokens\n{ROW.replace(',3,', ',2503,')}",
        "usage_date_utc,model_version,usage_input_tokens_no_cache,usage_input_tokens_cache_read,"
        f"usage_input_tokens_cache_write_5m,usage_output_tokens\n{ROW}",
    ],
)
def test_usage_in_a_table(tmp_path, data):
    [row] = load(save(tmp_path, "usage.csv", data), named=False)
    assert (row.model, row.reply.usage, row.time) == (MODEL, USAGE, HALF_PAST_NINE)


def test_a_date_in_the_spreadsheets_locale_leaves_the_bill_without_times(tmp_path):
    [row] = load(save(tmp_path, "a.csv", f"{HEADER}\n1/3/2026 9:30,{MODEL},3,,500,9"))
    assert (row.time, row.reply.usage) == (None, Usage(3, 0, 500, 0, 9))


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (ROW.replace("2000", "2.5"), "whole number"),
        (ROW.replace("2000", "2,000"), "7 cells"),
        (ROW[:-8], "4 cells"),
        (ROW.replace(MODEL, ""), "no model"),
        (ROW.replace(",3,", ",n/a,"), "whole number"),
        (ROW.replace(",3,", ",,"), "no input"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_are_read(tmp_path, bad, message):
    found, error = salvage(save(tmp_path, "a.csv", f"{HEADER}\n{ROW}\n\n{bad}\n{ROW}\n"), named=False)
    assert (len(found), error.line, message in error.message) == (2, 4, True)


def test_a_table_without_the_columns_says_which_it_needs(tmp_path):
    assert "`model`" in salvage(save(tmp_path, "a.csv", "engine,input_tokens\nclaude,3\n"))[1].message


def test_requests_in_a_table(tmp_path):
    large, limit = body() | {"system": "word " * 50_000}, csv.field_size_limit()
    assert bodies(save(tmp_path, "a.csv", table([("url", "body"), (URL, text(large, indent=1))]))) == [large]
    assert csv.field_size_limit() == limit


def test_a_benchmarks_results_are_usage_only_if_named(tmp_path):
    path = save(tmp_path, "results.csv", f"model,input_tokens,score\n{MODEL},3,0.9\n")
    assert (type(salvage(path, named=False)[1]), len(load(path))) == (NotARecording, 1)
