import unittest

import pandas as pd
import sqlalchemy as sa

from common import HOST, ODBC, PASSWORD, PORT

BY_PYMSSQL = sa.URL.create("mssql+pymssql", "ada", PASSWORD, HOST, int(PORT))
BY_PYODBC = sa.URL.create("mssql+pyodbc", query={"odbc_connect": ODBC})
ENGINES = {
    "pymssql": sa.create_engine(BY_PYMSSQL),
    "pyodbc": sa.create_engine(BY_PYODBC),
    "fast": sa.create_engine(BY_PYODBC, fast_executemany=True),
}
FRAME = pd.DataFrame({
    "id": range(900),
    "price": [n / 4 if n % 7 else None for n in range(900)],
    "name": [f"café {n}" if n % 5 else None for n in range(900)],
    "sold": [n % 2 == 0 for n in range(900)],
    "at": pd.date_range("2024-01-01", periods=900, freq="h"),
})


class Pandas(unittest.TestCase):
    def check(self, engine, table, expected):
        found = pd.read_sql(f"SELECT * FROM {table} ORDER BY id", engine)
        pd.testing.assert_frame_equal(found, expected.sort_values("id", ignore_index=True), check_dtype=False)

    def test_to_sql(self):
        for name, engine in ENGINES.items():
            with self.subTest(name):
                FRAME.to_sql(name, engine, index=False)
                self.check(engine, name, FRAME)
                with self.assertRaisesRegex(ValueError, "already exists"):
                    FRAME.to_sql(name, engine, index=False, if_exists="fail")
                FRAME.to_sql(name, engine, index=False, if_exists="append", method="multi", chunksize=50)
                self.check(engine, name, pd.concat([FRAME, FRAME]))
                FRAME.head(9).to_sql(name, engine, index=False, if_exists="delete_rows")
                self.check(engine, name, FRAME.head(9))
                FRAME.set_index("id").to_sql(name, engine, if_exists="replace")
                pd.testing.assert_frame_equal(pd.read_sql(name, engine), FRAME, check_dtype=False)

    def test_reflection(self):
        engine = ENGINES["pyodbc"]
        with engine.begin() as connection:
            connection.exec_driver_sql("""
                CREATE TABLE parent (id int IDENTITY(5, 2) PRIMARY KEY, code nvarchar(8) NOT NULL UNIQUE);
                CREATE TABLE child (parent int REFERENCES parent ON DELETE CASCADE, price decimal(9,2) DEFAULT 0,
                    doubled AS price * 2 PERSISTED);
                CREATE INDEX by_price ON child (price)""")
        child = sa.Table("child", sa.MetaData(), autoload_with=engine)
        parent = child.metadata.tables["parent"]
        self.assertEqual([(key.column, key.ondelete) for key in child.foreign_keys], [(parent.c.id, "CASCADE")])
        self.assertEqual([(index.name, list(index.columns)) for index in child.indexes], [("by_price", [child.c.price])])
        self.assertEqual((str(child.c.price.type), child.c.doubled.computed.persisted), ("DECIMAL(9, 2)", True))
        self.assertEqual((parent.c.code.type.length, parent.c.id.identity.start), (8, 5))
        with engine.begin() as connection:
            self.assertEqual(connection.execute(parent.insert().values(code="a")).inserted_primary_key, (5,))


unittest.main()
