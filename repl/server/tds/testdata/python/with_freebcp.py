import subprocess
import sys
import unittest
from pathlib import Path

from common import HOST, PASSWORD, PORT, SAMPLES, by_pymssql, rows


def freebcp(*arguments):
    command = [sys.prefix + "/bin/freebcp", *arguments, "-S", f"{HOST}:{PORT}", "-U", "ada", "-P", PASSWORD]
    done = subprocess.run(command, capture_output=True, text=True, env={"LC_ALL": "C.UTF-8"}, check=False)
    return done.stdout + done.stderr


class Freebcp(unittest.TestCase):
    def setUp(self):
        self.connection = by_pymssql(autocommit=True)
        self.addCleanup(self.connection.close)
        self.run_sql = self.connection.cursor().execute

    def copy_in(self, table, text, *options):
        Path("in.csv").write_text(text)
        return freebcp(table, "in", "in.csv", "-c", "-t", ",", *options)

    def test_types_out_and_in(self):
        for declared, literal, value in SAMPLES:
            with self.subTest(declared):
                self.run_sql(f"DROP TABLE IF EXISTS one, two; CREATE TABLE one (n int, v {declared})")
                self.run_sql(f"CREATE TABLE two (n int, v {declared}); INSERT INTO one VALUES (1, {literal}), (2, NULL)")
                freebcp("one", "out", "one.txt", "-c", "-T", "1000000")
                said = freebcp("two", "in", "one.txt", "-c")
                self.assertEqual(rows(self.connection, "SELECT v FROM two ORDER BY n"), [(value,), (None,)], said)

    def test_identity_default_and_computed(self):
        self.run_sql("CREATE TABLE own (id int IDENTITY(10, 1), n int DEFAULT 7, twice AS n * 2)")
        self.copy_in("own", "1,1,\n2,,\n")
        self.copy_in("own", "50,,\n", "-E", "-h", "KEEP_NULLS, TABLOCK")
        self.assertEqual(rows(self.connection, "SELECT * FROM own"), [(10, 1, 2), (11, 7, 14), (50, None, None)])

    def test_refused_batch(self):
        self.run_sql("CREATE TABLE keyed (id int PRIMARY KEY)")
        self.assertIn("Msg 2627", self.copy_in("keyed", "1\n2\n3\n3\n", "-b", "2"))
        self.assertEqual(rows(self.connection, "SELECT id FROM keyed"), [(1,), (2,)])
        self.assertEqual(rows(self.connection, "SELECT kind, raw FROM copyinto.rejects"), [("unique", '{"id":3}')])

    def test_empty_file(self):
        self.run_sql("CREATE TABLE empty (id int)")
        self.assertIn("0 rows copied", self.copy_in("empty", ""))


unittest.main()
