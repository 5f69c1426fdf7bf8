package snowflake

import "copyinto/grammar"

// statementKind tells a driver how to read a result. From 0x3000 to 0x3500, it adds up the one row as counts.
type statementKind int

const (
	selectKind      statementKind = 0x1000
	insertKind      statementKind = 0x3100
	updateKind      statementKind = 0x3200
	deleteKind      statementKind = 0x3300
	mergeKind       statementKind = 0x3400
	multiInsertKind statementKind = 0x3500
	copyKind        statementKind = 0x3600
	sessionKind     statementKind = 0x4100
	useKind         statementKind = 0x4300
	showKind        statementKind = 0x4400
	describeKind    statementKind = 0x4500
	transactionKind statementKind = 0x5000
	definitionKind  statementKind = 0x6000
	fileKind        statementKind = 0x7000
	callKind        statementKind = 0x9000
	severalKind     statementKind = 0xA000
)

func kindOf(stmt grammar.Statement) statementKind {
	switch stmt.(type) {
	case *grammar.Query, *grammar.Explain:
		return selectKind
	case *grammar.Insert:
		return insertKind
	case *grammar.Update:
		return updateKind
	case *grammar.Delete:
		return deleteKind
	case *grammar.Merge:
		return mergeKind
	case *grammar.MultiInsert:
		return multiInsertKind
	case *grammar.CopyInto, *grammar.Unload, *grammar.CopyFiles:
		return copyKind
	case *grammar.AlterSession, *grammar.SetVariables, *grammar.UnsetVariables:
		return sessionKind
	case *grammar.Use:
		return useKind
	case *grammar.Show:
		return showKind
	case *grammar.Describe:
		return describeKind
	case *grammar.Transaction:
		return transactionKind
	case *grammar.Put, *grammar.Get, *grammar.List, *grammar.Remove:
		return fileKind
	case *grammar.CallProcedure, *grammar.Block, *grammar.ExecText, *grammar.ExecuteFile:
		return callKind
	}
	return definitionKind
}

func (k statementKind) onlyReads() bool { return k == selectKind || k == showKind || k == describeKind }

func (k statementKind) countsRows() bool { return insertKind <= k && k <= multiInsertKind }
