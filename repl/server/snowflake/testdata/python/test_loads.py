import datetime as dt
import gzip
import io

import pandas as pd
import pytest
from snowflake.connector import DictCursor, OperationalError, ProgrammingError
from snowflake.connector.pandas_tools import write_pandas


def staged(cursor, stage):
    return [row[0] for row in cursor.execute(f"LIST {stage}")]


def test_put_copy_validate(connect, tmp_path):
    cursor = connect().cursor(DictCursor)
    (tmp_path / "a.csv").write_text("1,x\n2y,y\n3,z\n")
    cursor.execute("CREATE TABLE t (id INT, name VARCHAR)")
    put = cursor.execute(f"PUT file://{tmp_path}/a.csv @%t").fetchone()
    assert (put["target"], put["status"]) == ("a.csv.gz", "UPLOADED")

    cursor = connect().cursor(DictCursor)  # the file is there for every session as soon as PUT returns
    with pytest.raises(ProgrammingError, match="(?s)100038 .*Numeric value '2y' is not recognized.*line 2"):
        cursor.execute("COPY INTO t")
    copied = cursor.execute("COPY INTO t ON_ERROR = CONTINUE").fetchone()
    assert (copied["status"], copied["rows_loaded"], copied["errors_seen"]) == ("PARTIALLY_LOADED", 2, 1)
    rejects = cursor.execute(f"SELECT * FROM TABLE(VALIDATE(t, JOB_ID => '{cursor.sfqid}'))").fetchall()
    assert [(r["CODE"], r["LINE"], r["REJECTED_RECORD"].strip()) for r in rejects] == [(100038, 2, "2y,y")]


def test_put_names(connect, tmp_path, monkeypatch):
    cursor = connect(paramstyle="qmark").cursor()
    monkeypatch.chdir(tmp_path)
    for name in "a b.csv", "é#%.csv", "s", "1.txt", "2.txt":
        (tmp_path / name).write_text(name)
    (tmp_path / "z.csv.gz").write_bytes(gzip.compress(b"z"))
    cursor.execute("CREATE STAGE s")
    cursor.execute(f"PUT file://{tmp_path}/*.csv* @s/glob")
    cursor.execute("PUT file://s @s/same")
    cursor.execute("PUT 'file://a b.csv' ? AUTO_COMPRESS = FALSE", ["@s/bound"])
    for name in "1.txt", "2.txt":
        cursor.execute(f"PUT file://{name} @s/{name}")
    cursor.execute("PUT file:///nowhere/stream.csv @s", file_stream=io.BytesIO(b"1"))
    assert staged(cursor, "@s") == [
        "s/1.txt/1.txt.gz", "s/2.txt/2.txt.gz", "s/bound/a b.csv", "s/glob/a b.csv.gz", "s/glob/z.csv.gz",
        "s/glob/é#%.csv.gz", "s/same/s.gz", "s/stream.csv.gz"]
    assert cursor.execute("PUT file://s @s/same").fetchone()[1::5] == ("s.gz", "SKIPPED")
    with pytest.raises(ProgrammingError, match="File doesn't exist"):
        cursor.execute("PUT file://absent.csv @s")
    with pytest.raises(ProgrammingError, match="does not exist"):
        cursor.execute("PUT file://s @absent")


def test_overwrite_and_get(cursor, tmp_path):
    cursor.execute("CREATE TEMPORARY STAGE s")
    for content, option, want in (b"1", "", None), (b"2", "", b"1"), (b"3" * 9_000_000, "OVERWRITE = TRUE", None):
        cursor.execute(f"PUT file:///a.csv @s/in AUTO_COMPRESS = FALSE {option}", file_stream=io.BytesIO(content))
        assert cursor.fetchone()[6] == ("SKIPPED" if want else "UPLOADED")
        assert cursor.execute(f"GET @s/in file://{tmp_path}").fetchone()[2] == "DOWNLOADED"
        assert (tmp_path / "a.csv").read_bytes() == (want or content)
    with pytest.raises(OperationalError, match="does not exist"):
        cursor.execute(f"GET @s/absent file://{tmp_path}")


def test_the_servers_own_files_are_out_of_reach(cursor):
    cursor.execute(f"CREATE STAGE s URL = 'file://{__file__}'")
    with pytest.raises(ProgrammingError, match="outside the mounts"):
        cursor.execute("SELECT $1 FROM @s")


def frame():
    return pd.DataFrame({
        "ID": [1, 2, 3], "PRICE": [1.5, None, -2.25], "NAME": ["a", None, "é"], "OK": [True, False, True],
        "DAY": [dt.date(2024, 2, 29), None, dt.date(1969, 1, 1)],
        "SEEN": pd.to_datetime(["2024-02-29 01:02:03.456", None, "1969-07-20 20:17:40.000"]),
    })


@pytest.mark.parametrize("exists, settings, copies", [
    (True, {}, 2),
    (True, {"overwrite": True}, 1),
    (False, {"auto_create_table": True}, 1),
    (True, {"auto_create_table": True}, 2),
    (True, {"auto_create_table": True, "overwrite": True}, 1),
    (False, {"auto_create_table": True, "table_type": "temporary"}, 1),
    (True, {"chunk_size": 1, "compression": "snappy"}, 2),
    (True, {"chunk_size": 1, "bulk_upload_chunks": True}, 2),
    (True, {"quote_identifiers": False, "use_vectorized_scanner": True}, 2),
])
def test_write_pandas(connect, exists, settings, copies):
    connection = connect()
    cursor = connection.cursor()
    if exists:
        cursor.execute("CREATE TABLE t (id INT, price FLOAT, name VARCHAR, ok BOOLEAN, day DATE, seen TIMESTAMP_NTZ)")
        write_pandas(connection, frame(), "T", use_logical_type=True)
    assert write_pandas(connection, frame(), "T", use_logical_type=True, **settings)[::2] == (True, 3)
    want = pd.concat([frame()] * copies).sort_values("ID").reset_index(drop=True)
    pd.testing.assert_frame_equal(cursor.execute("SELECT * FROM t ORDER BY id").fetch_pandas_all(), want)


def test_write_pandas_keeps_bytes(connect):
    connection = connect()
    write_pandas(connection, pd.DataFrame({"B": [b"a", b"\xff\x00"]}), "T", auto_create_table=True)
    assert connection.cursor().execute("SELECT * FROM t").fetchall() == [(b"a",), (b"\xff\x00",)]


def test_write_pandas_reports_rejects(connect):
    connection = connect()
    connection.cursor().execute("CREATE TABLE t (id INT)")
    bad = pd.DataFrame({"ID": ["1", "x"]})
    with pytest.raises(ProgrammingError, match="100071"):
        write_pandas(connection, bad, "T")
