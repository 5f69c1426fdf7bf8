package script

import (
	"slices"

	"copyinto/grammar"
)

// IsLaterResult reports whether a table function's rows are those of a statement that has run, or of a file.
func IsLaterResult(function string) bool {
	return slices.Contains([]string{"RESULT_SCAN", "VALIDATE", "REJECTED_ROWS", "INFER_SCHEMA"}, function)
}

// ReadsUndeclaredColumns reports whether a node reads rows whose columns only data or a run could tell.
func ReadsUndeclaredColumns(n grammar.Node) (reads bool) {
	grammar.Walk(n, func(n grammar.Node) bool {
		switch n := n.(type) {
		case *grammar.OpenRowset:
			reads = reads || n.Schema == nil
		case *grammar.TableFunction:
			reads = reads || IsLaterResult(n.Call.Name)
		case *grammar.Values:
			return false // long, and nearly always literals
		}
		return !reads
	})
	return reads
}
