import datetime as dt
import json
import math
from decimal import Decimal

import pandas as pd
import pytest

INDIA = dt.timezone(dt.timedelta(minutes=330))
LANDING = dt.datetime(1969, 7, 20, 20, 17, 40, 250001)

VALUES = [
    ("INT", -(2**63)),
    ("INT", 10**38 - 1),
    ("NUMBER(10,2)", Decimal("-12.30")),
    ("NUMBER(38,9)", Decimal("-12345678901234567890123456789.123456789")),
    ("FLOAT", 0.1),
    ("FLOAT", -1.5e300),
    ("VARCHAR", "é'\"\\\n😀"),
    ("VARCHAR", ""),
    ("BOOLEAN", True),
    ("BOOLEAN", False),
    ("BINARY", b"\x00\xff"),
    ("DATE", dt.date(1, 1, 1)),
    ("DATE", dt.date(9999, 12, 31)),
    ("TIME", dt.time(23, 59, 59, 999999)),
    ("TIMESTAMP_NTZ", LANDING),
    ("TIMESTAMP_NTZ", dt.datetime(2024, 2, 29, 1, 2, 3, 4)),
    ("TIMESTAMP_TZ", LANDING.replace(tzinfo=INDIA)),
    ("TIMESTAMP_LTZ", LANDING.replace(tzinfo=INDIA)),
]


@pytest.mark.parametrize("result_format", ["ARROW", "JSON"])
@pytest.mark.parametrize("style, mark", [("pyformat", "%s"), ("qmark", "?")])
def test_every_type_both_ways(connect, result_format, style, mark):
    parameters = {"PYTHON_CONNECTOR_QUERY_RESULT_FORMAT": result_format}
    cursor = connect(paramstyle=style, session_parameters=parameters).cursor()
    for type_name, value in VALUES:
        bound = value
        if style == "qmark" and getattr(value, "tzinfo", None):
            bound = (type_name, value)
        cursor.execute(f"CREATE OR REPLACE TABLE t (n INT, v {type_name})")
        cursor.execute(f"INSERT INTO t VALUES (1, {mark}), (2, {mark})", (bound, None))
        assert cursor.execute("SELECT v FROM t ORDER BY n").fetchall() == [(value,), (None,)], type_name
        assert cursor._query_result_format == result_format.lower()


@pytest.mark.parametrize("scale", range(10))
def test_timestamps_of_every_scale(connect, scale):
    cursor = connect(timezone="Europe/Paris").cursor()
    clock = "20:17:40" + ".123456789"[: scale + 1].rstrip(".")
    wall = pd.Timestamp("1969-07-20 " + clock)
    instant = wall.tz_localize(INDIA)
    query = f"""SELECT '{wall}'::TIMESTAMP_NTZ({scale}), '{instant}'::TIMESTAMP_LTZ({scale}),
        '{instant}'::TIMESTAMP_TZ({scale}), '{clock}'::TIME({scale})"""
    assert list(cursor.execute(query).fetch_pandas_all().iloc[0])[:3] == [wall, instant, instant]
    ntz, ltz, tz, time = cursor.execute(query).fetchone()
    assert (ntz, ltz, tz, time) == (wall.floor("us"), instant.floor("us"), instant.floor("us"), wall.time())
    assert (ltz.utcoffset(), tz.utcoffset()) == (dt.timedelta(hours=1), dt.timedelta(minutes=330))


@pytest.mark.parametrize("result_format", ["ARROW", "JSON"])
def test_odd_values(cursor, result_format):
    cursor.execute(f"ALTER SESSION SET PYTHON_CONNECTOR_QUERY_RESULT_FORMAT = '{result_format}'")
    nan, infinity, nothing, document, array = cursor.execute(
        """SELECT 'NaN'::FLOAT, '-inf'::FLOAT, NULL, PARSE_JSON('{"b":{},"a":"x"}'), ARRAY_CONSTRUCT(1, 'é')"""
    ).fetchone()
    assert math.isnan(nan) and infinity == -math.inf and nothing is None
    assert document == '{\n  "a": "x",\n  "b": {}\n}'
    assert json.loads(array) == [1, "é"]


def test_description(cursor):
    cursor.execute("CREATE TABLE t (id INT NOT NULL, price NUMBER(10,2), name VARCHAR(5), seen TIMESTAMP_NTZ(3))")
    want = [("ID", 0, None, 38, 0, False), ("PRICE", 0, None, 10, 2, True), ("NAME", 2, 5, None, None, True),
            ("SEEN", 8, None, 0, 3, True)]
    for columns in cursor.describe("SELECT * FROM t"), cursor.execute("SELECT * FROM t").description:
        assert [(c.name, c.type_code, c.internal_size, c.precision, c.scale, c.is_nullable) for c in columns] == want
    assert cursor.fetchall() == []
    assert list(cursor.execute("SELECT * FROM t").fetch_pandas_all().columns) == ["ID", "PRICE", "NAME", "SEEN"]


@pytest.mark.parametrize("result_format", ["ARROW", "JSON"])
def test_chunks(cursor, result_format):
    cursor.execute(f"ALTER SESSION SET PYTHON_CONNECTOR_QUERY_RESULT_FORMAT = '{result_format}'")
    # Only the last chunk needs more than 64 bits.
    query = """SELECT n, IFF(n = 59999, 1e30::INT, n), REPEAT('x', 100)
        FROM (SELECT SEQ8() n FROM TABLE(GENERATOR(ROWCOUNT => 60000)))"""
    rows = cursor.execute(query).fetchall()
    assert len(cursor.get_result_batches()) > 2
    assert cursor.rowcount == 60000
    assert [row[0] for row in rows] == list(range(60000))
    assert [row[1] for row in rows[-2:]] == [59998, 10**30]
    if result_format == "ARROW":
        assert cursor.execute(query).fetch_pandas_all()["N"].tolist() == list(range(60000))
