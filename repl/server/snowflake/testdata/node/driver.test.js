// These tests try the server with Snowflake's Node.js driver. They are run by `copyinto serve --`.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');

// The driver probes the clouds' metadata addresses as it loads, unless it is told not to.
assert.equal(process.env.SNOWFLAKE_DISABLE_PLATFORM_DETECTION, 'true', 'run this through copyinto serve');
const snowflake = require('snowflake-sdk');
snowflake.configure({ disableOCSPChecks: true, logLevel: 'OFF' });

// connect gives a function that runs a statement in a schema of the test's own.
async function connect(t, settings) {
  const connection = snowflake.createConnection({
    accessUrl: process.env.COPYINTO_SNOWFLAKE_URL, account: 'a', username: 'u', password: process.env.SNOWFLAKE_PASSWORD,
    database: 'node', schema: `"${t.name}"`, ...settings,
  });
  await new Promise((resolve, reject) => connection.connect((err) => (err ? reject(err) : resolve())));
  t.after(() => new Promise((resolve) => connection.destroy(resolve)));
  const run = (sqlText, options) => new Promise((resolve, reject) => {
    const complete = (err, statement, rows) => (err ? reject(err) : resolve(rows));
    run.statement = connection.execute({ sqlText, complete, ...options });
  });
  run.connection = connection;
  return run;
}

test('every type both ways', async (t) => {
  const run = await connect(t, { representNullAsStringNull: false });
  await run(`CREATE TABLE t (i INT, n NUMBER(10,2), f FLOAT, s VARCHAR, b BOOLEAN, x BINARY, d DATE, c TIME,
    ntz TIMESTAMP_NTZ, ltz TIMESTAMP_LTZ, tz TIMESTAMP_TZ, v VARIANT)`);
  const landing = '1969-07-20 20:17:40.250';
  await run('INSERT INTO t SELECT ?, ?, ?, ?, ?, TO_BINARY(?), ?, ?, ?, ?, ?, PARSE_JSON(?)', {
    binds: [-7, 12.34, 0.1, 'é\'"\n', true, '00ff', '1969-07-20', '20:17:40', landing, `${landing} +00:00`,
      `${landing} +05:30`, '{"a":[1]}'],
  });
  await run('INSERT INTO t (i) VALUES (?)', { binds: [null] });
  const [row, nulls] = await run('SELECT * FROM t ORDER BY i');
  assert.deepEqual([row.I, row.N, row.F, row.S, row.B, row.X.toString('hex'), row.V],
    [-7, 12.34, 0.1, 'é\'"\n', true, '00ff', { a: [1] }]);
  assert.deepEqual(JSON.parse(JSON.stringify([row.D, row.C, row.NTZ, row.LTZ, row.TZ])),
    ['1969-07-20', '20:17:40', landing, '1969-07-20 13:17:40.250 -0700', `${landing} +0530`]);
  assert.deepEqual(Object.values(nulls), Array(12).fill(null));
  await run('ALTER SESSION SET JS_TREAT_INTEGER_AS_BIGINT = TRUE');
  assert.equal(String((await run('SELECT 12345678901234567890123 n'))[0].N), '12345678901234567890123');
});

test('counts and arrays', async (t) => {
  const run = await connect(t);
  await run('CREATE TABLE t (id INT, name VARCHAR)');
  await run('INSERT INTO t VALUES (:1, :2)', { binds: [[1, 'a'], [2, null], [3, 'c']] });
  assert.equal(run.statement.getNumUpdatedRows(), 3);
  await run('DELETE FROM t WHERE name IS NULL');
  assert.equal(run.statement.getNumUpdatedRows(), 1);
});

test('errors', async (t) => {
  const run = await connect(t);
  await assert.rejects(run('SELECT * FROM nowhere'), { code: '002003', sqlState: '42S02' });
  await assert.rejects(connect(t, { password: 'wrong' }), { code: '390100' });
});

test('put, copy, validate and get', async (t) => {
  const run = await connect(t);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'files'));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  fs.writeFileSync(`${folder}/a.csv`, '1\n2x\n');
  fs.writeFileSync(`${folder}/b.csv`, '3\n');
  await run('CREATE TABLE t (id INT)');
  await run('CREATE STAGE s');
  assert.deepEqual((await run(`PUT file://${folder}/*.csv @s`)).map((file) => file.status), ['UPLOADED', 'UPLOADED']);
  await run('PUT file://c.csv @s AUTO_COMPRESS = FALSE', { fileStream: Buffer.from('4\n') });
  assert.deepEqual((await run('LIST @s')).map((file) => file.name), ['s/a.csv.gz', 's/b.csv.gz', 's/c.csv']);
  const files = await run('COPY INTO t FROM @s ON_ERROR = CONTINUE');
  assert.deepEqual(files.map((file) => [file.status, file.rows_loaded]),
    [['PARTIALLY_LOADED', 1], ['LOADED', 1], ['LOADED', 1]]);
  assert.deepEqual(await run("SELECT code, line FROM TABLE(VALIDATE(t, JOB_ID => '_last'))"), [{ CODE: 100038, LINE: 2 }]);
  await run(`GET @s/c.csv file://${folder}`);
  assert.equal(fs.readFileSync(`${folder}/c.csv`, 'utf8'), '4\n');
});

test('paths with spaces', async (t) => {
  const run = await connect(t);
  const folder = fs.mkdtempSync('my files ');
  fs.writeFileSync(`${folder}/a b.csv`, '1\n');
  await run('CREATE STAGE spaced');
  await run(`PUT 'file://${process.cwd()}/${folder}/a b.csv' @spaced/one`);
  await run(`PUT 'file://${process.cwd()}/${folder}/*.csv' @spaced/all`);
  assert.deepEqual((await run('LIST @spaced')).map((file) => file.name),
    ['spaced/all/a b.csv.gz', 'spaced/one/a b.csv.gz']);
});

test('chunks', async (t) => {
  const run = await connect(t);
  const rows = await run("SELECT SEQ8() n, REPEAT('x', 100) FROM TABLE(GENERATOR(ROWCOUNT => 60000))");
  assert.deepEqual(rows.map((row) => row.N), [...Array(60000).keys()]);
});

test('several statements', async (t) => {
  const { connection } = await connect(t);
  const results = [];
  await new Promise((resolve, reject) => connection.execute({
    sqlText: 'SELECT ? a; SELECT ? b', binds: [1, 'x'], parameters: { MULTI_STATEMENT_COUNT: 2 },
    complete(err, statement, rows) {
      results.push(rows);
      if (err) reject(err);
      else if (statement.hasNext()) statement.NextResult();
      else resolve();
    },
  }));
  assert.deepEqual(results, [[{ A: 1 }], [{ B: 'x' }]]);
});

test('asynchronous and cancelled statements', async (t) => {
  const run = await connect(t);
  await run('SELECT 7 n', { asyncExec: true });
  const finished = await run.connection.getResultsFromQueryId({ queryId: run.statement.getQueryId() });
  assert.deepEqual(await finished.streamRows().toArray(), [{ N: 7 }]);

  const endless = run("SELECT SYSTEM$WAIT(1, 'HOURS')");
  const cancelling = setInterval(() => run.statement.cancel(() => {}), 100);
  await assert.rejects(endless, { code: '000604' }).finally(() => clearInterval(cancelling));
});
