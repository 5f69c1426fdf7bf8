import datetime as dt
import os
import threading
import unittest
from decimal import Decimal

import pyodbc

from common import by_pyodbc, check_types, rows


class Pyodbc(unittest.TestCase):
    def setUp(self):
        self.connection = by_pyodbc()
        self.addCleanup(self.connection.close)
        self.cursor = self.connection.cursor()

    def test_types(self):
        check_types(self, self.connection, "?")

    def test_tls(self):
        os.environ["SSL_CERT_FILE"] = os.environ["COPYINTO_CERTIFICATE"]
        for level in "require", "strict":
            with self.subTest(level):
                self.assertEqual(rows(by_pyodbc(";Encryption=" + level), "SELECT 1"), [(1,)])

    def test_error_by_number(self):
        self.cursor.execute("CREATE TABLE strict (id int NOT NULL)")
        with self.assertRaisesRegex(pyodbc.IntegrityError, r"does not allow nulls.*\(515\)"):
            self.cursor.execute("INSERT INTO strict VALUES (?)", None)
        with self.assertRaisesRegex(pyodbc.ProgrammingError, r"Invalid object name 'absent'.*\(208\)"):
            self.cursor.execute("SELECT * FROM absent WHERE id = ?", 1)

    def test_rollback(self):
        self.cursor.execute("CREATE TABLE undone (id int)").execute("INSERT INTO undone VALUES (?)", 1).commit()
        self.assertEqual(self.cursor.execute("UPDATE undone SET id = ?", 2).rowcount, 1)
        self.connection.rollback()
        self.assertEqual(rows(self.connection, "SELECT id, @@TRANCOUNT FROM undone"), [(1, 1)])

    def test_cancel(self):
        threading.Timer(0.5, self.cursor.cancel).start()
        with self.assertRaisesRegex(pyodbc.Error, "HY008"):
            self.cursor.execute("WAITFOR DELAY '01:00:00'")
        self.assertEqual(rows(self.connection, "SELECT 42"), [(42,)])

    def test_cancelled_write_keeps_the_transaction(self):
        self.cursor.execute("CREATE TABLE endless (n int); INSERT INTO endless VALUES (7)")
        threading.Timer(0.5, self.cursor.cancel).start()
        with self.assertRaisesRegex(pyodbc.Error, "HY008"):
            self.cursor.execute("UPDATE endless SET n = (SELECT max(a.value ^ b.value) "
                                "FROM GENERATE_SERIES(1, 99999) a, GENERATE_SERIES(1, 99999) b)")
        self.connection.commit()
        self.assertEqual(rows(self.connection, "SELECT n FROM endless"), [(7,)])

    def test_reset(self):
        self.cursor.execute("SET DATEFIRST 1").execute("{CALL sys.sp_reset_connection}")
        self.assertEqual(rows(self.connection, "SELECT @@DATEFIRST"), [(7,)])

    def test_fast_executemany(self):
        self.cursor.execute("CREATE TABLE many (id int, price decimal(9,2), name nvarchar(20), at datetime2(3), raw varbinary(4))")
        sent = [(n, Decimal(n) / 4, f"茶 {n}", dt.datetime(2024, 1, 1, 1, 1, 1), b"ab") for n in range(500)]
        sent.append((500, None, None, None, None))
        self.cursor.fast_executemany = True
        self.cursor.executemany("INSERT INTO many VALUES (?, ?, ?, ?, ?)", sent)
        self.assertEqual(rows(self.connection, "SELECT * FROM many ORDER BY id"), sent)

    def test_fast_executemany_keeps_long_values(self):
        text = "é" * 9000
        samples = [("varchar(max)", text), ("nvarchar(max)", text), ("text", text), ("varchar(8000)", text[:8000]),
                   ("xml", f"<a>{text}</a>"), ("varbinary(max)", b"\xff" * 9000), ("image", b"\xff" * 9000)]
        self.cursor.fast_executemany = True
        for declared, value in samples:
            with self.subTest(declared):
                self.cursor.execute(f"DROP TABLE IF EXISTS long; CREATE TABLE long (n int, v {declared})")
                sent = [(1, value), (2, None), (3, value)]
                self.cursor.executemany("INSERT INTO long VALUES (?, ?)", sent)
                self.assertTrue(rows(self.connection, "SELECT * FROM long ORDER BY n") == sent)

    def test_fast_executemany_leaves_the_code_page_to_the_server(self):
        self.cursor.execute("CREATE TABLE narrow (v varchar(9))")
        self.cursor.fast_executemany = True
        self.cursor.executemany("INSERT INTO narrow VALUES (?)", [("a茶b",)])
        self.assertEqual(rows(self.connection, "SELECT v FROM narrow"), [("a?b",)])

    def test_results_in_order(self):
        self.cursor.execute("CREATE TABLE ordered (n int); INSERT INTO ordered VALUES (1), (2); SELECT 'a'; SELECT 'b'")
        self.assertEqual(self.cursor.rowcount, 2)
        for letter in "ab":
            self.assertTrue(self.cursor.nextset())
            self.assertEqual([row[0] for row in self.cursor], [letter])
        self.assertFalse(self.cursor.nextset())

    def test_procedure(self):
        self.cursor.execute("CREATE PROCEDURE greet @name nvarchar(9) AS SELECT N'hello ' + @name")
        self.assertEqual(self.cursor.execute("{CALL greet (?)}", "you").fetchval(), "hello you")

    def test_catalog(self):
        self.cursor.execute("CREATE TABLE listed (id int IDENTITY PRIMARY KEY, name varchar(30))")
        self.assertEqual([(t.table_schem, t.table_name, t.table_type) for t in self.cursor.tables("list%", tableType="TABLE")],
                         [("dbo", "listed", "TABLE")])
        self.assertEqual([(c.column_name, c.type_name, c.column_size, c.nullable) for c in self.cursor.columns("listed")],
                         [("id", "int identity", 10, 0), ("name", "varchar", 30, 1)])
        self.assertEqual([key.column_name for key in self.cursor.primaryKeys("listed")], ["id"])


unittest.main()
