// Package wording words the faults and hazards of a load: in our own terms, and as each statement's vendor does.
package wording

import (
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/history/ledger"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// wording is how one statement reports. Where a function is nil or returns nil, our own wording serves.
// The reject that a function receives is a clone, which it may keep.
type wording struct {
	// abort words the reject that ends a load. It is fatal when no tolerance would have covered it.
	abort func(p *plan.Load, file *files.File, r *fault.Reject, fatal bool) *diag.Error
	// exceeded words, in place of abort, the reject that is one too many.
	exceeded func(p *plan.Load, file *files.File, r *fault.Reject, count Count) *diag.Error
	// summary heads the one message that the server sends about all the rows that it has passed over.
	summary func(p *plan.Load, rejected int64) string
	// tolerated words the message that the server sends for a row that it passes over.
	tolerated func(p *plan.Load, file *files.File, r *fault.Reject) *diag.Error
	// missing words a named file that does not exist.
	missing func(p *plan.Load, file *files.File) *diag.Error
	// firstError words a file's first reject for the history.
	firstError func(p *plan.Load, file *files.File, r *fault.Reject) ledger.FirstError
	// fileName names a file in the history.
	fileName func(p *plan.Load, file *files.File) string
}

// wordingOf finds a statement's wording.
func wordingOf(p *plan.Load) wording {
	switch p.Statement {
	case plan.Insert, plan.InsertBulk:
		return wording{abort: insertAbort}
	case plan.BulkInsert, plan.FabricCopy, plan.OpenRowset:
		return tsqlWording(p)
	case plan.ExternalTable:
		return nativeTableWording(p.Dialect)
	case plan.HadoopTable:
		return polyBaseWording()
	case plan.SnowflakeCopy, plan.StageQuery:
		return snowflakeWording()
	default:
		return wording{}
	}
}

// Abort is the error of a load that a reject ends.
func Abort(p *plan.Load, file *files.File, r *fault.Reject, fatal bool) *diag.Error {
	abort := wordingOf(p).abort
	if p.Policy.Inserting && !r.Faults[0].IsInFile() {
		abort = insertAbort
	}
	if abort != nil {
		if err := abort(p, file, r, fatal); err != nil {
			return err
		}
	}
	return nativeAbort(p, file, r, fatal)
}

// Count is how many rows a load has read, and how many of them it has rejected.
type Count struct{ Read, Rejected int64 }

// Exceeded is the error of a load that has more rejects than it tolerates, of which r is the last.
func Exceeded(p *plan.Load, file *files.File, r *fault.Reject, count Count) *diag.Error {
	if exceeded := wordingOf(p).exceeded; exceeded != nil {
		return exceeded(p, file, r, count)
	}
	return Abort(p, file, r, false)
}

// Summarises reports whether the server sends one message, at the end, about the rows that it has passed over.
func Summarises(p *plan.Load) bool { return p.Redirect == nil && wordingOf(p).summary != nil }

// Summary is that message. reasons holds the DedicatedReason of the first few rejects.
func Summary(p *plan.Load, rejected int64, reasons []string) string {
	return wordingOf(p).summary(p, rejected) + "\n\t" + strings.Join(reasons, "\n\t")
}

// Announces reports whether the server sends a message for each row that it passes over.
func Announces(p *plan.Load) bool { return p.Redirect == nil && wordingOf(p).tolerated != nil }

// Tolerated is the message of a statement that Announces; nil when this reject has none.
func Tolerated(p *plan.Load, file *files.File, r *fault.Reject) *diag.Error {
	return wordingOf(p).tolerated(p, file, r)
}

// Missing is the error for a named file that does not exist.
func Missing(p *plan.Load, file *files.File) *diag.Error {
	if missing := wordingOf(p).missing; missing != nil {
		if err := missing(p, file); err != nil {
			return err
		}
	}
	return files.NotFound.New(file.URL)
}

// FirstError describes a file's first reject for the history.
func FirstError(p *plan.Load, file *files.File, r *fault.Reject) ledger.FirstError {
	if first := wordingOf(p).firstError; first != nil {
		return first(p, file, r)
	}
	f := &r.Faults[0]
	line, character := r.Place(f)
	return ledger.FirstError{Message: Message(p, r, f), Line: line, Character: character, Column: ColumnName(p, f)}
}

// FileName names a file in the history and in warnings.
func FileName(p *plan.Load, file *files.File) string {
	if name := wordingOf(p).fileName; name != nil {
		return name(p, file)
	}
	return file.URL
}
