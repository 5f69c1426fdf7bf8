package doctor

import (
	"copyinto/executor/format/vocabulary"
	"copyinto/grammar"
	"copyinto/planner/scope"
)

// clues are what a rule has to go on.
type clues struct {
	*evidence
	scope *scope.Scope
	words *vocabulary.Words
}

// rules are in the order in which one cause hides another: which files, how they split, what their values are.
var rules = []func(*clues) []remedy{
	globAsPattern, nativeText, strayFiles, undeclaredCompression, undeclaredType, unmappedRecords, wrongEncoding,
	highTerminator, wrongFormatFile, wrongLayout, backslashes, blankLines, footer, otherColumns,
	namesInOtherCase, placeholders, dateFormats, shortYears, padding, skippedRows, logicalTypes,
	uncheckedConstraints, narrowColumns, missingValues,
}

func (c *clues) copyInto() *grammar.CopyInto {
	stmt, _ := c.stmt.(*grammar.CopyInto)
	return stmt
}
