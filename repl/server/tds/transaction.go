package tds

import (
	"slices"
	"strings"

	"copyinto/executor"
	"copyinto/executor/format/tabular"
	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
)

// The kinds of transaction request that need no coordinator.
const requestBegin, requestCommit, requestRollback, requestSave = 5, 7, 8, 9

func (c *connection) runTransactionRequest(body *tabular.Reader, r *reply) error {
	sql, err := transactionSQL(body)
	if tabular.Malformed.Is(err) {
		return err
	}
	if err == nil {
		c.noteRollback(sql)
		err = c.session.Run(r.ctx, executor.SQL(sql), nil, r)
	}
	c.conclude(err, r)
	return r.end()
}

// undoneWork is a transaction that had written.
type undoneWork struct{ loads []session.Site }

// noteRollback remembers what may be a forgotten commit. ODBC cannot disconnect inside a transaction, so pyodbc and
// its kin always roll back as they close. A rollback that the program wanted is thus never the last request.
func (c *connection) noteRollback(sql string) {
	isChained := strings.HasPrefix(sql, "ROLLBACK TRANSACTION; ") && strings.Contains(sql, "BEGIN")
	if isChained && c.login.isODBC() && c.session.DB.HasChanges() {
		_, loads := c.session.Interpreter.OpenTransaction()
		c.undone = &undoneWork{slices.Clone(loads)}
	}
}

// transactionSQL gives the statements that a request stands for.
func transactionSQL(body *tabular.Reader) (sql string, err error) {
	const beginsAnother = 0x01
	switch kind := body.Uint(2); kind {
	case requestBegin:
		sql = beginSQL(body)
	case requestCommit, requestRollback:
		sql = map[int]string{requestCommit: "COMMIT", requestRollback: "ROLLBACK"}[kind] + transactionNamed(body)
		if body.Byte()&beginsAnother != 0 {
			sql += beginSQL(body)
		}
	case requestSave:
		sql = "SAVE" + transactionNamed(body)
	default:
		if body.Err() == nil {
			return "", diag.NotSupported.New("a distributed transaction")
		}
	}
	return sql, body.Err()
}

func beginSQL(body *tabular.Reader) (sql string) {
	switch level := body.Uint(1); {
	case level > len(run.IsolationLevels):
		body.Fail("no isolation level has the number %d", level)
	case level > 0:
		sql = "SET TRANSACTION ISOLATION LEVEL " + run.IsolationLevels[level-1] + "; "
	}
	return sql + "BEGIN" + transactionNamed(body)
}

func transactionNamed(body *tabular.Reader) string {
	if name := tabular.Text(body.Bytes(body.Uint(1))); name != "" {
		return " TRANSACTION " + bracketed(name) + "; "
	}
	return " TRANSACTION; "
}
