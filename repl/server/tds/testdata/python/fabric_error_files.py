"""A load fails, its rejected rows are kept and read, and the mended ones are loaded."""
import unittest
from pathlib import Path

import pyodbc

from common import by_pyodbc, rows

FOLDER = "https://lake.blob.core.windows.net/Files/yellow/"
REJECTED = FOLDER + "_rejectedrows/*/*/"


class ErrorFiles(unittest.TestCase):
    def test_loop(self):
        Path("yellow").mkdir()
        Path("yellow/trips.csv").write_text("vendorID,passengerCount,fare\n1,2,9.5\n,1,4\n2,N/A,12\n3,4,20\n")
        connection = by_pyodbc(autocommit=True)
        cursor = connection.cursor()
        cursor.execute("DROP TABLE IF EXISTS dbo.TaxiTrips")
        cursor.execute("CREATE TABLE dbo.TaxiTrips (vendorID int NOT NULL, passengerCount int NOT NULL, fare float NOT NULL)")

        copy = f"COPY INTO [dbo].[TaxiTrips] FROM '{FOLDER}' WITH (FILE_TYPE = 'CSV'"
        with self.assertRaisesRegex(pyodbc.Error, r"(?s)byte offset 0, column 1 \(vendorID\).*\(13812\)"):
            cursor.execute(copy + ")")
        self.assertEqual(cursor.execute(copy + f", MAXERRORS = 10, ERRORFILE = '{FOLDER}')").rowcount, 2)

        errors = cursor.execute(f"SELECT * FROM OPENROWSET(BULK '{REJECTED}error.jsonl')").fetchall()
        self.assertEqual([e.ColumnName for e in errors], ["vendorID", "vendorID", "passengerCount"])
        self.assertEqual(rows(connection, f"SELECT * FROM OPENROWSET(BULK '{REJECTED}row.csv', HEADER_ROW = FALSE)"),
                         [("vendorID", "passengerCount", "fare"), (None, "1", "4"), ("2", "N/A", "12")])

        cursor.execute(f"CREATE TABLE Rejected AS SELECT * FROM OPENROWSET(BULK '{REJECTED}row.csv', HEADER_ROW = FALSE)")
        cursor.execute("UPDATE Rejected SET C2 = ? WHERE C2 = ?", "0", "N/A")
        cursor.execute("INSERT INTO dbo.TaxiTrips SELECT * FROM Rejected WHERE C1 = ?", "2")
        Path("yellow/corrected.csv").write_text("9,1,4\n")
        cursor.execute(f"COPY INTO dbo.TaxiTrips FROM '{FOLDER}corrected.csv' WITH (FILE_TYPE = 'CSV')")
        self.assertEqual(rows(connection, "SELECT * FROM dbo.TaxiTrips ORDER BY 1"),
                         [(1, 2, 9.5), (2, 0, 12), (3, 4, 20), (9, 1, 4)])


unittest.main()
