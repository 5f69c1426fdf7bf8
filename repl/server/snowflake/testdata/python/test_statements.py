import subprocess
import sys
import threading
import time

import pytest
import snowflake.connector
from snowflake.connector import DatabaseError, IntegrityError, ProgrammingError
from snowflake.connector.constants import QueryStatus

ENDLESS = "SELECT SYSTEM$WAIT(1, 'HOURS')"


def one(cursor, query):
    return cursor.execute(query).fetchone()[0]


def test_login(connect):
    with snowflake.connector.connect() as bare:
        assert one(bare.cursor(), "SELECT 1") == 1
    connection = connect(schema="s", warehouse="wh", role="loader", user="ann", session_parameters={"QUERY_TAG": "t"})
    cursor = connection.cursor()
    assert (connection.database, connection.schema, connection.warehouse, connection.role) == ("PY", "S", "WH", "LOADER")
    cursor.execute("USE WAREHOUSE big")
    cursor.execute("USE SCHEMA other")
    assert (connection.schema, connection.warehouse) == ("OTHER", "BIG")
    assert cursor.execute("SELECT CURRENT_USER(), CURRENT_ROLE(), CURRENT_WAREHOUSE(), CURRENT_SESSION()").fetchone() == (
        "ANN", "LOADER", "BIG", str(connection.session_id))
    assert one(cursor, "SELECT query_tag FROM TABLE(information_schema.query_history_by_session())") == "t"
    with pytest.raises(DatabaseError, match="Incorrect username or password"):
        connect(password="wrong")


def test_errors(cursor):
    cursor.execute("CREATE TABLE t (id INT NOT NULL)")
    for query, kind, number, state in [
        ("SELECT * FROM nowhere", ProgrammingError, 2003, "42S02"),
        ("SELEC 1", ProgrammingError, 1003, "42000"),
        ("SELECT 1 / 0", ProgrammingError, 100051, "22012"),
        ("INSERT INTO t VALUES (NULL)", IntegrityError, 100072, "22000"),
        ("SELECT 1; SELECT 2", ProgrammingError, 8, "0A000"),
        ("-- nothing", ProgrammingError, 900, "42601"),
        ("SELECT ST_POINT(1, 2)", ProgrammingError, 2, "0A000"),
    ]:
        with pytest.raises(kind) as raised:
            cursor.execute(query)
        assert (raised.value.errno, raised.value.sqlstate) == (number, state), query
        assert raised.value.sfqid


def test_counts(cursor):
    cursor.execute("CREATE TABLE t (id INT)")
    assert cursor.execute("INSERT INTO t VALUES (1), (2), (3)").rowcount == 3
    assert cursor.execute("UPDATE t SET id = id + 1 WHERE id > 1").rowcount == 2
    assert cursor.execute("""MERGE INTO t USING (SELECT * FROM VALUES (1), (8), (9)) s (id) ON t.id = s.id
        WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.id)""").rowcount == 3
    assert cursor.execute("DELETE FROM t WHERE id = 0").rowcount == 0
    assert cursor.sfqid == one(cursor, "SELECT LAST_QUERY_ID()")


def test_arrays(connect):
    connection = connect(paramstyle="qmark")
    cursor = connection.cursor()
    cursor.execute("CREATE TABLE t (id INT NOT NULL, name VARCHAR, size INT)")
    rows = [(i, f"n{i}", i if i % 2 else None) for i in range(30000)]
    assert cursor.executemany("INSERT INTO t VALUES (?, UPPER(?), ?)", rows).rowcount == 30000
    assert cursor.execute("SELECT id, LOWER(name), size FROM t ORDER BY id").fetchall() == rows

    with pytest.raises(IntegrityError):
        cursor.executemany("INSERT INTO t VALUES (?, ?, ?)", rows + [(None, "", 0)])
    assert one(cursor, "SELECT COUNT(*) FROM t") == 30000
    connection.autocommit(False)
    cursor.executemany("INSERT INTO t VALUES (?, ?, ?)", rows[:5000])
    assert one(cursor, "SELECT COUNT(*) FROM t") == 35000
    connection.rollback()
    assert one(cursor, "SELECT COUNT(*) FROM t") == 30000


def test_several_statements(cursor):
    cursor.execute("CREATE TABLE t (id INT); INSERT INTO t VALUES (1), (2); SELECT SUM(id) FROM t;", num_statements=0)
    assert cursor.fetchall() == [("Table T successfully created.",)]
    assert cursor.nextset().fetchall() == [(2,)]
    assert cursor.nextset().fetchall() == [(3,)]
    assert cursor.nextset() is None
    with pytest.raises(ProgrammingError, match="does not exist"):
        cursor.execute("DELETE FROM t WHERE id = 1; SELECT * FROM nowhere; DELETE FROM t", num_statements=3)
    assert one(cursor, "SELECT SUM(id) FROM t") == 2
    assert one(cursor, "BEGIN LET n := 2; RETURN n * 3; END") == 6


def test_asynchronous(connect):
    connection = connect()
    cursor = connection.cursor()
    cursor.execute_async("SELECT 7, SYSTEM$WAIT(100, 'MILLISECONDS')")
    query_id = cursor.sfqid
    for reader in cursor, connect().cursor():
        reader.get_results_from_sfqid(query_id)
        assert reader.fetchall() == [(7, "waited 100 milliseconds")]
    assert connection.get_query_status(query_id) == QueryStatus.SUCCESS

    cursor.execute_async("SELECT 1; SELECT 2", num_statements=2)
    cursor.get_results_from_sfqid(cursor.sfqid)
    assert (cursor.fetchall(), cursor.nextset().fetchall()) == ([(1,)], [(2,)])

    cursor.execute_async("SELECT 1 / 0")
    with pytest.raises(ProgrammingError, match="100051.*Division by zero"):
        while connection.is_still_running(connection.get_query_status_throw_if_error(cursor.sfqid)):
            time.sleep(0.01)


@pytest.mark.parametrize("query", [ENDLESS, "SELECT SUM(SEQ8() % 7) FROM TABLE(GENERATOR(ROWCOUNT => 100000000000))"])
def test_timeout_cancels(cursor, query):
    with pytest.raises(ProgrammingError) as raised:
        cursor.execute(query, timeout=1)
    assert (raised.value.errno, raised.value.sqlstate) == (604, "57014")
    assert one(cursor, "SELECT 1") == 1


def test_statement_timeout(connect):
    with pytest.raises(ProgrammingError, match="000630"):
        connect(session_parameters={"STATEMENT_TIMEOUT_IN_SECONDS": 1}).cursor().execute(ENDLESS)


def test_cancelling_by_id_and_by_session(connect):
    connection = connect()
    cursor = connection.cursor()
    for cancel in [
        lambda: cursor.abort_query(cursor.sfqid),
        lambda: connection.cursor().execute(f"SELECT SYSTEM$CANCEL_QUERY('{cursor.sfqid}')"),
        lambda: connect().cursor().execute(f"select system$cancel_all_queries({connection.session_id})"),
    ]:
        cursor.execute_async(ENDLESS)
        assert connection.get_query_status(cursor.sfqid) == QueryStatus.RUNNING
        assert cancel()
        with pytest.raises(ProgrammingError, match="000604"):
            cursor.query_result(cursor.sfqid)
    assert connection.schema == "test_cancelling_by_id_and_by_session"


def test_a_request_that_is_sent_again_runs_once(connect):
    cursor = connect(socket_timeout=1).cursor()
    cursor.execute("CREATE TABLE t (note VARCHAR)")
    cursor.execute("INSERT INTO t SELECT SYSTEM$WAIT(1500, 'MILLISECONDS')")
    assert one(cursor, "SELECT COUNT(*) FROM t") == 1


def test_sessions_are_apart(connect):
    writer, reader = connect(autocommit=False), connect(session_parameters={"LOCK_TIMEOUT": 1}).cursor()
    cursor = writer.cursor()
    cursor.execute("CREATE TABLE t (id INT)")
    cursor.execute("CREATE TEMPORARY TABLE own (id INT)")
    cursor.execute("SET n = 1")
    cursor.execute("INSERT INTO t VALUES ($n)")
    assert one(reader, "SELECT COUNT(*) FROM t") == 0
    for unseen in "SELECT * FROM own", "SELECT $n":
        with pytest.raises(ProgrammingError, match="does not exist"):
            reader.execute(unseen)
    with pytest.raises(ProgrammingError, match=f"session {writer.session_id}.*INSERT INTO t"):
        reader.execute("DELETE FROM t")
    transaction = one(cursor, "SELECT CURRENT_TRANSACTION()")
    assert transaction and transaction == one(cursor, "SELECT CURRENT_TRANSACTION()")
    writer.commit()
    assert one(cursor, "SELECT CURRENT_TRANSACTION()") is None
    assert one(reader, "SELECT COUNT(*) FROM t") == 1


def test_threads_share_a_connection(connect):
    connection = connect()
    connection.cursor().execute("CREATE TABLE t (id INT)")
    insert = lambda: [connection.cursor().execute("INSERT INTO t VALUES (1)") for _ in range(20)]
    threads = [threading.Thread(target=insert) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert one(connection.cursor(), "SELECT COUNT(*) FROM t") == 160


KILLED = """
import os, signal, snowflake.connector
cursor = snowflake.connector.connect().cursor()
cursor.execute("BEGIN")
cursor.execute("INSERT INTO py.killed.t VALUES (1)")
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_killed_client_is_rolled_back(cursor):
    cursor.execute("CREATE TABLE py.killed.t (id INT)")
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == -9
    cursor.execute("INSERT INTO py.killed.t VALUES (2)")
    assert cursor.execute("SELECT * FROM py.killed.t").fetchall() == [(2,)]
