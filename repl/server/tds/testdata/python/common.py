"""What the checks of Python's drivers share."""
import datetime as dt
import os
import sys
import uuid
from decimal import Decimal

import pymssql
import pyodbc

HOST, PORT, PASSWORD = os.environ["TDSHOST"], os.environ["TDSPORT"], os.environ["COPYINTO_PASSWORD"]
ODBC = (f"DRIVER={sys.prefix}/lib/libtdsodbc.so;SERVER={HOST};PORT={PORT};UID=ada;PWD={PASSWORD};"
        "TDS_Version=7.4;ClientCharset=UTF-8")
pyodbc.pooling = False
pyodbc.native_uuid = True


def by_pymssql(**options):
    return pymssql.connect(**{"server": HOST, "port": PORT, "user": "ada", "password": PASSWORD, **options})


def by_pyodbc(more="", **options):
    return pyodbc.connect(ODBC + more, **options)


# A type, a literal of it, and the value that the literal stands for.
SAMPLES = [
    ("bit", "1", True),
    ("tinyint", "255", 255),
    ("smallint", "-32768", -32768),
    ("int", "-2147483647", -2147483647),
    ("bigint", "9223372036854775807", 9223372036854775807),
    ("real", "1.5", 1.5),
    ("float", "-2.25e100", -2.25e100),
    ("decimal(5,2)", "-999.99", Decimal("-999.99")),
    ("numeric(38,10)", "1234567890123456789012345678.0123456789", Decimal("1234567890123456789012345678.0123456789")),
    ("money", "-922337203685477.5807", Decimal("-922337203685477.5807")),
    ("smallmoney", "214748.3647", Decimal("214748.3647")),
    ("date", "'1904-02-29'", dt.date(1904, 2, 29)),
    ("time(0)", "'23:59:59'", dt.time(23, 59, 59)),
    ("datetime", "'1753-01-01 23:59:59.997'", dt.datetime(1753, 1, 1, 23, 59, 59, 997000)),
    ("smalldatetime", "'2079-06-06 23:59'", dt.datetime(2079, 6, 6, 23, 59)),
    ("datetime2(3)", "'9999-12-31 23:59:59.999'", dt.datetime(9999, 12, 31, 23, 59, 59, 999000)),
    ("uniqueidentifier", "'00112233-4455-6677-8899-AABBCCDDEEFF'", uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")),
    ("char(6)", "'café'", "café  "),
    ("varchar(10)", "'€ café'", "€ café"),
    ("varchar(10) COLLATE Cyrillic_General_CI_AS", "N'чай'", "чай"),
    ("varchar(12) COLLATE Latin1_General_100_CI_AS_SC_UTF8", "N'茶 🙂'", "茶 🙂"),
    ("varchar(max)", "REPLICATE(CAST('é' AS varchar(max)), 70000)", "é" * 70000),
    ("text", "'old'", "old"),
    ("nchar(3)", "N'茶'", "茶  "),
    ("nvarchar(10)", "N'茶 🙂'", "茶 🙂"),
    ("nvarchar(max)", "REPLICATE(CAST(N'茶🙂' AS nvarchar(max)), 30000)", "茶🙂" * 30000),
    ("ntext", "N'古'", "古"),
    ("xml", "'<a b=\"1\">x</a>'", '<a b="1">x</a>'),
    ("binary(3)", "0x00FF", b"\x00\xff\x00"),
    ("varbinary(8)", "0x00FF", b"\x00\xff"),
    ("varbinary(max)", "0x" + "FF" * 70000, b"\xff" * 70000),
    ("image", "0x00FF", b"\x00\xff"),
]


def check_types(test, connection, marker):
    """Stores each sample as a literal and as a parameter, beside a NULL, and reads them back."""
    cursor = connection.cursor()
    for declared, literal, value in SAMPLES:
        with test.subTest(declared):
            cursor.execute(f"DROP TABLE IF EXISTS sample; CREATE TABLE sample (n int, v {declared})")
            cursor.execute(f"INSERT INTO sample VALUES (1, {literal})")
            cursor.execute(f"INSERT INTO sample (n, v) VALUES (2, {marker})", (value,))
            cursor.execute(f"INSERT INTO sample (n, v) VALUES (3, {marker})", (None,))
            cursor.execute("SELECT v FROM sample ORDER BY n")
            test.assertEqual([row[0] for row in cursor.fetchall()], [value, value, None])


def rows(connection, sql):
    cursor = connection.cursor()
    cursor.execute(sql)
    return [tuple(row) for row in cursor.fetchall()]
