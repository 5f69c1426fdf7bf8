// Its argument is the folder node_modules.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { Connection, Request, TYPES } = require(process.argv[2] + '/tedious');

const settle = (resolve, reject) => (err, result) => (err ? reject(err) : resolve(result));
const called = (start) => new Promise((resolve, reject) => start(settle(resolve, reject)));

async function connect(t, options = {}) {
  const connection = new Connection({
    server: process.env.TDSHOST,
    authentication: { type: 'default', options: { userName: 'ada', password: process.env.COPYINTO_PASSWORD } },
    options: {
      port: Number(process.env.TDSPORT), serverName: 'localhost', rowCollectionOnRequestCompletion: true,
      cryptoCredentialsDetails: { ca: fs.readFileSync(process.env.COPYINTO_CERTIFICATE) }, requestTimeout: 0,
      connectTimeout: 120000, cancelTimeout: 120000, ...options,
    },
  });
  await called((done) => connection.connect(done));
  t.after(() => connection.close());
  return connection;
}

function query(connection, sql, prepare = () => {}, method = 'execSql') {
  return called((done) => {
    const request = new Request(sql, (err, _, rows) => done(err, rows?.map((row) => row.map((cell) => cell.value))));
    prepare(request);
    connection[method](request);
  });
}

function bulkCopy(connection, table, columns, rows, options = {}) {
  return called((done) => {
    const load = connection.newBulkLoad(table, options, done);
    for (const [name, type, more] of columns) load.addColumn(name, type, { nullable: true, ...more });
    connection.execBulkLoad(load, rows);
  });
}

const moment = new Date('2024-02-29T23:59:58.123Z');
// A type, tedious' own with its options, a literal, and the value that it stands for.
const samples = [
  ['bit', TYPES.Bit, {}, '1', true],
  ['tinyint', TYPES.TinyInt, {}, '255', 255],
  ['smallint', TYPES.SmallInt, {}, '-32768', -32768],
  ['int', TYPES.Int, {}, '2147483647', 2147483647],
  ['bigint', TYPES.BigInt, {}, '-9007199254740991', '-9007199254740991'],
  ['real', TYPES.Real, {}, '1.5', 1.5],
  ['float', TYPES.Float, {}, '1e-300', 1e-300],
  ['decimal(12,3)', TYPES.Decimal, { precision: 12, scale: 3 }, '-1234.125', -1234.125],
  ['numeric(30,2)', TYPES.Numeric, { precision: 30, scale: 2 }, '0.25', 0.25],
  ['money', TYPES.Money, {}, '-5000000.5', -5000000.5],
  ['smallmoney', TYPES.SmallMoney, {}, '-1.5', -1.5],
  ['date', TYPES.Date, {}, "'2024-02-29'", new Date('2024-02-29')],
  ['time(3)', TYPES.Time, { scale: 3 }, "'23:59:58.123'", new Date('1970-01-01T23:59:58.123Z')],
  ['datetime', TYPES.DateTime, {}, "'2024-02-29T23:59:58.123'", moment],
  ['smalldatetime', TYPES.SmallDateTime, {}, "'2024-02-29 23:59'", new Date('2024-02-29T23:59Z')],
  ['datetime2', TYPES.DateTime2, { scale: 7 }, "'2024-02-29 23:59:58.123'", moment],
  ['datetimeoffset(3)', TYPES.DateTimeOffset, { scale: 3 }, "'2024-03-01 01:59:58.123 +02:00'", moment],
  ['uniqueidentifier', TYPES.UniqueIdentifier, {}, "'00112233-4455-6677-8899-aabbccddeeff'", '00112233-4455-6677-8899-AABBCCDDEEFF'],
  ['char(5)', TYPES.Char, { length: 5 }, "'café'", 'café '],
  ['varchar(6)', TYPES.VarChar, { length: 6 }, "'€ café'", '€ café'],
  ['varchar(max)', TYPES.VarChar, { length: Infinity }, "REPLICATE(CAST('é' AS varchar(max)), 9000)", 'é'.repeat(9000)],
  ['text', TYPES.Text, {}, "'old'", 'old'],
  ['nchar(2)', TYPES.NChar, { length: 2 }, "N'茶'", '茶 '],
  ['nvarchar(4)', TYPES.NVarChar, { length: 4 }, "N'茶 🙂'", '茶 🙂'],
  ['nvarchar(max)', TYPES.NVarChar, { length: Infinity }, "N''", ''],
  ['ntext', TYPES.NText, {}, "N'古'", '古'],
  ['binary(2)', TYPES.Binary, { length: 2 }, '0x01', Buffer.from([1, 0])],
  ['varbinary(max)', TYPES.VarBinary, { length: Infinity }, '0x00FF', Buffer.from([0, 255])],
  ['image', TYPES.Image, {}, '0x00FF', Buffer.from([0, 255])],
];

test('types as literals, parameters and bulk rows', async (t) => {
  const connection = await connect(t);
  for (const [declared, type, options, literal, value] of samples) {
    await query(connection, `DROP TABLE IF EXISTS sample; CREATE TABLE sample (n int IDENTITY, v ${declared})`);
    await query(connection, `INSERT INTO sample VALUES (${literal}); INSERT INTO sample VALUES (@v), (@none)`, (request) => {
      request.addParameter('v', type, value, options);
      request.addParameter('none', type, null, options);
    });
    assert.equal(await bulkCopy(connection, 'sample', [['v', type, options]], [[value], [null]]), 2, declared);
    assert.deepEqual((await query(connection, 'SELECT v FROM sample ORDER BY n')).flat(), [value, value, null, value, null], declared);
  }
  const variants = "SELECT CAST(7 AS sql_variant), CAST(1.25 AS sql_variant), CAST(N'茶' AS sql_variant), CAST('<a/>' AS xml)";
  assert.deepEqual(await query(connection, variants), [[7, 1.25, '茶', '<a/>']]);
});

test('each kind of encryption', async (t) => {
  for (const encrypt of [false, true, 'strict']) {
    assert.deepEqual(await query(await connect(t, { encrypt }), 'SELECT 1'), [[1]]);
  }
});

test('messages and errors come in order', async (t) => {
  const connection = await connect(t);
  const seen = [];
  connection.on('infoMessage', (info) => seen.push(info.message));
  connection.on('errorMessage', (error) => seen.push([error.number, error.class, error.lineNumber]));
  const batch = query(connection, "PRINT 'a'\nSELECT 1\nSELECT 1 / 0\nPRINT 'b'",
    (request) => request.on('row', ([cell]) => seen.push(cell.value)), 'execSqlBatch');
  await assert.rejects(batch, { number: 8134 });
  assert.deepEqual(seen, ['a', 1, [8134, 16, 3], 'b']);
});

test('a procedure with output', async (t) => {
  const connection = await connect(t);
  await query(connection, "CREATE PROCEDURE shout @text nvarchar(9) OUTPUT, @mark char = '!' AS SET @text += @mark", undefined, 'execSqlBatch');
  const outputs = {};
  await query(connection, 'dbo.shout', (request) => {
    request.addOutputParameter('text', TYPES.NVarChar, 'hey', { length: 9 });
    request.on('returnValue', (name, value) => (outputs[name] = value));
  }, 'callProcedure');
  assert.deepEqual(outputs, { text: 'hey!' });
});

test('transactions, savepoints and reset', async (t) => {
  const connection = await connect(t);
  await query(connection, 'CREATE TABLE undone (n int)');
  await called((done) => connection.beginTransaction(done));
  assert.ok(connection.inTransaction);
  await query(connection, 'INSERT INTO undone VALUES (1)');
  await called((done) => connection.saveTransaction(done, 'half'));
  await query(connection, 'INSERT INTO undone VALUES (2)');
  await called((done) => connection.rollbackTransaction(done, 'half'));
  await called((done) => connection.commitTransaction(done));
  await called((done) => connection.beginTransaction(done));
  await query(connection, 'INSERT INTO undone VALUES (3); CREATE TABLE #own (n int)', undefined, 'execSqlBatch');
  await called((done) => connection.reset(done));
  assert.ok(!connection.inTransaction);
  assert.deepEqual(await query(connection, "SELECT n, OBJECT_ID('tempdb..#own') FROM undone"), [[1, null]]);
});

test('cancel', async (t) => {
  const connection = await connect(t);
  setTimeout(() => connection.cancel(), 300);
  await assert.rejects(query(connection, 'WHILE 1 = 1 CONTINUE'), { code: 'ECANCEL' });
  assert.deepEqual(await query(connection, 'SELECT 42'), [[42]]);
});

test('a bulk copy that is refused, abandoned or empty leaves no rows', async (t) => {
  const connection = await connect(t);
  await query(connection, 'CREATE TABLE guarded (n int NOT NULL CHECK (n > 0), name varchar(3))');
  const columns = [['n', TYPES.Int], ['name', TYPES.NVarChar, { length: 9 }]];
  const sound = Array.from({ length: 20000 }, () => [1, 'a']);
  const numbers = (error) => (error.errors ?? [error]).map((e) => e.number);
  const refuses = (row, number, options) => assert.rejects(
    bulkCopy(connection, 'guarded', columns, [row, ...sound], options), (error) => numbers(error).includes(number));
  await refuses([null, 'a'], 515);
  await refuses([1, 'long'], 2628);
  await refuses([0, 'a'], 547, { checkConstraints: true });
  await assert.rejects(bulkCopy(connection, 'guarded', columns, [...sound, ['two', 'a']]), /Invalid number/);
  assert.equal(await bulkCopy(connection, 'guarded', columns, []), 0);
  assert.deepEqual(await query(connection, 'SELECT count(*) FROM guarded'), [[0]]);
});
