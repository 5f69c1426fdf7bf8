import datetime as dt
import unittest

import pymssql

from common import by_pymssql, check_types, rows


class Pymssql(unittest.TestCase):
    def setUp(self):
        self.connection = by_pymssql()
        self.addCleanup(self.connection.close)
        self.cursor = self.connection.cursor()

    def test_types(self):
        check_types(self, self.connection, "%s")
        zoned = dt.datetime(2024, 2, 29, 0, 30, tzinfo=dt.timezone(dt.timedelta(hours=5, minutes=45)))
        (got,), = rows(self.connection, "SELECT CAST('2024-02-29 00:30 +05:45' AS datetimeoffset)")
        self.assertEqual((got, got.utcoffset()), (zoned, zoned.utcoffset()))

    def test_wrong_password(self):
        with self.assertRaisesRegex(pymssql.OperationalError, "18456.*Login failed for user 'ada'"):
            by_pymssql(password="wrong")

    def test_error_by_number(self):
        self.cursor.execute("CREATE TABLE keyed (id int PRIMARY KEY)")
        with self.assertRaises(pymssql.IntegrityError) as caught:
            self.cursor.executemany("INSERT INTO keyed VALUES (%d)", [(1,), (1,)])
        self.assertEqual(caught.exception.args[0], 2627)
        self.assertEqual(rows(self.connection, "SELECT id FROM keyed"), [(1,)])

    def test_rollback(self):
        self.cursor.execute("CREATE TABLE undone (id int); INSERT INTO undone VALUES (1)")
        self.connection.commit()
        self.cursor.execute("INSERT INTO undone VALUES (2), (3)")
        self.assertEqual(self.cursor.rowcount, 2)
        self.connection.rollback()
        self.assertEqual(rows(self.connection, "SELECT id FROM undone"), [(1,)])

    def test_idle_transaction_blocks_nobody(self):
        self.cursor.execute("CREATE TABLE shared (id int)")
        self.connection.commit()
        self.assertEqual(rows(self.connection, "SELECT count(*), @@TRANCOUNT FROM shared"), [(0, 1)])
        with by_pymssql() as other:
            other.cursor().execute("SET LOCK_TIMEOUT 0; INSERT INTO shared VALUES (1)")
            other.commit()
        self.assertEqual(rows(self.connection, "SELECT id FROM shared"), [(1,)])

    def test_cancel(self):
        self.cursor.execute("SELECT 1 FROM GENERATE_SERIES(1, 99999) a, GENERATE_SERIES(1, 99999) b")
        self.assertEqual(self.cursor.fetchone(), (1,))
        self.assertEqual(rows(self.connection, "SELECT 42"), [(42,)])

    def test_output_parameter(self):
        self.cursor.execute("CREATE PROCEDURE twice @n int, @out int OUTPUT AS BEGIN SET @out = 2 * @n; RETURN 7 END")
        self.assertEqual(self.cursor.callproc("twice", (21, pymssql.output(int))), (21, 42))
        self.assertEqual(self.cursor.returnvalue, 7)

    def test_bulk_copy(self):
        self.cursor.execute("CREATE TABLE copied (id int NOT NULL, price float)")
        self.connection.bulk_copy("copied", [(n, n / 2) for n in range(2500)])
        self.assertEqual(rows(self.connection, "SELECT count(*), sum(price) FROM copied"), [(2500, 1561875.0)])

    def test_database_of_login(self):
        with by_pymssql(autocommit=True) as other:
            other.cursor().execute("CREATE DATABASE sales")
        with by_pymssql(database="sales", encryption="require") as other:
            self.assertEqual(rows(other, "SELECT DB_NAME()"), [("sales",)])


unittest.main()
